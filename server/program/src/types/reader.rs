//! What the languages' readers share: each declaration is read once, and what is not understood is noted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::finding::Note;
use base::limits::{MAX_DECLARATIONS, MAX_NESTING, MAX_UNRESOLVED_TYPES};
use base::source::{Location, Span};
use base::types::{Kind, Type};
use db::Snapshot;
use rustc_hash::FxHashMap;

use super::file::File;
use super::shape::{Declaration, Fragment, Link, Shape};
use super::{Cause, Gap};
use crate::tree::Node;

pub(super) struct Reader<'a> {
    pub(super) snapshot: &'a Snapshot,
    declarations: Vec<Declaration>,
    indexes: FxHashMap<(PathBuf, String), usize>,
    links: Vec<Link>,
    depth: usize,
    unresolved: Vec<Note>,
    /// The unresolved type that is nearest to the root, and its depth.
    outermost_gap: Option<(usize, Gap)>,
    /// The file of the annotation that is being read, which may have the bodies of its functions.
    pub(super) annotated: Option<Arc<File>>,
    goal: Goal,
}

enum Goal {
    /// The type that a config names. All of it is read in one go, so that its gaps can be listed.
    Context,
    Annotation,
    Declaration(Link),
}

impl<'a> Reader<'a> {
    pub(super) fn new(snapshot: &'a Snapshot) -> Reader<'a> {
        let (declarations, indexes, links, unresolved) = Default::default();
        let (depth, outermost_gap, annotated, goal) = (0, None, None, Goal::Context);
        Reader {
            snapshot,
            declarations,
            indexes,
            links,
            depth,
            unresolved,
            outermost_gap,
            annotated,
            goal,
        }
    }

    /// With `is_name`, the span is the name in a declaration, which is then read as a fragment of its own.
    pub(super) fn for_annotation(
        snapshot: &'a Snapshot,
        path: &Path,
        span: Span,
        is_name: bool,
    ) -> Self {
        let own = Link::new(path, span);
        Reader {
            goal: if is_name { Goal::Declaration(own) } else { Goal::Annotation },
            ..Reader::new(snapshot)
        }
    }

    /// Whether no config has named the type, so that the value may be of any type that fits it.
    pub(super) fn reads_annotation(&self) -> bool {
        !matches!(self.goal, Goal::Context)
    }

    pub(super) fn file(&self, path: &Path) -> Option<Arc<File>> {
        let annotated = self.annotated.clone().filter(|file| file.path() == path);
        annotated.or_else(|| File::at_path(self.snapshot, path))
    }

    /// The type of a declaration that takes no arguments, read once for all annotations.
    pub(super) fn cached(&mut self, file: &File, declaration: Node<'_>) -> Option<Shape> {
        self.cached_at(file.path(), declaration.child_by_field_name("name")?.byte_range().into())
    }

    /// The same, by the place of its name.
    pub(super) fn cached_at(&mut self, path: &Path, name: Span) -> Option<Shape> {
        match &self.goal {
            Goal::Context => None,
            Goal::Annotation => Some(super::written_at(self.snapshot, path, name).into()),
            // It may lead back to the one that is being read, so it cannot be read now.
            Goal::Declaration(own) => {
                let link = Some(Link::new(path, name)).filter(|it| it != own)?;
                self.links.push(link.clone());
                Some(Shape::Linked(link))
            }
        }
    }

    /// Reads the type `name` of `file` once. The name of a generic type includes its arguments.
    ///
    /// What follows a NUL in `name` tells namesakes apart, and is not shown.
    pub(super) fn declare(
        &mut self,
        file: &Path,
        name: &str,
        read: impl FnOnce(&mut Self) -> Shape,
    ) -> Shape {
        let key = (file.to_owned(), name.to_owned());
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
                Shape::Linked(Link { file, span }) => {
                    key += &format!(" {}:{}", file.display(), span.start);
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
        self.declare(file.path(), &key, |reader| read(reader, &arguments))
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

    pub(super) fn finish(self, shape: Shape) -> (Fragment, Vec<Note>, Option<Gap>) {
        let Reader { declarations, mut links, unresolved, outermost_gap, .. } = self;
        links.sort();
        links.dedup();
        (Fragment { shape, declarations, links }, unresolved, outermost_gap.map(|(_, gap)| gap))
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
