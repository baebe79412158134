"""The names that a handler goes by."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HandlerIDMeta:
    class_name: str
    config_key: str
    display_name: str


_CONFIG_KEYS: dict[str, str] = {}


def config_key_of(name: str) -> str:
    """The config key of a handler, given any of its names."""
    return _CONFIG_KEYS.get(name) or name.replace("-", "_")


def _built_in(config_key: str, display_name: str, class_name: str = "") -> HandlerIDMeta:
    _CONFIG_KEYS[display_name] = config_key
    return HandlerIDMeta(class_name or config_key.title().replace("_", "") + "Handler", config_key, display_name)


class HandlerID:
    """The Python daemon's names for the built-in handlers."""

    ABSOLUTE_PATH = _built_in("absolute_path", "require-absolute-paths")
    ACCOUNT_DISPLAY = _built_in("account_display", "status-account-display")
    ASK_USER_QUESTION_BLOCKER = _built_in("ask_user_question_blocker", "block-ask-user-question")
    AUTO_APPROVE_READS = _built_in("auto_approve_reads", "auto-approve-reads")
    AUTO_CONTINUE_STOP = _built_in("auto_continue_stop", "auto-continue-stop")
    BASH_ERROR_DETECTOR = _built_in("bash_error_detector", "bash-error-detector")
    BRITISH_ENGLISH = _built_in("british_english", "enforce-british-english")
    CRITICAL_THINKING_ADVISORY = _built_in("critical_thinking_advisory", "critical-thinking-advisory")
    CURL_PIPE_SHELL = _built_in("curl_pipe_shell", "block-curl-pipe-shell")
    CURRENT_TIME = _built_in("current_time", "status-current-time")
    DAEMON_DOCS_GUARD = _built_in("daemon_docs_guard", "daemon-docs-guard")
    DAEMON_LOCATION_GUARD = _built_in("daemon_location_guard", "daemon-location-guard")
    DAEMON_RESTART_VERIFIER = _built_in("daemon_restart_verifier", "verify-daemon-restart")
    DAEMON_STATS = _built_in("daemon_stats", "status-daemon-stats")
    DANGEROUS_PERMISSIONS = _built_in("dangerous_permissions", "block-dangerous-permissions")
    DESTRUCTIVE_GIT = _built_in("destructive_git", "prevent-destructive-git")
    DISMISSIVE_LANGUAGE_DETECTOR = _built_in("dismissive_language_detector", "dismissive-language-detector")
    ERROR_HIDING_BLOCKER = _built_in("error_hiding_blocker", "error-hiding-blocker")
    GH_ISSUE_COMMENTS = _built_in("gh_issue_comments", "require-gh-issue-comments")
    GH_PR_COMMENTS = _built_in("gh_pr_comments", "require-gh-pr-comments")
    GITIGNORE_SAFETY_CHECKER = _built_in("gitignore_safety_checker", "gitignore-safety-checker")
    GIT_BRANCH = _built_in("git_branch", "status-git-branch")
    GIT_CONTEXT_INJECTOR = _built_in("git_context_injector", "git-context-injector")
    GIT_FILEMODE_CHECKER = _built_in("git_filemode_checker", "git-filemode-checker")
    GIT_REPO_NAME = _built_in("git_repo_name", "status-git-repo-name")
    GIT_STASH = _built_in("git_stash", "block-git-stash")
    GLOBAL_NPM_ADVISOR = _built_in("global_npm_advisor", "advise-global-npm")
    HEDGING_LANGUAGE_DETECTOR = _built_in("hedging_language_detector", "hedging-language-detector")
    HOOK_REGISTRATION_CHECKER = _built_in("hook_registration_checker", "hook-registration-checker")
    LINT_ON_EDIT = _built_in("lint_on_edit", "lint-on-edit")
    LOCK_FILE_EDIT_BLOCKER = _built_in("lock_file_edit_blocker", "lock-file-edit-blocker")
    LSP_ENFORCEMENT = _built_in("lsp_enforcement", "enforce-lsp-usage")
    MARKDOWN_ORGANIZATION = _built_in("markdown_organization", "enforce-markdown-organization")
    MARKDOWN_TABLE_FORMATTER = _built_in("markdown_table_formatter", "markdown-table-formatter")
    MODEL_CONTEXT = _built_in("model_context", "status-model-context")
    NITPICK_DISMISSIVE = _built_in(
        "dismissive_language_nitpick", "nitpick-dismissive-language", "DismissiveLanguageNitpickHandler"
    )
    NITPICK_HEDGING = _built_in("hedging_language_nitpick", "nitpick-hedging-language", "HedgingLanguageNitpickHandler")
    NOTIFICATION_LOGGER = _built_in("notification_logger", "notification-logger")
    NPM_COMMAND = _built_in("npm_command", "enforce-npm-commands")
    OPTIMAL_CONFIG_CHECKER = _built_in("optimal_config_checker", "optimal-config-checker")
    PIPE_BLOCKER = _built_in("pipe_blocker", "pipe-blocker")
    PIP_BREAK_SYSTEM = _built_in("pip_break_system", "block-pip-break-system")
    PLAN_COMPLETION_ADVISOR = _built_in("plan_completion_advisor", "plan-completion-advisor")
    PLAN_NUMBER_HELPER = _built_in("plan_number_helper", "plan-number-helper")
    PLAN_TIME_ESTIMATES = _built_in("plan_time_estimates", "block-plan-time-estimates")
    PLAN_WORKFLOW = _built_in("plan_workflow", "plan-workflow-guidance")
    QA_SUPPRESSION = _built_in("qa_suppression", "qa-suppression-blocker")
    REMIND_PROMPT_LIBRARY = _built_in("remind_prompt_library", "remind-capture-prompt")
    SECURITY_ANTIPATTERN = _built_in("security_antipattern", "block-security-antipatterns")
    SED_BLOCKER = _built_in("sed_blocker", "block-sed-command")
    SESSION_CLEANUP = _built_in("cleanup", "session-cleanup", "CleanupHandler")
    STARTUP_CLEANUP = _built_in("startup_cleanup", "status-startup-cleanup")
    SUBAGENT_COMPLETION_LOGGER = _built_in("subagent_completion_logger", "subagent-completion-logger")
    SUDO_PIP = _built_in("sudo_pip", "block-sudo-pip")
    SUGGEST_STATUSLINE = _built_in("suggest_status_line", "suggest-statusline", "SuggestStatusLineHandler")
    TASK_COMPLETION_CHECKER = _built_in("task_completion_checker", "task-completion-checker")
    TASK_TDD_ADVISOR = _built_in("task_tdd_advisor", "task-tdd-advisor")
    TDD_ENFORCEMENT = _built_in("tdd_enforcement", "enforce-tdd")
    THINKING_MODE = _built_in("thinking_mode", "status-thinking-mode")
    TRANSCRIPT_ARCHIVER = _built_in("transcript_archiver", "transcript-archiver")
    USAGE_TRACKING = _built_in("usage_tracking", "status-usage-tracking")
    VALIDATE_ESLINT_ON_WRITE = _built_in("validate_eslint_on_write", "validate-eslint-on-write")
    VALIDATE_INSTRUCTION_CONTENT = _built_in("validate_instruction_content", "validate-instruction-content")
    VALIDATE_PLAN_NUMBER = _built_in("validate_plan_number", "validate-plan-number")
    VERSION_CHECK = _built_in("version_check", "version-check")
    WEB_SEARCH_YEAR = _built_in("web_search_year", "validate-websearch-year")
    WORKFLOW_STATE_PRE_COMPACT = _built_in("workflow_state_pre_compact", "workflow-state-precompact")
    WORKFLOW_STATE_RESTORATION = _built_in("workflow_state_restoration", "workflow-state-restoration")
    WORKING_DIRECTORY = _built_in("working_directory", "status-working-directory")
    WORKTREE_FILE_COPY = _built_in("worktree_file_copy", "prevent-worktree-file-copying")
    YOLO_CONTAINER_DETECTION = _built_in("yolo_container_detection", "yolo-container-detection")
