//! The samples of a template: those that it is given, and those that show its other branches.
//!
//! The latter cost a search, so they are made only for a caller that asks for them or names one.

use std::sync::Arc;

use base::source::{Location, TemplateId};
use db::Snapshot;
use serde_json::Value;
use template::checker::{Need, Purpose};
use template::parse::Template;
use template::sample::branches::{self, Shape, Subject};
use template::sample::{generate, usage};
use template::trail::Trail;

use crate::binding::{Binding, Lens, Sample, Secrets};
use crate::check::{facts_of, references_from, uses_from};
use crate::claims::binding_of;

/// A claimed template has at least one. If neither a file nor the host has one, it is generated from
/// what the template needs.
pub fn samples_of(snapshot: &Snapshot, template: &TemplateId) -> Arc<[Sample]> {
    Arc::clone(&snapshot.remember(template, |snapshot, template| {
        binding_of(snapshot, template).map(|it| samples_for(snapshot, &it)).unwrap_or_default()
    }))
}

/// As [`samples_of`], for a binding whose context the caller has changed.
pub fn samples_for(snapshot: &Snapshot, binding: &Binding) -> Arc<[Sample]> {
    binding.samples_or_generated(|| needs_of(snapshot, &binding.template))
}

/// [`samples_of`], and then those that reach the branches which these leave out.
pub fn all_samples(snapshot: &Snapshot, template: &TemplateId) -> Arc<Vec<Sample>> {
    snapshot.remember(template, |snapshot, template| {
        let further = made_by(snapshot, template, branches::samples).unwrap_or_default();
        samples_of(snapshot, template).iter().cloned().chain(further).collect()
    })
}

/// The sample at this index of [`all_samples`].
pub fn sample_at(snapshot: &Snapshot, template: &TemplateId, index: usize) -> Option<Sample> {
    let given = samples_of(snapshot, template).get(index).cloned();
    given.or_else(|| all_samples(snapshot, template).get(index).cloned())
}

/// The index in [`all_samples`] of the sample with this name.
pub(super) fn index_of(snapshot: &Snapshot, template: &TemplateId, name: &str) -> Option<usize> {
    let index_in = |samples: &[Sample]| samples.iter().position(|it| *it.name == *name);
    index_in(&samples_of(snapshot, template)).or_else(|| {
        may_name_a_branch(snapshot, template, name)
            .then(|| index_in(&all_samples(snapshot, template)))?
    })
}

/// Whether `name` may be a sample for a branch, which cannot be made while a tag is half typed.
pub(super) fn is_suspended(
    snapshot: &Snapshot,
    root: &TemplateId,
    shown: &TemplateId,
    name: &str,
) -> bool {
    let is_broken = |template| {
        let parsed = binding_of(snapshot, template).and_then(|it| it.parse(snapshot).ok());
        parsed.is_some_and(|it| !it.errors.is_empty())
    };
    may_name_a_branch(snapshot, root, name) && (is_broken(root) || is_broken(shown))
}

/// A choice is a bare name that holds for all prompts, and most of them can rule it out without a search.
fn may_name_a_branch(snapshot: &Snapshot, template: &TemplateId, name: &str) -> bool {
    branches::may_be_name(name, || uses_from(snapshot, template))
}

pub(super) fn needs_of(snapshot: &Snapshot, template: &TemplateId) -> Vec<Need> {
    Vec::clone(&snapshot.remember(template, |snapshot, template| {
        let first = facts_of(snapshot, template, Purpose::Needs).into_iter().next();
        first.map(|facts| facts.needs).unwrap_or_default()
    }))
}

/// See [`branches::probes`]. The `tags` are in `template` or its partials.
pub(crate) fn probes(
    snapshot: &Snapshot,
    template: &TemplateId,
    tags: &[(&Arc<Template>, Location)],
) -> Vec<Sample> {
    made_by(snapshot, template, |subject| branches::probes(subject, tags)).unwrap_or_default()
}

fn made_by(
    snapshot: &Snapshot,
    template: &TemplateId,
    make: impl FnOnce(&Subject<'_>) -> Vec<(String, Value)>,
) -> Option<Vec<Sample>> {
    let binding = binding_of(snapshot, template)?;
    let (parsed, given) = (binding.parse(snapshot).ok()?, samples_of(snapshot, template));
    let made_up = generate::sample(&usage::fill_in(&binding.context, needs_of(snapshot, template)));
    let calls = binding.calls.as_deref();
    let render = |data: &Value, trail: &Trail| {
        let lens = Lens { trail: Some(trail), ..Lens::default() };
        binding.render(snapshot, &parsed, data, lens, Secrets::Hidden)
    };
    let found = make(&Subject {
        template: &parsed,
        given: given.iter().map(|it| (&*it.name, &*it.data)).collect(),
        shape: Shape {
            context: &binding.context,
            is_inferred: binding.is_context_sampled || calls.is_some_and(|it| it.give_context),
            passed: calls.iter().flat_map(|it| &it.all).map(|it| &it.context).collect(),
            made_up: &made_up,
        },
        references: &references_from(snapshot, template),
        compiles_to_render: binding.syntax.compiles_to_render(),
        partial_names: &|| binding.partials.names(snapshot),
        render: &render,
    });
    Some(found.into_iter().map(|(name, data)| Sample::new(&name, data)).collect())
}
