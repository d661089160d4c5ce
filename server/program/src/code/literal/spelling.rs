//! Writes text so that one kind of string says it.

use base::source::{Edit, Location, Spelling};

use super::Quoting;
use crate::code::Language::{Go, Python, Rust, TypeScript};

pub(super) struct Speller {
    quoting: Quoting,
    content: Location,
}

impl Speller {
    pub(super) fn new(quoting: Quoting, content: &Location) -> Speller {
        Speller { quoting, content: content.clone() }
    }

    /// Whether `content` neither ends the string early nor starts an interpolation.
    fn encloses(&self, content: &str) -> bool {
        let Quoting { language, quote, is_raw, is_bytes, has_doubled_braces, .. } = self.quoting;
        let closer = self.quoting.closer();
        // An interpolation may follow in place of the closing quotes.
        let is_last = self.content.source.text()[self.content.span.end..].starts_with(&closer);
        let closed = if is_last { format!("{content}{closer}") } else { content.to_owned() };
        let mut at = 0;
        while let Some(first) = content[at..].chars().next() {
            let (rest, next) = (&content[at..], content[at..].chars().nth(1));
            at += match first {
                '\r' if language == Go => 1,
                '\n' | '\r' if !self.quoting.spans_lines() => return false,
                _ if let Some((length, _)) = self.quoting.escape(rest) => length,
                '\\' if !is_raw && language != Python => return false,
                // Even in a raw string of these languages, a backslash keeps a quote from closing it.
                '\\' if matches!(language, Python | TypeScript) => match next {
                    None => return false,
                    Some('{' | '}') => 1,
                    Some('\r') if rest[1..].starts_with("\r\n") => 3,
                    Some(next) => 1 + next.len_utf8(),
                },
                '{' | '}' if has_doubled_braces => return false,
                '$' if language == TypeScript && quote == '`' && next == Some('{') => return false,
                _ if closed[at..].starts_with(&closer) => return false,
                _ => first.len_utf8(),
            };
        }
        !content.contains('\0') && (!is_bytes || content.is_ascii())
    }
}

impl Spelling for Speller {
    fn spell(&self, decoded: &str, Edit { span, text }: &Edit) -> Option<String> {
        let Quoting { language, quote, fence, is_raw, is_bytes, has_doubled_braces } = self.quoting;
        if quote == '\'' && language == Rust {
            return None;
        }
        // A string that has its line ends as escapes keeps to that.
        let breaks_lines =
            is_raw || self.quoting.spans_lines() && self.content.text().contains('\n');
        // Rust skips the white space after a backslash at the end of a line.
        let is_after_continuation = language == Rust
            && span.start == 0
            && ["\\\n", "\\\r"].iter().any(|it| self.content.text().starts_with(it));
        let mut written = String::new();
        for (offset, character) in text.char_indices() {
            let next = text[offset..].chars().chain(decoded[span.end..].chars()).nth(1);
            match character {
                '{' | '}' if has_doubled_braces => written.extend([character; 2]),
                ' ' | '\n' if !is_raw && is_after_continuation && offset == 0 => {
                    written.push_str(if character == ' ' { "\\x20" } else { "\\n" });
                }
                '\n' if breaks_lines => written.push_str(self.content.source.newline()),
                _ if is_raw => written.push(character),
                '\n' => written.push_str("\\n"),
                '\r' => written.push_str("\\r"),
                '\t' => written.push_str("\\t"),
                '\\' => written.push_str("\\\\"),
                '$' if quote == '`' && next == Some('{') => written.push_str("\\$"),
                _ if character == quote && (fence == 0 || next.is_none_or(|it| it == quote)) => {
                    written.extend(['\\', quote]);
                }
                _ if character.is_ascii_control() || is_bytes && !character.is_ascii() => {
                    written.extend(character.to_string().bytes().map(|it| format!("\\x{it:02x}")));
                }
                _ => written.push(character),
            }
        }
        Some(written)
    }

    fn says(&self, content: &str, text: &str) -> bool {
        self.encloses(content) && self.quoting.text(content) == text
    }
}

impl Quoting {
    fn closer(self) -> String {
        let fence = if self.language == Rust { '#' } else { self.quote };
        std::iter::once(self.quote).chain(std::iter::repeat_n(fence, self.fence.into())).collect()
    }

    fn spans_lines(self) -> bool {
        match self.language {
            Python => self.fence > 0,
            TypeScript | Go => self.quote == '`',
            Rust => true,
        }
    }
}
