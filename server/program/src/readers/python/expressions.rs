//! Reads Python's expressions.

use base::source::Span;

use super::Python;
use crate::code::{Expr, Function, Item, Kind, Language, Quoting};
use crate::readers::lowering::{Lowering, joined, literal, member, operation, parts, unknown};
use crate::tree::Node;

impl Lowering<'_, Python> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> Expr {
        self.guarded(node, |this| match node.kind() {
            "identifier" => this.name(node).kind,
            "none" => Kind::Null,
            "true" | "false" => Kind::Boolean(node.kind() == "true"),
            "integer" => this.number(node),
            "string" => joined(this.string(node)),
            "concatenated_string" => joined(parts(node).flat_map(|it| this.string(it)).collect()),
            "attribute" => member(this.field(node, "object"), this.text_of(node, "attribute")),
            "dotted_name" => this.dotted(node),
            "subscript" => {
                Kind::Index(Box::new([this.field(node, "value"), this.field(node, "subscript")]))
            }
            "slice" => this.slice(node),
            "call" => this.call(node),
            "list" | "tuple" | "expression_list" | "pattern_list" | "tuple_pattern"
            | "list_pattern" => Kind::List(parts(node).map(|it| this.item(it)).collect()),
            "dictionary" => Kind::Map(parts(node).map(|it| this.item(it)).collect()),
            "list_comprehension"
            | "set_comprehension"
            | "dictionary_comprehension"
            | "generator_expression" => this.comprehension(node),
            "parenthesized_expression" | "await" | "as_pattern_target" | "type" => {
                this.only_part(node).kind
            }
            "binary_operator" | "boolean_operator" => operation(
                this.text_of(node, "operator"),
                this.field(node, "left"),
                this.field(node, "right"),
            ),
            "comparison_operator" => match <[Expr; 2]>::try_from(this.operands(node)) {
                Ok([left, right]) => operation(
                    node.child_by_field_name("operators").map_or("", Node::kind),
                    left,
                    right,
                ),
                Err(operands) => Kind::Opaque(operands),
            },
            "not_operator" => Kind::Not(Box::new(this.field(node, "argument"))),
            "conditional_expression" => match <[Expr; 3]>::try_from(this.operands(node)) {
                Ok([then, condition, otherwise]) => {
                    Kind::If(Box::new([condition, then, otherwise]))
                }
                Err(operands) => Kind::Opaque(operands),
            },
            "lambda" => {
                let parameters = this.parameters(node);
                let body = this.inside_function(|this| this.field(node, "body"));
                Kind::Function(Box::new(Function::new("", node, parameters, body)))
            }
            "assignment" | "augmented_assignment" => this.assignment_expression(node),
            "named_expression" => {
                let (target, value) = (this.field(node, "name"), this.field(node, "value"));
                this.declare(target, value)
            }
            "as_pattern" => {
                let (target, value) = (this.field(node, "alias"), this.only_part(node));
                this.declare(target, value)
            }
            // A generator's result is not followed.
            "yield" => {
                let leaves = Kind::Return(Box::new(unknown(node))).at(node);
                Kind::If(Box::new([
                    Kind::Opaque(this.operands(node)).at(node),
                    leaves,
                    unknown(node),
                ]))
            }
            _ => Kind::Opaque(this.operands(node)),
        })
    }

    pub(super) fn field(&mut self, node: Node<'_>, name: &str) -> Expr {
        node.child_by_field_name(name).map_or(unknown(node), |it| self.expression(it))
    }

    pub(super) fn only_part(&mut self, node: Node<'_>) -> Expr {
        parts(node).next().map_or(unknown(node), |it| self.expression(it))
    }

    fn operands(&mut self, node: Node<'_>) -> Vec<Expr> {
        parts(node).map(|it| self.expression(it)).collect()
    }

    fn dotted(&mut self, node: Node<'_>) -> Kind {
        let mut names = parts(node).take(8);
        let first = names.next().map_or(unknown(node), |it| self.name(it));
        names.fold(first, |owner, name| member(owner, self.text(name)).at(node)).kind
    }

    /// Only `[start:]` is followed, which is how a prefix is cut off a name.
    fn slice(&mut self, node: Node<'_>) -> Kind {
        let operands = self.operands(node);
        match self.text(node).ends_with(':') && operands.len() == 1 {
            true => Kind::List(operands.into_iter().map(Item::Plain).collect()),
            false => Kind::Opaque(operands),
        }
    }

    fn call(&mut self, node: Node<'_>) -> Kind {
        let callee = self.field(node, "function");
        let arguments = match node.child_by_field_name("arguments") {
            Some(list)
                if list.kind() == "argument_list" && !list.children().any(|it| it.is_error()) =>
            {
                parts(list).map(|it| self.item(it)).collect()
            }
            Some(list) if list.kind() == "argument_list" => return self.expression(list).kind,
            _ => vec![Item::Plain(self.field(node, "arguments"))],
        };
        Kind::Call(Box::new(callee), arguments)
    }

    fn item(&mut self, node: Node<'_>) -> Item {
        match (node.kind(), node.child_by_field_name("name")) {
            ("keyword_argument", Some(name)) => {
                Item::Keyed(self.key(name), self.field(node, "value"))
            }
            ("pair", _) => Item::Keyed(self.field(node, "key"), self.field(node, "value")),
            ("list_splat" | "list_splat_pattern", _) => Item::Spread(self.only_part(node)),
            ("dictionary_splat", _) => Item::SpreadKeys(self.only_part(node)),
            _ => Item::Plain(self.expression(node)),
        }
    }

    /// The stretches of text in a string, and the values between them.
    fn string(&mut self, node: Node<'_>) -> Vec<Expr> {
        let (Some(open), Some(close)) = (node.children().next(), node.children().last()) else {
            return vec![unknown(node)];
        };
        let opening = self.text(open);
        let quote = if opening.ends_with('"') { '"' } else { '\'' };
        let quoting = Quoting {
            fence: if opening.matches(quote).count() == 3 { 2 } else { 0 },
            is_raw: opening.contains(['r', 'R']),
            is_bytes: opening.contains(['b', 'B']),
            has_doubled_braces: opening.contains(['f', 'F', 't', 'T']),
            ..Quoting::new(Language::Python, quote)
        };
        let (mut pieces, mut start) = (Vec::new(), open.end_byte());
        for hole in parts(node).filter(|it| it.kind() == "interpolation") {
            pieces.push(literal(Span::new(start, hole.start_byte()), quoting));
            let value = self.field(hole, "expression");
            // A conversion, a format or a `=` changes the text.
            pieces.push(
                if parts(hole).count() == 1 && hole.children().all(|it| it.kind() != "=") {
                    value
                } else {
                    Kind::Opaque(vec![value]).at(hole)
                },
            );
            start = hole.end_byte();
        }
        // The grammar counts the backslashes that end a raw string among its closing quotes.
        let end = match close.kind() {
            "string_end" => close.end_byte().saturating_sub(1 + usize::from(quoting.fence)),
            _ => close.start_byte(),
        };
        let end = self.file().floor_char_boundary(end).max(close.start_byte());
        pieces.push(literal(Span::new(start, end.max(start)), quoting));
        pieces
    }
}
