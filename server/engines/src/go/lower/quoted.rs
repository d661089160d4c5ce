//! The values of strings and characters.

use std::str::Chars;

/// What stands between the quotes, and whether the closing one is there.
pub(super) fn content(literal: &str) -> (&str, bool) {
    let (quote, rest) = literal.split_at(1);
    let is_escaped = |before: &str| {
        quote != "`" && before.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
    };
    match rest.strip_suffix(quote) {
        Some(content) if !is_escaped(content) => (content, true),
        _ => (rest, false),
    }
}

/// The bytes of a string in double quotes or backticks, unless it has a wrong escape.
pub(super) fn string(literal: &str) -> Option<Vec<u8>> {
    let (content, _) = content(literal);
    if literal.starts_with('`') {
        return Some(content.replace('\r', "").into_bytes());
    }
    let mut bytes = Vec::with_capacity(content.len());
    let mut rest = content.chars();
    while !rest.as_str().is_empty() {
        match unit(&mut rest, '"')? {
            Unit::Byte(byte) => bytes.push(byte),
            Unit::Character(c) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Some(bytes)
}

/// The code of the one character in single quotes.
pub(super) fn character(literal: &str) -> Option<u32> {
    let mut rest = content(literal).0.chars();
    let code = match unit(&mut rest, '\'')? {
        Unit::Byte(byte) => byte.into(),
        Unit::Character(c) => c.into(),
    };
    rest.next().is_none().then_some(code)
}

enum Unit {
    Byte(u8),
    Character(char),
}

fn unit(rest: &mut Chars<'_>, quote: char) -> Option<Unit> {
    let first = rest.next()?;
    if first != '\\' {
        return Some(Unit::Character(first));
    }
    let sign = rest.next()?;
    let mut digits = |start: u32, count: usize, radix: u32| {
        (0..count).try_fold(start, |value, _| Some(value * radix + rest.next()?.to_digit(radix)?))
    };
    Some(match sign {
        'x' => Unit::Byte(digits(0, 2, 16)?.try_into().ok()?),
        '0'..='7' => Unit::Byte(digits(sign.to_digit(8)?, 2, 8)?.try_into().ok()?),
        'u' => Unit::Character(char::from_u32(digits(0, 4, 16)?)?),
        'U' => Unit::Character(char::from_u32(digits(0, 8, 16)?)?),
        _ if sign == quote => Unit::Character(quote),
        _ => Unit::Byte(b"\x07\x08\x0c\n\r\t\x0b\\"["abfnrtv\\".find(sign)?]),
    })
}
