//! Texts, and places in them.

mod id;
mod map;
mod outline;
mod span;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use self::id::TemplateId;
pub use self::map::{Decoded, SourceMap, Spelling};
pub use self::outline::FileOutline;
pub use self::span::Span;
use crate::lines::Lines;

/// The byte order mark, with which some editors start a file.
pub const BOM: char = '\u{feff}';

/// The text of a file, of a string inside a file, or of a stand-in for text that only the host has.
pub struct Source {
    id: TemplateId,
    text: String,
    origin: Origin,
    lines: OnceLock<Lines>,
}

enum Origin {
    File,
    StandIn,
    Decoded(SourceMap),
}

/// A span together with its text.
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Source> {
        Source::with_origin(path.into().into(), text.into(), Origin::File)
    }

    /// The text of an open document, which keeps its rope for converting positions.
    pub fn from_lines(path: &Path, lines: Lines) -> Arc<Source> {
        let text = lines.to_text();
        Arc::new(Source { id: path.into(), text, origin: Origin::File, lines: lines.into() })
    }

    /// A stand-in has no file, so `name` takes the place of its path.
    pub fn stand_in(name: &str, text: &str) -> Arc<Source> {
        Source::with_origin(Path::new(name).into(), text.into(), Origin::StandIn)
    }

    pub fn decoded(id: TemplateId, Decoded { text, map }: Decoded) -> Arc<Source> {
        Source::with_origin(id, text, Origin::Decoded(map))
    }

    /// The same template with another text, to try out an edit. Its places lead to no file.
    pub fn with_text(&self, text: impl Into<String>) -> Arc<Source> {
        Source::with_origin(self.id.clone(), text.into(), Origin::File)
    }

    fn with_origin(id: TemplateId, text: String, origin: Origin) -> Arc<Source> {
        Arc::new(Source { id, text, origin, lines: OnceLock::new() })
    }

    pub fn id(&self) -> &TemplateId {
        &self.id
    }

    /// The file, which for a string is the one that holds it.
    pub fn path(&self) -> &Path {
        &self.id.file
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_stand_in(&self) -> bool {
        matches!(self.origin, Origin::StandIn)
    }

    /// Only a string inside a file has one.
    pub fn map(&self) -> Option<&SourceMap> {
        match &self.origin {
            Origin::Decoded(map) => Some(map),
            _ => None,
        }
    }

    /// The offset in this text of a place in `file`, if this text is written there.
    pub fn offset_of(&self, file: &Path, offset: usize) -> Option<usize> {
        match self.map() {
            Some(map) => map.offset_of(file, offset),
            None => (self.path() == file).then_some(offset),
        }
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(&self.text))
    }

    pub fn at(self: &Arc<Source>, span: Span) -> Location {
        Location { source: Arc::clone(self), span }
    }

    /// The text after `edits`, which must not overlap.
    pub fn edited(&self, edits: &[Edit]) -> String {
        edited(&self.text, edits)
    }

    /// The line end that new lines should have: that of the first line.
    pub fn newline(&self) -> &'static str {
        let first_line = self.text.split_inclusive('\n').next().unwrap_or_default();
        if first_line.ends_with("\r\n") { "\r\n" } else { "\n" }
    }
}

fn edited(text: &str, edits: &[Edit]) -> String {
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| edit.span);
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        result.extend([&text[done..edit.span.start], &edit.text]);
        done = edit.span.end;
    }
    result + &text[done..]
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}

impl Location {
    pub fn id(&self) -> &TemplateId {
        self.source.id()
    }

    pub fn path(&self) -> &Path {
        self.source.path()
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.span.range()]
    }

    /// The line of the file where the span starts, from 1.
    pub fn line(&self) -> usize {
        let Location { source, span } = self.in_file();
        source.lines().line_of(span.start) + 1
    }

    /// The same place in the file that the user sees.
    pub fn in_file(&self) -> Location {
        self.source.map().map_or_else(|| self.clone(), |map| map.locate(self.span).in_file())
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Location) -> bool {
        self.span == other.span && self.id() == other.id()
    }
}

impl Eq for Location {}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}
