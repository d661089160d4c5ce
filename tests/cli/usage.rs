//! Flags, and pipes.

use std::io;

use crate::CONFIG;
use crate::project::{Outcome, Project};

#[test]
fn version_is_that_of_the_package() {
    let outcome = Project::new(&[]).run(&["--version"]);
    assert_eq!(outcome.stdout, format!("prompt-lsp {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_flag_and_the_command_are_the_same() {
    let project = Project::new(&[CONFIG, ("a.hbs", "{{nmae}}")]);
    let expected = project.run(&["check", "--format", "json"]);
    assert_eq!(expected.findings().len(), 1);
    for arguments in [
        &["--check", "--format", "json"][..],
        &["--format=json", "--check", "."],
        &["--check", "a.hbs", "--format", "json"],
    ] {
        let outcome = project.run(arguments);
        assert_eq!((outcome.code, &outcome.stdout), (Some(1), &expected.stdout), "{arguments:?}");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let project = Project::new(&[CONFIG, ("a.hbs", ""), ("a.json", "{}")]);
    for arguments in [
        &["--unknown"][..],
        &["a.hbs"],
        &["--format", "json"],
        &["--check", "--stdio"],
        &["check", "--format", "xml"],
        &["render"],
        &["render", "."],
        &["render", "a.hbs", "--data", "a.json", "--sample", "a"],
    ] {
        let outcome = project.run(arguments);
        assert_eq!((outcome.code, &*outcome.stdout), (Some(2), ""), "{arguments:?}");
        assert!(outcome.stderr.starts_with("error: "), "{outcome:?}");
    }
}

#[test]
fn an_unknown_subcommand_says_so() {
    let project = Project::new(&[CONFIG, ("a.hbs", "")]);
    for (arguments, headline) in [
        (&["frob"][..], "unknown subcommand `frob`"),
        (&["chekc", "--fix"], "unknown subcommand `chekc`; did you mean `check`?"),
        (&["rendr", "--sample", "a"], "unknown subcommand `rendr`; did you mean `render`?"),
        (&["a.hbs"], "unknown subcommand `a.hbs`; to check that path, put `check` before it"),
        (&["a.hbs", "--check", "--frob"], "unexpected argument '--frob' found"),
        (&["loop", "frob"], "unrecognized subcommand 'frob'"),
        (&["help", "frob"], "unrecognized subcommand 'frob'"),
    ] {
        let Outcome { code, stderr, .. } = project.run(arguments);
        assert_eq!((code, stderr.lines().next()), (Some(2), Some(&*format!("error: {headline}"))));
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_keeps_the_exit_code() {
    let project = Project::new(&[CONFIG, ("a.hbs", "Hello {{nmae}}")]);
    for (arguments, code) in
        [(&["check"][..], 1), (&["check", "--format", "json"], 1), (&["render", "a.hbs"], 0)]
    {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(project.command(arguments).stdout(writer));
        assert_eq!((outcome.code, &*outcome.stderr), (Some(code), ""), "{arguments:?}");
    }
}

#[test]
fn completions_are_printed_for_a_shell() {
    let outcome = crate::Project::new(&[]).run(&["completions", "bash"]);
    assert_eq!(outcome.code, Some(0));
    assert!(outcome.stdout.contains("complete -F") && outcome.stdout.contains("--sample"));
}
