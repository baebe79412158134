"""Turns files into handlers, and does so again when their bytes change."""

import importlib
import inspect
import linecache
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from ..core import Decision, Handler
from .guard import Fault

PACKAGE = Path(__file__).parents[1]
UNSET = object()


@dataclass
class Instance:
    handler: Handler
    line: int
    replaced: dict[str, object] = field(default_factory=dict)
    """The attributes that options took the place of."""

    def configure(self, options: dict[str, Any]) -> None:
        """Each option is also the attribute `_NAME`, which is how the Python daemon's own handlers get theirs."""
        for name, value in self.replaced.items():
            if value is UNSET:
                vars(self.handler).pop(name, None)
            else:
                setattr(self.handler, name, value)
        self.replaced = {f"_{name}": getattr(self.handler, f"_{name}", UNSET) for name in options}
        vars(self.handler).update({f"_{name}": value for name, value in options.items()})
        if "options" not in vars(self.handler) or isinstance(self.handler.options, Options):
            self.handler.options = Options(options)

    def describe(self) -> dict[str, Any]:
        handler = self.handler
        if not hasattr(handler, "config_key"):
            raise Fault(f"{type(handler).__name__}.__init__ does not call super().__init__", line=self.line)
        return {
            "name": str(handler.name),
            "key": str(handler.config_key),
            "shares_options_with": handler.shares_options_with and str(handler.shares_options_with),
            "priority": int(handler.priority),
            "terminal": bool(handler.terminal),
            "tags": [str(tag) for tag in handler.tags],
            "line": self.line,
        }

    def acceptance_tests(self) -> list[dict[str, Any]]:
        return [
            {
                "title": test.title,
                "command": test.command,
                "decision": Decision(test.expected_decision.lower()).value,
                "patterns": [str(pattern) for pattern in test.expected_message_patterns],
                "needs_staging": bool(test.requires_event or test.setup_commands),
                "hook_input": test.hook_input,
            }
            for test in self.handler.get_acceptance_tests() or ()
        ]


class Options(dict[str, Any]):
    """Tells the config's options from an attribute that a handler happens to call `options`."""


class Loader:
    def __init__(self, directories: list[str]) -> None:
        self._directories = tuple(f"{directory}/" for directory in directories)
        self._files: dict[tuple[str, str], tuple[bytes, list[Instance]]] = {}
        self._helpers: dict[str, tuple[str, bytes]] = {}
        """The source of each project module that a handler imported, by the module's name."""
        self._known_modules = set(sys.modules)

    def is_project_file(self, path: str) -> bool:
        is_installed = "/site-packages/" in path or path.startswith((f"{PACKAGE}/", f"{sys.base_prefix}/lib/python"))
        return path.startswith(self._directories) and not is_installed

    def load(self, event: str, path: str, is_plugin: bool) -> list[Instance]:
        """An unchanged file keeps its instances, and so their state."""
        self._forget_changed_helpers()
        source = Path(path).read_bytes()
        if (event, path) not in self._files or self._files[event, path][0] != source:
            self._files.pop((event, path), None)
            importlib.invalidate_caches()
            linecache.clearcache()
            module = ModuleType(f"project_handler_{event}_{Path(path).stem}")
            module.__file__ = path
            # Dataclasses look their module up by name.
            sys.modules[module.__name__] = module
            self._known_modules.add(module.__name__)
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
            self._files[event, path] = source, [Instance(kind(), _line(kind)) for kind in _classes(module, is_plugin)]
        return self._files[event, path][1]

    def new_helpers(self) -> list[str]:
        """The project's files that were imported since the last call."""
        if len(sys.modules) == len(self._known_modules):
            return []
        names, self._known_modules = sys.modules.keys() - self._known_modules, set(sys.modules)
        files = {name: inspect.getattr_static(sys.modules[name], "__file__", None) for name in names}
        found = {name: file for name, file in files.items() if isinstance(file, str) and self.is_project_file(file)}
        self._helpers |= {name: (file, _read(file)) for name, file in found.items()}
        return list(found.values())

    def _forget_changed_helpers(self) -> None:
        """Any handler may hold on to any helper, so all start afresh."""
        if any(_read(file) != source for file, source in self._helpers.values()):
            for name in self._helpers:
                sys.modules.pop(name, None)
                self._known_modules.discard(name)
            self._helpers.clear()
            self._files.clear()


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError:
        return b""


def _classes(module: ModuleType, is_plugin: bool) -> list[type[Any]]:
    public = (value for name, value in vars(module).items() if not name.startswith("_") and isinstance(value, type))
    kinds = [kind for kind in dict.fromkeys(public) if issubclass(kind, Handler) and kind is not Handler]
    concrete = [kind for kind in kinds if not inspect.isabstract(kind)]
    stem = Path(module.__file__ or "").stem.replace("_", "").lower()
    named = [kind for kind in concrete if is_plugin and kind.__name__.lower() in (stem, f"{stem}handler")]
    own = [kind for kind in kinds if kind.__module__ == module.__name__]
    # An abstract class that nothing builds on is a handler with a method missing, and must not just vanish.
    unfinished = [kind for kind in own if kind not in concrete and not kind.__subclasses__()]
    if unfinished:
        missing = ", ".join(sorted(unfinished[0].__abstractmethods__))
        raise Fault(f"{unfinished[0].__name__} does not define {missing}", line=_line(unfinished[0]))
    if chosen := named or [kind for kind in own if kind in concrete] or concrete:
        return chosen
    raise Fault("it defines no subclass of Handler (the name of a helper module starts with `_`)", line=1)


def _line(kind: type[Any]) -> int:
    """The line of the class's first method in the file, for a failure that has no traceback."""
    methods = (vars(kind).get(name) for name in ("handle", "matches", "__init__"))
    return next((method.__code__.co_firstlineno for method in methods if inspect.isfunction(method)), 1)
