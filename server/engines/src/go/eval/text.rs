//! Go's strings, which are bytes that need not be UTF-8, and the ways to escape them.

use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use unicode_general_category::{GeneralCategory, get_general_category};

/// Each character, and each byte that is part of none.
pub(super) fn characters(text: &[u8]) -> impl Iterator<Item = Result<char, u8>> {
    text.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().copied().map(Err))
    })
}

/// The number of [`characters`].
pub(super) fn width(text: &[u8]) -> usize {
    text.utf8_chunks().map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum()
}

/// The first `count` of the [`characters`].
pub(super) fn first_characters(text: &[u8], count: usize) -> &[u8] {
    let lengths = characters(text).take(count).map(|item| item.map_or(1, char::len_utf8));
    &text[..lengths.sum()]
}

pub(super) fn is_printable(character: char) -> bool {
    use GeneralCategory::*;
    character == ' '
        || !matches!(
            get_general_category(character),
            Control
                | Format
                | Surrogate
                | PrivateUse
                | Unassigned
                | SpaceSeparator
                | LineSeparator
                | ParagraphSeparator
        )
}

/// `text` as a Go literal between two of `mark`.
pub(super) fn quote(text: &[u8], mark: char, ascii_only: bool) -> String {
    let mut quoted = String::from(mark);
    for item in characters(text) {
        _ = match item {
            Ok(c) if c == mark || c == '\\' => write!(quoted, "\\{c}"),
            Ok(c) if is_printable(c) && (c.is_ascii() || !ascii_only) => quoted.write_char(c),
            Ok(c @ '\x07'..='\r') => write!(quoted, "\\{}", char::from(b"abtnvfr"[c as usize - 7])),
            Ok(c @ ..='\x7f') => write!(quoted, "\\x{:02x}", u32::from(c)),
            Ok(c @ ..='\u{ffff}') => write!(quoted, "\\u{:04x}", u32::from(c)),
            Ok(c) => write!(quoted, "\\U{:08x}", u32::from(c)),
            Err(byte) => write!(quoted, "\\x{byte:02x}"),
        };
    }
    quoted.push(mark);
    quoted
}

/// `text` as a raw literal, if that is one line with nothing hidden in it.
pub(super) fn backquote(text: &[u8]) -> Option<String> {
    let is_barred = |c: char| c == '`' || c == '\u{feff}' || (c.is_ascii_control() && c != '\t');
    str::from_utf8(text)
        .ok()
        .filter(|text| !text.contains(is_barred))
        .map(|text| format!("`{text}`"))
}

pub(super) fn escape_html(text: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::with_capacity(text.len());
    for &byte in text {
        match byte {
            b'<' => escaped.extend_from_slice(b"&lt;"),
            b'>' => escaped.extend_from_slice(b"&gt;"),
            b'&' => escaped.extend_from_slice(b"&amp;"),
            b'"' => escaped.extend_from_slice(b"&#34;"),
            b'\'' => escaped.extend_from_slice(b"&#39;"),
            0 => escaped.extend_from_slice("\u{fffd}".as_bytes()),
            _ => escaped.push(byte),
        }
    }
    escaped
}

pub(super) fn escape_js(text: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::with_capacity(text.len());
    for item in characters(text) {
        match item {
            Ok(c @ ('\\' | '\'' | '"')) => escaped.extend_from_slice(&[b'\\', c as u8]),
            Ok(c) if matches!(c, '<' | '>' | '&' | '=') || (c != '\x7f' && !is_printable(c)) => {
                escaped.extend_from_slice(format!("\\u{:04X}", u32::from(c)).as_bytes());
            }
            Ok(c) => escaped.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(byte) => escaped.push(byte),
        }
    }
    escaped
}

pub(super) fn escape_query(text: &[u8]) -> Vec<u8> {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    percent_encode(text, ESCAPED).to_string().replace(' ', "+").into_bytes()
}
