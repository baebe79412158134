"""Runs a project's code so that whatever goes wrong comes back with a file and a line."""

import signal
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# A handler that began late, or that swallows the interruption, is looked at again.
REPEAT_SECONDS = 0.1


class Overrun(BaseException):
    """Not an `Exception`, so that a handler's `except Exception` lets it through."""


class Fault(Exception):
    def __init__(self, cause: str, file: str | None = None, line: int | None = None, *, hangs: bool = False) -> None:
        self.report: dict[str, Any] = {"cause": cause, "file": file, "line": line, "hangs": hangs}


class Guard:
    def __init__(self, is_project_file: Callable[[str], bool]) -> None:
        self.seconds = 0.0
        self.is_armed = False
        self._began = 0.0
        self._is_project_file = is_project_file
        signal.signal(signal.SIGALRM, self._interrupt)

    def wake(self, seconds: float) -> None:
        """Gives each call until `rest` this long. One timer serves them all, because setting it is a system call."""
        self.seconds = seconds
        signal.setitimer(signal.ITIMER_REAL, seconds, REPEAT_SECONDS)

    def call(self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        self._began = time.monotonic()
        try:
            try:
                self.is_armed = True
                return work(*args, **kwargs)
            finally:
                self.is_armed = False
        except Fault:
            raise
        except BaseException as error:
            self.is_armed = False
            traceback.print_exception(error)
            raise self._fault(error) from error

    def rest(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _interrupt(self, _signal: int, _frame: FrameType | None) -> None:
        if self.is_armed and time.monotonic() - self._began >= self.seconds:
            raise Overrun

    def _fault(self, error: BaseException) -> Fault:
        if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
            return Fault(f"{type(error).__name__}: {error.msg}", error.filename, error.lineno)
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        file, line = next((place for place in reversed(places) if self._is_project_file(place[0])), (None, None))
        if isinstance(error, Overrun):
            return Fault(f"it was still running after {self.seconds:g} s", file, line, hangs=True)
        if isinstance(error, SystemExit):
            return Fault(f"it called exit({error.code!r})", file, line)
        return Fault(traceback.format_exception_only(error)[-1].strip(), file, line)
