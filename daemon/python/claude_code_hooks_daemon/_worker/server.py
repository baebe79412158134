"""The worker's loop. `daemon/src/extensions/python/worker.rs` is the other end."""

import faulthandler
import io
import os
import re
import sys
import threading
import time
from pathlib import Path
from typing import Any

from ..core import Decision, Handler, HookResult, ProjectContext, action, get_data_layer
from ..core.event import complete
from .channel import Channel
from .guard import Fault, Guard
from .loader import Instance, Loader

Message = dict[str, Any]


class Worker:
    def __init__(self, channel: Channel, start: Message) -> None:
        self._channel = channel
        self._root: str = start["root"]
        self._loader = Loader([self._root, *start["import_path"]])
        self._guard = Guard(self._loader.is_project_file)
        self._loaded: dict[tuple[str, str], list[Instance]] = {}
        self._plans: dict[str, list[Handler]] = {}
        self._event: Message = {}
        self._facts: Message | None = None
        ProjectContext.initialize(start["config"], Path(start["state"]))
        action.live_sources.append(self._facts_of)

    def serve(self) -> None:
        requests = {"load": self._load, "plan": self._plan, "run": self._run, "tests": self._tests, "search": _search}
        while True:
            request = self._channel.receive()
            self._catch_up(request)
            self._guard.wake(request["seconds"])
            try:
                reply = requests[request["do"]](request)
            except Fault as fault:
                reply = {"fault": fault.report}
            self._guard.rest()
            self._channel.mark(0)
            self._channel.send({"done": reply, "helpers": self._loader.new_helpers()})

    def _catch_up(self, request: Message) -> None:
        """Takes in what has changed around the handlers since the last request."""
        os.chdir(self._root)
        if "environment" in request:
            os.environ.clear()
            os.environ.update(request["environment"])
        # At the end, so that no project file hides a module of the standard library.
        sys.path += [directory for directory in request.get("import_path", ()) if directory not in sys.path]
        for record in request.get("history", ()):
            get_data_layer().history.record(*record)
        if "status" in request:
            get_data_layer().session.update_from_status_event(request["status"])

    def _load(self, request: Message) -> Message:
        instances = self._guard.call(self._loader.load, request["event"], request["path"], request["is_plugin"])
        self._loaded[request["event"], request["path"]] = instances
        return {"handlers": [self._guard.call(instance.describe) for instance in instances]}

    def _plan(self, request: Message) -> Message:
        plan = self._plans[request["event"]] = []
        for path, index, options in request["handlers"]:
            instance = self._loaded[request["event"], path][index]
            self._guard.call(instance.configure, options)
            plan.append(instance.handler)
        return {}

    def _tests(self, request: Message) -> Message:
        return {
            "tests": self._guard.call(
                self._loaded[request["event"], request["path"]][request["index"]].acceptance_tests
            )
        }

    def _run(self, request: Message) -> Message:
        self._event, self._facts = complete(request["hook_input"]), None
        plan, mark, call = self._plans[request["event"]], self._channel.mark, self._guard.call
        for index in range(request["from"], len(plan)):
            mark(index)
            try:
                # Sent at once, so that a later handler's crash cannot take a deny with it.
                if said := call(self._ask, plan[index], request["event"]):
                    self._send_result(index, said)
            except Fault as fault:
                self._channel.send({"index": index, "fault": fault.report})
        self._event, self._facts = {}, None
        return {}

    def _ask(self, handler: Handler, event: str) -> Message | None:
        # Each gets a copy, so that none can change what the others judge.
        hook_input = _copy(self._event)
        if not handler.matches(hook_input):
            return None
        result = handler.handle(hook_input)
        if not isinstance(result, HookResult):
            raise Fault(f"handle() returned {type(result).__name__}, not a HookResult")
        decision, reason = result.decision, str(result.reason or "")
        get_data_layer().history.record(handler.name, event, decision.value, self._event["tool_name"], result.reason)
        said = {
            "decision": decision.value if decision is not Decision.ALLOW else None,
            "approves": event == "PermissionRequest" and result.is_explicit_allow,
            "reason": reason,
            "context": [str(line) for line in (*result.context, result.guidance) if line],
            "message": str(result.system_message or ""),
            "updated_input": result.updated_input,
        }
        return {key: value for key, value in said.items() if value}

    def _send_result(self, index: int, said: Message) -> None:
        updated_input = said.pop("updated_input", None)
        self._channel.send({"index": index, "said": said})
        if updated_input is None:
            return
        try:
            self._channel.send({"index": index, "said": {"updated_input": {**updated_input}}})
        except (TypeError, ValueError, RecursionError) as error:
            raise Fault(f"its updated_input is not a JSON object: {error}") from error

    def _facts_of(self, hook_input: Message) -> Message | None:
        if hook_input != self._event or threading.current_thread() is not threading.main_thread():
            return None
        if self._facts is None:
            # An interruption between question and answer would leave the two ends out of step.
            self._guard.is_armed = False
            self._channel.send({"needs_facts": True})
            self._facts = self._channel.receive()
            self._guard.is_armed = True
        facts: Message = _copy(self._facts)
        return facts


def _search(request: Message) -> Message:
    """An acceptance test's patterns are in Python's own syntax."""
    try:
        return {"missed": [pattern for pattern in request["patterns"] if not re.search(pattern, request["text"])]}
    except re.error as error:
        raise Fault(f"{error.pattern!r} is not a regular expression: {error}") from error


def _copy(value: Any) -> Any:
    """Many times faster than `copy.deepcopy`, because it knows that the value is JSON."""
    copied = value.copy()
    for key, item in value.items() if type(value) is dict else enumerate(value):
        if type(item) is dict or type(item) is list:
            copied[key] = _copy(item)
    return copied


def _exit_with(parent: int) -> None:
    """Ends the worker even if a handler is stuck when the daemon is killed."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)


def main() -> None:
    channel = Channel()
    sys.stdout = sys.stderr = io.TextIOWrapper(
        io.FileIO(2, "w", closefd=False), "utf-8", "replace", line_buffering=True
    )
    faulthandler.enable()
    # Cached bytecode is dated to the second, which can miss a save, and would litter the project.
    sys.dont_write_bytecode = True
    threading.Thread(target=_exit_with, args=(os.getppid(),), daemon=True).start()
    worker = Worker(channel, channel.receive())
    channel.send({"done": {}})
    worker.serve()
