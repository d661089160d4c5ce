//! `prompt-lsp doctor`

mod calls;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use base::finding::{Finding, Note, Severity};
use base::source::TemplateId;
use project::config::CONFIG_NAME;
use project::doctor::{
    Diagnosis, Losses, Profile, Survey, binding_problems, diagnose, losses_around, survey,
};

use super::check::exit_code;
use super::paths::{self, WorkingFolder};
use super::{CANNOT_RUN, HOW_TO_CLAIM, findings_to_stderr, snapshot_for, to_stdout};
use crate::cli::text::{counted, harmless};

#[derive(clap::Args)]
pub(crate) struct Doctor {
    /// The file or FILE#KEY to explain, or a folder to sum up
    #[arg(value_name = "FILE", default_value = ".")]
    path: PathBuf,
}

impl Doctor {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        let (snapshot, named) =
            (snapshot_for(std::slice::from_ref(&self.path)), paths::file_and_key(&self.path)?);
        let named =
            if named.key.is_some() { paths::template(&snapshot, &self.path)? } else { named };
        let path = &*named.file;
        let mut page = Page::new();
        if path.is_dir() || path.ends_with(CONFIG_NAME) {
            let folder = path.ancestors().find(|it| it.is_dir()).unwrap_or(path);
            page.survey(
                survey(&snapshot, folder),
                &losses_around(&snapshot, &folder.join(CONFIG_NAME)),
            );
        } else {
            page.problems = binding_problems(&snapshot, path);
            page.diagnosis(&named, diagnose(&snapshot, &named), &losses_around(&snapshot, path));
        }
        to_stdout(|out| out.write_all(page.text.as_bytes()))?;
        findings_to_stderr(&page.problems);

        Ok(match page.has_templates {
            true => exit_code(&page.problems, Severity::Warning),
            false => ExitCode::from(CANNOT_RUN),
        })
    }
}

/// What the command has to say.
struct Page {
    text: String,
    problems: Vec<Finding>,
    has_templates: bool,
    folder: WorkingFolder,
}

impl Page {
    fn new() -> Page {
        let folder = WorkingFolder::current();
        Page { text: String::new(), problems: Vec::new(), has_templates: false, folder }
    }

    fn diagnosis(&mut self, named: &TemplateId, diagnosis: Diagnosis, losses: &Losses) {
        let file = self.folder.name(named);
        self.has_templates = !matches!(diagnosis, Diagnosis::Unclaimed { .. });
        match diagnosis {
            Diagnosis::Template(profile) => {
                self.line(&file);
                self.profile(&profile);
                if profile.lacks_context {
                    self.help_with_context(named, &profile, losses);
                }
            }
            Diagnosis::Companion { host, templates, findings } => {
                self.line(&format!("{file} is no template, but is checked for its host"));
                self.rows("host", [host.to_owned()]);
                self.rows("templates", self.files(&templates));
                self.problems.extend(findings);
            }
            Diagnosis::Unclaimed { config, reason } => {
                self.line(&format!("{file} is not checked"));
                let why = match (&reason, config) {
                    (Some(reason), _) => self.folder.note(reason),
                    (None, Some(config)) => {
                        format!("no call was found that renders it, and no entry of {} matches it", self.folder.relative(&config))
                    }
                    (None, None) => "no call was found that renders it, no config is above it, and no host claims it".to_owned(),
                };
                self.rows("because", [why]);
                if reason.is_none() {
                    self.losses(losses);
                    self.help_with_renderer(Some(&named.file), losses);
                    self.text += &format!("\n{HOW_TO_CLAIM}");
                }
            }
        }
    }

    fn profile(&mut self, profile: &Profile) {
        self.rows(if profile.is_host { "host" } else { "syntax" }, [profile.engine.to_owned()]);
        self.notes("because", &profile.reasons);
        self.rows("callers", self.files(&profile.callers));
        self.calls(&profile.calls);
        self.notes("context", &profile.context);
        self.list("names", &profile.names);
        self.list("samples", &profile.samples);
        self.rows("folders", Vec::from_iter(profile.folders.iter().map(|it| self.folder_name(it))));
        let partials = profile.partials.iter().map(|(name, path)| match path {
            Some(path) => format!("{name} ({})", self.folder.relative(path)),
            None => format!("{name} (a stand-in)"),
        });
        self.rows("partials", Vec::from_iter(partials));
        self.list("required", &profile.required);
        self.rows("budget", profile.max_tokens.map(|most| format!("{most} tokens")));
        let others =
            profile.has_unknown_helpers.then(|| "any that tracing could not name".to_owned());
        self.list("helpers", &Vec::from_iter(profile.helpers.iter().cloned().chain(others)));
        let options = profile.options.iter().map(|(name, value)| format!("{name} = {value}"));
        self.list("options", &Vec::from_iter(options));
        let levels = profile.levels.iter();
        self.rows("rules", levels.map(|(rule, level)| format!("{} = \"{level}\"", rule.name())));
    }

    fn survey(&mut self, survey: Survey, losses: &Losses) {
        for (config, entries) in &survey.configs {
            self.line(&self.folder.relative(config));
            for entry in entries {
                let (globs, claims) = (
                    entry.globs.join(", "),
                    claims(entry.templates, entry.partials, entry.overridden),
                );
                let row = format!("{} for {globs}: {claims}", entry.engine);
                self.rows(&format!("line {}", entry.location.line()), [row]);
                self.has_templates |= entry.templates + entry.partials > 0;
            }
        }
        for (host, templates) in &survey.hosts {
            self.line(&format!("{host}, with no config: {}", counted(*templates, "template")));
            self.has_templates = true;
        }
        for (syntax, traced) in &survey.traced {
            let claims = claims(traced.templates, traced.partials, 0);
            self.line(&format!("{syntax}, by the program's calls: {claims}"));
            self.has_templates = true;
        }
        for (template, reason) in &survey.unsupported {
            let (name, reason) = (self.folder.name(template), self.folder.note(reason));
            self.line(&format!("{name} is not checked: {reason}"));
        }
        if !losses.calls.is_empty() || !losses.skipped.is_empty() {
            self.line("not traced");
            self.losses(losses);
            self.help_with_renderer(None, losses);
        }
        if !self.has_templates && survey.problems.is_empty() {
            self.text += &format!("Found no template.\n\n{HOW_TO_CLAIM}");
        }
        self.problems = survey.problems;
    }

    fn folder_name(&self, folder: &Path) -> String {
        Some(self.folder.relative(folder))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| ".".to_owned())
    }

    fn files(&self, templates: &[TemplateId]) -> Vec<String> {
        templates.iter().map(|template| self.folder.name(template)).collect()
    }

    fn notes(&mut self, label: &str, notes: &[Note]) {
        self.rows(label, Vec::from_iter(notes.iter().map(|note| self.folder.note(note))));
    }

    fn list(&mut self, label: &str, items: &[String]) {
        self.rows(label, (!items.is_empty()).then(|| items.join(", ")));
    }

    fn rows(&mut self, mut label: &str, values: impl IntoIterator<Item = String>) {
        for value in values {
            self.line(&format!("  {label:9} {value}"));
            label = "";
        }
    }

    /// All of the user's text passes through here.
    fn line(&mut self, text: &str) {
        self.text += &harmless(text);
        self.text.push('\n');
    }
}

fn claims(templates: usize, partials: usize, overridden: usize) -> String {
    let parts = [
        (templates > 0).then(|| counted(templates, "template")),
        (partials > 0).then(|| counted(partials, "partial")),
        (overridden > 0).then(|| format!("{overridden} taken by a later entry")),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    if parts.is_empty() { "matches nothing here".to_owned() } else { parts.join(", ") }
}
