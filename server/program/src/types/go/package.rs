//! Finds declarations in a package, and packages in the module.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::source::Source;
use db::Ignored;

use super::locals;
use super::members::bare_name;
use crate::modules;
use crate::tree::Node;
use crate::types::file::{File, children};
use crate::types::reader::Reader;

/// The Go files of a folder, of which only those that mention a name get parsed.
pub(super) struct Package {
    sources: Vec<Arc<Source>>,
    mentions: HashMap<Box<str>, Vec<usize>>,
}

/// The declaration of a type or a method.
#[derive(Clone)]
pub(super) struct Item {
    pub(super) file: Arc<File>,
    range: Range<usize>,
    /// A syntax error may have cut it short.
    pub(super) is_damaged: bool,
}

/// The declarations of one file.
#[derive(Default)]
struct Outline {
    types: HashMap<String, Range<usize>>,
    /// By the name of the receiver's type.
    methods: HashMap<String, Vec<Range<usize>>>,
    /// The words in the receivers of methods that a syntax error hides.
    hidden_receivers: HashSet<String>,
    has_stray_code: bool,
}

pub(super) fn declared(file: &File) -> Vec<String> {
    type_specs(file).map(|spec| file.text_of(spec, "name").to_owned()).collect()
}

/// The declaration that a plain or qualified name means in `file`.
pub(super) fn resolve(reader: &Reader<'_>, file: &Arc<File>, node: Node<'_>) -> Option<Item> {
    let (name, qualifier) = (file.text(bare_name(node)), file.text_of(node, "package"));
    if let Some(local) = qualifier.is_empty().then(|| locals::find(file, node, name)).flatten() {
        let is_type = matches!(local.kind(), "type_spec" | "type_alias");
        let (range, is_damaged) = (local.byte_range(), local.has_error());
        return is_type.then(|| Item { file: Arc::clone(file), range, is_damaged });
    }
    let imported = |(alias, path): (&str, &str)| {
        let wanted = if qualifier.is_empty() { "." } else { qualifier };
        if alias != wanted && (!alias.is_empty() || qualifier.is_empty()) {
            return None;
        }
        let folder = modules::go::find(reader.snapshot, file.path(), path)?;
        let package = alias.is_empty().then_some(qualifier);
        Package::at(reader, &folder, package).find(reader, file, name)
    };
    let own = qualifier.is_empty().then(|| Package::of(reader, file).find(reader, file, name));
    own.flatten().or_else(|| imports(file).find_map(imported))
}

/// Whether the compiler is sure not to find the type that `node` names.
pub(super) fn is_undeclared(reader: &Reader<'_>, file: &File, node: Node<'_>) -> bool {
    let name = file.text(node);
    let may_declare = |file: Arc<File>| {
        file.is_refused || file.may_hide(name) || Outline::of(&file).types.contains_key(name)
    };
    node.kind() == "type_identifier"
        && !imports(file).any(|(alias, _)| alias == ".")
        && !Package::of(reader, file).files_with(reader, name).any(may_declare)
}

/// Whether `qualifier` stands for a package at the top of the standard library.
pub(super) fn imports_as(file: &File, package: &str, qualifier: &str) -> bool {
    let name = package.rsplit('/').next().unwrap_or(package);
    imports(file).any(|(alias, path)| {
        path == package && qualifier == if alias.is_empty() { name } else { alias }
    })
}

/// The type of a method's receiver, without its `*`.
pub(super) fn receiver(method: Node<'_>) -> Option<Node<'_>> {
    let list = children(method.child_by_field_name("receiver")?);
    let mut ty = list.into_iter().find_map(|it| it.child_by_field_name("type"))?;
    while matches!(ty.kind(), "pointer_type" | "parenthesized_type") {
        ty = ty.named_child(0)?;
    }
    Some(ty)
}

pub(super) fn has_pointer_receiver(file: &File, method: Node<'_>) -> bool {
    let mut receivers = method.child_by_field_name("receiver").into_iter().flat_map(children);
    receivers.any(|it| file.text_of(it, "type").trim_start_matches('(').starts_with('*'))
}

impl Package {
    pub(super) fn of(reader: &Reader<'_>, file: &File) -> Arc<Package> {
        let folder = file.path().parent().unwrap_or(file.path());
        Package::at(reader, folder, package_name(file.source.text()))
    }

    /// With no `name`, any package in the folder that can be imported.
    fn at(reader: &Reader<'_>, folder: &Path, name: Option<&str>) -> Arc<Package> {
        let snapshot = reader.snapshot;
        snapshot.remember(
            &(folder.to_owned(), name.map(str::to_owned)),
            |snapshot, (folder, name)| {
                let name = name.as_deref();
                // The compiler also reads the generated files that Git ignores.
                let mut files = snapshot.files_in(folder, Ignored::Keep);
                files.extend(snapshot.open_below(folder).iter().cloned());
                files.sort();
                files.dedup();
                let paths = files.iter().filter(|it| it.parent() == Some(folder) && is_built(it));
                let sources = paths.filter_map(|path| snapshot.source(path).ok());
                let sources = sources.filter(|source| !is_left_out(source.text()));
                let belongs = |source: &Arc<Source>| match package_name(source.text()) {
                    Some(own) => name.map_or(own != "main", |name| own == name),
                    None => true,
                };
                Package::new(sources.filter(belongs).collect())
            },
        )
    }

    fn new(sources: Vec<Arc<Source>>) -> Package {
        let mut mentions: HashMap<Box<str>, Vec<usize>> = HashMap::new();
        for (index, source) in sources.iter().enumerate() {
            for word in words(source.text()).collect::<HashSet<_>>() {
                mentions.entry(word.into()).or_default().push(index);
            }
        }
        Package { sources, mentions }
    }

    /// Of a type that differs between platforms, only the one in the file `near` is certain.
    pub(super) fn find(&self, reader: &Reader<'_>, near: &Arc<File>, name: &str) -> Option<Item> {
        let in_file = |file: Arc<File>| {
            let outline = Outline::of(&file);
            let range = outline.types.get(name)?.clone();
            let item = Item { file, range, is_damaged: outline.has_stray_code };
            Some(Item { is_damaged: item.is_damaged || item.node().has_error(), ..item })
        };
        let is_own =
            self.sources.first().is_none_or(|it| it.path().parent() == near.path().parent());
        is_own.then(|| in_file(Arc::clone(near))).flatten().or_else(|| {
            let mut found = self.files_with(reader, name).filter_map(in_file);
            found.next().filter(|_| found.next().is_none())
        })
    }

    /// The methods of the type `name`, and whether a syntax error hides some.
    pub(super) fn methods(&self, reader: &Reader<'_>, name: &str) -> (Vec<Item>, bool) {
        let (mut methods, mut lacks_some) = (Vec::new(), false);
        for file in self.files_with(reader, name) {
            let outline = Outline::of(&file);
            lacks_some |= outline.hidden_receivers.contains(name);
            let ranges = outline.methods.get(name).into_iter().flatten().cloned();
            methods.extend(ranges.map(|range| Item {
                file: Arc::clone(&file),
                range,
                is_damaged: false,
            }));
        }
        (methods, lacks_some)
    }

    fn files_with(&self, reader: &Reader<'_>, word: &str) -> impl Iterator<Item = Arc<File>> {
        let indexes = self.mentions.get(word).into_iter().flatten();
        indexes.filter_map(|&index| reader.file(self.sources[index].path()))
    }
}

impl Item {
    pub(super) fn node(&self) -> Node<'_> {
        self.file.node_at(&self.range)
    }

    pub(super) fn place(&self) -> (PathBuf, usize) {
        (self.file.path().to_owned(), self.range.start)
    }
}

impl Outline {
    fn of(file: &File) -> Arc<Outline> {
        file.index(Outline::new)
    }

    fn new(file: &File) -> Outline {
        let types = type_specs(file).map(|it| (file.text_of(it, "name").into(), it.byte_range()));
        let mut outline = Outline { types: types.collect(), ..Outline::default() };
        let mut sound_rows = HashSet::new();
        for node in children(file.root()) {
            outline.has_stray_code |= node.is_error() || node.kind().ends_with("_statement");
            let is_sound =
                || children(node).iter().all(|it| it.kind() == "block" || !it.has_error());
            if !matches!(node.kind(), "function_declaration" | "method_declaration") || !is_sound()
            {
                continue;
            }
            sound_rows.insert(file.row(node.start_byte()));
            let Some(ty) = receiver(node) else { continue };
            if file.text_of(node, "name").starts_with(char::is_uppercase) {
                let methods = outline.methods.entry(file.text(bare_name(ty)).into()).or_default();
                methods.push(node.byte_range());
            }
        }
        if file.root().has_error() {
            let lines = file.source.text().lines().enumerate();
            let hidden = lines.filter(|(row, _)| !sound_rows.contains(row));
            let receivers =
                hidden.filter_map(|(_, it)| it.strip_prefix("func ")?.split(')').next());
            outline.hidden_receivers = receivers.flat_map(words).map(str::to_owned).collect();
        }
        outline
    }
}

fn type_specs(file: &File) -> impl Iterator<Item = Node<'_>> {
    let groups = children(file.root()).into_iter().filter(|it| it.kind() == "type_declaration");
    groups.flat_map(children).filter(|it| matches!(it.kind(), "type_spec" | "type_alias"))
}

/// The alias, which may be empty, and the path of each import.
fn imports(file: &File) -> impl Iterator<Item = (&str, &str)> {
    let (root, mut specs) = (file.root(), Vec::new());
    let is_header = |it: &Node<'_>| {
        matches!(it.kind(), "package_clause" | "import_declaration" | "comment" | "ERROR")
    };
    for declaration in root.named_children().take_while(is_header) {
        for part in children(declaration) {
            specs.extend(if part.kind() == "import_spec_list" {
                children(part)
            } else {
                vec![part]
            });
        }
    }
    let specs = specs.into_iter().filter(|it| it.kind() == "import_spec");
    specs.map(|it| (file.text_of(it, "name"), file.text_of(it, "path").trim_matches(['"', '`'])))
}

fn package_name(text: &str) -> Option<&str> {
    let mut text = text.trim_start_matches('\u{feff}').trim_start();
    while text.starts_with('/') {
        let end = if text.starts_with("/*") { "*/" } else { "\n" };
        text = text.split_once(end)?.1.trim_start();
    }
    words(text.strip_prefix("package")?).next()
}

fn is_built(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.ends_with(".go") && !name.ends_with("_test.go") && !name.starts_with(['.', '_'])
}

/// Whether the file has the constraint by which a generator is kept out of every build.
fn is_left_out(text: &str) -> bool {
    let mut header =
        text.trim_start_matches('\u{feff}').lines().take_while(|it| !it.starts_with("package "));
    header.any(|line| line.split_whitespace().eq(["//go:build", "ignore"]))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}
