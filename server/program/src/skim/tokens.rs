//! Splits Go, Rust or TypeScript into words, strings and single marks, some fifty times as fast as a parse.

use base::source::Span;
use memchr::{memchr, memmem};

use crate::code::Language;

/// After one of these words, a slash starts a regular expression.
const BEFORE_PATTERNS: &[&str] = &["await", "case", "in", "of", "return", "typeof", "yield"];

/// A line end is a token, while comments and other white space are left out.
pub(crate) struct Tokens<'t> {
    text: &'t str,
    language: Language,
    at: usize,
    previous: &'t str,
    /// For each open brace, whether it is the `${` of a template literal.
    braces: Vec<bool>,
}

impl<'t> Tokens<'t> {
    pub(crate) fn new(text: &'t str, language: Language) -> Tokens<'t> {
        let at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Tokens { text, language, at, previous: "", braces: Vec::new() }
    }

    /// The length of the comment at the start of `rest`.
    fn comment(&self, rest: &[u8]) -> Option<usize> {
        match rest {
            [b'/', b'/', ..] => Some(memchr(b'\n', rest).unwrap_or(rest.len())),
            [b'/', b'*', ..] if self.language == Language::Rust => Some(nested_comment(rest)),
            [b'/', b'*', ..] => Some(through(rest, 2, b"*/")),
            _ => None,
        }
    }

    /// The length of the token at the start of `rest`.
    fn token(&mut self, rest: &[u8]) -> usize {
        use Language::{Go, Rust, TypeScript};
        match (self.language, rest) {
            (Go, [b'`', ..]) => through(rest, 1, b"`"),
            (TypeScript, [b'`', ..]) => self.template(rest),
            (TypeScript, [b'{', ..]) => {
                self.braces.push(false);
                1
            }
            (TypeScript, [b'}', ..]) if self.braces.pop() == Some(true) => self.template(rest),
            (TypeScript, [b'=', b'>', ..]) => 2,
            (TypeScript, [b'#', name @ ..]) => {
                1 + name.iter().take_while(|it| is_letter(**it)).count()
            }
            (TypeScript, [b'/', ..]) if self.expects_value() => pattern(rest).unwrap_or(1),
            (Rust, [b'"', ..]) => quoted(rest, true).unwrap_or(rest.len()),
            // A lifetime has no closing quote.
            (Rust, [b'\'', letter, next, ..])
                if letter.is_ascii() && is_letter(*letter) && *next != b'\'' =>
            {
                1
            }
            // An apostrophe that is never closed is text in JSX.
            (_, [b'"' | b'\'', ..]) => quoted(rest, false).unwrap_or(1),
            _ => {
                let word = rest.iter().position(|it| !is_letter(*it)).unwrap_or(rest.len());
                let is_raw = self.language == Rust && matches!(&rest[..word], b"r" | b"br" | b"cr");
                is_raw.then(|| raw_string(rest, word)).flatten().unwrap_or(word.max(1))
            }
        }
    }

    /// A template literal as far as its end or its next `${`.
    fn template(&mut self, rest: &[u8]) -> usize {
        let mut at = 1;
        while at < rest.len() {
            match rest[at..] {
                [b'`', ..] => return at + 1,
                [b'$', b'{', ..] => {
                    self.braces.push(true);
                    return at + 2;
                }
                [b'\\', ..] => at += 2,
                _ => at += 1,
            }
        }
        rest.len()
    }

    fn expects_value(&self) -> bool {
        match self.previous.as_bytes() {
            [b')' | b']' | b'}' | b'<'] | [.., b'"' | b'\'' | b'`'] => false,
            [first, ..] if is_letter(*first) => BEFORE_PATTERNS.contains(&self.previous),
            _ => true,
        }
    }
}

impl<'t> Iterator for Tokens<'t> {
    type Item = (&'t str, Span);

    fn next(&mut self) -> Option<(&'t str, Span)> {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            let blanks = rest.iter().position(|it| !matches!(it, b' ' | b'\t' | b'\r'))?;
            let (start, rest) = (self.at + blanks, &rest[blanks..]);
            if let Some(length) = self.comment(rest) {
                self.at = start + length;
                continue;
            }
            self.at = start + self.token(rest);
            let token = &self.text[start..self.at];
            if token != "\n" {
                self.previous = token;
            }
            return Some((token, Span::new(start, self.at)));
        }
    }
}

/// Whether a word may have this byte. All that is not ASCII counts.
pub(crate) fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn through(rest: &[u8], skipped: usize, end: &[u8]) -> usize {
    memmem::find(&rest[skipped..], end).map_or(rest.len(), |at| skipped + at + end.len())
}

fn nested_comment(rest: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < rest.len() {
        (at, depth) = match rest[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

fn quoted(rest: &[u8], may_span_lines: bool) -> Option<usize> {
    let mut at = 1;
    loop {
        match *rest.get(at)? {
            b'\\' => at += if rest[at + 1..].starts_with(b"\r\n") { 3 } else { 2 },
            b'\n' if !may_span_lines => return None,
            byte if byte == rest[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// Rust's `r#"…"#`, of which the first `prefix` bytes are letters.
fn raw_string(rest: &[u8], prefix: usize) -> Option<usize> {
    let fence = rest[prefix..].iter().position(|it| *it != b'#')?;
    let end = [b"\"", &rest[prefix..prefix + fence]].concat();
    (rest[prefix + fence] == b'"').then(|| through(rest, prefix + fence + 1, &end))
}

/// JavaScript's regular expression, without its flags.
fn pattern(rest: &[u8]) -> Option<usize> {
    let (mut at, mut is_in_class) = (1, false);
    loop {
        match *rest.get(at)? {
            b'\n' => return None,
            b'/' if !is_in_class => return Some(at + 1),
            b'\\' => at += 1,
            b'[' => is_in_class = true,
            b']' => is_in_class = false,
            _ => {}
        }
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(language: Language, text: &str, expected: &str) {
        let tokens = Vec::from_iter(Tokens::new(text, language).map(|(token, _)| token));
        assert_eq!(tokens.join("·"), expected);
    }

    #[test]
    fn brackets_in_strings_and_comments_are_no_tokens() {
        check(Language::Go, "a(`}\n`, '{') /* ) */ \"\\\"}\" // }", "a·(·`}\n`·,·'{'·)·\"\\\"}\"");
        check(
            Language::Rust,
            "&'a x r#\"}\"\"# '}' 'é' \"\n}\" r#fn",
            "&·'·a·x·r#\"}\"\"#·'}'·'é'·\"\n}\"·r·#·fn",
        );
        check(Language::TypeScript, "`}${ {a} }\\`{` => x", "`}${·{·a·}·}\\`{`·=>·x");
    }

    #[test]
    fn a_slash_starts_a_pattern_only_where_a_value_may_stand() {
        check(Language::TypeScript, "a / b / (/[/}]\\//g)", "a·/·b·/·(·/[/}]\\//·g·)");
        check(Language::TypeScript, "<p>It's {a}</p>\n", "<·p·>·It·'·s·{·a·}·<·/·p·>·\n");
    }
}
