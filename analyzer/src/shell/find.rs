//! `find` and `fd`: the paths they come upon, and what they do with them.

use super::Effect;
use super::command::Command;
use super::content::Content;
use super::options::Syntax;
use super::walk::Walker;
use super::word::{FOUND_ALL, FOUND_SOME, Word, listed};

const TAKES_VALUE: &str = "-type -xtype -maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin -newer -anewer \
    -cnewer -newermt -size -perm -user -group -uid -gid -links -inum -samefile -fstype -regextype -printf -fprint \
    -fprint0 -fls -lname -ilname -used";

/// The filters met so far at one level of parentheses.
#[derive(Default)]
struct Group {
    /// The name patterns of the branches that `-o` has ended.
    earlier: Vec<String>,
    /// Whether one of those branches had no filter.
    earlier_is_open: bool,
    current: Vec<String>,
    negated: bool,
}

impl Group {
    fn end_branch(&mut self) {
        self.earlier_is_open |= self.current.is_empty();
        self.earlier.append(&mut self.current);
    }

    /// The patterns, if every branch has one.
    fn patterns(mut self) -> Vec<String> {
        self.end_branch();
        if self.earlier_is_open || self.negated { Vec::new() } else { self.earlier }
    }
}

impl Walker {
    pub(super) fn search_program(&mut self, command: &Command) -> Option<Content> {
        match command.program() {
            "find" => Some(self.find(command.arguments())),
            "fd" | "fdfind" => Some(self.fd(command.arguments())),
            _ => None,
        }
    }

    fn find(&mut self, arguments: &[Word]) -> Content {
        let leading =
            arguments.iter().take_while(|word| listed("-H -L -P -E -X -x -s -d -O1 -O2 -O3 --", word.as_str())).count();
        let arguments = &arguments[leading..];
        let (starts, expression) =
            arguments.split_at(arguments.iter().take_while(|word| !word.as_str().starts_with(['-', '(', '!'])).count());
        let (mut outer, mut group) = (Vec::<Group>::new(), Group::default());
        let (mut output, mut has_action, mut negated) = (Content::default(), false, false);
        let mut words = expression.iter();
        while let Some(word) = words.next() {
            let is_negated = std::mem::take(&mut negated);
            match word.as_str() {
                "!" | "-not" => negated = !is_negated,
                "(" => outer.push(std::mem::replace(&mut group, Group { negated: is_negated, ..Group::default() })),
                ")" => {
                    let inner = std::mem::replace(&mut group, outer.pop().unwrap_or_default());
                    group.current.extend(inner.patterns());
                }
                "-o" | "-or" | "," => group.end_branch(),
                "-empty" if !is_negated => group.current.push(FOUND_SOME.to_string()),
                test @ ("-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename" | "-regex"
                | "-iregex") => {
                    let pattern = words.next().map_or("", Word::as_str);
                    if !is_negated && !pattern.chars().all(|character| "*./".contains(character)) {
                        let pattern = pattern.trim_start_matches("./").trim_start_matches("*/");
                        group.current.push(if test.ends_with("regex") { FOUND_SOME.into() } else { pattern.into() });
                    }
                }
                action @ ("-delete" | "-print" | "-print0" | "-exec" | "-execdir" | "-ok" | "-okdir") => {
                    has_action = true;
                    if !self.spend(outer.len()) {
                        break;
                    }
                    let filtered =
                        [&group].into_iter().chain(outer.iter().rev()).find(|group| !group.current.is_empty());
                    let paths = self.found(starts, filtered.map_or(&[], |group| &group.current));
                    match action {
                        "-delete" => paths
                            .iter()
                            .for_each(|path| self.access(self.target(path), Effect::Delete { recursive: false })),
                        "-print" | "-print0" => output.append(lines(&paths)),
                        _ => {
                            let template: Vec<Word> =
                                words.by_ref().take_while(|word| *word != ";" && *word != "+").cloned().collect();
                            output.append(self.each(paths, |walker, path| walker.run_with(&template, "{}", &path)));
                        }
                    }
                }
                other if listed(TAKES_VALUE, other) => drop(words.next()),
                _ => {}
            }
        }
        if has_action { output } else { lines(&self.found(starts, &group.patterns())) }
    }

    fn fd(&mut self, arguments: &[Word]) -> Content {
        let is_exec = |word: &Word| listed("-x -X --exec --exec-batch", word.as_str());
        let (search, action) = arguments.split_at(arguments.iter().position(is_exec).unwrap_or(arguments.len()));
        let options =
            Syntax::new("e|extension= t|type= E|exclude= d|max-depth= S|size= changed-within= changed-before=")
                .read(search);
        let mut patterns: Vec<String> =
            options.values("extension").map(|extension| format!("*.{}", extension.as_str())).collect();
        if patterns.is_empty() && options.operand(0).is_some_and(|pattern| !matches!(pattern, "" | "." | ".*")) {
            patterns.push(FOUND_SOME.to_string());
        }
        let paths = self.found(&options.owned_operands(1), &patterns);
        let mut template: Vec<Word> = action.iter().skip(1).take_while(|word| *word != ";").cloned().collect();
        if template.is_empty() {
            return lines(&paths);
        }
        if !template.iter().any(|word| word.as_str().contains("{}")) {
            template.push("{}".into());
        }
        self.each(paths, |walker, path| walker.run_with(&template, "{}", &path))
    }

    /// One word for each pair of starting point and pattern.
    fn found(&mut self, starts: &[Word], patterns: &[String]) -> Vec<Word> {
        let here = [Word::from(".")];
        let mut paths = Vec::new();
        for start in if starts.is_empty() { &here } else { starts } {
            if !self.spend(
                patterns.iter().map(|pattern| start.text.len() + pattern.len()).sum::<usize>() + start.text.len(),
            ) {
                break;
            }
            if patterns.is_empty() {
                paths.push(start.with_text(&format!("{}/{FOUND_ALL}", start.text)));
            }
            paths.extend(
                patterns.iter().map(|pattern| Word::pattern(&format!("{}/{FOUND_SOME}/{pattern}", start.text))),
            );
        }
        paths
    }
}

fn lines(paths: &[Word]) -> Content {
    Content::text(paths.iter().flat_map(|path| [path.as_str(), "\n"]).collect::<String>())
}
