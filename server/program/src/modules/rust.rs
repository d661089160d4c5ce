//! Where Cargo's layout puts the files of modules and crates.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::limits::MAX_NESTING;
use base::paths::normalize;
use db::Snapshot;
use toml::{Table, Value};

use super::{read_toml, text_of};

/// The file of `mod name;` in the file `from`. Inside inline modules, `name` is like `outer/name`.
pub(crate) fn child(snapshot: &Snapshot, from: &Path, name: &str) -> Option<PathBuf> {
    let owns_folder = from.ends_with("mod.rs") || parent(snapshot, from).is_none();
    let folder = if owns_folder { from.parent()?.to_owned() } else { from.with_extension("") };
    let base = folder.join(name.strip_prefix("r#").unwrap_or(name));
    [base.with_extension("rs"), base.join("mod.rs")].into_iter().find(|it| snapshot.has_file(it))
}

/// The file that declares `from` as a module. The root of a crate has none.
pub(crate) fn parent(snapshot: &Snapshot, from: &Path) -> Option<PathBuf> {
    Option::clone(&snapshot.remember_with_cutoff(from, |snapshot, file| {
        let module = if file.ends_with("mod.rs") { file.parent()? } else { file };
        let (folder, name) = (module.parent()?, module.file_stem()?.to_str()?);
        let inside = ["mod.rs", "lib.rs", "main.rs"].map(|it| folder.join(it));
        let roots =
            named_roots(snapshot, file).into_iter().filter(|it| it.parent() == Some(folder));
        let declarations = [format!("mod {name};"), format!("mod r#{name};")];
        inside.into_iter().chain([folder.with_extension("rs")]).chain(roots).find(|other| {
            other != file
                && text_of(snapshot, other)
                    .is_some_and(|text| declarations.iter().any(|it| text.contains(it)))
        })
    }))
}

/// The file that `crate` means in the file `from`.
pub(crate) fn own_root(snapshot: &Snapshot, from: &Path) -> Option<PathBuf> {
    std::iter::successors(Some(from.to_owned()), |it| parent(snapshot, it)).take(MAX_NESTING).last()
}

/// The root of the crate that `from` knows by that name, if it is its own library or has a `path`.
pub(crate) fn dependency(snapshot: &Snapshot, from: &Path, crate_name: &str) -> Option<PathBuf> {
    let key = (from.parent()?.to_owned(), crate_name.to_owned());
    Option::clone(&snapshot.remember_with_cutoff(&key, |snapshot, (folder, name)| {
        let mut manifests = folder.ancestors().filter_map(|it| Some((it, manifest(snapshot, it)?)));
        let (folder, package) = manifests.clone().next()?;
        let is_meant = |written: &str| written.replace('-', "_") == *name;
        let own = ["lib", "package"].iter().find_map(|it| package.get(*it)?.get("name")?.as_str());
        if own.is_some_and(is_meant) {
            return library(snapshot, folder);
        }
        let (key, entry) = dependencies(&package).find(|it| is_meant(it.0))?;
        let path = |folder: &Path, entry: &Value| Some(folder.join(entry.get("path")?.as_str()?));
        let found = match entry.get("workspace") {
            Some(_) => manifests.find_map(|(folder, manifest)| {
                path(folder, manifest.get("workspace")?.get("dependencies")?.get(key)?)
            }),
            None => path(folder, entry),
        };
        library(snapshot, &normalize(&found?))
    }))
}

/// Those for every platform, and those for some.
fn dependencies(package: &Table) -> impl Iterator<Item = (&String, &Value)> {
    let platforms = package.get("target").and_then(Value::as_table).into_iter().flatten();
    let tables = [package].into_iter().chain(platforms.filter_map(|(_, it)| it.as_table()));
    tables.filter_map(|it| it.get("dependencies")?.as_table()).flatten()
}

/// The roots to which the package around `file` gives a `path`.
fn named_roots(snapshot: &Snapshot, file: &Path) -> Vec<PathBuf> {
    let package = file.ancestors().skip(1).find_map(|it| Some((it, manifest(snapshot, it)?)));
    let Some((folder, package)) = package else { return Vec::new() };
    let binaries = package.get("bin").and_then(Value::as_array).into_iter().flatten();
    let paths = package.get("lib").into_iter().chain(binaries).filter_map(|it| it.get("path"));
    paths.filter_map(|it| Some(normalize(&folder.join(it.as_str()?)))).collect()
}

fn library(snapshot: &Snapshot, folder: &Path) -> Option<PathBuf> {
    let manifest = manifest(snapshot, folder)?;
    let path = manifest.get("lib").and_then(|it| it.get("path")?.as_str());
    Some(normalize(&folder.join(path.unwrap_or("src/lib.rs")))).filter(|it| snapshot.has_file(it))
}

fn manifest(snapshot: &Snapshot, folder: &Path) -> Option<Arc<Table>> {
    read_toml(snapshot, &folder.join("Cargo.toml"))
}
