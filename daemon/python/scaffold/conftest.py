"""Lets a test import a handler by its file's name, and makes events for it."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

HERE = Path(__file__).parent
sys.path += [
    str(path) for path in (HERE, *sorted(HERE.iterdir())) if path.is_dir() and not (path / "py.typed").exists()
]

MakeEvent = Callable[..., dict[str, Any]]


@pytest.fixture
def bash_hook_input() -> MakeEvent:
    return lambda command: {"tool_name": "Bash", "tool_input": {"command": command}}


@pytest.fixture
def write_hook_input() -> MakeEvent:
    return lambda file_path, content="": {
        "tool_name": "Write",
        "tool_input": {"file_path": file_path, "content": content},
    }


@pytest.fixture
def edit_hook_input() -> MakeEvent:
    return lambda file_path, old_string="", new_string="": {
        "tool_name": "Edit",
        "tool_input": {"file_path": file_path, "old_string": old_string, "new_string": new_string},
    }
