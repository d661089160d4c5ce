//! The fields and methods of structs and interfaces.

use std::sync::Arc;

use base::types::{Function, Type};

use super::embedding::Struct;
use super::package::{self, Item};
use super::{Instance, Scope, Underlying, comments, shape, standard, underlying};
use crate::tree::Node;
use crate::types::file::{File, children};
use crate::types::reader::Reader;
use crate::types::shape::{Member, Method, Object, Shape};

pub(super) fn structure(reader: &mut Reader<'_>, scope: Scope<'_>, node: Node<'_>) -> Struct {
    let (file, is_damaged) = (scope.file, node.has_error());
    let mut own = Struct { is_open: is_damaged, ..Struct::default() };
    for field in children(node).into_iter().flat_map(children) {
        let Some(written) = field.child_by_field_name("type") else { continue };
        let mut names = names(field);
        let is_embedded = names.is_empty();
        if is_embedded {
            names.push(bare_name(written));
        }
        names.retain(|name| is_exported(file.text(*name)));
        // A lock gives a template nothing, and should not open the struct.
        if is_embedded && matches!(file.text(written), "sync.Mutex" | "sync.RWMutex")
            || !is_embedded && names.is_empty()
        {
            continue;
        }
        let embeds_pointer = file.text(field).starts_with('*');
        let scope = Scope { is_addressable: scope.is_addressable || embeds_pointer, ..scope };
        let shape = if is_damaged { Shape::UNKNOWN } else { shape(reader, scope, written) };
        let (doc, underlying) = (comments::doc(file, field), underlying(reader, file, written));
        // An interface is nil without data, just as a pointer is.
        let is_pointer = written.kind() == "pointer_type"
            || embeds_pointer
            || underlying == Some(Underlying::Interface);
        own.members.extend(names.into_iter().map(|name| Member {
            doc: doc.clone(),
            is_pointer,
            ..Member::new(file.text(name), shape.clone(), file.at(name))
        }));
        match underlying {
            _ if !is_embedded || is_damaged => {}
            Some(Underlying::Struct) => own.embedded.extend(Instance::at(reader, scope, written)),
            Some(Underlying::Interface) => {
                own.interfaces.push(shape);
                own.is_open = true;
            }
            _ => own.is_open = true,
        }
    }
    own
}

/// A template sees the value inside, which has these methods and perhaps anything else.
pub(super) fn interface(reader: &mut Reader<'_>, scope: Scope<'_>, node: Node<'_>) -> Shape {
    let mut object = Object { rest: Some(Shape::UNKNOWN), is_struct: true, ..Object::default() };
    for element in children(node) {
        match element.kind() {
            "method_elem" => object.members.extend(method(reader, scope, element)),
            "type_elem" => object.bases.push(shape(reader, scope, element)),
            _ => {}
        }
    }
    if node.has_error() || object.members.is_empty() && object.bases.is_empty() {
        return Shape::UNKNOWN;
    }
    object.into()
}

/// Joins a type, a struct of its methods, and a type that only bears its name.
pub(super) fn with_methods(parts: &[Type]) -> Type {
    let [own, methods, name] = parts else { return Type::UNKNOWN };
    if own.is_unknown() || own.as_record().is_some_and(|record| record.is_struct) {
        return Type::UNKNOWN;
    }
    let methods = Type { name: name.name.clone(), ..methods.clone() };
    Type { methods: Some(methods.into()), ..own.clone() }
}

/// A method of `owner`. It has `is_pointer` if it needs a pointer that a template cannot get.
pub(super) fn declared_method(
    reader: &mut Reader<'_>,
    item: &Item,
    owner: &Instance,
) -> Option<Member> {
    let (file, node) = (&item.file, item.node());
    // Each receiver has its own names for the type's arguments.
    let parameters = package::receiver(node)?.child_by_field_name("type_arguments");
    let generics = file.bind(parameters.into_iter().flat_map(children), &owner.arguments);
    let is_addressable = owner.is_addressable;
    let member = method(reader, Scope { file, generics: &generics, is_addressable }, node)?;
    let is_pointer = !is_addressable && package::has_pointer_receiver(file, node);
    Some(Member { is_pointer, ..member })
}

fn method(reader: &mut Reader<'_>, scope: Scope<'_>, node: Node<'_>) -> Option<Member> {
    let file = scope.file;
    let name = node.child_by_field_name("name").filter(|name| is_exported(file.text(*name)))?;
    let doc = comments::doc(file, node);
    let mut signature = Function::new(file.text(name), doc.as_deref().unwrap_or_default());
    for (name, written) in parameters(file, node.child_by_field_name("parameters")?) {
        let ty = written.child_by_field_name("type").and_then(|ty| standard(file, ty));
        signature = match written.kind() {
            "variadic_parameter_declaration" => signature.rest(name, ty.unwrap_or_default()),
            _ => signature.takes(name, ty.unwrap_or_default()),
        };
    }
    let returns = match result(file, node) {
        Some(result) => shape(reader, Scope { is_addressable: false, ..scope }, result),
        None => Type::NULL.into(),
    };
    let shape = Shape::Method(Arc::new(Method { signature, returns }));
    Some(Member { doc, ..Member::new(file.text(name), shape, file.at(name)) })
}

/// The result that a template gets. It can call only what gives one value, or that and an error.
fn result<'t>(file: &File, method: Node<'t>) -> Option<Node<'t>> {
    let result = method.child_by_field_name("result")?;
    if result.kind() != "parameter_list" {
        return Some(result);
    }
    match parameters(file, result)[..] {
        [(_, value)] => value.child_by_field_name("type"),
        [(_, value), (_, error)] if file.text_of(error, "type") == "error" => {
            value.child_by_field_name("type")
        }
        _ => None,
    }
}

/// Each parameter's name and declaration, which `a, b int` share.
fn parameters<'f, 't>(file: &'f File, list: Node<'t>) -> Vec<(&'f str, Node<'t>)> {
    let mut parameters = Vec::new();
    for declaration in children(list).into_iter().filter(|it| !it.is_extra()) {
        let names = names(declaration);
        parameters.extend(names.is_empty().then_some(("_", declaration)));
        parameters.extend(names.into_iter().map(|name| (file.text(name), declaration)));
    }
    parameters
}

pub(super) fn names(node: Node<'_>) -> Vec<Node<'_>> {
    node.children_by_field_name("name").filter(Node::is_named).collect()
}

/// The `T` of `pkg.T[A]`.
pub(super) fn bare_name(ty: Node<'_>) -> Node<'_> {
    let ty = ty.child_by_field_name("type").unwrap_or(ty);
    ty.child_by_field_name("name").unwrap_or(ty)
}

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
