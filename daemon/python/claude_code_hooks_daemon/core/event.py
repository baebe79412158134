"""The events, and typed views of their fields. A handler itself gets a plain dict."""

from __future__ import annotations

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from .hook_result import Text
from .utils import get_bash_command

CAMEL_CASE = {
    "toolName": "tool_name",
    "toolInput": "tool_input",
    "sessionId": "session_id",
    "transcriptPath": "transcript_path",
}
ALWAYS_PRESENT = dict.fromkeys((*CAMEL_CASE.values(), "message", "prompt"))


class EventType(Text):
    PRE_TOOL_USE = "PreToolUse"
    PERMISSION_REQUEST = "PermissionRequest"
    PERMISSION_DENIED = "PermissionDenied"
    POST_TOOL_USE = "PostToolUse"
    POST_TOOL_USE_FAILURE = "PostToolUseFailure"
    POST_TOOL_BATCH = "PostToolBatch"
    PRE_SKILL_SHELL_COMMAND = "PreSkillShellCommand"
    USER_PROMPT_SUBMIT = "UserPromptSubmit"
    USER_PROMPT_EXPANSION = "UserPromptExpansion"
    STOP = "Stop"
    SUBAGENT_STOP = "SubagentStop"
    SUBAGENT_START = "SubagentStart"
    STOP_FAILURE = "StopFailure"
    INTERRUPT = "Interrupt"
    SESSION_START = "SessionStart"
    SESSION_END = "SessionEnd"
    SETUP = "Setup"
    PRE_COMPACT = "PreCompact"
    POST_COMPACT = "PostCompact"
    PRE_MODEL_SWITCH = "PreModelSwitch"
    POST_MODEL_SWITCH = "PostModelSwitch"
    TASK_CREATED = "TaskCreated"
    TASK_COMPLETED = "TaskCompleted"
    CONFIG_CHANGE = "ConfigChange"
    INSTRUCTIONS_LOADED = "InstructionsLoaded"
    CWD_CHANGED = "CwdChanged"
    FILE_CHANGED = "FileChanged"
    WORKTREE_CREATE = "WorktreeCreate"
    WORKTREE_REMOVE = "WorktreeRemove"
    MESSAGE_DISPLAY = "MessageDisplay"
    ELICITATION = "Elicitation"
    ELICITATION_RESULT = "ElicitationResult"
    NOTIFICATION = "Notification"
    TEAMMATE_IDLE = "TeammateIdle"
    DIRECTORY_ADDED = "DirectoryAdded"
    STATUS_LINE = "Status"

    @classmethod
    def from_string(cls, value: str) -> EventType:
        """Takes the client's name for the event, or its directory's."""
        wanted = value.replace("_", "").lower()
        for event in cls:
            if wanted in (event.value.lower(), event.name.replace("_", "").lower()):
                return event
        raise ValueError(f"unknown event: {value}")


def complete(fields: dict[str, Any]) -> dict[str, Any]:
    """The event with the keys that a handler may rely on."""
    return ALWAYS_PRESENT | {CAMEL_CASE.get(key, key): value for key, value in fields.items()}


class _Fields(SimpleNamespace):
    def model_dump(self, **_options: object) -> dict[str, Any]:
        return dict(vars(self))


class ToolInput(_Fields):
    def __init__(self, **fields: Any) -> None:
        known = dict.fromkeys(("command", "file_path", "pattern", "content", "old_string", "new_string"))
        super().__init__(**known | fields)


class HookInput(_Fields):
    def __init__(self, **fields: Any) -> None:
        super().__init__(**complete(fields))

    def get_tool_input_model(self) -> ToolInput:
        return ToolInput(**self.tool_input or {})


@dataclass(frozen=True)
class HookEvent:
    event_type: EventType
    hook_input: HookInput
    request_id: str | None = None

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> HookEvent:
        return cls(EventType.from_string(data["event"]), HookInput(**data["hook_input"]), data.get("request_id"))

    @property
    def tool_name(self) -> str | None:
        name: str | None = self.hook_input.tool_name
        return name

    def get_command(self) -> str | None:
        return get_bash_command(self.hook_input.model_dump())

    def get_file_path(self) -> str | None:
        path: str | None = self.hook_input.get_tool_input_model().file_path
        return path
