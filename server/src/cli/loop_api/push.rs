//! `prompt-lsp loop push`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::builder::NonEmptyStringValueParser;
use db::Snapshot;
use project::claims::{discover, is_claimed};
use project::hosts::loop_records::{is_loop_record, is_loop_template, loop_templates};
use serde_json::json;

use super::connection::{Access, Connection};
use super::folder::Folder;
use super::outgoing::{Comparison, Outgoing, compare};
use super::routes::{Id, Template, Version};
use super::skipped::skipped_files;
use super::state::{Base, State};
use crate::cli::check::{FailOn, exit_code};
use crate::cli::format::{Format, Report, Tally};
use crate::cli::text::harmless;
use crate::cli::{FAULT_FOUND, paths, snapshot_of_disk, to_stderr, to_stdout};

#[derive(clap::Args)]
pub(crate) struct Push {
    /// Where the templates and records are
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// Make the changes live. Without this, new text becomes a draft, and new templates and changed records wait
    #[arg(long)]
    promote: bool,

    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// The lowest level of finding that stops the push
    #[arg(long, value_enum, default_value_t, value_name = "LEVEL")]
    fail_on: FailOn,

    /// Upload the files' own line ends, instead of those that the template has in Loop
    #[arg(long)]
    exact_line_ends: bool,

    /// The author of the new versions
    #[arg(long, value_name = "NAME", default_value = "prompt-lsp")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    author: String,

    /// What kind of author that is
    #[arg(long, value_name = "KIND", default_value = "human", value_parser = ["human", "agent"])]
    author_type: String,

    /// What the new versions change
    #[arg(long, value_name = "TEXT", default_value = "Pushed with prompt-lsp")]
    changelog: String,

    #[command(flatten)]
    access: Access,
}

impl Push {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        let folder = Folder::at(&paths::existing(&self.folder)?)?;
        let snapshot = snapshot_of_disk();
        let templates = loop_templates(&snapshot, &discover(&snapshot, &folder.path));
        let skipped = skipped_files(&snapshot, &folder, &templates);
        to_stdout(|out| skipped.iter().try_for_each(|line| writeln!(out, "{}", harmless(line))))?;
        let code = self.check(&snapshot, &folder)?;
        if code != ExitCode::SUCCESS {
            return Ok(code);
        }
        ensure!(
            templates.iter().any(|it| it.record.is_some()),
            "nothing to push: {} has no `loop-handlebars` template with a `NAME.loop.json`",
            paths::quoted(&self.folder)
        );
        self.access.with(|server| {
            let mut state = State::read(&folder)?;
            let comparison =
                compare(server, &snapshot, &folder, &templates, &state, self.exact_line_ends)?;
            self.push(server, &comparison, &mut state)
        })
    }

    /// Checks the folder as `--check` does, but for the templates of other hosts.
    fn check(&self, snapshot: &Snapshot, folder: &Folder) -> anyhow::Result<ExitCode> {
        let mut files = discover(snapshot, &folder.path);
        files.retain(|it| {
            is_loop_template(snapshot, it) || is_loop_record(it) || !is_claimed(snapshot, it)
        });
        let findings = project::check(snapshot, &files);
        if !findings.is_empty() {
            let tally = Tally::of(&project::inventory::inventory(snapshot, &files, &[]));
            let report = Report { findings: &findings, tally, left_out: None };
            to_stdout(|out| Format::Human.write(out, &report))?;
        }
        let code = exit_code(&findings, self.fail_on.threshold());
        if code != ExitCode::SUCCESS {
            let cause = match findings.iter().any(|it| it.is_error()) {
                true => "an error",
                false => "a warning; mend it, or pass `--fail-on error`",
            };
            let refusal = format!("nothing was pushed, because the check found {cause}");
            to_stderr(|out| out.refusal(&refusal));
        }
        Ok(code)
    }

    fn push(
        &self,
        server: &Connection,
        Comparison { untouched, outgoing }: &Comparison,
        state: &mut State,
    ) -> anyhow::Result<ExitCode> {
        let obstacles: Vec<String> = outgoing.iter().filter_map(Outgoing::obstacle).collect();
        if !obstacles.is_empty() {
            obstacles.iter().try_for_each(|line| server.say(line))?;
            to_stderr(|out| out.refusal("nothing was pushed, as that would undo what Loop has"));
            return Ok(ExitCode::from(FAULT_FOUND));
        }
        untouched.iter().try_for_each(|slug| server.say(&format!("{slug}: up to date")))?;
        // A folder that cannot keep the state should fail before Loop changes.
        if !self.dry_run {
            state.save()?;
        }
        for it in outgoing {
            let slug = &it.record.slug;
            let say = |what: &str| server.say(&format!("{slug}: {what}"));
            let (steps, waiting) = (self.steps(it), self.waiting(it));
            if !self.dry_run {
                let sent = self.send(server, it, state, &say);
                let saved = state.save();
                sent.and(saved).with_context(|| {
                    format!("the push stopped at `{slug}`, and is safe to run again")
                })?;
            } else if !steps.is_empty() {
                say(&format!("would {}", steps.join(", ")))?;
            }
            match waiting {
                Some(what) => say(&format!("{what} waits for `--promote`"))?,
                None if steps.is_empty() && !it.is_content_changed() => say("up to date")?,
                None => {}
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    /// What `send` does.
    fn steps(&self, it: &Outgoing) -> Vec<&'static str> {
        let is_changed = it.is_content_changed();
        let steps = [
            (is_changed && it.draft.is_none(), "create a draft"),
            (is_changed && it.draft.is_some() && !self.promote, "keep the draft"),
            (self.promote && it.remote.is_none(), "create the template"),
            (self.promote && it.outdated_record().is_some(), "update the record"),
            (self.promote && it.active().is_none(), "create an active version"),
            (self.promote && is_changed, "promote the draft"),
        ];
        steps.iter().filter(|step| step.0).map(|step| step.1).collect()
    }

    /// What is held back, because Loop has no drafts of it.
    fn waiting(&self, it: &Outgoing) -> Option<String> {
        if self.promote {
            return None;
        }
        if it.active().is_none() {
            return Some("the new template".to_owned());
        }
        let keys = it.record.keys_changed_from(&it.outdated_record()?.record);
        Some(format!("the change to the record's `{}`", keys.join("`, `")))
    }

    fn send(
        &self,
        server: &Connection,
        it: &Outgoing,
        state: &mut State,
        say: &dyn Fn(&str) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut agree = |active: &Version, draft: Option<&Version>, has_record: bool| {
            let old = it.base.as_ref();
            let record = old.filter(|_| !has_record).map(|old| old.record.clone());
            let mut base = Base::after(old, active, record.unwrap_or_else(|| it.record.digest()));
            base.draft = draft.map(|draft| draft.id.clone()).or(base.draft);
            state.bases.insert(it.record.slug.clone(), base);
        };
        let upload = |template: &Id| {
            let version = self.create_version(server, template, &it.content)?;
            say(&format!("created version {}", version.number)).map(|()| version)
        };

        // The draft comes first, so that nothing live has changed if Loop refuses the text.
        let created = it.remote.as_ref().filter(|_| it.is_content_changed() && it.draft.is_none());
        let created = created.map(|remote| upload(&remote.id)).transpose()?;
        let (draft, outdated) = (it.draft.as_ref().or(created.as_ref()), it.outdated_record());
        if let Some(active) = it.active() {
            agree(active, draft, outdated.is_none());
        }
        if !self.promote {
            let Some(Version { number, .. }) = draft else { return Ok(()) };
            return say(&format!("version {number} is a draft; `--promote` makes it active"));
        }

        let id = match &it.remote {
            Some(remote) if draft.is_some() || outdated.is_some() => {
                ensure_unchanged(server, remote)?;
                remote.id.clone()
            }
            Some(remote) => remote.id.clone(),
            None => {
                let created = server.create_template(&it.record)?;
                say("created the template")?;
                created.id
            }
        };
        if let Some(remote) = outdated {
            server.update_template(remote, &it.record)?;
            if let Some(active) = it.active() {
                agree(active, draft, true);
            }
            say("updated the record")?;
        }
        let first = it.active().is_none().then(|| upload(&id)).transpose()?;
        let Some(version) = draft.or(first.as_ref()) else { return Ok(()) };
        if !version.is_active() {
            server.promote(&id, &version.id)?;
        }
        agree(version, None, true);
        say(&format!("version {} is active", version.number))
    }

    fn create_version(&self, server: &Connection, id: &Id, text: &str) -> anyhow::Result<Version> {
        let body = json!({
            "content": text,
            "changelog": self.changelog,
            "authorType": self.author_type,
            "authorName": self.author,
        });
        server.create_version(id, &body)
    }
}

/// Loop has no locks, and a push can take long. A last look leaves little time to miss a change.
fn ensure_unchanged(server: &Connection, compared: &Template) -> anyhow::Result<()> {
    let now = server.template(compared)?;
    let is_same =
        now.active_version_id == compared.active_version_id && now.record == compared.record;
    ensure!(is_same, "it has changed in Loop during the push");
    Ok(())
}
