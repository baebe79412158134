//! Interpreter one-liners: the calls with literal arguments that run, read, write or delete.
//!
//! One small reader serves every language. It knows strings, lists, assignments and calls, and skips the rest.

mod calls;
mod evaluate;
mod tokens;

use super::command::Command;
use super::content::Content;
use super::options::Syntax;
use super::walk::{Input, Walker};
use super::word::{DOWNLOAD, Word};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Python,
    JavaScript,
    Ruby,
    Perl,
    Php,
    Awk,
}

impl Dialect {
    pub fn of(program: &str) -> Option<Self> {
        Some(match program.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.') {
            "python" | "pypy" | "py" => Self::Python,
            "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" => Self::JavaScript,
            "ruby" => Self::Ruby,
            "perl" => Self::Perl,
            "php" => Self::Php,
            _ => return None,
        })
    }

    /// `code` is the option that takes the program text.
    fn syntax(self) -> Syntax<'static> {
        Syntax::leading(match self {
            Self::Python => "c|code= m|module= W= X=",
            Self::JavaScript => "e|eval|code= p|print r|require= import= loader= env-file= input-type=",
            Self::Ruby => "e|code= i|in-place=? r= I= C= F=? x=? W=?",
            Self::Perl => "e|E|code= i|in-place=? M=? m=? I= F=? x=? C=? d=? D=? V=?",
            Self::Php | Self::Awk => "r|code= d= c= f=",
        })
    }
}

impl Walker {
    pub(super) fn interpreter(
        &mut self,
        dialect: Dialect,
        command: &Command,
        index: usize,
        input: &Input,
    ) -> Option<Content> {
        let arguments = command.arguments();
        // What follows a module's name belongs to the module.
        if dialect == Dialect::Python
            && let Some(words) = module_command(arguments)
        {
            return Some(self.run(words, input));
        }
        let options = dialect.syntax().read(arguments);
        let mut code: Vec<&str> = options.values("code").map(Word::as_str).collect();
        if options.has("print") || (command.program() == "deno" && options.operand(0) == Some("eval")) {
            code.extend(options.operand(usize::from(command.program() == "deno")));
        }
        if matches!(dialect, Dialect::Perl | Dialect::Ruby) && (options.has("in-place") || options.has_any("n p")) {
            self.read_or_edit(
                options.operands.iter().skip(usize::from(code.is_empty())).copied(),
                options.has("in-place"),
            );
        }
        let code = if code.is_empty() {
            let file = options.operands.first().copied().filter(|_| options.separator != Some(0));
            self.script_text(index, file, input)?
        } else {
            code.join("\n")
        };
        if code.trim_start().starts_with(DOWNLOAD) {
            self.note_unseen(index, &code);
        }
        self.inline_code(dialect, &code);
        None
    }

    pub(super) fn inline_code(&mut self, dialect: Dialect, code: &str) {
        if self.spend(code.len()) {
            self.captured(|walker| {
                evaluate::run(walker, dialect, &tokens::split(dialect, code));
                Content::default()
            });
        }
    }
}

/// `python -m pip install x` as `pip install x`.
fn module_command(arguments: &[Word]) -> Option<Vec<Word>> {
    let mut words = arguments.iter();
    while let Some(cluster) = words.next()?.as_str().strip_prefix('-') {
        match cluster.find(['m', 'c', 'W', 'X', '-']).map(|at| cluster[at..].split_at(1)) {
            Some(("m", "")) => return Some(words.cloned().collect()),
            Some(("m", module)) => return Some([module.into()].into_iter().chain(words.cloned()).collect()),
            Some(("c", _)) => return None,
            Some(("W" | "X", "")) => drop(words.next()),
            _ => {}
        }
    }
    None
}
