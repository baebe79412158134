//! A rule made ready to judge events.

use std::borrow::Cow;

use hooks_analyzer::patterns::{CommandPattern, Expression, FilePattern, Files, Paths, Sought, Structure};
use hooks_analyzer::{Change, Content, Level, Place};
use hooks_languages::Language;
use serde_json::Value;

use super::schema::{Code, Commands, Rule, RuleMode};
use crate::action::{FILE_CHANGES, SHELL_COMMANDS};
use crate::config::Words;
use crate::event::{Event, EventKind};
use crate::handler::{Call, Handler, Subscription};
use crate::locate::CONFIG_FILE;
use crate::verdict::Verdict;

const READS: &[Subscription] = &[
    Subscription::tools(EventKind::PreToolUse, "Read|Bash|Monitor"),
    Subscription::to(EventKind::PreSkillShellCommand),
];

pub struct Compiled {
    pub(super) matcher: Matcher,
    mode: RuleMode,
    text: String,
}

pub(super) enum Matcher {
    Command(Vec<CommandPattern>),
    Read(Paths, Files),
    File(FilePattern),
    Fields { on: Subscription, tool: Option<Expression>, fields: Vec<(String, Expression)> },
}

impl Compiled {
    pub(super) fn new(rule: &Rule) -> Result<Self, String> {
        if rule.message.trim().is_empty() && rule.mode != RuleMode::Approve {
            return Err("it needs a `message`".to_owned());
        }
        let text = [rule.message.trim()].into_iter().chain(rule.help.as_deref()).collect::<Vec<_>>().join("\n");
        Ok(Self { matcher: Matcher::new(rule)?, mode: rule.mode, text })
    }

    pub(super) fn events(&self) -> Vec<Subscription> {
        match &self.matcher {
            Matcher::Command(_) => SHELL_COMMANDS.to_vec(),
            Matcher::Read(..) => READS.to_vec(),
            Matcher::File(_) => FILE_CHANGES.to_vec(),
            Matcher::Fields { on, .. } => vec![on.clone()],
        }
    }

    pub(super) fn matches(&self, call: &Call) -> bool {
        match &self.matcher {
            Matcher::Fields { tool, fields, .. } => {
                tool.as_ref().is_none_or(|tool| call.event.tool_name().is_some_and(|name| tool.is_match(name)))
                    && fields.iter().all(|(path, expression)| field_matches(call.event, path, expression))
            }
            _ if self.mode == RuleMode::Approve => self.covers_all_of(call),
            Matcher::Command(patterns) => {
                call.action.commands().iter().any(|command| patterns.iter().any(|pattern| pattern.matches(command)))
            }
            Matcher::Read(paths, files) => call.action.reads().iter().any(|place| is_read(paths, files, place)),
            Matcher::File(pattern) => {
                call.action.changes().changes.iter().any(|change| !pattern.find(change, 1).is_empty())
            }
        }
    }

    /// An approval skips the user's prompt for the whole call, so the call may do nothing besides what the rule names.
    fn covers_all_of(&self, call: &Call) -> bool {
        let target =
            || call.action.target().filter(|place| call.action.command().is_none() && is_where_it_seems(place, call));
        match &self.matcher {
            Matcher::Command(patterns) => {
                let commands = call.action.commands();
                call.action.command().is_some_and(is_plain)
                    && !commands.is_empty()
                    && commands.iter().all(|command| patterns.iter().any(|pattern| pattern.matches_plainly(command)))
            }
            Matcher::Read(paths, files) => target().is_some_and(|place| is_read(paths, files, &place)),
            Matcher::File(pattern) => {
                target().is_some_and(|place| !pattern.find(&Change::on_disk(place, Content::Unknown), 1).is_empty())
            }
            Matcher::Fields { .. } => false,
        }
    }
}

impl Handler for Compiled {
    fn handle(&self, call: &Call) -> Verdict {
        // Whatever is said at a stop sends the agent back to work, which must not go on for ever.
        if call.event.fields.get("stop_hook_active") == Some(&Value::Bool(true)) || !self.matches(call) {
            return Verdict::default();
        }
        match self.mode.level() {
            Some(level) => Verdict::object(level, &self.text),
            None if self.mode == RuleMode::Context => Verdict::context(&self.text),
            None => Verdict { approves: true, ..Verdict::default() },
        }
    }
}

impl Matcher {
    fn new(rule: &Rule) -> Result<Self, String> {
        let is_about_event = rule.fields.is_some() || rule.event.is_some() || rule.tool.is_some();
        let is_about_content = rule.code.is_some() || rule.text.is_some();
        let kinds = [rule.command.is_some(), rule.write.is_some(), rule.read.is_some(), rule.code.is_some()];
        if kinds.into_iter().chain([rule.text.is_some(), is_about_event]).filter(|given| *given).count() != 1 {
            return Err("it needs exactly one of `command`, `write`, `read`, `code`, `text` and `fields` \
                 (which `event` and `tool` go with)"
                .to_owned());
        }
        if is_about_content && rule.mode == RuleMode::Approve {
            return Err("`code` and `text` cannot approve".to_owned());
        }
        // The config spells out the very text that its rules look for.
        let own_config = rule.text.as_ref().map(|_| format!("**/{CONFIG_FILE}"));
        let files = Files {
            paths: rule.paths.as_ref().map(|paths| Paths::new(some("paths", paths)?)).transpose()?,
            exclude: Paths::new(&[rule.exclude.as_slice(), own_config.as_slice()].concat())?,
            languages: languages(rule.languages.as_slice())?,
            skips_tests: rule.skip_tests,
        };
        let is_narrowed = files.paths.is_some() || !files.languages.is_empty() || !rule.exclude.as_slice().is_empty();
        if (is_narrowed || rule.skip_tests) && (is_about_event || rule.command.is_some()) {
            return Err("`paths`, `exclude`, `languages` and `skip_tests` go only with rules about files".to_owned());
        }
        let sought = match rule {
            Rule { command: Some(commands), .. } => return command_patterns(commands).map(Self::Command),
            Rule { read: Some(globs), .. } => return Ok(Self::Read(Paths::new(some("read", globs)?)?, files)),
            Rule { write: Some(globs), .. } => Sought::Write(Paths::new(some("write", globs)?)?),
            Rule { code: Some(code), .. } => Sought::Code(structures(code, &files.languages)?),
            Rule { text: Some(text), .. } => Sought::Text(
                some("text", text)?.iter().map(|text| Expression::for_lines(text)).collect::<Result<_, _>>()?,
            ),
            _ => return Self::fields(rule),
        };
        let (message, help) = (rule.message.trim().to_owned(), rule.help.clone());
        Ok(Self::File(FilePattern { sought, files, level: rule.mode.level().unwrap_or(Level::Warn), message, help }))
    }

    fn fields(rule: &Rule) -> Result<Self, String> {
        let fields = rule.fields.iter().flatten().map(|(path, text)| Ok((path.clone(), Expression::for_value(text)?)));
        let fields: Vec<_> = fields.collect::<Result<_, String>>()?;
        let event = match &rule.event {
            Some(name) => EventKind::of_section(name).ok_or_else(|| format!("`{name}` is no event"))?,
            None if fields.iter().any(|(path, _)| path == "prompt") => EventKind::UserPromptSubmit,
            None => EventKind::PreToolUse,
        };
        if fields.is_empty() && rule.tool.is_none() && rule.event.is_none() {
            return Err("`fields` is empty".to_owned());
        }
        if rule.mode == RuleMode::Approve && !matches!(event, EventKind::PreToolUse | EventKind::PermissionRequest) {
            return Err(format!("there is nothing to approve on {event}"));
        }
        let tool = rule.tool.as_deref().filter(|tool| *tool != "*").unwrap_or_default();
        let is_names = tool.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-|".contains(letter));
        let tools = Cow::Owned(if is_names { tool.to_owned() } else { String::new() });
        let tool = (!is_names).then(|| Expression::for_value(tool)).transpose()?;
        Ok(Self::Fields { on: Subscription { tools, ..Subscription::to(event) }, tool, fields })
    }
}

fn some<'a>(key: &str, words: &'a Words) -> Result<&'a [String], String> {
    let is_filled = |words: &&[String]| !words.is_empty() && words.iter().all(|word| !word.is_empty());
    Some(words.as_slice()).filter(is_filled).ok_or_else(|| format!("`{key}` is empty"))
}

pub(super) fn languages(names: &[String]) -> Result<Vec<&'static Language>, String> {
    let named = names.iter().map(|name| {
        Some(Language::named(name))
            .filter(|found| !found.is_empty())
            .ok_or_else(|| format!("unknown language `{name}`"))
    });
    Ok(named.collect::<Result<Vec<_>, _>>()?.concat())
}

fn structures(code: &Code, selected: &[&'static Language]) -> Result<Vec<Structure>, String> {
    let each = |patterns: &Words, languages: &[&'static Language]| -> Result<Vec<_>, String> {
        some("code", patterns)?.iter().map(|pattern| Structure::new(pattern, languages.to_vec())).collect()
    };
    match code {
        Code::Any(patterns) => each(patterns, selected),
        Code::ByLanguage(groups) => groups.iter().try_fold(Vec::new(), |mut all, (name, patterns)| {
            all.extend(each(patterns, &languages(std::slice::from_ref(name))?)?);
            Ok(all)
        }),
    }
}

fn command_patterns(commands: &Commands) -> Result<Vec<CommandPattern>, String> {
    let patterns: Vec<_> = match commands {
        Commands::Line(line) => vec![CommandPattern::parse(line)],
        Commands::Many(list) => {
            list.iter().map(command_patterns).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect()
        }
        Commands::Parts(parts) => {
            let none = [String::new()];
            let subcommands = Some(parts.subcommand.as_slice()).filter(|list| !list.is_empty()).unwrap_or(&none);
            let pattern = |subcommand: &String| CommandPattern {
                program: parts.program.as_slice().join("|"),
                subcommand: subcommand.split_whitespace().map(str::to_owned).collect(),
                options: parts.options.as_slice().to_vec(),
                without: parts.without.as_slice().to_vec(),
                arguments: parts.arguments.as_slice().to_vec(),
            };
            subcommands.iter().map(pattern).collect()
        }
    };
    let is_named = |pattern: &CommandPattern| !pattern.program.is_empty() && !pattern.program.contains(' ');
    if patterns.is_empty() || !patterns.iter().all(is_named) {
        return Err("`command` needs the name of a program".to_owned());
    }
    Ok(patterns)
}

fn is_read(paths: &Paths, files: &Files, place: &Place) -> bool {
    paths.matches(place) && files.hold(&Change::on_disk(place.clone(), Content::Unknown))
}

/// Whether the file is in the project, and no link leads elsewhere on the way to it.
fn is_where_it_seems(place: &Place, call: &Call) -> bool {
    let root = &call.project.root;
    place.path.starts_with(root)
        && !place.path.ancestors().take_while(|path| path != root).any(|path| path.is_symlink())
}

/// Whether a command line is only words: no expansion, assignment, function or redirection into a file.
fn is_plain(line: &str) -> bool {
    let line = line.replace("2>&1 ", " ");
    let line = line.strip_suffix("2>&1").unwrap_or(&line);
    let is_assignment = |part: &str| part.split_whitespace().next().is_some_and(|first| first.contains('='));
    !line.contains(['$', '`', '(', '{', '<', '>', '\\']) && !line.split([';', '&', '|', '\n']).any(is_assignment)
}

/// `path` has dots between its keys. Any text, number or truth value at or below it may match.
fn field_matches(event: &Event, path: &str, expression: &Expression) -> bool {
    let keys: Vec<&str> = path.split('.').collect();
    event.fields.get(keys[0]).is_some_and(|value| value_matches(value, &keys[1..], expression))
}

fn value_matches(value: &Value, keys: &[&str], expression: &Expression) -> bool {
    match (value, keys) {
        (Value::Array(items), _) => items.iter().any(|item| value_matches(item, keys, expression)),
        (Value::Object(fields), []) => fields.values().any(|field| value_matches(field, keys, expression)),
        (Value::Object(fields), [key, rest @ ..]) => {
            fields.get(*key).is_some_and(|field| value_matches(field, rest, expression))
        }
        (Value::String(text), []) => expression.is_match(text),
        (Value::Number(_) | Value::Bool(_), []) => expression.is_match(&value.to_string()),
        _ => false,
    }
}
