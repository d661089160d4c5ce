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

use base::finding::{Finding, Note};
use base::source::TemplateId;
use db::{FileKind, Snapshot};
use template::checker::Checker;
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;

use self::files::{File, Need, Slot};
use self::settings::{PROJECT_FILE, Settings};
use crate::binding::{Binding, Companion, Description, Host};

pub(super) struct CueLoop;

impl Host for CueLoop {
    fn name(&self) -> &'static str {
        "cueloop"
    }

    fn start(&self, _: &template::options::Settings) -> Binding {
        Binding::new(Arc::new(syntax::Text))
    }

    fn claims(&self, snapshot: &Snapshot, template: &TemplateId) -> bool {
        let path = &*template.file;
        template.key.is_none() && folder::is_override(snapshot, path)
    }

    fn adapt(&self, _: &Snapshot, binding: &mut Binding) {
        let path = &*Arc::clone(&binding.template.file);
        let samples = File::at(path).map(expand::samples).unwrap_or_default();
        binding.samples = binding.samples.iter().cloned().chain(samples).collect();
    }

    fn describe(&self, _: &Snapshot, template: &TemplateId) -> Description {
        let path = &*template.file;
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

    fn checks_names_itself(&self) -> bool {
        true
    }

    fn resolve(
        &self,
        snapshot: &Snapshot,
        binding: &Binding,
        template: &Template,
        checker: &mut Checker<'_>,
    ) {
        syntax::resolve(snapshot, binding, template, checker);
    }

    fn check(
        &self,
        snapshot: &Snapshot,
        _: &Binding,
        template: &Template,
        checker: &mut Checker<'_>,
    ) {
        let path = template.source.path();
        match File::at(path) {
            Some(_) if checker.is_completing() => {}
            Some(file) => {
                // With a broken config, the host builds no prompt at all.
                let settings = Settings::read(snapshot, &project_of(snapshot, path));
                settings.findings().for_each(|finding| checker.report(finding));
                check::check(snapshot, template, file, checker);
            }
            None => checker.report(folder::misnamed(path, || template.start())),
        }
    }

    fn reads_more_to_render(&self) -> bool {
        true
    }

    fn render(
        &self,
        snapshot: &Snapshot,
        _: &Binding,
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
    (snapshot.kind(&prompts) == FileKind::Folder).then(|| {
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
