//! Splits a text into prose and placeholders, in one pass.

mod braces;
mod signs;

use std::borrow::Cow;

use base::limits::{MAX_STRAY_MARKS, MAX_STRAY_SEARCH_BYTES};
use base::source::Span;
use template::output::stand_in;
use template::parse::Outline;

use super::tree::{Cause, Flaw, Lookalike, Piece, Stray, Tree};
use super::{Format, Spelling};
use crate::python::format::{Access, Field, FieldReader, Step};

/// Takes the place of each byte of a stand-in, so that no mark inside one is read.
const MASK: char = '\u{1a}';

pub(super) fn scan(engine: &Format, text: &str) -> (Tree, Outline) {
    let text = &*masked(text);
    let mut scanner = Scanner {
        engine,
        text,
        tree: Tree::default(),
        outline: Outline::default(),
        fields: FieldReader::default(),
        is_mapping_taken: false,
        failures: 0,
        prose_start: 0,
    };
    let (first, second) = match engine.spelling {
        Spelling::DoubleBraces | Spelling::Braces => (b'{', b'}'),
        Spelling::Dollar => (b'$', b'$'),
        Spelling::Percent => (b'%', b'%'),
    };
    let most_failures = (MAX_STRAY_SEARCH_BYTES / text.len().max(1)).clamp(1, MAX_STRAY_MARKS);
    let mut position = 0;
    while let Some(found) = memchr::memchr2(first, second, &text.as_bytes()[position..]) {
        if scanner.failures >= most_failures {
            break;
        }
        scanner.at_mark(position + found);
        position = scanner.prose_start.max(position + found + 1);
    }
    scanner.end_prose(Span::empty(text.len()));
    (scanner.tree, scanner.outline)
}

fn masked(text: &str) -> Cow<'_, str> {
    let model = stand_in(MASK);
    let (open, close) = model.split_once(MASK).unwrap_or_default();
    let (mut masked, mut done) = (Cow::Borrowed(text), 0);
    while let Some(start) = text[done..].find(open).map(|it| done + it) {
        let Some(length) = text[start..].find(close).map(|it| it + close.len()) else { break };
        done = start + length;
        masked.to_mut().replace_range(start..done, &String::from(MASK).repeat(length));
    }
    masked
}

struct Scanner<'a> {
    engine: &'a Format,
    text: &'a str,
    tree: Tree,
    outline: Outline,
    fields: FieldReader,
    /// Only the first `%` of a text can do without a key.
    is_mapping_taken: bool,
    /// The strays so far that fail whatever the data is.
    failures: usize,
    prose_start: usize,
}

/// A name between the engine's delimiters, and what keeps it from being a placeholder.
type Delimited = (Field, Option<Flaw>);

impl Scanner<'_> {
    fn at_mark(&mut self, start: usize) {
        let (mark, after) = self.text[start..].split_at(1);
        match self.engine.spelling {
            Spelling::DoubleBraces => self.push_delimited(self.delimited(start)),
            _ if after.starts_with(mark) => {
                self.note_doubled(start);
                self.end_prose(Span::new(start, start + 2));
                self.tree.pieces.push(Piece::Text(Span::new(start, start + 1)));
            }
            Spelling::Braces => self.at_brace(start),
            Spelling::Dollar => self.at_dollar(start),
            Spelling::Percent => self.at_percent(start),
        }
    }

    /// Reads the names of `plain`, which also tell what the author of a stray has meant.
    fn delimited(&self, start: usize) -> Option<Delimited> {
        let (open, close) = self.engine.spelling.delimiters();
        let inside = self.text[start..].strip_prefix(open)?;
        let name = inside.trim_start_matches([' ', '\t']);
        let (path, rest) = self.dotted_path(name)?;
        let padded = rest.trim_start_matches([' ', '\t']);
        let is_spaced = name.len() < inside.len() || padded.len() < rest.len();
        let (flaw, after) = match padded.strip_prefix(close) {
            Some(after) => {
                ((is_spaced && !self.engine.allows_spaces).then_some(Flaw::Spaced), after)
            }
            None => (Some(Flaw::Unclosed), rest.strip_prefix(&close[..1]).unwrap_or(rest)),
        };
        Some((Field::bare(Span::new(start, self.offset(after)), path), flaw))
    }

    /// Reads `user.name` at the start of `rest`, and gives what follows.
    fn dotted_path<'t>(&self, mut rest: &'t str) -> Option<(Vec<Step>, &'t str)> {
        if !rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return None;
        }
        let mut path = Vec::new();
        loop {
            let after = rest.trim_start_matches(is_name_letter);
            let access = if path.is_empty() { Access::Keyword } else { Access::Attribute };
            let span = Span::new(self.offset(rest), self.offset(after));
            path.push(Step::new(access, self.text, span));
            match after.strip_prefix('.') {
                Some(next) if next.starts_with(|c: char| c.is_alphanumeric() || c == '_') => {
                    rest = next
                }
                _ => return Some((path, after)),
            }
        }
    }

    fn offset(&self, rest: &str) -> usize {
        self.text.len() - rest.len()
    }

    fn has_stand_in(&self, span: Span) -> bool {
        self.text[span.range()].contains(MASK)
    }

    fn push_delimited(&mut self, delimited: Option<Delimited>) {
        match delimited {
            Some((field, None)) => self.push(Piece::Field(field)),
            Some((field, Some(flaw))) => {
                self.push(Piece::Text(field.span));
                self.tree.lookalikes.push(Lookalike { field, flaw });
            }
            None => {}
        }
    }

    /// A single mark that fails.
    fn push_stray(&mut self, start: usize, cause: Cause) {
        let meant = self.delimited(start).map(|(field, _)| field);
        let span = meant.as_ref().map_or(Span::new(start, start + 1), |it| it.span);
        let stray = Stray { span, cause, marks: vec![start], inner: Vec::new(), meant };
        self.push(Piece::Stray(Box::new(stray)));
    }

    fn push(&mut self, piece: Piece) {
        let fields = match &piece {
            Piece::Field(field) | Piece::Directive(_, Some(field)) => std::slice::from_ref(field),
            Piece::Stray(stray) => {
                let may_work = matches!(stray.cause, Cause::OddName(_) | Cause::OddSpec(_));
                self.failures += usize::from(!may_work);
                &stray.inner
            }
            Piece::Text(_) | Piece::Directive(_, None) => &[],
        };
        let fields = fields.iter().flat_map(|it| it.nested().chain([it]));
        self.tree.names.extend(fields.map(|it| it.name().text.clone()));
        self.end_prose(piece.span());
        self.outline.tags.push(piece.span());
        self.tree.pieces.push(piece);
    }

    /// Ends the prose where `next` starts, and starts it again where that ends.
    fn end_prose(&mut self, next: Span) {
        let prose = Span::new(self.prose_start, next.start);
        if !prose.is_empty() {
            self.outline.prose.push(prose);
            self.tree.pieces.push(Piece::Text(prose));
        }
        self.prose_start = next.end;
    }
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '-')
}
