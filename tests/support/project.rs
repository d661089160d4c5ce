//! A temporary project, and the built program running in it.
//!
//! A test target takes it in with `#[path = "../support/project.rs"] mod project;`.
#![allow(dead_code, reason = "each test target uses its own part of this file")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_prompt-lsp");

/// A folder of files, removed when this is dropped.
pub(crate) struct Project {
    root: PathBuf,
    home: PathBuf,
    _scratch: TempDir,
}

/// What one run of the program did.
#[derive(Debug)]
pub(crate) struct Outcome {
    /// `None` if a signal ended it.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    /// Takes pairs of a relative path and a text.
    pub(crate) fn new(files: &[(&str, &str)]) -> Project {
        let scratch = TempDir::new().unwrap();
        // The temporary folder is behind a link on macOS, and the program sees its real name.
        let real = scratch.path().canonicalize().unwrap();
        let (root, home) = (real.join("project"), real.join("home"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        let project = Project { root, home, _scratch: scratch };
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The program in the project's root, with no input and none of the developer's environment.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).current_dir(&self.root).stdin(Stdio::null());
        command.env_clear().env("HOME", &self.home);
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs Git in the project's root, with none of the developer's settings.
    pub(crate) fn git(&self, arguments: &[&str]) {
        let mut command = Command::new("git");
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]);
        let outcome = Outcome::of(command.args(arguments).current_dir(&self.root));
        assert_eq!(outcome.code, Some(0), "git {arguments:?}: {outcome:#?}");
    }

    /// Commits every file. The first call makes the repository, with the branch `main`.
    pub(crate) fn commit(&self) {
        self.git(&["init", "--initial-branch=main"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=Change"]);
    }
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        Outcome {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// The array that `--format json` printed.
    pub(crate) fn findings(&self) -> Vec<Value> {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}
