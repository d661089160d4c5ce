//! Tells a placeholder that is shown to the model from one that is meant to be filled.

use base::limits::MAX_FOREIGN_TAG_BYTES;
use base::source::Span;

/// After one of these words, braces most often show the model how to answer.
const INTRODUCTIONS: &[&str] = &[
    "e.g.",
    "example",
    "form:",
    "format",
    "like this",
    "like:",
    "pattern",
    "placeholder",
    "such as",
    "syntax",
    "template",
    "variable",
];

/// Whether the text at `span` is code, a part of a route, or an example. `code` has the spans of code in `text`.
pub fn is_example(text: &str, code: &[Span], span: Span) -> bool {
    let next_code = code.get(code.partition_point(|it| it.end <= span.start));
    let start = text.ceil_char_boundary(span.start.saturating_sub(MAX_FOREIGN_TAG_BYTES));
    let before = &text[start..span.start];
    let paragraph = before.rsplit("\n\n").next().unwrap_or_default().to_lowercase();
    let sentence = paragraph.rsplit(". ").next().filter(|_| !paragraph.contains("e.g. "));
    next_code.is_some_and(|it| it.contains(span.start))
        || before.ends_with(|it: char| it.is_ascii_alphanumeric() || "/\\^_".contains(it))
        || INTRODUCTIONS.iter().any(|word| has_word(sentence.unwrap_or(&paragraph), word))
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| !text[..at].ends_with(char::is_alphabetic))
}
