//! The placeholders of the prompts inside a source or data file.
//!
//! Semantic tokens would displace those of the language's own server, so the plugins colour these.

use std::path::Path;

use base::source::Span;
use db::Snapshot;

use crate::cursor::Bound;
use crate::highlights::{Highlight, highlights};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placeholder {
    /// A whole placeholder or tag.
    Tag,
    /// A name inside one.
    Name,
}

/// Ordered by start, each tag before its names.
pub fn placeholders(snapshot: &Snapshot, file: &Path) -> Vec<(Span, Placeholder)> {
    let mut all = Vec::new();
    for bound in Bound::distinct_in(snapshot, file).iter().filter(|it| it.id().key.is_some()) {
        let tags = bound.template.outline.tags.iter().map(|tag| (*tag, Placeholder::Tag));
        let names = highlights(snapshot, bound).into_iter().filter_map(|(span, highlight)| {
            matches!(highlight, Highlight::Field | Highlight::Local)
                .then_some((span, Placeholder::Name))
        });
        let in_file = |(span, kind)| Some((bound.span_in(file, span)?, kind));
        all.extend(tags.chain(names).filter_map(in_file));
    }
    all.sort_by_key(|(span, kind)| (span.start, *kind));
    all.dedup();
    all
}
