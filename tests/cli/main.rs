//! The command line, as a user or a script sees it.

mod calls;
mod check;
mod ci;
mod config;
mod contexts;
mod coverage;
mod diff;
mod doctor;
mod examples;
mod explain;
mod fix;
mod formats;
mod init;
mod keys;
mod limits;
mod loop_recognition;
mod loop_records;
#[path = "../support/project.rs"]
mod project;
mod render;
mod since;
mod source_limits;
mod usage;

use expect_test::Expect;

use crate::project::{Outcome, Project};

/// The config of most tests. The context has `name` and `task`.
const CONFIG: (&str, &str) = (
    "prompt-lsp.toml",
    r#"[[templates]]
files = ["**/*.hbs"]
syntax = "handlebars"
variables = ["name", "task"]
"#,
);

/// Compares the exit code and both streams of one run.
fn check(files: &[(&str, &str)], arguments: &[&str], expected: Expect) {
    let Outcome { code, stdout, stderr } = Project::new(files).run(arguments);
    let streams = [("stdout", stdout), ("stderr", stderr)].into_iter();
    let streams = streams.filter(|(_, text)| !text.is_empty());
    let streams: String = streams.map(|(name, text)| format!("-- {name}\n{text}")).collect();
    expected.assert_eq(&format!("exit {}\n{streams}", code.unwrap()));
}

/// Compares the exit code, and each finding as `file:line:column code`.
#[track_caller]
fn check_places(project: &Project, paths: &[&str], code: i32, expected: &[&str]) {
    let outcome = project.run(&[&["check", "--format", "json"], paths].concat());
    assert_eq!(places(&outcome), expected, "{outcome:#?}");
    assert_eq!(outcome.code, Some(code), "{outcome:#?}");
}

fn places(outcome: &Outcome) -> Vec<String> {
    let place = |it: &serde_json::Value| {
        let text = |key: &str| it[key].as_str().unwrap();
        format!("{}:{}:{} {}", text("file"), it["line"], it["column"], text("code"))
    };
    outcome.findings().iter().map(place).collect()
}

/// `CONFIG` with more lines at its end.
fn config_with(lines: &str) -> String {
    format!("{}{lines}\n", CONFIG.1)
}
