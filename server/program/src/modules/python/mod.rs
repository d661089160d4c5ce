//! Finds Python modules, by working out which folders are on `sys.path`.

mod projects;
mod standard;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use db::{Ignored, Snapshot};

use self::projects::Project;
use super::{folders_around, is_folder, text_of};

/// The file of `module`, as an import in the file `from` spells it. A namespace package is a folder.
pub(crate) fn find(snapshot: &Snapshot, from: &Path, module: &str) -> Option<PathBuf> {
    let key = (from.as_os_str().to_owned(), module.to_owned());
    Option::clone(&snapshot.remember_with_cutoff(&key, |snapshot, (from, module)| {
        let from = Path::new(from);
        let dots = module.len() - module.trim_start_matches('.').len();
        let names = Vec::from_iter(module.split('.').map(str::trim).filter(|it| !it.is_empty()));
        if dots == 0 {
            return absolute(snapshot, from, &names);
        }
        let path = PathBuf::from_iter(
            from.ancestors().nth(dots)?.iter().chain(names.iter().map(AsRef::as_ref)),
        );
        let file = if names.is_empty() { package(snapshot, &path) } else { file(snapshot, &path) };
        file.or_else(|| is_folder(snapshot, &path).then_some(path))
    }))
}

fn absolute(snapshot: &Snapshot, from: &Path, names: &[&str]) -> Option<PathBuf> {
    let first = *names.first().filter(|it| !standard::has(it))?;
    let inside = PathBuf::from_iter(names);
    let SearchPath { own, starts } = &*search_path(snapshot, from);
    let is_installed = own.as_ref().is_some_and(|it| it.requires(first));
    let roots = starts.iter().filter(|_| !is_installed).chain(own.iter().flat_map(|it| &it.roots));
    let paths = Vec::from_iter(roots.map(|root| root.join(&inside)));
    // A file that imports its own name wraps a library of that name.
    let mut files = paths.iter().filter_map(|path| file(snapshot, path));
    if let Some(found) = files.find(|it| it != from || it.ends_with("__init__.py")) {
        return Some(found);
    }
    in_other_project(snapshot, &folders_around(snapshot, from), own.as_deref(), first, &inside)
        .or_else(|| {
            // Python takes a plain folder only if no installed package has the name.
            paths.into_iter().find(|path| !is_installed && is_namespace(snapshot, path))
        })
}

/// Where the absolute imports of one file are looked for.
#[derive(PartialEq)]
struct SearchPath {
    own: Option<Arc<Project>>,
    starts: Vec<PathBuf>,
}

fn search_path(snapshot: &Snapshot, from: &Path) -> Arc<SearchPath> {
    snapshot.remember_with_cutoff(from.as_os_str(), |snapshot, from| {
        let folders = folders_around(snapshot, from.as_ref());
        let own =
            folders.iter().enumerate().find_map(|(at, it)| Some((at, Project::at(snapshot, it)?)));
        let below = &folders[..own.as_ref().map_or(folders.len(), |(at, _)| *at)];
        SearchPath {
            starts: start_folders(snapshot, from.as_ref(), below),
            own: own.map(|(_, it)| it),
        }
    })
}

/// Those of `folders`, which lie around `from`, in which the program may be started.
fn start_folders(snapshot: &Snapshot, from: &Path, folders: &[&Path]) -> Vec<PathBuf> {
    let is_package = |folder: &&Path| package(snapshot, folder).is_some();
    // All that is inside a package is imported through that package's name.
    let outside = folders.iter().rposition(is_package).map_or(0, |at| at + 1);
    let is_script = || text_of(snapshot, from).is_some_and(|it| it.contains("__main__"));
    let own = folders.first().filter(|_| outside > 0 && is_script());
    let around = folders[outside..].iter().flat_map(|it| [it.to_path_buf(), it.join("src")]);
    around.chain(own.map(|it| it.to_path_buf())).collect()
}

/// The module in the one other project of a monorepo that has it in a package.
fn in_other_project(
    snapshot: &Snapshot,
    folders: &[&Path],
    own: Option<&Project>,
    first: &str,
    inside: &Path,
) -> Option<PathBuf> {
    let mut found = Vec::new();
    for project in projects::neighbors(snapshot, folders, own) {
        let mut roots = project.roots.iter().filter(|it| is_folder(snapshot, &it.join(first)));
        let module = roots.find_map(|root| file(snapshot, &root.join(inside)));
        found.extend(module.map(|it| (it, own.is_some_and(|own| own.requires(&project.name)))));
    }
    if found.len() > 1 {
        found.retain(|(_, is_required)| *is_required);
    }
    found.pop().filter(|_| found.is_empty()).map(|(module, _)| module)
}

/// The package or the plain module at `path`, which has no extension.
fn file(snapshot: &Snapshot, path: &Path) -> Option<PathBuf> {
    package(snapshot, path).or_else(|| source_or_stub(snapshot, path))
}

fn package(snapshot: &Snapshot, folder: &Path) -> Option<PathBuf> {
    source_or_stub(snapshot, &folder.join("__init__"))
}

/// Many files import the same names, so the disk is asked once.
fn source_or_stub(snapshot: &Snapshot, path: &Path) -> Option<PathBuf> {
    Option::clone(&snapshot.remember_with_cutoff(path.as_os_str(), |snapshot, path| {
        let files = ["py", "pyi"].into_iter().map(|it| Path::new(path).with_extension(it));
        files.into_iter().find(|it| snapshot.has_file(it))
    }))
}

/// Whether a module is in the folder, or in one directly below it.
fn is_namespace(snapshot: &Snapshot, folder: &Path) -> bool {
    let has_module = |folder: &Path| {
        let files = snapshot.files_in(folder, Ignored::Keep);
        files.iter().any(|file| file.extension().is_some_and(|it| it == "py"))
    };
    is_folder(snapshot, folder)
        && (has_module(folder)
            || snapshot.folders_in(folder, Ignored::Keep).iter().any(|it| has_module(it)))
}
