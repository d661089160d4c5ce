//! The packages whose source is in the repository, and what their `package.json` exports.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::paths::normalize;
use db::{Ignored, Snapshot};
use globset::{GlobBuilder, GlobSet};
use serde_json::Value;

use super::{as_file, at_path, best_match, read_data, strings};
use crate::modules::folders_around;

const MANIFEST: &str = "package.json";
/// The usual names of the folder for compiled files, and of those in it for each format.
const OUTPUTS: &[&str] = &["dist", "build", "out", "lib", "esm", "cjs", "es", "types"];

/// The file of a specifier in `folder` that starts with a package's name or with `#`.
pub(super) fn find(snapshot: &Snapshot, folder: &Path, specifier: &str) -> Option<PathBuf> {
    let inside = folder.join(MANIFEST);
    let around = folders_around(snapshot, &inside);
    if specifier.starts_with('#') {
        let own = around.iter().find(|it| snapshot.has_file(&it.join(MANIFEST)))?;
        let manifest = manifest(snapshot, own);
        let (entry, star) = best_match(manifest["imports"].as_object()?, specifier)?;
        return first_file(snapshot, own, targets(entry, star));
    }
    let slashes = specifier.match_indices('/').map(|(at, _)| at);
    let end = slashes.chain([specifier.len()]).nth(usize::from(specifier.starts_with('@')))?;
    let (name, subpath) = specifier.split_at(end);
    let package = around.iter().find_map(|folder| known_in(snapshot, folder, name))?;
    exported(snapshot, &package, subpath)
}

/// The file that the manifest in `folder` names as its entry, apart from `exports`.
pub(super) fn main(snapshot: &Snapshot, folder: &Path) -> Option<PathBuf> {
    let manifest = manifest(snapshot, folder);
    let keys = ["source", "module", "main", "types", "typings"];
    let written = keys.iter().filter_map(|key| manifest[key].as_str());
    first_file(
        snapshot,
        folder,
        written.flat_map(|it| [it.to_owned(), format!("{it}/index")]).collect(),
    )
}

/// The folder of the package `name`, if the manifests in `folder` say where it is.
fn known_in(snapshot: &Snapshot, folder: &Path, name: &str) -> Option<PathBuf> {
    let manifest = manifest(snapshot, folder);
    if manifest["name"] == name && !manifest["exports"].is_null() {
        return Some(folder.to_owned());
    }
    let version =
        ["dependencies", "devDependencies"].iter().find_map(|it| manifest[it][name].as_str());
    match version.and_then(|it| it.split_once(':')) {
        Some(("file" | "link" | "portal", path)) => Some(normalize(&folder.join(path))),
        _ => members(snapshot, folder).get(name).cloned(),
    }
}

/// The packages by their names, if `root` is that of a workspace.
fn members(snapshot: &Snapshot, root: &Path) -> Arc<BTreeMap<String, PathBuf>> {
    snapshot.remember_with_cutoff(root, |snapshot, root| {
        let (own, pnpm) =
            (manifest(snapshot, root), read_data(snapshot, &root.join("pnpm-workspace.yaml")));
        let lists = [&own["workspaces"], &own["workspaces"]["packages"], &pnpm["packages"]];
        let (excluded, included): (Vec<_>, Vec<_>) =
            lists.into_iter().flat_map(strings).partition(|it| it.starts_with('!'));
        if included.is_empty() {
            return BTreeMap::new();
        }
        let (excluded, included) = (globs(&excluded), globs(&included));
        let manifests = snapshot.files_where(root, Ignored::Skip, |_, path| {
            path.ends_with(MANIFEST) && !path.iter().any(|it| it == "node_modules")
        });
        let member = |path: &PathBuf| {
            let (folder, inside) = (path.parent()?, path.strip_prefix(root).ok()?);
            (included.is_match(inside) && !excluded.is_match(inside)).then_some(())?;
            Some((manifest(snapshot, folder)["name"].as_str()?.to_owned(), folder.to_owned()))
        };
        manifests.iter().filter_map(member).collect()
    })
}

/// Matches the manifests in the folders that `patterns` match.
fn globs(patterns: &[&str]) -> GlobSet {
    let glob = |pattern: &&str| {
        let folder = pattern.trim_start_matches('!').trim_end_matches('/');
        let pattern = format!("{folder}/{MANIFEST}");
        GlobBuilder::new(pattern.trim_start_matches("./")).literal_separator(true).build().ok()
    };
    GlobSet::new(patterns.iter().filter_map(glob)).unwrap_or_default()
}

/// `subpath` is empty or starts with a slash.
fn exported(snapshot: &Snapshot, package: &Path, subpath: &str) -> Option<PathBuf> {
    let manifest = manifest(snapshot, package);
    let (exports, key) = (&manifest["exports"], format!(".{subpath}"));
    let by_subpath = exports.as_object().filter(|it| it.keys().any(|key| key.starts_with('.')));
    let entry = match by_subpath {
        Some(table) => best_match(table, &key),
        None => subpath.is_empty().then_some((exports, "")),
    };
    let stated =
        entry.and_then(|(entry, star)| first_file(snapshot, package, targets(entry, star)));
    stated.or_else(|| match subpath {
        "" => main(snapshot, package).or_else(|| {
            first_file(snapshot, package, vec!["index".to_owned(), "src/index".to_owned()])
        }),
        _ if exports.is_null() => first_file(snapshot, package, vec![key.clone()])
            .or_else(|| at_path(snapshot, &normalize(&package.join(&key)))),
        _ => None,
    })
}

/// The paths that an entry of `exports` or `imports` has under any condition.
fn targets(entry: &Value, star: &str) -> Vec<String> {
    match entry {
        Value::String(path) if path.starts_with("./") => vec![path.replace('*', star)],
        Value::Array(items) => items.iter().flat_map(|it| targets(it, star)).collect(),
        Value::Object(conditions) => conditions.values().flat_map(|it| targets(it, star)).collect(),
        _ => Vec::new(),
    }
}

/// A source comes before what is built from it, so that the result is the same before a build.
fn first_file(snapshot: &Snapshot, package: &Path, mut targets: Vec<String>) -> Option<PathBuf> {
    targets.sort_by_key(|it| it.contains(".d."));
    let paths = targets.iter().flat_map(|it| sources_of(it)).chain(targets.iter().cloned());
    paths.map(|it| normalize(&package.join(it))).find_map(|it| as_file(snapshot, &it))
}

/// Where the source of a compiled file may be.
fn sources_of(target: &str) -> Vec<String> {
    let parts = Vec::from_iter(target.trim_start_matches("./").split('/'));
    let folders = parts[..parts.len() - 1].iter().take_while(|it| OUTPUTS.contains(it)).count();
    let endings = [".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs"];
    let source = |skipped: usize| {
        let path = parts[skipped..].join("/");
        let stem = endings.iter().find_map(|it| path.strip_suffix(it)).unwrap_or(&path);
        // Only TypeScript is compiled from the top of its package. A script there is a wrapper.
        [format!("src/{stem}"), format!("{stem}.ts"), format!("{stem}.tsx")]
    };
    (1..=folders).flat_map(source).collect()
}

fn manifest(snapshot: &Snapshot, folder: &Path) -> Arc<Value> {
    read_data(snapshot, &folder.join(MANIFEST))
}
