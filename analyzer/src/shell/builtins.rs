//! Commands that change the shell's own state, or whose output follows from their arguments.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::command::{Command, program_name};
use super::content::Content;
use super::escapes;
use super::options::Syntax;
use super::walk::{Input, Walker};
use super::word::{self, OUTPUT, UNKNOWN, Word};

/// No system enters a longer path.
const MAX_PATH: usize = 4096;

impl Walker {
    pub(super) fn builtin(&mut self, command: &Command, input: &Input) -> Option<Content> {
        let arguments = command.arguments();
        let line = |text: &str| Some(Content::text(format!("{text}\n")));
        let path_line = |path: &Path| line(&path.to_string_lossy());
        match command.program() {
            ":" | "true" | "false" | "test" | "[" | "exit" | "return" | "sleep" | "touch" => {}
            "echo" => return Some(Content::text(escapes::echo(arguments))),
            "printf" => return self.printf(arguments),
            "pwd" => return path_line(&self.state.directory),
            "realpath" | "readlink" => return path_line(self.target(command.options().operands.first()?).path()),
            "dirname" => {
                let path = arguments.last()?.as_str().trim_end_matches('/');
                return match path.rsplit_once('/') {
                    Some((parent, _)) => line(if parent.is_empty() { "/" } else { parent }),
                    None => word::is_known(path).then(|| line("."))?,
                };
            }
            "basename" if arguments.len() == 1 => {
                return path_line(Path::new(Path::new(arguments[0].as_str()).file_name()?));
            }
            "which" if arguments.len() == 1 => return Some(located(&arguments[0])),
            "mktemp" => return path_line(&self.mktemp(command)),
            "mkdir" => self
                .directories
                .extend(command.options().operands.iter().map(|word| command.target(word).path().to_owned())),
            "cd" | "pushd" => {
                if command.program() == "pushd" && self.spend(self.state.pushed.len()) {
                    Rc::make_mut(&mut self.state.pushed).push(self.state.directory.clone());
                }
                let variable = |name| self.variable(name).unwrap_or_else(Word::unknown);
                let destination = match command.options().operands.first() {
                    None => variable("HOME"),
                    Some(word) if word.as_str() == "-" => variable("OLDPWD"),
                    Some(word) => (*word).clone(),
                };
                self.change_directory(&destination);
            }
            "popd" if self.spend(self.state.pushed.len()) => {
                let popped = Rc::make_mut(&mut self.state.pushed).pop();
                self.state.directory = popped.unwrap_or_else(|| Arc::new(UNKNOWN.to_string().into()));
            }
            "export" | "declare" | "typeset" | "local" | "readonly" => {
                let options = command.options();
                for word in &options.operands {
                    let (name, value) = word.as_str().split_once('=').unzip();
                    let name = name.unwrap_or(word.as_str());
                    if let Some(value) = value {
                        self.assign(name, vec![value.into()]);
                    }
                    if options.has("x") || (command.program() == "export" && !options.has("n")) {
                        self.export(name);
                    }
                }
            }
            "unset" => command.options().operands.iter().for_each(|name| self.unset(name.as_str())),
            "read" | "mapfile" | "readarray" => self.read_line(command, input),
            "set" => {
                let options = Syntax::leading("o=").read(arguments);
                if options.separator.is_some() || options.operand(0).is_some_and(|first| !first.starts_with('+')) {
                    self.state.arguments = Some(options.owned_operands(0).into());
                }
            }
            "shift" => {
                let count = arguments.first().and_then(|count| count.as_str().parse().ok()).unwrap_or(1);
                let rest = self.state.arguments.take().map(|words| words.get(count..).unwrap_or_default().to_vec());
                self.spend(rest.iter().flatten().map(|word| word.text.len() + 1).sum());
                self.state.arguments = rest.map(Rc::from);
            }
            "trap" => {
                let code = command.options().operand(0).filter(|code| *code != "-")?;
                let all = format!("{}\n{code}", self.state.trap.as_deref().unwrap_or_default());
                self.spend(all.len());
                self.state.trap = Some(all.into());
            }
            _ => return None,
        }
        Some(Content::default())
    }

    pub(super) fn change_directory(&mut self, destination: &Word) {
        let previous = self.state.directory.to_string_lossy().into_owned();
        self.assign("OLDPWD", vec![previous.into()]);
        // A glob stands for one directory here, and its wildcard is kept as part of the name.
        let path = self.target(destination).path().to_owned();
        self.state.directory =
            Arc::new(if path.as_os_str().len() > MAX_PATH { UNKNOWN.to_string().into() } else { path });
    }

    fn printf(&mut self, arguments: &[Word]) -> Option<Content> {
        let (variable, arguments) = match arguments {
            [option, name, rest @ ..] if option == "-v" => (Some(name), rest),
            [option, rest @ ..] if option == "--" => (None, rest),
            _ => (None, arguments),
        };
        let (format, values) = arguments.split_first()?;
        let text = escapes::printf(format.as_str(), &values.iter().collect::<Vec<_>>(), self.budget);
        self.spend(text.as_ref().map_or(usize::MAX, String::len));
        match variable {
            Some(name) => self.assign(name.as_str(), vec![text?.into()]),
            None => return Some(Content::text(text?)),
        }
        Some(Content::default())
    }

    fn mktemp(&mut self, command: &Command) -> PathBuf {
        let options = command.options();
        let template = options.operand(0);
        let parent = match options.value("p").or(options.value("tmpdir")) {
            Some(parent) => parent.clone(),
            None if template.is_some() && !options.has_any("t tmpdir") => ".".into(),
            None => self.variable("TMPDIR").unwrap_or_else(Word::unknown),
        };
        let name = format!("{}{}", template.unwrap_or("tmp."), self.script.commands.len());
        let path = self.target(&parent).path().join(name);
        if options.has("directory") {
            self.directories.insert(path.clone());
        }
        path
    }

    fn read_line(&mut self, command: &Command, input: &Input) {
        let is_line = command.program() == "read";
        let options =
            Syntax::leading(if is_line { "a= d= n= N= p= t= u=" } else { "d= n= s= u=" }).read(command.arguments());
        let content = input.content.as_ref().filter(|content| self.spend(content.size()));
        let text = content.map_or_else(|| OUTPUT.to_string(), |content| content.flatten());
        let values: Vec<Word> = match (is_line, options.operands.len()) {
            (false, _) => text.lines().map(Word::pattern).collect(),
            (true, 1) if options.value("d").is_some() => vec![Word::pattern(text.trim_end_matches('\n'))],
            (true, 1) => vec![Word::pattern(text.lines().next().unwrap_or_default())],
            (true, _) => vec![Word::unknown()],
        };
        for name in options.operands.iter().copied().chain(options.value("a")) {
            self.assign(name.as_str(), values.clone());
        }
    }
}

/// What `which` and `command -v` print. The directory is a guess, and only the name is ever judged.
pub(super) fn located(program: &Word) -> Content {
    Content::text(format!("/usr/bin/{}\n", program_name(program)))
}
