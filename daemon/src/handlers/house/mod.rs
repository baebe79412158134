//! House rules and recipes. Most are off until the config names them.

mod approval;
mod code;
mod commands;
mod desktop;
mod documents;
mod records;
mod session;
mod shell;
mod status_line;
mod stop;
mod support;
mod tools;

pub(crate) use commands::custom::RUN_COMMAND;
pub(crate) use status_line::uptime;
pub(crate) use stop::continuing::{ChosenMode, UNATTENDED_MODE};

use crate::registry::Meta;

pub(crate) static HANDLERS: &[&Meta] = &[
    &approval::AUTO_APPROVE_READS,
    &code::ERROR_HIDING_BLOCKER,
    &code::SECURITY_ANTIPATTERN,
    &code::HARDCODED_PATHS,
    &commands::custom::RUN_COMMAND,
    &commands::gate::QUALITY_GATE,
    &commands::presets::FORMAT_ON_EDIT,
    &commands::presets::INSTALL_DEPENDENCIES,
    &commands::presets::TYPE_CHECK_ON_EDIT,
    &commands::presets::TEST_ON_EDIT,
    &commands::lint::LINT_ON_EDIT,
    &commands::lint::VALIDATE_ESLINT_ON_WRITE,
    &commands::tables::MARKDOWN_TABLE_FORMATTER,
    &documents::content::VALIDATE_INSTRUCTION_CONTENT,
    &documents::content::BRITISH_ENGLISH,
    &documents::content::PLAN_TIME_ESTIMATES,
    &documents::front_matter::FRONT_MATTER_CHECK,
    &documents::placement::MARKDOWN_ORGANIZATION,
    &documents::plans::PLAN_WORKFLOW,
    &documents::plans::PLAN_NUMBER_HELPER,
    &documents::plans::VALIDATE_PLAN_NUMBER,
    &documents::plans::PLAN_COMPLETION_ADVISOR,
    &records::NOTIFICATION_LOGGER,
    &records::SUBAGENT_COMPLETION_LOGGER,
    &records::AUDIT_LOG,
    &records::TRANSCRIPT_ARCHIVER,
    &records::CLEANUP,
    &desktop::DESKTOP_NOTIFICATIONS,
    &session::checkers::HOOK_REGISTRATION_CHECKER,
    &session::checkers::OPTIMAL_CONFIG_CHECKER,
    &session::checkers::GIT_FILEMODE_CHECKER,
    &session::checkers::GITIGNORE_SAFETY_CHECKER,
    &session::checkers::SUGGEST_STATUS_LINE,
    &session::container::YOLO_CONTAINER_DETECTION,
    &session::context::GIT_CONTEXT_INJECTOR,
    &session::context::RECENT_COMMITS,
    &session::context::COMPACTION_CONTEXT,
    &session::context::PROMPT_CONTEXT,
    &session::context::FIRST_USE_NOTE,
    &session::context::DIRENV,
    &session::context::CRITICAL_THINKING_ADVISORY,
    &session::context::POST_CLEAR_AUTO_EXECUTE,
    &session::version::VERSION_CHECK,
    &session::workflow_state::WORKFLOW_STATE_PRE_COMPACT,
    &session::workflow_state::WORKFLOW_STATE_RESTORATION,
    &shell::git::GIT_STASH,
    &shell::git::GH_ISSUE_COMMENTS,
    &shell::git::GH_PR_COMMENTS,
    &shell::branches::PROTECTED_BRANCHES,
    &shell::lsp::LSP_ENFORCEMENT,
    &shell::npm::NPM_COMMAND,
    &shell::npm::GLOBAL_NPM_ADVISOR,
    &status_line::GIT_REPO_NAME,
    &status_line::MODEL_CONTEXT,
    &status_line::THINKING_MODE,
    &status_line::CURRENT_TIME,
    &status_line::GIT_BRANCH,
    &status_line::WORKING_DIRECTORY,
    &status_line::DAEMON_STATS,
    &stop::auto_commit::AUTO_COMMIT,
    &stop::continuing::UNATTENDED_MODE,
    &stop::continuing::AUTO_CONTINUE_STOP,
    &stop::continuing::TASK_COMPLETION_CHECKER,
    &stop::continuing::STOP_REMINDER,
    &stop::language::HEDGING_LANGUAGE_DETECTOR,
    &stop::language::DISMISSIVE_LANGUAGE_DETECTOR,
    &stop::summary::SESSION_SUMMARY,
    &tools::WEB_SEARCH_YEAR,
    &tools::TASK_TDD_ADVISOR,
    &tools::ASK_USER_QUESTION_BLOCKER,
    &tools::BASH_ERROR_DETECTOR,
];
