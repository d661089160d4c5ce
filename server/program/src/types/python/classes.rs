//! What an instance of a class has, given its bases and decorators.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use base::limits::MAX_NESTING;
use base::types::{Class, ClassKind, Function, Kind, Type};
use regex::Regex;

use super::super::reader::Reader;
use super::super::shape::{Member, Object, Shape};
use super::Site;
use super::names::Target;
use super::nodes::{
    code_children, decorators, keyword, positional, statements, string, subscripted,
};
use crate::tree::Node;

/// Code by which an instance gets attributes that its class does not list.
static OPENS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"def __get(attr|attribute|item)__|setattr_*\(|(__dict__|\bvars\(self\))(\.update|\[| *=)|\b(as|for) self\.\w+( in |\s*[:,)])|\bextra["']? *[=:] *(["']|[\w.]*Extra\.)allow|\bextra_items *=|\bmodel_config *= *([\w.]+\s*\n|(\w+\(|\{)\s*\*\*)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Code by which a class leaves a part of itself to its subclasses.
static DEFERS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"@[\w.]*abstract|\bABCMeta\b|raise NotImplementedError")
        .expect("the pattern is valid")
});

impl Site<'_> {
    pub(super) fn class(&self, reader: &mut Reader<'_>, node: Node<'_>) -> Shape {
        let ancestors = self.library_ancestors(reader);
        let is = |names: &[&str]| names.iter().any(|&it| ancestors.contains(it));
        let mut members = self.members(reader, node);
        if is(&["Enum", "StrEnum", "IntEnum", "Flag", "IntFlag"]) {
            members.extend(self.enum_members(node));
        }
        let bases = positional(node).into_iter().filter_map(|it| self.base(reader, it)).collect();
        let is_abstract = || is(&["Protocol", "ABC"]) || DEFERS.is_match(self.file.text(node));
        let is_open = reader.reads_annotation() && is_abstract()
            || self.is_open(reader, node)
            || members.is_empty() && positional(node).is_empty();
        let rest = is_open.then_some(Shape::UNKNOWN);
        let is_iterable = is(&["NamedTuple"]) || self.file.text(node).contains("def __iter__");
        let object = Object { members, bases, rest, is_struct: !is(&["TypedDict"]) };
        let object = match self.own_class(reader, node, &ancestors) {
            Some(class) => Shape::Instance(object.into(), class.into()),
            None => object.into(),
        };
        let also = if is(&["str", "StrEnum"]) {
            Type::STRING
        } else if is(&["int", "IntEnum", "IntFlag"]) {
            Type::INTEGER
        } else if is_iterable {
            Type::list(Type::UNKNOWN)
        } else {
            return object;
        };
        Shape::AnyOf([object, also.into()].into())
    }

    /// `TypedDict("Name", {"key": str})`
    pub(super) fn typed_dict(
        &self,
        reader: &mut Reader<'_>,
        call: Node<'_>,
        keys: Option<Node<'_>>,
    ) -> Shape {
        let pairs = keys.filter(|it| it.kind() == "dictionary").map(code_children);
        let member = |pair: Node<'_>| {
            let (key, ty) = (pair.child_by_field_name("key")?, pair.child_by_field_name("value"));
            let member = Member::new(&string(self.file, key)?, self.ty(reader, ty), self.at(key));
            Some(Member { optional: self.is_optional(reader, call, ty), ..member })
        };
        match pairs.and_then(|pairs| pairs.into_iter().map(member).collect()) {
            Some(members) => Object { members, ..Object::default() }.into(),
            None => self.unresolved(reader, call),
        }
    }

    /// Whether a key of the `TypedDict` at `owner` may be absent.
    pub(super) fn is_optional(
        &self,
        reader: &mut Reader<'_>,
        owner: Node<'_>,
        ty: Option<Node<'_>>,
    ) -> bool {
        match self.library_name(reader, ty).as_deref() {
            Some("NotRequired") => true,
            Some("Required") => false,
            _ => keyword(self.file, owner, "total").is_some_and(|it| it.kind() == "false"),
        }
    }

    fn base(&self, reader: &mut Reader<'_>, node: Node<'_>) -> Option<Shape> {
        let name = self.library_name(reader, Some(node));
        let kind = match name.as_deref() {
            Some("BaseModel" | "BaseSettings" | "GenericModel" | "RootModel") => ClassKind::Model,
            Some("NamedTuple") => ClassKind::NamedTuple,
            Some(
                "object" | "Generic" | "Protocol" | "ABC" | "TypedDict" | "str" | "int" | "Enum"
                | "StrEnum" | "IntEnum" | "Flag" | "IntFlag",
            ) => return None,
            Some(_) => return Some(self.unresolved(reader, node)),
            None => return Some(self.ty(reader, Some(node))),
        };
        let (methods, others) = kind.inherited();
        let methods = methods.iter().map(|name| {
            let method = Function::new(name, "").rest("options", Type::UNKNOWN);
            (name, Type::from(Kind::Function(Arc::new(method))).into())
        });
        let members = (methods.chain(others.iter().map(|name| (name, Shape::UNKNOWN))))
            .map(|(name, shape)| Member::new(name, shape, self.at(node)));
        let mut object = Object { members: members.collect(), ..Object::default() };
        if name.as_deref() == Some("RootModel") {
            let root = self.ty(reader, subscripted(node).1.first().copied());
            object.members.push(Member::new(Class::ROOT_FIELD, root, self.at(node)));
            // The program may pass its dump instead, which has other names.
            object.bases.push(self.unresolved(reader, node));
        }
        Some(object.into())
    }

    fn is_open(&self, reader: &mut Reader<'_>, node: Node<'_>) -> bool {
        let mut makers = decorators(node).into_iter().chain(keyword(self.file, node, "metaclass"));
        let foreign = makers.find(|&it| self.library_name(reader, Some(it)).is_none());
        foreign.map(|it| self.unresolved(reader, it)).is_some()
            // The parser may have ended the class at a syntax error, before its last members.
            || self.file.root().has_error()
            || OPENS.is_match(self.file.text(node))
    }

    fn enum_members(&self, class: Node<'_>) -> [Member; 3] {
        let body = class.child_by_field_name("body").into_iter().flat_map(statements);
        let assignments = body.filter(|it| it.kind() == "assignment");
        let values: Vec<_> = assignments.filter_map(|it| it.child_by_field_name("right")).collect();
        let at = self.at(class.child_by_field_name("name").unwrap_or(class));
        [
            Member::new("name", Type::STRING.into(), at.clone()),
            Member::new("__str__", Shape::UNKNOWN, at.clone()),
            Member::new("value", self.one_of(&values), at),
        ]
    }

    /// The library classes that this one inherits from, however far up.
    fn library_ancestors(&self, reader: &mut Reader<'_>) -> HashSet<String> {
        let (mut found, mut pending) = (HashSet::new(), vec![self.owner.clone()]);
        let mut seen = HashSet::new();
        while let Some(class) = pending.pop().filter(|_| seen.len() < MAX_NESTING) {
            if !seen.insert((class.file.path().to_owned(), class.name.clone())) {
                continue;
            }
            for base in class.node().into_iter().flat_map(positional) {
                match class.resolve(reader, class.file.text(subscripted(base).0)) {
                    Target::Defined(parent) => pending.push(parent),
                    Target::Library(name) => _ = found.insert(name),
                    Target::Unknown => {}
                }
            }
        }
        found
    }
}
