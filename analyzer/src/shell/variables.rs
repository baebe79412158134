//! The shell's variables and parameters.

use std::rc::Rc;
use std::sync::Arc;

use brush_parser::ast;

use super::walk::{Input, STEP, Walker};
use super::word::Word;

impl Walker {
    /// The parameter's values, or `None` if the command does not set it.
    pub(super) fn parameter(&self, name: &str, index: Option<&str>) -> Option<Vec<Word>> {
        let state = &self.state;
        match name {
            "@" | "*" => return state.arguments.as_deref().map(<[Word]>::to_vec),
            "PWD" => return Some(vec![state.directory.to_string_lossy().into_owned().into()]),
            // Any number will do: these only ever make a name unique.
            "$" | "RANDOM" | "PPID" | "BASHPID" => return Some(vec!["1000".into()]),
            _ => {}
        }
        if let Ok(position) = name.parse::<usize>() {
            return Some(vec![state.arguments.as_ref()?.get(position.checked_sub(1)?).cloned().unwrap_or_default()]);
        }
        let values = state.variables.get(name).or_else(|| self.inherited.get(name))?;
        match index {
            Some("@" | "*") => Some(values.to_vec()),
            _ => Some(vec![values.get(index.map_or(Some(0), |index| index.parse().ok())?)?.clone()]),
        }
    }

    /// The value of a plain variable, if it is known.
    pub(super) fn variable(&self, name: &str) -> Option<Word> {
        self.parameter(name, None)?.pop()
    }

    /// Carries out an assignment, and gives the variable's name.
    pub(super) fn assignment<'a>(&mut self, assignment: &'a ast::Assignment, input: &Input) -> &'a str {
        let mut values = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => vec![self.expand_whole(&word.value, input)],
            ast::AssignmentValue::Array(words) => {
                words.iter().flat_map(|(_, word)| self.expand(&word.value, input)).collect()
            }
        };
        let (ast::AssignmentName::VariableName(name) | ast::AssignmentName::ArrayElementName(name, _)) =
            &assignment.name;
        if assignment.append || matches!(assignment.name, ast::AssignmentName::ArrayElementName(..)) {
            let mut old = self.parameter(name, Some("@")).unwrap_or_default();
            match (old.first_mut(), &assignment.value) {
                (Some(first), ast::AssignmentValue::Scalar(_)) if assignment.append => {
                    first.text.push_str(&values[0].text)
                }
                _ => old.extend(values),
            }
            values = old;
        }
        self.assign(name, values);
        name
    }

    pub(super) fn assign(&mut self, name: &str, values: Vec<Word>) {
        let copied = if Rc::strong_count(&self.state.variables) > 1 { self.state.variables.len() } else { 0 };
        self.spend(
            STEP * copied + values.iter().map(|word| word.text.len() + 1).sum::<usize>() + self.state.exported.len(),
        );
        Rc::make_mut(&mut self.state.variables).insert(name.to_owned(), values.into());
        if self.state.exported.iter().any(|(exported, _)| exported == name) {
            self.export(name);
        }
    }

    pub(super) fn export(&mut self, name: &str) {
        let Some(value) = self.variable(name) else { return };
        if self.spend(self.state.exported.iter().map(|(_, value)| STEP + value.text.len()).sum()) {
            let exported = Arc::make_mut(&mut self.state.exported);
            exported.retain(|(exported, _)| exported != name);
            exported.push((name.to_owned(), value));
        }
    }

    pub(super) fn unset(&mut self, name: &str) {
        self.assign(name, vec![Word::default()]);
        if self.state.exported.iter().any(|(exported, _)| exported == name) {
            Arc::make_mut(&mut self.state.exported).retain(|(exported, _)| exported != name);
        }
    }
}
