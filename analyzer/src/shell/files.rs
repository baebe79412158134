//! Programs that read, write and delete the files they are given.

use super::Effect;
use super::command::Command;
use super::content::{Chunk, Content};
use super::inline::Dialect;
use super::options::Options;
use super::walk::{Input, Walker};
use super::word::{FOUND_ALL, FOUND_SOME, OUTPUT, UNKNOWN, Word, listed};

/// Programs whose operands are all files that they show, in some form.
fn shows_its_operands(program: &str) -> bool {
    const PROGRAMS: &str = "head tail less more most bat batcat tac nl pr fold fmt expand unexpand column paste join comm \
        cut uniq shuf wc diff sdiff colordiff delta cmp od xxd hexdump hd strings iconv split csplit look zcat zless \
        bzcat xzcat gzip bzip2 xz zstd md5sum sha1sum sha256sum sha512sum shasum cksum vi vim nvim view nano pico \
        emacs code open xdg-open xclip xsel sqlite3 gpg age dos2unix unix2dos Get-Content \
        hexyl glow pygmentize json.tool xmllint lolcat basenc uuencode wl-copy";
    listed(PROGRAMS, program)
}

impl Walker {
    pub(super) fn file_program(&mut self, command: &Command, input: &Input) -> Option<Content> {
        let options = command.options();
        let piped = || input.piped();
        match command.program() {
            "cat" => {
                let output = match options.operands[..] {
                    [] => piped(),
                    _ => self.each(
                        &options.operands,
                        |walker, word| if word.as_str() == "-" { piped() } else { walker.read(word) },
                    ),
                };
                return options.iter().next().is_none().then_some(output);
            }
            "tee" | "sponge" => {
                let content = piped();
                for word in &options.operands {
                    self.write(self.target(word), content.clone(), options.has("a"));
                }
                return Some(content);
            }
            "rm" if options.has_any("help version") => {}
            program @ ("rm" | "unlink" | "rimraf" | "trash" | "trash-put") => {
                let recursive = program == "rimraf" || options.has("recursive");
                for word in options.operands.iter().filter(|word| !word.text.is_empty()) {
                    let target = self.target(word);
                    self.files.remove(target.path());
                    self.access(target, Effect::Delete { recursive });
                }
                return Some(Content::default());
            }
            "Remove-Item" | "remove-item" => self.remove_item(command.arguments()),
            "truncate" | "shred" => {
                let is_emptied =
                    command.program() == "truncate" && options.value("size").is_some_and(|size| size == "0");
                let content = if is_emptied { Content::default() } else { Content::unknown(OUTPUT) };
                options.operands.iter().for_each(|word| self.write(self.target(word), content.clone(), false));
            }
            "dd" => return self.dd(command.arguments(), input),
            "sed" => self.sed(&options),
            "awk" | "gawk" | "mawk" | "nawk" => self.awk(&options),
            "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" if !options.has("files") => {
                return self.grep(&options, input);
            }
            "jq" | "yq" | "gojq" => self.jq(command.arguments(), command.program() == "yq" && options.has("inplace")),
            "sort" => {
                self.read_or_edit(options.operands.iter().copied(), false);
                options
                    .values("output")
                    .for_each(|file| self.write(self.target(file), Content::unknown(OUTPUT), false));
                return options.operands.is_empty().then(piped).filter(is_path_list);
            }
            program @ ("base64" | "base32" | "rev") => {
                self.read_or_edit(options.operands.iter().copied(), false);
                let hides_text = program == "rev" || options.has("decode");
                return (hides_text && !piped().is_download()).then(|| Content::unknown(UNKNOWN));
            }
            "openssl" => self.openssl(command),
            program if shows_its_operands(program) => {
                self.read_or_edit(options.operands.iter().copied(), false);
                return (matches!(program, "head" | "tail" | "uniq") && options.operands.is_empty())
                    .then(piped)
                    .filter(is_path_list);
            }
            _ => {}
        }
        None
    }

    /// PowerShell's options have one dash, any letter case, and may be cut short.
    fn remove_item(&mut self, arguments: &[Word]) {
        let has = |option: &str| {
            arguments.iter().any(|word| word.text.len() > 1 && option.starts_with(&word.text.to_lowercase()))
        };
        for word in arguments.iter().filter(|word| !word.as_str().starts_with('-') && !has("-whatif")) {
            self.access(self.target(word), Effect::Delete { recursive: has("-recurse") });
        }
    }

    fn dd(&mut self, arguments: &[Word], input: &Input) -> Option<Content> {
        let operand =
            |key| arguments.iter().rev().find_map(|word| Some(word.with_text(word.as_str().strip_prefix(key)?)));
        let content = operand("if=").map_or_else(|| input.piped(), |file| self.read(&file));
        let is_whole =
            arguments.iter().all(|word| ["if=", "of=", "status="].iter().any(|key| word.as_str().starts_with(key)));
        let content = if is_whole { content } else { Content::unknown(OUTPUT) };
        let Some(file) = operand("of=") else { return Some(content) };
        self.write(self.target(&file), content, false);
        None
    }

    fn awk(&mut self, options: &Options) {
        let inline = !options.has_any("file source");
        for code in options.values("source").chain(options.operands.first().copied().filter(|_| inline)) {
            self.inline_code(Dialect::Awk, code.as_str());
        }
        let in_place = options.values("include").any(|library| library.as_str().starts_with("inplace"));
        let files = options.operands.iter().skip(usize::from(inline)).filter(|word| !word.as_str().contains('='));
        self.read_or_edit(files.copied(), in_place);
    }

    fn grep(&mut self, options: &Options, input: &Input) -> Option<Content> {
        let patterns = usize::from(!options.has_any("regexp file"));
        let selected =
            options.values("include").chain(options.values("glob")).filter(|glob| !glob.as_str().starts_with('!'));
        let selected: Vec<Word> =
            selected.map(|glob| Word::pattern(&format!("{}/{}", FOUND_SOME, glob.as_str()))).collect();
        self.read_or_edit(
            options.operands.iter().skip(patterns).copied().chain(options.values("file")).chain(&selected),
            false,
        );
        // A list of paths stays one when lines are taken out.
        let paths = options.operands.get(patterns).is_none().then(|| input.piped()).filter(is_path_list)?;
        let narrowed = || Content::text(paths.flatten().replace(FOUND_ALL, &FOUND_SOME.to_string()));
        Some(if options.has_any("v invert-match") { paths.clone() } else { narrowed() })
    }

    fn jq(&mut self, arguments: &[Word], in_place: bool) {
        let mut words = arguments.iter();
        let mut operands = Vec::new();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--arg" | "--argjson" => drop(words.nth(1)),
                "--indent" | "--rawfile" | "--slurpfile" => drop(words.next()),
                "e" | "eval" if operands.is_empty() => {}
                text if !text.starts_with('-') => operands.push(word),
                _ => {}
            }
        }
        for word in operands.into_iter().skip(1) {
            self.read(word);
            if in_place {
                self.write(self.target(word), Content::unknown(OUTPUT), false);
            }
        }
    }

    fn openssl(&mut self, command: &Command) {
        let shows_key = command.subcommand().is_some_and(|name| listed("rsa ec pkey pkcs8 pkcs12 base64 enc", name));
        let prints = command.arguments().iter().any(|word| word == "-text")
            || !command.arguments().iter().any(|word| listed("-pubout -out -noout -check", word.as_str()));
        for pair in command.arguments().windows(2).filter(|pair| shows_key && prints && pair[0] == *"-in") {
            self.read(&pair[1]);
        }
    }

    fn sed(&mut self, options: &Options) {
        let in_place = options.has_any("in-place I");
        // BSD sed takes the backup suffix as a word of its own.
        let has_suffix = in_place
            && options.operand(0).is_some_and(|first| {
                first.is_empty() || (first.starts_with('.') && first.len() < 6 && options.operands.len() > 2)
            });
        let skipped = usize::from(has_suffix) + usize::from(!options.has_any("expression file"));
        self.read_or_edit(options.operands.iter().skip(skipped).copied(), in_place);
    }

    /// Records the files that a program reads or edits in place.
    pub(super) fn read_or_edit<'a>(&mut self, files: impl Iterator<Item = &'a Word>, in_place: bool) {
        for file in files.filter(|file| *file != "-") {
            let target = self.target(file);
            if in_place {
                self.files.remove(target.path());
            }
            self.access(target, if in_place { Effect::EditInPlace } else { Effect::Read });
        }
    }
}

/// Whether this is the output of `find`.
fn is_path_list(content: &Content) -> bool {
    matches!(&content.chunks[..], [Chunk::Text(text)] if text.len() < 4096 && text.contains([FOUND_ALL, FOUND_SOME]))
}
