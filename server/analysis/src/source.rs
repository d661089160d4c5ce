//! Texts, and places in them. Every offset in this crate counts bytes.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::embedding::Embedding;
use crate::line_index::LineIndex;

/// The text of one file, or of a stand-in for text that only the host has.
pub struct Source {
    path: PathBuf,
    /// A `String` inside, so that a text that was just read or edited is not copied again.
    text: Arc<String>,
    origin: Origin,
    lines: OnceLock<LineIndex>,
}

enum Origin {
    File,
    StandIn,
    Embedded(Embedding),
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Source> {
        Source::with_origin(path.into(), text.into(), Origin::File)
    }

    /// A stand-in has no file, so `name` takes the place of its path.
    pub(crate) fn stand_in(name: &str, text: &str) -> Arc<Source> {
        Source::with_origin(name.into(), text.into(), Origin::StandIn)
    }

    /// The `text` of a YAML scalar, as a template called `name` inside its file.
    pub(crate) fn embedded(scalar: &Location, name: &str, text: &str) -> Arc<Source> {
        let origin = Origin::Embedded(Embedding::of_scalar(scalar, text));
        Source::with_origin(scalar.path().join(name), text.into(), origin)
    }

    fn with_origin(path: PathBuf, text: String, origin: Origin) -> Arc<Source> {
        Arc::new(Source { path, text: Arc::new(text), origin, lines: OnceLock::new() })
    }

    /// The same file with `typed` in place of `span`.
    pub fn replaced(&self, span: Span, typed: &str) -> Arc<Source> {
        let text = Arc::new([&self.text[..span.start], typed, &self.text[span.end..]].concat());
        let lines = self.lines().edited(span.range(), Arc::clone(&text)).into();
        Arc::new(Source { path: self.path.clone(), text, origin: Origin::File, lines })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_stand_in(&self) -> bool {
        matches!(self.origin, Origin::StandIn)
    }

    pub(crate) fn embedding(&self) -> Option<&Embedding> {
        match &self.origin {
            Origin::Embedded(embedding) => Some(embedding),
            _ => None,
        }
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(Arc::clone(&self.text)))
    }

    pub(crate) fn at(self: &Arc<Source>, span: Span) -> Location {
        Location { source: Arc::clone(self), span }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A range of bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start, end }
    }

    pub fn empty(offset: usize) -> Span {
        Span::new(offset, offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// The span from the start of this one to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span::new(self.start, last.end)
    }

    /// Whether the byte at `offset` is part of the span.
    pub fn contains(self, offset: usize) -> bool {
        self.start <= offset && offset < self.end
    }

    pub fn covers(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span::new(range.start, range.end)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.range().fmt(f)
    }
}

/// A span together with its text.
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Location {
    pub fn path(&self) -> &Path {
        self.source.path()
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.span.range()]
    }

    /// The line where the span starts, from 1.
    pub fn line(&self) -> usize {
        self.source.lines().line_of(self.span.start) + 1
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Location) -> bool {
        self.span == other.span && self.path().as_os_str() == other.path().as_os_str()
    }
}

impl Eq for Location {}
