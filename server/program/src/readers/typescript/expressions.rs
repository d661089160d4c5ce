//! Reads the expressions of TypeScript and JavaScript, and the patterns that take them apart.

use base::source::Span;

use super::{DEFAULT, TypeScript};
use crate::code::{Annotation, Expr, Item, Kind, Language, Operator, Quoting};
use crate::readers::lowering::{
    Lowering, binary, call_builtin, joined, literal, member, operation, parts, span, unknown,
};
use crate::tree::Node;

impl Lowering<'_, TypeScript> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> Expr {
        self.guarded(node, |this| match node.kind() {
            "identifier" | "member_expression"
                if matches!(this.text(node), "exports" | "module.exports") =>
            {
                this.state.has_common_exports = true;
                Kind::Name(DEFAULT.into())
            }
            "null" | "undefined" => Kind::Null,
            "identifier"
            | "type_identifier"
            | "this"
            | "shorthand_property_identifier"
            | "shorthand_property_identifier_pattern" => this.name(node).kind,
            "super" => Kind::Call(Box::new(Kind::Builtin("super").at(node)), Vec::new()),
            "meta_property" => Kind::Builtin("import.meta"),
            "import" => Kind::Builtin("require"),
            "true" | "false" => Kind::Boolean(node.kind() == "true"),
            "number" => this.number(node),
            "string" | "template_string" => this.string(node, false),
            "member_expression" => {
                member(this.field(node, "object"), this.text_of(node, "property"))
            }
            "subscript_expression" => {
                Kind::Index(Box::new([this.field(node, "object"), this.field(node, "index")]))
            }
            "call_expression" | "new_expression" => this.call(node),
            "array" | "array_pattern" => Kind::List(this.array_items(node)),
            "object" | "object_pattern" => {
                Kind::Map(parts(node).map(|it| this.property(it)).collect())
            }
            "arrow_function"
            | "function_expression"
            | "function_declaration"
            | "generator_function"
            | "generator_function_declaration"
            | "method_definition" => Kind::Function(Box::new(this.function(node))),
            "class" | "class_declaration" | "abstract_class_declaration" => {
                Kind::Class(Box::new(this.class(node)))
            }
            "enum_declaration" => this.enumeration(node),
            "parenthesized_expression"
            | "await_expression"
            | "non_null_expression"
            | "satisfies_expression"
            | "computed_property_name" => this.only_part(node).kind,
            "as_expression" => {
                let annotation = parts(node).nth(1).map(|it| this.annotation(it));
                this.only_part(node).declared_as(annotation).kind
            }
            "binary_expression" => {
                let (left, right) = (this.field(node, "left"), this.field(node, "right"));
                operation(this.text_of(node, "operator"), left, right)
            }
            "unary_expression" if this.text_of(node, "operator") == "!" => {
                Kind::Not(Box::new(this.field(node, "argument")))
            }
            "ternary_expression" => Kind::If(Box::new(
                ["condition", "consequence", "alternative"].map(|it| this.field(node, it)),
            )),
            "assignment_pattern" | "object_assignment_pattern" => {
                binary(Operator::Or, this.field(node, "left"), this.field(node, "right"))
            }
            "assignment_expression" | "augmented_assignment_expression" => {
                let (target, mut value) = (this.field(node, "left"), this.field(node, "right"));
                if let Some(operator) = this.text_of(node, "operator").strip_suffix('=') {
                    value = operation(operator, this.field(node, "left"), value).at(node);
                }
                this.assign(target, value)
            }
            "update_expression" => {
                let target = this.field(node, "argument");
                this.assign(target, unknown(node))
            }
            "regex" => {
                let parts =
                    ["pattern", "flags"].map(|it| Kind::Constant(this.text_of(node, it).into()));
                call_builtin("RegExp", span(node), parts.map(|it| it.at(node)))
            }
            "type_arguments" => Kind::Opaque(Vec::new()),
            _ => Kind::Opaque(parts(node).map(|it| this.expression(it)).collect()),
        })
    }

    fn call(&mut self, node: Node<'_>) -> Kind {
        let function =
            node.child_by_field_name("function").or(node.child_by_field_name("constructor"));
        let Some(function) = function else { return Kind::Damaged };
        let (written, list) = (self.text(function), node.child_by_field_name("arguments"));
        let arguments: Vec<Item> = match list {
            Some(text) if text.kind() == "template_string" && written == "String.raw" => {
                return self.string(text, true);
            }
            Some(list) if list.kind() == "template_string" => {
                vec![Item::Plain(self.expression(list))]
            }
            Some(list) if list.children().any(|it| it.is_error()) => {
                return self.expression(list).kind;
            }
            _ => list.into_iter().flat_map(parts).map(|it| self.item(it)).collect(),
        };
        if let ("require" | "import", [Item::Plain(Expr { kind: Kind::Text(path), .. })]) =
            (written, &arguments[..])
        {
            return Kind::Import(path.text(self.file()).into());
        }
        let call = Kind::Call(Box::new(self.expression(function)), arguments).at(node);
        // What a schema parses has the type that the schema describes.
        let is_parse = matches!(self.text_of(function, "property"), "parse" | "parseAsync");
        let schema = function
            .child_by_field_name("object")
            .filter(|it| is_parse && it.kind() == "identifier");
        call.declared_as(schema.map(|it| Annotation { span: span(it), class: None })).kind
    }

    /// A hole, as in `[, value]`, keeps its place.
    fn array_items(&mut self, node: Node<'_>) -> Vec<Item> {
        let (mut items, mut commas) = (Vec::new(), 0);
        for child in node.children() {
            commas += usize::from(child.kind() == ",");
            if child.is_named() && child.kind() != "comment" {
                items.resize_with(items.len().max(commas), || Item::Plain(Kind::Null.at(child)));
                items.push(self.item(child));
            }
        }
        items
    }

    fn item(&mut self, node: Node<'_>) -> Item {
        match node.kind() {
            "spread_element" | "rest_pattern" => Item::Spread(self.only_part(node)),
            _ => Item::Plain(self.expression(node)),
        }
    }

    fn property(&mut self, node: Node<'_>) -> Item {
        let (key, mut value) = match node.kind() {
            "spread_element" | "rest_pattern" => return Item::SpreadKeys(self.only_part(node)),
            "pair" | "pair_pattern" => (node.child_by_field_name("key"), self.field(node, "value")),
            "object_assignment_pattern" => {
                (node.child_by_field_name("left"), self.expression(node))
            }
            "method_definition" => (node.child_by_field_name("name"), self.expression(node)),
            _ => (Some(node), self.expression(node)),
        };
        let key = key.map_or(unknown(node), |key| self.property_name(key));
        if let Kind::Constant(name) = &key.kind {
            value.give_name(name);
        }
        Item::Keyed(key, value)
    }

    pub(super) fn property_name(&mut self, node: Node<'_>) -> Expr {
        if node.kind().contains("identifier") { self.key(node) } else { self.expression(node) }
    }

    fn string(&mut self, node: Node<'_>, is_raw: bool) -> Kind {
        let quote = self.text(node).chars().next().unwrap_or('"');
        let quoting = Quoting { is_raw, ..Quoting::new(Language::TypeScript, quote) };
        let (mut pieces, mut start) = (Vec::new(), node.start_byte() + 1);
        for hole in parts(node).filter(|it| it.kind() == "template_substitution") {
            pieces.extend([
                literal(Span::new(start, hole.start_byte()), quoting),
                self.only_part(hole),
            ]);
            start = hole.end_byte();
        }
        pieces.push(literal(Span::new(start, (node.end_byte() - 1).max(start)), quoting));
        joined(pieces)
    }
}
