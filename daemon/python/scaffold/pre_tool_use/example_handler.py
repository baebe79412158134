"""An example to copy or delete. The directory names the event, and a saved file applies to the next one."""

from typing import Any

from claude_code_hooks_daemon.core import AcceptanceTest, Decision, Handler, HookResult
from claude_code_hooks_daemon.core.utils import get_commands


class ExampleHandler(Handler):
    """Refuses `example-deploy production`, however the command line wraps it."""

    def __init__(self) -> None:
        super().__init__(handler_id="example-handler", priority=50, tags=["project"])

    def matches(self, hook_input: dict[str, Any]) -> bool:
        return any(
            command.program == "example-deploy" and "production" in command.arguments
            for command in get_commands(hook_input)
        )

    def handle(self, hook_input: dict[str, Any]) -> HookResult:
        return HookResult.deny("Production is deployed by CI. Open a pull request instead.")

    def get_acceptance_tests(self) -> list[AcceptanceTest]:
        return [
            AcceptanceTest(
                title="production",
                command="cd app && sudo example-deploy production",
                description="A deployment to production is refused.",
                expected_decision=Decision.DENY,
                expected_message_patterns=["deployed by CI"],
            ),
            AcceptanceTest(
                title="staging",
                command="example-deploy staging",
                description="Any other deployment goes ahead.",
                expected_decision=Decision.ALLOW,
                expected_message_patterns=[],
            ),
        ]
