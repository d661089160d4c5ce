//! `prompt-lsp init`

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use project::config::CONFIG_NAME;
use project::doctor::{Survey, survey};
use project::init::{Proposal, propose};

use super::format::human::{counted, harmless};
use super::paths::{self, WorkingFolder, quoted};
use super::{HOW_TO_CLAIM, snapshot_of_disk, to_stdout};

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

        let snapshot = snapshot_of_disk();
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
        to_stdout(|out| out.write_all(report(&name, &proposal, &survey).as_bytes()))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn report(config: &str, proposal: &Proposal, survey: &Survey) -> String {
    let mut paragraphs = Vec::new();
    for choice in &proposal.choices {
        let rows = choice.reasons.iter().map(|(key, why)| format!("\n  {key:9} {}", harmless(why)));
        paragraphs.push(counted(choice.templates, "prompt template") + &String::from_iter(rows));
    }
    for (host, templates) in &survey.hosts {
        paragraphs.push(format!("{host} needs no entry: {}", counted(*templates, "template")));
    }
    if !proposal.left_out.is_empty() {
        let rows = proposal.left_out.iter().map(|(kind, count)| format!("\n  {count:4}  {kind}"));
        paragraphs.push(format!("Left out{}", String::from_iter(rows)));
    }
    paragraphs.push(outcome(config, proposal, survey));
    paragraphs.join("\n\n") + "\n"
}

fn outcome(config: &str, proposal: &Proposal, survey: &Survey) -> String {
    let mut entries = survey.configs.values().flatten();
    if proposal.config.is_none() {
        return match survey.hosts.is_empty() && entries.all(|entry| entry.templates == 0) {
            true => format!(
                "Found no prompt template, and wrote nothing.\n\n{}",
                HOW_TO_CLAIM.trim_end()
            ),
            false => {
                "No config is needed here, so none was written. Next, run `prompt-lsp --check`."
                    .to_owned()
            }
        };
    }
    let mut text = format!("Wrote {config}. Next, run `prompt-lsp --check`");
    if proposal.faults > 0 {
        text += &format!(", which finds {}", counted(proposal.faults, "problem"));
    }
    text += ".";
    if proposal.choices.iter().any(|choice| !choice.has_context) {
        text += "\nNames are checked only where an entry has `context`, `schema` or `variables`.";
    }
    text
}
