//! CueLoop, which lets a project override its prompts with files in `.cueloop/prompts/`.

mod check;
mod context;
mod expand;
mod files;
mod folder;
mod placeholders;
mod scan;
mod settings;
mod syntax;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::files::{File, Need, Slot};
use self::settings::{PROJECT_FILE, Settings};
use super::{Companion, Description, Host};
use crate::checker::Checker;
use crate::disk::Entry;
use crate::finding::Finding;
use crate::output::{RenderError, Rendered};
use crate::setup::{Note, Setup};
use crate::syntax::{Job, Template};
use crate::workspace::Snapshot;

pub(super) struct CueLoop;

impl Host for CueLoop {
    fn name(&self) -> &'static str {
        "cueloop"
    }

    fn setup(&self, _: &crate::syntax::Settings<'_>) -> Setup {
        Setup::new(Arc::new(syntax::Text))
    }

    fn claims(&self, snapshot: &Snapshot, path: &Path) -> bool {
        folder::is_override(snapshot, path)
    }

    fn adapt(&self, _: &Snapshot, path: &Path, setup: &mut Setup) {
        let samples = File::at(path).map(expand::samples).unwrap_or_default();
        setup.samples = setup.samples.iter().cloned().chain(samples).collect();
    }

    fn describe(&self, _: &Snapshot, path: &Path) -> Description {
        let Some(file) = File::at(path) else { return Description::default() };
        let name = |slot: &Slot| slot.placeholder.name.to_owned();
        let reason = format!("its name makes it an override of CueLoop's `{}`", file.name);
        Description {
            reasons: vec![Note::new(reason)],
            names: file.slots.iter().map(name).collect(),
            required: file.slots.iter().filter(|it| it.need != Need::Optional).map(name).collect(),
        }
    }

    fn companion(&self, snapshot: &Snapshot, path: &Path) -> Option<Companion> {
        let findings = match folder::holding(path) {
            Some(_) if folder::is_override(snapshot, path) => return None,
            Some(folder) => Vec::from_iter(folder::stray(snapshot, folder, path)),
            None => config_findings(snapshot, path.ends_with(PROJECT_FILE).then_some(path)?)?,
        };
        Some(Companion { findings, templates: Vec::new() })
    }

    fn check(&self, template: &Template, checker: &mut Checker<'_>) {
        let path = template.source.path();
        match File::at(path) {
            Some(_) if checker.is_completing() => {}
            Some(file) => {
                // With a broken config, the host builds no prompt at all.
                let settings =
                    Settings::read(checker.snapshot, &project_of(checker.snapshot, path));
                settings.findings().for_each(|finding| checker.report(finding));
                check::check(template, file, checker);
            }
            None => checker.report(folder::misnamed(path, || template.start())),
        }
    }

    fn render(
        &self,
        snapshot: &Snapshot,
        _: &Setup,
        template: &Template,
        job: &Job<'_>,
    ) -> Result<Rendered, RenderError> {
        expand::render(snapshot, &project_of(snapshot, template.source.path()), template, job)
    }
}

/// The config concerns us only in a project that overrides prompts.
fn config_findings(snapshot: &Snapshot, config: &Path) -> Option<Vec<Finding>> {
    let root = config.parent()?.parent()?;
    let prompts = root.join(folder::PROMPTS);
    (snapshot.disk().entry(&prompts) == Entry::Folder).then(|| {
        let mut findings = folder::folders_in_the_way(snapshot, &prompts);
        findings.extend(Settings::read(snapshot, root).findings());
        findings
    })
}

/// The folder whose `.cueloop/` has the settings for the prompt at `path`.
fn project_of(snapshot: &Snapshot, path: &Path) -> PathBuf {
    let own = folder::holding(path).and_then(|folder| folder.parent()?.parent());
    let mut above = path.ancestors().skip(1);
    let root = own.or_else(|| above.find(|it| snapshot.has_file(&it.join(PROJECT_FILE))));
    root.or(path.parent()).unwrap_or(path).to_owned()
}
