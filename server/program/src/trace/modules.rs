//! Runs modules, and finds their globals and what they import.

use std::mem::take;
use std::path::{Path, PathBuf};

use base::limits::MAX_STEPS_PER_FUNCTION;
use db::FileKind;

use super::heap::ScopeId;
use super::journal::Part;
use super::leads::{Lead, address};
use super::libraries;
use super::text::Text;
use super::tracer::{Exit, Frame, Tracer};
use super::value::{Content, Value};
use crate::code::{Code, Expr, Language};
use crate::modules;
use crate::readers::language_of;

pub(super) struct Module<'a> {
    pub(super) code: &'a Code,
    pub(super) scope: ScopeId,
    /// The modules of which it imports every name.
    stars: Vec<Value<'a>>,
    /// A name is being looked for in those, which may import this one in turn.
    is_searched: bool,
}

impl<'a> Tracer<'_, 'a> {
    /// The scope of a module, whose body runs when this is first asked.
    pub(super) fn module_scope(&mut self, code: &'a Code) -> ScopeId {
        if let Some(module) = self.modules.get(&address(code)) {
            return module.scope;
        }
        let scope = self.new_scope(None);
        self.modules
            .insert(address(code), Module { code, scope, stars: Vec::new(), is_searched: false });
        match self.suspects {
            Some(_) => self.make_suspects_hot(code),
            None => {
                let libraries = libraries::of(code.language);
                libraries.flat_map(|it| it.hot_names).for_each(|name| self.make_hot(code, name));
                let fillings = self.sources.fillings_in(code);
                self.make_hot_at(code, &fillings);
            }
        }
        let frame = Frame::new(code.at(code.body.span), scope);
        let outer = (take(&mut self.is_typing), take(&mut self.entries.is_resolving));
        let result = self.as_module_body(|this| {
            this.apart(MAX_STEPS_PER_FUNCTION, |this| {
                this.in_frame(frame, |this| this.evaluate(&code.body))
            })
        });
        (self.is_typing, self.entries.is_resolving) = outer;
        if matches!(result, Err(Exit::Exhausted)) {
            self.heap[scope].variables.values_mut().for_each(|value| *value = Value::UNKNOWN);
        }
        self.accept_own_additions(code);
        scope
    }

    /// Works out a global that waited, as part of its module's body.
    pub(super) fn evaluate_global(&mut self, expr: &'a Expr) -> Value<'a> {
        let value = self
            .as_module_body(|this| this.apart(MAX_STEPS_PER_FUNCTION, |this| this.evaluate(expr)));
        value.unwrap_or(Value::UNKNOWN)
    }

    /// What `name` means in a file, outside its functions.
    pub(super) fn global(&mut self, code: &'a Code, name: &str) -> Value<'a> {
        let folder = code.source.path().parent().unwrap_or(Path::new(""));
        let found = self.exported(code, name).or_else(|| match code.language {
            Language::Go => self.in_package(folder, name),
            // A path may start with the name of a crate.
            Language::Rust => {
                modules::rust::dependency(self.sources.snapshot, code.source.path(), name)
                    .map(module)
            }
            Language::Python | Language::TypeScript => None,
        });
        found.unwrap_or_else(|| libraries::builtin(self, code, name))
    }

    /// The scope that an assignment to a global changes.
    pub(super) fn scope_of_global(&mut self, code: &'a Code, name: &str) -> ScopeId {
        let folder = code.source.path().parent().filter(|_| code.language == Language::Go);
        let owner = folder.and_then(|folder| self.declarer_in(folder, name));
        self.module_scope(owner.unwrap_or(code))
    }

    /// Assigns to a global of another module, as in `settings.DEFAULTS = …`.
    pub(super) fn store_in_module(&mut self, path: &Path, key: &Value<'a>, value: &Value<'a>) {
        let Some(name) = self.exact(key) else { return };
        let code = match self.sources.kind(path) {
            FileKind::Folder => self.declarer_in(path, &name),
            _ => self.sources.code(path),
        };
        let Some(scope) = code.map(|code| self.module_scope(code)) else { return };
        if let Some((&name, _)) = self.heap[scope].variables.get_key_value(&*name) {
            self.set_from_outside(scope, name, value.clone());
        }
    }

    fn exported(&mut self, code: &'a Code, name: &str) -> Option<Value<'a>> {
        let scope = self.module_scope(code);
        self.journal.read(Part::variable(scope, name));
        let Some(value) = self.heap[scope].variables.get(name).cloned() else {
            return self.through_stars(code, name);
        };
        // Code anywhere may change what is shared, so all that mentions it must be seen.
        let (forced, is_reassigned) = (self.force(&value), code.reassigns(name));
        match forced {
            Value::Map(map) if self.is_typing && !self.leads.names.contains(name) => {
                self.heap[map].keys.add_gap(None)
            }
            Value::Map(_) | Value::List(_) | Value::Null => self.consult(Lead::global(code, name)),
            _ if is_reassigned => self.consult(Lead::global(code, name)),
            _ => {}
        }
        // An empty one is there to be filled, by code such as a decorator that is not followed.
        match forced {
            Value::List(list) if self.heap[list].items.is_empty() => {
                self.append(list, Value::UNKNOWN)
            }
            Value::Map(map) if self.heap[map].keys.known.is_empty() => {
                self.heap[map].is_filled_elsewhere = true
            }
            _ => {}
        }
        let may_differ = is_reassigned && forced.alternatives().iter().any(Value::is_scalar);
        Some(if may_differ { value.or(Value::UNKNOWN) } else { value })
    }

    fn through_stars(&mut self, code: &'a Code, name: &str) -> Option<Value<'a>> {
        let module = self.modules.get_mut(&address(code)).filter(|it| !it.is_searched)?;
        module.is_searched = true;
        let found = module.stars.clone().iter().rev().find_map(|star| match self.force(star) {
            Value::Module(path) => self.deeper(|this| this.in_module(&path, name))?,
            Value::External(library) if libraries::exports_of(&library).any(|it| it == name) => {
                Some(self.member(star, name))
            }
            _ => None,
        });
        self.modules.get_mut(&address(code))?.is_searched = false;
        found
    }

    pub(super) fn import_all(&mut self, star: Value<'a>) -> Value<'a> {
        let code = self.code();
        let star = self.peek(&star);
        if let Value::External(library) = &star {
            libraries::exports_of(library).for_each(|name| self.make_hot(code, name));
        }
        self.modules.entry(address(code)).and_modify(|it| it.stars.push(star));
        Value::Null
    }

    /// Whether a name that the file does not bind is that of a template library, or one that it brings.
    pub(super) fn is_from_a_library(&self, code: &'a Code, name: &str) -> bool {
        let brings_it = |star: &Value<'a>| match star {
            Value::External(library) => libraries::exports_of(library).any(|it| it == name),
            _ => false,
        };
        libraries::owner_of(name).is_some()
            || self.modules.get(&address(code)).is_some_and(|it| it.stars.iter().any(brings_it))
    }

    /// The member `name` of a module or package.
    pub(super) fn in_module(&mut self, path: &Path, name: &str) -> Option<Value<'a>> {
        let is_folder = self.sources.kind(path) == FileKind::Folder;
        let code = if is_folder { None } else { Some(self.sources.code(path)?) };
        let language = code.map_or(self.code().language, |it| it.language);
        // A package's own `from . import name` is not the answer to itself.
        let own = code
            .and_then(|code| self.exported(code, name))
            .filter(|it| language != Language::Python || !self.force(it).is_unknown());
        let snapshot = self.sources.snapshot;
        own.or_else(|| match (language, code) {
            (Language::Go, _) => self.in_package(path, name),
            (Language::Python, _) => {
                let package = if is_folder { path.join("__init__.py") } else { path.to_owned() };
                let inner = package
                    .ends_with("__init__.py")
                    .then(|| modules::python::find(snapshot, &package, &format!(".{name}")));
                inner.flatten().map(module).or_else(|| self.exported(code?, name))
            }
            (Language::Rust, _) if name == "super" => {
                modules::rust::parent(snapshot, path).map(module)
            }
            // CommonJS has one export, which holds the others.
            (Language::TypeScript, Some(code)) if name != "default" => {
                let exports = self.exported(code, "default")?;
                Some(self.member(&exports, name))
            }
            (Language::TypeScript, Some(_)) => Some(Value::Module(path.into())),
            _ => None,
        })
    }

    fn in_package(&mut self, folder: &Path, name: &str) -> Option<Value<'a>> {
        let code = self.declarer_in(folder, name)?;
        self.exported(code, name)
    }

    /// The file of a Go package that declares `name`. Each file's imports are its own.
    fn declarer_in(&mut self, folder: &Path, name: &str) -> Option<&'a Code> {
        self.possible_declarers(folder, name, Language::Go)
            .into_iter()
            .find(|code| code.declares(name))
    }

    pub(super) fn possible_declarers(
        &mut self,
        folder: &Path,
        name: &str,
        language: Language,
    ) -> Vec<&'a Code> {
        let files = self.sources.declarers(folder, name, language);
        files.iter().filter_map(|path| self.sources.code(path)).collect()
    }

    pub(super) fn import(&mut self, code: &'a Code, specifier: &'a str) -> Value<'a> {
        let key = (address(code), specifier);
        if let Some(value) = self.imports.get(&key) {
            return value.clone();
        }
        let found = modules::find(self.sources.snapshot, code, specifier)
            .filter(|path| path.starts_with(&self.sources.project.root));
        let value = match found {
            // A bundler gives the text of any other file, but for the data that it parses.
            Some(path) if code.language == Language::TypeScript && language_of(&path).is_none() => {
                let is_data =
                    path.extension().is_some_and(|it| it == "json") && !specifier.contains('?');
                let content = Content::new(Text::of_path(&path), self.frame().body);
                Value::Content(Content { keys: is_data.then(Vec::new), ..content }.into())
            }
            Some(path) => module(path),
            None if specifier.starts_with('.') => Value::UNKNOWN,
            None => libraries::import(self, specifier.strip_prefix("node:").unwrap_or(specifier)),
        };
        self.imports.insert(key, value.clone());
        value
    }
}

fn module<'a>(path: PathBuf) -> Value<'a> {
    Value::Module(path.into())
}
