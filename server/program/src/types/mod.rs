//! Reads the context from a type in the program's own source, running nothing.
//!
//! A language's reader turns declarations into [`Shape`](shape::Shape)s, following names across
//! files. `unfold` then makes a [`Type`] of them, as far as templates look.

mod generics;
mod go;
mod python;
mod reader;
mod rust;
mod shape;
#[cfg(test)]
mod tests;
mod typescript;
mod unfold;

use std::path::Path;
use std::sync::Arc;

use base::finding::Note;
use base::limits::with_stack;
use base::source::{Location, Source, Span};
use base::types::{Kind, Type};
use db::Snapshot;

use self::reader::{File, Reader};
use self::shape::Shape;
use crate::tree::{Grammar, Node};

const LANGUAGES: &[Language] =
    &[go::LANGUAGE, rust::LANGUAGE, typescript::LANGUAGE, python::LANGUAGE];

struct Language {
    extensions: &'static [&'static str],
    grammar: fn(&Path) -> &'static Grammar,
    /// Whether a node is the body of a function, in which no type is declared that others can name.
    is_code: fn(Node<'_>) -> bool,
    /// The commonest annotations, which mean the same in any file that does not define them anew.
    builtins: &'static [(&'static str, Type)],
    /// The same text with less to parse, in which every type has kept its place.
    abridge: fn(&str) -> Option<String>,
    /// The names of the types that a file declares, in its order.
    declared: fn(&File) -> Vec<String>,
    /// The type that `name` means in a file, if it means one.
    read: fn(&mut Reader<'_>, &Arc<File>, &str) -> Option<Shape>,
    /// The type that a node means, wherever in the file it is.
    written: fn(&mut Reader<'_>, &Arc<File>, Node<'_>) -> Shape,
}

pub struct Loaded {
    pub ty: Type,
    /// The types that could not be resolved, and are unknown.
    pub unresolved: Vec<Note>,
    /// The one of them that is nearest to the root.
    pub gap: Option<Gap>,
    /// The file has a syntax error, or syntax that our parser lacks.
    pub is_damaged: bool,
}

/// A type that could not be resolved.
pub struct Gap {
    pub at: Location,
    pub cause: Cause,
}

pub enum Cause {
    /// The program may well be right.
    Unknown,
    /// Code that we do not read decides what the type holds.
    NoDerive,
    /// The compiler would not find the type either, for this reason.
    Mistake(String),
}

/// The extensions of the files that types can be read from.
pub fn extensions() -> impl Iterator<Item = &'static str> + Clone {
    LANGUAGES.iter().flat_map(|language| language.extensions).copied()
}

pub fn is_source(path: &Path) -> bool {
    language_of(path).is_some()
}

pub fn declared_types(source: &Arc<Source>) -> Vec<String> {
    let language = language_of(source.path());
    language.map(|it| (it.declared)(&File::parse(it, Arc::clone(source)))).unwrap_or_default()
}

/// Whether the file is past the parser's limit. It then declares nothing.
pub fn is_refused(snapshot: &Snapshot, path: &Path) -> bool {
    let file = File::at_path(snapshot, path);
    file.is_some_and(|file| file.is_refused)
}

/// `None` if `name` means no type in that file.
pub fn load(snapshot: &Snapshot, path: &Path, name: &str) -> Option<Loaded> {
    let language = language_of(path)?;
    let mut reader = Reader::new(snapshot);
    let file = reader.file(path)?;
    let shape = (language.read)(&mut reader, &file, name)?;
    let (declarations, unresolved, gap) = reader.finish();
    let is_damaged = file.root().has_error();
    Some(Loaded { ty: unfold::unfold(declarations, &shape), unresolved, gap, is_damaged })
}

/// The type that the source writes at `span`, which may be inside a function.
///
/// The span is that of a type, of the name in a type's declaration, or of the name of a Zod schema.
/// A reference, a promise or a `Result` stands for what it holds. What is not understood is unknown.
pub fn written_at(snapshot: &Snapshot, file: &Path, span: Span) -> Type {
    Type::clone(&snapshot.remember(&(file.to_owned(), span), |snapshot, (path, span)| {
        with_stack(|| read_written(snapshot, path, *span)).unwrap_or_default()
    }))
}

/// The type that `word` means in the language of `file`, if no parse is needed to tell.
pub(crate) fn builtin(file: &Path, word: &str) -> Option<Type> {
    language_of(file)?.builtins.iter().find(|(name, _)| *name == word).map(|(_, ty)| ty.clone())
}

fn read_written(snapshot: &Snapshot, path: &Path, span: Span) -> Option<Type> {
    let file = File::at_path(snapshot, path).filter(|it| it.node_of(span).is_some());
    let file = file.or_else(|| File::with_code(snapshot, path))?;
    let node = file.node_of(span).filter(|node| !node.has_error())?;
    let mut reader = Reader::for_annotation(snapshot, &file, node);
    let shape = (language_of(path)?.written)(&mut reader, &file, node);
    Some(unfold::unfold(reader.finish().0, &shape))
}

/// A list with exactly these items.
fn tuple(parts: Vec<Shape>) -> Shape {
    // A list around each part keeps it from being unfolded at once, since it may be recursive.
    Shape::derived(Vec::from_iter(parts.into_iter().map(Shape::list)), |lists| {
        Type::tuple(lists.iter().filter_map(|list| match &list.kind {
            Kind::List(part) => Some(part.clone()),
            _ => None,
        }))
    })
}

fn language_of(path: &Path) -> Option<&'static Language> {
    let extension = path.extension()?.to_str()?;
    LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
}
