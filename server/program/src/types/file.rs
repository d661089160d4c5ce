//! The files of the languages that tree-sitter parses, and how their types are read from those.

use std::any::Any;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use base::source::{Location, Source, Span};
use base::types::Type;
use db::Snapshot;

use super::reader::Reader;
use super::shape::{Fragment, Shape};
use super::{Language, Parse, go, rust, source_of, typescript};
use crate::code;
use crate::skim::skim;
use crate::tree::{Grammar, Node, Tree};

pub(super) struct TreeLanguage {
    pub(super) language: code::Language,
    pub(super) extensions: &'static [&'static str],
    pub(super) grammar: fn(&Path) -> &'static Grammar,
    /// Whether a node is the body of a function, in which no type is declared that others can name.
    pub(super) is_code: fn(Node<'_>) -> bool,
    pub(super) builtins: &'static [(&'static str, Type)],
    pub(super) declared: fn(&File) -> Vec<String>,
    pub(super) read: fn(&mut Reader<'_>, &Arc<File>, &str) -> Option<Shape>,
    /// The type that a node means, wherever in the file it is.
    pub(super) written: fn(&mut Reader<'_>, &Arc<File>, Node<'_>) -> Shape,
}

pub(super) struct File {
    pub(super) source: Arc<Source>,
    /// It is past the parser's limit, so its tree is empty.
    pub(super) is_refused: bool,
    /// It lacks the bodies of functions, unless it comes from [`File::with_code`].
    tree: Tree,
    index: OnceLock<Arc<dyn Any + Send + Sync>>,
}

impl Language for TreeLanguage {
    fn extensions(&self) -> &'static [&'static str] {
        self.extensions
    }

    fn builtins(&self) -> &'static [(&'static str, Type)] {
        self.builtins
    }

    fn declared(&self, source: &Arc<Source>) -> Vec<String> {
        File::parse(Arc::clone(source)).map(|it| (self.declared)(&it)).unwrap_or_default()
    }

    fn parse(&self, snapshot: &Snapshot, path: &Path) -> Option<Parse> {
        let file = File::at_path(snapshot, path)?;
        Some(Parse { is_refused: file.is_refused, has_error: file.root().has_error() })
    }

    fn read(&self, reader: &mut Reader<'_>, path: &Path, name: &str) -> Option<Shape> {
        (self.read)(reader, &reader.file(path)?, name)
    }

    fn written(&self, snapshot: &Snapshot, path: &Path, span: Span) -> Option<Fragment> {
        let file = File::at_path(snapshot, path).filter(|it| it.node_of(span).is_some());
        let file = file.or_else(|| File::with_code(snapshot, path))?;
        let node = file.node_of(span).filter(|node| !node.has_error())?;
        let mut reader = Reader::for_annotation(snapshot, path, span, node.field_name() == "name");
        reader.annotated = Some(Arc::clone(&file));
        let shape = (self.written)(&mut reader, &file, node);
        Some(reader.finish(shape).0)
    }
}

fn language_of(path: &Path) -> Option<&'static TreeLanguage> {
    let extension = path.extension()?.to_str()?;
    [&go::LANGUAGE, &rust::LANGUAGE, &typescript::LANGUAGE]
        .into_iter()
        .find(|it| it.extensions.contains(&extension))
}

impl File {
    pub(super) fn at_path(snapshot: &Snapshot, path: &Path) -> Option<Arc<File>> {
        Option::clone(
            &snapshot.remember(path, |snapshot, path| File::parse(source_of(snapshot, path)?)),
        )
    }

    /// The file with the bodies of its functions.
    pub(super) fn with_code(snapshot: &Snapshot, path: &Path) -> Option<Arc<File>> {
        Option::clone(&snapshot.remember(path, |snapshot, path| {
            let source = Arc::clone(&File::at_path(snapshot, path)?.source);
            let grammar = (language_of(path)?.grammar)(path);
            Some(File::new(grammar, Tree::parse(grammar, source.text(), |_| false), source))
        }))
    }

    fn parse(source: Arc<Source>) -> Option<Arc<File>> {
        let TreeLanguage { language, grammar, is_code, .. } = *language_of(source.path())?;
        let grammar = grammar(source.path());
        let tree = skim(language, grammar, source.text(), is_code).map(|it| it.tree);
        Some(File::new(grammar, tree, source))
    }

    fn new(grammar: &'static Grammar, tree: Option<Tree>, source: Arc<Source>) -> Arc<File> {
        let (is_refused, tree) = (tree.is_none(), tree.unwrap_or_else(|| Tree::empty(grammar)));
        Arc::new(File { source, is_refused, tree, index: OnceLock::new() })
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
