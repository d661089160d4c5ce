//! Reads Python types, from their annotations.

mod classes;
mod inheritance;
mod instances;
mod library;
mod members;
mod names;
mod nodes;

use std::sync::Arc;

use base::source::{Location, Source};
use base::types::Type;

pub(super) use self::inheritance::inherit;
use self::names::{Definition, Index, Target};
use self::nodes::{code_children, dotted, literal, positional, string, subscripted, unwrapped};
use super::Language;
use super::generics::{Argument, Arguments, instance_name};
use super::reader::{File, Reader};
use super::shape::Shape;
use crate::tree::{self, Node};

pub(super) const LANGUAGE: Language = Language {
    extensions: &["py", "pyi"],
    grammar: |_| &tree::PYTHON,
    is_code,
    builtins: &[
        ("str", Type::STRING),
        ("int", Type::INTEGER),
        ("float", Type::NUMBER),
        ("bool", Type::BOOLEAN),
    ],
    abridge: crate::readers::python::abridged,
    declared: |file| Index::new(file).declared(),
    read,
    written,
};

fn read(reader: &mut Reader<'_>, file: &Arc<File>, name: &str) -> Option<Shape> {
    if let Target::Defined(definition) = names::resolve(reader, file, &dotted(name)) {
        return Some(define(reader, &definition, &[]));
    }
    let is_half_typed =
        file.root().has_error() && file.source.text().contains(&format!("class {name}"));
    is_half_typed.then_some(Shape::UNKNOWN)
}

fn written(reader: &mut Reader<'_>, file: &Arc<File>, node: Node<'_>) -> Shape {
    if node.field_name() == "name"
        && let Some(class) = node.parent().filter(|it| it.kind() == "class_definition")
    {
        return define(reader, &Definition::at(file, class), &[]);
    }
    let (owner, arguments) = (&Definition::at(file, node), &Arguments::default());
    let site = Site { file, owner, arguments, quoted_at: None };
    let given = subscripted(unwrapped(node)).1;
    match site.library_name(reader, Some(node)).as_deref() {
        Some("Awaitable" | "Coroutine") => site.ty(reader, given.last().copied()),
        _ => site.ty(reader, Some(node)),
    }
}

fn define(reader: &mut Reader<'_>, definition: &Definition, given: &[Argument]) -> Shape {
    let Definition { file, name, .. } = definition;
    let Some(node) = definition.node() else { return Shape::UNKNOWN };
    if let Some(shape) = given.is_empty().then(|| reader.cached(file, node)).flatten() {
        return shape;
    }
    reader.declare(file, &instance_name(name, node, given), |reader| {
        let arguments = Arguments::bind(nodes::type_parameters(file, node), given);
        let site = Site { file, owner: definition, arguments: &arguments, quoted_at: None };
        match node.kind() {
            "class_definition" => site.class(reader, node),
            _ => site.ty(reader, node.child_by_field_name("right")),
        }
    })
}

/// Where a type is written.
struct Site<'a> {
    /// The owner's file, or else the text of a quoted annotation.
    file: &'a File,
    owner: &'a Definition,
    arguments: &'a Arguments,
    quoted_at: Option<Location>,
}

impl Site<'_> {
    fn ty(&self, reader: &mut Reader<'_>, node: Option<Node<'_>>) -> Shape {
        let node = node.filter(|node| !node.has_error()).map(unwrapped);
        node.and_then(|node| reader.nested(|reader| self.written(reader, node)))
            .unwrap_or(Shape::UNKNOWN)
    }

    fn written(&self, reader: &mut Reader<'_>, node: Node<'_>) -> Shape {
        match node.kind() {
            "none" => Type::NULL.into(),
            "ellipsis" => Shape::UNKNOWN,
            "string" => self.quoted(reader, node),
            "union_type" | "binary_operator" => self.any_of(reader, &code_children(node)),
            "call" => self.call(reader, node),
            "identifier" | "attribute" | "member_type" | "generic_type" | "subscript" => {
                self.named(reader, node)
            }
            _ => self.unresolved(reader, node),
        }
    }

    fn named(&self, reader: &mut Reader<'_>, node: Node<'_>) -> Shape {
        let (head, given) = subscripted(node);
        if let Some(argument) = self.arguments.get(self.file.text(head)) {
            return argument.shape.clone();
        }
        let shape = match self.resolve(reader, head) {
            Target::Defined(definition) => {
                let pass = |&it| self.arguments.pass(self.file, it, self.ty(reader, Some(it)));
                let given: Vec<Argument> = given.iter().map(pass).collect();
                Some(define(reader, &definition, &given))
            }
            Target::Library(name) => self.library(reader, &name, &given),
            Target::Unknown => None,
        };
        shape.unwrap_or_else(|| self.unresolved(reader, head))
    }

    fn call(&self, reader: &mut Reader<'_>, node: Node<'_>) -> Shape {
        let second = positional(node).get(1).copied();
        match self.library_name(reader, node.child_by_field_name("function")).as_deref() {
            Some("TypeVar") => Shape::UNKNOWN,
            Some("NewType") => self.ty(reader, second),
            Some("TypedDict") if self.quoted_at.is_none() => self.typed_dict(reader, node, second),
            _ => self.unresolved(reader, node),
        }
    }

    fn quoted(&self, reader: &mut Reader<'_>, node: Node<'_>) -> Shape {
        let name = format!("{}:{}", self.file.path().display(), node.start_byte());
        let text = format!("({})", string(self.file, node).unwrap_or_default());
        let file = File::parse(&LANGUAGE, Source::stand_in(&name, &text));
        let site = Site { file: &file, quoted_at: Some(self.at(node)), ..*self };
        site.ty(reader, file.root().named_child(0))
    }

    fn any_of(&self, reader: &mut Reader<'_>, nodes: &[Node<'_>]) -> Shape {
        Shape::AnyOf(nodes.iter().map(|&node| self.ty(reader, Some(node))).collect())
    }

    fn one_of(&self, nodes: &[Node<'_>]) -> Shape {
        let nodes = nodes.iter().map(|&it| unwrapped(it)).filter(|it| it.kind() != "none");
        let values: Option<Vec<_>> = nodes.map(|it| literal(self.file, it)).collect();
        values.filter(|it| !it.is_empty()).map_or(Shape::UNKNOWN, |it| Type::one_of(it).into())
    }

    fn resolve(&self, reader: &mut Reader<'_>, node: Node<'_>) -> Target {
        self.owner.resolve(reader, self.file.text(node))
    }

    /// The name in a known library that `node` means, or calls, or subscripts.
    fn library_name(&self, reader: &mut Reader<'_>, node: Option<Node<'_>>) -> Option<String> {
        let node = unwrapped(node?);
        let head = node.child_by_field_name("function").unwrap_or_else(|| subscripted(node).0);
        match self.resolve(reader, head) {
            Target::Library(name) => Some(name),
            Target::Defined(_) | Target::Unknown => None,
        }
    }

    fn unresolved(&self, reader: &mut Reader<'_>, node: Node<'_>) -> Shape {
        reader.unresolved(self.at(node))
    }

    fn at(&self, node: Node<'_>) -> Location {
        self.quoted_at.clone().unwrap_or_else(|| self.file.at(node))
    }
}

/// The body of a method is no such code as a whole, since it has a docstring and may assign attributes.
fn is_code(node: Node<'_>) -> bool {
    let parent = node.parent().map_or("", Node::kind);
    let is_in =
        |kind| std::iter::successors(node.parent(), |it| it.parent()).any(|it| it.kind() == kind);
    match node.kind() {
        "block" => parent == "function_definition" && !is_in("class_definition"),
        "return_statement" | "raise_statement" | "assert_statement" => true,
        _ => false,
    }
}
