"""Run these with `hooks-daemon test-project-handlers`."""

from collections.abc import Callable
from typing import Any

from claude_code_hooks_daemon.core import Decision
from pre_tool_use.example_handler import ExampleHandler

MakeEvent = Callable[..., dict[str, Any]]


def test_production_is_refused(bash_hook_input: MakeEvent) -> None:
    handler, event = ExampleHandler(), bash_hook_input("bash -c 'example-deploy production'")
    assert handler.matches(event)
    assert handler.handle(event).decision == Decision.DENY


def test_a_mention_is_no_deployment(bash_hook_input: MakeEvent) -> None:
    assert not ExampleHandler().matches(bash_hook_input("echo example-deploy production"))


def test_files_are_left_alone(write_hook_input: MakeEvent) -> None:
    assert not ExampleHandler().matches(write_hook_input("notes.md", "example-deploy production"))
