//! Follows the languages inside HTML as far as Go does: addresses, JavaScript and CSS.

use base::limits::MAX_NESTING;

use super::state::{Code, Place, SPACES, Slash, State, UrlPart, is_among, starts_with_any_case};

pub(super) const SCRIPT_LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

/// A `/` after one of these starts a regular expression.
const KEYWORDS: &str =
    "break case continue delete do else finally in instanceof return throw try typeof void";

/// The number of bytes that were read, or what Go refuses.
type Read = Result<usize, &'static str>;

/// Moves `state` through a piece of the value of an attribute.
pub(super) fn read_value(value: &str, state: &mut State) -> Result<(), &'static str> {
    let value = without_entities(value);
    let mut rest = value.as_str();
    while !rest.is_empty() {
        rest = &rest[read(rest, state)?..];
    }
    Ok(())
}

/// Reads `text` up to the next change of place, or less.
pub(super) fn read(text: &str, state: &mut State) -> Read {
    let place = state.place;
    let mut until = |end: Option<usize>, next: Place| {
        state.place = if end.is_some() { next } else { place };
        Ok(end.unwrap_or(text.len()))
    };
    let (script, style) = (Place::Script(Code::Plain), Place::Style(Code::Plain));
    let after = |mark: &str| text.find(mark).map(|at| at + mark.len());
    match place {
        Place::Script(Code::Plain) => plain_script(text, state),
        Place::Script(Code::Literal(end)) => script_literal(text, end, state),
        Place::Script(Code::BlockComment) => until(after("*/"), script),
        Place::Script(_) => until(text.find(SCRIPT_LINE_ENDS), script),
        Place::Style(Code::Plain) => Ok(plain_style(text, state)),
        Place::Style(Code::Literal(end) | Code::Address(end)) => {
            let ends = |byte: u8| byte == end || end == b')' && SPACES.contains(&byte.into());
            until(find_unescaped(text, |at| ends(text.as_bytes()[at]))?.map(|at| at + 1), style)
        }
        Place::Style(Code::BlockComment) => until(after("*/"), style),
        Place::Style(_) => until(text.find(['\n', '\x0c', '\r']), style),
        Place::Meta => until(start_of_address(text), Place::MetaUrl),
        Place::MetaUrl => until(after(";"), Place::Meta),
        Place::Url | Place::Srcset => {
            if text.contains(['?', '#']) {
                state.url = UrlPart::Query;
            } else if state.url == UrlPart::Start && !text.trim_start_matches(SPACES).is_empty() {
                state.url = UrlPart::Path;
            }
            Ok(text.len())
        }
        _ => Ok(text.len()),
    }
}

fn plain_script(text: &str, state: &mut State) -> Read {
    let at = text.find(['"', '\'', '`', '/', '{', '}', '<', '-', '#']).unwrap_or(text.len());
    state.slash = slash_after(&text[..at]).unwrap_or(state.slash);
    let rest = &text[at..];
    if let Some(mark) =
        ["//", "/*", "<!--", "-->", "#!"].into_iter().find(|it| rest.starts_with(it))
    {
        state.place = Place::Script(match mark {
            "/*" => Code::BlockComment,
            "#!" => Code::LineComment("//"),
            _ => Code::LineComment(mark),
        });
        return Ok(at + mark.len());
    }
    match (rest.bytes().next(), state.braces.last_mut()) {
        (None, _) => return Ok(at),
        (Some(b'/'), _) => match state.slash {
            Slash::Pattern => state.place = Place::Script(Code::Literal(b'/')),
            Slash::Division => state.slash = Slash::Pattern,
            Slash::Either => return Err("a `/` that may divide or start a regular expression"),
        },
        (Some(quote @ (b'"' | b'\'' | b'`')), _) => {
            (state.place, state.slash) = (Place::Script(Code::Literal(quote)), Slash::Pattern);
        }
        (Some(b'{'), Some(open)) => *open += 1,
        (Some(b'}'), Some(0)) => {
            state.braces.pop();
            state.place = Place::Script(Code::Literal(b'`'));
        }
        (Some(b'}'), Some(open)) => *open -= 1,
        _ => {}
    }
    Ok(at + 1)
}

/// What a `/` would be after `code`, unless that is blank.
fn slash_after(code: &str) -> Option<Slash> {
    let code =
        code.trim_end_matches(|it: char| it.is_whitespace() && it != '\u{85}' || it == '\u{feff}');
    let last = code.chars().next_back()?;
    let is_word = |it: char| it.is_ascii_alphanumeric() || matches!(it, '$' | '_');
    let expects_operand = match last {
        '+' => (code.len() - code.trim_end_matches('+').len()) % 2 == 1,
        '.' => !code[..code.len() - 1].ends_with(|it: char| it.is_ascii_digit()),
        _ => {
            ",>=*%&|^?!~([:;".contains(last)
                || is_among(KEYWORDS, &code[code.trim_end_matches(is_word).len()..])
        }
    };
    Some(if expects_operand { Slash::Pattern } else { Slash::Division })
}

fn script_literal(text: &str, end: u8, state: &mut State) -> Read {
    let (bytes, mut is_in_class) = (text.as_bytes(), false);
    let found = find_unescaped(text, |at| match (end, bytes[at]) {
        (b'`', b'$') => bytes.get(at + 1) == Some(&b'{'),
        (b'/', byte @ (b'[' | b']')) => {
            is_in_class = byte == b'[';
            false
        }
        (b'/', b'/') => {
            let is_tag = text[..at].ends_with('<') && starts_with_any_case(&text[at..], "/script");
            !is_in_class && !is_tag
        }
        (_, byte) => byte == end,
    })?;
    let Some(at) = found else {
        return if is_in_class {
            Err("a `[` that is open in a regular expression")
        } else {
            Ok(text.len())
        };
    };
    state.place = Place::Script(Code::Plain);
    match bytes[at] {
        b'$' if state.braces.len() == MAX_NESTING => Err("`${` past the limit on nesting"),
        b'$' => {
            state.braces.push(0);
            Ok(at + "${".len())
        }
        b'`' => Ok(at + 1),
        _ => {
            state.slash = Slash::Division;
            Ok(at + 1)
        }
    }
}

fn plain_style(text: &str, state: &mut State) -> usize {
    for (at, mark) in text.match_indices(['"', '\'', '/', '(']) {
        let rest = &text[at + 1..];
        let (code, end) = match mark.as_bytes()[0] {
            b'/' if rest.starts_with('/') => (Code::LineComment("//"), at + 2),
            b'/' if rest.starts_with('*') => (Code::BlockComment, at + 2),
            b'(' if ends_with_url(text[..at].trim_end_matches(SPACES)) => {
                let argument = rest.trim_start_matches(SPACES);
                let start = text.len() - argument.len();
                match argument.bytes().next() {
                    Some(quote @ (b'"' | b'\'')) => (Code::Address(quote), start + 1),
                    _ => (Code::Address(b')'), start),
                }
            }
            b'/' | b'(' => continue,
            quote => (Code::Literal(quote), at + 1),
        };
        state.place = Place::Style(code);
        return end;
    }
    text.len()
}

fn ends_with_url(style: &str) -> bool {
    let is_word =
        |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_') || !it.is_ascii();
    style[style.trim_end_matches(is_word).len()..].eq_ignore_ascii_case("url")
}

/// The offset after the first `url=`.
fn start_of_address(text: &str) -> Option<usize> {
    text.match_indices('=')
        .map(|(at, _)| at)
        .find(|at| {
            let before = text[..*at].trim_end_matches(SPACES).as_bytes();
            before.last_chunk::<3>().is_some_and(|it| it.eq_ignore_ascii_case(b"url"))
        })
        .map(|at| at + 1)
}

/// The offset of the first byte that `is_wanted` and that no backslash escapes.
fn find_unescaped(
    text: &str,
    mut is_wanted: impl FnMut(usize) -> bool,
) -> Result<Option<usize>, &'static str> {
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        if byte == b'\\' {
            bytes.next().ok_or("a `\\` that escapes nothing")?;
        } else if is_wanted(at) {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// Decodes numbered entities, and the named ones for the characters that HTML reserves.
fn without_entities(text: &str) -> String {
    let decode = |name: &str| match name {
        "amp" => Some('&'),
        "apos" => Some('\''),
        "gt" => Some('>'),
        "lt" => Some('<'),
        "quot" => Some('"'),
        _ => {
            let number = name.strip_prefix('#')?;
            let (digits, radix) =
                number.strip_prefix(['x', 'X']).map_or((number, 10), |it| (it, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)
        }
    };
    let mut parts = text.split('&');
    let mut decoded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let entity = part.split_once(';').and_then(|(name, rest)| Some((decode(name)?, rest)));
        let (first, rest) = entity.unwrap_or(('&', part));
        decoded.push(first);
        decoded.push_str(rest);
    }
    decoded
}
