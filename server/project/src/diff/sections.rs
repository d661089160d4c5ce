//! Groups the differences, so that an edit which reaches many prompts is shown once.

use std::path::PathBuf;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Change, Detail, Difference};

/// Differences that each of some prompts has.
pub struct Section<'a> {
    pub prompts: Vec<&'a Change>,
    /// As they are in the first of the prompts.
    pub differences: Vec<&'a Difference>,
}

/// What the differences that one edit makes in several prompts have in common.
type Edit<'a> = (&'a [PathBuf], &'a str);

/// The sections for the changes that have differences, those with the most prompts first.
pub fn sections(changes: &[Change]) -> Vec<Section<'_>> {
    let all = || {
        let numbered = changes.iter().enumerate();
        numbered.flat_map(|(index, it)| it.differences.iter().map(move |one| (index, one)))
    };
    let from_elsewhere = all().filter(|&(index, it)| !is_own(&changes[index], it));
    let from_elsewhere = FxHashSet::from_iter(from_elsewhere.map(|(_, it)| edit_of(it)));
    let mut reach: IndexMap<Edit<'_>, Vec<usize>> = IndexMap::new();
    for (index, difference) in all().filter(|(_, it)| from_elsewhere.contains(&edit_of(it))) {
        let prompts = reach.entry(edit_of(difference)).or_default();
        prompts.extend((prompts.last() != Some(&index)).then_some(index));
    }
    reach.retain(|_, prompts| prompts.len() > 1);

    // The edits to a prompt's own text stay together. They are grouped only if all of them recur,
    // as after a search and replace, or where strings share a piece.
    let mut alike: IndexMap<Vec<Edit<'_>>, Vec<usize>> = IndexMap::new();
    for (index, change) in changes.iter().enumerate() {
        let own = change.differences.iter().filter(|it| !reach.contains_key(&edit_of(it)));
        let own = own.map(|it| match it.detail.hunk() {
            Some(hunk)
                if is_own(change, it)
                    && (change.name().key.is_none() || hunk.edit == hunk.wording) =>
            {
                (&[][..], &*hunk.wording)
            }
            _ => edit_of(it),
        });
        alike.entry(own.collect()).or_default().push(index);
    }
    let alike: IndexMap<usize, Vec<usize>> = alike.into_values().map(|it| (it[0], it)).collect();

    let mut grouped: IndexMap<&[usize], Vec<&Difference>> = IndexMap::new();
    for (index, difference) in all() {
        let prompts = reach.get(&edit_of(difference)).or_else(|| alike.get(&index));
        if let Some(prompts) = prompts.filter(|it| it[0] == index) {
            grouped.entry(prompts).or_default().push(difference);
        }
    }
    let section = |(prompts, differences): (&[usize], _)| Section {
        prompts: prompts.iter().map(|&index| &changes[index]).collect(),
        differences,
    };
    let mut sections = Vec::from_iter(grouped.into_iter().map(section));
    sections.sort_by_key(|it| std::cmp::Reverse(it.prompts.len()));
    sections
}

fn is_own(change: &Change, difference: &Difference) -> bool {
    difference.causes == [&*change.name().file]
}

fn edit_of(difference: &Difference) -> Edit<'_> {
    let words = match &difference.detail {
        Detail::Output(hunk) | Detail::Source(hunk) => &hunk.edit,
        Detail::FailedBefore(error) | Detail::Fails(error) => &error.message,
    };
    (&difference.causes, words)
}
