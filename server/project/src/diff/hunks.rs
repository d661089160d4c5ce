//! Cuts the difference between two texts into hunks.

use std::ops::Range;

use base::limits::MAX_PAIRED_LINES;
use rustc_hash::FxHashSet;

use super::Sides;
use super::pairing::changed_ranges;
use super::text::Text;
use super::words::{Bag, Line, Mark, Piece, changed_words, starts_of, words_of};

/// Changed lines that follow each other, and a few unchanged ones around them.
pub struct Hunk {
    /// That of its message, in a chat.
    pub role: Option<String>,
    pub lines: Vec<Line>,
    /// Tells which of a prompt's pairs of texts the lines are numbered in.
    pub view: usize,
    /// The changed words alone. One edit has the same in every prompt that it reaches.
    pub(super) edit: String,
    /// The changed lines, whatever values they print.
    pub(super) wording: String,
    /// Each change, with the words next to it.
    pub(super) prints: Vec<String>,
}

/// Gives the hunks of one prompt, and leaves out what an earlier sample has shown.
#[derive(Default)]
pub(super) struct Hunks {
    views: usize,
    shown: FxHashSet<String>,
}

/// A line of one side, or of both.
struct Row {
    lines: Sides<Option<Range<usize>>>,
    /// The bytes that differ. For a line of one side, the other range is empty.
    changes: Vec<Sides<Range<usize>>>,
}

const CONTEXT_LINES: usize = 2;
/// The words and spaces on each side of a change that tell it from the same change elsewhere.
const CONTEXT_WORDS: usize = 3;
/// Two lines are versions of one if they are this alike, in percent.
const LEAST_LIKENESS: usize = 45;
/// Less will do where one line alone takes the place of another that starts with the same word.
const LEAST_LIKENESS_ALONE: usize = 33;

impl Hunks {
    pub(super) fn more(&mut self, texts: &Sides<Text>) -> Vec<Hunk> {
        let texts = texts.without_changed_values();
        let (texts, rows) = (texts.as_ref(), rows_of(texts.as_ref().map(|it| &*it.text)));
        let prints = Vec::from_iter(rows.iter().map(|row| row.fingerprints(texts)));
        let is_new = |prints: &Vec<String>| prints.iter().any(|it| !self.shown.contains(it));
        let are_new = Vec::from_iter(prints.iter().map(is_new));
        self.shown.extend(prints.iter().flatten().cloned());
        self.views += 1;

        let (mut hunks, mut start) = (Vec::new(), 0);
        for run in are_new.chunk_by(PartialEq::eq) {
            let changed = start..start + run.len();
            start = changed.end;
            if !run[0] {
                continue;
            }
            let old = |are_new: &&bool| !**are_new;
            let above = are_new[..changed.start].iter().rev().take(CONTEXT_LINES).take_while(old);
            let below = are_new[changed.end..].iter().take(CONTEXT_LINES).take_while(old);
            let shown = changed.start - above.count()..changed.end + below.count();
            let (prints, changed) = (prints[changed.clone()].concat(), &rows[changed]);
            hunks.push(Hunk {
                role: changed[0].role(texts),
                lines: shown.map(|number| rows[number].line(number, texts)).collect(),
                view: self.views,
                prints,
                edit: changed.iter().map(|row| row.masked(&row.changes, texts)).collect(),
                wording: changed.iter().map(|row| row.masked(&[row.whole()], texts)).collect(),
            });
        }
        hunks
    }

    /// The [`Hunk::prints`] of all that it has given.
    pub(super) fn into_shown(self) -> FxHashSet<String> {
        self.shown
    }
}

fn rows_of(texts: Sides<&str>) -> Vec<Row> {
    let lines = texts.map(|text| Vec::from_iter(text.split('\n').filter(|_| !text.is_empty())));
    let starts = lines.as_ref().map(|lines| starts_of(lines, 1));
    let row = |indices: Sides<Option<usize>>| {
        let bytes = starts.as_ref().zip(indices);
        Row::new(bytes.map(|(starts, index)| index.map(|it| starts[it]..starts[it + 1] - 1)), texts)
    };
    let changed = changed_ranges(lines.as_ref().map(Vec::as_slice));
    let end = lines.as_ref().map(|it| it.len()..it.len());
    let (mut rows, mut done) = (Vec::new(), Sides::<usize>::default());
    for block in changed.into_iter().chain([end]) {
        let same = (done.before..block.before.start).zip(done.after..block.after.start);
        rows.extend(same.map(|(before, after)| row(Sides { before, after }.map(Some))));
        done = block.as_ref().map(|it| it.start);
        while done != block.as_ref().map(|it| it.end) {
            let part =
                done.zip(block.as_ref()).map(|(at, it)| at..it.end.min(at + MAX_PAIRED_LINES));
            let versions = aligned(lines.as_ref().zip(part.clone()).map(|(all, it)| &all[it]));
            let in_text = |it: Sides<Option<usize>>| it.zip(done).map(|(it, at)| Some(at + it?));
            rows.extend(versions.into_iter().map(in_text).map(row));
            done = part.map(|it| it.end);
        }
    }
    rows
}

/// The indices of all lines in order, with those that are versions of each other side by side.
fn aligned(lines: Sides<&[&str]>) -> Vec<Sides<Option<usize>>> {
    let bags = lines.map(|lines| Vec::from_iter(lines.iter().map(|line| Bag::of(line))));
    let (olds, news) = (bags.before.len(), bags.after.len());
    let is_reworded = matches!(lines.both(), [[old], [new]] if words_of(old.trim_start()).next() == words_of(new.trim_start()).next());
    let least = if is_reworded { LEAST_LIKENESS_ALONE } else { LEAST_LIKENESS };
    // The best sum of likenesses from each pair of lines on.
    let mut best = vec![vec![0; news + 1]; olds + 1];
    for (old, new) in (0..olds).rev().flat_map(|old| (0..news).rev().map(move |new| (old, new))) {
        let likeness = bags.before[old].likeness(&bags.after[new]);
        let paired = if likeness < least { 0 } else { likeness + best[old + 1][new + 1] };
        best[old][new] = paired.max(best[old + 1][new]).max(best[old][new + 1]);
    }
    let (mut rows, mut old, mut new) = (Vec::new(), 0, 0);
    while old < olds || new < news {
        let is_removed = old < olds && best[old][new] == best[old + 1][new];
        let is_added = !is_removed && best[old][new] == best[old][new + 1];
        rows.push(Sides {
            before: (!is_added).then_some(old),
            after: (!is_removed).then_some(new),
        });
        (old, new) = (old + usize::from(!is_added), new + usize::from(!is_removed));
    }
    rows
}

impl Row {
    fn new(lines: Sides<Option<Range<usize>>>, texts: Sides<&str>) -> Row {
        let mut row = Row { lines, changes: Vec::new() };
        let whole = row.whole();
        let words = texts.zip(whole.clone()).map(|(text, range)| &text[range]);
        if row.lines.clone().transpose().is_none() {
            row.changes.push(whole);
        } else if words.differ() {
            let starts = whole.map(|it| it.start);
            let in_text = |(at, it): (usize, Range<usize>)| at + it.start..at + it.end;
            row.changes
                .extend(changed_words(words).into_iter().map(|it| starts.zip(it).map(in_text)));
        }
        row
    }

    fn mark(&self) -> Mark {
        match (&self.lines.before, &self.lines.after) {
            (None, _) => Mark::Added,
            (_, None) => Mark::Removed,
            _ if self.changes.is_empty() => Mark::Same,
            _ => Mark::Edited,
        }
    }

    /// Spells these parts of the row as a key to compare, in which no value of the sample shows.
    fn masked(&self, parts: &[Sides<Range<usize>>], texts: Sides<&Text>) -> String {
        let parts = parts.iter().flat_map(|part| texts.zip(part.clone()).both());
        let parts = Vec::from_iter(parts.map(|(text, range)| text.masked(range)));
        format!("{:?}\0{}\n", self.mark(), parts.join("\0"))
    }

    fn whole(&self) -> Sides<Range<usize>> {
        self.lines.clone().map(Option::unwrap_or_default)
    }

    fn role(&self, texts: Sides<&Text>) -> Option<String> {
        let Sides { before, after } = texts.zip(self.lines.as_ref());
        let (text, line) = if after.1.is_some() { after } else { before };
        text.role_at(line.as_ref()?.end).map(str::to_owned)
    }

    /// Each change, with the words next to it.
    fn fingerprints(&self, texts: Sides<&Text>) -> Vec<String> {
        let Some(line) = self.lines.after.as_ref().filter(|_| self.lines.before.is_some()) else {
            return vec![self.masked(&self.changes, texts)];
        };
        let print = |(index, change): (usize, &Sides<Range<usize>>)| {
            let start = index.checked_sub(1).map_or(line.start, |it| self.changes[it].after.end);
            let end = self.changes.get(index + 1).map_or(line.end, |it| it.after.start);
            let left = texts.after.masked(start..change.after.start);
            let left = Vec::from_iter(words_of(&left));
            let left = left[left.len().saturating_sub(CONTEXT_WORDS)..].concat();
            let right = texts.after.masked(change.after.end..end);
            let right = String::from_iter(words_of(&right).take(CONTEXT_WORDS));
            [left, self.masked(std::slice::from_ref(change), texts), right].join("\0")
        };
        self.changes.iter().enumerate().map(print).collect()
    }

    fn line(&self, number: usize, texts: Sides<&Text>) -> Line {
        let (line, after) = (self.whole().after, &texts.after.text);
        let (mut pieces, mut done) = (Vec::new(), line.start);
        for change in &self.changes {
            pieces.push((Mark::Same, &after[done..change.after.start]));
            pieces.push((Mark::Removed, &texts.before.text[change.before.clone()]));
            pieces.push((Mark::Added, &after[change.after.clone()]));
            done = change.after.end;
        }
        pieces.push((Mark::Same, &after[done..line.end]));
        let pieces = pieces.into_iter().filter(|(_, text)| !text.is_empty());
        let pieces = pieces.map(|(mark, text)| Piece { mark, text: text.to_owned() }).collect();
        Line { number, mark: self.mark(), pieces }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_spell_both_texts() {
        let mut rng = fastrand::Rng::with_seed(1);
        let words = ["a", "bb", "word", "other", " ", "  ", "\n", "\n", "\r\n", ".", "é", "日本"];
        let mut text = || String::from_iter((0..rng.usize(..40)).map(|_| words[rng.usize(..12)]));
        for _ in 0..2000 {
            let texts = Sides { before: text(), after: text() };
            let plain = texts.as_ref().map(|it| Text::plain(it));
            let rows = rows_of(texts.as_ref().map(String::as_str));
            let lines = Vec::from_iter(rows.iter().map(|row| row.line(0, plain.as_ref())));
            let spelled = Sides { before: Mark::Added, after: Mark::Removed }.map(|absent| {
                let kept = lines.iter().filter(|line| line.mark != absent).map(|line| {
                    let pieces = line.pieces.iter().filter(|it| it.mark != absent);
                    String::from_iter(pieces.map(|it| &*it.text))
                });
                Vec::from_iter(kept).join("\n")
            });
            assert_eq!(spelled, texts);
            assert_eq!(Hunks::default().more(&plain).is_empty(), !texts.differ());
        }
    }
}
