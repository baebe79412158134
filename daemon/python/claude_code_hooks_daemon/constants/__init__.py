"""Names for the strings and numbers that handlers use."""

from .config import ConfigKey
from .events import EventID, EventIDMeta
from .handlers import HandlerID, HandlerIDMeta
from .paths import DaemonPath, ProjectPath
from .priority import Priority
from .protocol import HookInputField
from .tags import HandlerTag
from .timeout import Timeout
from .tools import ToolName

__all__ = [
    "ConfigKey",
    "DaemonPath",
    "EventID",
    "EventIDMeta",
    "HandlerID",
    "HandlerIDMeta",
    "HandlerTag",
    "HookInputField",
    "Priority",
    "ProjectPath",
    "Timeout",
    "ToolName",
]
