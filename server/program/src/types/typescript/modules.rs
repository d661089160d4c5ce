//! Follows a name through a file's imports and other files' exports.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::paths;

use super::outline::{Binding, NAMESPACE, Outline, bound_names};
use super::parts;
use crate::modules::typescript::{find, is_relative};
use crate::tree::Node;
use crate::types::file::File;
use crate::types::reader::Reader;

/// One name may mean both a type and a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Type,
    Value,
}

/// The declarations of one name, which TypeScript merges.
pub(super) struct Item {
    pub(super) file: Arc<File>,
    name: String,
    ranges: Vec<Range<usize>>,
    /// A syntax error between declarations may be the end of any of them.
    pub(super) has_stray_code: bool,
}

pub(super) fn imports(file: &File, name: &str) -> bool {
    Outline::of(file).imports.contains_key(name)
}

/// The relative specifier that `name` is imported from, if no file of any kind answers to it.
pub(super) fn missing_module(reader: &Reader<'_>, file: &File, name: &str) -> Option<String> {
    let outline = Outline::of(file);
    let specifier = outline.imports.get(name.split('.').next()?)?.from.as_ref()?;
    let written = paths::normalize(&file.path().parent()?.join(specifier));
    let is_missing = is_relative(specifier)
        && locate(reader, file.path(), specifier).is_none()
        && reader.snapshot.kind(&written) == db::FileKind::Missing;
    is_missing.then(|| specifier.clone())
}

/// What `Name` or `namespace.Name` means at the node `at` of `file`.
pub(super) fn resolve(
    reader: &Reader<'_>,
    file: &Arc<File>,
    at: Node<'_>,
    name: &str,
    meaning: Meaning,
) -> Option<Item> {
    let first = name.split('.').next()?;
    for scope in at.ancestors() {
        if has_parameter(file, scope, first, meaning) {
            return None;
        }
        if matches!(
            scope.kind(),
            "statement_block" | "switch_case" | "switch_default" | "for_statement"
        ) {
            let outline = Outline::new(file, scope);
            if let Some(item) = Item::declared_in(file, &outline, first, meaning) {
                return (first == name).then_some(item);
            }
        }
    }
    follow(reader, file, name, meaning, false)
}

pub(super) fn exported(
    reader: &Reader<'_>,
    file: &Arc<File>,
    name: &str,
    meaning: Meaning,
) -> Option<Item> {
    follow(reader, file, name, meaning, true)
}

/// Whether `scope` binds `name` to something that only its user knows.
fn has_parameter(file: &File, scope: Node<'_>, name: &str, meaning: Meaning) -> bool {
    // These may be long, and have no parameters.
    if scope.kind().ends_with("_body")
        || matches!(scope.kind(), "program" | "object" | "object_type")
    {
        return false;
    }
    if meaning == Meaning::Type {
        return parts(scope, "type_parameters").iter().any(|it| file.text_of(*it, "name") == name);
    }
    let field = match scope.kind() {
        "for_in_statement" => scope.child_by_field_name("left"),
        _ => scope.child_by_field_name("parameters").or(scope.child_by_field_name("parameter")),
    };
    field.is_some_and(|it| bound_names(file, it).contains(&name))
}

fn follow(
    reader: &Reader<'_>,
    file: &Arc<File>,
    path: &str,
    meaning: Meaning,
    is_export: bool,
) -> Option<Item> {
    let mut pending = vec![(Arc::clone(file), path.to_owned(), is_export)];
    let mut seen = HashSet::new();
    while let Some((file, path, is_export)) = pending.pop() {
        if !seen.insert((file.path().to_owned(), path.clone(), is_export)) {
            continue;
        }
        let outline = Outline::of(&file);
        if !is_export && let Some(item) = Item::declared_in(&file, &outline, &path, meaning) {
            return Some(item);
        }
        let (first, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
        let bindings = if is_export { &outline.exports } else { &outline.imports };
        match bindings.get(first) {
            Some(Binding { from: None, name }) => {
                pending.push((file, format!("{name}{rest}"), false))
            }
            Some(Binding { from: Some(from), name }) => {
                let path = match name.as_str() {
                    NAMESPACE => rest.trim_start_matches('.').to_owned(),
                    _ => format!("{name}{rest}"),
                };
                let module = locate(reader, file.path(), from).and_then(|it| reader.file(&it));
                pending.extend(module.map(|module| (module, path, true)));
            }
            None if is_export && first != "default" => {
                let paths = outline.stars.iter().filter_map(|it| locate(reader, file.path(), it));
                let modules = paths.filter(|it| may_export(reader, it, first));
                let modules = modules.filter_map(|it| reader.file(&it));
                pending.extend(modules.map(|module| (module, path.clone(), true)));
            }
            None => {}
        }
    }
    None
}

/// Spares the parse of most modules behind an index file.
fn may_export(reader: &Reader<'_>, path: &Path, name: &str) -> bool {
    let source = reader.snapshot.source(path);
    source.is_ok_and(|it| it.text().contains(name) || it.text().contains("* from"))
}

/// The file that has the types of a module.
fn locate(reader: &Reader<'_>, from: &Path, specifier: &str) -> Option<PathBuf> {
    let path = find(reader.snapshot, from, specifier)?;
    let declarations = match path.extension().and_then(|it| it.to_str()) {
        Some("js" | "jsx") => path.with_extension("d.ts"),
        Some("mjs") => path.with_extension("d.mts"),
        Some("cjs") => path.with_extension("d.cts"),
        _ => return Some(path),
    };
    Some(if reader.snapshot.has_file(&declarations) { declarations } else { path })
}

impl Item {
    fn declared_in(
        file: &Arc<File>,
        outline: &Outline,
        name: &str,
        meaning: Meaning,
    ) -> Option<Item> {
        let ranges = match meaning {
            Meaning::Type => outline.types.get(name)?.clone(),
            Meaning::Value => outline.values.get(name)?.clone(),
        };
        let (file, name) = (Arc::clone(file), name.to_owned());
        Some(Item { file, name, ranges, has_stray_code: outline.has_stray_code })
    }

    /// The name under which to declare it, which no namesake in another block has.
    pub(super) fn key(&self) -> String {
        format!("{}\0{:?}", self.name, self.ranges.first())
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.ranges.iter().map(|range| self.file.node_at(range))
    }
}
