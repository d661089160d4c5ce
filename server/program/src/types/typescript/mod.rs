//! Reads TypeScript types.

mod members;
mod modules;
mod operators;

use std::path::Path;
use std::sync::Arc;

use base::types::Type;
use serde_json::Value;

use self::modules::Item;
use super::reader::{File, Reader, children};
use super::shape::{Object, Shape};
use super::{Cause, Language, tuple};
use crate::tree::{self, Grammar, Node};

pub(super) const LANGUAGE: Language = Language {
    extensions: &["ts", "tsx", "mts", "cts"],
    grammar,
    is_code,
    declared: modules::declared,
    read,
};

/// Where a type is written.
#[derive(Clone, Copy)]
struct Scope<'a> {
    file: &'a Arc<File>,
    /// The type parameters, with their arguments.
    generics: &'a [(&'a str, Shape)],
}

fn grammar(path: &Path) -> &'static Grammar {
    match path.extension().is_some_and(|it| it == "tsx") {
        true => &tree::TSX,
        false => &tree::TYPESCRIPT,
    }
}

fn read(reader: &mut Reader<'_>, file: &Arc<File>, name: &str) -> Option<Shape> {
    let found = modules::resolve(reader, file, name);
    let Some(item) = found.or_else(|| modules::exported(reader, file, name)) else {
        return file.may_hide(name).then_some(Shape::UNKNOWN);
    };
    // The program may pass any arguments, whatever the defaults are.
    let count = item.nodes().next().map_or(0, |node| parts(node, "type_parameters").len());
    Some(declaration(reader, &item, vec![Shape::UNKNOWN; count]))
}

fn declaration(reader: &mut Reader<'_>, item: &Item, arguments: Vec<Shape>) -> Shape {
    let file = &item.file;
    reader.instantiate(file, &item.name, arguments, |reader, arguments| {
        let is_damaged = item.has_stray_code || item.nodes().any(|node| node.has_error());
        let (mut object, mut values) = (Object::default(), Vec::new());
        for node in item.nodes() {
            let generics = generics(reader, file, node, arguments);
            let scope = Scope { file, generics: &generics };
            match node.kind() {
                "type_alias_declaration" => match node.child_by_field_name("value") {
                    Some(body) if body.kind() == "object_type" && !is_mapped(body) => {
                        members::add(reader, scope, body, &mut object);
                    }
                    Some(value) if !is_damaged => return shape(reader, scope, value),
                    _ => return Shape::UNKNOWN,
                },
                "enum_declaration" if is_damaged => return Shape::UNKNOWN,
                "enum_declaration" => values.extend(enum_values(file, node)),
                _ => members::add_declaration(reader, scope, node, &mut object),
            }
        }
        if is_damaged {
            object.members.iter_mut().for_each(|member| member.shape = Shape::UNKNOWN);
            object.rest = Some(Shape::UNKNOWN);
        }
        if values.is_empty() { finished(object) } else { Type::any_of(values).into() }
    })
}

fn generics<'f>(
    reader: &mut Reader<'_>,
    file: &'f Arc<File>,
    declaration: Node<'_>,
    arguments: &[Shape],
) -> Vec<(&'f str, Shape)> {
    let mut generics = Vec::new();
    for (index, parameter) in parts(declaration, "type_parameters").into_iter().enumerate() {
        let default = || {
            let written = parameter.child_by_field_name("value");
            written
                .map_or(Shape::UNKNOWN, |it| shape(reader, Scope { file, generics: &generics }, it))
        };
        let argument = arguments.get(index).cloned().unwrap_or_else(default);
        generics.push((file.text_of(parameter, "name"), argument));
    }
    generics
}

fn shape(reader: &mut Reader<'_>, scope: Scope<'_>, node: Node<'_>) -> Shape {
    let file = scope.file;
    let each = |reader: &mut Reader<'_>, nodes: Vec<Node<'_>>| -> Vec<Shape> {
        nodes.into_iter().map(|node| shape(reader, scope, node)).collect()
    };
    let inner = |reader: &mut Reader<'_>| {
        code_in(node).pop().map_or(Shape::UNKNOWN, |inner| shape(reader, scope, inner))
    };
    let read = |reader: &mut Reader<'_>| match node.kind() {
        "predefined_type" | "literal_type" => scalar(file, node).into(),
        "template_literal_type" => Type::STRING.into(),
        "type_identifier" | "nested_type_identifier" => named(reader, scope, node, Vec::new()),
        "generic_type" => {
            let name = node.child_by_field_name("name").unwrap_or(node);
            named(reader, scope, name, parts(node, "type_arguments"))
        }
        "type_annotation" | "default_type" | "parenthesized_type" | "readonly_type"
        | "optional_type" => inner(reader),
        // A labelled element of a tuple.
        "required_parameter" | "optional_parameter" if !file.text(node).starts_with("...") => {
            inner(reader)
        }
        "rest_type" | "required_parameter" => match inner(reader) {
            Shape::List(item) => Shape::clone(&item),
            _ => reader.unresolved(file.at(node)),
        },
        "array_type" => Shape::list(inner(reader)),
        "tuple_type" if code_in(node).into_iter().all(|part| is_one_item(file, part)) => {
            tuple(each(reader, code_in(node)))
        }
        "tuple_type" => Shape::list(Shape::AnyOf(each(reader, code_in(node)).into())),
        "union_type" => Shape::AnyOf(each(reader, operands(node)).into()),
        "intersection_type" => {
            Shape::derived(each(reader, operands(node)), operators::intersection)
        }
        "object_type" if !is_mapped(node) => {
            let mut object = Object::default();
            members::add(reader, scope, node, &mut object);
            finished(object)
        }
        "function_type" | "constructor_type" => Shape::UNKNOWN,
        _ => reader.unresolved(file.at(node)),
    };
    reader.nested(read).unwrap_or(Shape::UNKNOWN)
}

fn named(
    reader: &mut Reader<'_>,
    scope: Scope<'_>,
    node: Node<'_>,
    arguments: Vec<Node<'_>>,
) -> Shape {
    let (file, name) = (scope.file, scope.file.text(node));
    if let Some((_, argument)) = scope.generics.iter().find(|(it, _)| *it == name) {
        return argument.clone();
    }
    let arguments: Vec<Shape> = arguments.into_iter().map(|it| shape(reader, scope, it)).collect();
    if let Some(item) = modules::resolve(reader, file, name) {
        return declaration(reader, &item, arguments);
    }
    let global = operators::global(name, arguments).filter(|_| !modules::imports(file, name));
    global.unwrap_or_else(|| {
        let mistake = modules::missing_module(reader, file, name)
            .map(|module| format!("there is no module `{module}`"));
        reader.give_up(file.at(node), mistake.map_or(Cause::Unknown, Cause::Mistake))
    })
}

/// Whether a part of a tuple is neither optional nor the rest.
fn is_one_item(file: &File, part: Node<'_>) -> bool {
    !part.kind().starts_with("optional_") && !file.text(part).starts_with("...")
}

/// `{}` admits every value.
fn finished(object: Object) -> Shape {
    let is_empty = object.members.is_empty() && object.bases.is_empty() && object.rest.is_none();
    if is_empty { Shape::UNKNOWN } else { object.into() }
}

/// The type of a keyword or a literal.
fn scalar(file: &File, node: Node<'_>) -> Type {
    match file.text(node) {
        "string" => Type::STRING,
        "number" => Type::NUMBER,
        "bigint" => Type::INTEGER,
        "boolean" | "true" | "false" => Type::BOOLEAN,
        // They add nothing to a union.
        "null" | "undefined" | "void" | "never" => Type::NULL,
        text if text.starts_with(['"', '\'']) => {
            unquoted(text).map_or(Type::STRING, |text| Type::one_of([text]))
        }
        text if text.starts_with(|it: char| it.is_ascii_digit() || it == '-') => {
            text.parse().map_or(Type::NUMBER, |number| Type::one_of([Value::Number(number)]))
        }
        _ => Type::UNKNOWN,
    }
}

fn enum_values(file: &File, declaration: Node<'_>) -> impl Iterator<Item = Type> {
    let value = |member: Node<'_>| member.child_by_field_name("value").map(|it| scalar(file, it));
    parts(declaration, "body").into_iter().map(move |member| value(member).unwrap_or(Type::INTEGER))
}

/// The operands of `A | B | C`, which the grammar nests as deep as the chain is long.
fn operands(chain: Node<'_>) -> Vec<Node<'_>> {
    let (mut operands, mut pending) = (Vec::new(), vec![chain]);
    while let Some(node) = pending.pop() {
        match node.kind() == chain.kind() {
            true => pending.extend(code_in(node).into_iter().rev()),
            false => operands.push(node),
        }
    }
    operands
}

/// Whether it is like `{ [K in Keys]: T }`.
fn is_mapped(object: Node<'_>) -> bool {
    let first = code_in(object).into_iter().next();
    first.is_some_and(|it| children(it).iter().any(|it| it.kind() == "mapped_type_clause"))
}

/// The text in a string literal that has no escapes.
fn unquoted(literal: &str) -> Option<&str> {
    literal.strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']).filter(|it| !it.contains('\\'))
}

/// The items of the list in `field`.
fn parts<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(field).map(code_in).unwrap_or_default()
}

fn code_in(node: Node<'_>) -> Vec<Node<'_>> {
    children(node).into_iter().filter(|it| it.kind() != "comment").collect()
}

/// Whether a keyword or a sign is directly in `node`.
fn has_token(node: Node<'_>, token: &str) -> bool {
    node.children().any(|it| !it.is_named() && it.kind() == token)
}

/// The block of a namespace is no such code, since it declares types.
fn is_code(node: Node<'_>) -> bool {
    let is_function =
        |it: Node<'_>| it.kind().contains("function") || it.kind() == "method_definition";
    node.kind() == "statement_block" && node.parent().is_some_and(is_function)
}
