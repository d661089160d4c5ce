//! Finds the edit behind a difference, by undoing each edit that the prompt has read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::source::{Source, Span};
use db::Contrast;
use rustc_hash::FxHashSet;
use serde_json::Value;
use template::output::RenderError;
use template::parse::Template;

use super::hunks::{Hunk, Hunks};
use super::pairing::changed_ranges;
use super::text::Text;
use super::trials::{Trial, Version, edited_templates};
use super::words::{starts_of, words_of};
use super::{Sides, calls};
use crate::binding::Lens;
use crate::check::run_of;
use crate::config::CONFIG_NAME;

/// The edits that may have changed one prompt.
pub(super) struct Suspects<'a> {
    versions: Sides<&'a Version<'a>>,
    contrast: &'a Contrast<'a>,
    pub(super) texts: Vec<EditedText>,
}

/// The prompt's own template, or a partial.
pub(super) struct EditedText {
    pub(super) sources: Sides<Arc<Source>>,
    /// A string may be joined from pieces in several.
    pub(super) files: Vec<PathBuf>,
    /// That of the after side.
    pub(super) template: Arc<Template>,
    /// The old text, as the after side would parse it.
    undone: Arc<Template>,
}

/// What the after side gives without one edit.
struct Undone<'a> {
    files: &'a [PathBuf],
    outcome: Result<Text, RenderError>,
}

impl<'a> Suspects<'a> {
    pub(super) fn of(versions: Sides<&'a Version<'a>>, contrast: &'a Contrast<'a>) -> Suspects<'a> {
        let edited = edited_templates(versions).into_iter().map(|templates| {
            let sources = templates.as_ref().map(|it| Arc::clone(&it.source));
            let old_text = sources.before.text().to_owned();
            EditedText {
                files: edited_files(sources.as_ref(), contrast),
                undone: versions.after.binding.reparse(&templates.after, old_text),
                template: templates.after,
                sources,
            }
        });
        Suspects { versions, contrast, texts: edited.collect() }
    }

    /// The causes of each of `hunks`: the edits without which it would not be there.
    pub(super) fn of_hunks(
        &self,
        trial: &Trial,
        texts: &Sides<Text>,
        hunks: &[Hunk],
    ) -> Vec<Vec<PathBuf>> {
        let edits_between = |after: &Text| {
            let texts = Sides { before: texts.before.clone(), after: after.clone() };
            let mut edits = Hunks::default();
            edits.more(&texts);
            edits.into_shown()
        };
        let (mut effective, mut needed) = (Vec::new(), Vec::new());
        for Undone { files, outcome } in self.undo_each(trial) {
            match outcome {
                Ok(text) if text.text == texts.after.text => {}
                Ok(text) => effective.push((files, edits_between(&text))),
                Err(_) => needed.push(files),
            }
        }
        let causes = |hunk: &Hunk| {
            let is_gone =
                |left: &FxHashSet<String>| hunk.prints.iter().any(|it| !left.contains(it));
            let sure = effective.iter().filter(|(_, left)| is_gone(left)).map(|(files, _)| *files);
            let sure = Vec::from_iter(sure);
            self.or_surroundings(if sure.is_empty() { &needed } else { &sure }, trial)
        };
        hunks.iter().map(causes).collect()
    }

    /// The edits without which the after side would fail, if it does not, or the other way round.
    pub(super) fn of_failure(&self, trial: &Trial, fails_now: bool) -> Vec<PathBuf> {
        let undone = self.undo_each(trial);
        let deciding = undone.iter().filter(|it| it.outcome.is_ok() == fails_now);
        let mut files = Vec::from_iter(deciding.map(|it| it.files));
        if files.is_empty() {
            files.extend(self.texts.iter().map(|it| &*it.files));
        }
        self.or_surroundings(&files, trial)
    }

    fn undo_each<'s>(&'s self, trial: &'s Trial) -> Vec<Undone<'s>> {
        let version = self.versions.after;
        let render = |data: &Value, substitute| {
            let rendered = version.render(data, Lens { substitute, ..Lens::default() })?;
            Ok(Text::of(&version.binding, rendered))
        };
        let texts = self.texts.iter().map(|it| Undone {
            files: &it.files,
            outcome: render(&trial.data.after, Some(&it.undone)),
        });
        let values = trial.call.values.iter().map(|it| Undone {
            files: &it.files,
            outcome: render(&it.undone(trial.data.as_ref()), None),
        });
        texts.chain(values).collect()
    }

    fn or_surroundings(&self, files: &[&[PathBuf]], trial: &Trial) -> Vec<PathBuf> {
        let files = self.differing(files.concat());
        if files.is_empty() { self.surroundings(trial) } else { files }
    }

    /// The first kind of thing that differs: the set-up in the program, what else the render reads,
    /// the config, or anything that the check reads.
    fn surroundings(&self, trial: &Trial) -> Vec<PathBuf> {
        let (version, bindings) = (self.versions.after, self.versions.map(|it| &*it.binding));
        let calls = bindings.both().into_iter().filter_map(|it| it.calls.as_ref());
        let places =
            calls.flat_map(|it| it.own().flat_map(|call| &call.chain).chain([&it.setup.at]));
        let of_calls = Vec::from_iter(places.map(|it| it.path().to_owned()));
        let of_setup = if calls::have_one_setup(bindings) { Vec::new() } else { of_calls.clone() };
        let (_, mut of_render) =
            self.contrast.during(|_| version.render(&trial.data.after, Lens::default()));
        of_render.retain(|path| self.texts.iter().all(|it| !it.files.contains(path)));
        let (_, of_check) = self.contrast.during(|it| run_of(it, &version.binding.template));
        let configs = of_check.iter().filter(|it| it.ends_with(CONFIG_NAME)).cloned().collect();
        // A partial that is new or gone is read on one side only.
        let runs = self.versions.map(|it| run_of(it.snapshot, &it.binding.template));
        let reached = runs
            .as_ref()
            .map(|run| BTreeSet::from_iter(run.reached.iter().filter_map(|it| it.as_file())));
        let lone = reached.before.symmetric_difference(&reached.after).map(PathBuf::from).collect();
        let kinds = [of_setup, of_render, configs, lone, of_check, of_calls].into_iter();
        kinds.map(|it| self.differing(it)).find(|it| !it.is_empty()).unwrap_or_default()
    }

    fn differing(&self, files: Vec<PathBuf>) -> Vec<PathBuf> {
        let files = BTreeSet::from_iter(files).into_iter();
        files.filter(|it| self.contrast.file_differs(it)).collect()
    }
}

/// The files that spell what differs between two versions of a text.
fn edited_files(sources: Sides<&Arc<Source>>, contrast: &Contrast<'_>) -> Vec<PathBuf> {
    let own = sources.after.path();
    let mut files: BTreeSet<PathBuf> = BTreeSet::new();
    if sources.after.map().is_some() {
        let words = sources.map(|it| Vec::from_iter(words_of(it.text())));
        let starts = words.as_ref().map(|it| starts_of(it, 0));
        for range in changed_ranges(words.as_ref().map(Vec::as_slice)) {
            for ((source, starts), range) in sources.zip(starts.as_ref()).zip(range).both() {
                let places = range.map(|word| source.at(Span::new(starts[word], starts[word + 1])));
                files.extend(places.map(|it| it.in_file().path().to_owned()));
            }
        }
    }
    // The file that a prompt has left is no news.
    let is_former = |path: &Path| path != own && path == sources.before.path();
    files.retain(|it| !is_former(it) && contrast.file_differs(it));
    if files.is_empty() { vec![own.to_owned()] } else { files.into_iter().collect() }
}
