//! `prompt-lsp diff`

mod data;
mod formats;
mod names;
mod program;
mod templates;
mod unsampled;

use std::fs;

use expect_test::Expect;

use crate::project::{Outcome, Project};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Claims every `.j2` file, and declares no context.
const JINJA: (&str, &str) =
    ("prompt-lsp.toml", "[[templates]]\nfiles = ['**/*.j2']\nsyntax = 'jinja'\n");

/// As the text of an edit, this removes the file.
const GONE: &str = "\0";

/// A repository that has `committed` at `HEAD`, and `edits` in its working tree.
fn edited(committed: Files<'_>, edits: Files<'_>) -> Project {
    let project = Project::new(committed);
    project.commit();
    for &(name, text) in edits {
        match text {
            GONE => fs::remove_file(project.path(name)).unwrap(),
            _ => project.write(name, text),
        }
    }
    project
}

#[track_caller]
fn check(committed: Files<'_>, edits: Files<'_>, expected: Expect) {
    expected.assert_eq(&output(&edited(committed, edits), &[]));
}

#[track_caller]
fn check_no_change(committed: Files<'_>, edits: Files<'_>) {
    let project = edited(committed, edits);
    assert!(!project.run(&["list", "--format", "json"]).findings().is_empty());
    assert_eq!(output(&project, &["--exit-code"]), "");
}

/// What a run that succeeds prints.
#[track_caller]
fn output(project: &Project, arguments: &[&str]) -> String {
    let Outcome { code, stdout, stderr } = project.run(&[&["diff"], arguments].concat());
    assert_eq!((code, &*stderr), (Some(0), ""), "{stdout}");
    stdout
}

#[track_caller]
fn names(project: &Project, arguments: &[&str]) -> Vec<String> {
    let json = output(project, &[&["--format", "json"], arguments].concat());
    let prompts: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
    prompts.iter().map(|it| it["template"].as_str().unwrap().to_owned()).collect()
}
