//! `prompt-lsp doctor`

use std::path::PathBuf;
use std::process::ExitCode;

use base::finding::{Finding, Note, Severity};
use base::source::TemplateId;
use project::config::CONFIG_NAME;
use project::doctor::{
    Diagnosis, EntrySurvey, Profile, Survey, binding_problems, diagnose, survey,
};

use super::check::exit_code;
use super::format::human::{counted, harmless};
use super::paths::{self, WorkingFolder};
use super::{CANNOT_RUN, HOW_TO_CLAIM, snapshot_of_disk, to_stderr, to_stdout};

#[derive(clap::Args)]
pub(crate) struct Doctor {
    /// The file or FILE#KEY to explain, or a folder to sum up
    #[arg(value_name = "FILE", default_value = ".")]
    path: PathBuf,
}

impl Doctor {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        let (snapshot, named) = (snapshot_of_disk(), paths::file_and_key(&self.path)?);
        let named =
            if named.key.is_some() { paths::template(&snapshot, &self.path)? } else { named };
        let path = &*named.file;
        let mut page = Page::new();
        if path.is_dir() || path.ends_with(CONFIG_NAME) {
            let folder = path.ancestors().find(|it| it.is_dir()).unwrap_or(path);
            page.survey(survey(&snapshot, folder));
        } else {
            page.problems = binding_problems(&snapshot, path);
            page.diagnosis(&named, diagnose(&snapshot, &named));
        }
        to_stdout(|out| out.write_all(page.text.as_bytes()))?;
        to_stderr(|out| page.problems.iter().try_for_each(|problem| out.finding(problem)));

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

    fn diagnosis(&mut self, named: &TemplateId, diagnosis: Diagnosis) {
        let file = self.folder.name(named);
        self.has_templates = !matches!(diagnosis, Diagnosis::Unclaimed { .. });
        match diagnosis {
            Diagnosis::Template(profile) => {
                self.line(&file);
                self.profile(&profile);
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
                    (Some(reason), _) => self.note(reason),
                    (None, Some(config)) => {
                        format!("no entry of {} matches it", self.folder.relative(&config))
                    }
                    (None, None) => "no config is above it, and no host claims it".to_owned(),
                };
                self.rows("because", [why]);
                if reason.is_none() {
                    self.text += &format!("\n{HOW_TO_CLAIM}");
                }
            }
        }
    }

    fn profile(&mut self, profile: &Profile) {
        self.rows(if profile.is_host { "host" } else { "syntax" }, [profile.engine.to_owned()]);
        self.notes("because", &profile.reasons);
        self.rows("callers", self.files(&profile.callers));
        self.notes("context", &profile.context);
        self.list("names", &profile.names);
        self.list("samples", &profile.samples);
        let partials = profile.partials.iter().map(|(name, path)| match path {
            Some(path) => format!("{name} ({})", self.folder.relative(path)),
            None => format!("{name} (a stand-in)"),
        });
        self.rows("partials", Vec::from_iter(partials));
        self.list("required", &profile.required);
        self.rows("budget", profile.max_tokens.map(|most| format!("{most} tokens")));
        self.list("helpers", &profile.helpers);
        let options = profile.options.iter().map(|(name, value)| format!("{name} = {value}"));
        self.list("options", &Vec::from_iter(options));
        let levels = profile.levels.iter();
        self.rows("rules", levels.map(|(rule, level)| format!("{} = \"{level}\"", rule.name())));
    }

    fn survey(&mut self, survey: Survey) {
        for (config, entries) in &survey.configs {
            self.line(&self.folder.relative(config));
            for entry in entries {
                let (globs, claims) = (entry.globs.join(", "), claims(entry));
                let row = format!("{} for {globs}: {claims}", entry.engine);
                self.rows(&format!("line {}", entry.location.line()), [row]);
                self.has_templates |= entry.templates + entry.partials > 0;
            }
        }
        for (host, templates) in &survey.hosts {
            self.line(&format!("{host}, with no config: {}", counted(*templates, "template")));
            self.has_templates = true;
        }
        if !self.has_templates && survey.problems.is_empty() {
            self.text += &format!("Found no template.\n\n{HOW_TO_CLAIM}");
        }
        self.problems = survey.problems;
    }

    fn files(&self, templates: &[TemplateId]) -> Vec<String> {
        templates.iter().map(|template| self.folder.name(template)).collect()
    }

    fn note(&self, Note { text, location }: &Note) -> String {
        let place = location.as_ref().map(|it| format!(" ({})", self.folder.place(it)));
        format!("{text}{}", place.unwrap_or_default())
    }

    fn notes(&mut self, label: &str, notes: &[Note]) {
        self.rows(label, Vec::from_iter(notes.iter().map(|note| self.note(note))));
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

fn claims(entry: &EntrySurvey) -> String {
    let parts = [
        (entry.templates > 0).then(|| counted(entry.templates, "template")),
        (entry.partials > 0).then(|| counted(entry.partials, "partial")),
        (entry.overridden > 0).then(|| format!("{} taken by a later entry", entry.overridden)),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    if parts.is_empty() { "matches nothing here".to_owned() } else { parts.join(", ") }
}
