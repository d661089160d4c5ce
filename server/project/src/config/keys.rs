//! The part of a pattern after its `#`, which picks strings inside a file.

use std::path::Path;

use regex::Regex;

/// Stands between the steps of a key while it is matched, since a step may have dots of its own.
const SEPARATOR: &str = "\0";

/// `*` stands for any part of one step, and `**` for several steps.
pub(crate) struct KeyPattern(Regex);

impl KeyPattern {
    pub(crate) fn new(text: &str) -> Result<KeyPattern, regex::Error> {
        let (mut expression, mut rest) = (String::from("(?s)^"), text);
        while let Some(first) = rest.chars().next() {
            let (length, meaning) = match rest.as_bytes() {
                [b'*', b'*', b'.', ..] => (3, r"(?:.*\x00)?"),
                [b'*', b'*', ..] => (2, ".*"),
                [b'*', ..] => (1, r"[^\x00]*"),
                [b'.', ..] => (1, r"[.\x00]"),
                _ => (first.len_utf8(), &*regex::escape(&first.to_string())),
            };
            expression.push_str(meaning);
            rest = &rest[length..];
        }
        Regex::new(&(expression + "$")).map(KeyPattern)
    }

    pub(crate) fn matches(&self, steps: &[impl std::borrow::Borrow<str>]) -> bool {
        self.0.is_match(&steps.join(SEPARATOR))
    }
}

/// Splits `prompts/*.yaml#*.user` into the glob of the files and that of the keys. A `#` that
/// follows no extension or wildcard is part of a name, as in `C#/a.hbs`.
pub(crate) fn split_key(written: &str) -> Option<(&str, &str)> {
    let mut splits = written.match_indices('#').map(|(at, _)| (&written[..at], &written[at + 1..]));
    splits.find(|(file, _)| {
        !file.ends_with('/') && Path::new(file).extension().is_some() || file.ends_with('*')
    })
}
