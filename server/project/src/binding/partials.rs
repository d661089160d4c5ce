//! Finds a partial by its name.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use base::finding::Finding;
use base::paths;
use db::{Ignored, Snapshot};
use template::checker::Registered;
use template::output;
use template::parse::Template;

use crate::binding::Binding;

#[derive(Clone)]
pub struct PartialSet {
    /// The first folder that has a name wins, and any folder wins over a stand-in.
    pub folders: Arc<[PathBuf]>,
    pub naming: Naming,
    /// Each name is a path, so a partial is found without listing its folder.
    pub is_by_path: bool,
    pub ignored: Ignored,
    pub stand_ins: &'static [StandIn],
    /// Those that the program registers by name, each with its file if it has one.
    pub registered: Arc<BTreeMap<String, Option<PathBuf>>>,
    /// The program may have others, whose names we cannot tell.
    pub is_open: bool,
}

/// Gives the name of the partial at a path inside its folder.
pub type Naming = fn(&Path) -> Option<String>;

/// Takes the place of a partial whose text only the host has.
pub struct StandIn {
    pub name: &'static str,
    pub doc: &'static str,
    pub text: &'static str,
}

/// The partials of one folder.
#[derive(PartialEq)]
struct Index(BTreeMap<String, PathBuf>);

impl Default for PartialSet {
    fn default() -> PartialSet {
        PartialSet {
            folders: Arc::default(),
            naming: name_without_extension,
            is_by_path: false,
            ignored: Ignored::Keep,
            stand_ins: &[],
            registered: Arc::default(),
            is_open: false,
        }
    }
}

impl PartialSet {
    /// The file of a partial. No name can reach outside the folders.
    pub fn path_of(&self, snapshot: &Snapshot, name: &str) -> Option<PathBuf> {
        if let Some(file) = self.registered.get(name) {
            return file.clone();
        }
        if !self.is_by_path {
            return self.indexes(snapshot).find_map(|index| index.0.get(name).cloned());
        }
        let inner = Path::new(name.trim_start_matches('/'));
        let leads_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !inner.components().all(leads_down) {
            return None;
        }
        let mut paths = self.folders.iter().map(|folder| paths::normalize(&folder.join(inner)));
        paths.find(|path| snapshot.has_file(path))
    }

    /// The names by which a template may call the file at `path`.
    pub(crate) fn names_of(&self, path: &Path) -> Vec<String> {
        let inside = self.folders.iter().filter_map(|folder| path.strip_prefix(folder).ok());
        let registered = self.registered.iter().filter(|(_, file)| file.as_deref() == Some(path));
        inside.filter_map(self.naming).chain(registered.map(|(name, _)| name.clone())).collect()
    }

    /// Makes the folder of `template` the one of its partials, if they go by path and have none.
    pub(crate) fn fall_back_beside(&mut self, template: &Path) -> bool {
        let is_needed = self.is_by_path && self.folders.is_empty();
        if is_needed {
            self.folders = template.parent().map(Path::to_owned).into_iter().collect();
            // That folder may be the whole project.
            self.ignored = Ignored::Skip;
        }
        is_needed
    }

    pub fn stand_in(&self, name: &str) -> Option<&'static StandIn> {
        self.stand_ins.iter().find(|stand_in| stand_in.name == name)
    }

    pub fn names(&self, snapshot: &Snapshot) -> Vec<String> {
        let mut names: Vec<String> = self.stand_ins.iter().map(|it| it.name.to_owned()).collect();
        names.extend(self.registered.keys().cloned());
        for index in self.indexes(snapshot) {
            names.extend(index.0.keys().filter(|name| self.stand_in(name).is_none()).cloned());
        }
        names
    }

    /// The file of one of them, whose extension a new one can take.
    pub fn any_file(&self, snapshot: &Snapshot) -> Option<PathBuf> {
        self.names(snapshot).iter().find_map(|name| self.path_of(snapshot, name))
    }

    fn indexes(&self, snapshot: &Snapshot) -> impl Iterator<Item = Arc<Index>> {
        self.folders.iter().map(|folder| {
            let key = (folder.clone(), self.naming, self.ignored);
            snapshot.remember_with_cutoff(&key, |snapshot, (folder, naming, ignored)| {
                let files = snapshot.files_below(folder, *ignored);
                // In reverse, so that the first of two files with one name is kept.
                let named =
                    files.iter().rev().filter(|path| !paths::is_clutter(path)).filter_map(|path| {
                        Some((naming(path.strip_prefix(folder).ok()?)?, path.clone()))
                    });
                Index(named.collect())
            })
        })
    }
}

impl Binding {
    /// The partial of this name, or why its file cannot be read.
    pub fn partial(
        &self,
        snapshot: &Snapshot,
        name: &str,
    ) -> Option<Result<Arc<Template>, Finding>> {
        if let Some(path) = self.partials.path_of(snapshot, name) {
            return Some(self.parse_partial(snapshot, &path));
        }
        let Some(StandIn { name, text, .. }) = self.partials.stand_in(name) else {
            return self.registered_partial(snapshot, name).map(Ok);
        };
        Some(Ok(self.parse_stand_in(snapshot, name, text)))
    }

    /// A stand-in for a partial whose text is in the user's program.
    fn registered_partial(&self, snapshot: &Snapshot, name: &str) -> Option<Arc<Template>> {
        let is_registered = || {
            self.registry
                .as_ref()
                .is_some_and(|it| it.may_have(snapshot, Registered::Partial, name))
        };
        (self.partials.is_open || self.partials.registered.contains_key(name) || is_registered())
            .then_some(())?;
        // With braces in it, the name could be read as a tag.
        let text = output::stand_in(format_args!("the partial {}", name.replace('{', "")));
        Some(self.parse_stand_in(snapshot, name, &text))
    }
}

pub fn name_with_extension(path: &Path) -> Option<String> {
    let parts: Option<Vec<&str>> = path.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}

pub fn name_without_extension(path: &Path) -> Option<String> {
    name_with_extension(&path.with_extension(""))
}
