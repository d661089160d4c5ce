//! Finds the file that an import means. Only manifests are parsed, and no source.
//!
//! Installed packages are never looked at, so an import of one finds nothing.

pub(crate) mod go;
pub(crate) mod python;
pub(crate) mod rust;
#[cfg(test)]
mod tests;
pub(crate) mod typescript;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use db::{FileKind, Snapshot};
use toml::Table;

use crate::code::{Code, Language};

/// The file or folder that an import in `code` means.
pub(crate) fn find(snapshot: &Snapshot, code: &Code, specifier: &str) -> Option<PathBuf> {
    let from = code.source.path();
    match (code.language, specifier) {
        (Language::Python, _) => python::find(snapshot, from, specifier),
        (Language::TypeScript, _) => typescript::find(snapshot, from, specifier),
        (Language::Go, _) => go::find(snapshot, from, specifier),
        (Language::Rust, "self") => Some(from.to_owned()),
        (Language::Rust, "super") => rust::parent(snapshot, from),
        (Language::Rust, "crate") => rust::own_root(snapshot, from),
        (Language::Rust, _) => match specifier.strip_prefix("self::") {
            Some(child) => rust::child(snapshot, from, child),
            None => rust::dependency(snapshot, from, specifier),
        },
    }
}

/// The folders around `file`, from the nearest to the top of its Git repository.
fn folders_around<'p>(snapshot: &Snapshot, file: &'p Path) -> Vec<&'p Path> {
    let mut folders = Vec::new();
    for folder in file.ancestors().skip(1) {
        folders.push(folder);
        if is_repository(snapshot, folder) {
            break;
        }
    }
    folders
}

fn is_repository(snapshot: &Snapshot, folder: &Path) -> bool {
    *snapshot.remember_with_cutoff(folder.as_os_str(), |snapshot, folder| {
        snapshot.kind(&Path::new(folder).join(".git")) != FileKind::Missing
    })
}

fn is_folder(snapshot: &Snapshot, path: &Path) -> bool {
    snapshot.kind(path) == FileKind::Folder
}

/// The text of a file that may well not exist, without its byte order mark.
fn text_of(snapshot: &Snapshot, path: &Path) -> Option<String> {
    let source = snapshot.has_file(path).then(|| snapshot.source(path).ok())??;
    Some(source.text().trim_start_matches('\u{feff}').to_owned())
}

fn read_toml(snapshot: &Snapshot, path: &Path) -> Option<Arc<Table>> {
    Option::clone(&snapshot.remember_with_cutoff(path, |snapshot, path| {
        text_of(snapshot, path)?.parse::<Table>().ok().map(Arc::new)
    }))
}
