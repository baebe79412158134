//! Habits around npm.

use hooks_analyzer::shell::{Command, Syntax};

use super::{SHELL_RULE, commands};
use crate::handler::Call;
use crate::handlers::house::support::{HOUSE_RULE, advise, is_first_time, plain, read_json, text};
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

const NPM: Syntax = Syntax::new("g|global location= prefix= w|workspace= registry= loglevel= p|package=");
/// Each tool, and the script that stands in for it.
const WRAPPED_TOOLS: [(&str, &str); 6] = [
    ("tsc", "llm:type-check"),
    ("eslint", "llm:lint"),
    ("prettier", "llm:format:check"),
    ("cspell", "llm:spell-check"),
    ("playwright", "llm:test"),
    ("tsx", "llm:qa"),
];

pub static NPM_COMMAND: Meta = Meta {
    name: "npm_command",
    summary: "In a project with `llm:` scripts, refuses `npm run` and `npx` in favour of those. Refuses piping either.",
    tags: &["workflow", "npm", "nodejs", "javascript", "advisory"],
    build: Build::Handler(|_| {
        plain(|call| piped(call).or_else(|| commands(call).find_map(|command| unwrapped(call, command))))
    }),
    ..SHELL_RULE
};

pub static GLOBAL_NPM_ADVISOR: Meta = Meta {
    name: "global_npm_advisor",
    summary: "Suggests `npx` in place of a global install.",
    events: SHELL_RULE.events,
    priority: 40,
    build: Build::Handler(|_| plain(|call| commands(call).find_map(global_install))),
    ..HOUSE_RULE
};

/// The script of `npm run`, or the tool of `npx`.
fn task(command: &Command) -> Option<&str> {
    let options = matches!(command.program(), "npm" | "npx").then(|| NPM.read(command.arguments()))?;
    match (command.program(), options.operand(0)?) {
        ("npx", tool) => tool.split('@').next(),
        (_, "run" | "run-script") => options.operand(1),
        _ => None,
    }
}

fn piped(call: &Call) -> Option<Verdict> {
    let all = &call.action.script()?.commands;
    if !all.iter().any(|command| task(command).is_some()) {
        return None;
    }
    let mut feeders = all.iter().flat_map(|command| command.fed_by.iter()).filter_map(|index| all.get(*index));
    let feeder = feeders.find(|command| task(command).is_some())?;
    Some(Verdict::deny(format!(
        "A pipe hides the exit code of `{feeder}` and loses part of its output. Run it alone, or send the output to a \
         file and search that."
    )))
}

fn unwrapped(call: &Call, command: &Command) -> Option<Verdict> {
    let task = task(command)?;
    let wanted = match command.program() {
        "npx" => vec![WRAPPED_TOOLS.iter().find(|(tool, _)| *tool == task)?.1.to_owned()],
        _ if task.starts_with("llm:") || matches!(task, "clean" | "dev:permissive") => return None,
        _ => [task, task.split(':').next()?].map(|name| format!("llm:{name}")).into(),
    };
    let directories = command.directory().into_iter().flat_map(|directory| directory.ancestors());
    let nearest = directories.map(|directory| directory.join("package.json")).find(|path| path.is_file());
    let manifests = nearest.into_iter().chain([call.action.checkout().join("package.json")]);
    let wrappers = manifests.map(|path| read_json(&path)).find_map(|manifest| {
        let names = manifest["scripts"].as_object()?.keys().filter(|name| name.starts_with("llm:"));
        Some(names.cloned().collect::<Vec<_>>()).filter(|names| !names.is_empty())
    });
    let Some(wrappers) = wrappers else {
        let advice = "This project has no `llm:` scripts. One such as `llm:lint` prints a short summary and keeps the \
                      details in a file, which saves context.";
        return is_first_time(call, NPM_COMMAND.name).then(|| advise(advice));
    };
    Some(Verdict::deny(match wanted.iter().find(|name| wrappers.contains(name)) {
        Some(script) => format!("This project has a script for that with short output. Use: npm run {script}"),
        None => format!(
            "Agents here use the `llm:` scripts, through `npm run`. They are: {}",
            text::list(&wrappers, 20, ", ")
        ),
    }))
}

fn global_install(command: &Command) -> Option<Verdict> {
    let options =
        matches!(command.program(), "npm" | "pnpm" | "yarn" | "bun").then(|| NPM.read(command.arguments()))?;
    let is_global = options.has("global") || options.value("location").is_some_and(|place| place.as_str() == "global");
    let package = match (options.operand(0)?, options.operand(1)?) {
        ("install" | "i" | "add", package) if is_global => package,
        ("global", "add") => options.operand(2)?,
        _ => return None,
    };
    Some(advise(format!(
        "A global install changes the whole machine, and the project does not record it. `npx {package}` runs it \
         without installing, or add it to the development dependencies."
    )))
}
