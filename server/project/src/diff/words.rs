//! Compares two versions of a line word by word.

use std::cmp::Ordering;
use std::ops::Range;

use super::Sides;
use super::pairing::changed_ranges;

/// One line of a hunk, without its line end.
pub struct Line {
    /// Its place among the lines of both sides. Neighbours have numbers that follow each other.
    pub number: usize,
    pub mark: Mark,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Same,
    Removed,
    Added,
    /// A line in which some pieces are removed or added.
    Edited,
}

pub struct Piece {
    pub mark: Mark,
    pub text: String,
}

/// The words of a text, in no order.
pub(super) struct Bag<'a> {
    sorted: Vec<&'a str>,
    bytes: usize,
}

/// Unchanged text between two changes that is no longer than this is shown as a part of them.
const SHORTEST_KEPT_BYTES: usize = 4;

/// The bytes in which two texts differ, as whole words.
pub(super) fn changed_bytes(texts: Sides<&str>) -> Vec<Sides<Range<usize>>> {
    let words = texts.map(|text| Vec::from_iter(words_of(text)));
    let starts = words.as_ref().map(|words| starts_of(words, 0));
    let in_bytes = |words: Sides<Range<usize>>| {
        starts.as_ref().zip(words).map(|(starts, it)| starts[it.start]..starts[it.end])
    };
    changed_ranges(words.as_ref().map(Vec::as_slice)).into_iter().map(in_bytes).collect()
}

/// The [`changed_bytes`] of two lines, tidied for a person to read.
pub(super) fn changed_words(lines: Sides<&str>) -> Vec<Sides<Range<usize>>> {
    let mut changes: Vec<Sides<Range<usize>>> = Vec::new();
    for bytes in changed_bytes(lines) {
        match changes.last_mut() {
            Some(last) if bytes.after.start - last.after.end < SHORTEST_KEPT_BYTES => {
                (last.before.end, last.after.end) = (bytes.before.end, bytes.after.end);
            }
            _ => changes.push(bytes),
        }
    }
    changes.into_iter().map(|it| without_shared_space(lines, it)).collect()
}

/// A run of white space is one word, but only what differs of it is a change.
fn without_shared_space(lines: Sides<&str>, change: Sides<Range<usize>>) -> Sides<Range<usize>> {
    let Sides { before, after } = lines.zip(change.clone()).map(|(line, it)| &line.as_bytes()[it]);
    let is_shared = |(one, other): &(&u8, &u8)| one == other && one.is_ascii_whitespace();
    let head = before.iter().zip(after).take_while(is_shared).count();
    let tails = before[head..].iter().rev().zip(after[head..].iter().rev());
    let tail = tails.take_while(is_shared).count();
    change.map(|it| it.start + head..it.end - tail)
}

/// Where each of `parts` starts, and where one more would, if `gap` bytes follow each.
pub(super) fn starts_of(parts: &[&str], gap: usize) -> Vec<usize> {
    let ends = parts.iter().scan(0, |end, part| {
        *end += part.len() + gap;
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

/// Cuts a text into words, runs of white space, and other single characters.
pub(super) fn words_of(mut text: &str) -> impl Iterator<Item = &str> {
    // The scripts from U+2E80 on mostly have no spaces, so each of their characters is a word.
    let is_letter = |it: char| it.is_alphanumeric() && it < '\u{2e80}' || it == '_';
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let end = match first {
            _ if is_letter(first) => text.find(|it| !is_letter(it)),
            _ if first.is_whitespace() => text.find(|it: char| !it.is_whitespace()),
            _ => Some(first.len_utf8()),
        };
        let word;
        (word, text) = text.split_at(end.unwrap_or(text.len()));
        Some(word)
    })
}

impl<'a> Bag<'a> {
    pub(super) fn of(text: &'a str) -> Bag<'a> {
        let mut sorted = Vec::from_iter(words_of(text).filter(|it| !it.trim().is_empty()));
        sorted.sort_unstable();
        Bag { bytes: sorted.iter().map(|it| it.len()).sum(), sorted }
    }

    /// How much of the two texts is in words that both have, in percent.
    pub(super) fn likeness(&self, other: &Bag<'_>) -> usize {
        let (mut ours, mut theirs, mut shared) = (&self.sorted[..], &other.sorted[..], 0);
        while let ([one, more @ ..], [another, others @ ..]) = (ours, theirs) {
            match one.cmp(another) {
                Ordering::Less => ours = more,
                Ordering::Greater => theirs = others,
                Ordering::Equal => (ours, theirs, shared) = (more, others, shared + one.len()),
            }
        }
        (200 * shared).checked_div(self.bytes + other.bytes).unwrap_or(100)
    }
}
