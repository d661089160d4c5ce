//! Reads Rust's expressions. References, `?`, `Ok` and `Some` stand for what they hold.

use base::source::Span;

use super::{Rust, is_item};
use crate::code::{Expr, Item, Kind, Language, Quoting};
use crate::readers::lowering::{
    Lowering, Spanned, has_token, literal, member, operation, parts, repeated, unknown,
};
use crate::tree::Node;

/// The methods that give their receiver again, in another form.
const CONVERSIONS: &[&str] = &[
    "as_bytes",
    "as_deref",
    "as_mut",
    "as_object_mut",
    "as_path",
    "as_ref",
    "as_str",
    "borrow",
    "borrow_mut",
    "clone",
    "cloned",
    "collect",
    "copied",
    "display",
    "expect",
    "flatten",
    "into",
    "into_iter",
    "into_owned",
    "iter",
    "lock",
    "map_err",
    "ok",
    "ok_or",
    "ok_or_else",
    "to_owned",
    "to_path_buf",
    "to_str",
    "to_string_lossy",
    "to_vec",
    "unwrap",
    "unwrap_or_default",
    "with_context",
];

impl Lowering<'_, Rust> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> Expr {
        self.guarded(node, |this| match node.kind() {
            "identifier" if this.text(node) == "None" => Kind::Null,
            "identifier" | "type_identifier" | "self" | "scoped_identifier" => {
                this.written_path(node).kind
            }
            "generic_function" => this.field(node, "function").kind,
            "boolean_literal" => Kind::Boolean(this.text(node) == "true"),
            "integer_literal" => this.number(node),
            "unit_expression" => Kind::Null,
            "string_literal" | "raw_string_literal" | "char_literal" => {
                let (content, quoting) = this.string(node);
                literal(content, quoting).kind
            }
            "field_expression" => member(this.field(node, "value"), this.text_of(node, "field")),
            "index_expression" => match Vec::from_iter(parts(node))[..] {
                [owner, key] => {
                    Kind::Index(Box::new([this.expression(owner), this.expression(key)]))
                }
                _ => Kind::Damaged,
            },
            "call_expression" => this.call(node),
            "macro_invocation" => this.unread_macro(node),
            "array_expression" | "tuple_expression" => Kind::List(this.arguments(node)),
            "struct_expression" => this.structure(node),
            "closure_expression" => Kind::Function(Box::new(this.function(node))),
            "reference_expression" | "type_cast_expression" => this.field(node, "value").kind,
            "unary_expression" if has_token(node, "!") => Kind::Not(Box::new(this.only_part(node))),
            "unary_expression"
            | "try_expression"
            | "await_expression"
            | "parenthesized_expression"
            | "async_block"
            | "unsafe_block"
            | "else_clause"
            | "expression_statement" => this.only_part(node).kind,
            "binary_expression" => {
                let (left, right) = (this.field(node, "left"), this.field(node, "right"));
                operation(this.text_of(node, "operator"), left, right)
            }
            "assignment_expression" | "compound_assignment_expr" => {
                let (target, mut value) = (this.field(node, "left"), this.field(node, "right"));
                if let Some(operator) = this.text_of(node, "operator").strip_suffix('=') {
                    value = operation(operator, this.field(node, "left"), value).at(node);
                }
                this.assign(target, value)
            }
            "block" => {
                let mut steps = this.items(node);
                steps.extend(
                    parts(node)
                        .filter(|it| !is_item(*it) && !it.is_error())
                        .map(|it| this.expression(it)),
                );
                Kind::Block(steps)
            }
            "let_declaration" | "let_condition" => this.binding(node),
            "if_expression" => Kind::If(Box::new(
                ["condition", "consequence", "alternative"].map(|it| this.field(node, it)),
            )),
            "match_expression" => this.match_expression(node),
            "for_expression" => {
                let target = node
                    .child_by_field_name("pattern")
                    .map_or(unknown(node), |it| this.pattern(it));
                Kind::For(Box::new([target, this.field(node, "value"), this.field(node, "body")]))
            }
            "while_expression" | "loop_expression" => {
                let turns =
                    repeated(node, vec![this.field(node, "condition"), this.field(node, "body")]);
                Kind::Opaque(vec![turns.at(node)])
            }
            "return_expression" => Kind::Return(Box::new(this.only_part(node))),
            "break_expression" | "continue_expression" => Kind::Skip,
            _ => Kind::Opaque(parts(node).map(|it| this.expression(it)).collect()),
        })
    }

    pub(super) fn arguments(&mut self, list: Node<'_>) -> Vec<Item> {
        parts(list).map(|it| Item::Plain(self.expression(it))).collect()
    }

    /// What stands between the quotes, and how to read it.
    pub(super) fn string(&self, node: Node<'_>) -> (Span, Quoting) {
        let written = self.text(node);
        let quote = if node.kind() == "char_literal" { '\'' } else { '"' };
        let start = written.find(quote).map_or(0, |at| at + 1);
        let (prefix, end) = (&written[..start], written.rfind(quote).unwrap_or(0).max(start));
        let quoting = Quoting {
            fence: prefix.matches('#').count().try_into().unwrap_or(u8::MAX),
            is_raw: prefix.contains('r'),
            is_bytes: prefix.contains('b'),
            ..Quoting::new(Language::Rust, quote)
        };
        (Span::new(node.start_byte() + start, node.start_byte() + end), quoting)
    }

    fn call(&mut self, node: Node<'_>) -> Kind {
        let (Some(function), Some(list)) =
            (node.child_by_field_name("function"), node.child_by_field_name("arguments"))
        else {
            return Kind::Damaged;
        };
        if list.children().any(|it| it.is_error()) {
            return self.expression(list).kind;
        }
        if self.file()[function.end_byte()..].starts_with('!') {
            return self.macro_call(function, list);
        }
        let method = function
            .child_by_field_name("function")
            .filter(|_| function.kind() == "generic_function")
            .unwrap_or(function);
        let (name, first) = (self.text_of(method, "field"), parts(list).next());
        match self.text(function) {
            "Ok" | "Some" | "Box::new" | "Arc::new" | "Rc::new" | "String::from" => {
                self.only_part(list).kind
            }
            "Err" => Kind::Raise,
            // anyhow's `context` takes a message, and a program's own seldom does.
            _ if CONVERSIONS.contains(&name) || name == "context" && first.is_some() => {
                self.field(method, "value").kind
            }
            _ if name == "push_str"
                || name == "push" && first.is_some_and(|it| it.kind() == "char_literal") =>
            {
                let more = self.only_part(list);
                method
                    .child_by_field_name("value")
                    .map_or(Kind::Damaged, |it| self.append(it, more))
            }
            _ => Kind::Call(Box::new(self.expression(function)), self.arguments(list)),
        }
    }

    /// Adds `more` to the string that `target` names.
    pub(super) fn append(&mut self, target: Node<'_>, more: Expr) -> Kind {
        // A target is read twice, which would double with each step of `a.push('(').push(')')`.
        if self.text(target).contains(['(', '!']) {
            return Kind::Opaque(vec![self.expression(target), more]);
        }
        let at = target.span().to(more.span);
        let longer = operation("+", self.expression(target), more).over(at);
        let target = self.expression(target);
        Kind::Opaque(vec![self.assign(target, longer).over(at)])
    }

    fn structure(&mut self, node: Node<'_>) -> Kind {
        let Some(annotation) = self.annotation_in(node, "name") else { return Kind::Damaged };
        let field = |it: Node<'_>| match (it.kind(), it.child_by_field_name("field")) {
            (_, Some(name)) => Some(Item::Keyed(self.name(name), self.field(it, "value"))),
            ("shorthand_field_initializer", _) => Some(Item::Keyed(self.name(it), self.name(it))),
            ("base_field_initializer", _) => Some(Item::SpreadKeys(self.only_part(it))),
            _ => None,
        };
        let fields = node
            .child_by_field_name("body")
            .into_iter()
            .flat_map(parts)
            .filter_map(field)
            .collect();
        Kind::Struct(Box::new(annotation), fields)
    }
}
