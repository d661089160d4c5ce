//! The names that one file or one body binds.

use base::limits::MAX_NESTING;
use base::source::Span;
use ruff_python_ast::{Alias, Stmt, StmtClassDef};
use rustc_hash::FxHashMap;

use super::library;
use super::nodes::{Assignment, statements};
use crate::readers::Spanned;

#[derive(Default)]
pub(super) struct Index {
    pub(super) names: FxHashMap<String, Vec<Binding>>,
    pub(super) stars: Vec<Import>,
    /// In their order, each with the classes around it.
    pub(super) classes: Vec<String>,
}

#[derive(PartialEq)]
pub(super) enum Binding {
    Defined(Span),
    Import(Import),
    Function,
}

#[derive(PartialEq)]
pub(super) struct Import {
    pub(super) dots: usize,
    pub(super) path: Vec<String>,
}

impl Import {
    pub(super) fn is_library(&self) -> bool {
        self.dots == 0 && self.path.first().is_some_and(|it| library::MODULES.contains(&&**it))
    }
}

impl Index {
    pub(super) fn new<'t>(body: impl IntoIterator<Item = &'t Stmt>) -> Index {
        let mut index = Index::default();
        for statement in body {
            match statement {
                Stmt::ClassDef(it) => index.class(it, "", 0),
                Stmt::FunctionDef(it) => index.bind(&it.name, Binding::Function),
                Stmt::Import(it) => index.import(0, "", &it.names),
                Stmt::ImportFrom(it) => index.import(
                    it.level as usize,
                    it.module.as_deref().unwrap_or_default(),
                    &it.names,
                ),
                _ => {
                    let alias =
                        statement.as_type_alias_stmt().and_then(|it| it.name.as_name_expr());
                    let name = alias
                        .map(|it| it.id.as_str())
                        .or_else(|| Assignment::of(statement)?.name());
                    name.inspect(|name| index.bind(name, Binding::Defined(statement.span())));
                }
            }
        }
        index
    }

    fn class(&mut self, class: &StmtClassDef, prefix: &str, depth: usize) {
        let name = format!("{prefix}{}", class.name);
        self.bind(&name, Binding::Defined(class.span()));
        self.classes.push(name.clone());
        let inner = statements(&class.body).into_iter().filter_map(Stmt::as_class_def_stmt);
        for inner in inner.filter(|_| depth < MAX_NESTING) {
            self.class(inner, &format!("{name}."), depth + 1);
        }
    }

    fn import(&mut self, dots: usize, from: &str, items: &[Alias]) {
        let import = |written: &str| {
            let names = from.split('.').chain(written.split('.')).filter(|it| !it.is_empty());
            Import { dots, path: names.map(str::to_owned).collect() }
        };
        for Alias { name, asname, .. } in items {
            // `import a.b` binds `a`.
            let first = name.split('.').next().unwrap_or_default();
            match asname {
                Some(alias) => self.bind(alias, Binding::Import(import(name))),
                None if first == "*" => self.stars.push(import("")),
                None => self.bind(first, Binding::Import(import(first))),
            }
        }
    }

    fn bind(&mut self, name: &str, binding: Binding) {
        let bindings = self.names.entry(name.to_owned()).or_default();
        if bindings.last() != Some(&binding) {
            bindings.push(binding);
        }
    }
}
