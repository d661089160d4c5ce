//! Finds what each pass replaces. Every search reads its text once.

use std::iter;

use base::source::Span;

use crate::hosts::cueloop::placeholders::Placeholder;
use crate::hosts::cueloop::scan::enclosed;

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

pub(super) fn config_paths(text: &str) -> impl Iterator<Item = (Span, &str)> {
    const OPENER: &str = "{{config.";
    enclosed(text, OPENER).map(|span| (span, &text[span.start + OPENER.len()..span.end - 2]))
}

/// The first text in double braces that is more than braces.
pub(super) fn leftover(text: &str) -> Option<Span> {
    enclosed(text, "{{").find(|span| text[span.range()].contains(|it| it != '{' && it != '}'))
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
