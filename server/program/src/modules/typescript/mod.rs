//! Finds the modules of TypeScript and JavaScript, as the compiler and the bundlers do.

mod packages;
mod tsconfig;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::data;
use base::paths::normalize;
use db::Snapshot;
use serde_json::{Map, Value};

/// In the order of preference. A file of declarations comes last, since it has no code.
const ENDINGS: &[&str] =
    &[".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".json"];

/// The file that the file `from` imports as `specifier`.
pub(crate) fn find(snapshot: &Snapshot, from: &Path, specifier: &str) -> Option<PathBuf> {
    let key = (from.parent()?.to_owned(), specifier.split('?').next()?.to_owned());
    Option::clone(&snapshot.remember_with_cutoff(&key, |snapshot, (folder, specifier)| {
        if is_relative(specifier) {
            let path = normalize(&folder.join(specifier));
            return match matches!(specifier.rsplit('/').next(), Some("" | "." | "..")) {
                true => in_folder(snapshot, &path),
                false => at_path(snapshot, &path),
            };
        }
        let mapped = tsconfig::candidates(snapshot, folder, specifier);
        (mapped.iter().find_map(|path| at_path(snapshot, path)))
            .or_else(|| packages::find(snapshot, folder, specifier))
    }))
}

pub(crate) fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

fn at_path(snapshot: &Snapshot, path: &Path) -> Option<PathBuf> {
    as_file(snapshot, path).or_else(|| in_folder(snapshot, path))
}

fn in_folder(snapshot: &Snapshot, folder: &Path) -> Option<PathBuf> {
    packages::main(snapshot, folder).or_else(|| as_file(snapshot, &folder.join("index")))
}

/// The file that `path` names, whose extension may be left out, or be that of the compiled file.
fn as_file(snapshot: &Snapshot, path: &Path) -> Option<PathBuf> {
    let extensions: &[&str] = match path.extension().and_then(|it| it.to_str()) {
        _ if path.iter().any(|it| it == "node_modules") => return None,
        Some("js") => &["ts", "tsx", "js", "jsx", "d.ts"],
        Some("jsx") => &["tsx", "ts", "jsx", "d.ts"],
        Some("mjs") => &["mts", "mjs", "d.mts"],
        Some("cjs") => &["cts", "cjs", "d.cts"],
        _ => &[],
    };
    let completed = ENDINGS.iter().map(|ending| {
        let mut path = path.as_os_str().to_owned();
        path.push(ending);
        PathBuf::from(path)
    });
    let respelled = extensions.iter().map(|it| path.with_extension(it));
    respelled.chain([path.to_owned()]).chain(completed).find(|it| snapshot.has_file(it))
}

/// The entry of `table` whose key fits `name` best, and what the `*` in that key stands for.
fn best_match<'t, 'n>(
    table: &'t Map<String, Value>,
    name: &'n str,
) -> Option<(&'t Value, &'n str)> {
    table.get(name).map(|exact| (exact, "")).or_else(|| {
        let fitting = table.iter().filter_map(|(key, value)| {
            let (start, end) = key.split_once('*')?;
            Some(((start.len(), end.len()), value, name.strip_prefix(start)?.strip_suffix(end)?))
        });
        fitting.max_by_key(|(lengths, ..)| *lengths).map(|(_, value, star)| (value, star))
    })
}

/// JSON with comments, or YAML. It is null if the file is missing or broken.
fn read_data(snapshot: &Snapshot, path: &Path) -> Arc<Value> {
    snapshot.remember_with_cutoff(path, |snapshot, path| {
        let source = snapshot.has_file(path).then(|| snapshot.source(path).ok()).flatten();
        source.and_then(|it| data::parse(&it).ok()).map(|it| it.to_json()).unwrap_or_default()
    })
}

/// A string, or the strings in an array.
fn strings(value: &Value) -> impl DoubleEndedIterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), |it| it).iter().filter_map(Value::as_str)
}
