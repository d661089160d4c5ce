//! Converts between byte offsets and lines and columns.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A long line is measured from marks this many bytes apart, not from its start.
const MARK_DISTANCE: usize = 256;

/// The lines of a text. As in LSP, a line ends at LF, CRLF or a lone CR, and at nothing else.
pub struct LineIndex {
    text: Arc<String>,
    starts: Vec<usize>,
    /// For each kind of column, the width of the text up to each mark.
    marks: [OnceLock<Vec<usize>>; 3],
}

/// A line and a column, both from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Columns {
    Utf8,
    Utf16,
    Chars,
}

impl Columns {
    fn width(self, character: char) -> usize {
        match self {
            Columns::Utf8 => character.len_utf8(),
            Columns::Utf16 => character.len_utf16(),
            Columns::Chars => 1,
        }
    }

    /// The width of the characters that start in `bytes`, which may be cut anywhere.
    fn width_of_bytes(self, bytes: &[u8]) -> usize {
        let width = |&byte: &u8| match (self, byte) {
            (Columns::Utf8, _) => 1,
            (_, 0x80..0xC0) => 0,
            (Columns::Utf16, 0xF0..) => 2,
            _ => 1,
        };
        bytes.iter().map(width).sum()
    }
}

impl LineIndex {
    pub(crate) fn new(text: Arc<String>) -> LineIndex {
        let starts = std::iter::once(0).chain(starts_after(&text, 0..text.len())).collect();
        LineIndex { text, starts, marks: Default::default() }
    }

    /// The index of `text`, which is this one's text with something else at `replaced`.
    pub(crate) fn edited(&self, replaced: Range<usize>, text: Arc<String>) -> LineIndex {
        let moved = |offset: usize| offset + text.len() - self.text.len();
        // A CR before the edit may gain or lose its LF.
        let first = replaced.start.saturating_sub(1);
        let mut starts = self.starts[..=self.line_of(first)].to_vec();
        starts.extend(starts_after(&text, first..moved(replaced.end)));
        starts.extend(self.starts[self.line_of(replaced.end) + 1..].iter().map(|&it| moved(it)));
        LineIndex { text, starts, marks: Default::default() }
    }

    /// The line that holds `offset`, from 0.
    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    pub fn position(&self, offset: usize, columns: Columns) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_of(offset);
        let start = self.starts[line];
        let column = if offset - start <= MARK_DISTANCE {
            columns.width_of_bytes(&self.text.as_bytes()[start..offset])
        } else {
            self.width_up_to(offset, columns) - self.width_up_to(start, columns)
        };
        Position { line, column }
    }

    fn width_up_to(&self, offset: usize, columns: Columns) -> usize {
        let bytes = self.text.as_bytes();
        let marks = self.marks[columns as usize].get_or_init(|| {
            let mut marks = vec![0];
            for (index, chunk) in bytes.chunks(MARK_DISTANCE).enumerate() {
                marks.push(marks[index] + columns.width_of_bytes(chunk));
            }
            marks
        });
        let mark = offset / MARK_DISTANCE;
        marks[mark] + columns.width_of_bytes(&bytes[mark * MARK_DISTANCE..offset])
    }

    /// The offset of `position`. One past the end of its line or of the text is moved back to that end.
    pub fn offset(&self, position: Position, columns: Columns) -> usize {
        let Some(&start) = self.starts.get(position.line) else {
            return self.text.len();
        };
        let end = self.starts.get(position.line + 1).copied().unwrap_or(self.text.len());
        let line = self.text[start..end].trim_end_matches(['\r', '\n']);
        let mut column = 0;
        let reached = line.char_indices().find(|&(_, character)| {
            column += columns.width(character);
            column > position.column
        });
        start + reached.map_or(line.len(), |(at, _)| at)
    }
}

/// The starts of the lines that follow the line ends in `range`.
fn starts_after(text: &str, range: Range<usize>) -> impl Iterator<Item = usize> {
    let (bytes, start) = (text.as_bytes(), range.start);
    let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[range]).map(move |at| start + at);
    ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn index_of(text: &str) -> LineIndex {
        LineIndex::new(text.to_owned().into())
    }

    fn at(line: usize, column: usize) -> Position {
        Position { line, column }
    }

    #[test]
    fn lines_end_only_where_lsp_ends_them() {
        let text = "a\nb\r\nc\rd\u{2028}\u{85}\u{c}e";
        let index = index_of(text);
        let lines =
            ['a', 'b', 'c', 'd', 'e'].map(|letter| index.line_of(text.find(letter).unwrap()));
        assert_eq!(lines, [0, 1, 2, 3, 3]);
    }

    #[test]
    fn an_edited_index_equals_a_new_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut index = index_of("");
        for _ in 0..2000 {
            let mut text = index.text.to_string();
            let start = rng.usize(..=text.len());
            let replaced = start..rng.usize(start..=text.len().min(start + 3));
            let typed = (0..rng.usize(..4)).map(|_| rng.choice(['a', '\r', '\n']).unwrap());
            text.replace_range(replaced.clone(), &String::from_iter(typed));
            index = index.edited(replaced, text.clone().into());
            assert_eq!(index.starts, index_of(&text).starts);
        }
    }

    #[test]
    fn columns_follow_their_unit() {
        let index = index_of("x\né🙂z");
        for (columns, column) in [(Columns::Utf8, 6), (Columns::Utf16, 3), (Columns::Chars, 2)] {
            assert_eq!(index.position(8, columns), at(1, column));
            assert_eq!(index.offset(at(1, column), columns), 8);
        }
    }

    #[test]
    fn long_lines_are_measured_exactly() {
        let text = format!("é\n{}", "aé語🙂".repeat(MARK_DISTANCE));
        let index = index_of(&text);
        for columns in [Columns::Utf8, Columns::Utf16, Columns::Chars] {
            let mut column = 0;
            for (offset, character) in text.char_indices().skip(2) {
                assert_eq!(index.position(offset, columns), at(1, column));
                column += columns.width(character);
            }
            assert_eq!(index.position(text.len(), columns), at(1, column));
        }
    }

    #[test]
    fn impossible_positions_are_moved_back() {
        let index = index_of("🙂\r\nb");
        assert_eq!(index.offset(at(0, 1), Columns::Utf16), 0);
        assert_eq!(index.offset(at(0, 99), Columns::Utf16), 4);
        assert_eq!(index.offset(at(9, 0), Columns::Utf16), 7);
    }
}
