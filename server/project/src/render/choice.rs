//! The samples that an editor offers for a template.

use std::collections::HashSet;

use base::source::TemplateId;
use db::Snapshot;

use super::samples::is_suspended;
use super::{
    Stage, all_samples, first_run, sample_at, sample_names, sample_render, samples_of, stage_of,
};
use crate::claims::binding_of;

#[derive(Default)]
pub struct SampleChoice {
    /// The default first. A broken sample keeps its place, so that a typo does not switch samples.
    /// Of the samples for branches it has only the current one.
    pub names: Vec<String>,
    /// The one that the user has chosen last, or else the default.
    pub current: Option<String>,
}

pub fn sample_choice(snapshot: &Snapshot, template: &TemplateId) -> SampleChoice {
    let mut names = sample_names(snapshot, template);
    // A choice may put a partial in another caller than its first, with other samples.
    let Stage { root, sample } = stage_of(snapshot, template, None);
    if let Some(binding) = binding_of(snapshot, &root) {
        let (samples, current) = (samples_of(snapshot, &root), sample_at(snapshot, &root, sample));
        let usable = samples.iter().chain(&current).map(|it| (&it.name, usize::MAX));
        let broken = binding.broken_samples.iter().map(|it| (&it.name, it.position));
        for (name, position) in usable.chain(broken) {
            if !names.iter().any(|known| *known == **name) {
                names.insert(position.min(names.len()), name.to_string());
            }
        }
        let latest = snapshot.chosen_samples().first().map(|it| it.to_string());
        let latest = latest.filter(|it| !names.contains(it));
        names.extend(latest.filter(|it| is_suspended(snapshot, &root, template, it)));
    }
    let mut chosen = snapshot.chosen_samples().iter();
    let chosen = chosen.find_map(|chosen| names.iter().find(|name| **name == **chosen));
    SampleChoice { current: chosen.or(names.first()).cloned(), names }
}

/// The names of [`sample_choice`], with those of the samples that show the other branches.
pub fn all_sample_names(snapshot: &Snapshot, template: &TemplateId) -> Vec<String> {
    let mut names = sample_choice(snapshot, template).names;
    let root = stage_of(snapshot, template, None).root;
    let given = samples_of(snapshot, &root).len();
    // Most branches of a caller make no difference to a partial.
    let mut texts = HashSet::new();
    let mut shows_more = |index| {
        let Some((_, Ok(rendered))) = &*sample_render(snapshot, &root, index) else { return false };
        let run = first_run(rendered, template).map(|it| &rendered.regions[it]);
        run.is_some_and(|it| texts.insert(rendered.text_of(it).into_owned()))
    };
    for (index, sample) in all_samples(snapshot, &root).iter().enumerate() {
        let is_named = names.iter().any(|it| *it == *sample.name);
        if (root == *template || shows_more(index) || is_named) && index >= given {
            names.retain(|it| *it != *sample.name);
            names.push(sample.name.to_string());
        }
    }
    names
}
