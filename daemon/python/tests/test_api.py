"""The package as a handler's own tests use it, with no daemon."""

import json
from pathlib import Path
from typing import Any

import pytest

from claude_code_hooks_daemon.constants import HandlerID
from claude_code_hooks_daemon.core import (
    AcceptanceTest,
    DaemonDataLayer,
    Decision,
    EventRouter,
    EventType,
    Handler,
    HookEvent,
    HookResult,
    ProjectContext,
)
from claude_code_hooks_daemon.core.utils import get_bash_command, get_file_content, get_file_path, get_workspace_root
from claude_code_hooks_daemon.utils.stop_hook_helpers import get_transcript_reader


class Fixed(Handler):
    def __init__(self, result: HookResult, **settings: Any) -> None:
        super().__init__(**settings)
        self.result = result

    def matches(self, hook_input: dict[str, Any]) -> bool:
        return True

    def handle(self, hook_input: dict[str, Any]) -> HookResult:
        return self.result


def test_a_handler_takes_its_names_from_its_id() -> None:
    handler = Fixed(HookResult(), name="no-deploy", priority=None)
    assert (handler.name, handler.config_key, handler.priority, handler.tags) == ("no-deploy", "no_deploy", 50, [])
    assert Fixed(HookResult(), handler_id=HandlerID.SED_BLOCKER).config_key == "sed_blocker"
    with pytest.raises(ValueError, match="handler_id"):
        Fixed(HookResult())


def test_a_result_takes_loose_values() -> None:
    result = HookResult(decision="DENY", reason="no", context=["a", ""], unknown=1)
    assert result == HookResult.deny("no", context="a")
    assert f"{result.decision}" == "deny"
    result.decision, result.context = "ask", "b"
    assert (result.decision, result.add_context("c").context) == (Decision.ASK, ["b", "c"])
    with pytest.raises(ValueError, match="maybe"):
        HookResult(decision="maybe")


@pytest.mark.parametrize(
    ("result", "event", "answer"),
    [
        (HookResult.allow(), "PreToolUse", {}),
        (HookResult(context="a"), "PermissionRequest", {"systemMessage": "a"}),
        (HookResult.deny("no"), "Stop", {"decision": "block", "reason": "no"}),
        (HookResult.deny("no"), "UserPromptSubmit", {"decision": "block", "reason": "no"}),
        (
            HookResult.allow(context="a", guidance="b"),
            "SessionStart",
            {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "a\n\nb"}},
        ),
    ],
)
def test_a_result_as_an_answer(result: HookResult, event: str, answer: dict[str, Any]) -> None:
    assert result.to_json(event) == answer


def test_nothing_in_a_chain_hides_a_deny() -> None:
    router = EventRouter()
    for priority, result in enumerate([HookResult.allow(context="a"), HookResult.deny("no"), HookResult.ask("why")]):
        router.register(EventType.STOP, Fixed(result, name=f"h{priority}", priority=priority))
    result = router.route(EventType.from_string("stop"), {}).result
    assert (result.decision, result.reason, result.context) == (Decision.DENY, "no", ["a"])


def test_the_short_ways_into_an_event() -> None:
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "a"}}
    assert (get_bash_command(edit), get_file_path(edit), get_file_content(edit)) == (None, "a", "")
    assert get_bash_command({"tool_name": "Bash", "tool_input": None}) == ""
    fields = {"toolName": "Bash", "toolInput": {"command": "ls"}}
    assert HookEvent.from_dict({"event": "PreToolUse", "hook_input": fields}).get_command() == "ls"


def test_an_acceptance_test_needs_a_command() -> None:
    with pytest.raises(ValueError, match="command"):
        AcceptanceTest("title", " ", "description", Decision.DENY, [])


def test_the_project_is_known_only_between_initialize_and_reset(tmp_path: Path) -> None:
    ProjectContext.initialize(tmp_path / ".claude/hooks-daemon.yaml")
    assert get_workspace_root() == tmp_path
    ProjectContext.reset()
    with pytest.raises(RuntimeError):
        ProjectContext.project_root()


def test_history_counts_blocks_under_any_name() -> None:
    history = DaemonDataLayer().history
    history.record("destructive_git", "PreToolUse", "deny", "Bash")
    history.record("mine", "PreToolUse", "allow", "Read")
    assert history.count_blocks_by_handler(HandlerID.DESTRUCTIVE_GIT.display_name) == history.count_blocks() == 1
    assert [record.handler_id for record in history.get_recent(1)] == ["mine"]
    assert not history.was_blocked("Read")


def test_a_transcript_is_read_past_broken_lines_and_again_when_it_grows(tmp_path: Path) -> None:
    def line(role: str, content: object) -> str:
        return json.dumps({"type": role, "message": {"role": role, "content": content}}) + "\r\n"

    call = {"type": "tool_use", "name": "Bash", "input": {"command": "ls"}}
    text = line("user", "Hi") + "{\n[]\n" + line("assistant", [{"type": "text", "text": "Done"}, call])
    path = tmp_path / "transcript.jsonl"
    assert get_transcript_reader({"transcript_path": str(path)}) is None
    path.write_text(text)
    reader = get_transcript_reader({"transcript_path": str(path)})
    assert reader is not None
    assert (reader.get_last_assistant_text(), reader.last_assistant_used_tool("Bash")) == ("Done", True)
    assert [message.role for message in reader.search_messages("hi")] == ["user"]
    path.write_text(text + line("user", [{"type": "tool_result", "content": [{"type": "text", "text": "a.txt"}]}]))
    reader.load(path)
    assert reader.get_last_tool_result_text() == "a.txt"
