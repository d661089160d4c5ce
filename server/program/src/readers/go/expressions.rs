//! Reads Go's expressions.

use base::source::Span;

use super::Go;
use crate::code::{Expr, Item, Kind, Language, Quoting};
use crate::readers::lowering::{Lowering, literal, member, operation, parts};
use crate::tree::Node;

impl Lowering<'_, Go> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> Expr {
        self.guarded(node, |this| match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" => this.name(node).kind,
            "nil" => Kind::Null,
            "true" | "false" => Kind::Boolean(node.kind() == "true"),
            "int_literal" => this.number(node),
            "interpreted_string_literal" | "raw_string_literal" => {
                let is_raw = node.kind().starts_with("raw");
                let quote = if is_raw { '`' } else { '"' };
                let quoting = Quoting { is_raw, ..Quoting::new(Language::Go, quote) };
                let start = node.start_byte() + 1;
                literal(Span::new(start, (node.end_byte() - 1).max(start)), quoting).kind
            }
            "selector_expression" => {
                member(this.field(node, "operand"), this.text_of(node, "field"))
            }
            "index_expression" => {
                Kind::Index(Box::new([this.field(node, "operand"), this.field(node, "index")]))
            }
            "call_expression" => this.call(node),
            "composite_literal" => match node.child_by_field_name("body") {
                Some(body) => this.composite(body, node.child_by_field_name("type")).kind,
                None => Kind::Damaged,
            },
            "func_literal" | "function_declaration" => {
                Kind::Function(Box::new(this.function(node)))
            }
            "parenthesized_expression" => this.only_part(node).kind,
            "type_conversion_expression" => {
                let operand = this.field(node, "operand");
                // The grammar cannot tell the call of a generic function, as in `New[T](path)`.
                let generic =
                    node.child_by_field_name("type").filter(|it| it.kind() == "generic_type");
                match generic.and_then(|it| this.annotation(it).class) {
                    Some(function) => Kind::Call(Box::new(function), vec![Item::Plain(operand)]),
                    None => operand.kind,
                }
            }
            "type_assertion_expression" => {
                this.field(node, "operand").declared_as(this.annotation_in(node, "type")).kind
            }
            "unary_expression" => {
                match (this.text_of(node, "operator"), this.field(node, "operand")) {
                    ("&" | "*", operand) => operand.kind,
                    ("!", operand) => Kind::Not(Box::new(operand)),
                    (_, operand) => Kind::Opaque(vec![operand]),
                }
            }
            "binary_expression" => {
                let (left, right) = (this.field(node, "left"), this.field(node, "right"));
                operation(this.text_of(node, "operator"), left, right)
            }
            _ => Kind::Opaque(Vec::new()),
        })
    }

    fn call(&mut self, node: Node<'_>) -> Kind {
        let Some(list) = node.child_by_field_name("arguments") else { return Kind::Damaged };
        match (self.text_of(node, "function"), parts(list).next()) {
            _ if list.children().any(|it| it.is_error()) => return self.expression(list).kind,
            ("panic" | "log.Fatal" | "log.Fatalf" | "os.Exit", _) => return Kind::Raise,
            ("make", Some(ty)) if ty.kind() == "slice_type" => return Kind::List(Vec::new()),
            ("make", Some(ty)) if ty.kind() != "channel_type" => return Kind::Map(Vec::new()),
            ("new", Some(ty)) => return Kind::Struct(Box::new(self.annotation(ty)), Vec::new()),
            _ => {}
        }
        let argument = |it: Node<'_>| match it.kind() {
            "variadic_argument" => Item::Spread(self.only_part(it)),
            _ => Item::Plain(self.expression(it)),
        };
        let mut arguments: Vec<Item> = parts(list).map(argument).collect();
        let callee = self.field(node, "function");
        // A decoder fills its last argument, and gives only an error.
        let is_decoder = callee.last_name().is_some_and(|it| it.starts_with("Unmarshal"));
        match arguments.pop_if(|it| is_decoder && matches!(it, Item::Plain(_))) {
            Some(Item::Plain(target)) if !arguments.is_empty() => {
                let data = Kind::Call(Box::new(callee), arguments).at(node);
                Kind::Opaque(vec![self.assign(target, data).at(node)])
            }
            last => Kind::Call(Box::new(callee), arguments.into_iter().chain(last).collect()),
        }
    }

    /// What stands between braces. Inside a list or map, `ty` is that of the items.
    fn composite(&mut self, body: Node<'_>, ty: Option<Node<'_>>) -> Expr {
        self.guarded(body, |this| {
            let Some(ty) = ty else { return Kind::Opaque(Vec::new()) };
            let item_type = ty.child_by_field_name("element").or(ty.child_by_field_name("value"));
            let item = |it: Node<'_>| match Vec::from_iter(parts(it))[..] {
                [key, value] if it.kind() == "keyed_element" => {
                    Item::Keyed(this.element(key, None), this.element(value, item_type))
                }
                _ => Item::Plain(this.element(it, item_type)),
            };
            let items: Vec<Item> = parts(body).map(item).collect();
            match ty.kind() {
                "map_type" => Kind::Map(items),
                _ if item_type.is_some() => {
                    Kind::List(items).at(body).declared_as(Some(this.annotation(ty))).kind
                }
                _ => Kind::Struct(Box::new(this.annotation(ty)), items),
            }
        })
    }

    fn element(&mut self, node: Node<'_>, ty: Option<Node<'_>>) -> Expr {
        match parts(node).next() {
            Some(body) if body.kind() == "literal_value" => self.composite(body, ty),
            _ => self.only_part(node),
        }
    }
}
