//! The attributes, properties and methods that the body of a class declares.

use std::collections::HashMap;
use std::sync::Arc;

use base::types::{Function, Type};
use ecow::EcoString;
use indexmap::IndexMap;

use super::super::reader::Reader;
use super::super::shape::{Member, Method, Shape};
use super::Site;
use super::nodes::{
    code_children, decorators, keyword, statements, string, subscripted, undecorated, unwrapped,
};
use crate::tree::Node;

impl Site<'_> {
    pub(super) fn members(&self, reader: &mut Reader<'_>, class: Node<'_>) -> Vec<Member> {
        // A comment before the first statement lies outside the body.
        let body = statements(class);
        let mut members: IndexMap<EcoString, Member> = IndexMap::new();
        let mut assigned = Vec::new();
        for (index, node) in body.iter().copied().map(undecorated).enumerate() {
            let found = match node.kind() {
                "assignment" => {
                    let doc = self.description(node).or_else(|| self.doc_around(&body, index));
                    let ty = node.child_by_field_name("type");
                    let (shape, optional) =
                        (self.ty(reader, ty), self.is_optional(reader, class, ty));
                    let member = |it| Member {
                        doc: doc.clone(),
                        optional,
                        ..self.member(it, shape.clone())
                    };
                    targets(node).into_iter().map(member).collect()
                }
                "function_definition" => {
                    assigned.extend(self.assigned_to_self(reader, node));
                    Vec::from_iter(self.function(reader, node))
                }
                "class_definition" => Vec::from_iter(
                    node.child_by_field_name("name").map(|it| self.member(it, Shape::UNKNOWN)),
                ),
                _ => continue,
            };
            members.extend(found.into_iter().map(|it| (it.name.clone(), it)));
        }
        let declared = members.len();
        for member in assigned {
            match members.get_full_mut(&member.name) {
                // Each assignment may give it another type.
                Some((index, _, earlier)) if index >= declared => earlier.shape = Shape::UNKNOWN,
                Some(_) => {}
                None => _ = members.insert(member.name.clone(), member),
            }
        }
        members.into_values().filter(|it| is_visible(&it.name)).collect()
    }

    fn function(&self, reader: &mut Reader<'_>, node: Node<'_>) -> Option<Member> {
        let name = node.child_by_field_name("name")?;
        if !is_visible(self.file.text(name)) {
            return None;
        }
        let (mut is_property, mut is_static, mut is_wrapped) = (false, false, false);
        for decorator in decorators(node) {
            if [".setter", ".deleter"].iter().any(|it| self.file.text(decorator).ends_with(it)) {
                return None;
            }
            match self.library_name(reader, Some(decorator)).as_deref() {
                Some("property" | "cached_property" | "computed_field") => is_property = true,
                Some("staticmethod") => is_static = true,
                Some("classmethod" | "abstractmethod" | "override" | "final") => {}
                _ => is_wrapped = true,
            }
        }
        let first =
            node.child_by_field_name("body").and_then(|it| code_children(it).first().copied());
        let doc = first.and_then(|it| self.docstring(it));
        let returns = self.ty(reader, node.child_by_field_name("return_type"));
        let shape = if is_wrapped {
            Shape::UNKNOWN
        } else if is_property {
            returns
        } else {
            let bare = Function::new(self.file.text(name), doc.as_deref().unwrap_or_default());
            let signature = self.signature(reader, bare, &parameters(node), is_static);
            Shape::Method(Arc::new(Method { signature, returns }))
        };
        Some(Member { doc, ..self.member(name, shape) })
    }

    fn signature(
        &self,
        reader: &mut Reader<'_>,
        mut function: Function,
        parameters: &[Parameter<'_>],
        is_static: bool,
    ) -> Function {
        for (index, Parameter { name, ty, has_default }) in parameters.iter().enumerate() {
            let ty = match self.ty(reader, *ty) {
                Shape::Known(ty) => ty,
                _ => Type::UNKNOWN,
            };
            let text = self.file.text(*name);
            function = match name.kind() {
                "list_splat_pattern" => return function.rest(text.trim_start_matches('*'), ty),
                "identifier" if index == 0 && !is_static => function,
                "identifier" if *has_default => function.may_take(text, ty),
                "identifier" => function.takes(text, ty),
                _ => function,
            };
        }
        function
    }

    fn assigned_to_self(&self, reader: &mut Reader<'_>, function: Node<'_>) -> Vec<Member> {
        let parameters = parameters(function);
        let Some(this) = parameters.first().map(|it| self.file.text(it.name)) else {
            return Vec::new();
        };
        let mut types: HashMap<_, _> =
            parameters.iter().map(|it| (self.file.text(it.name), it.ty)).collect();
        let body = function.child_by_field_name("body").map(statements).unwrap_or_default();
        let mut members = Vec::new();
        for (index, &node) in body.iter().enumerate().filter(|(_, it)| it.kind() == "assignment") {
            let passed = types.get(self.file.text_of(node, "right")).copied().flatten();
            let is_whole =
                node.child_by_field_name("left").is_some_and(|it| it.kind() == "attribute");
            let ty = node.child_by_field_name("type").or(passed.filter(|_| is_whole));
            for target in targets(node) {
                types.remove(self.file.text(target));
                if let Some(name) = target.child_by_field_name("attribute")
                    && self.file.text_of(target, "object") == this
                {
                    let doc = self.doc_around(&body, index);
                    members.push(Member { doc, ..self.member(name, self.ty(reader, ty)) });
                }
            }
        }
        members
    }

    /// From `Field(description=…)`, as the value or inside `Annotated`.
    fn description(&self, assignment: Node<'_>) -> Option<EcoString> {
        let notes = assignment.child_by_field_name("type").map(|it| subscripted(unwrapped(it)).1);
        let calls =
            assignment.child_by_field_name("right").into_iter().chain(notes.unwrap_or_default());
        calls.map(unwrapped).find_map(|it| self.docstring(keyword(self.file, it, "description")?))
    }

    /// The string after a statement, or the comment on its line, or the comments above it.
    fn doc_around(&self, body: &[Node<'_>], index: usize) -> Option<EcoString> {
        let comment = |node: Node<'_>| self.file.text(node).trim_start_matches(['#', ':']).trim();
        let trails = |at: usize| {
            at > 0
                && !self.file.source.text()[body[at - 1].end_byte()..body[at].start_byte()]
                    .contains('\n')
        };
        if let Some(&next) = body.get(index + 1) {
            if next.kind() == "comment" && trails(index + 1) {
                return Some(comment(next).into());
            }
            if let Some(doc) = self.docstring(next) {
                return Some(doc);
            }
        }
        let first = (0..index)
            .rev()
            .take_while(|&at| body[at].kind() == "comment" && !trails(at))
            .last()?;
        Some(Vec::from_iter(body[first..index].iter().map(|&it| comment(it))).join("\n").into())
    }

    fn docstring(&self, node: Node<'_>) -> Option<EcoString> {
        Some(
            Vec::from_iter(string(self.file, node)?.trim().lines().map(str::trim))
                .join("\n")
                .into(),
        )
    }

    fn member(&self, name: Node<'_>, shape: Shape) -> Member {
        Member::new(self.file.text(name), shape, self.at(name))
    }
}

/// Of the special names only `__str__` matters, since it makes an instance fit to print.
fn is_visible(name: &str) -> bool {
    !name.starts_with("__") || name == "__str__"
}

struct Parameter<'t> {
    name: Node<'t>,
    ty: Option<Node<'t>>,
    has_default: bool,
}

fn parameters(function: Node<'_>) -> Vec<Parameter<'_>> {
    let all = function.child_by_field_name("parameters").into_iter().flat_map(code_children);
    all.map(|node| Parameter {
        name: node.named_child(0).filter(|_| node.kind().ends_with("_parameter")).unwrap_or(node),
        ty: node.child_by_field_name("type"),
        has_default: node.child_by_field_name("value").is_some(),
    })
    .collect()
}

/// What is assigned to, in `a = b = …` and `a, b = …` too.
fn targets(assignment: Node<'_>) -> Vec<Node<'_>> {
    let chain = std::iter::successors(Some(assignment), |it| {
        it.child_by_field_name("right").filter(|it| it.kind() == "assignment")
    });
    let mut pending: Vec<_> = chain.filter_map(|it| it.child_by_field_name("left")).collect();
    let mut found = Vec::new();
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" | "attribute" => found.push(node),
            kind if kind.contains("pattern") => pending.extend(code_children(node)),
            _ => {}
        }
    }
    found
}
