//! `prompt-lsp loop pull`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use base::finding::Finding;
use base::limits::MAX_FILE_BYTES;
use base::source::without_bom;
use project::claims::discover;
use project::config::CONFIG_NAME;
use project::hosts::loop_records::{is_loop_template, loop_record_path, loop_templates};
use serde::Deserialize;
use serde_json::Value;

use super::connection::{Access, Connection, Refusal};
use super::folder::{File, Folder};
use super::line_ends::are_alike;
use super::places::{Places, claim};
use super::record::{Record, is_slug, unknown_key};
use super::routes::{Template, Version};
use super::state::{Base, Digest, State};
use crate::cli::{CANNOT_RUN, FAULT_FOUND, findings_to_stderr, snapshot_of_disk, to_stderr};

#[derive(clap::Args)]
pub(crate) struct Pull {
    /// Where the templates and records go
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// Overwrite local changes
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    access: Access,
}

/// A row of Loop's list, and the two files that are to hold its template.
struct Incoming {
    row: Template,
    content_file: File,
    record_file: File,
}

/// Why a template is fetched. The pull goes in this order, so that a rerun gets further.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    MissingFile,
    ChangeInLoop,
    LocalChange,
    /// Both sides are untouched, and the request only brings the figures for the table.
    Figures,
}

/// What becomes of a file. A template is reported by the greater of its two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Same,
    Write,
    KeepLocal,
    Conflict,
}

impl Pull {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        self.access.with(|server| self.pull(server))
    }

    fn pull(&self, server: &Connection) -> anyhow::Result<ExitCode> {
        let (folder, snapshot) = (Folder::at(&self.folder)?, snapshot_of_disk());
        // A broken config hides the files that are already there.
        let mut configs = discover(&snapshot, &folder.path);
        configs.retain(|path| path.ends_with(CONFIG_NAME));
        let mut problems = project::check(&snapshot, &configs);
        problems.retain(Finding::is_config_error);
        if !problems.is_empty() {
            findings_to_stderr(&problems);
            return Ok(ExitCode::from(CANNOT_RUN));
        }

        let mut state = State::read(&folder)?;
        let local = loop_templates(&snapshot, &discover(&snapshot, &folder.path));
        let places = Places::new(&snapshot, &folder, &local, self.force)?;
        let rows = server.templates()?;
        let gone = Vec::from_iter(state.bases.keys().filter(|it| !rows.contains_key(*it)).cloned());
        let (mut incoming, mut are_claimed) = (Vec::new(), true);
        for (slug, row) in rows {
            ensure!(is_slug(&slug), "the server sent a slug that Loop does not allow");
            let path = places.of(&slug)?;
            are_claimed &= is_loop_template(&snapshot, &path);
            let record_file = folder.file(loop_record_path(&path))?;
            let it = Incoming { row, content_file: folder.file(path)?, record_file };
            incoming.push((it.need(state.bases.get(&slug)), it));
        }
        incoming.sort_by_key(|(need, _)| *need);

        let fetched = self.fetch_all(server, incoming, &mut state);
        // What was fetched before a failure is kept.
        if fetched.is_ok() || !state.bases.is_empty() {
            state.save()?;
            if !are_claimed {
                claim(server, &folder)?;
            }
        }
        let conflicts = fetched.context("the pull stopped halfway; run it again for the rest")?;
        for (slug, path) in gone.iter().filter_map(|slug| Some((slug, places.existing(slug)?))) {
            server.say(&format!("{slug}: no longer in Loop; kept {}", folder.name_of(path)))?;
        }
        if conflicts == 0 {
            return Ok(ExitCode::SUCCESS);
        }
        let advice = "local changes are in the way: commit them, pull with `--force`, and merge";
        to_stderr(|out| out.refusal(advice));
        Ok(ExitCode::from(FAULT_FOUND))
    }

    /// Writes each template as it comes, lists it, and counts the conflicts.
    fn fetch_all(
        &self,
        server: &Connection,
        incoming: Vec<(Need, Incoming)>,
        state: &mut State,
    ) -> anyhow::Result<usize> {
        let width = incoming.iter().map(|(_, it)| it.row.record.slug.len()).fold(8, usize::max);
        server.say(&format!("{:width$}  version    uses  score", "template"))?;
        let (mut conflicts, mut is_loop_busy) = (0, false);
        for (need, mut it) in incoming {
            let slug = it.row.record.slug.clone();
            let list = |active: Option<&Version>, outcome: &str| {
                server.say(&format!("{slug:width$}  {}  {outcome}", figures(active)))
            };
            if is_loop_busy {
                list(None, "up to date")?;
                continue;
            }
            // The user may well end a long wait, and should lose nothing by that.
            let mut may_wait = || state.save().map(|()| need != Need::Figures);
            let template = match server.template_asking(&it.row, &mut may_wait) {
                Ok(template) => template,
                Err(error) => {
                    match error.downcast_ref::<Refusal>() {
                        Some(refusal) if refusal.is_gone() => {
                            list(None, "skipped, as it was deleted during the pull")?;
                        }
                        Some(refusal) if refusal.is_busy() && need == Need::Figures => {
                            is_loop_busy = true;
                            list(None, "up to date")?;
                        }
                        _ => return Err(error),
                    }
                    continue;
                }
            };
            let Some(active) = &template.active_version else {
                list(None, "skipped, as it has no active version")?;
                continue;
            };
            let (verdict, outcome) = self.apply(&mut it, &template.record, active, state)?;
            conflicts += usize::from(verdict == Verdict::Conflict);
            list(Some(active), &outcome)?;
        }
        Ok(conflicts)
    }

    /// Writes the files of one template, and says what became of them.
    fn apply(
        &self,
        it: &mut Incoming,
        record: &Record,
        active: &Version,
        state: &mut State,
    ) -> anyhow::Result<(Verdict, String)> {
        let fits = active.content.len() <= MAX_FILE_BYTES;
        ensure!(fits, "`{}` is over the limit of {MAX_FILE_BYTES} bytes", record.slug);
        let base = state.bases.get(&record.slug);
        let next = Base::after(base, active, record.digest());
        let for_content = self.content_verdict(it, base, active);
        let for_record = match it.record_digest() {
            Some(ours) if ours == next.record => Verdict::Same,
            ours => self.verdict(
                &it.record_file,
                base.is_some_and(|base| ours.as_ref() == Some(&base.record)),
                base.is_some_and(|base| base.record == next.record),
            ),
        };
        let verdict = for_content.max(for_record);
        if verdict != Verdict::Conflict {
            if for_record == Verdict::Write {
                it.record_file.write(&record.to_text())?;
            }
            if for_content == Verdict::Write {
                it.content_file.write(&active.content)?;
            }
            state.bases.insert(record.slug.clone(), next);
        }
        let File { name, .. } =
            if verdict == for_content { &it.content_file } else { &it.record_file };
        let outcome = match verdict {
            Verdict::Same => "up to date".to_owned(),
            Verdict::Write => format!("wrote {name}"),
            Verdict::KeepLocal => format!("kept your changes to {name}"),
            Verdict::Conflict => format!("not pulled: {name} has local changes"),
        };
        Ok((verdict, outcome))
    }

    fn content_verdict(&self, it: &Incoming, base: Option<&Base>, active: &Version) -> Verdict {
        let is_expected = base.is_some_and(|base| base.expects(active));
        match it.content_file.text() {
            Some(ours) if ours == active.content => Verdict::Same,
            Some(ours) if are_alike(ours, &active.content) => {
                if is_expected && !self.force {
                    Verdict::Same
                } else {
                    Verdict::Write
                }
            }
            _ => self.verdict(&it.content_file, it.has_content_of(base), is_expected),
        }
    }

    /// Decides on a file that differs from Loop's, by which sides are where the last sync left them.
    fn verdict(&self, file: &File, is_ours_untouched: bool, is_theirs_untouched: bool) -> Verdict {
        if file.bytes.is_none() || is_ours_untouched || self.force {
            Verdict::Write
        } else if is_theirs_untouched {
            Verdict::KeepLocal
        } else {
            Verdict::Conflict
        }
    }
}

impl Incoming {
    fn need(&self, base: Option<&Base>) -> Need {
        let is_missing = self.content_file.bytes.is_none() || self.record_file.bytes.is_none();
        match base.filter(|base| base.describes(&self.row)) {
            _ if is_missing => Need::MissingFile,
            None => Need::ChangeInLoop,
            Some(agreed)
                if self.has_content_of(base)
                    && self.record_digest().as_ref() == Some(&agreed.record) =>
            {
                Need::Figures
            }
            Some(_) => Need::LocalChange,
        }
    }

    fn has_content_of(&self, base: Option<&Base>) -> bool {
        base.zip(self.content_file.text()).is_some_and(|(base, text)| base.has_content(text))
    }

    /// Layout is no change to a record. With `None`, the file holds something that no record does.
    fn record_digest(&self) -> Option<Digest> {
        let text = without_bom(self.record_file.text()?);
        let written = serde_json::from_str::<Value>(text).ok()?;
        let record = Record::deserialize(&written).ok()?;
        unknown_key(&written).is_none().then(|| record.digest())
    }
}

/// The columns `version`, `uses` and `score`.
fn figures(active: Option<&Version>) -> String {
    let [number, uses, score] = [
        active.map(|it| it.number.to_string()),
        active.map(|it| it.usage_count.to_string()),
        active.and_then(|it| it.review_score).map(|score| format!("{score:.2}")),
    ]
    .map(|figure| figure.unwrap_or_else(|| "-".to_owned()));
    format!("{number:>7}  {uses:>6}  {score:>5}")
}
