//! Finds the edits in branches that no data can reach, since a helper of the program decides on them.

use std::cell::LazyCell;
use std::ops::Range;

use base::limits::MAX_HIDDEN_BRANCHES;
use base::source::Span;
use serde_json::Value;
use template::output::STAND_IN_START;
use template::parse::Template;
use template::symbol::{Meaning, Reference};

use super::Sides;
use super::causes::EditedText;
use super::trials::Version;
use super::words::changed_bytes;
use crate::binding::Lens;
use crate::check::references_from;

/// For each such branch, the after side's text with the edits to that branch undone.
pub(super) fn undone_branches(
    after: &Version<'_>,
    edited: &EditedText,
    samples: &[Value],
) -> Vec<String> {
    let (template, texts) = (&edited.template, edited.sources.as_ref().map(|it| it.text()));
    let references = references_from(after.snapshot, &after.binding.template);
    let edits = LazyCell::new(|| changed_bytes(texts));
    let output = |data: &Value, lens: Lens<'_>| after.render(data, lens).ok();
    let gives_stand_in = |call: &&Reference| {
        let lens = Lens { watch: Some(&call.location), ..Lens::default() };
        let mut results =
            samples.iter().filter_map(|it| output(it, lens)).flat_map(|it| it.watched);
        results.any(|it| it.starts_with(STAND_IN_START))
    };
    let is_call = |it: &&Reference| {
        matches!(it.symbol.meaning, Meaning::Function(_))
            && it.location.id() == template.source.id()
    };
    let calls = Vec::from_iter(references.iter().filter(is_call));

    let mut branches = Vec::new();
    for block in template.outline.blocks.iter().filter(|_| !calls.is_empty()) {
        let tags = Vec::from_iter(block.tags());
        for (index, ends) in tags.windows(2).enumerate() {
            let is_inside = |it: &&Sides<Range<usize>>| {
                it.after.start <= ends[1].start && ends[0].end <= it.after.end
            };
            let own = Vec::from_iter(edits.iter().filter(is_inside));
            let is_in_condition =
                |call: &&Reference| tags[..=index].iter().any(|it| it.covers(call.location.span));
            let deciding =
                calls.iter().copied().filter(|it| !own.is_empty() && is_in_condition(it));
            let deciding = Vec::from_iter(deciding);
            branches.extend((!deciding.is_empty()).then_some((own, deciding)));
        }
    }
    let decided_by_helper = branches.into_iter().take(MAX_HIDDEN_BRANCHES);
    let decided_by_helper = decided_by_helper.filter(|(_, calls)| calls.iter().any(gives_stand_in));
    let hidden = decided_by_helper.filter_map(|(edits, _)| {
        let mut text = texts.after.to_owned();
        for edit in edits.into_iter().rev() {
            text.replace_range(edit.after.clone(), &texts.before[edit.before.clone()]);
        }
        let undone = after.binding.reparse(template, text.clone());
        let is_unseen = |data: &Value| {
            let [now, then] = [None, Some(&undone)].map(|substitute| {
                output(data, Lens { substitute, ..Lens::default() }).map(|it| it.bytes)
            });
            now == then
        };
        (gist(&undone) != gist(template) && samples.iter().all(is_unseen)).then_some(text)
    });
    hidden.collect()
}

/// The prose and the tags of a template, without its comments and spacing.
fn gist(template: &Template) -> [String; 2] {
    let text = |span: &Span| template.source.text()[span.range()].split_whitespace();
    [&template.outline.prose, &template.outline.tags].map(|it| it.iter().flat_map(text).collect())
}
