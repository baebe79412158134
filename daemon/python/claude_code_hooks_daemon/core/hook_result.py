"""What a handler says of an event."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import Any


class Text(str, Enum):
    """An enum whose members are, and print as, their values."""

    def __str__(self) -> str:
        return str(self.value)


class Decision(Text):
    ALLOW = "allow"
    """No opinion. Only on PermissionRequest does it approve, and only if the handler says it outright."""
    DENY = "deny"
    ASK = "ask"
    CONTINUE = "continue"


Lines = str | Iterable[str] | None


class HookResult:
    """A decision with its reason, and context for the agent. Unknown keywords are ignored."""

    def __init__(
        self,
        *,
        decision: Decision | str | None = None,
        reason: str | None = None,
        context: Lines = None,
        guidance: str | None = None,
        handlers_matched: Iterable[str] = (),
        updated_input: dict[str, Any] | None = None,
        system_message: str | None = None,
        **_ignored: object,
    ) -> None:
        self._decision = None if decision is None else Decision(decision.lower())
        self.reason = reason
        self._context = _as_list(context)
        self.guidance = guidance
        self.handlers_matched = list(handlers_matched)
        self.updated_input = updated_input
        """On PreToolUse, it replaces the tool's whole input."""
        self.system_message = system_message
        """Shown to the user, and not to the agent."""

    @property
    def decision(self) -> Decision:
        return self._decision or Decision.ALLOW

    @decision.setter
    def decision(self, decision: Decision | str) -> None:
        self._decision = Decision(decision.lower())

    @property
    def context(self) -> list[str]:
        return self._context

    @context.setter
    def context(self, context: Lines) -> None:
        self._context = _as_list(context)

    @property
    def is_explicit_allow(self) -> bool:
        """Whether the handler chose `allow`, and did not merely leave the decision out."""
        return self._decision is Decision.ALLOW

    @classmethod
    def allow(
        cls, *, context: Lines = None, guidance: str | None = None, updated_input: dict[str, Any] | None = None
    ) -> HookResult:
        return cls(decision=Decision.ALLOW, context=context, guidance=guidance, updated_input=updated_input)

    @classmethod
    def deny(cls, reason: str, *, context: Lines = None) -> HookResult:
        return cls(decision=Decision.DENY, reason=reason, context=context)

    @classmethod
    def ask(cls, reason: str, *, context: Lines = None) -> HookResult:
        return cls(decision=Decision.ASK, reason=reason, context=context)

    @classmethod
    def error(cls, error_type: str, error_details: str) -> HookResult:
        """A warning that stops nothing and approves nothing."""
        return cls(context=f"WARNING: a hook handler could not do its work ({error_type}): {error_details}")

    def add_context(self, *lines: str) -> HookResult:
        self._context += _as_list(lines)
        return self

    def add_handler(self, handler_name: str) -> HookResult:
        if handler_name not in self.handlers_matched:
            self.handlers_matched.append(handler_name)
        return self

    def merge_context(self, other: HookResult) -> HookResult:
        for name in other.handlers_matched:
            self.add_handler(name)
        return self.add_context(*other.context)

    def to_json(self, event_name: str) -> dict[str, Any]:
        """The result as a hook's answer, for tests. The daemon builds the real answer from all handlers' results."""
        if event_name in ("Status", "StatusLine"):
            return {"text": " ".join(self.context) or "Claude"}
        answer: dict[str, Any] = {"systemMessage": self.system_message}
        specific: dict[str, Any] = {}
        stops = self.decision in (Decision.DENY, Decision.ASK)
        if event_name == "PreToolUse":
            specific["updatedInput"] = self.updated_input
            if stops:
                specific |= {"permissionDecision": self.decision.value, "permissionDecisionReason": self.reason}
        elif event_name == "PermissionRequest":
            if self.decision is Decision.DENY or self.is_explicit_allow:
                specific["decision"] = _filled({"behavior": self.decision.value, "message": stops and self.reason})
        elif self.decision is Decision.DENY:
            answer |= {"decision": "block", "reason": self.reason}
        advice = "\n\n".join(_as_list([*self.context, self.guidance or ""]))
        if event_name in ("SessionEnd", "PreCompact", "Notification", "PermissionRequest"):
            answer["systemMessage"] = "\n\n".join(_as_list([self.system_message or "", advice]))
        elif event_name not in ("Stop", "SubagentStop"):
            specific["additionalContext"] = advice
        if specific := _filled(specific):
            answer["hookSpecificOutput"] = {"hookEventName": event_name, **specific}
        return _filled(answer)

    def model_dump(self) -> dict[str, Any]:
        names = ("decision", "reason", "context", "guidance", "handlers_matched", "updated_input", "system_message")
        return {name: getattr(self, name) for name in names}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HookResult) and self.model_dump() == other.model_dump()

    def __repr__(self) -> str:
        return f"HookResult({', '.join(f'{name}={value!r}' for name, value in _filled(self.model_dump()).items())})"


def _as_list(lines: Lines) -> list[str]:
    return [line for line in ([lines] if isinstance(lines, str) else lines or ()) if line]


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
