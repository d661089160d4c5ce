//! The whole text of one template on both sides, for an editor's own diff view.

use std::sync::Arc;

use base::source::TemplateId;
use db::Snapshot;
use serde_json::Value;
use template::output::RenderError;

use super::scope::{Scope, exists};
use super::trials::{Version, trials};
use super::{Sides, moves};
use crate::binding::Lens;
use crate::render::{Data, RenderFailure, cut_out, first_run, preview, sample_choice, stage_of};

pub struct Previews {
    pub sample: Arc<str>,
    /// A new template has none.
    pub before: Option<Result<String, RenderError>>,
    pub after: Result<String, RenderError>,
}

/// Renders both sides with the sample that the user has chosen if that shows a change, and else with
/// the first that does. A partial gives what it prints in one of its callers. No secret is shown.
pub fn previews(snapshots: Sides<&Snapshot>, template: &TemplateId) -> Option<Previews> {
    let chosen = sample_choice(snapshots.after, template).current?;
    let root = stage_of(snapshots.after, template, None).root;
    let former = former_name(snapshots, &root);
    let pairs =
        former.iter().flat_map(|before| Version::pairs(snapshots, Sides { before, after: &root }));
    let Some(versions) = pairs.into_iter().next() else {
        let after = match preview(snapshots.after, template, Data::DefaultSample) {
            Ok(rendered) => Ok(rendered.text().into_owned()),
            Err(RenderFailure::Template(error)) => Err(error),
            Err(RenderFailure::BadInput(findings)) => Err(findings.into_iter().next()?.into()),
            Err(_) => return None,
        };
        return Some(Previews { sample: chosen.into(), before: None, after });
    };
    let mut trials = trials(versions.as_ref());
    trials.sort_by_key(|it| *it.sample != chosen);
    let text = |(version, data): (&Version<'_>, &Value)| {
        let rendered = version.render(data, Lens::default())?.for_editor();
        let run = first_run(&rendered, template).filter(|_| root != *template);
        Ok::<_, RenderError>((run.map(|it| cut_out(&rendered, it)), rendered))
    };
    let mut all = trials.iter().map(|trial| {
        let outcomes = versions.as_ref().zip(trial.data.as_ref()).map(text);
        // A partial that prints no tag cannot be told from its caller, so the whole is shown then.
        let are_parts = outcomes.as_ref().both().iter().all(|it| !matches!(it, Ok((None, _))));
        let Sides { before, after } = outcomes.map(|outcome| {
            let (part, whole) = outcome?;
            Ok(part.filter(|_| are_parts).unwrap_or(whole).text().into_owned())
        });
        Previews { sample: Arc::clone(&trial.sample), before: Some(before), after }
    });
    let shows_change =
        |it: &Previews| matches!((&it.before, &it.after), (Some(Ok(old)), Ok(new)) if old != new);
    let first = all.next()?;
    Some(if shows_change(&first) { first } else { all.find(shows_change).unwrap_or(first) })
}

/// A prompt that has moved is looked for in the folders that the user works in.
fn former_name(snapshots: Sides<&Snapshot>, template: &TemplateId) -> Option<TemplateId> {
    if exists(snapshots.before, template) {
        return Some(template.clone());
    }
    let folders = snapshots.after.working_folders().iter().map(|it| it.as_path().into());
    let mut removed = Scope::of(snapshots.before, &Vec::from_iter(folders)).templates;
    removed.retain(|it| !exists(snapshots.after, it));
    let names = moves::follow(snapshots, Sides { before: removed, after: vec![template.clone()] });
    names.into_iter().find(|it| it.after.is_some())?.before
}
