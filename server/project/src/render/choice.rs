//! The samples that an editor offers for a template.

use base::source::TemplateId;
use db::Snapshot;

use super::{sample_names, samples_of, stage_of};
use crate::claims::binding_of;

#[derive(Default)]
pub struct SampleChoice {
    /// The default first. A broken sample keeps its place, so that a typo does not switch samples.
    pub names: Vec<String>,
    /// The one that the user has chosen last, or else the default.
    pub current: Option<String>,
}

pub fn sample_choice(snapshot: &Snapshot, template: &TemplateId) -> SampleChoice {
    let mut names = sample_names(snapshot, template);
    // A choice may put a partial in another caller than its first, with other samples.
    if let Some(binding) = binding_of(snapshot, &stage_of(snapshot, template, None).root) {
        let samples = samples_of(snapshot, &binding);
        let usable = samples.iter().map(|it| (&it.name, usize::MAX));
        let broken = binding.broken_samples.iter().map(|it| (&it.name, it.position));
        for (name, position) in usable.chain(broken) {
            if !names.iter().any(|known| *known == **name) {
                names.insert(position.min(names.len()), name.to_string());
            }
        }
    }
    let mut chosen = snapshot.chosen_samples().iter();
    let chosen = chosen.find_map(|chosen| names.iter().find(|name| **name == **chosen));
    SampleChoice { current: chosen.or(names.first()).cloned(), names }
}
