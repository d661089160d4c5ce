//! Follows a dotted name through a file's definitions and imports.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use base::limits::{MAX_IMPORT_LOOKUPS, MAX_NESTING};
use indexmap::IndexMap;

use super::super::reader::{File, Reader};
use super::library;
use super::nodes::{
    code_children, dotted, statements, subscripted, type_parameters, undecorated, unwrapped,
};
use crate::modules;
use crate::tree::Node;

pub(super) enum Target {
    Defined(Definition),
    /// A builtin, or a name in a library that we know.
    Library(String),
    Unknown,
}

/// A class, an alias or an annotation.
#[derive(Clone)]
pub(super) struct Definition {
    pub(super) file: Arc<File>,
    /// With the classes around it, as in `Outer.Inner`.
    pub(super) name: String,
    range: Range<usize>,
}

impl Definition {
    pub(super) fn at(file: &Arc<File>, node: Node<'_>) -> Definition {
        let classes = node.ancestors().filter(|it| it.kind() == "class_definition");
        let mut names = Vec::from_iter(classes.map(|it| file.text_of(it, "name")));
        names.reverse();
        Definition { file: Arc::clone(file), name: names.join("."), range: node.byte_range() }
    }

    pub(super) fn node(&self) -> Option<Node<'_>> {
        self.file.root().named_descendant_for_byte_range(self.range.start, self.range.end)
    }

    /// What `name` means inside this definition.
    pub(super) fn resolve(&self, reader: &mut Reader<'_>, name: &str) -> Target {
        let (index, inner) = (Index::of(&self.file), format!("{}.{name}", self.name));
        let own = Binding::Defined(self.range.clone());
        if index.names.get(&self.name).is_some_and(|it| it.contains(&own)) {
            let name = if index.names.contains_key(&inner) { &inner } else { name };
            return resolve(reader, &self.file, &dotted(name));
        }
        let path = dotted(name);
        self.resolve_locally(reader, &path).unwrap_or_else(|| resolve(reader, &self.file, &path))
    }

    /// What `path` means, if a function or a class around this definition binds its first name.
    fn resolve_locally(&self, reader: &mut Reader<'_>, path: &[String]) -> Option<Target> {
        let (file, node, first) = (&self.file, self.node()?, path.first()?);
        let mut is_in_function = false;
        for scope in node.ancestors() {
            let is_class = scope.kind() == "class_definition";
            if !is_class && scope.kind() != "function_definition" {
                continue;
            }
            let body = scope.child_by_field_name("body")?;
            // A signature does not see its function's names, and a body does not see its class's.
            let is_inside = scope == node || body.start_byte() <= node.start_byte();
            if is_inside && !(is_class && is_in_function) {
                is_in_function |= !is_class;
                let index = Index::of_body(file, body, first);
                if index.names.contains_key(first) && (!is_class || index.classes.contains(first)) {
                    let found = Search::default().in_scope(reader, file, &index, path);
                    return found.or(Some(Target::Unknown));
                }
                let mut parameters =
                    scope.child_by_field_name("parameters").into_iter().flat_map(code_children);
                if parameters.any(|it| file.text(it.named_child(0).unwrap_or(it)) == first) {
                    return Some(Target::Unknown);
                }
            }
            if type_parameters(file, scope).contains(first) {
                return Some(Target::Unknown);
            }
        }
        None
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
        self.in_scope(reader, file, &Index::of(file), path)
    }

    fn in_scope(
        &mut self,
        reader: &mut Reader<'_>,
        file: &Arc<File>,
        index: &Index,
        path: &[String],
    ) -> Option<Target> {
        let name = path.join(".");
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
        let lengths = usize::from(import.dots == 0)..path.len().min(MAX_NESTING);
        let (file, inside) = lengths.rev().find_map(|length| {
            let module = ".".repeat(import.dots) + &path[..length].join(".");
            let found = modules::python::find(reader.snapshot, from.path(), &module)?;
            Some((reader.file(&found)?, &path[length..]))
        })?;
        reader.nested(|reader| self.in_file(reader, &file, inside)).unwrap_or(Some(Target::Unknown))
    }
}

/// The names that one file or one body binds.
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
        Index::of_body(file, file.root(), "")
    }

    /// Only the statements that mention `word` count.
    fn of_body(file: &File, body: Node<'_>, word: &str) -> Index {
        let mut index = Index::default();
        let wanted = statements(body).into_iter().filter(|it| file.text(*it).contains(word));
        for node in wanted.map(undecorated) {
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
