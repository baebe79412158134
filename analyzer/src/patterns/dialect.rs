//! Our grammars and metavariables, as ast-grep wants them.

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{Pattern, PatternError};

/// What stands for `$NAME` and `$$$NAME` while a pattern is parsed: an identifier in every grammar.
pub(super) const ONE: &str = "one__meta_";
pub(super) const MANY: &str = "many__meta_";

/// A grammar, as ast-grep wants it.
#[derive(Clone, PartialEq)]
pub(super) struct Grammar(pub tree_sitter::Language);

impl ast_grep_core::Language for Grammar {
    fn extract_meta_var(&self, source: &str) -> Option<MetaVariable> {
        // PHP's variables start with `$`.
        let source = source.strip_prefix('$').unwrap_or(source);
        let name = source.strip_prefix(ONE).or_else(|| source.strip_prefix(MANY))?;
        if !name.bytes().all(is_name_byte) {
            return None;
        }
        Some(match (source.starts_with(ONE), name.is_empty() || name.starts_with('_')) {
            (true, true) => MetaVariable::Dropped(true),
            (true, false) => MetaVariable::Capture(name.to_owned(), true),
            (false, true) => MetaVariable::Multiple,
            (false, false) => MetaVariable::MultiCapture(name.to_owned()),
        })
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.0.id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.0.field_id_for_name(field).map(Into::into)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, self.clone()))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> tree_sitter::Language {
        self.0.clone()
    }
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_'
}
