//! Where each character of a decoded string is written.
//!
//! The decoder of a string emits the map while it decodes, so no place is ever guessed.

use std::sync::Arc;

use super::{Edit, Location, Source, Span};

/// Maps places both ways between a text and the strings, in one file or several, that spell it.
#[derive(Clone, Default)]
pub struct SourceMap {
    pieces: Vec<Piece>,
    /// In the order of the text, which they cover without a gap.
    segments: Vec<Segment>,
}

/// One string as it is written.
#[derive(Clone)]
struct Piece {
    /// What stands between its quotes.
    content: Location,
    spelling: Arc<dyn Spelling>,
}

#[derive(Clone, Copy)]
struct Segment {
    text: Span,
    piece: usize,
    written: Span,
    /// Otherwise it is an escape or the like, which has no places inside it.
    is_verbatim: bool,
}

/// How one kind of string writes text.
pub trait Spelling: Send + Sync {
    /// What to write in the file for an `edit` of the decoded `text`, if this kind of string can say it.
    fn spell(&self, text: &str, edit: &Edit) -> Option<String>;
}

struct AsWritten;

impl Spelling for AsWritten {
    fn spell(&self, _: &str, edit: &Edit) -> Option<String> {
        Some(edit.text.clone())
    }
}

/// A text, and its map.
#[derive(Clone, Default)]
pub struct Decoded {
    pub text: String,
    pub map: SourceMap,
}

impl Decoded {
    /// Starts to decode the string whose `content` stands between its quotes.
    pub fn new(content: Location, spelling: Arc<dyn Spelling>) -> Decoded {
        let map = SourceMap { pieces: vec![Piece { content, spelling }], segments: Vec::new() };
        Decoded { text: String::new(), map }
    }

    /// All the text of a file, as it is written.
    pub fn whole(file: &Arc<Source>) -> Decoded {
        let all = Span::new(0, file.text().len());
        let mut decoded = Decoded::new(file.at(all), Arc::new(AsWritten));
        decoded.verbatim(all);
        decoded
    }

    /// Adds the characters at `written` as they are.
    pub fn verbatim(&mut self, written: Span) {
        let source = Arc::clone(&self.map.pieces[self.map.pieces.len() - 1].content.source);
        self.push(written, &source.text()[written.range()], true);
    }

    /// Adds the `text` that the characters at `written` stand for.
    pub fn escape(&mut self, written: Span, text: &str) {
        self.push(written, text, false);
    }

    /// Adds the `part` of the text of `other`, which is one string.
    pub fn append(&mut self, other: &Decoded, part: Span) {
        self.map.pieces.extend(other.map.pieces.first().cloned());
        for segment in &other.map.segments {
            let kept =
                Span::new(segment.text.start.max(part.start), segment.text.end.min(part.end));
            if kept.start < kept.end {
                let written = Span::new(segment.start_of(kept.start), segment.end_of(kept.end));
                self.push(written, &other.text[kept.range()], segment.is_verbatim);
            }
        }
    }

    fn push(&mut self, written: Span, added: &str, is_verbatim: bool) {
        let (start, piece) = (self.text.len(), self.map.pieces.len() - 1);
        self.text.push_str(added);
        let text = Span::new(start, self.text.len());
        match self.map.segments.last_mut() {
            _ if added.is_empty() => {}
            Some(last)
                if is_verbatim
                    && last.is_verbatim
                    && (last.piece, last.written.end) == (piece, written.start) =>
            {
                (last.text.end, last.written.end) = (text.end, written.end);
            }
            _ => self.map.segments.push(Segment { text, piece, written, is_verbatim }),
        }
    }
}

impl SourceMap {
    /// Where `span` of the text is written. One that runs on into another string is cut short.
    pub fn locate(&self, span: Span) -> Location {
        let Some(first) = self.segment_at(span.start) else {
            let Location { source, span } = &self.pieces[0].content;
            return source.at(Span::empty(span.start));
        };
        let (content, start) = (&self.pieces[first.piece].content, first.start_of(span.start));
        let last = span.end.checked_sub(1).filter(|_| !span.is_empty());
        let end = match last.and_then(|last| self.segment_at(last)) {
            None => start,
            Some(last) if last.piece == first.piece => last.end_of(span.end),
            Some(_) => content.span.end,
        };
        content.source.at(Span::new(start, end.max(start)))
    }

    /// The offset in the text of a place in `file`, if one of the strings holds that place.
    pub fn offset_of(&self, file: &std::path::Path, offset: usize) -> Option<usize> {
        let is_in_file = |segment: &&Segment| self.pieces[segment.piece].content.path() == file;
        let segments = || self.segments.iter().filter(is_in_file);
        if let Some(segment) = segments().find(|it| it.written.contains(offset)) {
            let inside = if segment.is_verbatim { offset - segment.written.start } else { 0 };
            return Some(segment.text.start + inside);
        }
        // A place that spells nothing, such as an indent, belongs to the text before it.
        let holds = |piece: &Piece| piece.content.span.covers(Span::empty(offset));
        let mut before =
            segments().filter(|it| holds(&self.pieces[it.piece]) && it.written.start < offset);
        before.next_back().map(|segment| segment.text.end)
    }

    /// The edit of a file that makes `edit` of `text`, where the string's style allows that.
    pub fn spell(&self, text: &str, edit: &Edit) -> Option<(Arc<Source>, Edit)> {
        let first = self.segment_at(edit.span.start)?;
        let last = self.segment_at(edit.span.end.saturating_sub(1).max(edit.span.start))?;
        if first.piece != last.piece {
            return None;
        }
        let Location { source, span } = self.locate(edit.span);
        Some((source, Edit { span, text: self.pieces[first.piece].spelling.spell(text, edit)? }))
    }

    /// The segment with the byte at `offset`, or the last one for the end of the text.
    fn segment_at(&self, offset: usize) -> Option<&Segment> {
        let index = self.segments.partition_point(|segment| segment.text.end <= offset);
        self.segments.get(index).or(self.segments.last())
    }
}

impl Segment {
    fn start_of(&self, offset: usize) -> usize {
        match self.is_verbatim {
            _ if offset >= self.text.end => self.written.end,
            true => self.written.start + (offset - self.text.start),
            false => self.written.start,
        }
    }

    fn end_of(&self, offset: usize) -> usize {
        if self.is_verbatim { self.start_of(offset) } else { self.written.end }
    }
}
