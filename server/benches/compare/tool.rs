//! The programs that are timed.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::corpus::{Project, Syntax};

const JINJA_PLUS: &str = "jinja-lsp==0.4.2";
const RUFF: &str = "ruff==0.17.8";

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    program: PathBuf,
    serve: &'static str,
}

impl Tool {
    /// `PROMPT_LSP` names another build to time, such as an older one.
    pub(crate) fn ours() -> Tool {
        let program = env::var_os("PROMPT_LSP").unwrap_or(env!("CARGO_BIN_EXE_prompt-lsp").into());
        Tool { name: "prompt-lsp", program: program.into(), serve: "--stdio" }
    }

    /// Each other tool, with the syntax that it reads.
    pub(crate) fn rivals() -> Vec<(Tool, Syntax)> {
        let jinja_plus = Tool { name: "Jinja Plus", program: install(JINJA_PLUS), serve: "lsp" };
        let promptly = Tool { name: "promptly", program: "promptly".into(), serve: "lsp" };
        let mut rivals = vec![(jinja_plus, Syntax::Jinja)];
        match Command::new(&promptly.program).arg("--version").output() {
            Ok(_) => rivals.push((promptly, Syntax::Dotprompt)),
            Err(error) => eprintln!("promptly is left out, since it does not run: {error}"),
        }
        rivals
    }

    pub(crate) fn command(&self, folder: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(folder);
        command
    }

    pub(crate) fn check(&self, project: &Project) -> Command {
        self.command(project.root(), &["check", "--format", "json", "prompts"])
    }

    pub(crate) fn diff(&self, project: &Project) -> Command {
        self.command(project.root(), &["diff", "--format", "json"])
    }

    pub(crate) fn server(&self, folder: &Path) -> Command {
        let mut command = self.command(folder, &[self.serve]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command
    }
}

pub(crate) fn ruff(folder: &Path) -> Command {
    let mut command = Command::new(install(RUFF));
    command.args(["check", "--isolated", "--no-cache"]).current_dir(folder);
    command
}

/// Gives the program of a package from PyPI, which has the package's name.
fn install(requirement: &str) -> PathBuf {
    let (name, version) = requirement.split_once("==").unwrap();
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{version}"));
    let program = home.join("bin").join(name);
    if !program.exists() {
        let run = |command: &mut Command| {
            assert!(command.status().is_ok_and(|it| it.success()), "{command:?} failed");
        };
        run(Command::new("python3").args(["-m", "venv"]).arg(&home));
        run(Command::new(home.join("bin/pip")).args(["install", "--quiet", requirement]));
    }
    program
}
