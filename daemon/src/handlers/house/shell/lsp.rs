//! Steering a text search for a symbol to the language server.

use hooks_analyzer::Level;
use hooks_analyzer::shell::Command;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::commands;
use crate::event::EventKind;
use crate::handler::{Call, Subscription};
use crate::handlers::house::support::text::{self, Pattern, pattern};
use crate::handlers::house::support::{Configured, advise, configured, is_first_time};
use crate::registry::Meta;
use crate::verdict::Verdict;

pub static LSP_ENFORCEMENT: Meta = Meta {
    name: "lsp_enforcement",
    summary: "Sends a text search for a symbol to the LSP tool.",
    events: &[Subscription::tools(EventKind::PreToolUse, "Grep|Bash")],
    priority: 38,
    tags: &["workflow", "blocking"],
    level: Level::Deny,
    ..configured::<Lsp>()
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Lsp {
    /// Refuse a session's first such search, none of them, or all.
    mode: Firmness,
    /// What applies while `ENABLE_LSP_TOOL` is not set. `block` follows `mode` all the same.
    no_lsp_mode: WithoutServer,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Firmness {
    #[default]
    BlockOnce,
    #[serde(alias = "warn")]
    Advisory,
    #[serde(alias = "deny")]
    Strict,
    Ask,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum WithoutServer {
    Block,
    #[default]
    Advisory,
    Disable,
}

impl Configured for Lsp {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        let has_server = call.caller.variable("ENABLE_LSP_TOOL").is_some_and(|value| !matches!(value, "0" | "false"));
        let firmness = match self.no_lsp_mode {
            WithoutServer::Disable if !has_server => return None,
            WithoutServer::Advisory if !has_server => Firmness::Advisory,
            _ => self.mode,
        };
        let typed = call.event.tool_input()["pattern"].as_str().map(str::to_owned);
        let mut searches = typed.into_iter().chain(commands(call).filter_map(search_pattern));
        let (search, operation) =
            searches.find_map(|search| operation_for(&search).map(|operation| (search, operation)))?;
        let mut text = format!(
            "`{search}` looks like a symbol. The LSP tool's {operation} finds it exactly, where a text search guesses."
        );
        if !has_server {
            text += " That tool is there once the user sets ENABLE_LSP_TOOL=1.";
        }
        Some(match firmness {
            Firmness::Strict => Verdict::deny(text),
            Firmness::Ask => Verdict::ask(text),
            Firmness::BlockOnce if is_first_time(call, LSP_ENFORCEMENT.name) => {
                Verdict::deny(text + " If that will not do, search again and it will go through.")
            }
            Firmness::BlockOnce | Firmness::Advisory => advise(text),
        })
    }
}

/// A filter on another command's output searches no code.
fn search_pattern(command: &Command) -> Option<String> {
    let is_search = matches!(command.program(), "grep" | "egrep" | "fgrep" | "rg") && command.fed_by.is_empty();
    let options = is_search.then(|| command.options())?;
    options.value("regexp").or(options.operands.first().copied())?.known().map(str::to_owned)
}

fn operation_for(search: &str) -> Option<&'static str> {
    static SYMBOL: Pattern = pattern!(concat!(
        r"^\^?(?:(?P<goToDefinition>(?:class|def|function|interface|struct|enum|type|trait|impl)(?: +|\\s[+*]?)[A-Za-z_][A-Za-z0-9_]*(?:\\?\(|:)?)",
        r"|(?P<findReferences>(?:import|from)\b.*(?:\b[A-Z][A-Za-z0-9]*|[a-z0-9]_[a-z0-9_]+))",
        r"|(?P<workspaceSymbol>(?:[A-Z][a-z0-9]+){2,}|[a-z][a-z0-9]*(?:_[a-z0-9]+)+))$"
    ));
    text::group_name(&SYMBOL, &SYMBOL.captures(search.trim())?)
}
