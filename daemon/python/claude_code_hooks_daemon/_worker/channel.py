"""The way to the daemon: one JSON object a line, over descriptors that no handler can print to."""

import json
import mmap
import os
import struct
from typing import Any

PROGRESS = struct.Struct("<I")


class Channel:
    """The worker starts with the socket as its input, the progress file as its output and the log as its errors."""

    def __init__(self) -> None:
        self._process = os.getpid()
        self._socket = os.dup(0)
        self._lines = os.fdopen(self._socket, "rb")
        self._progress = mmap.mmap(1, PROGRESS.size)
        self._encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)

    def receive(self) -> dict[str, Any]:
        line = self._lines.readline()
        if not line:
            # The daemon is gone. A plain exit would wait for any thread that a handler started.
            os._exit(0)
        message: dict[str, Any] = json.loads(line.decode())
        return message

    def send(self, message: dict[str, Any]) -> None:
        if os.getpid() != self._process:
            # A handler forked, and its child must not answer too.
            os._exit(0)
        rest = (self._encode(message) + "\n").encode(errors="replace")
        while rest:
            rest = rest[os.write(self._socket, rest) :]

    def mark(self, index: int) -> None:
        """Notes which handler is running, without waking the daemon. It looks only if the worker dies or hangs."""
        PROGRESS.pack_into(self._progress, 0, index)
