//! The text between tags.

use std::iter;

use base::finding::Finding;
use base::source::Span;

use super::Input;
use super::tag::{BlockKind, Role, Tag};

/// The text before each tag, and that after the last one. A gap may be empty.
pub(super) fn gaps(tags: &[Tag], body: Span) -> Vec<Span> {
    let starts = iter::once(body.start).chain(tags.iter().map(|tag| tag.span.end));
    let ends = tags.iter().map(|tag| tag.span.start).chain([body.end]);
    iter::zip(starts, ends).map(|(start, end)| Span::new(start, end)).collect()
}

/// The places of the backslashes that are not printed: one before each `{{`.
pub(super) fn escapes(text: &str) -> Vec<usize> {
    let backslashes = memchr::memchr_iter(b'\\', text.as_bytes());
    backslashes.filter(|&at| text[at + 1..].starts_with("{{")).collect()
}

/// Splits a gap around the [`escapes`].
pub(super) fn unescape(escapes: &[usize], gap: Span) -> impl Iterator<Item = Span> {
    let later = &escapes[escapes.partition_point(|&at| at < gap.start)..];
    let dropped = later.iter().copied().take_while(move |&at| at < gap.end);
    let mut start = gap.start;
    dropped.chain([gap.end]).map(move |end| Span::new(std::mem::replace(&mut start, end + 1), end))
}

/// The gaps, less raw blocks and escaped tags.
pub(super) fn prose(input: Input<'_>, tags: &[Tag], gaps: &[Span]) -> Vec<Span> {
    let mut prose = Vec::with_capacity(gaps.len());
    let roles_before = iter::once(None).chain(tags.iter().map(|tag| Some(tag.role)));
    for (&gap, before) in iter::zip(gaps, roles_before) {
        if before == Some(Role::Open(BlockKind::Raw)) {
            continue;
        }
        for mut piece in unescape(input.syntax.escapes, gap) {
            if let Some(escaped) = input.slice(piece).strip_prefix("{{") {
                piece.start += escaped.find("}}").map_or("{{".len(), |at| at + "{{}}".len());
            }
            prose.extend((!piece.is_empty()).then_some(piece));
        }
    }
    prose
}

pub(super) fn find_nul(input: Input<'_>, gaps: &[Span]) -> Option<Finding> {
    let is_in_gap = |&at: &usize| {
        gaps.get(gaps.partition_point(|gap| gap.end <= at)).is_some_and(|gap| gap.contains(at))
    };
    let at = memchr::memchr_iter(0, input.text.as_bytes()).find(is_in_gap)?;
    let message = "Handlebars.js refuses text that holds a NUL character";
    (!input.syntax.is_rust()).then(|| input.error(Span::new(at, at + 1), message))
}
