"""The spellings of an event's name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EventIDMeta:
    enum_value: str
    config_key: str
    bash_key: str
    json_key: str


def _spellings(key: str) -> EventIDMeta:
    return EventIDMeta(key.upper(), key, key.replace("_", "-"), key.title().replace("_", ""))


class EventID:
    NOTIFICATION = _spellings("notification")
    PERMISSION_REQUEST = _spellings("permission_request")
    POST_TOOL_USE = _spellings("post_tool_use")
    PRE_COMPACT = _spellings("pre_compact")
    PRE_TOOL_USE = _spellings("pre_tool_use")
    SESSION_END = _spellings("session_end")
    SESSION_START = _spellings("session_start")
    STATUS_LINE = _spellings("status_line")
    STOP = _spellings("stop")
    SUBAGENT_STOP = _spellings("subagent_stop")
    USER_PROMPT_SUBMIT = _spellings("user_prompt_submit")
