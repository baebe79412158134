"""An event, and what the pipeline must answer to it."""

from dataclasses import dataclass
from typing import Any

from .hook_result import Decision, Text


class TestType(Text):
    # Keeps pytest from collecting the class from each test file that imports it.
    __test__ = False

    BLOCKING = "blocking"
    ADVISORY = "advisory"
    CONTEXT = "context"


class RecommendedModel(Text):
    HAIKU = "haiku"
    SONNET = "sonnet"
    OPUS = "opus"


@dataclass
class AcceptanceTest:
    title: str
    command: str
    """Sent as a Bash call or as the prompt, whichever the event has. It is never run."""
    description: str
    expected_decision: Decision
    expected_message_patterns: list[str]
    """Regular expressions, each of which the answer's text must match."""
    safety_notes: str | None = None
    setup_commands: list[str] | None = None
    cleanup_commands: list[str] | None = None
    requires_event: str | None = None
    test_type: TestType = TestType.BLOCKING
    required_tools: list[str] | None = None
    recommended_model: RecommendedModel | None = None
    requires_main_thread: bool = False
    hook_input: dict[str, Any] | None = None
    """The fields of the event, where `command` cannot describe it."""

    def __post_init__(self) -> None:
        for name in ("title", "command", "description"):
            if not getattr(self, name).strip():
                raise ValueError(f"{name} must be a non-empty string")
