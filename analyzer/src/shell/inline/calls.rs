//! What the standard libraries' functions do to files and processes.

use super::Dialect;
use super::evaluate::{Evaluator, Value};
use crate::shell::Effect;
use crate::shell::content::Content;
use crate::shell::target::Target;
use crate::shell::walk::Input;
use crate::shell::word::{self, OUTPUT, Word, listed};

/// Modules whose functions have names too common to be known alone, such as `run`, `remove` and `copy`.
const MODULES: &str = "os shutil subprocess sp io codecs fs fsp promises node:fs fs/promises node:fs/promises fs-extra \
    child_process node:child_process cp Deno Bun File FileUtils IO Dir Kernel Open3 Process Path";

impl Evaluator<'_> {
    /// `receiver.name`, or `receiver["name"]`.
    pub fn property(&mut self, receiver: &Value, name: &str) -> Value {
        match (receiver, name) {
            (Value::Name(owner), "HOME" | "home") if listed("environ env ENV Dir", owner) => self.variable("HOME"),
            (Value::Name(owner), "pwd") if owner == "Dir" => self.variable("PWD"),
            (Value::Text(path), "parent") => Value::Text(format!("{path}/..")),
            _ => Value::Name(name.to_owned()),
        }
    }

    pub fn call(&mut self, receiver: Option<&Value>, name: &str, arguments: &[Value]) -> Value {
        let argument = |index: usize| arguments.get(index).unwrap_or(&Value::Unknown);
        match (receiver, name) {
            (Some(Value::Writer(path)), _) => return self.writer_method(path, name, argument(0)),
            (Some(Value::Reader(content)), "read") | (Some(Value::Read(content)), "toString" | "decode" | "encode") => {
                return Value::Read(content.clone());
            }
            (Some(Value::Read(content)), "replace" | "replaceAll" | "sub" | "gsub") => {
                let is_all = matches!(name, "replaceAll" | "gsub") || self.dialect == Dialect::Python;
                let most = match arguments.get(2) {
                    Some(Value::Name(count)) => count.parse().ok(),
                    Some(_) => None,
                    None => Some(if is_all { usize::MAX } else { 1 }),
                };
                let edited = most.and_then(|most| content.replaced(&argument(0).text(), &argument(1).text(), most));
                return edited.map_or(Value::Unknown, Value::Read);
            }
            (Some(Value::Text(text)), _) => return self.text_method(text, name, arguments),
            (Some(Value::List(items)), "join") => return self.join(items, &argument(0).text()),
            // With one argument, this joins a list that is not known, and not a path.
            (Some(_), "join") if arguments.len() < 2 => {}
            (_, "require" | "__import__") => return Value::Name(argument(0).text()),
            (_, "home" | "homedir") => return self.variable("HOME"),
            (_, "cwd" | "getcwd") => return self.variable("PWD"),
            (_, "getenv" | "get") if argument(0).text() == "HOME" => return self.variable("HOME"),
            (_, "gettempdir" | "tmpdir") => return self.variable("TMPDIR"),
            (_, "mkdtemp" | "mkdtempSync" | "mktmpdir") => {
                return Value::Text(self.variable("TMPDIR").text() + "/tmp.0");
            }
            (_, "expanduser" | "expand_path") => return self.text_method(&argument(0).text(), "expanduser", &[]),
            (_, "Path" | "PurePath" | "Pathname" | "join" | "resolve" | "abspath" | "realpath" | "str" | "dedent") => {
                return Value::Text(if arguments.is_empty() { ".".to_owned() } else { joined(arguments, "/") });
            }
            (_, "dump" | "print" | "fwrite" | "fputs") => {
                let file = keyword(arguments, "file")
                    .into_iter()
                    .chain(arguments)
                    .find(|value| matches!(value, Value::Writer(_)));
                if let Some(Value::Writer(path)) = file {
                    match name {
                        "print" => self.writer_method(path, "puts", argument(0)),
                        "dump" => self.writer_method(path, "write", &Value::Unknown),
                        _ => self.writer_method(path, "write", argument(1)),
                    };
                }
            }
            _ => {
                let is_library =
                    receiver.is_none_or(|receiver| matches!(receiver, Value::Name(module) if listed(MODULES, module)));
                return self.function(name, arguments, is_library, receiver.is_some());
            }
        }
        Value::Unknown
    }

    fn function(&mut self, name: &str, arguments: &[Value], is_library: bool, is_qualified: bool) -> Value {
        let argument = |index: usize| arguments.get(index).unwrap_or(&Value::Unknown);
        let is_distinct = name.ends_with("Sync")
            || listed("rmtree readFile writeFile appendFile check_output check_call Popen", name);
        if !is_library && !is_distinct {
            return Value::Unknown;
        }
        let path = argument(0).text();
        // A bare `run` or `copy` is usually the program's own function.
        let is_certain = is_qualified || matches!(self.dialect, Dialect::Perl | Dialect::Php);
        match name.trim_end_matches("Sync") {
            "exec" if self.dialect == Dialect::Python => {}
            "run" | "call"
                if !is_certain && !matches!(argument(0), Value::List(_)) && keyword(arguments, "shell").is_none() => {}
            "execv" | "execvp" | "execl" | "execlp" => self.start(arguments.get(1..).unwrap_or_default()),
            "system" | "popen" | "exec" | "run" | "call" | "check_call" | "check_output" | "Popen" | "getoutput"
            | "getstatusoutput" | "spawn" | "execFile" | "shell_exec" | "passthru" | "capture2" | "capture3" => {
                self.start(arguments)
            }
            "open" | "fopen" | "new" | "createWriteStream" => return self.open(name, arguments),
            "read" | "readlines" | "foreach" | "binread" | "file" if !is_certain => {}
            "read" | "readlines" | "foreach" | "binread" | "file" | "readFile" | "readTextFile"
            | "createReadStream" | "file_get_contents" | "readfile" => {
                return Value::Read(self.walker.read(&path.into()));
            }
            "write" if !is_certain => {}
            "write" | "binwrite" | "writeFile" | "writeTextFile" | "outputFile" | "file_put_contents"
            | "appendFile" => {
                let flags =
                    keyword(arguments, "flag").or(keyword(arguments, "mode")).map(Value::text).unwrap_or_default();
                let append = name.starts_with("append")
                    || flags.starts_with('a')
                    || matches!(argument(2), Value::Name(flag) if flag == "FILE_APPEND");
                self.walker.write(self.target(&path), content(argument(1)), append);
            }
            "rmtree" | "remove_tree" | "rm_rf" | "rm_r" | "remove_dir" | "remove_entry" => self.delete(&path, true),
            "remove" | "delete" if !is_certain => {}
            "rm" | "rmdir" | "remove" | "unlink" | "delete" | "rm_f" => {
                self.delete(
                    &path,
                    matches!(keyword(arguments, "recursive"), Some(Value::Name(value)) if value == "true"),
                );
            }
            "copy" | "move" | "replace" | "rename" | "cp" | "mv" if !is_certain && !is_distinct => {}
            "copy" | "copy2" | "copyfile" | "copyFile" | "copytree" | "cp" | "cp_r" => {
                self.walker.read(&path.as_str().into());
                self.transfer(&path, argument(1), |from| Effect::Copy { from, keep_existing: false });
            }
            "move" | "rename" | "replace" | "mv" => self.transfer(&path, argument(1), |from| Effect::Move { from }),
            "chdir" => self.walker.change_directory(&path.into()),
            _ => {}
        }
        Value::Unknown
    }

    /// A method of a string or a path.
    fn text_method(&mut self, text: &str, name: &str, arguments: &[Value]) -> Value {
        let first = arguments.first().unwrap_or(&Value::Unknown);
        match name {
            "expanduser" => match text.strip_prefix('~') {
                Some(rest) => return Value::Text(self.variable("HOME").text() + rest),
                None => return Value::Text(text.to_owned()),
            },
            "resolve" | "absolute" | "encode" | "lstrip" => return Value::Text(text.to_owned()),
            "join" => {
                if let Value::List(items) = first {
                    return self.join(items, text);
                }
            }
            "joinpath" => return Value::Text(format!("{text}/{}", joined(arguments, "/"))),
            "split" => return Value::List(text.split_whitespace().map(|part| Value::Text(part.to_owned())).collect()),
            "open" => return self.open(name, &[&[Value::Text(text.to_owned())], arguments].concat()),
            "read_text" | "read_bytes" => return Value::Read(self.walker.read(&text.into())),
            "write_text" | "write_bytes" => self.walker.write(self.target(text), content(first), false),
            "unlink" => self.delete(text, false),
            "rename" => self.transfer(text, first, |from| Effect::Move { from }),
            _ => {}
        }
        Value::Unknown
    }

    /// One item that is not known may stand for many lines, so it makes the whole unknown.
    fn join(&mut self, items: &[Value], separator: &str) -> Value {
        let is_known = items.iter().all(|item| matches!(item, Value::Text(_)));
        if is_known && self.walker.spend(items.len().saturating_mul(separator.len())) {
            Value::Text(joined(items, separator))
        } else {
            Value::Unknown
        }
    }

    fn open(&mut self, name: &str, arguments: &[Value]) -> Value {
        let texts: Vec<String> = arguments.iter().map(Value::text).collect();
        let (path, mode) = match (self.dialect, &texts[..]) {
            (Dialect::Perl, [_, mode, path, ..]) => (path.as_str(), mode.clone()),
            (Dialect::Perl, [_, both]) => {
                let path = both.trim_start_matches(['<', '>', ' ']);
                (path, both[..both.len() - path.len()].to_owned())
            }
            (_, [path, ..]) if name == "createWriteStream" => (path.as_str(), "w".to_owned()),
            (_, [path, rest @ ..]) => (
                path.as_str(),
                keyword(arguments, "mode").map(Value::text).or(rest.first().cloned()).unwrap_or_default(),
            ),
            _ => return Value::Unknown,
        };
        if !mode.contains(['w', 'a', 'x', '+', '>']) {
            return Value::Reader(self.walker.read(&path.into()));
        }
        // Until a literal write is seen, anything may go into the file.
        self.opened.insert(path.to_owned(), self.walker.script.accesses.len());
        let append = !mode.contains(['w', 'x']) && mode.trim() != ">";
        self.walker.access(self.target(path), Effect::Write { content: Content::unknown(OUTPUT), append });
        if self.dialect == Dialect::Perl {
            self.perl_output = Some(path.to_owned());
        }
        Value::Writer(path.to_owned())
    }

    pub fn writer_method(&mut self, path: &str, name: &str, value: &Value) -> Value {
        let written = match (name, value) {
            ("puts", Value::Text(text)) if !text.ends_with('\n') => Content::text(format!("{text}\n")),
            ("write" | "print" | "puts" | "writelines" | "end", _) => content(value),
            ("close", _) => Content::default(),
            _ => return Value::Unknown,
        };
        match self.opened.remove(path).and_then(|index| self.walker.script.accesses.get_mut(index)) {
            Some(crate::shell::Access { effect: Effect::Write { content, .. }, .. }) => *content = written,
            _ => self.walker.access(self.target(path), Effect::Write { content: written, append: true }),
        }
        Value::Unknown
    }

    fn start(&mut self, arguments: &[Value]) {
        let mut words: Vec<Word> = Vec::new();
        for argument in keyword(arguments, "args").map_or(arguments, std::slice::from_ref) {
            match argument {
                Value::Text(text) => words.push(text.as_str().into()),
                Value::List(items) if !matches!(items.first(), Some(Value::Keyword(..))) => {
                    words.extend(items.iter().map(|item| item.text().into()))
                }
                _ => break,
            }
        }
        let directory = keyword(arguments, "cwd").map(Value::text);
        self.walker.subshell(|walker| {
            if let Some(directory) = directory {
                walker.change_directory(&directory.into());
            }
            match &words[..] {
                [code] => walker.child_shell(code.as_str(), &[], &Input::default()),
                _ => walker.run(words, &Input::default()),
            }
        });
    }

    fn delete(&mut self, path: &str, recursive: bool) {
        self.walker.access(self.target(path), Effect::Delete { recursive });
    }

    fn transfer(&mut self, from: &str, to: &Value, effect: impl Fn(Target) -> Effect) {
        self.walker.transfer(&[self.target(from)], &self.target(&to.text()), None, effect);
    }

    pub fn target(&self, path: &str) -> Target {
        self.walker.target(&path.into())
    }

    fn variable(&self, name: &str) -> Value {
        self.walker.variable(name).map_or(Value::Unknown, |word| Value::Text(word.text))
    }
}

/// Text that is partly computed may hold a whole file, so it is not judged as shown.
pub(super) fn content(value: &Value) -> Content {
    match value {
        Value::Text(text) if !text.starts_with(word::is_marker) && !text.ends_with(word::is_marker) => {
            Content::text(text.as_str())
        }
        Value::List(lines) if lines.iter().all(|line| matches!(line, Value::Text(_))) => {
            Content::text(joined(lines, ""))
        }
        Value::Read(content) => content.clone(),
        _ => Content::unknown(OUTPUT),
    }
}

fn joined(values: &[Value], separator: &str) -> String {
    values.iter().map(Value::text).collect::<Vec<_>>().join(separator)
}

/// The value of a keyword argument, or of a field in an object among the arguments.
fn keyword<'a>(arguments: &'a [Value], name: &str) -> Option<&'a Value> {
    arguments.iter().find_map(|argument| match argument {
        Value::Keyword(key, value) if key == name => Some(&**value),
        Value::List(fields) => keyword(fields, name),
        _ => None,
    })
}
