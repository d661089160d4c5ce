//! Escaping a mark mends a text for one engine, and spoils it for every other use.

use std::sync::Arc;

use base::finding::Finding;
use base::source::{Edit, Location, Source, Span};
use program::trace::is_only_formatted;
use template::checker::Facts;

use super::Review;
use crate::binding::Origin;
use crate::claims::traced::{project_at, traced_at};

impl Review<'_> {
    /// Leaves such a fix certain only if the text is formatted once, and has no other use.
    pub(super) fn review_escapes(&self, facts: &mut Facts) {
        let is_in_source = self.calls.all.iter().any(|it| it.text.is_some());
        // An entry says what its file is for.
        if self.binding.origin != Origin::Calls && !is_in_source {
            return;
        }
        for Finding { location: Location { source, .. }, fixes, .. } in &mut facts.findings {
            let is_doubling = |it: &Edit| {
                source.text().get(it.span.range()).is_some_and(|mark| it.text == mark.repeat(2))
            };
            let is_safe = |it: &Edit| {
                let project = project_at(self.snapshot, &self.root);
                is_only_formatted(self.snapshot, &project, &source.at(it.span).in_file())
            };
            for fix in fixes.iter_mut().filter(|it| it.edits.iter().any(is_doubling)) {
                fix.is_certain = fix.is_certain
                    && is_in_source
                    && !self.may_have_stages()
                    && fix.edits.iter().all(is_safe);
                for edit in fix.edits.iter_mut().filter(|it| is_half_of_a_pair(source, it.span)) {
                    edit.text = source.text()[edit.span.range()].repeat(3);
                }
            }
        }
    }

    /// Whether another text is made from the same string, or a call nearby has one that is not known.
    fn may_have_stages(&self) -> bool {
        let (traced, own) = (traced_at(self.snapshot, &self.root), &self.template.source);
        // A later stage lacks the placeholders, but still has the spaces between them.
        let spaces = own.text().match_indices(char::is_whitespace);
        let spaces = Vec::from_iter(spaces.map(|(at, _)| own.at(Span::empty(at)).in_file()));
        let is_made_of_it = |text: &Arc<Source>| {
            text.id() != own.id()
                && spaces.iter().any(|it| text.offset_of(it.path(), it.span.start).is_some())
        };
        let is_nearby = |path| self.calls.all.iter().any(|it| it.site().path() == path);
        traced.calls.values().filter_map(|it| it.first()?.text.as_ref()).any(is_made_of_it)
            || traced.whole.lost.iter().any(|it| is_nearby(it.site().path()))
    }
}

/// Whether the file has the mark twice, and an earlier stage has made one of the two. It then needs four.
fn is_half_of_a_pair(source: &Arc<Source>, mark: Span) -> bool {
    let own = source.at(mark).in_file();
    let next = Span::new(mark.end, source.text().ceil_char_boundary(mark.end + 1));
    own.source.text()[own.span.end..].starts_with(own.text())
        && (next.is_empty() || source.at(next).in_file().span.start != own.span.end)
}
