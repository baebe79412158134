//! Programs that run another command.

use super::builtins::located;
use super::command::Command;
use super::content::Content;
use super::options::{Options, Syntax};
use super::syntaxes;
use super::walk::{Input, Walker, rounds};
use super::word::{self, DOWNLOAD, UNKNOWN, Word};

const SUDO: &str = "u|user= g|group= h|host= p|prompt= C|close-from= D|chdir= R|chroot= T|command-timeout= \
                    U|other-user= r|role= t|type= preserve-env=? l|list e|edit v|validate s|shell i|login";
const RUNNER: &str = "p|package|python= with= with-requirements= from= extra= group= directory= project= env-file= \
                      n|name= w|workspace= c|call= index-url= index=";
const XARGS: &str = "I= J= i|replace=? n|max-args= L= l|max-lines=? P|max-procs= s|max-chars= d|delimiter= E= \
                     e|eof=? a|arg-file= 0|null R= S= process-slot-var=";
const PARALLEL: &str = "j|jobs= P|max-procs= n|max-args= N= I= S|sshlogin= a|arg-file= colsep= delay= timeout= halt= \
                        joblog= results= workdir= dry-run";
const EXEC: &str = "e|env= env-file= u|user= w|workdir= index= c|container= n|namespace= detach-keys=";

/// A wrapper's options, and how many operands stand before the command.
fn plain_wrapper(program: &str) -> Option<(&'static str, usize)> {
    Some(match program {
        "nohup" | "builtin" | "setsid" | "unbuffer" | "busybox" | "toybox" | "noglob" | "nocorrect" | "chronic"
        | "cross-env" | "corepack" | "proxychains" | "proxychains4" | "torsocks" | "fakeroot" | "arch" | "xcrun" => {
            ("", 0)
        }
        "command" => ("v V", 0),
        "exec" => ("a=", 0),
        "nice" => ("n|adjustment=", 0),
        "ionice" => ("c|class= n|classdata=", 0),
        "time" => ("f|format= o|output=", 0),
        "stdbuf" => ("i|input= o|output= e|error=", 0),
        "caffeinate" => ("t= w=", 0),
        "strace" | "ltrace" => ("o|output= e= p= s=", 0),
        "xvfb-run" => ("s|server-args= n|server-num= e|error-file= f|auth-file=", 0),
        "dotenv" => ("e= f= v=", 0),
        "timeout" => ("k|kill-after= s|signal=", 1),
        "chrt" | "taskset" => ("", 1),
        "flock" => ("w|timeout= E|conflict-exit-code=", 1),
        "sudo" | "doas" | "pkexec" => (SUDO, 0),
        "env" => ("u|unset= C|chdir= S|split-string= P= i|ignore-environment", 0),
        "npx" | "bunx" | "pnpx" | "uvx" => (RUNNER, 0),
        _ => return None,
    })
}

impl Walker {
    pub(super) fn wrapper(&mut self, command: &Command, input: &Input) -> Option<Content> {
        let program = command.program();
        let arguments = command.arguments();
        if let Some((syntax, skipped)) = plain_wrapper(program) {
            return self.wrapped(program, &Syntax::leading(syntax).read(arguments), skipped, input);
        }
        match program {
            "xargs" => Some(self.xargs(arguments, input)),
            "parallel" => self.parallel(arguments, input),
            "watch" => {
                let options = Syntax::leading("n|interval= q|equexit= d|differences=? x|exec").read(arguments);
                let words = options.owned_operands(0);
                Some(if options.has("exec") {
                    self.run(words, input)
                } else {
                    self.child_shell(&Word::join(&words).text, &[], input)
                })
            }
            "concurrently" => {
                let options =
                    Syntax::new("n|names= c|prefix-colors= p|prefix= s|success= m|max-processes=").read(arguments);
                Some(self.each(&options.operands, |walker, code| walker.child_shell(code.as_str(), &[], input)))
            }
            "su" | "runuser" | "script" | "nix-shell" => {
                let options = Syntax::new("c|run|command= s|shell=").read(arguments);
                let code = options.value("command").map(|code| ["-c".into(), code.clone()]);
                Some(self.subshell(|walker| {
                    walker.state.elevated |= matches!(program, "su" | "runuser");
                    walker.run(["sh".into()].into_iter().chain(code.into_iter().flatten()).collect(), input)
                }))
            }
            "ssh" => {
                let syntax = Syntax::leading("b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w=");
                let after_host = syntax.read(arguments).owned_operands(1);
                let code = Word::join(&syntax.read(&after_host).owned_operands(0));
                let words = if code.text.is_empty() { vec!["sh".into()] } else { vec!["sh".into(), "-c".into(), code] };
                Some(self.remotely(words, input))
            }
            "docker" | "podman" | "docker-compose" | "kubectl" | "oc" => {
                let mut words = command.after_global_options().to_vec();
                if words.first().is_some_and(|word| word == "compose" || word == "container") {
                    words = Syntax::leading(syntaxes::COMPOSE).read(&words[1..]).owned_operands(0);
                }
                let (_, rest) = words.split_first().filter(|(subcommand, _)| *subcommand == "exec")?;
                let after_container = Syntax::leading(EXEC).read(rest).owned_operands(1);
                Some(self.remotely(Syntax::leading(EXEC).read(&after_container).owned_operands(0), input))
            }
            "rtk" => {
                let mut words = command.after_global_options().to_vec();
                match words.first()?.as_str() {
                    "proxy" | "err" | "test" | "summary" => drop(words.remove(0)),
                    "read" => words[0] = "cat".into(),
                    "run" => words[0] = "sh".into(),
                    _ => {}
                }
                Some(self.run(words, input))
            }
            "uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pipx" | "conda" | "mamba" | "pixi" | "bundle"
            | "npm" | "pnpm" | "yarn" | "bun" | "direnv" | "mise" | "asdf" | "rbenv" | "pyenv" | "op" | "doppler" => {
                let (subcommand, rest) = command.after_global_options().split_first()?;
                let runs_scripts = matches!(program, "npm" | "pnpm" | "yarn" | "bun" | "mise");
                if !(matches!(subcommand.as_str(), "exec" | "dlx" | "x") || (subcommand == "run" && !runs_scripts)) {
                    return None;
                }
                let tools = rest.iter().position(|word| word == "--").filter(|_| program == "mise").unwrap_or(0);
                self.wrapped(
                    program,
                    &Syntax::leading(RUNNER).read(&rest[tools..]),
                    usize::from(program == "direnv"),
                    input,
                )
            }
            _ => None,
        }
    }

    fn wrapped(&mut self, program: &str, options: &Options, skipped: usize, input: &Input) -> Option<Content> {
        let mut words = options.owned_operands(skipped);
        match program {
            "command" if options.has("v") && words.len() == 1 => return Some(located(&words[0])),
            "command" if options.has_any("v V") => return None,
            "sudo" if options.has_any("list edit validate") => return None,
            // These two run the command in the shell itself.
            "command" | "builtin" => return Some(self.run(words, input)),
            "sudo" if words.is_empty() && options.has_any("shell login") => words.push("sh".into()),
            "flock" if words.first().is_some_and(|word| word == "-c") => words.insert(0, "sh".into()),
            "npx" | "npm" => words
                .extend(options.value("call").into_iter().flat_map(|code| ["sh".into(), "-c".into(), code.clone()])),
            "env" => {
                words.retain(|word| word != "-");
                let split = options.value("split-string").and_then(|text| shlex::split(text.as_str()));
                words.splice(..0, split.into_iter().flatten().map(Word::from));
            }
            _ => {}
        }
        if words.is_empty() {
            return None;
        }
        Some(self.subshell(|walker| {
            walker.state.elevated |= matches!(program, "sudo" | "doas" | "pkexec");
            options.values("unset").for_each(|name| walker.unset(name.as_str()));
            if let Some(directory) = options.value("chdir").or(options.value("directory")) {
                walker.change_directory(directory);
            }
            let assignments =
                words.iter().map_while(|word| word.as_str().split_once('=').filter(|(name, _)| word::is_name(name)));
            let mut count = 0;
            for (name, value) in assignments {
                walker.assign(name, vec![value.into()]);
                walker.export(name);
                count += 1;
            }
            walker.run(words.split_off(count), input)
        }))
    }

    fn remotely(&mut self, words: Vec<Word>, input: &Input) -> Content {
        self.subshell(|walker| {
            walker.state.remote = true;
            walker.run(words, input)
        })
    }

    /// The items that a program takes from its input. Nothing vouches for another program's output.
    fn items(&mut self, input: &Input, whole_lines: bool) -> Vec<Word> {
        let content = input.content.as_ref().filter(|content| self.spend(content.size()));
        let text =
            content.map(|content| content.flatten()).unwrap_or_default().replace(word::OUTPUT, &UNKNOWN.to_string());
        let items = text
            .split(|character: char| matches!(character, '\n' | '\0') || (!whole_lines && character.is_whitespace()));
        rounds(items.filter(|item| !item.is_empty()).map(Word::pattern).collect())
    }

    fn xargs(&mut self, arguments: &[Word], input: &Input) -> Content {
        let options = Syntax::leading(XARGS).read(arguments);
        let mut words = options.owned_operands(0);
        if words.is_empty() {
            words.push("echo".into());
        }
        let marker = options.value("I").or(options.value("J")).or(options.value("replace")).map(Word::as_str);
        let marker = marker.or(options.has("replace").then_some("{}")).filter(|marker| !marker.is_empty());
        let from_file = options.value("arg-file").map(|file| self.read(file).into());
        let items =
            self.items(from_file.as_ref().unwrap_or(input), marker.is_some() || options.has_any("null delimiter"));
        match marker {
            Some(marker) => self.each(items, |walker, item| walker.run_with(&words, marker, &item)),
            None => self.subshell(|walker| walker.run([words, items].concat(), &Input::default())),
        }
    }

    /// Runs a command with an item put in the place of each marker.
    pub(super) fn run_with(&mut self, template: &[Word], marker: &str, item: &Word) -> Content {
        let uses: usize = template.iter().map(|word| word.text.matches(marker).count()).sum();
        if !self.spend(uses.saturating_mul(item.text.len())) {
            return Content::default();
        }
        let fill = |word: &Word| Word {
            text: word.text.replace(marker, &item.text),
            glob: word.glob || (item.glob && word.text.contains(marker)),
        };
        self.subshell(|walker| walker.run(template.iter().map(fill).collect(), &Input::default()))
    }

    fn parallel(&mut self, arguments: &[Word], input: &Input) -> Option<Content> {
        let options = Syntax::leading(PARALLEL).read(arguments);
        if options.has("dry-run") {
            return None;
        }
        let words = options.owned_operands(0);
        let is_source = |word: &Word| word.as_str().starts_with(":::");
        let (template, sources) = words.split_at(words.iter().position(is_source).unwrap_or(words.len()));
        let items = match sources.first() {
            Some(first) if first == ":::" => rounds(sources.iter().filter(|word| !is_source(word)).cloned().collect()),
            Some(_) => vec![Word::unknown()],
            None => self.items(input, true),
        };
        let marker = options.value("I").map(Word::as_str).filter(|marker| !marker.is_empty()).unwrap_or("{}");
        let mut code =
            ["{1}", "{2}", "{.}"].iter().fold(Word::join(template).text, |code, other| code.replace(other, marker));
        if !code.contains(marker) {
            code = format!("{code} {marker}");
        }
        let shell = ["sh".into(), "-c".into(), code.into()];
        Some(self.each(items, |walker, item| {
            // parallel quotes each item, unless the item is the command.
            let is_plain = template.is_empty() || item.glob || item.text.contains(DOWNLOAD);
            let item = if is_plain { item } else { format!("'{}'", item.text.replace('\'', "'\\''")).into() };
            walker.run_with(&shell, marker, &item)
        }))
    }
}
