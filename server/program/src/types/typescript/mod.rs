//! Reads TypeScript types.

mod members;
mod modules;
mod operators;
mod outline;
mod zod;

use std::path::Path;
use std::sync::Arc;

use base::types::Type;
use serde_json::Value;

use self::modules::{Item, Meaning};
use self::zod::Side;
use super::file::{File, TreeLanguage, children};
use super::reader::Reader;
use super::shape::{Object, Shape};
use super::{Cause, tuple};
use crate::code::Language;
use crate::tree::{self, Grammar, Node};

pub(super) const LANGUAGE: TreeLanguage = TreeLanguage {
    language: Language::TypeScript,
    extensions: &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
    grammar,
    is_code,
    builtins: &[
        ("string", Type::STRING),
        ("number", Type::NUMBER),
        ("boolean", Type::BOOLEAN),
        ("any", Type::UNKNOWN),
        ("unknown", Type::UNKNOWN),
    ],
    declared: outline::declared,
    read,
    written,
};

/// Where a type is written.
#[derive(Clone, Copy)]
struct Scope<'a> {
    file: &'a Arc<File>,
    /// The type parameters, with their arguments.
    generics: &'a [(&'a str, Shape)],
}

fn grammar(path: &Path) -> &'static Grammar {
    match path.extension().is_some_and(|it| it == "tsx") || is_javascript(path) {
        true => &tree::TSX,
        false => &tree::TYPESCRIPT,
    }
}

fn is_javascript(path: &Path) -> bool {
    matches!(path.extension().and_then(|it| it.to_str()), Some("js" | "jsx" | "mjs" | "cjs"))
}

fn read(reader: &mut Reader<'_>, file: &Arc<File>, name: &str) -> Option<Shape> {
    let find = |reader: &Reader<'_>, meaning| {
        let found = modules::resolve(reader, file, file.root(), name, meaning);
        found.or_else(|| modules::exported(reader, file, name, meaning))
    };
    if let Some(item) = find(reader, Meaning::Type) {
        return Some(with_any_arguments(reader, &item));
    }
    match find(reader, Meaning::Value) {
        Some(item) => Some(zod::declared(reader, &item, Side::Output)),
        None => file.may_hide(name).then_some(Shape::UNKNOWN),
    }
}

fn written(reader: &mut Reader<'_>, file: &Arc<File>, mut node: Node<'_>) -> Shape {
    if node.field_name() == "name"
        && let Some(owner) =
            node.parent().filter(|it| it.kind() == "class" || it.kind().ends_with("_declaration"))
    {
        let item = modules::resolve(reader, file, owner, file.text(node), Meaning::Type);
        let item =
            item.filter(|it| Arc::ptr_eq(&it.file, file) && it.nodes().any(|it| it == owner));
        return item.map_or(Shape::UNKNOWN, |it| with_any_arguments(reader, &it));
    }
    if matches!(node.kind(), "identifier" | "shorthand_property_identifier" | "member_expression") {
        return zod::schema(reader, file, node, Side::Output);
    }
    while let Some(inner) = awaited(reader, file, node) {
        node = inner;
    }
    shape(reader, Scope { file, generics: &[] }, node)
}

/// The type in an annotation, or that of a promise's value.
fn awaited<'t>(reader: &Reader<'_>, file: &Arc<File>, node: Node<'t>) -> Option<Node<'t>> {
    match (node.kind(), file.text_of(node, "name")) {
        ("type_annotation", _) => code_in(node).pop(),
        ("generic_type", name @ ("Promise" | "PromiseLike" | "Awaited")) => {
            let is_global = !modules::imports(file, name)
                && modules::resolve(reader, file, node, name, Meaning::Type).is_none();
            parts(node, "type_arguments").pop().filter(|_| is_global)
        }
        _ => None,
    }
}

/// The program may pass any arguments, whatever the defaults are.
fn with_any_arguments(reader: &mut Reader<'_>, item: &Item) -> Shape {
    let count = item.nodes().next().map_or(0, |node| parts(node, "type_parameters").len());
    declaration(reader, item, vec![Shape::UNKNOWN; count])
}

fn declaration(reader: &mut Reader<'_>, item: &Item, arguments: Vec<Shape>) -> Shape {
    let file = &item.file;
    let plain = item.nodes().next().filter(|it| parts(*it, "type_parameters").is_empty());
    if let Some(shape) = plain.and_then(|node| reader.cached(file, node)) {
        return shape;
    }
    reader.instantiate(file, &item.key(), arguments, |reader, arguments| {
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
    if let Some(shape) = zod::inferred(reader, file, node, &arguments) {
        return shape;
    }
    let arguments: Vec<Shape> = arguments.into_iter().map(|it| shape(reader, scope, it)).collect();
    if let Some(item) = modules::resolve(reader, file, node, name, Meaning::Type) {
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
