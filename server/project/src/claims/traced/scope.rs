//! Decides how much is traced together, and what the configs there say about it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use db::{FileKind, Ignored, Snapshot};
use program::trace::Project;

use crate::config::{CONFIG_NAME, config_for, config_in};

pub(super) const MANIFESTS: &[&str] =
    &["Cargo.toml", "go.mod", "package.json", "pyproject.toml", "requirements.txt", "setup.py"];

/// The folder in which the calls that render the templates of `folder` are looked for.
///
/// That is its repository. Outside Git it is the widest of the nearest config's folder, the
/// nearest folder with a manifest, and the folders that the user works in.
pub(crate) fn root_of(snapshot: &Snapshot, folder: &Path) -> Option<PathBuf> {
    Option::clone(&snapshot.remember_with_cutoff(folder.as_os_str(), |snapshot, folder| {
        let folder = Path::new(folder);
        let nearest_with = |names: &[&str]| {
            folder.ancestors().find(|it| {
                names.iter().any(|name| snapshot.kind(&it.join(name)) != FileKind::Missing)
            })
        };
        // A folder that its repository ignores is no part of it, and may be a project of its own.
        let repository = nearest_with(&[".git"]);
        let is_apart = |it: &&Path| repository.is_none_or(|_| snapshot.is_ignored(it, true));
        if !is_apart(&folder) {
            return repository.map(Path::to_owned);
        }
        let config = config_in(snapshot, folder);
        let named =
            snapshot.working_folders().iter().map(|it| &**it).filter(|it| folder.starts_with(it));
        let home = snapshot.env("HOME").map(PathBuf::from);
        let package = nearest_with(MANIFESTS).filter(|it| Some(*it) != home.as_deref());
        let all = named.chain(config.iter().map(|it| &*it.root)).chain(package);
        all.filter(is_apart)
            .min_by_key(|it| it.as_os_str().len())
            .or(repository)
            .map(Path::to_owned)
    }))
}

/// The [`root_of`] the folder that holds `file`.
pub fn root_around(snapshot: &Snapshot, file: &Path) -> Option<PathBuf> {
    root_of(snapshot, file.parent()?)
}

/// A key typed in a config starts a new trace only if it changes this.
pub(crate) fn project_at(snapshot: &Snapshot, root: &Path) -> Arc<Project> {
    snapshot.remember_with_cutoff(root, |snapshot, root| {
        let below =
            snapshot.files_where(root, Ignored::Skip, |_, path| path.ends_with(CONFIG_NAME));
        let above = config_in(snapshot, root).filter(|it| *it.root != *root);
        let mut project = Project { root: root.to_owned(), ..Project::default() };
        for config in below.iter().filter_map(|path| config_for(snapshot, path)).chain(above) {
            project.excluded.extend(config.excluded.iter().map(|it| it.absolute_glob()));
            project.renderers.extend(config.renderers.iter().map(|it| it.declared.clone()));
        }
        project
    })
}
