//! Follows a dotted name through a file's definitions and imports.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::limits::{MAX_IMPORT_LOOKUPS, MAX_NESTING};
use indexmap::IndexMap;

use super::super::reader::{File, Reader};
use super::library;
use super::nodes::{code_children, dotted, statements, subscripted, undecorated, unwrapped};
use crate::tree::Node;

pub(super) enum Target {
    Defined(Definition),
    /// A builtin, or a name in a library that we know.
    Library(String),
    Unknown,
}

/// A class or an alias.
#[derive(Clone)]
pub(super) struct Definition {
    pub(super) file: Arc<File>,
    /// With the classes around it, as in `Outer.Inner`.
    pub(super) name: String,
    range: Range<usize>,
}

impl Definition {
    pub(super) fn node(&self) -> Option<Node<'_>> {
        self.file.root().named_descendant_for_byte_range(self.range.start, self.range.end)
    }

    /// What `name` means inside this definition.
    pub(super) fn resolve(&self, reader: &mut Reader<'_>, name: &str) -> Target {
        let inner = format!("{}.{name}", self.name);
        let is_inner = Index::of(&self.file).names.contains_key(&inner);
        resolve(reader, &self.file, &dotted(if is_inner { &inner } else { name }))
    }
}

pub(super) fn resolve(reader: &mut Reader<'_>, file: &Arc<File>, path: &[String]) -> Target {
    Search::default().in_file(reader, file, path).unwrap_or_else(|| match path {
        [name] => Target::Library(name.clone()),
        _ => Target::Unknown,
    })
}

#[derive(Default)]
struct Search {
    seen: HashSet<(PathBuf, Vec<String>)>,
}

impl Search {
    fn in_file(
        &mut self,
        reader: &mut Reader<'_>,
        file: &Arc<File>,
        path: &[String],
    ) -> Option<Target> {
        if self.seen.len() == MAX_IMPORT_LOOKUPS {
            return Some(Target::Unknown);
        }
        if !self.seen.insert((file.path().to_owned(), path.to_vec())) {
            return None;
        }
        let (index, name) = (Index::of(file), path.join("."));
        if let Some([Binding::Defined(range)]) = index.names.get(&name).map(Vec::as_slice) {
            let definition = Definition { file: Arc::clone(file), name, range: range.clone() };
            return Some(Target::Defined(definition));
        }
        let Some(bindings) = index.names.get(path.first()?) else {
            let mut stars = index.stars.iter().rev().filter(|it| !it.is_library());
            return stars.find_map(|star| self.import(reader, file, star, path));
        };
        // Of several bindings we cannot tell which holds, unless all lead into libraries.
        let rest = &path[1..];
        let import = match &bindings[..] {
            [Binding::Import(only)] => only,
            [Binding::Import(first), others @ ..]
                if first.is_library()
                    && others
                        .iter()
                        .all(|it| matches!(it, Binding::Import(it) if it.is_library())) =>
            {
                first
            }
            _ => return Some(Target::Unknown),
        };
        self.import(reader, file, import, rest).or(Some(Target::Unknown))
    }

    fn import(
        &mut self,
        reader: &mut Reader<'_>,
        from: &File,
        import: &Import,
        rest: &[String],
    ) -> Option<Target> {
        let path = [&import.path, rest].concat();
        if import.is_library() {
            return path.last().cloned().map(Target::Library);
        }
        let roots = match import.dots {
            0 => search_path(reader, from.path()),
            dots => vec![from.path().ancestors().nth(dots)?.to_owned()],
        };
        let lengths = usize::from(import.dots == 0)..path.len().min(MAX_NESTING);
        let (file, inside) = roots.iter().find_map(|root| {
            lengths.clone().rev().find_map(|length| {
                let module = root.join(PathBuf::from_iter(&path[..length]));
                let package = ["__init__.py", "__init__.pyi"].map(|it| module.join(it));
                let plain = ["py", "pyi"].map(|it| module.with_extension(it));
                let mut files = package.iter().chain(plain.iter().filter(|_| length > 0));
                Some((files.find_map(|it| reader.file(it))?, &path[length..]))
            })
        })?;
        reader.nested(|reader| self.in_file(reader, &file, inside)).unwrap_or(Some(Target::Unknown))
    }
}

/// The folders where an absolute import may start, up to the top of the project.
fn search_path(reader: &Reader<'_>, file: &Path) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    for folder in file.ancestors().skip(1) {
        let has = |name| reader.snapshot.has_file(&folder.join(name));
        let is_top = has("pyproject.toml") || has("setup.py");
        if is_top || !has("__init__.py") {
            roots.extend([folder.to_owned(), folder.join("src")]);
        }
        if is_top {
            break;
        }
    }
    roots
}

/// The names that one file binds.
#[derive(Default)]
pub(super) struct Index {
    names: IndexMap<String, Vec<Binding>>,
    stars: Vec<Import>,
    classes: Vec<String>,
}

#[derive(PartialEq)]
enum Binding {
    Defined(Range<usize>),
    Import(Import),
    Function,
}

#[derive(PartialEq)]
struct Import {
    dots: usize,
    path: Vec<String>,
}

impl Import {
    fn is_library(&self) -> bool {
        self.dots == 0 && self.path.first().is_some_and(|it| library::MODULES.contains(&&**it))
    }
}

impl Index {
    fn of(file: &File) -> Arc<Index> {
        file.index(Index::new)
    }

    pub(super) fn new(file: &File) -> Index {
        let mut index = Index::default();
        for node in statements(file.root()).into_iter().map(undecorated) {
            match node.kind() {
                "class_definition" => index.class(file, node, "", 0),
                "function_definition" => index.bind(file.text_of(node, "name"), Binding::Function),
                "import_statement" | "import_from_statement" => index.import(file, node),
                "assignment" | "type_alias_statement" => {
                    let Some(left) = node.child_by_field_name("left") else { continue };
                    let name = file.text(subscripted(unwrapped(left)).0);
                    index.bind(name, Binding::Defined(node.byte_range()));
                }
                _ => {}
            }
        }
        index
    }

    pub(super) fn declared(self) -> Vec<String> {
        self.classes
    }

    fn class(&mut self, file: &File, node: Node<'_>, prefix: &str, depth: usize) {
        let name = format!("{prefix}{}", file.text_of(node, "name"));
        self.bind(&name, Binding::Defined(node.byte_range()));
        self.classes.push(name.clone());
        let body = node.child_by_field_name("body").filter(|_| depth < MAX_NESTING);
        let inner = body.into_iter().flat_map(statements).map(undecorated);
        for class in inner.filter(|it| it.kind() == "class_definition") {
            self.class(file, class, &format!("{name}."), depth + 1);
        }
    }

    fn import(&mut self, file: &File, node: Node<'_>) {
        let from = file.text_of(node, "module_name");
        let dots = from.len() - from.trim_start_matches('.').len();
        for item in code_children(node).into_iter().skip(usize::from(!from.is_empty())) {
            let (name, written) = match item.kind() {
                "wildcard_import" => {
                    self.stars.push(Import { dots, path: dotted(from) });
                    continue;
                }
                "aliased_import" => (file.text_of(item, "alias"), file.text_of(item, "name")),
                _ => {
                    // `import a.b` binds `a`.
                    let first = file.text(item).split('.').next().unwrap_or_default();
                    (first, first)
                }
            };
            let path = [dotted(from), dotted(written)].concat();
            self.bind(name, Binding::Import(Import { dots, path }));
        }
    }

    fn bind(&mut self, name: &str, binding: Binding) {
        let bindings = self.names.entry(name.to_owned()).or_default();
        if bindings.last() != Some(&binding) {
            bindings.push(binding);
        }
    }
}
