"""Helpers for Stop and SubagentStop handlers."""

from typing import Any

from ..core.transcript_reader import TranscriptReader


def is_stop_hook_active(hook_input: dict[str, Any]) -> bool:
    """Whether a hook has already sent the agent back to work. A handler that blocks again may loop."""
    return bool(hook_input.get("stop_hook_active") or hook_input.get("stopHookActive"))


def get_transcript_reader(hook_input: dict[str, Any]) -> TranscriptReader | None:
    """The event's transcript, if it can be read."""
    reader = TranscriptReader()
    if path := hook_input.get("transcript_path"):
        reader.load(path)
    return reader if reader.is_loaded() else None
