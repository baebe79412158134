//! Whether a suppression arrives in a file together with the whole function or class that it belongs to.

use std::ops::RangeInclusive;

use hooks_languages::{Scope, Source, Suppression};
use tree_sitter::Node;

use crate::ends::common_ends;
use crate::shell::listed;
use crate::{Change, Content, Finding};

/// How far above an item its comments and attributes may start.
const MAX_LINES_ABOVE: usize = 12;
/// Text around a removal is kept too, because the item's first and last lines may equal its neighbours'.
const MARGIN: usize = 400;
const MAX_REMOVED: usize = 256 << 10;

/// An item with its suppression, in a form that ignores indent and visibility.
pub struct Item(String);

/// Code in the form that an [`Item`] is looked for in.
pub struct Code(String);

impl Code {
    pub fn new(text: &str) -> Self {
        Self(outline(text.lines()))
    }

    pub fn count(&self, item: &Item) -> usize {
        // Items in a row share a line end.
        let starts = memchr::memmem::find_iter(self.0.as_bytes(), item.0.trim_end_matches('\n'));
        starts.filter(|start| self.0[*start..].starts_with(&item.0)).count()
    }
}

/// Whether a change adds enough to hold an item. This spares one-line edits a search.
pub fn may_receive_item(change: &Change) -> bool {
    let (before, after) = (change.before().text_or_empty(), change.after.text_or_empty());
    before.is_empty() || spans_lines(&after.as_bytes()[differing(after, before)])
}

/// The lines that a change to a source file takes out, if it leaves the file shorter by more than a line.
pub fn removed_code<'a>(change: &'a Change) -> Option<&'a str> {
    if matches!(change.after, Content::Unknown) {
        return None;
    }
    let before = change.before().source().filter(|source| source.language().is_some())?.text();
    let after = change.after.text_or_empty();
    let removed = differing(before, after);
    if before.len() <= after.len() || removed.len() >= MAX_REMOVED || !spans_lines(&before.as_bytes()[removed.clone()])
    {
        return None;
    }
    let [start, end] =
        [removed.start.saturating_sub(MARGIN), removed.end + MARGIN].map(|at| before.floor_char_boundary(at));
    Some(&before[start..end])
}

/// The functions and classes that a suppression lies in or stands over, each with all that the suppression covers.
pub fn items_around(source: &Source, finding: &Finding) -> Vec<Item> {
    let at_finding =
        |suppression: &&Suppression| source.position(suppression.carrier.start).line == finding.position.line;
    let suppression =
        source.candidates().iter().find(at_finding).filter(|suppression| suppression.scope != Scope::File);
    let Some((suppression, tree)) = suppression
        .filter(|_| finding.position.cell.is_none())
        .and_then(|suppression| Some((suppression, source.tree()?)))
    else {
        return Vec::new();
    };
    let lines: Vec<&str> = source.code().lines().collect();
    let line = finding.position.line.saturating_sub(1);
    let covered = source.covered(suppression);
    let last_covered = source.position(source.code()[..covered.end].trim_end().len()).line - 1;
    let is_preamble = |text: &&&str| text.trim_start().starts_with(['#', '/', '*', '@', '[']);
    let last_start = line + lines.iter().skip(line).take(MAX_LINES_ABOVE).take_while(is_preamble).count();
    let mut items = Vec::new();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        if let Some(rows) = item_rows(node) {
            let rows = line.min(*rows.start())..(last_covered.max(*rows.end()) + 1).min(lines.len());
            items.push(Item(outline(lines.get(rows).unwrap_or_default().iter().copied())));
        }
        let is_near = |child: &Node| child.start_position().row <= last_start && child.end_position().row >= line;
        pending.extend(node.named_children(&mut node.walk()).filter(is_near));
    }
    items
}

fn item_rows(node: Node) -> Option<RangeInclusive<usize>> {
    const SUBJECTS: &str = "function method constructor init class struct enum interface trait impl object record protocol extension mixin";
    let kind = node.kind();
    let rows = node.start_position().row..=node.end_position().row;
    let is_declared = match kind.rsplit_once('_') {
        Some((subject, "definition" | "declaration" | "item")) => subject.split('_').any(|word| listed(SUBJECTS, word)),
        _ => listed("method singleton_method class", kind),
    };
    // A short callback is only part of a line.
    let is_long_closure = listed("arrow_function function_expression do_block", kind) && rows.start() < rows.end();
    (is_declared || is_long_closure).then_some(rows)
}

fn outline<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    const VISIBILITY: &str =
        "export default pub pub(crate) pub(super) public private protected internal fileprivate static";
    let mut outline = String::from("\n");
    for line in lines.filter(|line| !line.trim().is_empty()) {
        outline.extend(line.split_whitespace().skip_while(|word| listed(VISIBILITY, word)).chain(["\n"]));
    }
    outline
}

fn spans_lines(text: &[u8]) -> bool {
    memchr::memchr_iter(b'\n', text).nth(1).is_some()
}

/// The bytes of `text` between what it has in common with `other` at either end.
fn differing(text: &str, other: &str) -> std::ops::Range<usize> {
    let (start, end) = common_ends(text, other);
    start..text.len() - end
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::{Place, suppressions};

    /// Whether the one suppression in `new` belongs to an item that `old` holds.
    fn is_moved(name: &str, old: &str, new: &str) -> bool {
        let place = Place::under(Path::new("/project"), Path::new("/project").join(name));
        let change = Change::new(place.clone(), Content::Absent, Content::text(&place, new));
        let [finding] = &suppressions::all(&change)[..] else { panic!("{name}: not one suppression in {new}") };
        items_around(change.after.source().unwrap(), finding).iter().any(|item| Code::new(old).count(item) > 0)
    }

    #[test]
    fn a_whole_item_moves_in_every_language() {
        for (name, start, item, end) in [
            ("a.py", "", "@cache\ndef load():\n    return run()  # noqa\n", ""),
            ("a.py", "", "class Load:  # noqa\n    size = run()\n", ""),
            ("a.js", "", "// eslint-disable-next-line\nconst load = () => {\n  run();\n};\n", ""),
            ("a.ts", "", "function load() {\n  // @ts-ignore\n  run();\n}\n", ""),
            ("a.test.ts", "", "it.skip('loads', () => {\n  run();\n});\n", ""),
            ("a.php", "<?php\n", "/** @phpstan-ignore-next-line */\nfunction load() {\n  run();\n}\n", ""),
            ("a.go", "package a\n\n", "//nolint:gocyclo\nfunc load() {\n\trun()\n}\n", ""),
            ("a.rs", "", "#[allow(dead_code)]\n#[inline]\nfn load() {\n    run();\n}\n", ""),
            ("A.java", "class A {\n", "@SuppressWarnings(\"all\")\nvoid load() {\n  run();\n}\n", "}\n"),
            ("a.rb", "", "def load # rubocop:disable Metrics/AbcSize\n  run()\nend\n", ""),
            (
                "a.rb",
                "",
                "# rubocop:disable Metrics/AbcSize\ndef load\n  run()\nend\n# rubocop:enable Metrics/AbcSize\n",
                "",
            ),
            ("a.kt", "", "@Suppress(\"UNUSED\")\nfun load() {\n  run()\n}\n", ""),
            ("a.swift", "", "func load() {\n  // swiftlint:disable:next force_try\n  try! run()\n}\n", ""),
            ("A.cs", "class A {\n", "[SuppressMessage(\"a\", \"CA1000\")]\nvoid Load() {\n  run();\n}\n", "}\n"),
            ("a.dart", "", "void load() {\n  // ignore: avoid_print\n  run();\n}\n", ""),
        ] {
            let old = format!("other\n    {}more\n", item.replace('\n', "\n    ") + "\n");
            assert!(is_moved(name, &old, &format!("{start}{item}{end}")), "{item}");
            assert!(!is_moved(name, &old, &format!("{start}{}{end}", item.replace("run()", "walk()"))), "{item}");
        }
    }

    #[test]
    fn a_lone_line_or_a_wider_reach_is_no_move() {
        for (name, text) in [
            ("a.py", "import os  # noqa\n"),
            ("a.py", "# ruff: noqa\ndef load():\n    pass\n"),
            ("a.js", "items.map((item) => item); // eslint-disable-line\n"),
        ] {
            assert!(!is_moved(name, text, text), "{text}");
        }
        let region = "# rubocop:disable Metrics/AbcSize\ndef load\n  run\nend\n";
        let close = "# rubocop:enable Metrics/AbcSize\n";
        assert!(!is_moved("a.rb", &format!("{region}{close}"), &format!("{region}def other\nend\n{close}")));
    }
}
