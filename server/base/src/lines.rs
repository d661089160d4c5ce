//! Converts between byte offsets and lines and columns.

use std::ops::Range;

use ropey::Rope;

/// A text as a rope. As in LSP, a line ends at LF, CRLF or a lone CR, and at nothing else.
///
/// A clone shares its nodes, so an edit copies only the few that it changes.
#[derive(Clone)]
pub struct Lines(Rope);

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

impl Lines {
    pub fn new(text: &str) -> Lines {
        Lines(Rope::from_str(text))
    }

    /// Puts `typed` in place of a range of bytes.
    pub fn replace(&mut self, bytes: Range<usize>, typed: &str) {
        let start = self.0.byte_to_char(bytes.start);
        self.0.remove(start..self.0.byte_to_char(bytes.end));
        self.0.insert(start, typed);
    }

    /// The text in one piece, as parsers and engines need it.
    pub(crate) fn to_text(&self) -> String {
        String::from(&self.0)
    }

    /// The line that holds `offset`, from 0.
    pub fn line_of(&self, offset: usize) -> usize {
        self.0.byte_to_line(offset.min(self.0.len_bytes()))
    }

    pub fn position(&self, offset: usize, columns: Columns) -> Position {
        let character = self.0.byte_to_char(offset.min(self.0.len_bytes()));
        let line = self.0.char_to_line(character);
        let column =
            self.width(character, columns) - self.width(self.0.line_to_char(line), columns);
        Position { line, column }
    }

    /// The offset of `position`. One past the end of its line or of the text is moved back to that end.
    pub fn offset(&self, position: Position, columns: Columns) -> usize {
        let Some(line) = self.0.get_line(position.line) else { return self.0.len_bytes() };
        let ending =
            line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\r' | '\n'));
        let line = line.slice(..line.len_chars() - ending.count());
        let character = match columns {
            Columns::Utf8 => line.byte_to_char(position.column.min(line.len_bytes())),
            Columns::Utf16 => line.utf16_cu_to_char(position.column.min(line.len_utf16_cu())),
            Columns::Chars => position.column.min(line.len_chars()),
        };
        self.0.line_to_byte(position.line) + line.char_to_byte(character)
    }

    /// The width of the text before a character.
    fn width(&self, character: usize, columns: Columns) -> usize {
        match columns {
            Columns::Utf8 => self.0.char_to_byte(character),
            Columns::Utf16 => self.0.char_to_utf16_cu(character),
            Columns::Chars => character,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: usize, column: usize) -> Position {
        Position { line, column }
    }

    /// Another crate could turn on the feature of `ropey` that ends lines at the other characters.
    #[test]
    fn lines_end_only_where_lsp_ends_them() {
        let text = "a\nb\r\nc\rd\u{2028}\u{85}\u{c}e";
        let lines =
            ['a', 'b', 'c', 'd', 'e'].map(|it| Lines::new(text).line_of(text.find(it).unwrap()));
        assert_eq!(lines, [0, 1, 2, 3, 3]);
    }

    #[test]
    fn edited_lines_equal_new_ones() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut lines, mut text) = (Lines::new(""), String::new());
        for _ in 0..2000 {
            let start = rng.usize(..=text.len());
            let replaced = start..rng.usize(start..=text.len().min(start + 3));
            let typed = (0..rng.usize(..6)).map(|_| rng.choice(['a', '\r', '\n']).unwrap());
            let typed = String::from_iter(typed);
            text.replace_range(replaced.clone(), &typed);
            lines.replace(replaced, &typed);
            assert_eq!(lines.to_text(), text);
            assert_eq!(lines.line_of(text.len()), Lines::new(&text).line_of(text.len()));
        }
    }

    #[test]
    fn columns_follow_their_unit() {
        let lines = Lines::new("x\né🙂z");
        for (columns, column) in [(Columns::Utf8, 6), (Columns::Utf16, 3), (Columns::Chars, 2)] {
            assert_eq!(lines.position(8, columns), at(1, column));
            assert_eq!(lines.offset(at(1, column), columns), 8);
        }
    }

    #[test]
    fn long_lines_are_measured_exactly() {
        let text = format!("é\n{}", "aé語🙂".repeat(256));
        let lines = Lines::new(&text);
        type Width = fn(char) -> usize;
        let widths: [(Columns, Width); 3] = [
            (Columns::Utf8, char::len_utf8),
            (Columns::Utf16, char::len_utf16),
            (Columns::Chars, |_| 1),
        ];
        for (columns, width) in widths {
            let mut column = 0;
            for (offset, character) in text.char_indices().skip(2) {
                assert_eq!(lines.position(offset, columns), at(1, column));
                column += width(character);
            }
            assert_eq!(lines.position(text.len(), columns), at(1, column));
        }
    }

    #[test]
    fn impossible_positions_are_moved_back() {
        let lines = Lines::new("🙂\r\nb");
        assert_eq!(lines.offset(at(0, 1), Columns::Utf16), 0);
        assert_eq!(lines.offset(at(0, 99), Columns::Utf16), 4);
        assert_eq!(lines.offset(at(9, 0), Columns::Utf16), 7);
    }
}
