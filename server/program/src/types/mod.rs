//! Reads the context from a type in the program's own source, running nothing.
//!
//! A language's reader turns declarations into [`Shape`](shape::Shape)s, following names across
//! files. `unfold` then makes a [`Type`] of them, as far as templates look.

mod file;
mod fragments;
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
use base::source::{Location, Source, Span};
use base::types::{Kind, Type};
use db::Snapshot;

use self::reader::Reader;
use self::shape::{Fragment, Shape};

const LANGUAGES: &[&dyn Language] =
    &[&go::LANGUAGE, &rust::LANGUAGE, &typescript::LANGUAGE, &python::Python];

trait Language {
    fn extensions(&self) -> &'static [&'static str];

    /// The commonest annotations, which mean the same in any file that does not define them anew.
    fn builtins(&self) -> &'static [(&'static str, Type)];

    /// The names of the types that a file declares, in its order.
    fn declared(&self, source: &Arc<Source>) -> Vec<String>;

    fn parse(&self, snapshot: &Snapshot, path: &Path) -> Option<Parse>;

    /// The type that `name` means in a file, if it means one.
    fn read(&self, reader: &mut Reader<'_>, path: &Path, name: &str) -> Option<Shape>;

    /// See [`written_at`].
    fn written(&self, snapshot: &Snapshot, path: &Path, span: Span) -> Option<Fragment>;
}

/// How the parse of a file went.
struct Parse {
    /// It is past the parser's limit, and so declares nothing.
    is_refused: bool,
    has_error: bool,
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
    LANGUAGES.iter().flat_map(|language| language.extensions()).copied()
}

pub fn can_declare_types(path: &Path) -> bool {
    language_of(path).is_some()
}

pub fn declared_types(source: &Arc<Source>) -> Vec<String> {
    let language = language_of(source.path());
    language.map(|it| it.declared(source)).unwrap_or_default()
}

/// Whether the file is past the parser's limit. It then declares nothing.
pub fn is_refused(snapshot: &Snapshot, path: &Path) -> bool {
    language_of(path).and_then(|it| it.parse(snapshot, path)).is_some_and(|it| it.is_refused)
}

/// `None` if `name` means no type in that file.
pub fn load(snapshot: &Snapshot, path: &Path, name: &str) -> Option<Loaded> {
    let language = language_of(path)?;
    let mut reader = Reader::new(snapshot);
    let shape = language.read(&mut reader, path, name)?;
    let (fragment, unresolved, gap) = reader.finish(shape);
    let ty = unfold::unfold(fragment.into(), Arc::default());
    Some(Loaded { ty, unresolved, gap, is_damaged: language.parse(snapshot, path)?.has_error })
}

/// The type that the source writes at `span`, which may be inside a function.
///
/// The span is that of a type, of the name in a type's declaration, or of the name of a Zod schema.
/// A reference, a promise or a `Result` stands for what it holds. What is not understood is unknown.
pub fn written_at(snapshot: &Snapshot, file: &Path, span: Span) -> Type {
    Type::clone(&snapshot.remember(
        &(file.as_os_str().to_owned(), span),
        |snapshot, (path, span)| {
            let (start, linked) = fragments::read_all(snapshot, path.as_ref(), *span);
            unfold::unfold(start, linked)
        },
    ))
}

/// The type that `word` means in the language of `file`, if no parse is needed to tell.
pub(crate) fn builtin(file: &Path, word: &str) -> Option<Type> {
    language_of(file)?.builtins().iter().find(|(name, _)| *name == word).map(|(_, ty)| ty.clone())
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

fn language_of(path: &Path) -> Option<&'static dyn Language> {
    let extension = path.extension()?.to_str()?;
    LANGUAGES.iter().copied().find(|language| language.extensions().contains(&extension))
}

fn source_of(snapshot: &Snapshot, path: &Path) -> Option<Arc<Source>> {
    snapshot.has_file(path).then(|| snapshot.source(path).ok())?
}
