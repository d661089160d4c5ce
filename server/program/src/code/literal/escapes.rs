//! What each language makes of a backslash or a carriage return in a string.

use super::Quoting;
use crate::code::Language::{Go, Python, Rust, TypeScript};

/// The longest text between the braces of `\N{…}` or `\u{…}` that is looked at.
const BRACED_BYTES: usize = 100;

/// The length of an escape, and the character that it stands for, if any.
type Escape = (usize, Option<char>);

/// What an escape with digits gives. It may take several to make a character.
#[derive(Clone, Copy)]
enum Unit {
    Byte(u8),
    Code(u32),
}

impl Quoting {
    /// The escape at the start of `text`. One that the language refuses is none.
    pub(super) fn escape(self, text: &str) -> Option<Escape> {
        match text.as_bytes() {
            [b'\r', ..] if self.language == Go => self.is_raw.then_some((1, None)),
            [b'\r', b'\n', ..] => Some((2, Some('\n'))),
            [b'\r', ..] => Some((1, Some('\n'))),
            [b'{', b'{', ..] if self.has_doubled_braces => Some((2, Some('{'))),
            [b'}', b'}', ..] if self.has_doubled_braces => Some((2, Some('}'))),
            [b'\\', ..] if !self.is_raw => self.numeric(text).or_else(|| self.named(text)),
            _ => None,
        }
    }

    fn named(self, text: &str) -> Option<Escape> {
        let first = text[1..].chars().next()?;
        let character = match (first, self.language) {
            ('\n' | '\r', Rust) => {
                let rest = text[1..].trim_start_matches([' ', '\t', '\n', '\r']);
                return Some((text.len() - rest.len(), None));
            }
            ('\r', _) if text[1..].starts_with("\r\n") => return Some((3, None)),
            ('\n' | '\r', _) | ('\u{2028}' | '\u{2029}', TypeScript) => {
                return Some((1 + first.len_utf8(), None));
            }
            ('N', Python) if !self.is_bytes => {
                let name = braced(&text[2..])?;
                return Some((name.len() + 4, Some(unicode_names2::character(name)?)));
            }
            ('\\' | '\'' | '"', _) => first,
            ('n', _) => '\n',
            ('r', _) => '\r',
            ('t', _) => '\t',
            ('0', Rust) => '\0',
            ('a', Python | Go) => '\x07',
            (_, Rust) | ('x' | 'u', _) => return None,
            ('b', _) => '\x08',
            ('f', _) => '\x0c',
            ('v', _) => '\x0b',
            (_, TypeScript) => first,
            (_, Python | Go) => return None,
        };
        Some((1 + first.len_utf8(), Some(character)))
    }

    /// What is no character, such as half a surrogate pair, becomes U+FFFD.
    fn numeric(self, text: &str) -> Option<Escape> {
        let (length, unit) = self.unit(text)?;
        let whole = match unit {
            Unit::Byte(_) => self.utf8(text),
            Unit::Code(high @ 0xd800..0xdc00) if self.language == TypeScript => {
                match self.unit(&text[length..]) {
                    Some((more, Unit::Code(low @ 0xdc00..0xe000))) => {
                        let code = 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
                        char::from_u32(code).map(|it| (length + more, it))
                    }
                    _ => None,
                }
            }
            Unit::Code(code) => char::from_u32(code).map(|it| (length, it)),
        };
        let (length, character) = whole.unwrap_or((length, char::REPLACEMENT_CHARACTER));
        Some((length, Some(character)))
    }

    /// The character that the escaped bytes at the start of `text` spell.
    fn utf8(self, text: &str) -> Option<(usize, char)> {
        let (mut bytes, mut length) = (Vec::new(), 0);
        while let (..4, Some((more, Unit::Byte(byte)))) = (bytes.len(), self.unit(&text[length..]))
        {
            bytes.push(byte);
            length += more;
            if let Ok(character) = str::from_utf8(&bytes) {
                return Some((length, character.chars().next()?));
            }
        }
        None
    }

    fn unit(self, text: &str) -> Option<(usize, Unit)> {
        let rest = text.strip_prefix('\\')?;
        let hex = |digits: usize| Some((2 + digits, number(rest.get(1..=digits)?, 16)?));
        let code = |(length, code)| (length, Unit::Code(code));
        let counts_bytes = self.is_bytes || matches!(self.language, Go | Rust);
        let small = |(length, code): (usize, u32)| {
            (length, if counts_bytes { Unit::Byte(code as u8) } else { Unit::Code(code) })
        };
        match (rest.as_bytes(), self.language) {
            ([b'x', ..], _) => hex(2).map(small),
            ([b'u' | b'U', ..], _) if self.is_bytes => None,
            ([b'u', b'{', ..], TypeScript | Rust) => {
                let digits = braced(&rest[1..])?;
                Some(code((digits.len() + 4, number(&digits.replace('_', ""), 16)?)))
            }
            ([b'u', ..], Python | TypeScript | Go) => hex(4).map(code),
            ([b'U', ..], Python | Go) => hex(8).map(code),
            ([first @ b'0'..=b'7', ..], Python | TypeScript | Go) => {
                // JavaScript stops before a digit that would lead past 255.
                let most = if self.language == TypeScript && *first > b'3' { 2 } else { 3 };
                let digits =
                    rest.bytes().take(most).take_while(|it| matches!(it, b'0'..=b'7')).count();
                Some(small((1 + digits, number(&rest[..digits], 8)?)))
            }
            _ => None,
        }
    }
}

/// What stands between the braces that `text` starts with.
fn braced(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('{')?;
    Some(&inside[..inside.bytes().take(BRACED_BYTES).position(|it| it == b'}')?])
}

fn number(digits: &str, radix: u32) -> Option<u32> {
    u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}
