//! The programs that are timed.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::corpus::{Project, Syntax};

const JINJA_PLUS: &str = "jinja-lsp==0.4.2";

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
        let jinja_plus = Tool { name: "Jinja Plus", program: install_jinja_plus(), serve: "lsp" };
        let promptly = Tool { name: "promptly", program: "promptly".into(), serve: "lsp" };
        let mut rivals = vec![(jinja_plus, Syntax::Jinja)];
        match Command::new(&promptly.program).arg("--version").output() {
            Ok(_) => rivals.push((promptly, Syntax::Dotprompt)),
            Err(error) => eprintln!("promptly is left out, since it does not run: {error}"),
        }
        rivals
    }

    pub(crate) fn check(&self, project: &Project) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["check", "--format", "json", "prompts"]).current_dir(project.root());
        command
    }

    pub(crate) fn diff(&self, project: &Project) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["diff", "--format", "json"]).current_dir(project.root());
        command
    }

    pub(crate) fn server(&self, project: &Project) -> Command {
        let mut command = Command::new(&self.program);
        command.arg(self.serve).current_dir(project.root());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command
    }
}

fn install_jinja_plus() -> PathBuf {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join(JINJA_PLUS.replace("==", "-"));
    let program = home.join("bin/jinja-lsp");
    if !program.exists() {
        let run = |command: &mut Command| {
            assert!(command.status().is_ok_and(|it| it.success()), "{command:?} failed");
        };
        run(Command::new("python3").args(["-m", "venv"]).arg(&home));
        run(Command::new(home.join("bin/pip")).args(["install", "--quiet", JINJA_PLUS]));
    }
    program
}
