//! The piece of a template that a snippet shows.

use std::ops::Range;

use base::limits::MAX_SNIPPET_CHARS;
use base::source::{Span, without_bom};

use crate::cli::text::harmless;

const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// The line where a span starts, cut to a readable length and safe for a terminal.
pub(super) struct Excerpt {
    pub(super) text: String,
    /// The part of `text` to underline.
    pub(super) marked: Range<usize>,
}

impl Excerpt {
    pub(super) fn new(source: &str, span: Span) -> Excerpt {
        let (before, rest) = source.split_at(source.floor_char_boundary(span.start));
        let (before, is_start_cut) = end_of_line(without_bom(before));
        let (inside, _) = start_of_line(&rest[..rest.floor_char_boundary(span.len())]);
        let (after, is_end_cut) = start_of_line(&rest[inside.len()..]);

        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        let (before, inside) =
            (ellipsis(is_start_cut).to_owned() + &harmless(before), harmless(inside));
        Excerpt {
            marked: before.len()..before.len() + inside.len(),
            text: before + &inside + &harmless(after) + ellipsis(is_end_cut),
        }
    }
}

/// The start of the first line of `text`, and whether that line goes on.
fn start_of_line(text: &str) -> (&str, bool) {
    let line = text.chars().take_while(|character| !LINE_ENDS.contains(character));
    let (kept, rest) = text.split_at(line.take(MAX_SNIPPET_CHARS).map(char::len_utf8).sum());
    (kept, !rest.is_empty() && !rest.starts_with(LINE_ENDS))
}

/// The end of the last line of `text`, and whether that line starts earlier.
fn end_of_line(text: &str) -> (&str, bool) {
    let line = text.chars().rev().take_while(|character| !LINE_ENDS.contains(character));
    let length: usize = line.take(MAX_SNIPPET_CHARS).map(char::len_utf8).sum();
    let (rest, kept) = text.split_at(text.len() - length);
    (kept, !rest.is_empty() && !rest.ends_with(LINE_ENDS))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In both texts, `<` and `>` enclose the span.
    fn check(source: &str, expected: &str) {
        let span = Span::new(source.find('<').unwrap(), source.find('>').unwrap() - 1);
        let Excerpt { mut text, marked } = Excerpt::new(&source.replace(['<', '>'], ""), span);
        text.insert(marked.end, '>');
        text.insert(marked.start, '<');
        assert_eq!(text, expected);
    }

    #[test]
    fn only_the_first_line_is_shown() {
        check("a\r\nb <c> d\r\ne", "b <c> d");
        check("a\rb <c\nd> e", "b <c>");
        check("a\n<>", "<>");
    }

    #[test]
    fn long_lines_are_cut() {
        let (long, kept) = ("é".repeat(1000), "é".repeat(MAX_SNIPPET_CHARS));
        check(&format!("{long}<x>{long}"), &format!("…{kept}<x>{kept}…"));
        check(&format!("<{long}>"), &format!("<{kept}>{kept}…"));
    }

    #[test]
    fn the_mark_survives_replaced_characters() {
        check("\u{feff}\x1b[2J<\u{9b}x>\x07", "␛[2J<�x>␇");
    }
}
