//! What the manifests of Python projects say about imports.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::paths::normalize;
use db::{Ignored, Snapshot};
use toml::{Table, Value};

use crate::modules::{is_repository, read_toml, text_of};

const MANIFESTS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg"];

#[derive(PartialEq)]
pub(super) struct Project {
    folder: PathBuf,
    pub(super) name: String,
    /// The folders that hold its top-level modules.
    pub(super) roots: Vec<PathBuf>,
    requirements: BTreeSet<String>,
}

impl Project {
    /// The top of a repository is a project even without a manifest.
    pub(super) fn at(snapshot: &Snapshot, folder: &Path) -> Option<Arc<Project>> {
        Option::clone(&snapshot.remember_with_cutoff(folder, |snapshot, folder| {
            let has_manifest = MANIFESTS.iter().any(|it| snapshot.has_file(&folder.join(it)));
            (has_manifest || is_repository(snapshot, folder))
                .then(|| Arc::new(Project::read(snapshot, folder)))
        }))
    }

    pub(super) fn requires(&self, name: &str) -> bool {
        self.requirements.contains(&distribution(name))
    }

    fn read(snapshot: &Snapshot, folder: &Path) -> Project {
        let manifest = read_toml(snapshot, &folder.join("pyproject.toml")).unwrap_or_default();
        let strings = |key| values(&manifest, key).into_iter().filter_map(Value::as_str);
        let name = strings("project/name").chain(strings("tool/poetry/name")).next();
        let name = name.or(folder.file_name().and_then(|it| it.to_str())).unwrap_or_default();

        let stated = [
            "tool/setuptools/package-dir/",
            "tool/setuptools/packages/find/where",
            "tool/poetry/packages/from",
        ];
        let roots = [".", "src"].into_iter().chain(stated.into_iter().flat_map(strings));
        let roots = roots.map(|it| normalize(&folder.join(it))).collect();

        let listed = text_of(snapshot, &folder.join("requirements.txt")).unwrap_or_default();
        let tables = values(&manifest, "tool/poetry/dependencies");
        let keys = tables.into_iter().filter_map(Value::as_table).flat_map(Table::keys);
        let requirements =
            strings("project/dependencies").chain(listed.lines()).chain(keys.map(String::as_str));
        let requirements = requirements.map(distribution).collect();
        Project { folder: folder.to_owned(), name: distribution(name), roots, requirements }
    }
}

/// The other projects whose packages `own` may import. `folders` are those around the importing file.
pub(super) fn neighbors(
    snapshot: &Snapshot,
    folders: &[&Path],
    own: Option<&Project>,
) -> Vec<Arc<Project>> {
    let Some(own) = own else { return Vec::new() };
    let mut candidates = Vec::new();
    let top = folders.last().filter(|it| is_repository(snapshot, it));
    if let Some(top) = top {
        let manifests = snapshot.files_where(top, Ignored::Skip, |_, path| {
            MANIFESTS.iter().any(|it| path.ends_with(it))
                && !path.iter().any(|it| it == "site-packages" || it == "node_modules")
        });
        candidates.extend(manifests.iter().filter_map(|it| Some(it.parent()?.to_owned())));
    } else if let Some(parent) = own.folder.parent().filter(|_| !own.requirements.is_empty()) {
        candidates.extend(snapshot.folders_in(parent, Ignored::Skip));
    }
    candidates.sort();
    candidates.dedup();
    let others = candidates.iter().filter(|it| **it != own.folder);
    // Outside a repository, only a requirement shows that a folder nearby has to do with this one.
    let projects = others.filter_map(|it| Project::at(snapshot, it));
    projects.filter(|it| top.is_some() || own.requires(&it.name)).collect()
}

/// The values at a path of keys. An array on the way stands for each of its items.
fn values<'t>(table: &'t Table, path: &str) -> Vec<&'t Value> {
    let items = |value: &'t Value| value.as_array().map_or(std::slice::from_ref(value), |it| it);
    let mut keys = path.split('/');
    let first = Vec::from_iter(keys.next().and_then(|key| table.get(key)));
    keys.fold(first, |found, key| {
        found.iter().filter_map(|it| it.get(key)).flat_map(items).collect()
    })
}

/// The name at the start of a requirement, in the one spelling that installers compare.
fn distribution(requirement: &str) -> String {
    let mut parts =
        requirement.trim().split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it));
    parts.next().unwrap_or_default().to_lowercase().replace(['-', '.'], "_")
}
