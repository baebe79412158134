"""What a tool call would do, as the daemon's own handlers see it. It is worked out only when asked for."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Facts = dict[str, Any]

live_sources: list[Callable[[dict[str, Any]], Facts | None]] = []
"""The worker's way to ask the daemon about the event in hand. Under pytest there is none."""


@dataclass(frozen=True)
class ShellCommand:
    """One program that a command line would run. `sudo pip list` gives two: sudo's, and pip's."""

    program: str
    """Without its directory."""
    subcommand: str | None
    """The first operand after the program's own options: `push` in `git -C app push`."""
    arguments: list[str]
    """After unquoting and expansion. A part that cannot be known beforehand is an ellipsis character."""
    options: dict[str, str | None]
    """Each given option, without its dashes and in every known spelling, with its value."""
    directory: str | None
    elevated: bool
    remote: bool

    def has_option(self, *names: str) -> bool:
        """Whether any of these is given, alone or in a cluster such as `-rf`."""
        return any(name.lstrip("-") in self.options for name in names)


@dataclass(frozen=True)
class FileChange:
    path: Path
    relative_path: str
    """Below the checkout that holds the file."""
    before: str | None
    """None for a new file."""
    after: str | None
    """None for a deleted file, and where the text cannot be known, as after `make > out.py`."""
    is_deletion: bool


def get_commands(hook_input: dict[str, Any]) -> list[ShellCommand]:
    """Every program of a shell call, also inside wrappers, substitutions and `bash -c`."""
    return [ShellCommand(**command) for command in _facts(hook_input)["commands"]]


def get_file_changes(hook_input: dict[str, Any]) -> list[FileChange]:
    """The files that the call changes, whether by Write, Edit, NotebookEdit or the shell."""
    return [FileChange(**change | {"path": Path(change["path"])}) for change in _facts(hook_input)["changes"]]


def get_read_paths(hook_input: dict[str, Any]) -> list[Path]:
    """The files that the call reads, whether by Read or the shell."""
    return [Path(path) for path in _facts(hook_input)["reads"]]


def _facts(hook_input: dict[str, Any]) -> Facts:
    for source in live_sources:
        if (facts := source(hook_input)) is not None:
            return facts
    # Imported here because it would slow the worker's start.
    import subprocess

    event = json.dumps({"hook_event_name": "PreToolUse", **hook_input}, default=os.fspath)
    program = os.environ.get("HOOKS_DAEMON_PROGRAM", "hooks-daemon")
    done = subprocess.run([program, "describe-action"], input=event.encode(), stdout=subprocess.PIPE, check=True)
    described: Facts = json.loads(done.stdout)
    return described
