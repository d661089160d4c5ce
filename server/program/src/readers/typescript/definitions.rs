//! Reads the functions, classes, enums and annotations of TypeScript and JavaScript.

use super::TypeScript;
use crate::code::{Annotation, Class, Expr, Function, Item, Kind, Member, Parameter, Role, Takes};
use crate::readers::lowering::{Lowering, has_token, member, parts, span, unknown};
use crate::tree::Node;

const THIS: &str = "this";

impl Lowering<'_, TypeScript> {
    pub(super) fn function(&mut self, node: Node<'_>) -> Function {
        let name = self.text_of(node, "name");
        let written = node.child_by_field_name("parameters").into_iter().flat_map(parts);
        // `this: T` only declares a type.
        let written: Vec<Node<'_>> =
            written.filter(|it| self.text_of(*it, "pattern") != THIS).collect();
        let mut parameters: Vec<Parameter> = written.iter().map(|it| self.parameter(*it)).collect();
        parameters.extend(
            node.child_by_field_name("parameter").map(|it| Parameter::new(self.name(it), None)),
        );

        let body = self.inside_function(|this| match node.child_by_field_name("body") {
            Some(body) if body.kind() == "statement_block" => {
                let mut steps: Vec<Expr> =
                    written.iter().filter_map(|it| this.parameter_property(*it)).collect();
                steps.push(this.body(body));
                steps.push(if node.kind().starts_with("generator") {
                    unknown(node)
                } else {
                    Kind::Null.at(node)
                });
                Kind::Block(steps).at(body)
            }
            _ => this.field(node, "body"),
        });
        let role = match name {
            _ if node.kind() != "method_definition" => Role::Plain,
            _ if has_token(node, "static") => Role::Static,
            _ if has_token(node, "get") => Role::Getter,
            "constructor" => Role::Constructor,
            _ => Role::Method,
        };
        Function {
            role,
            receiver: (node.kind() != "arrow_function").then(|| THIS.into()),
            returns: self.annotation_in(node, "return_type"),
            ..Function::new(name, node, parameters, body)
        }
    }

    fn parameter(&mut self, node: Node<'_>) -> Parameter {
        let rest = node.child_by_field_name("pattern").filter(|it| it.kind() == "rest_pattern");
        if let Some(rest) = rest {
            return Parameter { takes: Takes::Rest, ..Parameter::new(self.only_part(rest), None) };
        }
        let default = node.child_by_field_name("value").map(|it| self.expression(it));
        Parameter {
            default,
            ..Parameter::new(self.field(node, "pattern"), self.annotation_in(node, "type"))
        }
    }

    /// `constructor(private folder: string)` also assigns `this.folder`.
    fn parameter_property(&mut self, node: Node<'_>) -> Option<Expr> {
        let is_property = has_token(node, "accessibility_modifier") || has_token(node, "readonly");
        let name = node.child_by_field_name("pattern").filter(|_| is_property)?;
        let target = member(Kind::Name(THIS.into()).at(node), self.text(name)).at(node);
        Some(self.assign(target, self.name(name)).at(node))
    }

    pub(super) fn class(&mut self, node: Node<'_>) -> Class {
        let heritage = parts(node).filter(|it| it.kind() == "class_heritage").flat_map(parts);
        let bases = heritage
            .filter(|it| it.kind() == "extends_clause")
            .map(|it| self.field(it, "value"))
            .collect();
        let body = node.child_by_field_name("body").into_iter().flat_map(parts);
        let members = body.filter_map(|it| self.class_member(it)).collect();
        let at = span(node.child_by_field_name("name").unwrap_or(node));
        Class { name: self.text_of(node, "name").into(), span: at, bases, members }
    }

    fn class_member(&mut self, node: Node<'_>) -> Option<Member> {
        let name = self.text_of(node, "name").into();
        let mut value = match node.kind() {
            "method_definition" if !has_token(node, "set") => Some(self.expression(node)),
            "public_field_definition" => {
                node.child_by_field_name("value").map(|it| self.expression(it))
            }
            _ => return None,
        };
        // An arrow function in a field sees the instance as a method does.
        if let Some(Expr { kind: Kind::Function(function), .. }) = &mut value
            && function.role == Role::Plain
        {
            function.role = if has_token(node, "static") { Role::Static } else { Role::Method };
            (function.name, function.receiver) = (Clone::clone(&name), Some(THIS.into()));
        }
        Some(Member { name, value, annotation: self.annotation_in(node, "type") })
    }

    /// An enum is an object of its members.
    pub(super) fn enumeration(&mut self, node: Node<'_>) -> Kind {
        let members = node.child_by_field_name("body").into_iter().flat_map(parts);
        let entry = |it: Node<'_>| {
            Item::Keyed(
                self.property_name(it.child_by_field_name("name").unwrap_or(it)),
                self.field(it, "value"),
            )
        };
        Kind::Map(members.map(entry).collect())
    }

    pub(super) fn annotation_in(&mut self, node: Node<'_>, field: &str) -> Option<Annotation> {
        let written =
            node.child_by_field_name(field).filter(|it| it.kind() == "type_annotation")?;
        Some(self.annotation(parts(written).next()?))
    }

    pub(super) fn annotation(&mut self, node: Node<'_>) -> Annotation {
        let mut named = node;
        loop {
            let inner = match named.kind() {
                "union_type" | "parenthesized_type" => {
                    parts(named).find(|it| it.kind() != "literal_type")
                }
                "generic_type" if self.text_of(named, "name") == "Promise" => {
                    parts(named).last().and_then(|it| parts(it).next())
                }
                "generic_type" => named.child_by_field_name("name"),
                _ => None,
            };
            let Some(inner) = inner else { break };
            named = inner;
        }
        Annotation {
            span: span(node),
            class: (named.kind() == "type_identifier").then(|| self.name(named)),
        }
    }
}
