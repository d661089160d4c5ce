//! `prompt-lsp loop select`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use base::finding::Finding;
use project::claims::discover;
use project::hosts::loop_records::{LoopSelection, loop_select};

use crate::cli::paths::{self, WorkingFolder};
use crate::cli::text::harmless;
use crate::cli::{
    CANNOT_RUN, FAULT_FOUND, data_file, findings_to_stderr, snapshot_of_disk, to_stderr, to_stdout,
};

#[derive(clap::Args)]
pub(crate) struct Select {
    /// The folder with the templates and their records
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// A JSON or YAML file with a template's context: `issue`, `labels`, `siblings` and so on
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
}

impl Select {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        let folder = paths::existing(&self.folder)?;
        if !folder.is_dir() {
            bail!("{} is not a folder", paths::quoted(&self.folder));
        }
        let snapshot = snapshot_of_disk();
        let context = data_file::read(&snapshot, &self.data)?.map_err(|mistake| vec![mistake]);
        match context.and_then(|context| {
            loop_select(&snapshot, &folder, &discover(&snapshot, &folder), &context)
        }) {
            Ok(selection) => self.print(&selection),
            Err(mistakes) => Ok(refuse(&mistakes)),
        }
    }

    fn print(&self, selection: &LoopSelection) -> anyhow::Result<ExitCode> {
        let LoopSelection { winner, others, without_record } = selection;
        if winner.is_none() && others.is_empty() {
            bail!(
                "found no `loop-handlebars` template with a record in {}; put a `NAME.loop.json` beside each",
                paths::quoted(&self.folder)
            );
        }
        let here = WorkingFolder::current();
        to_stdout(|out| {
            writeln!(out, "{}", winner.as_deref().unwrap_or("No template matches."))?;
            for (slug, reason) in others {
                writeln!(out, "{slug}: {}", harmless(reason))?;
            }
            without_record.iter().try_for_each(|path| {
                writeln!(out, "{}: has no record", harmless(&here.relative(path)))
            })
        })?;
        if winner.is_some() {
            return Ok(ExitCode::SUCCESS);
        }
        let outcome = "Loop claims such an issue with no prompt; \
                       Loop's guide is wrong that it falls back on a template of the issue's type";
        to_stderr(|out| out.refusal(outcome));
        Ok(ExitCode::from(FAULT_FOUND))
    }
}

fn refuse(mistakes: &[Finding]) -> ExitCode {
    findings_to_stderr(mistakes);
    ExitCode::from(CANNOT_RUN)
}
