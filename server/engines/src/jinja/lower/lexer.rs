//! Splits the content of a tag. The grammar's tokens are coarser, which keeps its trees small.

use base::source::Span;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::tags::Tag;
use super::{Input, nunjucks};

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    pub(super) span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Keywords too: Jinja reserves no word.
    Name,
    Int,
    Float,
    String,
    Pattern,
    /// It has no closing quote, and stops at the first white space.
    OpenString,
    /// An operator, a bracket, or a character that Jinja does not know.
    Mark,
    /// Follows the last token. It is empty.
    End,
}

/// Python's white space.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

/// Puts the tokens of `tag` in `tokens`, and then an end.
pub(super) fn split<'a>(input: Input<'a>, tag: &Tag, tokens: &mut Vec<Token<'a>>) {
    let (text, is_nunjucks) = (input.text, input.syntax.is_nunjucks());
    tokens.clear();
    let content = tag.content;
    let mut end = content.start;
    loop {
        let rest = text[end..content.end].trim_start_matches(is_space);
        let Some(first) = rest.chars().next() else { break };
        let start = content.end - rest.len();
        let (kind, length) = match first {
            '0'..='9' => number(rest.as_bytes(), text[..start].ends_with('.')),
            '"' | '\'' => string(rest, tag.has_closer),
            'r' if is_nunjucks && let Some(length) = nunjucks::pattern_length(rest) => {
                (Kind::Pattern, length)
            }
            '=' | '!' if is_nunjucks && rest[1..].starts_with("==") => (Kind::Mark, 3),
            _ if first == '_'
                || is_xid_start(first)
                || is_nunjucks && matches!(first, '$' | '@') =>
            {
                let is_letter =
                    |c: char| is_xid_continue(c) || is_nunjucks && matches!(c, '$' | '@');
                (Kind::Name, rest.find(|c| !is_letter(c)).unwrap_or(rest.len()))
            }
            _ => match rest.get(..2) {
                Some("==" | "!=" | "<=" | ">=" | "//" | "**" | "&&" | "||") => (Kind::Mark, 2),
                _ => (Kind::Mark, first.len_utf8()),
            },
        };
        end = start + length;
        tokens.push(Token { kind, text: &rest[..length], span: Span::new(start, end) });
        if kind == Kind::OpenString {
            break;
        }
    }
    tokens.push(Token { kind: Kind::End, text: "", span: Span::empty(end) });
}

fn string(text: &str, has_closer: bool) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        if byte == bytes[0] {
            // A half-typed tag takes in prose, where a quote before a word ends no string.
            if !has_closer && text[at + 1..].starts_with(char::is_alphanumeric) {
                break;
            }
            return (Kind::String, at + 1);
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    (Kind::OpenString, text.find(is_space).unwrap_or(text.len()))
}

/// After a dot there is no float, so that `a.0.1` is two indexes.
fn number(text: &[u8], follows_dot: bool) -> (Kind, usize) {
    let decimals = |start: usize| match text.get(start) {
        Some(b'0'..=b'9') => Some(digits(text, start, 10)),
        _ => None,
    };
    let whole = digits(text, 0, 10);
    let mut end = whole;
    if text.get(end) == Some(&b'.') {
        end = decimals(end + 1).unwrap_or(end);
    }
    if matches!(text.get(end), Some(b'e' | b'E')) {
        let sign = usize::from(matches!(text.get(end + 1), Some(b'+' | b'-')));
        end = decimals(end + 1 + sign).unwrap_or(end);
    }
    if end > whole && !follows_dot {
        return (Kind::Float, end);
    }
    let prefixed = radix(text).map(|radix| digits(text, 2, radix)).filter(|&end| end > 2);
    // A decimal number that starts with a zero has only zeros. The rest is an error either way.
    let is_padded = text[0] == b'0' && text[..whole].iter().any(|it| !b"0_".contains(it));
    match prefixed {
        Some(end) => (Kind::Int, end),
        None if is_padded => (Kind::Mark, whole),
        None => (Kind::Int, whole),
    }
}

/// The base that a prefix such as `0x` names.
pub(super) fn radix(number: &[u8]) -> Option<u32> {
    match number {
        [b'0', b'b' | b'B', ..] => Some(2),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'x' | b'X', ..] => Some(16),
        _ => None,
    }
}

/// The end of the digits from `at`, each of which may follow one underscore.
fn digits(text: &[u8], mut at: usize, radix: u32) -> usize {
    loop {
        let digit = at + usize::from(text.get(at) == Some(&b'_'));
        if !text.get(digit).is_some_and(|&it| char::from(it).is_digit(radix)) {
            return at;
        }
        at = digit + 1;
    }
}
