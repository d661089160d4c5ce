//! Splits the tokens of a tag as finely as the engine does.
//!
//! The grammar keeps `a.[b]/c` in one token, because each node costs time. The engine sees five,
//! and what each one is depends on the character after it.

use base::source::Span;
use template::parse::Token;

use super::Input;
use super::whitespace::is_space;

pub(super) type Lexeme = Token<Kind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A whole path, number or keyword, as the grammar gives it. None is left after splitting.
    Word,
    Else,
    /// Also `this`, `.`, `..` and `[a b]`.
    Name,
    Separator,
    At,
    String,
    Number,
    /// `true`, `false`, `null` or `undefined`.
    Keyword,
    Json,
    OpenParenthesis,
    CloseParenthesis,
    Equals,
    /// `as |`.
    As,
    Pipe,
    /// A character that has no meaning where it stands.
    Stray,
    Opener,
    Closer,
    /// The end of a tag that has no closer.
    Cut,
}

impl Kind {
    pub(super) fn of_node(name: &str) -> Option<Kind> {
        Some(match name {
            "path" => Kind::Word,
            "else" => Kind::Else,
            "string" => Kind::String,
            "object" => Kind::Json,
            "(" => Kind::OpenParenthesis,
            ")" => Kind::CloseParenthesis,
            "=" => Kind::Equals,
            "|" => Kind::Pipe,
            "stray" => Kind::Stray,
            "open" => Kind::Opener,
            "close" => Kind::Closer,
            "unclosed" => Kind::Cut,
            _ => return None,
        })
    }
}

/// Fills `lexemes` with those of the `tokens` that lie in `inside`.
pub(super) fn split(input: Input<'_>, tokens: &[Lexeme], inside: Span, lexemes: &mut Vec<Lexeme>) {
    lexemes.clear();
    let mut at = inside.start;
    for token in tokens.iter().filter(|token| token.span.end <= inside.end) {
        at = at.max(token.span.start);
        while at < token.span.end {
            let rest = Span::new(at, token.span.end);
            let (kind, len) = match token.kind {
                Kind::Word if input.syntax.is_rust() => {
                    crate_lexeme(&input.text[at..inside.end], rest.len(), lexemes.last())
                }
                Kind::Word => javascript_lexeme(&input.text[at..], rest.len()),
                Kind::Json if !input.syntax.is_rust() => (Kind::Stray, rest.len()),
                kind => (kind, rest.len()),
            };
            let span = Span::new(at, at + len);
            at = span.end;
            lexemes.push(Lexeme { kind, span });
            if kind == Kind::Name && !input.syntax.is_rust() && at < inside.end {
                lexemes.extend(stray_after_name(input, span));
            }
        }
    }
}

/// The kind and length of the lexeme that starts `text`, whose word ends after `word_len` bytes.
fn javascript_lexeme(text: &str, word_len: usize) -> (Kind, usize) {
    let ends_literal =
        |len: usize| text[len..].starts_with(|c| matches!(c, '~' | '}' | ')') || is_space(c));
    let name = &text[..name_len(text)];
    if !text.as_bytes()[0].is_ascii_alphabetic()
        && let Some(len) = number_len(text).filter(|&len| ends_literal(len))
    {
        return (Kind::Number, len);
    }
    match name {
        "" if text.starts_with("..") => (Kind::Name, 2),
        "" if text.starts_with('.') && text[1..].starts_with(may_follow_name) => (Kind::Name, 1),
        "" if text.starts_with('[') => segment(&text[..word_len]),
        "" => punctuation(text),
        "true" | "false" | "null" | "undefined" if ends_literal(name.len()) => {
            (Kind::Keyword, name.len())
        }
        "as" if text[2..].starts_with(is_space) => as_or_name(text),
        _ => (Kind::Name, name.len()),
    }
}

/// Like [`javascript_lexeme`]. The crate reads no literal inside a path, or at the start of a tag.
fn crate_lexeme(text: &str, word_len: usize, previous: Option<&Lexeme>) -> (Kind, usize) {
    let name = &text[..name_len(text)];
    let is_argument = previous.is_some_and(|last| !matches!(last.kind, Kind::Separator | Kind::At));
    let word = &text[..word_len];
    match name {
        "" if text.starts_with("..") => (Kind::Name, 2),
        "" if text.starts_with("./") => (Kind::Name, 1),
        "" if is_argument && starts_array(word) => (Kind::Json, array_len(text)),
        "" if text.starts_with('[') => segment(word),
        "" => punctuation(text),
        "true" | "false" | "null" if is_argument => (Kind::Keyword, name.len()),
        "as" if is_argument => as_or_name(text),
        _ if is_argument && number_len(word).is_some() && word.parse::<f64>().is_ok() => {
            (Kind::Number, word_len)
        }
        _ => (Kind::Name, name.len()),
    }
}

fn punctuation(text: &str) -> (Kind, usize) {
    match text.as_bytes()[0] {
        b'.' | b'/' => (Kind::Separator, 1),
        b'@' => (Kind::At, 1),
        _ => (Kind::Stray, text.ceil_char_boundary(1)),
    }
}

fn as_or_name(text: &str) -> (Kind, usize) {
    match text[2..].trim_start_matches(is_space).strip_prefix('|') {
        Some(rest) => (Kind::As, text.len() - rest.len()),
        None => (Kind::Name, 2),
    }
}

/// A backslash escapes `]`, unless no other follows.
fn segment(word: &str) -> (Kind, usize) {
    let unescaped =
        word.match_indices(']').map(|(at, _)| at).find(|&at| !word[..at].ends_with('\\'));
    match unescaped.or_else(|| word.rfind(']')) {
        Some(end) => (Kind::Name, end + 1),
        None => (Kind::Stray, word.len()),
    }
}

/// Handlebars.js refuses `a[0]`, `f(x)` and `a"b"`: only some characters may touch a bare name.
fn stray_after_name(input: Input<'_>, name: Span) -> Option<Lexeme> {
    let next = input.text[name.end..].chars().next()?;
    let is_refused = !may_follow_name(next) && input.slice(name).ends_with(is_name_character);
    let span = Span::new(name.end, name.end + next.len_utf8());
    is_refused.then_some(Lexeme { kind: Kind::Stray, span })
}

fn may_follow_name(c: char) -> bool {
    matches!(c, '=' | '~' | '}' | '/' | '.' | ')' | '|') || is_space(c)
}

fn is_name_character(c: char) -> bool {
    if c.is_ascii_punctuation() { matches!(c, '$' | '-' | ':' | '?' | '_') } else { !is_space(c) }
}

fn name_len(text: &str) -> usize {
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    text[letters..].find(|c| !is_name_character(c)).map_or(text.len(), |rest| letters + rest)
}

fn number_len(text: &str) -> Option<usize> {
    fn after_digits(text: &str) -> Option<&str> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        (rest.len() < text.len()).then_some(rest)
    }
    let rest = after_digits(text.strip_prefix('-').unwrap_or(text))?;
    let rest = rest.strip_prefix('.').and_then(after_digits).unwrap_or(rest);
    Some(text.len() - rest.len())
}

/// Tells the array `[1, 2]` from the field `[a b]` by its first item.
fn starts_array(word: &str) -> bool {
    let first = word.strip_prefix('[').and_then(|items| items.split([',', ']']).next());
    first.map(str::trim).is_some_and(|first| {
        matches!(first, "" | "true" | "false" | "null")
            || first.starts_with(['[', '{', '"', '\''])
            || number_len(first) == Some(first.len())
    })
}

fn array_len(text: &str) -> usize {
    let (mut depth, mut quote) = (0, None);
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(open), _) if byte == open => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'[') => depth += 1,
            (None, b']') if depth == 1 => return at + 1,
            (None, b']') => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
