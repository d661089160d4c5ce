//! Cuts the rendered text into messages, and those into parts, at the markers that helpers print.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use super::claims::pattern;
use crate::limits::{Limit, MAX_MARKERS};
use crate::output::Message;
use crate::source::Span;
use crate::syntax::handlebars::is_space;

pub(super) const ROLE: &str = "<<<dotprompt:role:";
pub(super) const HISTORY: &str = "<<<dotprompt:history";
pub(super) const MEDIA: &str = "<<<dotprompt:media:";
pub(super) const SECTION: &str = "<<<dotprompt:section";
pub(super) const END: &str = ">>>";

/// The messages, and the same as the package returns them.
pub(super) fn split(text: &str) -> Result<(Vec<Message>, Value), Limit> {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!("(?:{ROLE}[a-z]+|{HISTORY}){END}")));
    if memchr::memmem::find_iter(text.as_bytes(), "<<<dotprompt:").count() > MAX_MARKERS {
        return Err(Limit::Markers);
    }
    let (mut messages, mut json) = (Vec::new(), Vec::new());
    let mut role = "user";
    for output in pieces(text, &MARKER) {
        let piece = &text[output.range()];
        // Text that merely starts like a marker passes for one, and is lost.
        if let Some(name) = piece.strip_prefix(ROLE) {
            role = name;
        } else if piece.starts_with(HISTORY) {
            role = "model";
        } else {
            messages.push(Message { role: role.to_owned(), output });
            json.push(json!({ "role": role, "content": parts(piece) }));
        }
    }
    Ok((messages, json.into()))
}

fn parts(text: &str) -> Vec<Value> {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"(?:{MEDIA}url|{SECTION})[^\r\n\u2028\u2029]*?{END}")));
    pieces(text, &MARKER).into_iter().map(|span| part(&text[span.range()])).collect()
}

fn part(piece: &str) -> Value {
    let mut words = piece.split(' ').skip(1);
    let mut fields = Map::new();
    let mut put = |key: &str, word: Option<&str>| {
        fields.extend(word.map(|word| (key.to_owned(), word.into())));
    };
    if piece.starts_with(MEDIA) {
        put("url", words.next());
        put("contentType", words.next().filter(|word| !word.is_empty()));
        json!({ "media": fields })
    } else if piece.starts_with(SECTION) {
        put("purpose", words.next());
        fields.insert("pending".to_owned(), true.into());
        json!({ "metadata": fields })
    } else {
        json!({ "text": piece })
    }
}

/// Each marker without its end, and each text between markers that is not blank.
fn pieces(text: &str, marker: &Regex) -> Vec<Span> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for found in marker.find_iter(text) {
        pieces.push(Span::new(start, found.start()));
        pieces.push(Span::new(found.start(), found.end() - END.len()));
        start = found.end();
    }
    pieces.push(Span::new(start, text.len()));
    pieces.retain(|piece| !text[piece.range()].chars().all(is_space));
    pieces
}
