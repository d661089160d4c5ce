//! Reads Go types, as `text/template` sees them through reflection.

mod comments;
mod members;
mod package;

use std::sync::Arc;

use tree_sitter::Node;

use self::package::{Item, Package};
use super::Language;
use super::reader::{File, Reader, children};
use super::shape::{Object, Shape};
use crate::limits::MAX_NESTING;
use crate::types::Type;

pub(super) const LANGUAGE: Language = Language {
    extensions: &["go"],
    grammar: |_| tree_sitter_go::LANGUAGE.into(),
    declared: package::declared,
    read,
};

/// Where a type is written.
#[derive(Clone, Copy)]
struct Scope<'a> {
    file: &'a Arc<File>,
    /// The type parameters, with their arguments.
    generics: &'a [(&'a str, Shape)],
}

fn read(reader: &mut Reader<'_>, file: &Arc<File>, name: &str) -> Option<Shape> {
    match Package::of(reader, file).find(reader, file, name) {
        Some(spec) => Some(declaration(reader, &spec, Vec::new())),
        None => file.may_hide(name).then_some(Shape::UNKNOWN),
    }
}

fn declaration(reader: &mut Reader<'_>, spec: &Item, arguments: Vec<Shape>) -> Shape {
    let (file, node) = (&spec.file, spec.node());
    let name = file.text_of(node, "name");
    reader.instantiate(file, name, arguments, |reader, arguments| {
        let Some(written) = node.child_by_field_name("type") else { return Shape::UNKNOWN };
        let parameters = node.child_by_field_name("type_parameters").map(children);
        let parameters = parameters.into_iter().flatten().flat_map(members::names);
        let generics = file.bind(parameters, arguments);
        let scope = Scope { file, generics: &generics };
        let (methods, lacks_some) = Package::of(reader, file).methods(reader, name);

        let mut object = match written.kind() {
            "struct_type" => members::structure(reader, scope, written),
            _ if spec.is_damaged || lacks_some => return Shape::UNKNOWN,
            _ if methods.is_empty() => return shape(reader, scope, written),
            _ if underlying(reader, file, written) == Some(Underlying::Struct) => {
                let bases = vec![shape(reader, scope, written)];
                Object { bases, is_struct: true, ..Object::default() }
            }
            // Only a record can have methods, and no call of them may pass for a mistake.
            _ => {
                return reader
                    .unresolved(file.at(node.child_by_field_name("name").unwrap_or(node)));
            }
        };
        let methods =
            methods.iter().filter_map(|it| members::declared_method(reader, it, arguments));
        object.members.extend(methods);
        if spec.is_damaged || lacks_some {
            object.rest = Some(Shape::UNKNOWN);
        }
        Shape::Embedding(Arc::new(object))
    })
}

fn shape(reader: &mut Reader<'_>, scope: Scope<'_>, node: Node<'_>) -> Shape {
    let file = scope.file;
    let part = |reader: &mut Reader<'_>, part: Option<Node<'_>>| {
        part.map_or(Shape::UNKNOWN, |part| shape(reader, scope, part))
    };
    let read = |reader: &mut Reader<'_>| match node.kind() {
        "type_identifier" | "qualified_type" => named(reader, scope, node, Vec::new()),
        "generic_type" => {
            let written = node.child_by_field_name("type_arguments").map(children);
            let written = written.into_iter().flatten().filter(|it| !it.is_extra());
            let arguments = written.map(|it| shape(reader, scope, it)).collect();
            named(reader, scope, node.child_by_field_name("type").unwrap_or(node), arguments)
        }
        "pointer_type" | "parenthesized_type" | "type_elem" => part(reader, node.named_child(0)),
        // Templates and data treat bytes as text, and as a list too.
        "slice_type" if matches!(file.text_of(node, "element"), "byte" | "uint8") => Shape::UNKNOWN,
        "slice_type" | "array_type" => {
            Shape::list(part(reader, node.child_by_field_name("element")))
        }
        "map_type" if has_string_keys(reader, file, node) => {
            Shape::map(part(reader, node.child_by_field_name("value")))
        }
        "struct_type" => Shape::Embedding(Arc::new(members::structure(reader, scope, node))),
        "interface_type" => members::interface(reader, scope, node),
        // Unlike a method, a function in a field runs only through `call`.
        "function_type" | "channel_type" => Shape::UNKNOWN,
        _ => reader.unresolved(file.at(node)),
    };
    reader.nested(read).unwrap_or(Shape::UNKNOWN)
}

fn named(
    reader: &mut Reader<'_>,
    scope: Scope<'_>,
    node: Node<'_>,
    arguments: Vec<Shape>,
) -> Shape {
    let file = scope.file;
    if let Some((_, argument)) = scope.generics.iter().find(|(it, _)| *it == file.text(node)) {
        return argument.clone();
    }
    if let Some(ty) = standard(file, node) {
        return ty.into();
    }
    match package::resolve(reader, file, node) {
        Some(spec) => declaration(reader, &spec, arguments),
        None => reader.unresolved(file.at(node)),
    }
}

/// The predeclared types and those of package `time`, by the names that the evaluator knows.
fn standard(file: &File, node: Node<'_>) -> Option<Type> {
    if node.kind() == "qualified_type" {
        let ty = match file.text_of(node, "name") {
            "Time" => Type::TIME,
            name @ ("Duration" | "Month" | "Weekday") => {
                Type::INTEGER.named(&format!("time.{name}"))
            }
            _ => return None,
        };
        return package::imports_as(file, "time", file.text_of(node, "package")).then_some(ty);
    }
    Some(match file.text(node) {
        "string" => Type::STRING,
        "bool" => Type::BOOLEAN,
        "int" => Type::INTEGER,
        "byte" => Type::INTEGER.named("uint8"),
        "rune" => Type::INTEGER.named("int32"),
        name @ ("int8" | "int16" | "int32" | "int64" | "uint" | "uint8" | "uint16" | "uint32"
        | "uint64") => Type::INTEGER.named(name),
        "float64" => Type::NUMBER,
        "float32" => Type::NUMBER.named("float32"),
        "any" | "error" | "uintptr" | "complex64" | "complex128" => Type::UNKNOWN,
        _ => return None,
    })
}

fn has_string_keys(reader: &Reader<'_>, file: &Arc<File>, map: Node<'_>) -> bool {
    map.child_by_field_name("key").and_then(|key| underlying(reader, file, key))
        == Some(Underlying::String)
}

/// The kinds of type that change how a use of their name is read.
#[derive(PartialEq)]
enum Underlying {
    String,
    Struct,
    Interface,
}

/// Follows a name through aliases and named types.
fn underlying(reader: &Reader<'_>, file: &Arc<File>, node: Node<'_>) -> Option<Underlying> {
    let (mut file, mut range) = (Arc::clone(file), node.byte_range());
    for _ in 0..MAX_NESTING {
        let written = file.node_at(&range);
        let spec = match written.kind() {
            _ if file.text(written) == "string" => return Some(Underlying::String),
            "struct_type" => return Some(Underlying::Struct),
            "interface_type" => return Some(Underlying::Interface),
            "type_identifier" | "qualified_type" => package::resolve(reader, &file, written)?,
            _ => return None,
        };
        range = spec.node().child_by_field_name("type")?.byte_range();
        file = spec.file;
    }
    None
}
