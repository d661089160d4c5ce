//! Renders a template as its host does.

mod chat;
mod choice;
mod partial;
mod samples;

use std::sync::Arc;

use base::data;
use base::finding::Finding;
use base::source::{Source, TemplateId};
use base::types::Type;
use db::Snapshot;
use serde_json::Value;
use template::checker::Role;
use template::output::{RenderError, Rendered};
use template::sample::assignment::Assignment;

use template::sample::{generate, merge, usage};

pub use self::choice::{SampleChoice, all_sample_names, sample_choice};
pub(crate) use self::partial::cut_out;
pub use self::partial::{Stage, first_run, sample_names, stage_of};
pub(crate) use self::samples::probes;
pub use self::samples::{all_samples, sample_at, samples_for, samples_of};
use self::samples::{is_suspended, needs_of};
use crate::binding::{Binding, Lens, Secrets};
use crate::claims::{binding_of, config_problems};
use crate::config::config_for;

/// The context of a render.
#[derive(Clone, Copy)]
pub enum Data<'a> {
    /// The sample that the user has chosen in the editor, or else the first.
    DefaultSample,
    Sample(&'a str),
    /// A JSON or YAML file with the whole context.
    File(&'a Arc<Source>),
}

#[derive(Debug)]
pub enum RenderFailure {
    NotClaimed,
    UnknownSample {
        known: Vec<String>,
    },
    /// An assignment does not fit the data. The text says why.
    BadAssignment(String),
    /// The config, a schema or the data has a mistake.
    BadInput(Vec<Finding>),
    /// The host would fail.
    Template(RenderError),
}

type SampleRender = (Arc<str>, Result<Rendered, RenderError>);

/// Exactly what the host sends, with any values from the environment. Not for editors.
pub fn render(
    snapshot: &Snapshot,
    template: &TemplateId,
    data: Data<'_>,
) -> Result<Rendered, RenderFailure> {
    render_changed(snapshot, template, data, &[])
}

/// As [`render`], with some values of the data changed.
pub fn render_changed(
    snapshot: &Snapshot,
    template: &TemplateId,
    data: Data<'_>,
    assignments: &[Assignment],
) -> Result<Rendered, RenderFailure> {
    render_as_called(snapshot, template, (data, assignments), Secrets::Revealed)
}

/// The same with stand-ins for what is private, since a screen may be shared.
pub fn preview(
    snapshot: &Snapshot,
    template: &TemplateId,
    data: Data<'_>,
) -> Result<Rendered, RenderFailure> {
    render_as_called(snapshot, template, (data, &[]), Secrets::Hidden).map(Rendered::for_editor)
}

/// The name of the sample at `index`, and what `root` gives with it.
pub fn sample_render(
    snapshot: &Snapshot,
    root: &TemplateId,
    index: usize,
) -> Arc<Option<SampleRender>> {
    snapshot.remember(&(root.clone(), index), |snapshot, (root, index)| {
        let binding = binding_of(snapshot, root)?;
        let sample = sample_at(snapshot, root, *index)?;
        Some((sample.name, render_with(snapshot, &binding, &sample.data, Lens::default())))
    })
}

/// A render of the binding's template that is safe to show in an editor.
pub fn render_with(
    snapshot: &Snapshot,
    binding: &Binding,
    data: &Value,
    lens: Lens<'_>,
) -> Result<Rendered, RenderError> {
    binding.render(snapshot, &*binding.parse(snapshot)?, data, lens, Secrets::Hidden)
}

fn run_in_chat(
    snapshot: &Snapshot,
    binding: &Binding,
    data: &Value,
    secrets: Secrets,
) -> Result<Rendered, RenderError> {
    let run_alone = |binding: &Binding, data: &Value| {
        let parsed = binding.parse(snapshot)?;
        binding.render(snapshot, &parsed, data, Lens::default(), secrets)
    };
    let own = run_alone(binding, data)?;
    Ok(chat::in_its_chat(snapshot, binding, (own, data), secrets, &run_alone))
}

/// A partial gives what it prints inside one of its callers.
fn render_as_called(
    snapshot: &Snapshot,
    template: &TemplateId,
    (data, assignments): (Data<'_>, &[Assignment]),
    secrets: Secrets,
) -> Result<Rendered, RenderFailure> {
    let run = |binding: &Binding, data: &Value| run_in_chat(snapshot, binding, data, secrets);
    let failure = |error: RenderError| {
        RenderFailure::Template(RenderError { location: error.location.in_file(), ..error })
    };
    let changed = |mut data: Value| {
        let outcome = assignments.iter().try_for_each(|it| it.apply(&mut data));
        outcome.map(|()| data).map_err(RenderFailure::BadAssignment)
    };
    let own = usable_binding(snapshot, template, secrets)?;
    let name = match data {
        Data::DefaultSample => None,
        Data::Sample(name) => Some(name),
        Data::File(source) => {
            let node = data::parse(source).map_err(|it| RenderFailure::BadInput(vec![it]))?;
            return run(&own, &changed(node.to_json())?).map_err(failure);
        }
    };
    let Stage { root, sample } = stage_of(snapshot, template, name);
    let outermost = usable_binding(snapshot, &root, secrets)?;
    let sample = sample_at(snapshot, &root, sample).ok_or(RenderFailure::NotClaimed)?;
    if let Some(name) =
        name.filter(|name| *sample.name != **name && !is_suspended(snapshot, &root, template, name))
    {
        return Err(match outermost.broken_samples.iter().find(|it| *it.name == *name) {
            Some(broken) => RenderFailure::BadInput(vec![broken.problem.clone()]),
            None => RenderFailure::UnknownSample { known: all_sample_names(snapshot, template) },
        });
    }
    let data = changed(Value::clone(&sample.data))?;
    if root != *template {
        match run(&outermost, &data) {
            Ok(rendered) => {
                if let Some(run) = first_run(&rendered, template) {
                    return Ok(partial::cut_out(&rendered, run));
                }
            }
            Err(error) if error.location.id() == template => return Err(failure(error)),
            // A mistake elsewhere in the caller is not this file's.
            Err(_) => {}
        }
    }
    if root == *template && own.role == Role::Template {
        return run(&own, &data).map_err(failure);
    }
    // No caller gives it values, so those that it reads are made up.
    let made_up = generate::sample(&usage::fill_in(&Type::UNKNOWN, needs_of(snapshot, template)));
    let (completed, made_up) =
        (changed(merge::completed(&sample.data, &made_up))?, changed(made_up));
    run(&own, &completed)
        .or_else(|error| made_up.ok().and_then(|it| run(&own, &it).ok()).ok_or(error))
        .map_err(failure)
}

/// In an editor, where samples are half typed, a broken one does not keep the others from use.
fn usable_binding(
    snapshot: &Snapshot,
    template: &TemplateId,
    secrets: Secrets,
) -> Result<Arc<Binding>, RenderFailure> {
    let binding = binding_of(snapshot, template);
    let of_config = config_for(snapshot, &template.file).map(|it| config_problems(snapshot, &it));
    let problems = of_config
        .iter()
        .flat_map(|it| it.iter())
        .chain(binding.iter().flat_map(|it| &*it.problems));
    let is_passed_over = |problem: &Finding| {
        let mut broken = binding.iter().flat_map(|it| &*it.broken_samples);
        matches!(secrets, Secrets::Hidden)
            && broken.any(|it| it.problem.location == problem.location)
    };
    let mistakes =
        Vec::from_iter(problems.filter(|it| it.is_error() && !is_passed_over(it)).cloned());
    if !mistakes.is_empty() {
        return Err(RenderFailure::BadInput(mistakes));
    }
    binding.ok_or(RenderFailure::NotClaimed)
}
