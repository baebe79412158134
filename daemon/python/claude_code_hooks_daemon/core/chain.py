"""Several handlers together, for a project's tests. As in the daemon, all run, and nothing hides a deny."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .event import EventType
from .handler import Handler
from .hook_result import Decision, HookResult


@dataclass
class ChainExecutionResult:
    result: HookResult
    handlers_matched: list[str]
    handlers_executed: list[str]


class HandlerChain:
    def __init__(self) -> None:
        self.handlers: list[Handler] = []

    def add(self, handler: Handler) -> None:
        self.handlers.append(handler)
        self.handlers.sort(key=lambda each: (each.priority, each.name))

    def execute(self, hook_input: dict[str, Any]) -> ChainExecutionResult:
        merged = HookResult()
        results = []
        for handler in self.handlers:
            if handler.matches(hook_input):
                results.append(handler.handle(hook_input))
                merged.merge_context(results[-1]).add_handler(handler.name)
                merged.guidance = merged.guidance or results[-1].guidance
                merged.updated_input = merged.updated_input or results[-1].updated_input
        if any(result.is_explicit_allow for result in results):
            merged.decision = Decision.ALLOW
        for decision in (Decision.ASK, Decision.DENY):
            if reasons := [result.reason or "" for result in results if result.decision is decision]:
                merged.decision, merged.reason = decision, "\n".join(reasons)
        return ChainExecutionResult(merged, merged.handlers_matched, merged.handlers_matched)

    def __iter__(self) -> Iterator[Handler]:
        return iter(self.handlers)

    def __len__(self) -> int:
        return len(self.handlers)


class FrontController(HandlerChain):
    """The chain of one event."""

    def __init__(self, event_name: str) -> None:
        super().__init__()
        self.event_name = event_name

    def register(self, handler: Handler) -> None:
        self.add(handler)

    def dispatch(self, hook_input: dict[str, Any]) -> HookResult:
        return self.execute(hook_input).result


class EventRouter:
    """A chain for each event."""

    def __init__(self) -> None:
        self._chains: defaultdict[EventType, HandlerChain] = defaultdict(HandlerChain)

    def get_chain(self, event_type: EventType) -> HandlerChain:
        return self._chains[event_type]

    def register(self, event_type: EventType, handler: Handler) -> None:
        self.get_chain(event_type).add(handler)

    def route(self, event_type: EventType, hook_input: dict[str, Any]) -> ChainExecutionResult:
        return self.get_chain(event_type).execute(hook_input)
