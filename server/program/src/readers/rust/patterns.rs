//! Reads what takes a value apart in Rust: `let`, `match` and their patterns.

use super::Rust;
use crate::code::{Expr, Item, Kind};
use crate::readers::lowering::{Lowering, is_one_of, parts, span, subject, unknown};
use crate::tree::Node;

impl Lowering<'_, Rust> {
    /// As a condition, a `let` may go either way.
    pub(super) fn binding(&mut self, node: Node<'_>) -> Kind {
        let target =
            node.child_by_field_name("pattern").map_or(unknown(node), |it| self.pattern(it));
        let value = self.field(node, "value").declared_as(self.annotation_in(node, "type"));
        Kind::Opaque(vec![self.declare(target, value).at(node)])
    }

    pub(super) fn match_expression(&mut self, node: Node<'_>) -> Kind {
        let value = self.field(node, "value");
        let written = node.child_by_field_name("body").into_iter().flat_map(parts);
        let mut arms: Vec<(Option<Expr>, Expr)> = written.filter_map(|it| self.arm(it)).collect();
        // The arms cover every value, so the last takes what is left.
        if let Some((condition, _)) = arms.last_mut() {
            *condition = None;
        }
        self.switch(value, arms)
    }

    fn arm(&mut self, node: Node<'_>) -> Option<(Option<Expr>, Expr)> {
        let head = node.child_by_field_name("pattern")?;
        let pattern = head.children().next()?;
        let choices =
            if pattern.kind() == "or_pattern" { parts(pattern).collect() } else { vec![pattern] };
        let is_constant =
            |it: &Node<'_>| it.kind().ends_with("_literal") || it.kind() == "scoped_identifier";
        let condition = match choices.iter().all(is_constant)
            && head.child_by_field_name("condition").is_none()
        {
            true => {
                is_one_of(choices.into_iter().map(|it| self.expression(it)).collect(), span(head))
            }
            false => unknown(head),
        };
        let target = self.pattern(pattern);
        let steps =
            vec![self.declare(target, subject(span(head))).at(head), self.field(node, "value")];
        Some((Some(condition), Kind::Block(steps).at(node)))
    }

    pub(super) fn pattern(&mut self, node: Node<'_>) -> Expr {
        self.guarded(node, |this| {
            let mut inner = parts(node)
                .filter(|it| it.field_name() != "type" && it.kind() != "mutable_specifier");
            match node.kind() {
                "identifier" | "shorthand_field_identifier" => this.name(node).kind,
                "tuple_struct_pattern" if !is_mere_wrapper(this.text_of(node, "type")) => {
                    let key = |index: usize| Kind::Constant(index.to_string().into()).at(node);
                    Kind::Map(
                        inner
                            .enumerate()
                            .map(|(index, it)| Item::Keyed(key(index), this.pattern(it)))
                            .collect(),
                    )
                }
                "tuple_struct_pattern" | "mut_pattern" | "ref_pattern" | "reference_pattern" => {
                    inner.next().map_or(Kind::Null, |it| this.pattern(it).kind)
                }
                "tuple_pattern" => Kind::List(
                    node.children()
                        .filter(|it| it.is_named() || it.kind() == "_")
                        .map(|it| Item::Plain(this.pattern(it)))
                        .collect(),
                ),
                "struct_pattern" => {
                    let field = |it: Node<'_>| {
                        let name = it.child_by_field_name("name")?;
                        Some(Item::Keyed(
                            this.key(name),
                            this.pattern(it.child_by_field_name("pattern").unwrap_or(name)),
                        ))
                    };
                    Kind::Map(inner.filter_map(field).collect())
                }
                _ => Kind::Null,
            }
        })
    }
}

/// Whether the trace takes this variant for the one value that it holds.
fn is_mere_wrapper(variant: &str) -> bool {
    matches!(variant, "Ok" | "Some")
        || ["Value::Array", "Value::Object"].iter().any(|it| variant.ends_with(it))
}
