//! Where Cargo's layout puts the files of modules and crates.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::paths::normalize;
use db::Snapshot;
use toml::{Table, Value};

/// The file of a module that `file` declares.
pub(super) fn child(snapshot: &Snapshot, file: &Path, module: &Path) -> Option<PathBuf> {
    let owns_folder = file.ends_with("mod.rs") || parent(snapshot, file).is_none();
    let base = if owns_folder {
        file.parent()?.join(module)
    } else {
        file.with_extension("").join(module)
    };
    [base.with_extension("rs"), base.join("mod.rs")].into_iter().find(|it| snapshot.has_file(it))
}

/// The file that declares `file` as a module. The root of a crate has none.
pub(super) fn parent(snapshot: &Snapshot, file: &Path) -> Option<PathBuf> {
    let module = if file.ends_with("mod.rs") { file.parent()? } else { file };
    let (folder, name) = (module.parent()?, module.file_stem()?.to_str()?);
    let inside = ["mod.rs", "lib.rs", "main.rs"].map(|it| folder.join(it));
    let declarations = [format!("mod {name};"), format!("mod r#{name};")];
    inside.into_iter().chain([folder.with_extension("rs")]).find(|other| {
        other != file
            && snapshot.has_file(other)
            && snapshot
                .source(other)
                .is_ok_and(|source| declarations.iter().any(|it| source.text().contains(it)))
    })
}

/// The root of the crate that `file` knows as `name`, if it is its own library or has a `path`.
pub(super) fn dependency(snapshot: &Snapshot, file: &Path, name: &str) -> Option<PathBuf> {
    let mut manifests =
        file.ancestors().skip(1).filter_map(|it| Some((it, manifest(snapshot, it)?)));
    let (folder, package) = manifests.clone().next()?;
    let is_meant = |written: &str| written.replace('-', "_") == name;
    let own_name = ["lib", "package"].iter().find_map(|it| package.get(*it)?.get("name")?.as_str());
    if own_name.is_some_and(is_meant) {
        return library(snapshot, folder);
    }
    let (key, entry) = package.get("dependencies")?.as_table()?.iter().find(|it| is_meant(it.0))?;
    let path = |folder: &Path, entry: &Value| Some(folder.join(entry.get("path")?.as_str()?));
    let found = match entry.get("workspace") {
        Some(_) => manifests.find_map(|(folder, manifest)| {
            path(folder, manifest.get("workspace")?.get("dependencies")?.get(key)?)
        }),
        None => path(folder, entry),
    };
    library(snapshot, &normalize(&found?))
}

fn library(snapshot: &Snapshot, folder: &Path) -> Option<PathBuf> {
    let manifest = manifest(snapshot, folder)?;
    let path = manifest.get("lib").and_then(|it| it.get("path")?.as_str());
    Some(normalize(&folder.join(path.unwrap_or("src/lib.rs"))))
}

fn manifest(snapshot: &Snapshot, folder: &Path) -> Option<Arc<Table>> {
    let path = folder.join("Cargo.toml");
    Option::clone(&snapshot.remember(&*path, |snapshot, path| {
        snapshot.source(path).ok()?.text().parse::<Table>().ok().map(Arc::new)
    }))
}
