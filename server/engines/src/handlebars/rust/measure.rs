//! Finds the texts that the crate must not see, since it would run out of stack or take minutes.
//!
//! This is a rough scan by the crate's lexical rules. It gives no verdict on syntax.

use base::limits::{Budget, Limit, MAX_NESTING};
use base::source::Span;

/// To find the line of a tag, the crate reads the text from its start again.
const REREAD_BYTES_PER_STEP: usize = 48;
/// A comment with no end makes its parser search the rest of the text, which is much slower.
const SEARCHED_BYTES_PER_STEP: usize = 2;
/// Its parser is slow inside a tag, and keeps several nodes for each byte.
const STEPS_PER_TAG_BYTE: usize = 4;

/// Fails with the first tag that is past a limit.
pub(super) fn measure(text: &str) -> Result<(), (Span, Limit)> {
    let mut scan = Scan { text, at: 0, open_blocks: 0, in_raw: false, budget: Budget::default() };
    while let Some(start) = scan.next_tag() {
        scan.tag().map_err(|limit| (Span::new(start, start + "{{".len()), limit))?;
    }
    Ok(())
}

struct Scan<'a> {
    text: &'a str,
    at: usize,
    open_blocks: usize,
    in_raw: bool,
    budget: Budget,
}

impl<'a> Scan<'a> {
    /// Moves to the next `{{` that is not escaped.
    fn next_tag(&mut self) -> Option<usize> {
        loop {
            self.at += self.rest().find(if self.in_raw { "{{{{" } else { "{{" })?;
            let before = &self.text[..self.at];
            if !before.ends_with('\\') || before.ends_with("\\\\") {
                return Some(self.at);
            }
            self.at += if self.rest().starts_with("{{{{") { 4 } else { 2 };
        }
    }

    fn tag(&mut self) -> Result<(), Limit> {
        self.budget.spend(self.at / REREAD_BYTES_PER_STEP)?;
        let rest = self.rest();
        if rest.starts_with("{{!") {
            return self.comment();
        }
        self.at += "{{".len();
        let content = self.rest().trim_start_matches(['~', ' ', '\t', '\r', '\n']);
        if rest.starts_with("{{{{") {
            self.in_raw = !self.in_raw;
        } else if content.starts_with('#') {
            self.open_blocks += 1;
        } else if content.starts_with('/') {
            self.open_blocks = self.open_blocks.saturating_sub(1);
        }
        if self.open_blocks > MAX_NESTING {
            return Err(Limit::Nesting);
        }
        let start = self.at;
        self.arguments()?;
        self.budget.spend((self.at - start) * STEPS_PER_TAG_BYTE)
    }

    fn comment(&mut self) -> Result<(), Limit> {
        let rest = self.rest();
        let is_long = rest["{{!".len()..].trim_start().starts_with("--");
        let long_end = if is_long { rest.find("--}}") } else { None };
        if is_long && long_end.is_none() {
            self.budget.spend(rest.len() / SEARCHED_BYTES_PER_STEP)?;
        }
        self.at += long_end.or_else(|| rest.find("}}")).unwrap_or(rest.len());
        Ok(())
    }

    /// Moves to the end of the tag, and measures its subexpressions and JSON literals.
    fn arguments(&mut self) -> Result<(), Limit> {
        let bytes = self.text.as_bytes();
        let mut depth = 0usize;
        while let Some(&byte) = bytes.get(self.at) {
            match byte {
                b'}' if depth == 0 => break,
                b'(' | b'[' | b'{' if depth == MAX_NESTING => return Err(Limit::Nesting),
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                // The apostrophe in `[it's]` starts no string.
                b'"' | b'\'' if !bytes[self.at - 1].is_ascii_alphanumeric() => {
                    self.at += string_length(&bytes[self.at..]);
                    continue;
                }
                _ => {}
            }
            self.at += 1;
        }
        Ok(())
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }
}

/// The length of the string that `bytes` starts with, quotes included.
fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}
