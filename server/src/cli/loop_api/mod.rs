//! `prompt-lsp loop`: the commands for the templates that Loop keeps in its database.

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Loop {}

impl Loop {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        match *self {}
    }
}
