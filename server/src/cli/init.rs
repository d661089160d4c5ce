//! `prompt-lsp init`

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use project::config::CONFIG_NAME;
use project::doctor::survey;
use project::init::{Choice, Proposal, propose};

use super::paths::{self, WorkingFolder, quoted};
use super::text::{counted, harmless};
use super::{HOW_TO_CLAIM, snapshot_for, to_stdout};

#[derive(clap::Args)]
pub(crate) struct Init {
    /// The folder to search, and to write the config in
    #[arg(value_name = "FOLDER", default_value = ".")]
    path: PathBuf,
}

impl Init {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        let root = paths::existing(&self.path)?;
        ensure!(root.is_dir(), "{} is no folder", quoted(&self.path));
        let (config, folder) = (root.join(CONFIG_NAME), WorkingFolder::current());
        let name = harmless(&folder.relative(&config));
        ensure!(
            config.symlink_metadata().is_err(),
            "`{name}` exists already, and is left as it is"
        );

        let snapshot = snapshot_for(std::slice::from_ref(&root));
        let survey = survey(&snapshot, &root);
        for (outer, entries) in survey.configs.iter().filter(|(it, _)| !it.starts_with(&root)) {
            ensure!(
                entries.iter().all(|entry| entry.templates + entry.partials == 0),
                "`{}` claims templates in this folder, and a second config would hide it",
                harmless(&folder.relative(outer))
            );
        }
        let proposal = propose(&snapshot, &root);
        if let Some(text) = &proposal.config {
            let written =
                File::create_new(&config).and_then(|mut it| it.write_all(text.as_bytes()));
            written.with_context(|| format!("cannot write `{name}`"))?;
        }
        to_stdout(|out| out.write_all(report(&name, &proposal, &folder).as_bytes()))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn report(config: &str, proposal: &Proposal, folder: &WorkingFolder) -> String {
    let mut lines = Vec::new();
    if proposal.claimed > 0 {
        lines.push(format!("Checked with no new entry: {}", counted(proposal.claimed, "template")));
    }
    for Choice { templates, syntax, globs } in &proposal.choices {
        lines.push(format!("An entry for {syntax}: {}", counted(*templates, "template")));
        lines.extend(globs.iter().map(|glob| format!("  {}", harmless(glob))));
    }
    if !proposal.doubtful.is_empty() {
        let count = counted(proposal.doubtful.len(), "file");
        lines.push(format!("Left out, since the syntax is in doubt: {count}"));
        let paths = proposal.doubtful.iter().map(|path| folder.relative(path));
        lines.extend(paths.map(|path| format!("  {}", harmless(&path))));
    }
    lines.extend((!lines.is_empty()).then(String::new));
    lines.push(outcome(config, proposal));
    lines.join("\n") + "\n"
}

fn outcome(config: &str, proposal: &Proposal) -> String {
    let next = "Next, run `prompt-lsp --check`";
    let how = HOW_TO_CLAIM.trim_end();
    match (&proposal.config, proposal.faults) {
        (Some(_), 0) => format!("Wrote {config}. {next}."),
        (Some(_), faults) => {
            format!(
                "Wrote {config}. {next}, which finds {} in its templates.",
                counted(faults, "problem")
            )
        }
        _ if !proposal.doubtful.is_empty() => format!("Wrote nothing.\n\n{how}"),
        _ if proposal.claimed > 0 => {
            format!("No config is needed here, so none was written. {next}.")
        }
        _ => format!("Found no prompt template, and wrote nothing.\n\n{how}"),
    }
}
