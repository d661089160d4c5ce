//! Respells a template whose engine has delimiters of its own, so that the usual engine can read it.

use std::sync::Arc;

use base::source::{Decoded, Edit, Source, Span, Spelling};
use program::trace::Delimiters;

/// An edit with a brace in it would need the engine's own delimiters.
struct WithoutTags;

impl Spelling for WithoutTags {
    fn spell(&self, _: &str, edit: &Edit) -> Option<String> {
        (!edit.text.contains(['{', '}'])).then(|| edit.text.clone())
    }
}

/// The same template with the usual delimiters. Its places lead to those in `file`.
pub(super) fn respelled(file: &Arc<Source>, pairs: &[Delimiters]) -> Arc<Source> {
    let text = file.text();
    let mut decoded = Decoded::new(file.at(Span::new(0, text.len())), Arc::new(WithoutTags));
    let opened_at = |at: usize| {
        pairs
            .iter()
            .filter(|it| text[at..].starts_with(&it.own[0]))
            .max_by_key(|it| it.own[0].len())
    };
    let mut at = 0;
    while let Some(character) = text[at..].chars().next() {
        let Some(Delimiters { own, usual }) = opened_at(at) else {
            let written = Span::new(at, at + character.len_utf8());
            at = written.end;
            match character {
                // Both Jinja and Go print a brace from this tag.
                '{' if text[at..].starts_with(['{', '%', '#']) || opened_at(at).is_some() => {
                    decoded.escape(written, "{{\"{\"}}")
                }
                _ => decoded.verbatim(written),
            }
            continue;
        };
        let start = at + own[0].len();
        let end = text[start..].find(&own[1]).map(|length| start + length);
        decoded.escape(Span::new(at, start), usual[0]);
        decoded.verbatim(Span::new(start, end.unwrap_or(text.len())));
        let Some(end) = end else { break };
        at = end + own[1].len();
        decoded.escape(Span::new(end, at), usual[1]);
    }
    Source::decoded(file.id().clone(), decoded)
}
