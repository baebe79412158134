"""What the worker remembers between events. A restart forgets it."""

import time
from collections import deque
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any

from ..constants.handlers import config_key_of
from .transcript_reader import TranscriptReader

MAX_RECORDS = 1000


@dataclass(frozen=True)
class HandlerDecisionRecord:
    handler_id: str
    event_type: str
    decision: str
    tool_name: str | None
    reason: str | None
    timestamp: float


class HandlerHistory:
    """The results of project handlers that matched, and the denials and asks of all other handlers."""

    def __init__(self, max_size: int = MAX_RECORDS) -> None:
        self._records: deque[HandlerDecisionRecord] = deque(maxlen=max_size)
        self.total_count = 0

    def record(
        self, handler_id: str, event_type: str, decision: str, tool_name: str | None = None, reason: str | None = None
    ) -> None:
        self._records.appendleft(
            HandlerDecisionRecord(handler_id, event_type, decision, tool_name, reason, time.time())
        )
        self.total_count += 1

    def get_recent(self, n: int) -> list[HandlerDecisionRecord]:
        """Newest first."""
        return list(islice(self._records, max(n, 0)))

    def count_blocks(self) -> int:
        return len(self._blocks())

    def count_blocks_by_handler(self, handler_id: str) -> int:
        key = config_key_of(handler_id)
        return sum(config_key_of(record.handler_id) == key for record in self._blocks())

    def was_blocked(self, tool_name: str) -> bool:
        return any(record.tool_name == tool_name for record in self._blocks())

    def reset(self) -> None:
        self._records.clear()
        self.total_count = 0

    def _blocks(self) -> list[HandlerDecisionRecord]:
        return [record for record in self._records if record.decision in ("deny", "ask")]


@dataclass
class SessionState:
    """What the last status-line event said."""

    model_id: str | None = None
    model_display_name: str | None = None
    context_used_percentage: float = 0.0

    def update_from_status_event(self, hook_input: dict[str, Any]) -> None:
        if isinstance(model := hook_input.get("model"), dict):
            self.model_id, self.model_display_name = model.get("id"), model.get("display_name")
        if isinstance(window := hook_input.get("context_window"), dict):
            self.context_used_percentage = window.get("used_percentage") or 0.0

    def is_opus(self) -> bool:
        return self._is("opus")

    def is_sonnet(self) -> bool:
        return self._is("sonnet")

    def is_haiku(self) -> bool:
        return self._is("haiku")

    def _is(self, family: str) -> bool:
        return family in (self.model_id or "").lower()


@dataclass
class DaemonDataLayer:
    history: HandlerHistory = field(default_factory=HandlerHistory)
    session: SessionState = field(default_factory=SessionState)
    transcript: TranscriptReader = field(default_factory=TranscriptReader)


@cache
def get_data_layer() -> DaemonDataLayer:
    return DaemonDataLayer()


def reset_data_layer() -> None:
    get_data_layer.cache_clear()
