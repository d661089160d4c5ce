//! Lowers source files to [`Code`].

mod go;
mod lowering;
mod outline;
pub(crate) mod python;
mod rust;
mod typescript;

use std::path::Path;
use std::sync::Arc;

use base::limits::with_stack;
use base::source::{Location, Source};
use db::Snapshot;

pub(crate) use self::lowering::Spanned;
pub use self::outline::outline;
use crate::code::{Code, Language, Place};

/// Whether the file is in a language that has a reader.
pub fn has_reader(path: &Path) -> bool {
    language_of(path).is_some()
}

/// The stretches of a source file that cannot be parsed.
pub fn damage_in(snapshot: &Snapshot, path: &Path) -> Vec<Location> {
    let Some(code) = code_of(snapshot, path) else { return Vec::new() };
    code.damage(|_| true).into_iter().map(Place::location).collect()
}

pub(crate) fn language_of(path: &Path) -> Option<Language> {
    Some(match path.extension()?.to_str()? {
        "py" => Language::Python,
        "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => Language::TypeScript,
        "go" => Language::Go,
        "rs" => Language::Rust,
        _ => return None,
    })
}

/// The code of a file, unless that cannot be read or is past the parser's limit.
pub(crate) fn code_of(snapshot: &Snapshot, path: &Path) -> Option<Arc<Code>> {
    type Read = Arc<Option<Arc<Code>>>;
    Option::clone(&snapshot.remember_update(path, |snapshot, path, earlier: Option<&Read>| {
        let source = snapshot.source(path).ok();
        let text = source.as_ref().map(|it| it.text());
        // Opening or saving a file leaves its text as it was, and so must not start a new trace.
        let same = earlier.filter(|it| Option::as_ref(it).map(|code| code.source.text()) == text);
        same.cloned().unwrap_or_else(|| Arc::new(source.and_then(read).map(Arc::new)))
    }))
}

fn read(source: Arc<Source>) -> Option<Code> {
    match language_of(source.path())? {
        Language::Python => with_stack(|| python::read(&source)),
        Language::TypeScript => typescript::read(&source),
        Language::Go => go::read(&source),
        Language::Rust => rust::read(&source),
    }
}
