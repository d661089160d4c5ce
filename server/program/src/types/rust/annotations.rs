//! Reads a type that is written anywhere in a file, with what is in scope there.

use std::sync::Arc;

use super::super::file::File;
use super::super::generics::Arguments;
use super::super::reader::Reader;
use super::super::shape::Shape;
use super::Site;
use super::conditions::Build;
use super::index::{Index, segments};
use super::items::type_parameters;
use super::paths::{Module, Resolver, Target};
use crate::tree::Node;

pub(super) fn written(reader: &mut Reader<'_>, file: &Arc<File>, node: Node<'_>) -> Shape {
    let module = &Module { path: file.path().into(), scope: Index::of(file).scope_at(node) };
    let parameters = node.ancestors().flat_map(|it| type_parameters(file, it));
    let arguments = Arguments::bind(parameters, &[]);
    let mut site = Site { file, module, arguments, this: Shape::UNKNOWN, build: Build::default() };
    if file.text(node).contains("Self") {
        site.this = site.ty(reader, self_type(node));
    }
    let mut node = node;
    while let Some(inner) = site.held(reader, node) {
        node = inner;
    }
    site.ty(reader, Some(node))
}

/// The node that says what `Self` is at `node`.
fn self_type(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().find_map(|item| match item.kind() {
        "impl_item" => Some(item.child_by_field_name("type")),
        "struct_item" | "enum_item" => Some(item.child_by_field_name("name")),
        "trait_item" => Some(None),
        _ => None,
    })?
}

impl Site<'_> {
    /// The type behind a reference, or that of a `Result`'s value.
    ///
    /// Only the outermost `Result` is looked through, since serde writes an inner one as an enum.
    fn held<'t>(&self, reader: &Reader<'_>, node: Node<'t>) -> Option<Node<'t>> {
        let head = node.child_by_field_name("type")?;
        if matches!(node.kind(), "reference_type" | "pointer_type") {
            return Some(head);
        }
        let value = first_argument(node)?;
        let is_result =
            match Resolver::new(reader).path(self.module, &segments(self.file.text(head))) {
                Target::Outside(path) => path.last()? == "Result",
                Target::Item(module, item) => {
                    let file = reader.file(&module.path)?;
                    is_alias_of_result(&file, file.node_at(&item.range))?
                }
                Target::Module(_) | Target::Unknown => false,
            };
        is_result.then_some(value)
    }
}

/// Whether the item is like `type Outcome<T> = Result<T, Error>`.
fn is_alias_of_result(file: &File, item: Node<'_>) -> Option<bool> {
    let value = item.child_by_field_name("type")?;
    Some(
        segments(file.text_of(value, "type")).last()? == "Result"
            && type_parameters(file, item).next()? == file.text(first_argument(value)?),
    )
}

fn first_argument(node: Node<'_>) -> Option<Node<'_>> {
    let mut arguments = node.child_by_field_name("type_arguments")?.named_children();
    arguments.find(|it| it.kind() != "lifetime" && !it.is_extra())
}
