//! The members of interfaces, object types and classes.

use base::types::Type;
use ecow::EcoString;

use super::{Scope, code_in, has_token, is_javascript, named, operators, parts, shape, unquoted};
use crate::tree::Node;
use crate::types::file::{File, children};
use crate::types::reader::Reader;
use crate::types::shape::{Member, Object, Shape};

/// Adds an interface or a class to `object`, which all declarations of one name share.
pub(super) fn add_declaration(
    reader: &mut Reader<'_>,
    scope: Scope<'_>,
    declaration: Node<'_>,
    object: &mut Object,
) {
    object.is_struct |= declaration.kind() != "interface_declaration";
    // JavaScript declares no fields, and an abstract class is not the one that the value has.
    if is_javascript(scope.file.path())
        || reader.reads_annotation() && declaration.kind() == "abstract_class_declaration"
    {
        object.rest = Some(Shape::UNKNOWN);
    }
    let mut bases = Vec::new();
    for part in children(declaration) {
        match part.kind() {
            "interface_body" | "class_body" => add(reader, scope, part, object),
            "extends_type_clause" => {
                bases.extend(code_in(part).into_iter().map(|base| shape(reader, scope, base)));
            }
            "class_heritage" => bases.extend(children(part).into_iter().filter_map(|clause| {
                let base = clause.child_by_field_name("value")?;
                Some(named(reader, scope, base, parts(clause, "type_arguments")))
            })),
            _ => {}
        }
    }
    object.bases.extend(bases.into_iter().map(|base| Shape::derived([base], operators::base)));
}

/// Adds the members between the braces of `body`.
pub(super) fn add(reader: &mut Reader<'_>, scope: Scope<'_>, body: Node<'_>, object: &mut Object) {
    let (file, mut doc) = (scope.file, None);
    for node in children(body) {
        match node.kind() {
            "comment" => doc = js_doc(file.text(node)).or(doc),
            "decorator" => {}
            "index_signature" => object.rest = Some(annotation(reader, scope, node, "type")),
            "method_definition" if file.text_of(node, "name") == "constructor" => {
                doc = None;
                if let Some(parameters) = node.child_by_field_name("parameters") {
                    add(reader, scope, parameters, object);
                }
            }
            _ => {
                let doc = doc.take();
                let Some(written) = public_name(file, node) else { continue };
                let name = match written.kind() {
                    "computed_property_name" if file.text(written).starts_with("[Symbol.") => {
                        continue;
                    }
                    "computed_property_name" => None,
                    "string" => unquoted(file.text(written)),
                    _ => Some(file.text(written)),
                };
                let Some(name) = name else {
                    object.rest = Some(reader.unresolved(file.at(written)));
                    continue;
                };
                let member = Member::new(name, value(reader, scope, node), file.at(written));
                object.members.push(Member { doc, optional: has_token(node, "?"), ..member });
            }
        }
    }
}

/// The name of a member that can be read on an instance, from outside.
fn public_name<'t>(file: &File, node: Node<'t>) -> Option<Node<'t>> {
    let access = children(node).into_iter().find(|it| it.kind() == "accessibility_modifier");
    let is_hidden = access.is_some_and(|it| file.text(it) != "public");
    if is_hidden || has_token(node, "static") || has_token(node, "set") {
        return None;
    }
    match node.child_by_field_name("pattern") {
        // A modifier makes a field of a constructor's parameter.
        Some(parameter) => (access.is_some() || has_token(node, "readonly")).then_some(parameter),
        None => node.child_by_field_name("name").filter(|it| !file.text(*it).starts_with('#')),
    }
}

fn value(reader: &mut Reader<'_>, scope: Scope<'_>, member: Node<'_>) -> Shape {
    if has_token(member, "get") {
        return annotation(reader, scope, member, "return_type");
    }
    let initial = member.child_by_field_name("value");
    match initial.filter(|_| member.child_by_field_name("type").is_none()).map(Node::kind) {
        Some("string" | "template_string") => Type::STRING.into(),
        Some("number") => Type::NUMBER.into(),
        Some("true" | "false") => Type::BOOLEAN.into(),
        _ => annotation(reader, scope, member, "type"),
    }
}

fn annotation(reader: &mut Reader<'_>, scope: Scope<'_>, member: Node<'_>, field: &str) -> Shape {
    member.child_by_field_name(field).map_or(Shape::UNKNOWN, |it| shape(reader, scope, it))
}

fn js_doc(comment: &str) -> Option<EcoString> {
    let lines = comment.strip_prefix("/**")?.strip_suffix("*/")?.lines().map(str::trim);
    let lines: Vec<&str> = lines.map(|it| it.strip_prefix('*').unwrap_or(it).trim()).collect();
    Some(lines.join("\n").trim().into())
}
