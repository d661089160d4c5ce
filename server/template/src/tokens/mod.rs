//! Counts tokens as OpenAI's `o200k_base` does. For other models that is an estimate.

mod encoding;

use std::fmt;

use base::limits::MAX_TOKENIZED_BYTES;

use crate::label;

/// Says what a count means, wherever there is room for it.
pub const TOKENIZER_NOTE: &str =
    "Counted with o200k_base, so an estimate for models with another tokenizer.";

/// Prints as `≈ 1,234 tokens`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tokens(pub usize);

impl Tokens {
    /// Labels count as nothing.
    pub fn of(text: &str) -> Tokens {
        Tokens::of_part(text, text.len())
    }

    /// Counts one of several texts that have `total` bytes together. They share the limit of one count.
    pub fn of_part(text: &str, total: usize) -> Tokens {
        let counted = &text[..text.floor_char_boundary(bytes_to_count(text.len(), total))];
        Tokens::scaled(counted, text.len())
    }

    /// Estimates the tokens in a text of `length` bytes that starts with `counted`.
    pub fn scaled(counted: &str, length: usize) -> Tokens {
        let count: usize = label::texts_between(counted).map(encoding::count).sum();
        Tokens((count * length).checked_div(counted.len()).unwrap_or(0))
    }
}

/// The share of a text of `length` bytes, among texts of `total` bytes.
pub(crate) fn bytes_to_count(length: usize, total: usize) -> usize {
    const FEWEST: usize = 16;
    if total <= MAX_TOKENIZED_BYTES {
        length
    } else {
        (length * MAX_TOKENIZED_BYTES / total).max(FEWEST)
    }
}

impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "≈ {} token{}", with_commas(self.0), if self.0 == 1 { "" } else { "s" })
    }
}

pub fn with_commas(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_prints_with_commas() {
        assert_eq!(Tokens(1_002_003).to_string(), "≈ 1,002,003 tokens");
    }

    #[test]
    fn a_long_run_of_spaces_is_counted() {
        assert!(Tokens::of(&" ".repeat(100_000)) > Tokens(100));
        assert_eq!(Tokens::of(""), Tokens(0));
    }
}
