//! Finds what each pass replaces. Every search reads its text once.

use std::iter;

use crate::host::cueloop::placeholders::Placeholder;
use crate::source::Span;

/// `${NAME}` or `${NAME:-default}`.
pub(super) struct Variable<'a> {
    pub(super) span: Span,
    pub(super) name: &'a str,
    pub(super) default: Option<&'a str>,
}

pub(super) fn tag(placeholder: &Placeholder) -> String {
    ["{{", placeholder.name, "}}"].concat()
}

pub(super) fn occurrences(text: &str, needle: &str) -> impl Iterator<Item = Span> {
    text.match_indices(needle).map(|(start, found)| Span::new(start, start + found.len()))
}

/// The first two bytes of each `$${` and `\${`.
pub(super) fn escapes(text: &str) -> impl Iterator<Item = Span> {
    occurrences(text, "${")
        .filter(|span| text[..span.start].ends_with(['$', '\\']))
        .map(|span| Span::new(span.start - 1, span.start + 1))
}

pub(super) fn variables(text: &str) -> impl Iterator<Item = Variable<'_>> {
    let mut offset = 0;
    iter::from_fn(move || {
        loop {
            let start = offset + text[offset..].find("${")?;
            offset = start + 2;
            let rest = text[offset..]
                .trim_start_matches(|it: char| it == '_' || it.is_ascii_alphanumeric());
            let name = &text[offset..text.len() - rest.len()];
            if !name.starts_with(|it: char| !it.is_ascii_digit()) {
                continue;
            }
            let (default, rest) = if let Some(rest) = rest.strip_prefix('}') {
                (None, rest)
            } else if let Some(rest) = rest.strip_prefix(":-") {
                rest.split_once('}').map(|(default, rest)| (Some(default), rest))?
            } else {
                continue;
            };
            offset = text.len() - rest.len();
            return Some(Variable { span: Span::new(start, offset), name, default });
        }
    })
}

pub(super) fn config_paths(text: &str) -> impl Iterator<Item = (Span, &str)> {
    braced(text, "{{config.")
}

/// The first text in double braces that is more than braces.
pub(super) fn leftover(text: &str) -> Option<Span> {
    braced(text, "{{").find(|(_, inside)| inside.contains(|it| it != '{')).map(|(span, _)| span)
}

/// What each run of newlines has beyond two.
pub(super) fn extra_newlines(text: &str) -> impl Iterator<Item = Span> {
    let mut end = 0;
    iter::from_fn(move || {
        let start = end + text[end..].find("\n\n\n")? + 2;
        end = text.len() - text[start..].trim_start_matches('\n').len();
        Some(Span::new(start, end))
    })
}

/// Each `opener` whose next closing brace is a double one, and the text between them.
fn braced<'a>(text: &'a str, opener: &'static str) -> impl Iterator<Item = (Span, &'a str)> {
    let mut offset = 0;
    iter::from_fn(move || {
        loop {
            let start = offset + text[offset..].find(opener)?;
            let (inside, rest) = text[start + opener.len()..].split_once('}')?;
            offset = text.len() - rest.len();
            if rest.starts_with('}') {
                return Some((Span::new(start, offset + 1), inside));
            }
        }
    })
}
