//! The size of a prompt and of its parts, with the default sample.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::Data;
use super::partial_preview::{Stage, first_run};
use crate::checker::Meaning;
use crate::output::RegionKind;
use crate::source::Span;
use crate::tokens::Tokens;
use crate::workspace::Snapshot;

pub struct TokenCount {
    /// The start of a template, or the tag that opens a part.
    pub span: Span,
    pub tokens: Tokens,
    pub sample: Arc<str>,
}

impl Snapshot {
    /// One for each template in the file that renders. Of a partial, what it adds to a caller.
    pub fn token_totals(&self, path: &Path) -> Vec<TokenCount> {
        let templates = self.templates_in(path).into_iter();
        let totals = templates.filter_map(|(_, template)| {
            let source = &template.source;
            let Stage { root, sample } = self.stage(source.path(), None);
            let render = self.sample_render(&root, sample);
            let (sample, rendered) = Option::as_ref(&render)?;
            let rendered = rendered.as_ref().ok()?;
            let text = match first_run(rendered, source.path()) {
                _ if root == source.path() => rendered.text(),
                Some(run) => rendered.text_of(&rendered.regions[run]),
                // A partial without tags has the same text in every caller.
                None if template.outline.tags.is_empty() => {
                    let alone = self.preview(source.path(), Data::DefaultSample).ok()?;
                    alone.text().into_owned().into()
                }
                None => return None,
            };
            Some(TokenCount {
                span: source.span_in_file(Span::default()),
                tokens: Tokens::of(&text),
                sample: Arc::clone(sample),
            })
        });
        totals.collect()
    }

    /// One for each block and partial call that opens `within` the file and is reached. All its runs count.
    pub fn token_parts(&self, path: &Path, within: Span) -> Vec<TokenCount> {
        let mut counts = Vec::new();
        for (_, template) in self.templates_in(path) {
            let source = &template.source;
            let Stage { root, sample } = self.stage(source.path(), None);
            let render = self.sample_render(&root, sample);
            let Some((sample, Ok(rendered))) = &*render else { continue };
            let references = self.references_in(source.path());
            let partials =
                references.iter().filter(|it| matches!(it.symbol.meaning, Meaning::Partial));
            let calls: BTreeSet<Span> =
                partials.filter_map(|it| template.outline.tag_at(it.location.span.start)).collect();

            let mut shown = Vec::new();
            for part in rendered.parts_of(source) {
                let Some(tag) = template.outline.tag_at(part.origin.start) else { continue };
                let is_part = match part.kind {
                    RegionKind::Block | RegionKind::Partial => true,
                    RegionKind::StandIn => calls.contains(&tag),
                    RegionKind::Value => false,
                };
                let span = source.span_in_file(tag);
                if is_part && within.start <= span.end && span.end <= within.end {
                    shown.push((span, part));
                }
            }
            let total = shown.iter().map(|(_, part)| part.bytes).sum();
            counts.extend(shown.iter().map(|(span, part)| TokenCount {
                span: *span,
                tokens: rendered.tokens_of(part, total),
                sample: Arc::clone(sample),
            }));
        }
        counts
    }
}
