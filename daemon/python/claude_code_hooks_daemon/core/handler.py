"""The base class of every handler."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from ..constants.handlers import HandlerIDMeta
from ..constants.priority import Priority
from .acceptance_test import AcceptanceTest
from .hook_result import HookResult


class Handler(ABC):
    """Judges the events that its directory is named for. One instance serves them all, so it may keep state."""

    options: Mapping[str, Any] = MappingProxyType({})
    """What the config gives under `handlers.<event>.<config_key>`. It is set after `__init__`."""

    def __init__(
        self,
        handler_id: str | HandlerIDMeta | None = None,
        *,
        name: str | None = None,
        priority: int | None = Priority.DEFAULT,
        terminal: bool = True,
        tags: Iterable[str] | None = None,
        shares_options_with: str | None = None,
        depends_on: Iterable[str] | None = None,
    ) -> None:
        identity = handler_id or name
        if not identity:
            raise ValueError("a handler needs a handler_id or a name")
        self.handler_id: str | HandlerIDMeta = identity
        self.name: str = identity if isinstance(identity, str) else identity.display_name
        self.config_key: str = identity.replace("-", "_") if isinstance(identity, str) else identity.config_key
        self.priority: int = Priority.DEFAULT if priority is None else priority
        self.terminal = terminal
        self.tags: list[str] = list(tags or ())
        self.shares_options_with = shares_options_with
        self.depends_on: list[str] = list(depends_on or ())

    @abstractmethod
    def matches(self, hook_input: dict[str, Any]) -> bool:
        """Whether the handler has anything to say of this event."""

    @abstractmethod
    def handle(self, hook_input: dict[str, Any]) -> HookResult:
        """What it says of an event that matches."""

    def get_acceptance_tests(self) -> list[AcceptanceTest]:
        """The events that `hooks-daemon test-project-handlers` sends through the pipeline."""
        return []

    def get_claude_md(self) -> str | None:
        """Standing advice for the agent. Nothing writes it to a file."""
        return None

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r}, priority={self.priority}, terminal={self.terminal})"
