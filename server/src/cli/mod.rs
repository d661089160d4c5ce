//! The commands. Each is a thin caller of the analysis.

mod atomic;
mod check;
mod data_file;
mod diff;
mod doctor;
mod explain;
mod fix;
mod format;
mod init;
mod list;
mod loop_api;
mod paths;
pub(crate) mod progress;
mod render;
mod selection;
mod since;
mod text;
mod unknown_command;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use base::finding::Finding;
use clap_complete::Shell;
use db::{Snapshot, Workspace};
use serde::Serialize;

pub(crate) use self::check::Check;
pub(crate) use self::diff::Diff;
pub(crate) use self::doctor::Doctor;
pub(crate) use self::explain::Explain;
use self::format::human;
pub(crate) use self::init::Init;
pub(crate) use self::list::List;
pub(crate) use self::loop_api::Loop;
pub(crate) use self::render::Render;
pub(crate) use self::unknown_command::unknown_command;
use crate::disk::RealDisk;

/// The exit code for an error or a warning in a template.
const FAULT_FOUND: u8 = 1;
/// The exit code for wrong usage, a mistake in the config, or nothing to check.
const CANNOT_RUN: u8 = 2;

/// What to do about a file that is not claimed.
const HOW_TO_CLAIM: &str = r#"Prompts are found through the calls that render them, in Python, TypeScript,
JavaScript, Go and Rust. Name any others in a `prompt-lsp.toml`, in their
folder or above it:

    [[templates]]
    files = ["prompts/**/*.hbs"]
    syntax = "handlebars"
"#;

/// Says why a command cannot run.
pub(crate) fn refuse(error: &anyhow::Error) -> ExitCode {
    to_stderr(|out| out.refusal(&format!("{error:#}")));
    ExitCode::from(CANNOT_RUN)
}

pub(crate) fn completions(shell: Shell, mut command: clap::Command) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, env!("CARGO_BIN_NAME"), &mut script);
    to_stdout(|out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}

fn snapshot_of_disk() -> Snapshot {
    snapshot_for(&[])
}

/// The disk for a user who has named these paths. Outside Git, they tell where a project ends.
fn snapshot_for(paths: &[std::path::PathBuf]) -> Snapshot {
    let named = paths.iter().map(|it| &**it).filter(|it| it.is_dir());
    let folders = named.chain([".".as_ref()]).map(crate::disk::absolute);
    let snapshot = Workspace::new(Arc::new(RealDisk)).snapshot();
    snapshot.with_working_folders(crate::disk::working_folders(folders))
}

/// A reader such as `head` may leave early. That is no failure, and keeps the exit code.
fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    progress::stop();
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

fn to_stderr(write: impl FnOnce(&mut human::Terminal<'_>) -> io::Result<()>) {
    progress::stop();
    let mut stream = io::stderr().lock();
    let has_colour = human::wants_colour(&stream);
    // There is nowhere left to report this failure.
    _ = write(&mut human::Terminal::new(&mut stream, has_colour));
}

/// Shows the findings that are not the command's own output, such as the reasons why it cannot run.
fn findings_to_stderr<'a>(findings: impl IntoIterator<Item = &'a Finding>) {
    to_stderr(|out| findings.into_iter().try_for_each(|finding| out.finding(finding)));
}

fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
