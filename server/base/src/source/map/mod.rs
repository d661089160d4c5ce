//! Where each character of a decoded string is written.
//!
//! The decoder of a string emits the map while it decodes, so no place is ever guessed.

mod spelling;

use std::sync::Arc;

use self::spelling::AsWritten;
pub use self::spelling::Spelling;
use super::{Location, Source, Span};

/// Maps places both ways between a text and the strings, in one file or several, that spell it.
#[derive(Clone, Default)]
pub struct SourceMap {
    pieces: Vec<Piece>,
    /// In the order of the text, which they cover without a gap.
    segments: Vec<Segment>,
    /// The texts from whose parts this one is joined, if it is.
    wholes: Vec<Arc<Decoded>>,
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
    taken: Option<Taken>,
}

/// A place in one of the [`SourceMap::wholes`].
#[derive(Clone, Copy, PartialEq)]
struct Taken {
    whole: usize,
    start: usize,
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
        let map = SourceMap { pieces: vec![Piece { content, spelling }], ..SourceMap::default() };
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
        self.push(written, &source.text()[written.range()], true, None);
    }

    /// Adds the `text` that the characters at `written` stand for. After an [`append`](Self::append),
    /// this adds text that no string spells, and `written` is only where to report it.
    pub fn escape(&mut self, written: Span, text: &str) {
        self.push(written, text, false, None);
    }

    /// Adds the `part` of the text of `other`.
    pub fn append(&mut self, other: &Decoded, part: Span) {
        let Some(first) = other.map.pieces.first() else { return };
        let is_same =
            |it: &Arc<Decoded>| it.map.pieces[0].content == first.content && it.text == other.text;
        let whole = self.map.wholes.iter().rposition(is_same).unwrap_or_else(|| {
            self.map.wholes.push(Arc::new(other.clone()));
            self.map.wholes.len() - 1
        });
        if part.is_empty() {
            return self.continue_in(first);
        }
        let skipped = other.map.segments.partition_point(|it| it.text.end <= part.start);
        for segment in
            other.map.segments[skipped..].iter().take_while(|it| it.text.start < part.end)
        {
            let kept =
                Span::new(segment.text.start.max(part.start), segment.text.end.min(part.end));
            let written = Span::new(segment.start_of(kept.start), segment.end_of(kept.end));
            let taken = Some(Taken { whole, start: kept.start });
            self.continue_in(&other.map.pieces[segment.piece]);
            self.push(written, &other.text[kept.range()], segment.is_verbatim, taken);
        }
    }

    fn continue_in(&mut self, piece: &Piece) {
        if self.map.pieces.last().is_none_or(|last| last.content != piece.content) {
            self.map.pieces.push(piece.clone());
        }
    }

    fn push(&mut self, written: Span, added: &str, is_verbatim: bool, taken: Option<Taken>) {
        let (start, piece) = (self.text.len(), self.map.pieces.len() - 1);
        self.text.push_str(added);
        let text = Span::new(start, self.text.len());
        match self.map.segments.last_mut() {
            _ if added.is_empty() => {}
            Some(last)
                if is_verbatim
                    && last.is_verbatim
                    && (last.piece, last.written.end) == (piece, written.start)
                    && last.taken_at(start) == taken =>
            {
                (last.text.end, last.written.end) = (text.end, written.end);
            }
            _ => self.map.segments.push(Segment { text, piece, written, is_verbatim, taken }),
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
        let held = |Piece { content, .. }: &Piece| {
            content
                .source
                .offset_of(file, offset)
                .filter(|it| content.span.covers(Span::empty(*it)))
        };
        let offsets: Vec<Option<usize>> = self.pieces.iter().map(held).collect();
        let is_spelled = |segment: &&Segment| segment.taken.is_some() || self.wholes.is_empty();
        let segments = || {
            self.segments.iter().filter(is_spelled).filter_map(|it| Some((it, offsets[it.piece]?)))
        };
        if let Some((segment, offset)) = segments().find(|(it, at)| it.written.contains(*at)) {
            let inside = if segment.is_verbatim { offset - segment.written.start } else { 0 };
            return Some(segment.text.start + inside);
        }
        // A place that spells nothing, such as an indent, belongs to the text before it.
        segments().rfind(|(it, at)| it.written.start < *at).map(|(segment, _)| segment.text.end)
    }

    /// The segment with the byte at `offset`, or the last one for the end of the text.
    fn segment_at(&self, offset: usize) -> Option<&Segment> {
        let index = self.segments.partition_point(|segment| segment.text.end <= offset);
        self.segments.get(index).or(self.segments.last())
    }
}

impl Segment {
    fn taken_at(&self, offset: usize) -> Option<Taken> {
        self.taken.map(|it| Taken { start: it.start + (offset - self.text.start), ..it })
    }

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
