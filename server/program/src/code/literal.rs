//! Decodes the strings of all four languages, and spells an edit for them.

use std::sync::Arc;

use base::source::{Decoded, Edit, Source, Span, Spelling};

/// A string, or a stretch of one between two interpolations.
pub(crate) struct Literal {
    /// What stands between the quotes.
    pub(crate) content: Span,
    pub(crate) escapes: Escapes,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Escapes {
    pub(crate) has_backslashes: bool,
    /// An unknown escape such as `\d` keeps its backslash, as in Python.
    pub(crate) keeps_unknown: bool,
    /// A backslash at the end of a line also takes the next line's indent, as in Rust.
    pub(crate) swallows_indent: bool,
    /// `{{` stands for one brace, as in an f-string.
    pub(crate) has_doubled_braces: bool,
}

impl Literal {
    pub(crate) fn decode(&self, source: &Arc<Source>) -> Decoded {
        let mut decoded = Decoded::new(source.at(self.content), Arc::new(self.escapes));
        self.read(source.text(), |written, meaning| match meaning {
            Some(text) => decoded.escape(written, text),
            None => decoded.verbatim(written),
        });
        decoded
    }

    /// The text alone, which is cheaper.
    pub(crate) fn text(&self, file: &str) -> String {
        let mut text = String::with_capacity(self.content.len());
        self.read(file, |written, meaning| {
            text.push_str(meaning.unwrap_or(&file[written.range()]))
        });
        text
    }

    /// Gives each stretch in turn, with its meaning unless that is the stretch itself.
    fn read(&self, file: &str, mut take: impl FnMut(Span, Option<&str>)) {
        let (mut at, end) = (self.content.start, self.content.end);
        while at < end {
            let rest = &file[at..end];
            let (length, meaning) = match self.escapes.read(rest) {
                Some((length, character)) => (length, Some(String::from_iter(character))),
                None => {
                    let mut later = rest.char_indices().skip(1);
                    let next = later.find(|(_, it)| matches!(it, '\\' | '\r' | '{' | '}'));
                    (next.map_or(rest.len(), |(offset, _)| offset), None)
                }
            };
            take(Span::new(at, at + length), meaning.as_deref());
            at += length;
        }
    }
}

impl Escapes {
    pub(crate) const RAW: Escapes = Escapes {
        has_backslashes: false,
        keeps_unknown: false,
        swallows_indent: false,
        has_doubled_braces: false,
    };
    pub(crate) const USUAL: Escapes = Escapes { has_backslashes: true, ..Escapes::RAW };

    /// The length of the escape at the start of `text`, and the character that it stands for.
    fn read(self, text: &str) -> Option<(usize, Option<char>)> {
        match text.as_bytes() {
            // Each of the languages reads a file's CRLF as one line feed.
            [b'\r', b'\n', ..] => Some((2, Some('\n'))),
            [b'{', b'{', ..] if self.has_doubled_braces => Some((2, Some('{'))),
            [b'}', b'}', ..] if self.has_doubled_braces => Some((2, Some('}'))),
            [b'\\', ..] if self.has_backslashes => {
                self.after_backslash(&text[1..]).map(|(length, meaning)| (length + 1, meaning))
            }
            _ => None,
        }
    }

    fn after_backslash(self, text: &str) -> Option<(usize, Option<char>)> {
        let first = text.chars().next()?;
        let number = |skip: usize, digits: usize, radix: u32, length: usize| {
            let code = u32::from_str_radix(text.get(skip..skip + digits)?, radix).ok()?;
            Some((length, Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))))
        };
        let simple = match first {
            '\n' | '\r' if self.swallows_indent => {
                return Some((text.len() - text.trim_ascii_start().len(), None));
            }
            '\n' | '\r' => return Some((if text.starts_with("\r\n") { 2 } else { 1 }, None)),
            'x' => return number(1, 2, 16, 3),
            'u' if text.starts_with("u{") => {
                let close = text.bytes().take(12).position(|byte| byte == b'}')?;
                return number(2, close - 2, 16, close + 1);
            }
            'u' => return surrogate_pair(text).or_else(|| number(1, 4, 16, 5)),
            'U' => return number(1, 8, 16, 9),
            '0'..='7' => {
                let digits =
                    text.bytes().take(3).take_while(|it| matches!(it, b'0'..=b'7')).count();
                return number(0, digits, 8, digits);
            }
            'a' => '\x07',
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            '\\' | '\'' | '"' => first,
            _ if self.keeps_unknown => return None,
            _ => first,
        };
        Some((first.len_utf8(), Some(simple)))
    }
}

/// Reads `ud83d\ude00`, in which JavaScript spells one character as two.
fn surrogate_pair(text: &str) -> Option<(usize, Option<char>)> {
    let unit = |digits: &str| u16::from_str_radix(digits, 16).ok();
    let units = [unit(text.get(1..5)?)?, unit(text.get(5..11)?.strip_prefix("\\u")?)?];
    let character = char::decode_utf16(units).next()?.ok().filter(|it| it.len_utf16() == 2)?;
    Some((11, Some(character)))
}

impl Spelling for Escapes {
    /// Only text that means itself in every kind of string is written, so no edit can end one.
    fn spell(&self, _: &str, edit: &Edit) -> Option<String> {
        let text = &edit.text;
        if text.contains(['"', '\'', '`', '\\', '\n', '\r', '$']) {
            return None;
        }
        Some(match self.has_doubled_braces {
            true => text.replace('{', "{{").replace('}', "}}"),
            false => text.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(written: &str, escapes: Escapes) -> Decoded {
        let literal = Literal { content: Span::new(0, written.len()), escapes };
        let decoded = literal.decode(&Source::new("/a", written));
        assert_eq!(decoded.text, literal.text(written));
        decoded
    }

    #[test]
    fn each_language_has_its_escapes() {
        let python = Escapes { keeps_unknown: true, ..Escapes::USUAL };
        assert_eq!(decode(r"a\n\d\x41\u00e9\101\\", python).text, "a\n\\dAéA\\");
        assert_eq!(decode(r"\d\u{1F600}\ud83d\ude00\$", Escapes::USUAL).text, "d😀😀$");
        let rust = Escapes { swallows_indent: true, ..Escapes::USUAL };
        assert_eq!(decode("a\\\r\n   b\r\n", rust).text, "ab\n");
        let formatted = Escapes { has_doubled_braces: true, ..Escapes::RAW };
        assert_eq!(decode(r"{{{{é}}}}\n", formatted).text, r"{{é}}\n");
    }

    #[test]
    fn a_broken_escape_is_text() {
        assert_eq!(decode(r"\xé \u{ \", Escapes::USUAL).text, r"\xé \u{ \");
    }

    #[test]
    fn places_lead_through_escapes() {
        let decoded = decode(r"\t\u00e9 name", Escapes::USUAL);
        let start = decoded.text.find("name").unwrap();
        assert_eq!(decoded.map.locate(Span::new(start, start + 4)).text(), "name");
    }
}
