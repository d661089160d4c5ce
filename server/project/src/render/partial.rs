//! Shows a partial as one of its callers runs it, since it has no values of its own.

use base::limits::MAX_PARTIAL_PREVIEW_TRIES;
use base::rule::Rule;
use base::source::{Span, TemplateId};
use db::Snapshot;
use serde_json::json;
use template::checker::Role;
use template::output::{Message, Region, RegionKind, Rendered};
use template::symbol::{Meaning, Reference};

use super::samples::index_of;
use super::{sample_render, samples_of};
use crate::check::{outermost_runs, references_from, roots_of, run_of, templates_below};
use crate::claims::bindings_of;

/// The template whose render previews a file, and the sample that it gets.
pub struct Stage {
    pub root: TemplateId,
    pub sample: usize,
}

/// Picks the caller and the sample that show `template`, which may need no caller but itself.
///
/// Only the samples with this `name` are tried, or else those that the user has chosen, if any.
pub fn stage_of(snapshot: &Snapshot, template: &TemplateId, name: Option<&str>) -> Stage {
    let roots = stage_roots(snapshot, template);
    let has_sample =
        |chosen: &&str| roots.iter().any(|it| index_of(snapshot, it, chosen).is_some());
    let chosen = || snapshot.chosen_samples().iter().map(|it| &**it).find(has_sample);
    first_stage(snapshot, template, &roots, name.or_else(chosen))
}

fn stage_roots(snapshot: &Snapshot, template: &TemplateId) -> Vec<TemplateId> {
    match needs_caller(snapshot, template) {
        true => callers_of(snapshot, template),
        false => vec![template.clone()],
    }
}

/// The first of `roots` and its samples that reach `template`.
fn first_stage(
    snapshot: &Snapshot,
    template: &TemplateId,
    roots: &[TemplateId],
    name: Option<&str>,
) -> Stage {
    let stages = roots.iter().flat_map(|root| {
        let indices: Vec<usize> = match name {
            Some(name) => index_of(snapshot, root, name).into_iter().collect(),
            None => (0..samples_of(snapshot, root).len()).collect(),
        };
        indices.into_iter().map(|sample| Stage { root: root.clone(), sample })
    });
    let mut stages: Vec<Stage> = stages.take(MAX_PARTIAL_PREVIEW_TRIES).collect();
    let reaches = |Stage { root, sample }: &Stage| {
        root == template
            || matches!(&*sample_render(snapshot, root, *sample), Some((_, Ok(it))) if first_run(it, template).is_some())
    };
    if stages.is_empty() {
        return Stage { root: roots.first().unwrap_or(template).clone(), sample: 0 };
    }
    stages.swap_remove(stages.iter().position(reaches).unwrap_or(0))
}

/// As `roots_of`, but also the templates that call what the file defines and never name the file.
fn callers_of(snapshot: &Snapshot, template: &TemplateId) -> Vec<TemplateId> {
    let roots = roots_of(snapshot, template);
    let defines_partials = || {
        references_from(snapshot, template).iter().any(|Reference { location, symbol, .. }| {
            matches!(symbol.meaning, Meaning::Partial)
                && symbol.declared_at.as_ref() == Some(location)
        })
    };
    let binding =
        bindings_of(snapshot, template).first().cloned().filter(|it| it.role == Role::Partial);
    let folder = binding.and_then(|it| it.callers_below.clone());
    let Some(folder) = folder.filter(|_| roots == [template.clone()] && defines_partials()) else {
        return roots;
    };
    let runs = outermost_runs(snapshot, &templates_below(snapshot, &folder));
    let reaching = runs.iter().filter(|run| run.reached.iter().any(|it| it == template));
    let callers: Vec<TemplateId> = reaching.map(|run| run.root.clone()).collect();
    if callers.is_empty() { roots } else { callers }
}

/// A template that others include keeps its own values, unless it reads names that they lack.
fn needs_caller(snapshot: &Snapshot, template: &TemplateId) -> bool {
    bindings_of(snapshot, template).first().cloned().is_some_and(|binding| {
        let lacks_names = || {
            run_of(snapshot, template).findings.iter().any(|it| it.rule == Rule::UnknownVariable)
        };
        binding.role == Role::Partial || binding.callers_below.is_some() && lacks_names()
    })
}

/// The names of the samples that can preview `template`, the default first.
pub fn sample_names(snapshot: &Snapshot, template: &TemplateId) -> Vec<String> {
    let Stage { root, sample } =
        first_stage(snapshot, template, &stage_roots(snapshot, template), None);
    let samples = samples_of(snapshot, &root);
    let mut names: Vec<String> = samples.iter().map(|it| it.name.to_string()).collect();
    if let Some(up_to_default) = names.get_mut(..=sample) {
        up_to_default.rotate_right(1);
    }
    names
}

/// The index of the region of the first call that enters `template` and prints something.
///
/// A call may choose between files, so only a tag that has run shows which one it entered. A file
/// without tags needs no caller.
pub fn first_run(rendered: &Rendered, template: &TemplateId) -> Option<usize> {
    let enters = |&index: &usize| {
        let [call, first, ..] = &rendered.regions[index..] else { return false };
        call.kind == RegionKind::Partial
            && call.origin.id() != template
            && first.origin.id() == template
            && call.output.covers(first.output)
    };
    let calls = (0..rendered.regions.len()).filter(enters);
    calls.min_by_key(|&index| rendered.regions[index].output.is_empty())
}

/// What the region at `index` has printed, as a render of its own.
pub(crate) fn cut_out(rendered: &Rendered, index: usize) -> Rendered {
    let whole = rendered.regions[index].output;
    let clip = |span: Span| {
        let inside = |offset: usize| offset.clamp(whole.start, whole.end) - whole.start;
        Span::new(inside(span.start), inside(span.end))
    };
    let nested = rendered.regions[index + 1..].iter().take_while(|it| it.output.start < whole.end);
    let regions = nested.map(|it| Region { output: clip(it.output), ..it.clone() }).collect();
    let bytes = rendered.bytes[whole.range()].to_vec();

    let messages =
        rendered.messages.iter().map(|it| Message { output: clip(it.output), ..it.clone() });
    let messages: Vec<Message> = messages.filter(|it| !it.output.is_empty()).collect();
    let as_json = |Message { role, output }: &Message| json!({"role": role, "content": [{"text": String::from_utf8_lossy(&bytes[output.range()])}]});
    let json = rendered.json.is_some().then(|| messages.iter().map(as_json).collect());
    Rendered { bytes, regions, messages, json, ..Rendered::default() }
}
