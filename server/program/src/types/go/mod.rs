//! Reads Go types, as `text/template` sees them through reflection.

mod comments;
mod embedding;
mod locals;
mod members;
mod package;

use std::collections::HashSet;
use std::sync::Arc;

use base::limits::MAX_NESTING;
use base::types::{Kind, Type};

use self::embedding::Struct;
use self::package::{Item, Package};
use super::Cause;
use super::file::{File, TreeLanguage, children};
use super::reader::Reader;
use super::shape::{Member, Object, Shape};
use crate::code::Language;
use crate::tree::{self, Node};

pub(super) const LANGUAGE: TreeLanguage = TreeLanguage {
    language: Language::Go,
    extensions: &["go"],
    grammar: |_| &tree::GO,
    is_code: |node| node.kind() == "block" && !node.has_error(),
    builtins: &[("string", Type::STRING)],
    declared: package::declared,
    read,
    written: |reader, file, node| {
        shape(reader, Scope { file, generics: &[], is_addressable: true }, node)
    },
};

/// Where a type is written.
#[derive(Clone, Copy)]
struct Scope<'a> {
    file: &'a Arc<File>,
    /// The type parameters, with their arguments.
    generics: &'a [(&'a str, Shape)],
    /// A template can take the address of the value, and so call its pointer methods. It cannot for
    /// a value in a map or the result of a method, until a pointer or a slice leads on from there.
    is_addressable: bool,
}

/// One use of a declared type.
struct Instance {
    spec: Item,
    arguments: Vec<Shape>,
    is_addressable: bool,
}

fn read(reader: &mut Reader<'_>, file: &Arc<File>, name: &str) -> Option<Shape> {
    match Package::of(reader, file).find(reader, file, name) {
        // The program may pass a pointer.
        Some(spec) => {
            Some(Instance { spec, arguments: Vec::new(), is_addressable: true }.shape(reader))
        }
        None => file.may_hide(name).then_some(Shape::UNKNOWN),
    }
}

impl Instance {
    /// What a name means, with or without arguments.
    fn at(reader: &mut Reader<'_>, scope: Scope<'_>, node: Node<'_>) -> Option<Instance> {
        let spec = package::resolve(reader, scope.file, without_arguments(node))?;
        let written = node.child_by_field_name("type_arguments").map(children);
        let written = written.into_iter().flatten().filter(|it| !it.is_extra());
        // The generic type may well put an argument behind a pointer.
        let inner = Scope { is_addressable: true, ..scope };
        let arguments = written.map(|it| shape(reader, inner, it)).collect();
        Some(Instance { spec, arguments, is_addressable: scope.is_addressable })
    }

    fn name(&self) -> &str {
        self.spec.file.text_of(self.spec.node(), "name")
    }

    fn shape(self, reader: &mut Reader<'_>) -> Shape {
        if self.is_addressable
            && self.arguments.is_empty()
            && let Some(shape) = reader.cached(&self.spec.file, self.spec.node())
        {
            return shape;
        }
        let start = self.spec.node().start_byte();
        let name = format!("{}\0{start} {}", self.name(), self.is_addressable);
        let Instance { spec, arguments, is_addressable } = self;
        reader.instantiate(&Arc::clone(&spec.file), &name, arguments, |reader, arguments| {
            Instance { spec, arguments: arguments.to_vec(), is_addressable }.read(reader)
        })
    }

    fn read(&self, reader: &mut Reader<'_>) -> Shape {
        let (file, node) = (&self.spec.file, self.spec.node());
        let Some(written) = node.child_by_field_name("type") else { return Shape::UNKNOWN };
        if underlying(reader, file, written) == Some(Underlying::Struct) {
            return self.structure(reader).with_promoted(reader);
        }
        let (methods, lacks_some) = self.methods(reader);
        if self.spec.is_damaged || lacks_some {
            return Shape::UNKNOWN;
        }
        let own = self.without_own_methods(reader, written);
        if methods.is_empty() {
            return own;
        }
        // An alias would give its methods to the type that it names.
        if self.is_alias() {
            return reader.unresolved(file.at(written));
        }
        let members = self.members_of(reader, &methods);
        let methods = Object { members, is_struct: true, ..Object::default() };
        let name = Type::UNKNOWN.named(self.name());
        Shape::derived([own, methods.into(), name.into()], members::with_methods)
    }

    /// What a type that is no struct gets from the type at `written`.
    fn without_own_methods(&self, reader: &mut Reader<'_>, written: Node<'_>) -> Shape {
        let file = &self.spec.file;
        // A new type does not get the methods of the one that it is made from.
        let of_time = standard(file, written)
            .filter(|_| !self.is_alias() && written.kind() == "qualified_type");
        match of_time.map(|ty| ty.kind) {
            Some(Kind::Time) => Object { is_struct: true, ..Object::default() }.into(),
            Some(_) if file.text_of(written, "name") == "Duration" => {
                Type::INTEGER.named("int64").into()
            }
            Some(_) => Type::INTEGER.into(),
            None if self.is_alias() => self.in_scope(|scope| shape(reader, scope, written)),
            None => {
                let source = self.in_scope(|scope| shape(reader, scope, written));
                Shape::derived([source], |it| Type { methods: None, ..it[0].clone() })
            }
        }
    }

    /// What the type declares itself. Its underlying type is a struct.
    fn structure(&self, reader: &mut Reader<'_>) -> Struct {
        let own = self.spec.node().child_by_field_name("type").and_then(|written| {
            self.in_scope(|scope| match written.kind() {
                "struct_type" => Some(members::structure(reader, scope, written)),
                _ => reader.nested(|it| Some(Instance::at(it, scope, written)?.structure(it)))?,
            })
        });
        let mut own = own.unwrap_or(Struct { is_open: true, ..Struct::default() });
        // `type D Base` has the fields of `Base` and what they promote, but not its methods.
        own.members.retain(|member| self.is_alias() || !embedding::is_method(member));
        let (methods, lacks_some) = self.methods(reader);
        own.is_open |= self.spec.is_damaged || lacks_some;
        own.members.extend(self.members_of(reader, &methods));
        own
    }

    fn members_of(&self, reader: &mut Reader<'_>, methods: &[Item]) -> Vec<Member> {
        // Each platform may have its own file with the same method.
        let mut names = HashSet::new();
        let methods = methods.iter().filter_map(|it| members::declared_method(reader, it, self));
        methods.filter(|method| names.insert(method.name.clone())).collect()
    }

    /// Its methods, and whether a syntax error hides some. A type inside a function has none.
    fn methods(&self, reader: &Reader<'_>) -> (Vec<Item>, bool) {
        match self.spec.node().ancestors().any(|it| it.kind() == "block") {
            true => (Vec::new(), false),
            false => Package::of(reader, &self.spec.file).methods(reader, self.name()),
        }
    }

    fn is_alias(&self) -> bool {
        self.spec.node().kind() == "type_alias"
    }

    fn in_scope<T>(&self, read: impl FnOnce(Scope<'_>) -> T) -> T {
        let parameters = self.spec.node().child_by_field_name("type_parameters").map(children);
        let parameters = parameters.into_iter().flatten().flat_map(members::names);
        let file = &self.spec.file;
        let generics = file.bind(parameters, &self.arguments);
        read(Scope { file, generics: &generics, is_addressable: self.is_addressable })
    }
}

fn shape(reader: &mut Reader<'_>, scope: Scope<'_>, node: Node<'_>) -> Shape {
    let file = scope.file;
    let part = |reader: &mut Reader<'_>, part: Option<Node<'_>>, is_addressable| {
        part.map_or(Shape::UNKNOWN, |part| shape(reader, Scope { is_addressable, ..scope }, part))
    };
    let element = node.child_by_field_name("element");
    let read = |reader: &mut Reader<'_>| match node.kind() {
        "type_identifier" | "qualified_type" | "generic_type" => named(reader, scope, node),
        "pointer_type" => part(reader, node.named_child(0), true),
        "parenthesized_type" | "type_elem" => {
            part(reader, node.named_child(0), scope.is_addressable)
        }
        // Templates and data treat bytes as text, and as a list too.
        "slice_type" if matches!(file.text_of(node, "element"), "byte" | "uint8") => Shape::UNKNOWN,
        "slice_type" => Shape::list(part(reader, element, true)),
        "array_type" | "implicit_length_array_type" => {
            Shape::list(part(reader, element, scope.is_addressable))
        }
        "map_type" if has_string_keys(reader, file, node) => {
            let key = part(reader, node.child_by_field_name("key"), false);
            let map = Shape::map(part(reader, node.child_by_field_name("value"), false));
            // The keys of a record are plain strings, on which a call would pass for a mistake.
            Shape::derived([key, map], |it| {
                if it[0].methods.is_some() { Type::UNKNOWN } else { it[1].clone() }
            })
        }
        "struct_type" => anonymous_struct(reader, scope, node),
        "interface_type" => members::interface(reader, scope, node),
        // Unlike a method, a function in a field runs only through `call`.
        "function_type" | "channel_type" => Shape::UNKNOWN,
        _ => reader.unresolved(file.at(node)),
    };
    reader.nested(read).unwrap_or(Shape::UNKNOWN)
}

/// It is declared like a named one, since it may embed the type in which it stands.
fn anonymous_struct(reader: &mut Reader<'_>, scope: Scope<'_>, node: Node<'_>) -> Shape {
    let name = format!("\0{} {}", node.start_byte(), scope.is_addressable);
    let (parameters, arguments): (Vec<&str>, _) = scope.generics.iter().cloned().unzip();
    reader.instantiate(scope.file, &name, arguments, |reader, arguments| {
        let generics = Vec::from_iter(parameters.into_iter().zip(arguments.iter().cloned()));
        members::structure(reader, Scope { generics: &generics, ..scope }, node)
            .with_promoted(reader)
    })
}

fn named(reader: &mut Reader<'_>, scope: Scope<'_>, node: Node<'_>) -> Shape {
    let (file, name) = (scope.file, without_arguments(node));
    if let Some((_, argument)) = scope.generics.iter().find(|(it, _)| *it == file.text(name)) {
        return argument.clone();
    }
    if let Some(ty) = standard(file, name) {
        return ty.into();
    }
    if let Some(instance) = Instance::at(reader, scope, node) {
        return instance.shape(reader);
    }
    let mistake = package::is_undeclared(reader, file, name)
        .then(|| format!("its package declares no `{}`", file.text(name)));
    reader.give_up(file.at(name), mistake.map_or(Cause::Unknown, Cause::Mistake))
}

fn without_arguments(name: Node<'_>) -> Node<'_> {
    name.child_by_field_name("type").unwrap_or(name)
}

/// The predeclared types, those of package `time` and `template.HTML`, by the names that the evaluator knows.
fn standard(file: &File, node: Node<'_>) -> Option<Type> {
    if node.kind() == "qualified_type" {
        let (path, ty) = match file.text_of(node, "name") {
            "HTML" => ("html/template", Type::STRING.named("template.HTML")),
            "Time" => ("time", Type::TIME),
            name @ ("Duration" | "Month" | "Weekday") => {
                ("time", Type::INTEGER.named(&format!("time.{name}")))
            }
            _ => return None,
        };
        return package::imports_as(file, path, file.text_of(node, "package")).then_some(ty);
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
            "type_identifier" | "qualified_type" | "generic_type" => {
                package::resolve(reader, &file, without_arguments(written))?
            }
            _ => return None,
        };
        range = spec.node().child_by_field_name("type")?.byte_range();
        file = spec.file;
    }
    None
}
