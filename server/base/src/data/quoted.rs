//! Decodes a string of JSON or TOML that its parser has accepted, and spells an edit for it.

use std::sync::Arc;

use toml::de::DeValue;

use crate::source::{Decoded, Edit, Location, Span, Spelling};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quotes {
    Json,
    /// `"`
    Basic,
    /// `"""`
    MultiLineBasic,
    /// `'`
    Literal,
    /// `'''`
    MultiLineLiteral,
}

impl Quotes {
    pub(super) fn of_toml(written: &str) -> Quotes {
        [Quotes::MultiLineBasic, Quotes::MultiLineLiteral, Quotes::Literal]
            .into_iter()
            .find(|it| written.starts_with(it.mark()))
            .unwrap_or(Quotes::Basic)
    }

    /// `written` has the quotes too.
    pub(super) fn decode(self, written: &Location) -> Decoded {
        let (inner, start) = (self.content(written.text()), written.span.start);
        let content = written.source.at(Span::new(start + inner.start, start + inner.end));
        let opening = written.text()[..inner.start].to_owned();
        let spelling = Quoted { quotes: self, opening, newline: written.source.newline() };
        let mut decoded = Decoded::new(content.clone(), Arc::new(spelling));
        let mut at = content.span.start;
        for (stretch, meaning) in self.stretches(content.text()) {
            let span = Span::new(at, at + stretch.len());
            match meaning {
                Some(text) => decoded.escape(span, &text),
                None => decoded.verbatim(span),
            }
            at = span.end;
        }
        decoded
    }

    /// Parsers differ on CRLF in a string. This reads it as a line feed, as Python's does.
    pub(super) fn text(self, written: &str) -> String {
        let stretches = self.stretches(&written[self.content(written).range()]);
        stretches.map(|(stretch, meaning)| meaning.unwrap_or_else(|| stretch.to_owned())).collect()
    }

    fn mark(self) -> &'static str {
        match self {
            Quotes::Json | Quotes::Basic => "\"",
            Quotes::MultiLineBasic => "\"\"\"",
            Quotes::Literal => "'",
            Quotes::MultiLineLiteral => "'''",
        }
    }

    fn has_escapes(self) -> bool {
        self.mark().starts_with('"')
    }

    fn is_multi_line(self) -> bool {
        self.mark().len() > 1
    }

    /// A line end right after the opening quotes is no part of the text.
    fn content(self, written: &str) -> Span {
        let mark = self.mark().len();
        let line_end = ["\n", "\r\n"].into_iter().find(|it| written[mark..].starts_with(it));
        let skipped = line_end.filter(|_| self.is_multi_line()).map_or(0, str::len);
        Span::new(mark + skipped, written.len() - mark)
    }

    /// Each stretch of `rest` in turn, with its meaning unless that is the stretch itself.
    fn stretches(self, mut rest: &str) -> impl Iterator<Item = (&str, Option<String>)> {
        std::iter::from_fn(move || {
            let (length, meaning) = match rest.as_bytes() {
                [] => return None,
                [b'\r', b'\n', ..] if self.is_multi_line() => (2, Some("\n".to_owned())),
                [b'\\', _, ..] if self.has_escapes() => {
                    let (length, meaning) = escape(rest);
                    (length, Some(String::from_iter(meaning)))
                }
                [_, later @ ..] => {
                    (memchr::memchr2(b'\\', b'\r', later).map_or(rest.len(), |it| it + 1), None)
                }
            };
            let stretch;
            (stretch, rest) = rest.split_at(length);
            Some((stretch, meaning))
        })
    }
}

/// The length and the meaning of the escape that `text` starts with. The two formats agree on the
/// escapes that both have.
fn escape(text: &str) -> (usize, Option<char>) {
    let number = |start, digits| u32::from_str_radix(text.get(start..start + digits)?, 16).ok();
    let code = |digits| match number(2, digits) {
        Some(code) => (2 + digits, char::from_u32(code).or(Some(char::REPLACEMENT_CHARACTER))),
        None => (2, None),
    };
    let character = match text[1..].chars().next().unwrap_or_default() {
        ' ' | '\t' | '\r' | '\n' => return (text.len() - text[1..].trim_ascii_start().len(), None),
        'x' => return code(2),
        'U' => return code(8),
        'u' => match (number(2, 4), text.get(6..8), number(8, 4)) {
            (Some(high @ 0xd800..0xdc00), Some("\\u"), Some(low @ 0xdc00..0xe000)) => {
                return (12, char::from_u32(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00)));
            }
            _ => return code(4),
        },
        'b' => '\x08',
        'e' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        other => return (1 + other.len_utf8(), Some(other)),
    };
    (2, Some(character))
}

/// `text` with the escapes that JSON, YAML and TOML share.
pub(super) fn escaped(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '"' | '\\' => written.extend(['\\', character]),
            '\n' => written.push_str("\\n"),
            '\r' => written.push_str("\\r"),
            '\t' => written.push_str("\\t"),
            '\0'..' ' | '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' => {
                written.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => written.push(character),
        }
    }
    written
}

struct Quoted {
    quotes: Quotes,
    /// The opening quotes, with the line end that is skipped after them.
    opening: String,
    newline: &'static str,
}

impl Spelling for Quoted {
    fn spell(&self, _: &str, Edit { span, text }: &Edit) -> Option<String> {
        Some(match self.quotes {
            Quotes::MultiLineBasic if span.start > 0 => {
                text.split('\n').map(escaped).collect::<Vec<_>>().join(self.newline)
            }
            // The string may start with a backslash that skips the blanks after it.
            Quotes::MultiLineBasic if let Some(rest) = text.strip_prefix(' ') => {
                format!("\\u0020{}", escaped(rest))
            }
            Quotes::Json | Quotes::Basic | Quotes::MultiLineBasic => escaped(text),
            Quotes::Literal | Quotes::MultiLineLiteral => text.replace('\n', self.newline),
        })
    }

    fn says(&self, content: &str, text: &str) -> bool {
        let written = format!("{}{content}{}", self.opening, self.quotes.mark());
        let is_one_string = self.quotes == Quotes::Json
            || Quotes::of_toml(&written) == self.quotes
                && DeValue::parse(&written).is_ok_and(|it| it.span().len() == written.len());
        is_one_string && self.quotes.text(&written) == text
    }
}
