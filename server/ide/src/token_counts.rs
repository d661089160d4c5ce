//! The size of a prompt and of its parts, with the chosen sample.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::source::{Span, TemplateId};
use db::Snapshot;
use project::render::{Data, Stage, first_run, preview, sample_render, stage_of};
use template::output::RegionKind;
use template::symbol::Meaning;
use template::tokens::Tokens;

use crate::cursor::Bound;

pub struct TokenCount {
    pub template: TemplateId,
    /// The start of a template, or the tag that opens a part.
    pub span: Span,
    pub tokens: Tokens,
    pub sample: Arc<str>,
}

/// The size of a template that renders. Of a partial, what it adds to a caller.
pub(crate) fn total(snapshot: &Snapshot, bound: &Bound) -> Option<TokenCount> {
    let Stage { root, sample } = stage_of(snapshot, bound.id(), None);
    let render = sample_render(snapshot, &root, sample);
    let (sample, rendered) = Option::as_ref(&render)?;
    let rendered = rendered.as_ref().ok()?;
    let text = match first_run(rendered, bound.id()) {
        _ if root == *bound.id() => rendered.text(),
        Some(run) => rendered.text_of(&rendered.regions[run]),
        // A partial without tags has the same text in every caller.
        None if bound.template.outline.tags.is_empty() => {
            preview(snapshot, bound.id(), Data::DefaultSample).ok()?.text().into_owned().into()
        }
        None => return None,
    };
    Some(TokenCount {
        template: bound.id().clone(),
        span: Span::default(),
        tokens: Tokens::of(&text),
        sample: Arc::clone(sample),
    })
}

/// The size of each block and partial call that is reached, and whose opening tag `is_shown`.
pub(crate) fn parts(
    snapshot: &Snapshot,
    bound: &Bound,
    is_shown: impl Fn(Span) -> bool,
) -> Vec<TokenCount> {
    let (Stage { root, sample }, outline) =
        (stage_of(snapshot, bound.id(), None), &bound.template.outline);
    let render = sample_render(snapshot, &root, sample);
    let Some((sample, Ok(rendered))) = &*render else { return Vec::new() };
    let references = bound.references(snapshot);
    let partials = references.iter().filter(|it| matches!(it.symbol.meaning, Meaning::Partial));
    let calls: BTreeSet<Span> =
        partials.filter_map(|it| outline.tag_at(it.location.span.start)).collect();

    let mut shown = Vec::new();
    for part in rendered.parts_of(&bound.template.source) {
        let Some(tag) = outline.tag_at(part.origin.start) else { continue };
        let is_part = match part.kind {
            RegionKind::Block | RegionKind::Partial => true,
            RegionKind::StandIn => calls.contains(&tag),
            RegionKind::Value => false,
        };
        if is_part && is_shown(tag) {
            shown.push((tag, part));
        }
    }
    let total = shown.iter().map(|(_, part)| part.bytes).sum();
    let count = |(span, part): &(Span, _)| TokenCount {
        template: bound.id().clone(),
        span: *span,
        tokens: rendered.tokens_of(part, total),
        sample: Arc::clone(sample),
    };
    shown.iter().map(count).collect()
}
