//! Go to definition, find references, and what to mark with the place under the cursor.

use std::collections::HashSet;

use base::source::{Location, Span, TemplateId};
use db::Snapshot;
use project::binding::Origin;
use project::config::config_for;
use template::symbol::Meaning;

use super::occurrences::{self, Occurrence};
use crate::cursor::{Bound, is_ours};
use crate::occurrences::{places, walks_around, walks_through};
use crate::values::{arguments, path_of};

pub(crate) fn definitions(
    snapshot: &Snapshot,
    template: &TemplateId,
    offset: usize,
) -> Vec<Location> {
    let walks = walks_through(snapshot, template);
    let named = occurrences::at(&walks, template, offset);
    let mut found = declarations(&named);
    if found.is_empty() {
        found.extend(named.into_iter().find_map(|it| helper_in_config(snapshot, it)));
    }
    found
}

/// `text` is a template, or any other file in which a name may be declared.
pub(crate) fn references(
    snapshot: &Snapshot,
    text: &TemplateId,
    offset: usize,
    with_declarations: bool,
) -> Option<Vec<Location>> {
    let is_claimed = text.key.is_some() || is_ours(snapshot, &text.file);
    if !is_claimed && config_for(snapshot, &text.file).is_none() {
        return None;
    }
    let walks = walks_around(snapshot, &text.file);
    let mut wanted = occurrences::at(&walks, text, offset);
    if wanted.is_empty() {
        let is_here = |at: &Location| {
            !at.span.is_empty() && at.span.covers(Span::empty(offset)) && at.id() == text
        };
        let all = occurrences::all(&walks);
        wanted
            .extend(all.filter(|it| it.reference.symbol.declared_at.as_ref().is_some_and(is_here)));
    }
    if wanted.is_empty() && !is_claimed {
        return None;
    }
    let found = occurrences::like(&walks, &wanted);
    let (mut places, declarations) = (places(snapshot, &found), declarations(&found));
    places.retain(|place| !declarations.contains(place));
    places.extend(declarations.into_iter().filter(|_| with_declarations));
    Some(places)
}

pub(crate) fn related_spans(snapshot: &Snapshot, bound: &Bound, offset: usize) -> Vec<Span> {
    let (walks, outline) = (walks_through(snapshot, bound.id()), &bound.template.outline);
    let named = occurrences::at(&walks, bound.id(), offset);
    let block = outline.tag_at(offset).and_then(|tag| outline.block_of(tag));
    let is_block_word = |it: &Occurrence<'_>| {
        matches!(it.reference.symbol.meaning, Meaning::Keyword)
            || block.is_some_and(|block| block.name == it.place().1)
    };
    if let Some(block) = block.filter(|_| named.iter().all(is_block_word)) {
        return block.tags().collect();
    }
    let mut found = occurrences::like(&walks, &named);
    found.retain(|it| it.place().0 == bound.id());
    places(snapshot, &found).into_iter().map(|place| place.span).collect()
}

fn helper_in_config(
    snapshot: &Snapshot,
    Occurrence { walk, reference }: Occurrence<'_>,
) -> Option<Location> {
    let Meaning::Function(function) = &reference.symbol.meaning else { return None };
    let config = config_for(snapshot, &walk.root.file)?;
    let helpers = match walk.binding.origin {
        Origin::Entry(index) => &config.entries.get(index)?.written.helpers,
        Origin::Calls => &config.defaults.helpers,
        Origin::Host => return None,
    };
    Some(config.locate(helpers.names().find(|it| **it.get_ref() == *function.name)?))
}

/// A value is declared by every argument that supplies it, too.
fn declarations(occurrences: &[Occurrence<'_>]) -> Vec<Location> {
    let declared = occurrences.iter().filter_map(|it| it.reference.symbol.declared_at.as_ref());
    let mut values = HashSet::new();
    let passed = occurrences.iter().filter_map(|Occurrence { walk, reference }| {
        let path = path_of(&reference.symbol)?;
        values.insert((&walk.root, path)).then(|| arguments(&walk.binding, path))
    });
    let mut places = declared.cloned().chain(passed.flatten()).collect();
    occurrences::sort(&mut places);
    places
}
