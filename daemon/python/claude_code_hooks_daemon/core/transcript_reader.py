"""Reads a session's transcript, which has one JSON object a line."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class ContentBlock:
    block_type: str
    text: str = ""
    tool_name: str = ""
    tool_input: dict[str, Any] = field(default_factory=dict)
    raw: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class TranscriptMessage:
    role: str
    content: str
    raw: dict[str, Any] = field(default_factory=dict, repr=False)
    content_blocks: tuple[ContentBlock, ...] = ()
    uuid: str | None = None


@dataclass(frozen=True)
class ToolUse:
    tool_name: str
    tool_input: dict[str, Any]
    raw: dict[str, Any] = field(default_factory=dict, repr=False)


class TranscriptReader:
    def __init__(self) -> None:
        self._messages: list[TranscriptMessage] = []
        self._version: tuple[Path, int, int] | None = None

    def load(self, transcript_path: str | Path) -> None:
        """Reads the file, unless it is unchanged since the last call. Lines that hold no message are skipped."""
        path = Path(transcript_path)
        try:
            status = path.stat()
            version = (path, status.st_size, status.st_mtime_ns)
            if version != self._version:
                with path.open(encoding="utf-8-sig", errors="replace") as lines:
                    self._messages = [message for line in lines if (message := _message(line))]
            self._version = version
        except OSError:
            self._messages, self._version = [], None

    def is_loaded(self) -> bool:
        return self._version is not None

    def get_messages(self) -> list[TranscriptMessage]:
        return list(self._messages)

    def get_last_n_messages(self, n: int) -> list[TranscriptMessage]:
        return self._messages[-n:] if n > 0 else []

    def search_messages(self, pattern: str) -> list[TranscriptMessage]:
        """The messages that hold this text, in any case."""
        return [message for message in self._messages if pattern.lower() in message.content.lower()]

    def get_last_assistant_message(self) -> TranscriptMessage | None:
        return next((message for message in reversed(self._messages) if message.role == "assistant"), None)

    def get_last_assistant_text(self) -> str:
        message = self.get_last_assistant_message()
        return message.content if message else ""

    def last_assistant_used_tool(self, tool_name: str) -> bool:
        message = self.get_last_assistant_message()
        return message is not None and any(block.tool_name == tool_name for block in message.content_blocks)

    def get_tool_uses(self) -> list[ToolUse]:
        return [ToolUse(block.tool_name, block.tool_input, block.raw) for block in self._blocks("tool_use")]

    def get_last_bash_tool_use(self) -> ContentBlock | None:
        return next((block for block in reversed(self._blocks("tool_use")) if block.tool_name == "Bash"), None)

    def get_last_tool_result_text(self) -> str:
        return next((block.text for block in reversed(self._blocks("tool_result"))), "")

    def _blocks(self, kind: str) -> list[ContentBlock]:
        return [block for message in self._messages for block in message.content_blocks if block.block_type == kind]


def _message(line: str) -> TranscriptMessage | None:
    try:
        entry = json.loads(line)
    except ValueError:
        return None
    if not isinstance(entry, dict) or not isinstance(message := entry.get("message"), dict):
        return None
    blocks = _content(message.get("content"))
    role = message.get("role") or entry.get("type", "")
    return TranscriptMessage(role, _text(blocks), entry, blocks, entry.get("uuid"))


def _content(content: object) -> tuple[ContentBlock, ...]:
    items = content if isinstance(content, list) else [content]
    return tuple(_block(item) for item in items if isinstance(item, str | dict))


def _block(item: str | dict[str, Any]) -> ContentBlock:
    if isinstance(item, str):
        return ContentBlock("text", item)
    text = item.get("text") or _text(_content(item.get("content")))
    return ContentBlock(item.get("type", ""), text, item.get("name", ""), item.get("input") or {}, item)


def _text(blocks: tuple[ContentBlock, ...]) -> str:
    return " ".join(block.text for block in blocks if block.block_type == "text")
