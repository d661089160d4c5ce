//! The size of a prompt and of its parts, with the default sample.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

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
    /// One for each template in the file that renders. Of a partial, what it adds to its first caller.
    pub fn token_totals(&self, path: &Path) -> Vec<TokenCount> {
        let templates = self.templates_in(path).into_iter();
        let totals = templates.filter_map(|(_, template)| {
            let source = &template.source;
            let root = self.roots_of(source.path()).into_iter().next()?;
            let render = self.sample_render(&root, 0);
            let (sample, rendered) = Option::as_ref(&render)?;
            let rendered = rendered.as_ref().ok()?;
            let text = match root == source.path() {
                true => rendered.text(),
                false => {
                    let references = self.references_from(&root);
                    let mut calls = references.iter().filter(|it| {
                        matches!(it.symbol.meaning, Meaning::Partial)
                            && it.symbol.declared_at == Some(template.start())
                    });
                    let call = &calls.next()?.location;
                    let mut regions =
                        rendered.regions.iter().filter(|it| it.kind == RegionKind::Partial);
                    rendered.text_of(regions.rfind(|it| {
                        it.origin.path() == call.path() && it.origin.span.covers(call.span)
                    })?)
                }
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
            let Some(root) = self.roots_of(source.path()).into_iter().next() else { continue };
            let render = self.sample_render(&root, 0);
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
