//! Decodes the strings of all four languages, and spells an edit for them.

mod escapes;
mod spelling;

use std::sync::Arc;

use base::source::{Decoded, Source, Span};

use self::spelling::Speller;
use super::Language;

/// A string, or a stretch of one between two interpolations.
pub(crate) struct Literal {
    /// What stands between the quotes.
    pub(crate) content: Span,
    pub(crate) quoting: Quoting,
}

/// One kind of string of one language.
#[derive(Clone, Copy)]
pub(crate) struct Quoting {
    pub(crate) language: Language,
    pub(crate) quote: char,
    /// How many more characters close it: Python's two further quotes, or Rust's `#`s.
    pub(crate) fence: u8,
    /// A backslash stands for itself.
    pub(crate) is_raw: bool,
    /// It has a `b` before it. Its bytes are read as UTF-8.
    pub(crate) is_bytes: bool,
    /// `{{` stands for one brace, as in an f-string.
    pub(crate) has_doubled_braces: bool,
}

impl Literal {
    pub(crate) fn decode(&self, source: &Arc<Source>) -> Decoded {
        let content = source.at(self.content);
        let mut decoded =
            Decoded::new(content.clone(), Arc::new(Speller::new(self.quoting, &content)));
        let mut at = self.content.start;
        for (stretch, meaning) in self.quoting.stretches(content.text()) {
            let written = Span::new(at, at + stretch.len());
            match meaning {
                Some(text) => decoded.escape(written, &text),
                None => decoded.verbatim(written),
            }
            at = written.end;
        }
        decoded
    }

    /// The text alone, which is cheaper.
    pub(crate) fn text(&self, file: &str) -> String {
        self.quoting.text(&file[self.content.range()])
    }
}

impl Quoting {
    /// The language's ordinary string between two of `quote`.
    pub(crate) fn new(language: Language, quote: char) -> Quoting {
        Quoting {
            language,
            quote,
            fence: 0,
            is_raw: false,
            is_bytes: false,
            has_doubled_braces: false,
        }
    }

    fn text(self, content: &str) -> String {
        let mut text = String::with_capacity(content.len());
        for (stretch, meaning) in self.stretches(content) {
            text.push_str(meaning.as_deref().unwrap_or(stretch));
        }
        text
    }

    /// Each stretch of `rest` in turn, with its meaning unless that is the stretch itself.
    fn stretches(self, mut rest: &str) -> impl Iterator<Item = (&str, Option<String>)> {
        std::iter::from_fn(move || {
            let later = rest.as_bytes().get(1..)?;
            let (length, meaning) = match self.escape(rest) {
                Some((length, character)) => (length, Some(String::from_iter(character))),
                None => {
                    let next =
                        later.iter().position(|it| matches!(it, b'\\' | b'\r' | b'{' | b'}'));
                    (next.map_or(rest.len(), |it| it + 1), None)
                }
            };
            let stretch;
            (stretch, rest) = rest.split_at(length);
            Some((stretch, meaning))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(language: Language, written: &str, expected: &str) {
        let quoting = Quoting::new(language, '"');
        let literal = Literal { content: Span::new(0, written.len()), quoting };
        assert_eq!(literal.decode(&Source::new("/a", written)).text, expected);
        assert_eq!(literal.text(written), expected);
    }

    #[test]
    fn each_language_has_its_escapes() {
        check(Language::Python, r"\a\d\xe9\477\N{em dash}\u{41}", "\x07\\déĿ—\\u{41}");
        check(Language::TypeScript, r"\a\U\xe9\477\u{1F600}\ud83d\ude00\$", "aUé'7😀😀$");
        check(Language::Go, r"\a\xc3\251\xe9\U0001F600", "\x07é\u{fffd}😀");
        check(Language::Rust, "a\\\r\n   b\r\n\\01\\u{1_F600}", "ab\n\x001😀");
    }

    #[test]
    fn a_broken_escape_is_text() {
        for language in [Language::Python, Language::TypeScript, Language::Go, Language::Rust] {
            check(language, r"\xé \x+1 \u{ \", r"\xé \x+1 \u{ \");
        }
    }
}
