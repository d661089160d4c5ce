//! Follows a dotted name through a file's definitions and imports.

use std::sync::Arc;

use base::limits::{MAX_IMPORT_LOOKUPS, MAX_NESTING};
use base::source::Span;
use ruff_python_ast::{Expr, Stmt};
use rustc_hash::FxHashSet;

use super::super::reader::Reader;
use super::index::{Binding, Import, Index};
use super::module::Module;
use super::nodes::{path_of, statements, type_parameters};
use crate::modules;
use crate::readers::Spanned;

pub(super) enum Target {
    Defined(Definition),
    /// A builtin, or a name in a library that we know.
    Library(String),
    Unknown,
}

/// A class, an alias or an annotation.
#[derive(Clone)]
pub(super) struct Definition {
    pub(super) module: Arc<Module>,
    /// With the classes around it, as in `Outer.Inner`.
    pub(super) name: String,
    pub(super) span: Span,
}

impl Definition {
    pub(super) fn at(module: &Arc<Module>, span: Span) -> Definition {
        let classes =
            module.statements_around(span).into_iter().filter_map(Stmt::as_class_def_stmt);
        let name = Vec::from_iter(classes.map(|it| it.name.as_str())).join(".");
        Definition { module: Arc::clone(module), name, span }
    }

    pub(super) fn statement(&self) -> Option<&Stmt> {
        self.module.statements_around(self.span).pop()
    }

    /// What the name at `node` means inside this definition.
    pub(super) fn resolve(&self, reader: &mut Reader<'_>, node: &Expr) -> Target {
        let (names, path) = (&self.module.index.names, path_of(node));
        if names.get(&self.name).is_some_and(|it| it.contains(&Binding::Defined(self.span))) {
            let inner = Vec::from_iter(self.name.split('.').chain(path.iter().copied()));
            let is_inner = !path.is_empty() && names.contains_key(&inner.join("."));
            return resolve(reader, &self.module, if is_inner { &inner } else { &path });
        }
        self.resolve_locally(reader, &path).unwrap_or_else(|| resolve(reader, &self.module, &path))
    }

    /// What `path` means, if a function or a class around this definition binds its first name.
    fn resolve_locally(&self, reader: &mut Reader<'_>, path: &[&str]) -> Option<Target> {
        let (module, first, mut is_in_function) = (&self.module, *path.first()?, false);
        for scope in module.statements_around(self.span).into_iter().rev() {
            let (body, parameters) = match scope {
                Stmt::ClassDef(it) => (&it.body, None),
                Stmt::FunctionDef(it) => (&it.body, Some(&it.parameters)),
                _ => continue,
            };
            // A signature does not see its function's names, and a body does not see its class's.
            let is_class = parameters.is_none();
            let is_inside =
                scope.span() == self.span || body.first()?.span().start <= self.span.start;
            if is_inside && !(is_class && is_in_function) {
                is_in_function |= !is_class;
                let index = Index::new(
                    statements(body).into_iter().filter(|it| module.text(*it).contains(first)),
                );
                if index.names.contains_key(first)
                    && (!is_class || index.classes.iter().any(|it| it == first))
                {
                    let found = Search::default().in_scope(reader, module, &index, path);
                    return found.or(Some(Target::Unknown));
                }
                if parameters.is_some_and(|it| it.includes(first)) {
                    return Some(Target::Unknown);
                }
            }
            if type_parameters(scope).iter().any(|it| it == first) {
                return Some(Target::Unknown);
            }
        }
        None
    }
}

pub(super) fn resolve(reader: &mut Reader<'_>, module: &Arc<Module>, path: &[&str]) -> Target {
    Search::default().in_module(reader, module, path).unwrap_or_else(|| match path {
        [name] => Target::Library((*name).to_owned()),
        _ => Target::Unknown,
    })
}

#[derive(Default)]
struct Search {
    seen: FxHashSet<(*const Module, String)>,
}

impl Search {
    fn in_module(
        &mut self,
        reader: &mut Reader<'_>,
        module: &Arc<Module>,
        path: &[&str],
    ) -> Option<Target> {
        if self.seen.len() == MAX_IMPORT_LOOKUPS {
            return Some(Target::Unknown);
        }
        if !self.seen.insert((Arc::as_ptr(module), path.join("."))) {
            return None;
        }
        self.in_scope(reader, module, &module.index, path)
    }

    fn in_scope(
        &mut self,
        reader: &mut Reader<'_>,
        module: &Arc<Module>,
        index: &Index,
        path: &[&str],
    ) -> Option<Target> {
        let name = path.join(".");
        if let Some([Binding::Defined(span)]) = index.names.get(&name).map(Vec::as_slice) {
            let definition = Definition { module: Arc::clone(module), name, span: *span };
            return Some(Target::Defined(definition));
        }
        let Some(bindings) = index.names.get(*path.first()?) else {
            let mut stars = index.stars.iter().rev().filter(|it| !it.is_library());
            return stars.find_map(|star| self.import(reader, module, star, path));
        };
        // Of several bindings we cannot tell which holds, unless all lead into libraries.
        let rest = &path[1..];
        let import = match &bindings[..] {
            [Binding::Import(only)] => only,
            [Binding::Import(first), others @ ..]
                if first.is_library()
                    && others
                        .iter()
                        .all(|it| matches!(it, Binding::Import(it) if it.is_library())) =>
            {
                first
            }
            _ => return Some(Target::Unknown),
        };
        self.import(reader, module, import, rest).or(Some(Target::Unknown))
    }

    fn import(
        &mut self,
        reader: &mut Reader<'_>,
        from: &Module,
        import: &Import,
        rest: &[&str],
    ) -> Option<Target> {
        let path =
            Vec::from_iter(import.path.iter().map(String::as_str).chain(rest.iter().copied()));
        if import.is_library() {
            return path.last().map(|it| Target::Library((*it).to_owned()));
        }
        let lengths = usize::from(import.dots == 0)..path.len().min(MAX_NESTING);
        let (module, inside) = lengths.rev().find_map(|length| {
            let module = ".".repeat(import.dots) + &path[..length].join(".");
            let found = modules::python::find(reader.snapshot, from.path(), &module)?;
            Some((Module::at_path(reader.snapshot, &found)?, &path[length..]))
        })?;
        reader
            .nested(|reader| self.in_module(reader, &module, inside))
            .unwrap_or(Some(Target::Unknown))
    }
}
