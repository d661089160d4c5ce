//! Follows a path through modules, imports and crates.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use base::limits::MAX_NESTING;
use base::paths::normalize;
use regex::Regex;

use super::super::reader::Reader;
use super::index::{Declared, Index, Item};
use super::library;
use crate::modules::rust as crates;

/// A scope of a file, which is not parsed until a name is looked up in it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Module {
    pub(super) path: Arc<Path>,
    pub(super) scope: usize,
}

#[derive(Clone)]
pub(super) enum Target {
    Item(Module, Arc<Item>),
    Module(Module),
    /// A path into the prelude, or into a crate whose source is not here.
    Outside(Vec<String>),
    Unknown,
}

pub(super) struct Resolver<'r, 'a> {
    reader: &'r Reader<'a>,
    /// A lookup that is under way counts as a miss, which ends cycles of imports.
    lookups: HashMap<(Module, String), Option<Target>>,
    depth: usize,
}

impl<'r, 'a> Resolver<'r, 'a> {
    pub(super) fn new(reader: &'r Reader<'a>) -> Self {
        Resolver { reader, lookups: HashMap::new(), depth: 0 }
    }

    pub(super) fn path(&mut self, from: &Module, path: &[String]) -> Target {
        let Some((first, rest)) = path.split_first() else { return Target::Unknown };
        let start = self.start(from, first);
        let end = rest.iter().fold(start, |target, name| match target? {
            Target::Module(module) if name == "super" => self.parent(&module).map(Target::Module),
            Target::Module(module) => self.lookup(&module, name),
            Target::Outside(mut path) => {
                path.push(name.clone());
                Some(Target::Outside(path))
            }
            Target::Item(..) | Target::Unknown => None,
        });
        end.unwrap_or(Target::Unknown)
    }

    fn start(&mut self, from: &Module, name: &str) -> Option<Target> {
        let module = match name {
            "self" => self.around_blocks(from)?,
            "super" => self.parent(from)?,
            "crate" => return crates::own_root(self.reader.snapshot, &from.path).map(whole),
            _ => {
                return self.lookup(from, name).or_else(|| {
                    let sibling = crates::dependency(self.reader.snapshot, &from.path, name);
                    Some(sibling.map_or_else(|| Target::Outside(vec![name.to_owned()]), whole))
                });
            }
        };
        Some(Target::Module(module))
    }

    fn lookup(&mut self, module: &Module, name: &str) -> Option<Target> {
        let key = (module.clone(), name.to_owned());
        if let Some(known) = self.lookups.get(&key) {
            return known.clone();
        }
        if self.depth == MAX_NESTING {
            return Some(Target::Unknown);
        }
        self.lookups.insert(key.clone(), None);
        self.depth += 1;
        let target = self.search(module, name);
        self.depth -= 1;
        self.lookups.insert(key, target.clone());
        target
    }

    fn search(&mut self, module: &Module, name: &str) -> Option<Target> {
        let index = self.index(module)?;
        let scope = index.scopes.get(module.scope)?;
        // Of several with one name, `cfg` picks one, and we cannot tell which.
        if let Some(declared) = scope.declarations.get(name) {
            let [only] = &declared[..] else { return Some(Target::Unknown) };
            return Some(self.declared(module, &scope.folders, name, only));
        }
        if let Some(imports) = scope.imports.get(name) {
            let [only] = &imports[..] else { return Some(Target::Unknown) };
            return Some(self.path(module, only));
        }
        // To look for `String` behind every glob would parse the whole crate.
        for glob in scope.globs.iter().filter(|_| !library::is_everywhere(name)) {
            let Target::Module(other) = self.path(module, &glob.path) else { continue };
            let is_ancestor = glob.path.last().is_some_and(|it| it == "super" || it == "crate");
            if (is_ancestor || self.may_export(&other, name))
                && let Some(target) = self.lookup(&other, name)
                && (is_ancestor || !glob.is_public || !matches!(target, Target::Outside(_)))
            {
                return Some(target);
            }
        }
        let around = scope.parent.filter(|_| scope.is_block)?;
        self.lookup(&Module { scope: around, ..module.clone() }, name)
    }

    fn declared(&self, module: &Module, inline: &Path, name: &str, declared: &Declared) -> Target {
        let file = match declared {
            Declared::Item(item) => return Target::Item(module.clone(), Arc::clone(item)),
            Declared::InlineModule(scope) => {
                return Target::Module(Module { scope: *scope, ..module.clone() });
            }
            Declared::FileModule(Some(path)) => Some(normalize(&module.path.with_file_name(path))),
            Declared::FileModule(None) => crates::child(
                self.reader.snapshot,
                &module.path,
                &inline.join(name).to_string_lossy(),
            ),
        };
        file.map_or(Target::Unknown, whole)
    }

    /// Whether a glob may bring `name` out of `module`. Its text tells if it is worth parsing.
    fn may_export(&self, module: &Module, name: &str) -> bool {
        static PUBLIC_GLOB: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"pub(\([^)]*\))? +use [^;]*\*").expect("the pattern is valid")
        });
        let source = self.reader.snapshot.source(&module.path);
        source.is_ok_and(|it| it.text().contains(name) || PUBLIC_GLOB.is_match(it.text()))
            && self.index(module).is_some_and(|index| {
                index.scopes.get(module.scope).is_some_and(|it| !it.private.contains(name))
            })
    }

    fn parent(&self, module: &Module) -> Option<Module> {
        let module = self.around_blocks(module)?;
        match self.index(&module)?.scopes.get(module.scope)?.parent {
            Some(scope) => self.around_blocks(&Module { scope, ..module }),
            None => {
                let path = crates::parent(self.reader.snapshot, &module.path)?;
                Some(Module { path: path.into(), scope: 0 })
            }
        }
    }

    fn around_blocks(&self, module: &Module) -> Option<Module> {
        let (index, mut scope) = (self.index(module)?, module.scope);
        while index.scopes.get(scope)?.is_block {
            scope = index.scopes[scope].parent?;
        }
        Some(Module { scope, ..module.clone() })
    }

    fn index(&self, module: &Module) -> Option<Arc<Index>> {
        self.reader.file(&module.path).map(|file| Index::of(&file))
    }
}

fn whole(file: PathBuf) -> Target {
    Target::Module(Module { path: file.into(), scope: 0 })
}
