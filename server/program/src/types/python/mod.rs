//! Reads Python types, from their annotations.

mod classes;
mod index;
mod inheritance;
mod instances;
mod library;
mod members;
mod module;
mod names;
mod nodes;

use std::path::Path;
use std::sync::Arc;

use base::limits::with_stack;
use base::source::{Location, Source, Span};
use base::types::Type;
use db::Snapshot;
use ruff_python_ast::{Expr, ExprCall, ExprStringLiteral, Stmt};

pub(super) use self::inheritance::inherit;
use self::module::Module;
use self::names::{Definition, Target};
use self::nodes::{Assignment, literal, subscripted};
use super::generics::{Argument, Arguments, instance_name};
use super::reader::Reader;
use super::shape::{Fragment, Shape};
use super::{Language, Parse};
use crate::readers::Spanned;
use crate::readers::python::syntax::expression_at;

const BUILTINS: &[(&str, Type)] = &[
    ("str", Type::STRING),
    ("int", Type::INTEGER),
    ("float", Type::NUMBER),
    ("bool", Type::BOOLEAN),
];

pub(super) struct Python;

impl Language for Python {
    fn extensions(&self) -> &'static [&'static str] {
        &["py", "pyi"]
    }

    fn builtins(&self) -> &'static [(&'static str, Type)] {
        BUILTINS
    }

    fn declared(&self, source: &Arc<Source>) -> Vec<String> {
        with_stack(|| Module::parse(Arc::clone(source)).index.classes)
    }

    fn parse(&self, snapshot: &Snapshot, path: &Path) -> Option<Parse> {
        let module = Module::at_path(snapshot, path)?;
        Some(Parse { is_refused: module.is_refused(), has_error: module.has_error() })
    }

    fn read(&self, reader: &mut Reader<'_>, path: &Path, name: &str) -> Option<Shape> {
        let module = Module::at_path(reader.snapshot, path)?;
        let names = Vec::from_iter(name.split('.').map(str::trim));
        if let Target::Defined(definition) = names::resolve(reader, &module, &names) {
            return Some(define(reader, &definition, &[]));
        }
        let is_half_typed =
            module.has_error() && module.source.text().contains(&format!("class {name}"));
        is_half_typed.then_some(Shape::UNKNOWN)
    }

    fn written(&self, snapshot: &Snapshot, path: &Path, span: Span) -> Option<Fragment> {
        let module = Module::at_path(snapshot, path)?;
        let innermost = module.statements_around(span).pop().and_then(Stmt::as_class_def_stmt);
        let class = innermost.filter(|it| it.name.span() == span);
        let mut reader = Reader::for_annotation(snapshot, path, span, class.is_some());
        let shape = match class {
            Some(class) => define(&mut reader, &Definition::at(&module, class.span()), &[]),
            None => annotation(&mut reader, &Definition::at(&module, span))?,
        };
        Some(reader.finish(shape).0)
    }
}

fn annotation(reader: &mut Reader<'_>, owner: &Definition) -> Option<Shape> {
    let node = &expression_at(owner.module.source.text(), owner.span)?;
    let site =
        Site { module: &owner.module, owner, arguments: &Arguments::default(), quoted_at: None };
    Some(match site.library_name(reader, Some(node)).as_deref() {
        Some("Awaitable" | "Coroutine") => site.ty(reader, subscripted(node).1.last()),
        _ => site.ty(reader, Some(node)),
    })
}

fn define(reader: &mut Reader<'_>, owner: &Definition, given: &[Argument]) -> Shape {
    let Definition { module, name, span } = owner;
    let Some(statement) = owner.statement() else { return Shape::UNKNOWN };
    let plain = statement.as_class_def_stmt().filter(|_| given.is_empty());
    if let Some(shape) = plain.and_then(|it| reader.cached_at(module.path(), it.name.span())) {
        return shape;
    }
    reader.declare(module.path(), &instance_name(name, span.start, given), |reader| {
        let arguments = &Arguments::bind(nodes::type_parameters(statement), given);
        let site = Site { module, owner, arguments, quoted_at: None };
        match statement {
            Stmt::ClassDef(class) => site.class(reader, class),
            Stmt::TypeAlias(alias) => site.ty(reader, Some(&alias.value)),
            _ => site.ty(reader, Assignment::of(statement).and_then(|it| it.value)),
        }
    })
}

/// Where a type is written.
struct Site<'a> {
    module: &'a Module,
    owner: &'a Definition,
    arguments: &'a Arguments,
    /// The string around it, if it is quoted.
    quoted_at: Option<Location>,
}

impl Site<'_> {
    fn ty(&self, reader: &mut Reader<'_>, node: Option<&Expr>) -> Shape {
        let node = node.filter(|node| !self.module.is_broken(*node));
        node.and_then(|node| reader.nested(|reader| self.written(reader, node)))
            .unwrap_or(Shape::UNKNOWN)
    }

    fn written(&self, reader: &mut Reader<'_>, node: &Expr) -> Shape {
        match node {
            Expr::NoneLiteral(_) => Type::NULL.into(),
            Expr::EllipsisLiteral(_) => Shape::UNKNOWN,
            Expr::StringLiteral(string) => self.quoted(reader, string),
            Expr::BinOp(union) => self.any_of(reader, [&*union.left, &*union.right]),
            Expr::Call(call) => self.call(reader, call),
            Expr::Name(_) | Expr::Attribute(_) | Expr::Subscript(_) => self.named(reader, node),
            _ => self.unresolved(reader, node),
        }
    }

    fn named(&self, reader: &mut Reader<'_>, node: &Expr) -> Shape {
        let (head, given) = subscripted(node);
        if let Some(argument) = self.arguments.get(self.module.text(head)) {
            return argument.shape.clone();
        }
        let shape = match self.owner.resolve(reader, head) {
            Target::Defined(definition) => {
                let pass = |it| self.arguments.pass(&self.module.at(it), self.ty(reader, Some(it)));
                let given: Vec<Argument> = given.iter().map(pass).collect();
                Some(define(reader, &definition, &given))
            }
            Target::Library(name) => self.library(reader, &name, given),
            Target::Unknown => None,
        };
        shape.unwrap_or_else(|| self.unresolved(reader, head))
    }

    fn call(&self, reader: &mut Reader<'_>, call: &ExprCall) -> Shape {
        let second = call.arguments.args.get(1);
        match self.library_name(reader, Some(&call.func)).as_deref() {
            Some("TypeVar") => Shape::UNKNOWN,
            Some("NewType") => self.ty(reader, second),
            Some("TypedDict") if self.quoted_at.is_none() => self.typed_dict(reader, call, second),
            _ => self.unresolved(reader, call),
        }
    }

    fn quoted(&self, reader: &mut Reader<'_>, string: &ExprStringLiteral) -> Shape {
        let Some(only) = string.as_single_part_string() else {
            return self.unresolved(reader, string);
        };
        let inner = expression_at(self.module.source.text(), only.content_range().span());
        Site { quoted_at: Some(self.at(string)), ..*self }.ty(reader, inner.as_ref())
    }

    fn any_of<'t>(
        &self,
        reader: &mut Reader<'_>,
        nodes: impl IntoIterator<Item = &'t Expr>,
    ) -> Shape {
        Shape::AnyOf(nodes.into_iter().map(|node| self.ty(reader, Some(node))).collect())
    }

    /// The name in a known library that `node` means, or calls, or subscripts.
    fn library_name(&self, reader: &mut Reader<'_>, node: Option<&Expr>) -> Option<String> {
        let head = match node? {
            Expr::Call(call) => &call.func,
            other => subscripted(other).0,
        };
        match self.owner.resolve(reader, head) {
            Target::Library(name) => Some(name),
            Target::Defined(_) | Target::Unknown => None,
        }
    }

    fn unresolved(&self, reader: &mut Reader<'_>, node: impl Spanned) -> Shape {
        reader.unresolved(self.at(node))
    }

    fn at(&self, node: impl Spanned) -> Location {
        self.quoted_at.clone().unwrap_or_else(|| self.module.at(node))
    }
}

fn one_of<'t>(nodes: impl IntoIterator<Item = &'t Expr>) -> Shape {
    let values: Option<Vec<_>> =
        nodes.into_iter().filter(|it| !it.is_none_literal_expr()).map(literal).collect();
    values.filter(|it| !it.is_empty()).map_or(Shape::UNKNOWN, |it| Type::one_of(it).into())
}
