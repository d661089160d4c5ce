//! What the languages' readers share: parsed files, and each declaration read once.

use std::any::Any;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use base::finding::Note;
use base::limits::{MAX_DECLARATIONS, MAX_NESTING, MAX_UNRESOLVED_TYPES, with_stack};
use base::source::{Location, Source, Span};
use base::types::{Kind, Type};
use db::Snapshot;

use super::shape::{Declaration, Shape};
use super::{Cause, Gap, Language, language_of};
use crate::tree::{Node, Tree};

pub(super) struct Reader<'a> {
    pub(super) snapshot: &'a Snapshot,
    declarations: Vec<Declaration>,
    indexes: HashMap<(PathBuf, String), usize>,
    depth: usize,
    unresolved: Vec<Note>,
    /// The unresolved type that is nearest to the root, and its depth.
    outermost_gap: Option<(usize, Gap)>,
    /// The file of the annotation that is being read, which may have the bodies of its functions.
    annotated: Option<Arc<File>>,
    /// Declarations are taken from the cache. One that is read for the cache cannot do that, since
    /// it may lead back to itself.
    uses_cache: bool,
}

pub(super) struct File {
    pub(super) source: Arc<Source>,
    /// It is past the parser's limit, so its tree is empty.
    pub(super) is_refused: bool,
    /// It lacks the bodies of functions, unless it comes from [`File::with_code`].
    tree: Tree,
    index: OnceLock<Arc<dyn Any + Send + Sync>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(snapshot: &'a Snapshot) -> Reader<'a> {
        let (declarations, indexes, unresolved) = Default::default();
        let (depth, outermost_gap, annotated, uses_cache) = (0, None, None, false);
        Reader {
            snapshot,
            declarations,
            indexes,
            depth,
            unresolved,
            outermost_gap,
            annotated,
            uses_cache,
        }
    }

    pub(super) fn for_annotation(snapshot: &'a Snapshot, file: &Arc<File>, node: Node<'_>) -> Self {
        let uses_cache = node.field_name() != "name";
        Reader { annotated: Some(Arc::clone(file)), uses_cache, ..Reader::new(snapshot) }
    }

    /// Whether no config has named the type, so that the value may be of any type that fits it.
    pub(super) fn reads_annotation(&self) -> bool {
        self.annotated.is_some()
    }

    pub(super) fn file(&self, path: &Path) -> Option<Arc<File>> {
        let annotated = self.annotated.clone().filter(|file| file.path() == path);
        annotated.or_else(|| File::at_path(self.snapshot, path))
    }

    /// The type of a declaration that takes no arguments, read once for all annotations.
    pub(super) fn cached(&self, file: &File, declaration: Node<'_>) -> Option<Shape> {
        let name = declaration.child_by_field_name("name").filter(|_| self.uses_cache)?;
        Some(super::written_at(self.snapshot, file.path(), name.byte_range().into()).into())
    }

    /// Reads the type `name` of `file` once. The name of a generic type includes its arguments.
    ///
    /// What follows a NUL in `name` tells namesakes apart, and is not shown.
    pub(super) fn declare(
        &mut self,
        file: &File,
        name: &str,
        read: impl FnOnce(&mut Self) -> Shape,
    ) -> Shape {
        let key = (file.path().to_owned(), name.to_owned());
        if let Some(&index) = self.indexes.get(&key) {
            return Shape::Declared(index);
        }
        let index = self.declarations.len();
        if index >= MAX_DECLARATIONS {
            return Shape::UNKNOWN;
        }
        self.indexes.insert(key, index);
        self.declarations.push(Declaration { name: shown(name).into(), shape: Shape::UNKNOWN });
        self.declarations[index].shape = self.nested(read).unwrap_or(Shape::UNKNOWN);
        Shape::Declared(index)
    }

    /// Like [`Self::declare`], once for each list of `arguments`, which `read` must take from here.
    pub(super) fn instantiate(
        &mut self,
        file: &File,
        name: &str,
        mut arguments: Vec<Shape>,
        read: impl FnOnce(&mut Self, &[Shape]) -> Shape,
    ) -> Shape {
        let mut key = name.to_owned();
        for argument in &mut arguments {
            let index = match argument {
                Shape::Known(ty) if is_told_by_its_text(ty) => {
                    key += &format!(" {ty}");
                    continue;
                }
                Shape::Declared(index) => *index,
                // A declaration with no name lets the argument be recognized when it is passed on.
                _ => {
                    let index = self.declarations.len();
                    let shape = std::mem::replace(argument, Shape::Declared(index));
                    self.declarations.push(Declaration { name: "".into(), shape });
                    index
                }
            };
            key += &format!(" {index}");
        }
        let shape = self.declare(file, &key, |reader| read(reader, &arguments));
        if let Shape::Declared(index) = shape {
            self.declarations[index].name = shown(name).into();
        }
        shape
    }

    /// Every recursion of a reader goes through here, so that no source can overflow the stack.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.depth += 1;
        let result = (self.depth <= MAX_NESTING).then(|| read(self));
        self.depth -= 1;
        result
    }

    /// Gives up on the type written at `at`, for `doctor` to list.
    pub(super) fn unresolved(&mut self, at: Location) -> Shape {
        self.give_up(at, Cause::Unknown)
    }

    /// The same, where the cause may be known.
    pub(super) fn give_up(&mut self, at: Location, cause: Cause) -> Shape {
        if self.outermost_gap.as_ref().is_none_or(|(depth, _)| self.depth < *depth) {
            self.outermost_gap = Some((self.depth, Gap { at: at.clone(), cause }));
        }
        let text = format!(
            "`{}` is not resolved, so anything may be in it",
            at.text().lines().next().unwrap_or_default()
        );
        if self.unresolved.len() < MAX_UNRESOLVED_TYPES
            && !self.unresolved.iter().any(|note| note.text == text)
        {
            self.unresolved.push(Note::at(at, text));
        }
        Shape::UNKNOWN
    }

    pub(super) fn finish(self) -> (Arc<[Declaration]>, Vec<Note>, Option<Gap>) {
        (self.declarations.into(), self.unresolved, self.outermost_gap.map(|(_, gap)| gap))
    }
}

/// Whether no other type is shown just as this one is.
fn is_told_by_its_text(ty: &Type) -> bool {
    ty.methods.is_none()
        && !matches!(ty.kind, Kind::Enum(_) | Kind::List(_) | Kind::Record(_) | Kind::Union(_))
}

fn shown(name: &str) -> &str {
    name.split('\0').next().unwrap_or(name)
}

impl File {
    pub(super) fn at_path(snapshot: &Snapshot, path: &Path) -> Option<Arc<File>> {
        Option::clone(&snapshot.remember(path, |snapshot, path| {
            let source = snapshot.has_file(path).then(|| snapshot.source(path).ok())??;
            Some(Arc::new(File::parse(language_of(path)?, source)))
        }))
    }

    /// The file with the bodies of its functions.
    pub(super) fn with_code(snapshot: &Snapshot, path: &Path) -> Option<Arc<File>> {
        Option::clone(&snapshot.remember(path, |snapshot, path| {
            let source = Arc::clone(&File::at_path(snapshot, path)?.source);
            Some(Arc::new(File::parse(
                &Language { is_code: |_| false, ..*language_of(path)? },
                source,
            )))
        }))
    }

    pub(super) fn parse(language: &Language, source: Arc<Source>) -> File {
        let grammar = (language.grammar)(source.path());
        let abridged = with_stack(|| (language.abridge)(source.text()));
        let text = abridged.as_deref().unwrap_or(source.text());
        let tree = Tree::parse(grammar, text, language.is_code);
        let is_refused = tree.is_none();
        let tree = tree.unwrap_or_else(|| Tree::empty(grammar));
        File { source, is_refused, tree, index: OnceLock::new() }
    }

    /// Its language's table of what it declares and imports, which is made once.
    pub(super) fn index<T: Any + Send + Sync>(&self, make: fn(&File) -> T) -> Arc<T> {
        let index = Arc::clone(self.index.get_or_init(|| Arc::new(make(self))));
        index.downcast().expect("a language has one kind of index")
    }

    /// The line of the byte at `offset`.
    pub(super) fn row(&self, offset: usize) -> usize {
        self.source.lines().line_of(offset)
    }

    pub(super) fn path(&self) -> &Path {
        self.source.path()
    }

    pub(super) fn root(&self) -> Node<'_> {
        self.tree.root()
    }

    pub(super) fn text(&self, node: Node<'_>) -> &str {
        &self.source.text()[node.byte_range()]
    }

    /// The text of the child in `field`, or nothing.
    pub(super) fn text_of(&self, node: Node<'_>, field: &str) -> &str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    /// The innermost named node that has this range.
    pub(super) fn node_at(&self, range: &Range<usize>) -> Node<'_> {
        self.root().named_descendant_for_byte_range(range.start, range.end).unwrap_or(self.root())
    }

    /// The innermost named node that has just this span, if the tree has one.
    pub(super) fn node_of(&self, span: Span) -> Option<Node<'_>> {
        let node = self.root().named_descendant_for_byte_range(span.start, span.end);
        node.filter(|node| node.byte_range() == span.range())
    }

    /// Pairs the names of type parameters with their arguments, or with the unknown type.
    pub(super) fn bind<'t>(
        &self,
        parameters: impl Iterator<Item = Node<'t>>,
        arguments: &[Shape],
    ) -> Vec<(&str, Shape)> {
        let arguments = arguments.iter().cloned().chain(std::iter::repeat(Shape::UNKNOWN));
        parameters.map(|name| self.text(name)).zip(arguments).collect()
    }

    /// Whether a syntax error may be why no declaration of `name` is found.
    pub(super) fn may_hide(&self, name: &str) -> bool {
        !name.is_empty() && self.root().has_error() && self.source.text().contains(name)
    }

    pub(super) fn at(&self, node: Node<'_>) -> Location {
        self.source.at(node.byte_range().into())
    }
}

/// The named children of `node`, comments included.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children().collect()
}
