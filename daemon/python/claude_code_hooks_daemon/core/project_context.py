"""Where the project is."""

import re
from pathlib import Path
from typing import ClassVar


class ProjectContext:
    """The daemon initialises it before any handler loads. A test calls `initialize` itself."""

    _config: ClassVar[Path | None] = None
    _state: ClassVar[Path | None] = None

    @classmethod
    def initialize(cls, config_path: Path | str, state_directory: Path | None = None) -> None:
        cls._config, cls._state = Path(config_path).absolute(), state_directory

    @classmethod
    def reset(cls) -> None:
        cls._config = cls._state = None

    @classmethod
    def is_initialized(cls) -> bool:
        return cls._config is not None

    @classmethod
    def config_path(cls) -> Path:
        if cls._config is None:
            raise RuntimeError("ProjectContext is not initialized: call ProjectContext.initialize(config_path)")
        return cls._config

    @classmethod
    def config_dir(cls) -> Path:
        return cls.config_path().parent

    @classmethod
    def project_root(cls) -> Path:
        return cls.config_dir().parent

    @classmethod
    def git_toplevel(cls) -> Path:
        root = cls.project_root()
        return next((path for path in (root, *root.parents) if (path / ".git").exists()), root)

    @classmethod
    def git_repo_name(cls) -> str:
        """The last part of the address of `origin`, else the name of the checkout's directory."""
        import subprocess

        command = ["git", "remote", "get-url", "origin"]
        address = subprocess.run(command, cwd=cls.project_root(), capture_output=True, text=True, check=False).stdout
        return re.split("[/:]", address.strip().rstrip("/"))[-1].removesuffix(".git") or cls.git_toplevel().name

    @classmethod
    def daemon_untracked_dir(cls) -> Path:
        """A private directory for a handler's own files. Under the daemon it is outside the repository."""
        directory = cls._state or cls.config_dir() / "hooks-daemon" / "untracked"
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        return directory

    @classmethod
    def self_install_mode(cls) -> bool:
        cls.config_path()
        return False
