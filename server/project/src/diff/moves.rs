//! Follows each prompt from one side to the other, also where its name has changed.

use std::sync::Arc;

use base::source::{Source, TemplateId};
use db::{Snapshot, in_parallel};

use super::Sides;
use super::words::Bag;
use crate::claims::bindings_of;

/// A removed prompt and a new one are the same if their texts are this alike, in percent.
const LEAST_LIKENESS: usize = 70;
/// What it adds to that if they have the same key, or the same file name.
const BONUS: usize = 20;

/// The names of each prompt on the sides that have it.
pub(super) fn follow(
    snapshots: Sides<&Snapshot>,
    prompts: Sides<Vec<TemplateId>>,
) -> Vec<Sides<Option<TemplateId>>> {
    let sources = snapshots
        .zip(prompts.as_ref())
        .map(|(snapshot, names)| in_parallel(names, |it| source_of(snapshot, it)));
    let mut left = prompts.as_ref().zip(sources.as_ref()).map(|(names, sources)| {
        Vec::from_iter(names.iter().zip(sources.iter().map(|it| it.as_deref().map(Source::text))))
    });
    let mut pairs = left.take_equal(|&(name, text)| Some((name, text)));
    // A string that is put among others with its key gives those new numbers.
    pairs.extend(left.take_equal(|&(name, text)| Some((&name.file, unnumbered(name)?, text?))));
    pairs.extend(left.take_equal(|&(name, _)| Some(name)));
    pairs.extend(left.take_equal(|&(name, text)| Some((last_part(name), text?))));
    pairs.extend(left.take_equal(|&(_, text)| text));
    let mut names = Vec::from_iter(pairs.into_iter().map(|pair| pair.map(|(it, _)| Some(it))));

    let mut left = left
        .map(|all| Vec::from_iter(all.into_iter().map(|(name, text)| (name, text.map(Bag::of)))));
    let alike = left.take_best(|(old, before), (new, after)| {
        let bonus = if last_part(old) == last_part(new) { BONUS } else { 0 };
        let score = before.as_ref()?.likeness(after.as_ref()?) + bonus;
        (score >= LEAST_LIKENESS).then_some(score)
    });
    names.extend(alike.into_iter().map(|pair| pair.map(|(it, _)| Some(it))));
    names.extend(left.before.iter().map(|(it, _)| Sides { before: Some(*it), after: None }));
    names.extend(left.after.iter().map(|(it, _)| Sides { before: None, after: Some(*it) }));
    names.into_iter().map(|pair| pair.map(Option::<&TemplateId>::cloned)).collect()
}

fn source_of(snapshot: &Snapshot, template: &TemplateId) -> Option<Arc<Source>> {
    let value = bindings_of(snapshot, template).first()?.container.value().cloned();
    value.or_else(|| snapshot.source(&template.file).ok())
}

/// The key without the numbers that count places: `ask~2` and `messages.1.text` have such.
fn unnumbered(template: &TemplateId) -> Option<Vec<&str>> {
    let parts = template.key.as_ref()?.split(['.', '~']);
    Some(parts.filter(|it| it.parse::<usize>().is_err()).collect())
}

fn last_part(template: &TemplateId) -> Option<&str> {
    template.key.as_deref().or_else(|| template.file.file_stem()?.to_str())
}
