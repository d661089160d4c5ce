//! Reads Python's functions, classes and annotations.

use base::source::Span;

use super::Python;
use crate::code::{Annotation, Class, Expr, Function, Kind, Member, Parameter, Role, Takes};
use crate::readers::lowering::{Lowering, parts, span, unknown};
use crate::tree::Node;

impl Lowering<'_, Python> {
    /// The name that a `def` or `class` binds, and its value.
    pub(super) fn definition(&mut self, node: Node<'_>, is_in_class: bool) -> (Expr, Expr) {
        let decorators = parts(node).filter(|it| it.kind() == "decorator");
        let decorators = decorators.map(|it| self.only_part(it)).collect();
        let node = node.child_by_field_name("definition").unwrap_or(node);
        let name = self.field(node, "name");
        let value = self.guarded(node, |this| match node.kind() {
            "class_definition" => Kind::Class(Box::new(this.class(node, name.span))),
            _ => Kind::Function(Box::new(this.function(node, decorators, is_in_class))),
        });
        (name, value)
    }

    fn function(&mut self, node: Node<'_>, decorators: Vec<Expr>, is_in_class: bool) -> Function {
        let name = self.text_of(node, "name");
        let mut parameters = self.parameters(node);
        let outer_names = std::mem::take(&mut self.state.outer_names);
        let body = self.inside_function(|this| this.block(node, "body")).without_value();
        self.state.outer_names = outer_names;

        let has = |names: &[&str]| {
            decorators.iter().filter_map(Expr::last_name).any(|it| names.contains(&&**it))
        };
        let role = match name {
            _ if !is_in_class => Role::Plain,
            _ if has(&["staticmethod", "classmethod"]) => Role::Static,
            _ if has(&["property", "cached_property"]) => Role::Getter,
            "__init__" => Role::Constructor,
            _ => Role::Method,
        };
        let has_receiver = is_in_class
            && !has(&["staticmethod"])
            && parameters.first().is_some_and(|it| it.takes == Takes::One);
        let receiver =
            has_receiver.then(|| parameters.remove(0).target.last_name().cloned()).flatten();
        let returns = node.child_by_field_name("return_type").map(|it| self.annotation(it));
        Function {
            role,
            receiver,
            returns,
            decorators,
            ..Function::new(name, node, parameters, body)
        }
    }

    pub(super) fn parameters(&mut self, function: Node<'_>) -> Vec<Parameter> {
        let (mut parameters, mut usual) = (Vec::new(), Takes::One);
        for node in function.child_by_field_name("parameters").into_iter().flat_map(parts) {
            let written = match node.kind() {
                "typed_parameter" => parts(node).next().unwrap_or(node),
                _ => node.child_by_field_name("name").unwrap_or(node),
            };
            let (takes, target) = match written.kind() {
                "positional_separator" => continue,
                "keyword_separator" => {
                    usual = Takes::OneByName;
                    continue;
                }
                "list_splat_pattern" => {
                    usual = Takes::OneByName;
                    (Takes::Rest, self.only_part(written))
                }
                "dictionary_splat_pattern" => (Takes::RestByName, self.only_part(written)),
                _ => (usual, self.expression(written)),
            };
            // The annotation of `*args` and `**kwargs` is that of each item.
            let annotation = node.child_by_field_name("type").filter(|_| takes == usual);
            let annotation = annotation.map(|it| self.annotation(it));
            let default = node.child_by_field_name("value").map(|it| self.expression(it));
            parameters.push(Parameter { target, takes, default, annotation });
        }
        parameters
    }

    fn class(&mut self, node: Node<'_>, name: Span) -> Class {
        let bases = node.child_by_field_name("superclasses").into_iter().flat_map(parts);
        let bases = bases.filter(|it| it.kind() != "keyword_argument");
        // `Base[T]` is `Base`.
        let bases = bases
            .map(|it| self.expression(it.child_by_field_name("value").unwrap_or(it)))
            .collect();
        let body = node.child_by_field_name("body").into_iter().flat_map(parts);
        let members = body.filter_map(|it| self.class_member(it)).collect();
        Class { name: self.text_of(node, "name").into(), span: name, bases, members }
    }

    fn class_member(&mut self, node: Node<'_>) -> Option<Member> {
        if node.kind().ends_with("_definition") {
            let (name, value) = self.definition(node, true);
            let function = value.as_function();
            let is_accessor =
                |it: &Expr| it.last_name().is_some_and(|it| it == "setter" || it == "deleter");
            if function.is_some_and(|it| it.decorators.iter().any(is_accessor)) {
                return None;
            }
            return Some(Member {
                name: name.last_name()?.clone(),
                value: Some(value),
                annotation: None,
            });
        }
        let assignment = parts(node).next().filter(|it| it.kind() == "assignment")?;
        let value = assignment.child_by_field_name("right").map(|it| self.expression(it));
        let annotation = assignment.child_by_field_name("type").map(|it| self.annotation(it));
        Some(Member { name: self.text_of(assignment, "left").into(), value, annotation })
    }

    pub(super) fn annotation(&mut self, node: Node<'_>) -> Annotation {
        let class = self.guarded(node, |this| this.named_class(node));
        Annotation { span: span(node), class: Some(class) }
    }

    /// Looks through quotes, `Optional`, `Annotated` and `| None`.
    fn named_class(&mut self, node: Node<'_>) -> Kind {
        let inner = match node.kind() {
            "identifier" | "attribute" => return self.expression(node).kind,
            "string" => return Kind::Name(self.text(node).trim_matches(['"', '\'']).into()),
            "type" | "type_parameter" => parts(node).next(),
            "union_type" | "binary_operator" => parts(node).find(|it| self.text(*it) != "None"),
            "generic_type" | "subscript" => {
                let is_wrapper = |it: Node<'_>| {
                    ["Optional", "Annotated"].iter().any(|name| self.text(it).ends_with(name))
                };
                parts(node).nth(usize::from(parts(node).next().is_some_and(is_wrapper)))
            }
            _ => None,
        };
        inner
            .map_or(unknown(node), |inner| self.guarded(inner, |this| this.named_class(inner)))
            .kind
    }
}
