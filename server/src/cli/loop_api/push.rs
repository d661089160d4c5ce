//! `prompt-lsp loop push`

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};
use clap::builder::NonEmptyStringValueParser;
use prompt_lsp_analysis::{CONFIG_NAME, LoopTemplate, Severity, Snapshot};
use serde::Deserialize;
use serde_json::json;

use super::connection::{Access, Connection};
use super::folder::Folder;
use super::record::Record;
use super::routes::{Template, Version};
use super::state::{Base, State};
use crate::cli::format::{Format, Report};
use crate::cli::{FAULT_FOUND, check, paths, snapshot_of_disk, to_stderr, to_stdout};

#[derive(clap::Args)]
pub(crate) struct Push {
    /// Where the templates and records are
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// Make the new versions active. Without this they are drafts, except a template's first
    #[arg(long)]
    promote: bool,

    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,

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

/// A template of the folder, and what Loop has of it.
struct Outgoing {
    record: Record,
    content: String,
    remote: Option<Template>,
    /// A draft in Loop that already has this content.
    draft: Option<Version>,
}

impl Push {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        let folder = Folder::at(&paths::existing(&self.folder)?)?;
        let snapshot = snapshot_of_disk();
        let templates = snapshot.loop_templates(&folder.path);
        let mut files = snapshot.discover(&folder.path);
        files.retain(|path| path.ends_with(CONFIG_NAME));
        for template in &templates {
            files.push(template.path.clone());
            files.extend(template.record.is_some().then(|| template.record_path.clone()));
        }
        let mut errors = snapshot.check(&files);
        errors.retain(|finding| finding.severity == Severity::Error);
        if !errors.is_empty() {
            let report = Report { findings: &errors, templates: templates.len() };
            to_stdout(|out| Format::Human.write(out, &report))?;
            to_stderr(|out| out.refusal("nothing was pushed, because the check found an error"));
            return Ok(check::exit_code(&errors, Severity::Error));
        }
        ensure!(
            templates.iter().any(|it| it.record.is_some()),
            "nothing to push: {} has no `loop-handlebars` template with a `NAME.loop.json`",
            paths::quoted(&self.folder)
        );
        self.access.with(|server| {
            let mut state = State::read(&folder)?;
            let outgoing = compare(server, &snapshot, &folder, &templates)?;
            self.push(server, &outgoing, &mut state)
        })
    }

    fn push(
        &self,
        server: &Connection,
        outgoing: &[Outgoing],
        state: &mut State,
    ) -> anyhow::Result<ExitCode> {
        let obstacle = |it: &Outgoing| it.obstacle(state.bases.get(&it.record.slug));
        let obstacles: Vec<String> = outgoing.iter().filter_map(obstacle).collect();
        if !obstacles.is_empty() {
            obstacles.iter().try_for_each(|line| server.say(line))?;
            to_stderr(|out| out.refusal("nothing was pushed; run `prompt-lsp loop pull` first"));
            return Ok(ExitCode::from(FAULT_FOUND));
        }
        if self.dry_run {
            for it in outgoing {
                let steps = self.steps(it, state.bases.get(&it.record.slug));
                server.say(&format!("{}: {steps}", it.record.slug))?;
            }
            return Ok(ExitCode::SUCCESS);
        }
        // A folder that cannot keep the state should fail before Loop changes.
        state.save()?;
        let sent = outgoing.iter().try_for_each(|it| {
            let slug = &it.record.slug;
            let sent = self.send(server, it, state);
            sent.with_context(|| format!("the push stopped at `{slug}`, and is safe to run again"))
        });
        let saved = state.save();
        sent.and(saved).map(|()| ExitCode::SUCCESS)
    }

    /// What `send` would do.
    fn steps(&self, it: &Outgoing, base: Option<&Base>) -> String {
        let is_changed = it.is_content_changed();
        let steps = [
            (it.remote.is_none(), "create the template"),
            (it.is_record_changed(base), "update the record"),
            (it.active().is_none(), "create an active version"),
            (is_changed && it.draft.is_none(), "create a draft"),
            (is_changed && self.promote, "promote the draft"),
        ];
        let steps: Vec<&str> = steps.iter().filter(|step| step.0).map(|step| step.1).collect();
        if steps.is_empty() {
            "nothing to do".into()
        } else {
            format!("would {}", steps.join(", "))
        }
    }

    fn send(&self, server: &Connection, it: &Outgoing, state: &mut State) -> anyhow::Result<()> {
        let slug = &it.record.slug;
        let say = |what: &str| server.say(&format!("{slug}: {what}"));
        let old = state.bases.get(slug).cloned();
        let mut agree = |active: &Version, draft: Option<&Version>| {
            let mut base = Base::after(old.as_ref(), active, it.record.digest());
            base.draft = draft.map(|draft| draft.id.clone()).or(base.draft);
            state.bases.insert(slug.clone(), base);
        };

        let is_record_changed = it.is_record_changed(old.as_ref());
        let id = match &it.remote {
            Some(remote) if is_record_changed => {
                server.update_template(remote, &it.record)?;
                say("updated the record")?;
                remote.id.clone()
            }
            Some(remote) => remote.id.clone(),
            None => {
                let created = server.create_template(&it.record)?;
                say("created the template")?;
                created.id
            }
        };
        if let Some(active) = it.active() {
            agree(active, None);
            if !it.is_content_changed() {
                return if is_record_changed { Ok(()) } else { say("up to date") };
            }
        }

        let created;
        let version = match &it.draft {
            Some(draft) => draft,
            None => {
                let body = json!({
                    "content": it.content,
                    "changelog": self.changelog,
                    "authorType": self.author_type,
                    "authorName": self.author,
                });
                created = server.create_version(&id, &body)?;
                say(&format!("created version {}", created.number))?;
                &created
            }
        };
        if !version.is_active() {
            if let Some(active) = it.active() {
                agree(active, Some(version));
            }
            if !self.promote {
                let number = version.number;
                return say(&format!("version {number} is a draft; `--promote` makes it active"));
            }
            server.promote(&id, &version.id)?;
        }
        agree(version, None);
        say(&format!("version {} is active", version.number))
    }
}

/// Reads both sides, and changes neither.
fn compare(
    server: &Connection,
    snapshot: &Snapshot,
    folder: &Folder,
    templates: &[LoopTemplate],
) -> anyhow::Result<Vec<Outgoing>> {
    let ids = server.slugs()?;
    let (mut outgoing, mut slugs) = (Vec::new(), HashSet::new());
    for template in templates {
        let (name, record_name) =
            (folder.name_of(&template.path), folder.name_of(&template.record_path));
        let Some(record) = &template.record else {
            server.say(&format!("{name}: skipped, as there is no {record_name}"))?;
            continue;
        };
        // The check finds these faults too, unless the config turns its rules off.
        let record = record.as_ref().ok().and_then(|json| Record::deserialize(json).ok());
        let record = record.with_context(|| format!("`{record_name}` is not a valid record"))?;
        let slug = &record.slug;
        ensure!(slugs.insert(slug.clone()), "`{record_name}` repeats the slug `{slug}`");
        let source = snapshot.source(&template.path);
        let content = source.map_err(|it| anyhow!("`{name}`: {}", it.message))?.text().to_owned();
        let remote = ids.get(slug).map(|id| server.template(slug, id)).transpose()?;
        let mut it = Outgoing { record, content, remote, draft: None };
        if let Some(remote) = it.remote.as_ref().filter(|_| it.is_content_changed()) {
            let draft = server.draft_of(&remote.id, &it.content);
            it.draft = draft.with_context(|| format!("cannot list the versions of `{name}`"))?;
        }
        outgoing.push(it);
    }
    Ok(outgoing)
}

impl Outgoing {
    fn active(&self) -> Option<&Version> {
        self.remote.as_ref()?.active_version.as_ref()
    }

    fn is_content_changed(&self) -> bool {
        self.active().is_some_and(|active| active.content != self.content)
    }

    /// A record that was edited only in Loop is left as it is there.
    fn is_record_changed(&self, base: Option<&Base>) -> bool {
        self.remote.as_ref().is_some_and(|remote| remote.record != self.record)
            && base.is_none_or(|base| base.record != self.record.digest())
    }

    /// Why a push would undo someone's work. What Loop already has is never in the way,
    /// which makes a rerun safe after a lost answer.
    fn obstacle(&self, base: Option<&Base>) -> Option<String> {
        let (remote, active) = (self.remote.as_ref()?, self.active()?);
        let (in_content, in_record) = (self.is_content_changed(), self.is_record_changed(base));
        let reason = match base {
            None if in_content || in_record => "it is in Loop, and was never pulled here".into(),
            Some(base) if in_content && !base.expects(active) => {
                format!("the active version has moved to {} since the last pull", active.number)
            }
            Some(base) if in_record && base.record != remote.record.digest() => {
                "the record has changed in Loop since the last pull".into()
            }
            _ => return None,
        };
        Some(format!("{}: {reason}", self.record.slug))
    }
}
