//! PHP.

mod suppressions;
pub(crate) mod testing;

use crate::generated::Generated;
use crate::syntax::{Attributes, Lost, Quote, Skim, Step, Syntax, Window, is_word_byte, stops};
use crate::{Frames, Language};

pub(crate) static PHP: Language = Language {
    name: "php",
    aliases: &[],
    extensions: &["php", "phtml", "inc", "module"],
    file_names: &[],
    grammar: |_| tree_sitter_php::LANGUAGE_PHP.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: Generated::named(&["/_ide_helper*", "/.phpstorm.meta.php"], &["var/cache/", "bootstrap/cache/"]),
    testing: &testing::CONVENTIONS,
    frames: Frames {
        statement: &[("<?php\n", "\n"), ("<?php class C {\n", "\n}\n")],
        element: &[("<?php [\n", "\n];\n")],
    },
};

static SYNTAX: Syntax = Syntax {
    stops: stops(b"/#\"'`?<_"),
    quotes: &[
        Quote::new("\"").multiline().interpolating("{$"),
        Quote::new("'").multiline(),
        Quote::new("`").multiline(),
    ],
    quirk,
    opens_in_markup: true,
    end_of_code: Some("__halt_compiler"),
    separators: &["->", "::", "\\"],
    attributes: Attributes::HashBracket,
    literal_kinds: &[
        "string",
        "encapsed_string",
        "heredoc",
        "nowdoc",
        "shell_command_expression",
        "text",
        "php_tag",
        "text_interpolation",
    ],
    carrier_kinds: &["attribute_group", "function_call_expression", "member_call_expression", "scoped_call_expression"],
    window: Window { file_start: "<?php ", around_call: ("", ";"), after_attribute: "\nclass A {}" },
    ..Syntax::C_FAMILY
};

fn quirk(skim: &mut Skim, at: usize) -> Step {
    Ok(match (skim.byte(at), skim.byte(at + 1)) {
        (b'#', b'[') => Some(at + 2),
        (b'#', _) | (b'/', b'/') => {
            let line = &skim.text[at..skim.line_end(at)];
            Some(skim.comment(at..at + line.find("?>").unwrap_or(line.len())))
        }
        (b'?', b'>') => Some(skim.markup_until_code(at)),
        (b'<', b'<') if skim.starts(at, "<<<") => heredoc(skim, at)?,
        (b'_', b'_') if skim.starts(at, "__halt_compiler") => Some(skim.literal(at..skim.bytes.len())),
        _ => None,
    })
}

fn heredoc(skim: &mut Skim, start: usize) -> Step {
    let label =
        skim.word_at(start + 3 + skim.bytes[start + 3..].iter().take_while(|byte| b" \t\"'".contains(byte)).count());
    let mut at = skim.line_end(start);
    while !label.is_empty() && at < skim.bytes.len() {
        let line = &skim.text[at + 1..skim.line_end(at + 1)];
        at += 1 + line.len();
        if let Some(rest) =
            line.trim_start().strip_prefix(label).filter(|rest| !rest.bytes().next().is_some_and(is_word_byte))
        {
            return Ok(Some(skim.literal(start..at - rest.len())));
        }
    }
    Err(Lost)
}
