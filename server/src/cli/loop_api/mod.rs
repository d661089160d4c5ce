//! `prompt-lsp loop`: the commands for the templates that Loop keeps in its database.

mod select;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Loop {
    /// Say which template an issue gets, and why the others lose
    Select(select::Select),
}

impl Loop {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        match self {
            Loop::Select(select) => select.run(),
        }
    }
}
