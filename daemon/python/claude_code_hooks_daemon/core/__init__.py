"""What a handler is made of."""

from .acceptance_test import AcceptanceTest, RecommendedModel, TestType
from .action import FileChange, ShellCommand, get_commands, get_file_changes, get_read_paths
from .chain import ChainExecutionResult, EventRouter, FrontController, HandlerChain
from .data_layer import DaemonDataLayer, get_data_layer, reset_data_layer
from .event import EventType, HookEvent, HookInput, ToolInput
from .handler import Handler
from .hook_result import Decision, HookResult
from .project_context import ProjectContext
from .transcript_reader import ContentBlock, ToolUse, TranscriptMessage, TranscriptReader

__all__ = [
    "AcceptanceTest",
    "ChainExecutionResult",
    "ContentBlock",
    "DaemonDataLayer",
    "Decision",
    "EventRouter",
    "EventType",
    "FileChange",
    "FrontController",
    "Handler",
    "HandlerChain",
    "HookEvent",
    "HookInput",
    "HookResult",
    "ProjectContext",
    "RecommendedModel",
    "ShellCommand",
    "TestType",
    "ToolInput",
    "ToolUse",
    "TranscriptMessage",
    "TranscriptReader",
    "get_commands",
    "get_data_layer",
    "get_file_changes",
    "get_read_paths",
    "reset_data_layer",
]
