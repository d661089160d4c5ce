//! Follows a name through a file's imports and other files' exports.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::paths;
use indexmap::IndexMap;

use super::{code_in, has_token, unquoted};
use crate::tree::Node;
use crate::types::reader::{File, Reader};

/// The name under which a whole module is imported.
const NAMESPACE: &str = "*";

/// The declarations of one name, which TypeScript merges.
pub(super) struct Item {
    pub(super) file: Arc<File>,
    pub(super) name: String,
    ranges: Vec<Range<usize>>,
    /// A syntax error between declarations may be the end of any of them.
    pub(super) has_stray_code: bool,
}

/// What one file declares, imports and exports.
#[derive(Default)]
struct Outline {
    declarations: IndexMap<String, Vec<Range<usize>>>,
    imports: HashMap<String, Binding>,
    exports: HashMap<String, Binding>,
    /// The modules of `export * from`.
    stars: Vec<String>,
    has_stray_code: bool,
}

#[derive(Clone)]
struct Binding {
    /// The module that exports the name, or else it is in the file's own scope.
    from: Option<String>,
    name: String,
}

pub(super) fn declared(file: &File) -> Vec<String> {
    Outline::new(file).declarations.into_keys().collect()
}

pub(super) fn imports(file: &File, name: &str) -> bool {
    Outline::of(file).imports.contains_key(name)
}

/// The relative specifier that `name` is imported from, if no file of any kind answers to it.
pub(super) fn missing_module(reader: &Reader<'_>, file: &File, name: &str) -> Option<String> {
    let outline = Outline::of(file);
    let specifier = outline.imports.get(name.split('.').next()?)?.from.as_ref()?;
    let written = paths::normalize(&file.path().parent()?.join(specifier));
    let exists = |ending: &&str| {
        let mut path = written.clone().into_os_string();
        path.push(ending);
        reader.snapshot.kind(Path::new(&path)) != db::FileKind::Missing
    };
    let is_missing = is_relative(specifier)
        && locate(reader, file.path(), specifier).is_none()
        && !["", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs"].iter().any(exists);
    is_missing.then(|| specifier.clone())
}

/// What `Name` or `namespace.Name` means in `file`.
pub(super) fn resolve(reader: &Reader<'_>, file: &Arc<File>, name: &str) -> Option<Item> {
    follow(reader, file, name, false)
}

pub(super) fn exported(reader: &Reader<'_>, file: &Arc<File>, name: &str) -> Option<Item> {
    follow(reader, file, name, true)
}

fn follow(reader: &Reader<'_>, file: &Arc<File>, path: &str, is_export: bool) -> Option<Item> {
    let mut pending = vec![(Arc::clone(file), path.to_owned(), is_export)];
    let mut seen = HashSet::new();
    while let Some((file, path, is_export)) = pending.pop() {
        if !seen.insert((file.path().to_owned(), path.clone(), is_export)) {
            continue;
        }
        let outline = Outline::of(&file);
        if let Some(ranges) = outline.declarations.get(&path).filter(|_| !is_export) {
            let (ranges, has_stray_code) = (ranges.clone(), outline.has_stray_code);
            return Some(Item { file, name: path, ranges, has_stray_code });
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

/// The file of a relative specifier.
fn locate(reader: &Reader<'_>, from: &Path, specifier: &str) -> Option<PathBuf> {
    if !is_relative(specifier) {
        return None;
    }
    let (stem, endings): (&str, &[&str]) = match specifier.rsplit_once('.') {
        Some((stem, "js" | "jsx")) => (stem, &[".ts", ".tsx", ".d.ts"]),
        Some((stem, "mjs")) => (stem, &[".mts", ".d.mts"]),
        Some((stem, "cjs")) => (stem, &[".cts", ".d.cts"]),
        Some((_, "ts" | "tsx" | "mts" | "cts")) => (specifier, &[""]),
        _ => (specifier, &[".ts", ".tsx", ".d.ts", "/index.ts", "/index.tsx", "/index.d.ts"]),
    };
    let folder = from.parent()?;
    let mut paths = endings.iter().map(|it| paths::normalize(&folder.join(format!("{stem}{it}"))));
    paths.find(|path| reader.snapshot.has_file(path))
}

fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

impl Item {
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.ranges.iter().map(|range| self.file.node_at(range))
    }
}

impl Outline {
    fn of(file: &File) -> Arc<Outline> {
        file.index(Outline::new)
    }

    fn new(file: &File) -> Outline {
        let mut outline = Outline { has_stray_code: file.root().is_error(), ..Outline::default() };
        for statement in code_in(file.root()) {
            match statement.kind() {
                "import_statement" => outline.add_import(file, statement),
                "export_statement" => outline.add_export(file, statement),
                "ERROR" => outline.has_stray_code = true,
                _ => _ = outline.add_declaration(file, statement),
            }
        }
        outline
    }

    /// Gives the name, if `node` declares a type.
    fn add_declaration(&mut self, file: &File, node: Node<'_>) -> Option<String> {
        let node = if node.kind() == "ambient_declaration" { node.named_child(0)? } else { node };
        let is_type = matches!(
            node.kind(),
            "interface_declaration"
                | "type_alias_declaration"
                | "enum_declaration"
                | "class_declaration"
                | "abstract_class_declaration"
        );
        let name = is_type.then(|| file.text_of(node, "name").to_owned())?;
        self.declarations.entry(name.clone()).or_default().push(node.byte_range());
        Some(name)
    }

    fn add_import(&mut self, file: &File, statement: Node<'_>) {
        let from = module_of(file, statement);
        let clauses = code_in(statement).into_iter().filter(|it| it.kind() == "import_clause");
        for part in clauses.flat_map(code_in) {
            let names = match part.kind() {
                "identifier" => vec![(file.text(part), "default")],
                _ => names_in(file, part),
            };
            self.imports.extend(names.into_iter().map(|it| binding(it, from)));
        }
    }

    fn add_export(&mut self, file: &File, statement: Node<'_>) {
        let (from, is_default) = (module_of(file, statement), has_token(statement, "default"));
        if has_token(statement, "*") {
            self.stars.extend(from.map(str::to_owned));
        }
        for part in code_in(statement) {
            let declared = self.add_declaration(file, part);
            let names = match &declared {
                Some(name) => vec![(if is_default { "default" } else { name }, &**name)],
                None if is_default && part.kind() == "identifier" => {
                    vec![("default", file.text(part))]
                }
                None => names_in(file, part),
            };
            self.exports.extend(names.into_iter().map(|it| binding(it, from)));
        }
    }
}

/// The new and the original name of each entry in `{ a as b }` or `* as b`.
fn names_in<'f>(file: &'f File, clause: Node<'_>) -> Vec<(&'f str, &'f str)> {
    let entry = |node: Node<'_>| {
        let name = file.text_of(node, "name");
        (node.child_by_field_name("alias").map_or(name, |alias| file.text(alias)), name)
    };
    let parts = code_in(clause).into_iter();
    match clause.kind() {
        "named_imports" | "export_clause" => parts.map(entry).collect(),
        "namespace_import" | "namespace_export" => {
            parts.map(|it| (file.text(it), NAMESPACE)).collect()
        }
        _ => Vec::new(),
    }
}

fn binding((new, original): (&str, &str), from: Option<&str>) -> (String, Binding) {
    (new.to_owned(), Binding { from: from.map(str::to_owned), name: original.to_owned() })
}

fn module_of<'f>(file: &'f File, statement: Node<'_>) -> Option<&'f str> {
    unquoted(file.text_of(statement, "source"))
}
