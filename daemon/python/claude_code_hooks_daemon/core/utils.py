"""Short ways into an event."""

from pathlib import Path
from typing import Any

from .action import get_commands, get_file_changes, get_read_paths
from .project_context import ProjectContext

__all__ = [
    "get_bash_command",
    "get_commands",
    "get_file_changes",
    "get_file_content",
    "get_file_path",
    "get_read_paths",
    "get_workspace_root",
]


def get_bash_command(hook_input: dict[str, Any]) -> str | None:
    """The command line as written, or None if the tool runs none. `get_commands` gives it parsed."""
    return _field(hook_input, ("Bash", "Monitor"), "command")


def get_file_path(hook_input: dict[str, Any]) -> str | None:
    """The path of a Write or an Edit, else None. `get_file_changes` covers every way to write a file."""
    return _field(hook_input, ("Write", "Edit"), "file_path")


def get_file_content(hook_input: dict[str, Any]) -> str | None:
    """The content of a Write, an empty string for an Edit, else None."""
    return _field(hook_input, ("Write", "Edit"), "content")


def get_workspace_root() -> Path:
    """The project's directory."""
    if ProjectContext.is_initialized():
        return ProjectContext.project_root()
    here = Path.cwd()
    markers = (".claude/hooks-daemon.yaml", ".git")
    return next((path for path in (here, *here.parents) if any((path / name).exists() for name in markers)), here)


def _field(hook_input: dict[str, Any], tools: tuple[str, ...], name: str) -> str | None:
    if hook_input.get("tool_name") not in tools:
        return None
    value: str = (hook_input.get("tool_input") or {}).get(name, "")
    return value
