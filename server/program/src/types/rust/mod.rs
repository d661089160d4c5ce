//! Reads Rust types, as serde serialises them.

mod annotations;
mod attributes;
mod conditions;
mod index;
mod items;
mod library;
mod paths;

use std::sync::Arc;

use self::conditions::Build;
use self::index::Index;
use self::paths::{Module, Resolver, Target};
use super::file::{File, TreeLanguage, children};
use super::generics::{Argument, Arguments};
use super::reader::Reader;
use super::shape::Shape;
use super::tuple;
use crate::code::Language;
use crate::tree::{self, Node};

pub(super) const LANGUAGE: TreeLanguage = TreeLanguage {
    language: Language::Rust,
    extensions: &["rs"],
    grammar: |_| &tree::RUST,
    // A block may declare types, so only its other statements go.
    is_code: |node| matches!(node.kind(), "let_declaration" | "expression_statement"),
    builtins: &[],
    declared: |file| Index::new(file).declared(),
    read,
    written: annotations::written,
};

fn read(reader: &mut Reader<'_>, file: &Arc<File>, name: &str) -> Option<Shape> {
    let path: Vec<String> = name.split("::").map(str::to_owned).collect();
    // A context is often declared inside the function that renders it.
    let inner = Index::of(file).scopes_declaring(name);
    for scope in [0].into_iter().chain(inner) {
        let module = Module { path: file.path().into(), scope };
        if let Target::Item(module, item) = Resolver::new(reader).path(&module, &path) {
            return Some(items::read(reader, &module, &item, &[]));
        }
    }
    let is_half_typed =
        file.root().has_error() && file.source.text().contains(&format!("struct {name}"));
    is_half_typed.then_some(Shape::UNKNOWN)
}

/// Where a type is written.
struct Site<'a> {
    file: &'a File,
    module: &'a Module,
    arguments: Arguments,
    /// What `Self` means.
    this: Shape,
    build: Build,
}

impl Site<'_> {
    fn ty(&self, reader: &mut Reader<'_>, node: Option<Node<'_>>) -> Shape {
        let node = node.filter(|node| !node.has_error());
        node.and_then(|node| reader.nested(|reader| self.written(reader, node)))
            .unwrap_or(Shape::UNKNOWN)
    }

    fn written(&self, reader: &mut Reader<'_>, node: Node<'_>) -> Shape {
        match node.kind() {
            "reference_type" => self.ty(reader, node.child_by_field_name("type")),
            "array_type" => Shape::list(self.ty(reader, node.child_by_field_name("element"))),
            "tuple_type" => {
                let parts = children(node).into_iter().filter(|part| !part.is_extra());
                tuple(parts.map(|part| self.ty(reader, Some(part))).collect())
            }
            "unit_type" => Shape::UNKNOWN,
            "generic_type" | "generic_type_with_turbofish" => {
                let list = node.child_by_field_name("type_arguments").map(children);
                let given: Vec<Argument> = (list.into_iter().flatten())
                    .filter(|it| it.kind() != "lifetime" && !it.is_extra())
                    .map(|it| self.arguments.pass(&self.file.at(it), self.ty(reader, Some(it))))
                    .collect();
                self.named(reader, node.child_by_field_name("type").unwrap_or(node), &given)
            }
            "primitive_type"
            | "type_identifier"
            | "scoped_type_identifier"
            | "identifier"
            | "scoped_identifier" => self.named(reader, node, &[]),
            "integer_literal" | "boolean_literal" | "block" => Shape::UNKNOWN,
            _ => reader.unresolved(self.file.at(node)),
        }
    }

    fn named(&self, reader: &mut Reader<'_>, node: Node<'_>, given: &[Argument]) -> Shape {
        let text = self.file.text(node);
        if let Some(argument) = self.arguments.get(text) {
            return argument.shape.clone();
        }
        if text == "Self" {
            return self.this.clone();
        }
        let shape = match Resolver::new(reader).path(self.module, &index::segments(text)) {
            Target::Item(module, item) => Some(items::read(reader, &module, &item, given)),
            Target::Outside(path) => library::shape(&path, given),
            Target::Module(_) | Target::Unknown => None,
        };
        shape.unwrap_or_else(|| reader.unresolved(self.file.at(node)))
    }
}
