//! The literals of a config that is code. Nothing is run: other expressions become marked strings.

use hooks_languages::{Language, parse};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};
use tree_sitter::Node;

use super::{CODE_MARK, MAX_DEPTH, members};
use crate::config_weakening::keys::matches_name;

/// Constants may refer to each other many times over, so the work is bounded.
const MAX_STEPS: usize = 200_000;

/// Functions that hand back the configs which they are given.
const WRAPPERS: &str = "define*|config|extends|mergeConfig|freeze|fixupConfigRules|createJestConfig";

pub(super) fn exported(source: &str) -> Option<Value> {
    let tree = parse(&Language::for_path("config.ts")?.grammar("config.ts"), source)
        .filter(|tree| !tree.root_node().has_error())?;
    let mut module = Module { source, constants: FxHashMap::default(), imports: FxHashMap::default(), steps: 0 };
    let mut export = None;
    for statement in children(tree.root_node()) {
        export = module.declare(statement).or(export);
    }
    let value = export.map_or(Value::Null, |export| module.value(export, 0));
    (module.steps < MAX_STEPS).then_some(value)
}

struct Module<'a> {
    source: &'a str,
    constants: FxHashMap<&'a str, Node<'a>>,
    /// What each imported name stands for, so that renaming it changes nothing.
    imports: FxHashMap<&'a str, String>,
    steps: usize,
}

impl<'a> Module<'a> {
    /// Notes the names that a statement binds, and returns the expression that it exports.
    fn declare(&mut self, statement: Node<'a>) -> Option<Node<'a>> {
        match statement.kind() {
            "import_statement" => {
                let package = self.unquoted(statement.child_by_field_name("source")?);
                for binding in children(statement.named_child(0)?) {
                    match binding.kind() {
                        "identifier" => self.imports.extend([(self.text(binding), package.clone())]),
                        "namespace_import" => {
                            self.imports.extend([(self.text(binding.named_child(0)?), package.clone())])
                        }
                        _ => {}
                    }
                }
            }
            "lexical_declaration" | "variable_declaration" => {
                for declarator in children(statement) {
                    let name = self.text(declarator.child_by_field_name("name")?);
                    let value = declarator.child_by_field_name("value")?;
                    match self.required(value) {
                        Some(package) => self.imports.extend([(name, package)]),
                        None => self.constants.extend([(name, value)]),
                    }
                }
            }
            "export_statement" => {
                let declaration = statement.child_by_field_name("declaration");
                return declaration.map_or(statement.child_by_field_name("value"), |inner| self.declare(inner));
            }
            "expression_statement" => {
                let assignment = statement.named_child(0)?;
                let is_export = self.text(assignment.child_by_field_name("left")?) == "module.exports";
                return assignment.child_by_field_name("right").filter(|_| is_export);
            }
            _ => {}
        }
        None
    }

    fn value(&mut self, node: Node<'a>, depth: usize) -> Value {
        self.steps += 1;
        let literal = (depth < MAX_DEPTH && self.steps < MAX_STEPS).then(|| self.literal(node, depth + 1)).flatten();
        literal.unwrap_or_else(|| self.code(node))
    }

    fn literal(&mut self, node: Node<'a>, depth: usize) -> Option<Value> {
        let inner = match node.kind() {
            "string" => return Some(self.unquoted(node).into()),
            "template_string" => return (!self.text(node).contains("${")).then(|| self.unquoted(node).into()),
            "number" | "unary_expression" | "true" | "false" | "null" => return self.text(node).parse().ok(),
            "array" => return Some(self.list(node, depth).into()),
            "object" => return Some(self.object(node, depth).into()),
            "call_expression" => return self.call(node, depth),
            "identifier" | "shorthand_property_identifier" => *self.constants.get(self.text(node))?,
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "await_expression"
            | "spread_element"
            | "return_statement" => children(node).next()?,
            "arrow_function" | "function_expression" => node.child_by_field_name("body")?,
            "statement_block" => {
                for statement in children(node) {
                    self.declare(statement);
                }
                children(node).find(|statement| statement.kind() == "return_statement")?
            }
            _ => return None,
        };
        Some(self.value(inner, depth))
    }

    fn list(&mut self, node: Node<'a>, depth: usize) -> Vec<Value> {
        let mut list = Vec::new();
        for member in children(node) {
            match self.value(member, depth) {
                Value::Array(spread) if member.kind() == "spread_element" => list.extend(spread),
                value => list.push(value),
            }
        }
        list
    }

    /// What is spread in from elsewhere is listed under `extends`.
    fn object(&mut self, node: Node<'a>, depth: usize) -> Map<String, Value> {
        let (mut object, mut spread) = (Map::new(), Vec::new());
        for member in children(node) {
            match (member.child_by_field_name("key"), member.child_by_field_name("value")) {
                (Some(key), Some(value)) => object.extend([(self.unquoted(key), self.value(value, depth))]),
                _ if member.kind() == "spread_element" => match self.value(member, depth) {
                    Value::Object(members) => object.extend(members),
                    other => spread.extend_from_slice(members(&other)),
                },
                _ => object.extend([(self.text(member).to_owned(), self.value(member, depth))]),
            }
        }
        if !spread.is_empty() {
            spread.extend(object.get("extends").into_iter().flat_map(members).cloned());
            object.insert("extends".to_owned(), spread.into());
        }
        object
    }

    fn call(&mut self, node: Node<'a>, depth: usize) -> Option<Value> {
        if self.required(node).is_some() {
            return None;
        }
        let function = node.child_by_field_name("function")?;
        let name = self.text(function.child_by_field_name("property").unwrap_or(function));
        let mut arguments = self.list(node.child_by_field_name("arguments")?, depth);
        if name == "globalIgnores" {
            return Some(json!({ "ignores": arguments.first() }));
        }
        // `preset.map(config => ({ ...config, files }))` is still that preset.
        if let Some(receiver) = function.child_by_field_name("object").filter(|_| matches_name("map|filter|flat", name))
        {
            return Some(self.value(receiver, depth));
        }
        if !matches_name(WRAPPERS, name) {
            arguments.retain(|argument| argument.is_object() || argument.is_array());
            let head = function.child_by_field_name("object").filter(|head| head.kind() != "identifier");
            arguments.insert(0, head.map_or(self.code(function), |head| self.value(head, depth)));
        }
        Some(if arguments.len() == 1 { arguments.remove(0) } else { arguments.into() })
    }

    fn required(&self, node: Node<'a>) -> Option<String> {
        node.child_by_field_name("function").filter(|function| self.text(*function) == "require")?;
        Some(self.unquoted(node.child_by_field_name("arguments")?.named_child(0)?))
    }

    fn code(&self, node: Node<'a>) -> Value {
        let text = self.required(node).unwrap_or_else(|| self.text(node).chars().take(200).collect());
        let text: String = text.chars().filter(|c| !c.is_whitespace() && !"\"'".contains(*c)).collect();
        let (head, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
        format!("{CODE_MARK}{}{rest}", self.imports.get(head).map_or(head, String::as_str)).into()
    }

    fn text(&self, node: Node) -> &'a str {
        &self.source[node.byte_range()]
    }

    fn unquoted(&self, node: Node) -> String {
        self.text(node).trim_matches(['"', '\'', '`']).replace("\\\\", "\\")
    }
}

fn children<'a>(node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let children: Vec<_> = node.named_children(&mut node.walk()).collect();
    children.into_iter().filter(|child| child.kind() != "comment")
}
