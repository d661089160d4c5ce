//! Compares the two versions of one prompt.

use std::mem::discriminant;
use std::path::PathBuf;
use std::sync::Arc;

use base::source::TemplateId;
use db::{Contrast, Snapshot};
use serde_json::Value;
use template::output::RenderError;
use template::tokens::Tokens;

use super::causes::{EditedText, Suspects};
use super::hidden::undone_branches;
use super::hunks::Hunks;
use super::registered::edited_partials;
use super::text::Text;
use super::trials::{Trial, Version, own_values, trials};
use super::{Change, Detail, Difference, Sides};
use crate::binding::Lens;
use crate::claims::bindings_of;
use crate::render::samples_for;

type Outcome = Result<Text, RenderError>;

/// Gives nothing for a prompt that keeps its name and its text.
pub(super) fn compare(
    snapshots: Sides<&Snapshot>,
    contrast: &Contrast<'_>,
    names: &Sides<Option<TemplateId>>,
) -> Option<Change> {
    let (tokens, values, differences) = Default::default();
    let mut change =
        Change { names: names.clone(), sample: None, tokens, own_values: values, differences };
    let Some(both) = names.as_ref().map(Option::as_ref).transpose() else {
        return Some(on_one_side(snapshots, change));
    };
    let pairs = Version::pairs(snapshots, both);
    let mut found = Found::default();
    for versions in &pairs {
        found.try_all(versions.as_ref(), contrast);
        for partial in edited_partials(versions.as_ref()) {
            let files = partial.before.files.union(&partial.after.files);
            let files = Vec::from_iter(files.filter(|it| contrast.file_differs(it)).cloned());
            found.add_texts(partial.as_ref().map(|it| &*it.text), &files);
        }
    }
    if found.differences.is_empty() && !both.differ() {
        return None;
    }
    let (trial, outcomes) = found.counted?;
    change.sample = name_of(&trial);
    change.tokens = outcomes.map(|it| Some(Tokens::of(&it.ok()?.text)));
    // A template that does not parse reads nothing, and has dropped nothing.
    if change.tokens.transpose().is_some() {
        change.own_values = own_values(pairs[0].as_ref());
    }
    Some(Change { differences: found.differences, ..change })
}

/// Counts a new or a removed prompt. Its text is in the edit itself, and is shown only for a message,
/// which changes the chat that it is part of.
fn on_one_side(snapshots: Sides<&Snapshot>, mut change: Change) -> Change {
    let outcomes = snapshots.zip(change.names.as_ref()).map(|(snapshot, name)| {
        let version = Version::all(snapshot, name.as_ref()?).into_iter().next()?;
        Some(outcome(&version, &samples_for(snapshot, &version.binding)[0].data))
    });
    change.tokens = outcomes.as_ref().map(|it| Some(Tokens::of(&it.as_ref()?.as_ref().ok()?.text)));
    let causes = vec![change.name().file.to_path_buf()];
    let messages = snapshots.zip(change.names.as_ref()).zip(outcomes.as_ref()).map(
        |((snapshot, name), outcome)| {
            let bindings = bindings_of(snapshot, name.as_ref()?);
            bindings.first()?.calls.as_ref()?.setup.role.as_ref()?;
            outcome.clone()?.ok()
        },
    );
    let hunks = Hunks::default().more(&messages.map(Option::unwrap_or_default));
    change.differences.extend(hunks.into_iter().map(|hunk| Difference {
        detail: Detail::Output(hunk),
        sample: None,
        causes: causes.clone(),
    }));
    if let Some(Err(error)) = outcomes.after {
        change.differences.push(Difference { detail: Detail::Fails(error), sample: None, causes });
    }
    change
}

#[derive(Default)]
struct Found {
    differences: Vec<Difference>,
    hunks: Hunks,
    /// The first trial that has shown a difference, or else the first of all.
    counted: Option<(Trial, Sides<Outcome>)>,
}

impl Found {
    fn try_all(&mut self, versions: Sides<&Version<'_>>, contrast: &Contrast<'_>) {
        let suspects = Suspects::of(versions, contrast);
        let (trials, mut first_outcomes) = (trials(versions), None);
        let regular = trials.iter().filter(|it| !it.is_spare && !suspects.texts.is_empty());
        let samples = Vec::from_iter(regular.map(|it| it.data.after.clone()));
        for trial in trials {
            if trial.is_spare && (suspects.texts.is_empty() || !self.differences.is_empty()) {
                continue;
            }
            let outcomes = versions.zip(trial.data.as_ref()).map(|(it, data)| outcome(it, data));
            first_outcomes
                .get_or_insert_with(|| outcomes.as_ref().map(|it| it.as_ref().err().cloned()));
            let had_none = self.differences.is_empty();
            self.add(&trial, &outcomes, &suspects);
            if self.counted.is_none() || had_none && !self.differences.is_empty() {
                self.counted = Some((trial, outcomes));
            }
        }
        let errors = first_outcomes.unwrap_or_default();
        let has_hunks = self.differences.iter().any(|it| it.detail.hunk().is_some());
        if !has_hunks && (errors.before.is_some() || errors.after.is_some()) {
            return self.add_sources(&suspects, errors.after);
        }
        for edited in &suspects.texts {
            for undone in undone_branches(versions.after, edited, &samples) {
                self.add_source(edited, &undone);
            }
        }
    }

    fn add(&mut self, trial: &Trial, outcomes: &Sides<Outcome>, suspects: &Suspects<'_>) {
        let difference = |detail, causes| Difference { detail, sample: name_of(trial), causes };
        let (detail, fails_now) = match outcomes.as_ref().both() {
            [Ok(before), Ok(after)] if before.text != after.text => {
                let texts = Sides { before, after }.map(Text::clone);
                let hunks = self.hunks.more(&texts);
                if !hunks.is_empty() {
                    let causes = suspects.of_hunks(trial, &texts, &hunks);
                    let details = hunks.into_iter().map(Detail::Output).zip(causes);
                    self.differences.extend(details.map(|(it, causes)| difference(it, causes)));
                }
                return;
            }
            [Ok(_), Err(error)] if trial.is_own.after => (Detail::Fails(error.clone()), true),
            [Err(error), Ok(_)] if trial.is_own.before => {
                (Detail::FailedBefore(error.clone()), false)
            }
            _ => return,
        };
        if !self.has_one_like(&detail) {
            self.differences.push(difference(detail, suspects.of_failure(trial, fails_now)));
        }
    }

    /// Without this, an edit to a prompt that cannot be rendered would pass for no change.
    fn add_sources(&mut self, suspects: &Suspects<'_>, error: Option<RenderError>) {
        let Some(first) = suspects.texts.first() else { return };
        if let Some(detail) = error.map(Detail::Fails).filter(|it| !self.has_one_like(it)) {
            self.differences.push(Difference { detail, sample: None, causes: first.files.clone() });
        }
        for edited in &suspects.texts {
            self.add_source(edited, edited.sources.before.text());
        }
    }

    fn add_source(&mut self, edited: &EditedText, before: &str) {
        self.add_texts(Sides { before, after: edited.sources.after.text() }, &edited.files);
    }

    fn add_texts(&mut self, texts: Sides<&str>, causes: &[PathBuf]) {
        let hunks = self.hunks.more(&texts.map(Text::plain));
        self.differences.extend(hunks.into_iter().map(|hunk| Difference {
            detail: Detail::Source(hunk),
            sample: None,
            causes: causes.to_vec(),
        }));
    }

    fn has_one_like(&self, detail: &Detail) -> bool {
        self.differences.iter().any(|it| discriminant(&it.detail) == discriminant(detail))
    }
}

fn outcome(version: &Version<'_>, data: &Value) -> Outcome {
    Ok(Text::of(&version.binding, version.render(data, Lens::default())?))
}

fn name_of(trial: &Trial) -> Option<Arc<str>> {
    (!trial.is_default).then(|| trial.sample.clone())
}
