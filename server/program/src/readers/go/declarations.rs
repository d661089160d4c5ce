//! Reads Go's declarations.

use super::Go;
use crate::code::{Annotation, Class, Expr, Function, Kind, Member, Parameter, Role, Takes};
use crate::readers::lowering::{Lowering, call_builtin, member, parts, span, unknown};
use crate::tree::Node;

impl<'s> Lowering<'s, Go> {
    pub(super) fn declarations(&mut self, root: Node<'_>) -> Vec<Expr> {
        let (mut body, mut embedded) = (Vec::new(), None);
        for node in root.named_children() {
            match node.kind() {
                "comment" => {
                    embedded = self.embed_patterns(node).or(embedded);
                    continue;
                }
                "import_declaration" => body.extend(specs(node).filter_map(|it| self.import(it))),
                "var_declaration" | "const_declaration" => {
                    body.extend(self.variables(node, embedded))
                }
                "function_declaration" => {
                    let (name, function) = (self.field(node, "name"), self.expression(node));
                    body.push(self.declare(name, function).at(node));
                }
                "method_declaration" => self.method(node),
                _ => body.push(self.statement(node)),
            }
            embedded = None;
        }
        body
    }

    fn embed_patterns(&self, comment: Node<'_>) -> Option<&'s str> {
        self.text(comment).strip_prefix("//go:embed ").map(str::trim)
    }

    fn import(&mut self, spec: Node<'_>) -> Option<Expr> {
        let path = self.text(spec.child_by_field_name("path")?).trim_matches(['"', '`']);
        let module = Kind::Import(path.into()).at(spec);
        let is_version =
            |it: &&str| it.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
        let name = match self.text_of(spec, "name") {
            "." => return Some(Kind::ImportAll(Box::new(module)).at(spec)),
            "" => path.rsplit('/').find(|it| !is_version(it))?,
            alias => alias,
        };
        Some(self.declare(Kind::Name(name.into()).at(spec), module).at(spec))
    }

    /// `embedded` is what a `go:embed` line above the declaration names.
    pub(super) fn variables(&mut self, node: Node<'_>, mut embedded: Option<&'s str>) -> Vec<Expr> {
        let mut steps = Vec::new();
        for spec in specs(node) {
            if spec.is_extra() {
                embedded = self.embed_patterns(spec).or(embedded);
                continue;
            }
            let mut values = self.list(spec, "value").into_iter();
            for name in spec.children_by_field_name("name").filter(Node::is_named) {
                let mut value = match embedded.take() {
                    Some(_) if self.text_of(spec, "type").ends_with("FS") => {
                        Kind::Builtin("embed.files").at(spec)
                    }
                    Some(path) => {
                        let path = Kind::Constant(path.trim_matches(['"', '`']).into()).at(spec);
                        call_builtin("embed.file", span(spec), [path]).at(spec)
                    }
                    None => values
                        .next()
                        .unwrap_or(unknown(spec))
                        .declared_as(self.annotation_in(spec, "type")),
                };
                if self.is_at_top() {
                    value = Kind::Lazy(Box::new(value)).at(spec);
                }
                steps.push(self.declare(self.name(name), value).at(spec));
            }
        }
        steps
    }

    /// A struct is a class. Any other type converts what it is called with.
    pub(super) fn types(&mut self, node: Node<'_>) -> Vec<Expr> {
        let declaration = |spec: Node<'_>| {
            let name = self.field(spec, "name");
            let value = match spec.child_by_field_name("type") {
                Some(written) if written.kind() == "struct_type" => {
                    Kind::Class(Box::new(self.structure(spec, written)))
                }
                _ => Kind::Builtin("conversion"),
            };
            self.declare(name, value.at(spec)).at(spec)
        };
        parts(node).map(declaration).collect()
    }

    fn structure(&mut self, spec: Node<'_>, written: Node<'_>) -> Class {
        let (mut bases, mut members) = (Vec::new(), Vec::new());
        for field in parts(written).flat_map(parts) {
            let names: Vec<Node<'_>> =
                field.children_by_field_name("name").filter(Node::is_named).collect();
            if names.is_empty() {
                bases.extend(self.annotation_in(field, "type").and_then(|it| it.class));
            }
            for name in names {
                members.push(Member {
                    name: self.text(name).into(),
                    value: None,
                    annotation: self.annotation_in(field, "type"),
                });
            }
        }
        let at = span(spec.child_by_field_name("name").unwrap_or(spec));
        Class { name: self.text_of(spec, "name").into(), span: at, bases, members }
    }

    fn method(&mut self, node: Node<'_>) {
        let Some(receiver) = node.child_by_field_name("receiver").and_then(|it| parts(it).next())
        else {
            return;
        };
        let owner =
            self.annotation_in(receiver, "type").and_then(|it| it.class?.last_name().cloned());
        let receiver = Some(self.text_of(receiver, "name").into());
        let function = Function { role: Role::Method, receiver, ..self.function(node) };
        self.detached.extend(owner.map(|owner| (owner, Member::method(function))));
    }

    pub(super) fn function(&mut self, node: Node<'_>) -> Function {
        let mut parameters = Vec::new();
        for written in node.child_by_field_name("parameters").into_iter().flat_map(parts) {
            let names: Vec<Node<'_>> =
                written.children_by_field_name("name").filter(Node::is_named).collect();
            let is_rest = written.kind().starts_with("variadic");
            parameters.extend(names.is_empty().then(|| Parameter::new(unknown(written), None)));
            for name in names {
                let annotation = self.annotation_in(written, "type").filter(|_| !is_rest);
                let takes = if is_rest { Takes::Rest } else { Takes::One };
                parameters.push(Parameter { takes, ..Parameter::new(self.name(name), annotation) });
            }
        }
        let result = node.child_by_field_name("result");
        let first =
            result.filter(|it| it.kind() == "parameter_list").and_then(|it| parts(it).next());
        let returns = self
            .annotation_in(first.unwrap_or(node), if first.is_some() { "type" } else { "result" });
        let named = first.and_then(|it| it.child_by_field_name("name"));

        let name = named.map(|it| self.text(it).into());
        let outer = std::mem::replace(&mut self.state.named_result, name);
        let body = self.inside_function(|this| {
            let start = named.map(|it| this.declare(this.name(it), unknown(it)).at(it));
            let body = node.child_by_field_name("body").map(|it| this.body(it));
            Kind::Block(start.into_iter().chain(body).collect()).at(node)
        });
        self.state.named_result = outer;
        Function {
            returns,
            ..Function::new(self.text_of(node, "name"), node, parameters, body.without_value())
        }
    }

    pub(super) fn annotation_in(&mut self, node: Node<'_>, field: &str) -> Option<Annotation> {
        node.child_by_field_name(field).map(|it| self.annotation(it))
    }

    pub(super) fn annotation(&mut self, node: Node<'_>) -> Annotation {
        let mut named = node;
        while let ("pointer_type" | "generic_type", Some(inner)) =
            (named.kind(), parts(named).next())
        {
            named = inner;
        }
        let class = match named.kind() {
            "type_identifier" => Some(self.name(named)),
            "qualified_type" => {
                Some(member(self.field(named, "package"), self.text_of(named, "name")).at(named))
            }
            _ => None,
        };
        Annotation { span: span(node), class }
    }
}

/// What a declaration declares, between parentheses or not, with its comments.
fn specs(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    parts(node).find(|it| it.kind().ends_with("_list")).unwrap_or(node).named_children()
}
