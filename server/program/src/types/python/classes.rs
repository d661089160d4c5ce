//! What an instance of a class has, given its bases and decorators.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use base::limits::MAX_NESTING;
use base::types::{Class, ClassKind, Function, Kind, Type};
use regex::Regex;
use ruff_python_ast::{Arguments, DictItem, Expr, ExprCall, Stmt, StmtClassDef};

use super::super::reader::Reader;
use super::super::shape::{Member, Object, Shape};
use super::names::Target;
use super::nodes::{Assignment, decorators, keyword, statements, string, subscripted};
use super::{Site, one_of};

/// Code by which an instance gets attributes that its class does not list.
static OPENS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?-u)def __get(attr|attribute|item)__",
        // It sets attributes in some other way than by assigning to them.
        r"|setattr_*\(|(__dict__|\bvars\(self\))(\.update|\[| *=)",
        r"|\b(as|for) self\.\w+( in |\s*[:,)])",
        // It allows extra fields, or has a config that we cannot read.
        r#"|\bextra["']? *[=:] *(["']|[\w.]*Extra\.)allow|\bextra_items *="#,
        r"|\bmodel_config *= *([\w.]+\s*\n|(\w+\(|\{)\s*\*\*)",
    );
    Regex::new(pattern).expect("the pattern is valid")
});

/// Code by which a class leaves a part of itself to its subclasses.
static DEFERS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)@[\w.]*abstract|\bABCMeta\b|raise NotImplementedError")
        .expect("the pattern is valid")
});

impl Site<'_> {
    pub(super) fn class(&self, reader: &mut Reader<'_>, node: &StmtClassDef) -> Shape {
        let ancestors = self.library_ancestors(reader);
        let is = |names: &[&str]| names.iter().any(|&it| ancestors.contains(it));
        let mut members = self.members(reader, node);
        if is(&["Enum", "StrEnum", "IntEnum", "Flag", "IntFlag"]) {
            members.extend(self.enum_members(node));
        }
        let bases = node.bases().iter().filter_map(|it| self.base(reader, it)).collect();
        let is_abstract = || is(&["Protocol", "ABC"]) || DEFERS.is_match(self.module.text(node));
        let is_open = reader.reads_annotation() && is_abstract()
            || self.is_open(reader, node)
            || members.is_empty() && node.bases().is_empty();
        let rest = is_open.then_some(Shape::UNKNOWN);
        let is_iterable = is(&["NamedTuple"]) || self.module.text(node).contains("def __iter__");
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
        call: &ExprCall,
        keys: Option<&Expr>,
    ) -> Shape {
        let pairs = keys.and_then(Expr::as_dict_expr);
        let member = |pair: &DictItem| {
            let (key, ty) = (pair.key.as_ref()?, Some(&pair.value));
            let member = Member::new(string(key)?, self.ty(reader, ty), self.at(key));
            Some(Member { optional: self.is_optional(reader, Some(&call.arguments), ty), ..member })
        };
        match pairs.and_then(|pairs| pairs.iter().map(member).collect()) {
            Some(members) => Object { members, ..Object::default() }.into(),
            None => self.unresolved(reader, call),
        }
    }

    /// Whether a key of a `TypedDict` with these `options` may be absent.
    pub(super) fn is_optional(
        &self,
        reader: &mut Reader<'_>,
        options: Option<&Arguments>,
        ty: Option<&Expr>,
    ) -> bool {
        match self.library_name(reader, ty).as_deref() {
            Some("NotRequired") => true,
            Some("Required") => false,
            _ => keyword(options, "total")
                .and_then(Expr::as_boolean_literal_expr)
                .is_some_and(|it| !it.value),
        }
    }

    fn base(&self, reader: &mut Reader<'_>, node: &Expr) -> Option<Shape> {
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
            let root = self.ty(reader, subscripted(node).1.first());
            object.members.push(Member::new(Class::ROOT_FIELD, root, self.at(node)));
            // The program may pass its dump instead, which has other names.
            object.bases.push(self.unresolved(reader, node));
        }
        Some(object.into())
    }

    fn is_open(&self, reader: &mut Reader<'_>, node: &StmtClassDef) -> bool {
        let mut makers = decorators(node).chain(keyword(node.arguments.as_deref(), "metaclass"));
        let foreign = makers.find(|&it| self.library_name(reader, Some(it)).is_none());
        foreign.map(|it| self.unresolved(reader, it)).is_some()
            // The parser may have ended the class at a syntax error, before its last members.
            || self.module.has_error()
            || OPENS.is_match(self.module.text(node))
    }

    fn enum_members(&self, class: &StmtClassDef) -> [Member; 3] {
        let values = statements(&class.body).into_iter().filter_map(|it| Assignment::of(it)?.value);
        let at = self.at(&class.name);
        [
            Member::new("name", Type::STRING.into(), at.clone()),
            Member::new("__str__", Shape::UNKNOWN, at.clone()),
            Member::new("value", one_of(values), at),
        ]
    }

    /// The library classes that this one inherits from, however far up.
    fn library_ancestors(&self, reader: &mut Reader<'_>) -> HashSet<String> {
        let (mut found, mut pending) = (HashSet::new(), vec![self.owner.clone()]);
        let mut seen = HashSet::new();
        while let Some(class) = pending.pop().filter(|_| seen.len() < MAX_NESTING) {
            if !seen.insert((Arc::as_ptr(&class.module), class.span)) {
                continue;
            }
            for base in class
                .statement()
                .and_then(Stmt::as_class_def_stmt)
                .into_iter()
                .flat_map(StmtClassDef::bases)
            {
                match class.resolve(reader, subscripted(base).0) {
                    Target::Defined(parent) => pending.push(parent),
                    Target::Library(name) => _ = found.insert(name),
                    Target::Unknown => {}
                }
            }
        }
        found
    }
}
