//! Go to definition, find references, and what to mark with the place under the cursor.

use std::path::Path;

use super::occurrences::{self, Occurrence};
use crate::checker::Meaning;
use crate::source::{Location, Span};
use crate::syntax::Block;
use crate::workspace::Snapshot;

impl Snapshot {
    /// Where the name at `offset` is declared. In a partial, each caller may give it another meaning.
    pub fn definitions(&self, file: &Path, offset: usize) -> Option<Vec<Location>> {
        let (path, offset) = self.template_at(file, offset);
        self.setup(&path)?;
        let walks = self.walks_through(&path);
        let mut found = declarations(&occurrences::at(&walks, &path, offset));
        if found.is_empty() {
            let named = occurrences::at(&walks, &path, offset);
            found.extend(named.into_iter().find_map(|it| self.helper_in_config(it)));
        }
        Some(found)
    }

    /// Every use in the project of the name at `offset`, which may also be a key in a schema or sample.
    pub fn references(
        &self,
        file: &Path,
        offset: usize,
        with_declarations: bool,
    ) -> Option<Vec<Location>> {
        let is_claimed = self.is_claimed(file);
        if !is_claimed && self.config_for(file).is_none() {
            return None;
        }
        let walks = self.walks_around(file);
        let (path, inner) = self.template_at(file, offset);
        let mut wanted = occurrences::at(&walks, &path, inner);
        if wanted.is_empty() {
            let is_here = |at: &Location| {
                !at.span.is_empty() && at.span.covers(Span::empty(inner)) && at.path() == path
            };
            wanted.extend(
                occurrences::all(&walks)
                    .filter(|it| it.reference.symbol.declared_at.as_ref().is_some_and(is_here)),
            );
        }
        if wanted.is_empty() && !is_claimed {
            return None;
        }
        let found = occurrences::like(&walks, &wanted);
        let (mut places, declarations) = (self.places(&found), declarations(&found));
        if with_declarations {
            places.extend(declarations);
            occurrences::sort(&mut places);
        } else {
            places.retain(|place| !declarations.contains(place));
        }
        Some(places)
    }

    /// The other uses in the file of the name at `offset`, or else the tags of the block there.
    pub fn related_spans(&self, file: &Path, offset: usize) -> Option<Vec<Span>> {
        let (path, offset) = self.template_at(file, offset);
        let template = self.template(&self.setup(&path)?, &path).ok()?;
        let walks = self.walks_through(&path);
        let named = occurrences::at(&walks, &path, offset);
        let tag = template.outline.tag_at(offset);
        let block =
            template.outline.blocks.iter().find(|it| tags_of(it).any(|own| Some(own) == tag));
        let is_block_word = |it: &Occurrence<'_>| {
            matches!(it.reference.symbol.meaning, Meaning::Keyword)
                || block.is_some_and(|block| block.name == it.place().1)
        };
        if let Some(block) = block.filter(|_| named.iter().all(is_block_word)) {
            return Some(tags_of(block).map(|tag| template.source.span_in_file(tag)).collect());
        }
        let mut found = occurrences::like(&walks, &named);
        found.retain(|it| it.place().0 == path);
        Some(self.places(&found).into_iter().map(|place| place.span).collect())
    }

    fn helper_in_config(&self, Occurrence { walk, reference }: Occurrence<'_>) -> Option<Location> {
        let Meaning::Function(function) = &reference.symbol.meaning else { return None };
        let config = self.config_for(&walk.root)?;
        let helpers = &config.entries.get(walk.setup.entry?)?.written.helpers;
        Some(config.locate(helpers.iter().find(|it| **it.get_ref() == *function.name)?))
    }
}

fn declarations(occurrences: &[Occurrence<'_>]) -> Vec<Location> {
    let declared = occurrences.iter().filter_map(|it| it.reference.symbol.declared_at.as_ref());
    let mut places = declared.map(Location::in_file).collect();
    occurrences::sort(&mut places);
    places
}

pub(super) fn tags_of(block: &Block) -> impl Iterator<Item = Span> {
    [block.open].into_iter().chain(block.middles.iter().copied()).chain(block.close)
}
