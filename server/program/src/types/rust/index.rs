//! The names that one file declares and imports, scope by scope.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use base::limits::MAX_NESTING;
use indexmap::IndexMap;

use super::super::file::{File, children};
use super::attributes::{Attributes, attributed};
use crate::tree::Node;

pub(super) struct Index {
    /// The file itself is the first.
    pub(super) scopes: Vec<Scope>,
}

#[derive(Default)]
pub(super) struct Scope {
    pub(super) parent: Option<usize>,
    range: Range<usize>,
    /// A block, which sees the names around it.
    pub(super) is_block: bool,
    /// The inline modules that lead here, which are folders to a `mod` inside them.
    pub(super) folders: PathBuf,
    pub(super) declarations: IndexMap<String, Vec<Declared>>,
    pub(super) imports: IndexMap<String, Vec<Vec<String>>>,
    pub(super) globs: Vec<Glob>,
    /// The names without `pub`, which only this module and those inside it see.
    pub(super) private: HashSet<String>,
}

pub(super) enum Declared {
    Item(Arc<Item>),
    InlineModule(usize),
    /// With the value of its `#[path]`.
    FileModule(Option<String>),
}

pub(super) struct Glob {
    pub(super) path: Vec<String>,
    pub(super) is_public: bool,
}

/// A struct, an enum or an alias.
pub(super) struct Item {
    pub(super) range: Range<usize>,
    pub(super) attributes: Attributes,
    /// There is a syntax error in it, or beside it where a part of it may be.
    pub(super) is_broken: bool,
}

impl Index {
    pub(super) fn of(file: &File) -> Arc<Index> {
        file.index(Index::new)
    }

    pub(super) fn new(file: &File) -> Index {
        let mut index = Index { scopes: vec![Scope::default()] };
        index.fill(file, file.root(), 0, 0);
        index
    }

    pub(super) fn declared(&self) -> Vec<String> {
        let all = self.scopes.iter().flat_map(|scope| &scope.declarations);
        let types = all.filter(|(_, same)| same.iter().any(|it| matches!(it, Declared::Item(_))));
        types.map(|(name, _)| name.clone()).collect()
    }

    pub(super) fn scopes_declaring(&self, name: &str) -> Vec<usize> {
        (0..self.scopes.len())
            .filter(|&it| self.scopes[it].declarations.contains_key(name))
            .collect()
    }

    /// The innermost scope around `node`.
    pub(super) fn scope_at(&self, node: Node<'_>) -> usize {
        self.scopes.iter().rposition(|it| it.range.contains(&node.start_byte())).unwrap_or(0)
    }

    fn fill(&mut self, file: &File, body: Node<'_>, scope: usize, depth: usize) {
        if depth > MAX_NESTING {
            return;
        }
        let mut nodes = attributed(file, body).into_iter().peekable();
        let (mut follows_error, mut only_in_tests) = (false, Scope::default());
        while let Some((node, attributes)) = nodes.next() {
            let name = plain(file.text_of(node, "name"));
            let is_broken = std::mem::replace(&mut follows_error, node.is_error())
                || node.has_error()
                || nodes.peek().is_some_and(|(next, _)| next.has_error());
            let is_left_out = attributes.is_compiled == Some(false);
            let declared = match (node.kind(), node.child_by_field_name("body")) {
                ("struct_item" | "enum_item" | "type_item", _) => Declared::Item(Arc::new(Item {
                    range: node.byte_range(),
                    attributes,
                    is_broken,
                })),
                ("mod_item", None) => Declared::FileModule(attributes.path().map(str::to_owned)),
                ("mod_item", Some(body)) => {
                    let folders = self.scopes[scope].folders.join(name);
                    let inner = Scope { parent: Some(scope), folders, ..Scope::default() };
                    Declared::InlineModule(self.enter(file, body, inner, depth))
                }
                ("use_declaration", _) if is_left_out => {
                    only_in_tests.import(file, node);
                    continue;
                }
                ("use_declaration", _) => {
                    self.scopes[scope].import(file, node);
                    continue;
                }
                _ => {
                    for block in outermost_blocks(node) {
                        let inner =
                            Scope { parent: Some(scope), is_block: true, ..Scope::default() };
                        self.enter(file, block, inner, depth);
                    }
                    continue;
                }
            };
            let names = if is_left_out { &mut only_in_tests } else { &mut self.scopes[scope] };
            if !file.text(node).starts_with("pub") {
                names.private.insert(name.to_owned());
            }
            names.declarations.entry(name.to_owned()).or_default().push(declared);
        }
        self.scopes[scope].fall_back_on(only_in_tests);
    }

    fn enter(&mut self, file: &File, body: Node<'_>, scope: Scope, depth: usize) -> usize {
        let index = self.scopes.len();
        self.scopes.push(Scope { range: body.byte_range(), ..scope });
        self.fill(file, body, index, depth + 1);
        index
    }
}

impl Scope {
    /// Takes the names that it lacks from `other`, since a test may render templates too.
    fn fall_back_on(&mut self, mut other: Scope) {
        let lacks = |name: &String| {
            !self.declarations.contains_key(name) && !self.imports.contains_key(name)
        };
        other.declarations.retain(|name, _| lacks(name));
        other.imports.retain(|name, _| lacks(name));
        other.private.retain(lacks);
        self.declarations.extend(other.declarations);
        self.imports.extend(other.imports);
        self.private.extend(other.private);
        self.globs.extend(other.globs);
    }

    fn import(&mut self, file: &File, declaration: Node<'_>) {
        let is_public = file.text(declaration).starts_with("pub");
        let tree = declaration.child_by_field_name("argument");
        let mut pending = Vec::from_iter(tree.map(|tree| (tree, Vec::new())));
        while let Some((node, mut path)) = pending.pop() {
            let written = match node.kind() {
                "use_list" => "",
                "scoped_use_list" | "use_as_clause" => file.text_of(node, "path"),
                _ => file.text(node).trim_end_matches('*'),
            };
            path.extend(segments(written));
            match node.kind() {
                _ if node.is_extra() || path.len() > MAX_NESTING => {}
                "use_list" => {
                    pending.extend(children(node).into_iter().map(|it| (it, path.clone())))
                }
                "scoped_use_list" => {
                    pending.extend(node.child_by_field_name("list").zip(Some(path)))
                }
                "use_wildcard" => self.globs.push(Glob { path, is_public }),
                _ => {
                    path.pop_if(|last| last == "self");
                    let alias = node.child_by_field_name("alias").map(|it| plain(file.text(it)));
                    if let Some(name) = alias.or(path.last().map(String::as_str)) {
                        if !is_public {
                            self.private.insert(name.to_owned());
                        }
                        self.imports.entry(name.to_owned()).or_default().push(path);
                    }
                }
            }
        }
    }
}

/// The blocks at or below `node` that lie in no other of them, in their order.
fn outermost_blocks(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut found, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "block" | "declaration_list" => found.push(node),
            _ => pending.extend(children(node).into_iter().rev()),
        }
    }
    found
}

pub(super) fn segments(path: &str) -> Vec<String> {
    let parts = path.split("::").map(|part| plain(part.trim()));
    parts.filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

/// An identifier without the mark of a raw one.
pub(super) fn plain(name: &str) -> &str {
    name.strip_prefix("r#").unwrap_or(name)
}
