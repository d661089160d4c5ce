//! Leaves out what cannot affect one watched tag, so that a hover need not render a long file.

use base::source::Span;

use crate::jinja::ast::{Expr, Node, NodeKind};

/// Whether the node does nothing but print, and does not hold `watched`.
pub(super) fn is_beside_the_point(node: &Node, text: &str, watched: Span) -> bool {
    !node.span.covers(watched) && only_prints(node, text)
}

fn only_prints(node: &Node, text: &str) -> bool {
    // A call can change a list, or run a macro that holds the watched tag.
    let has_no_call = |value: &Expr| !text[value.span.range()].contains('(');
    let all_print = |nodes: &Vec<Node>| nodes.iter().all(|node| only_prints(node, text));
    match &node.kind {
        NodeKind::Text | NodeKind::Raw(_) => true,
        NodeKind::Output(value) => has_no_call(value),
        NodeKind::If(it) => {
            it.branches.iter().all(|it| has_no_call(&it.condition) && all_print(&it.body))
                && it.otherwise.iter().all(all_print)
        }
        NodeKind::For(it) => {
            it.filter.iter().chain([&it.items]).all(has_no_call)
                && it.otherwise.iter().chain([&it.body]).all(all_print)
        }
        _ => false,
    }
}
