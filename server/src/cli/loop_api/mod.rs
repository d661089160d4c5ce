//! `prompt-lsp loop`: the commands for the templates that Loop keeps in its database.

mod address;
mod connection;
mod folder;
mod limits;
mod line_ends;
mod outgoing;
mod paging;
mod places;
mod pull;
mod push;
mod record;
mod retry;
mod routes;
mod select;
mod skipped;
mod state;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Loop {
    /// Say which template an issue gets, and why the others lose
    Select(select::Select),
    /// Write each template's active version and record into a folder
    Pull(pull::Pull),
    /// Check a folder, and upload what has changed
    Push(push::Push),
}

impl Loop {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        match self {
            Loop::Select(select) => select.run(),
            Loop::Pull(pull) => pull.run(),
            Loop::Push(push) => push.run(),
        }
    }
}
