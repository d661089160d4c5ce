//! Small readers of Python's syntax tree.

use serde_json::Value;

use super::super::reader::{File, children};
use crate::tree::Node;

pub(super) fn code_children(node: Node<'_>) -> Vec<Node<'_>> {
    children(node).into_iter().filter(|child| !child.is_extra()).collect()
}

/// The node inside parentheses and the grammar's own wrappers.
pub(super) fn unwrapped(mut node: Node<'_>) -> Node<'_> {
    while matches!(node.kind(), "type" | "parenthesized_expression" | "expression_statement")
        && let [only] = code_children(node)[..]
    {
        node = only;
    }
    node
}

/// The statements and comments of a body in their order, with those under `if`, `try` and the like.
pub(super) fn statements(body: Node<'_>) -> Vec<Node<'_>> {
    let (mut found, mut pending) = (Vec::new(), vec![body]);
    while let Some(node) = pending.pop() {
        let is_compound = node.kind().ends_with("_clause")
            || matches!(
                node.kind().trim_end_matches("_statement"),
                "block" | "if" | "try" | "with" | "for" | "while" | "match"
            );
        if node == body || is_compound {
            pending.extend(children(node).into_iter().rev());
        } else {
            found.push(unwrapped(node));
        }
    }
    found
}

/// A class or a function without its decorators.
pub(super) fn undecorated(node: Node<'_>) -> Node<'_> {
    node.child_by_field_name("definition").unwrap_or(node)
}

pub(super) fn decorators(definition: Node<'_>) -> Vec<Node<'_>> {
    let decorated = definition.parent().filter(|it| it.kind() == "decorated_definition");
    let all = decorated.into_iter().flat_map(children).filter(|it| it.kind() == "decorator");
    all.filter_map(|it| it.named_child(0)).collect()
}

/// Splits `head[a, b]`. Anything else is a head with no arguments.
pub(super) fn subscripted(node: Node<'_>) -> (Node<'_>, Vec<Node<'_>>) {
    match (node.kind(), &code_children(node)[..]) {
        ("generic_type", &[head, list]) => (head, code_children(list)),
        ("subscript", [head, given @ ..]) => (*head, given.to_vec()),
        _ => (node, Vec::new()),
    }
}

/// The arguments of a call, or the bases of a class.
fn arguments(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let list = ["arguments", "superclasses"].iter().find_map(|it| node.child_by_field_name(it));
    list.into_iter().flat_map(code_children)
}

pub(super) fn positional(node: Node<'_>) -> Vec<Node<'_>> {
    arguments(node).filter(|it| it.kind() != "keyword_argument").collect()
}

pub(super) fn keyword<'t>(file: &File, node: Node<'t>, name: &str) -> Option<Node<'t>> {
    arguments(node).find(|&it| file.text_of(it, "name") == name)?.child_by_field_name("value")
}

/// From `class A[T]`, `class A(Generic[T])` or `type A[T] = …`.
pub(super) fn type_parameters(file: &File, node: Node<'_>) -> Vec<String> {
    let listed = node.child_by_field_name("type_parameters").map(code_children);
    let of_alias = || Some(subscripted(unwrapped(node.child_by_field_name("left")?)).1);
    let of_base = || {
        let mut bases = positional(node).into_iter().map(subscripted);
        bases.find(|(head, _)| file.text(*head).ends_with("Generic")).map(|(_, given)| given)
    };
    let parameters = listed.or_else(of_alias).or_else(of_base).unwrap_or_default();
    let names = parameters.iter().filter_map(|&it| file.text(it).split([':', '=']).next());
    names.map(|name| name.trim().to_owned()).collect()
}

pub(super) fn dotted(name: &str) -> Vec<String> {
    name.split('.').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

/// The text between the quotes, with its escapes as written.
pub(super) fn string(file: &File, node: Node<'_>) -> Option<String> {
    let node = unwrapped(node);
    let pieces = match node.kind() {
        "string" => vec![node],
        "concatenated_string" => code_children(node),
        _ => return None,
    };
    let contents = pieces.into_iter().flat_map(children).filter(|it| it.kind() == "string_content");
    Some(contents.map(|it| file.text(it)).collect())
}

pub(super) fn literal(file: &File, node: Node<'_>) -> Option<Value> {
    match node.kind() {
        "true" | "false" => Some((node.kind() == "true").into()),
        "integer" | "unary_operator" => file.text(node).parse::<i64>().ok().map(Value::from),
        _ if file.text(node).contains(['\\', '{']) => None,
        _ => string(file, node).map(Value::from),
    }
}
