//! Runs Git so that it starts no program of the repository, uses no network and writes nothing.

use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, bail};

/// Git sets these for a hook. They would lead every command to the hook's repository and index.
const HOOK_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // Reading the index starts the monitor. An old Git would take `false` for its name.
    command.arg("-C").arg(folder).args(["-c", "core.fsmonitor="]).args(arguments);
    // A partial clone fetches what it lacks. A Git that is too old for the first variable is left
    // with no protocol to do it by.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_FLUSH", "1").stdin(Stdio::null());
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    command
}

/// What a command prints. If it fails, the error is Git's own reason.
pub(super) fn output(folder: &Path, arguments: &[&str]) -> anyhow::Result<Vec<u8>> {
    let output = command(folder, arguments).output().context("cannot run `git`")?;
    if !output.status.success() {
        let reason = String::from_utf8_lossy(&output.stderr);
        let reason = reason.split_once("fatal: ").map_or(&*reason, |(_, fatal)| fatal);
        bail!("{}", reason.replace(|it: char| it.is_control() && it != '\n', " "));
    }
    Ok(output.stdout)
}

/// The one line that a command prints.
pub(super) fn line(folder: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    Ok(String::from_utf8_lossy(&output(folder, arguments)?).trim_end().to_owned())
}

/// The records that a command prints with `-z`.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// Git keeps a path as bytes, which on Windows are UTF-8.
pub(super) fn path_from(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// A command that answers one question after another. Threads that ask at once each get a process.
pub(super) struct Batch {
    folder: PathBuf,
    arguments: &'static [&'static str],
    idle: Mutex<Vec<Process>>,
}

struct Process {
    child: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Batch {
    pub(super) fn new(folder: &Path, arguments: &'static [&'static str]) -> Batch {
        Batch { folder: folder.to_owned(), arguments, idle: Mutex::default() }
    }

    /// `read` must take the whole answer, or fail.
    pub(super) fn ask<T>(
        &self,
        question: &[u8],
        read: impl FnOnce(&mut BufReader<ChildStdout>) -> io::Result<T>,
    ) -> io::Result<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let mut process = waiting.map_or_else(|| self.start(), Ok)?;
        process.questions.write_all(question)?;
        let answer = read(&mut process.answers)?;
        idle().push(process);
        Ok(answer)
    }

    fn start(&self) -> io::Result<Process> {
        let mut command = command(&self.folder, self.arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (questions, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Process { child, questions, answers: BufReader::new(answers) })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
