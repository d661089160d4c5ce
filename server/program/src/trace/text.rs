//! A text of which some pieces are known, and where each of those is written.

use std::ops::Range;
use std::rc::Rc;

use base::limits::{MAX_TEXT_PIECES, MAX_TRACED_TEXT_BYTES};
use base::source::{Decoded, Span};
use ecow::EcoString;

use super::value::Origin;
use crate::code::{Code, Literal, Place};

/// Stands for a gap where a text is spelled out. No path or name has it.
pub(super) const GAP: char = '\0';

#[derive(Clone)]
pub(super) struct Text<'a>(Rc<[Piece<'a>]>);

#[derive(Clone)]
enum Piece<'a> {
    Known(EcoString, Option<Written<'a>>),
    /// The key of a map, which is written at this place though not always as a string.
    Key(EcoString, Place<'a>),
    Gap(Origin<'a>),
}

#[derive(Clone, Copy)]
struct Written<'a> {
    code: &'a Code,
    literal: &'a Literal,
    /// Where the piece starts in the literal's decoded text.
    offset: usize,
}

impl<'a> Text<'a> {
    pub(super) fn new(text: &str) -> Text<'a> {
        Text([Piece::Known(text.into(), None)].into())
    }

    pub(super) fn of_path(path: &std::path::Path) -> Text<'a> {
        Text::new(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }

    pub(super) fn key(key: &EcoString, at: Option<Place<'a>>) -> Text<'a> {
        at.map_or_else(|| Text::new(key), |at| Text([Piece::Key(key.clone(), at)].into()))
    }

    pub(super) fn gap(origin: Origin<'a>) -> Text<'a> {
        Text([Piece::Gap(origin)].into())
    }

    pub(super) fn written(code: &'a Code, literal: &'a Literal) -> Text<'a> {
        let written = &code.source.text()[literal.content.range()];
        let text = match written.bytes().any(|it| matches!(it, b'\\' | b'\r' | b'{' | b'}' | 0)) {
            true => literal.text(code.source.text()).replace(GAP, " ").into(),
            false => written.into(),
        };
        Text([Piece::Known(text, Some(Written { code, literal, offset: 0 }))].into())
    }

    /// One that would grow past the limits is a single gap.
    pub(super) fn join(parts: impl IntoIterator<Item = Text<'a>>) -> Text<'a> {
        let (mut pieces, mut length) = (Vec::new(), 0);
        for part in parts {
            length += part.len();
            pieces.extend(part.0.iter().filter(|it| it.len() > 0).cloned());
            if pieces.len() > MAX_TEXT_PIECES || length > MAX_TRACED_TEXT_BYTES {
                return Text::gap(None);
            }
        }
        Text(pieces.into())
    }

    pub(super) fn then(&self, more: &Text<'a>) -> Text<'a> {
        Text::join([self.clone(), more.clone()])
    }

    /// The path `inner`, inside this folder unless it is absolute.
    pub(super) fn slash(&self, inner: &Text<'a>) -> Text<'a> {
        match self.spelled() {
            _ if std::path::Path::new(&inner.spelled()).is_absolute() => inner.clone(),
            folder if folder.is_empty() || folder.ends_with('/') => self.then(inner),
            _ => Text::join([self.clone(), Text::new("/"), inner.clone()]),
        }
    }

    /// Its text, with [`GAP`] for each gap. Offsets count in this.
    pub(super) fn spelled(&self) -> String {
        self.0.iter().fold(String::with_capacity(self.len()), |mut text, piece| {
            text.push_str(piece.spelled());
            text
        })
    }

    pub(super) fn exact(&self) -> Option<String> {
        (!self.has_gaps()).then(|| self.spelled())
    }

    pub(super) fn has_gaps(&self) -> bool {
        self.0.iter().any(|it| matches!(it, Piece::Gap(_)))
    }

    /// Whether it has several words, as a name, a path or a number's format does not.
    pub(super) fn is_prose(&self) -> bool {
        let spelled = self.spelled();
        let is_word = |it: &&str| it.starts_with(char::is_alphabetic);
        // Chinese and Japanese have no spaces between their words.
        spelled.split_whitespace().filter(is_word).nth(3).is_some()
            || spelled
                .chars()
                .filter(|it| it.len_utf8() == 3 && it.is_alphabetic())
                .nth(5)
                .is_some()
    }

    /// Whether it is prose, or a few words that the program stores as a prompt.
    pub(super) fn may_be_prompt(&self) -> bool {
        let is_named = |(place, piece): (Place<'a>, &str)| {
            let name = || place.code.key_of(place.span).rsplit('.').next().map(str::to_lowercase);
            piece.contains(' ') && name().is_some_and(|it| it.contains("prompt"))
        };
        self.is_prose() || self.count_pieces() == 1 && self.places().any(is_named)
    }

    pub(super) fn count_pieces(&self) -> usize {
        self.0.len()
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(Piece::len).sum()
    }

    pub(super) fn slice(&self, range: Range<usize>) -> Text<'a> {
        let mut start = 0;
        let cut = |piece: &Piece<'a>| {
            let own = start..start + piece.len();
            start = own.end;
            let kept = range.start.max(own.start) - own.start
                ..range.end.min(own.end).checked_sub(own.start)?;
            Some(match piece {
                _ if kept.is_empty() => return None,
                Piece::Gap(origin) => Piece::Gap(*origin),
                Piece::Key(text, at) => Piece::Key(text.get(kept)?.into(), *at),
                Piece::Known(text, written) => {
                    let written =
                        written.map(|it| Written { offset: it.offset + kept.start, ..it });
                    Piece::Known(text.get(kept)?.into(), written)
                }
            })
        };
        Text(self.0.iter().filter_map(cut).collect())
    }

    /// What `take` picks from the spelled text, which must be a part of that.
    pub(super) fn part(&self, take: impl FnOnce(&str) -> &str) -> Text<'a> {
        let spelled = self.spelled();
        let part = take(&spelled);
        let start =
            if part.is_empty() { 0 } else { part.as_ptr().addr() - spelled.as_ptr().addr() };
        self.slice(start..start + part.len())
    }

    pub(super) fn origin(&self) -> Origin<'a> {
        self.0.iter().find_map(|piece| match piece {
            Piece::Gap(origin) => *origin,
            Piece::Known(..) | Piece::Key(..) => None,
        })
    }

    /// The strings that spell it, each with its piece of the text.
    pub(super) fn places(&self) -> impl DoubleEndedIterator<Item = (Place<'a>, &str)> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Known(text, written) => {
                written.map(|it| (it.code.at(it.literal.content), &**text))
            }
            Piece::Key(..) | Piece::Gap(_) => None,
        })
    }

    /// The key or the string that spells its start.
    pub(super) fn place(&self) -> Option<Place<'a>> {
        match self.0.first()? {
            Piece::Key(_, at) => Some(*at),
            piece => piece.written().map(|it| it.code.at(it.literal.content)),
        }
    }

    /// The text with its source map, if some of it is written in a string. A gap becomes a stand-in.
    pub(super) fn decoded(&self) -> Option<Decoded> {
        let (mut whole, mut last) = (Decoded::default(), self.0.iter().find_map(Piece::written)?);
        let mut string = last.literal.decode(&last.code.source);
        let unknown = template::output::stand_in("a value of the program");
        for piece in self.0.iter() {
            let (text, written) = match piece {
                Piece::Known(text, _) | Piece::Key(text, _) => (&**text, piece.written()),
                Piece::Gap(_) => (&*unknown, None),
            };
            if let Some(next) = written.filter(|it| !std::ptr::eq(it.literal, last.literal)) {
                (last, string) = (next, next.literal.decode(&next.code.source));
            }
            whole.append(
                &string,
                written.map_or(Span::default(), |it| Span::new(it.offset, it.offset + text.len())),
            );
            // What no string spells is placed at the nearest one.
            if written.is_none() {
                whole.escape(Span::empty(last.literal.content.end), text);
            }
        }
        (!whole.text.is_empty()).then_some(whole)
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        if Rc::ptr_eq(&self.0, &other.0) {
            return true;
        }
        // Most texts that are compared are cut into pieces at the same places.
        let pairs = self.0.iter().zip(other.0.iter()).map(|(a, b)| (a.spelled(), b.spelled()));
        let is_spelled_alike = match pairs.clone().find(|(a, b)| a != b) {
            Some((a, b)) if a.len() == b.len() => false,
            None if self.0.len() == other.0.len() => true,
            _ => self.len() == other.len() && self.spelled() == other.spelled(),
        };
        is_spelled_alike && self.origin() == other.origin()
    }
}

impl<'a> Piece<'a> {
    fn written(&self) -> Option<Written<'a>> {
        if let Piece::Known(_, written) = self { *written } else { None }
    }

    fn spelled(&self) -> &str {
        match self {
            Piece::Known(text, _) | Piece::Key(text, _) => text,
            Piece::Gap(_) => "\0",
        }
    }

    fn len(&self) -> usize {
        self.spelled().len()
    }
}
