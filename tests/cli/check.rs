//! Which files are checked, and the exit code.

use expect_test::expect;

use crate::project::{Outcome, Project};
use crate::{CONFIG, check, check_places, config_with, places};

const TYPO: &str = "{{nmae}}";

#[test]
fn errors_and_warnings_fail_and_hints_do_not() {
    let finding = ["a.hbs:1:3 unknown-variable"];
    for (level, code, expected) in [
        ("error", 1, &finding[..]),
        ("warning", 1, &finding),
        ("hint", 0, &finding),
        ("off", 0, &[]),
    ] {
        let config = config_with(&format!("rules = {{ unknown-variable = '{level}' }}"));
        check_places(&Project::new(&[(CONFIG.0, &config), ("a.hbs", TYPO)]), &[], code, expected);
    }
}

#[test]
fn paths_choose_the_files_and_each_is_checked_once() {
    let project = Project::new(&[CONFIG, ("a/x.hbs", TYPO), ("b/x.hbs", TYPO), ("c.hbs", TYPO)]);
    let expected = ["a/x.hbs:1:3 unknown-variable", "c.hbs:1:3 unknown-variable"];
    check_places(&project, &["c.hbs", "a", "./b/../a/x.hbs"], 1, &expected);
}

#[test]
fn an_ignored_file_is_checked_only_by_name() {
    let project =
        Project::new(&[CONFIG, (".gitignore", "old/"), ("old/a.hbs", TYPO), ("b.hbs", "")]);
    check_places(&project, &[], 0, &[]);
    check_places(&project, &["old/a.hbs"], 1, &["old/a.hbs:1:3 unknown-variable"]);
}

#[test]
fn paths_in_the_output_start_from_the_working_folder() {
    let project = Project::new(&[CONFIG, ("a.hbs", TYPO), ("my prompts/é [1].hbs", TYPO)]);
    let mut command = project.command(&["check", "--format", "json"]);
    let outcome = Outcome::of(command.arg(project.root()).current_dir(project.path("my prompts")));
    assert_eq!(
        places(&outcome),
        ["../a.hbs:1:3 unknown-variable", "é [1].hbs:1:3 unknown-variable"]
    );
}

#[test]
fn nothing_to_check_says_what_to_do() {
    check(
        &[("a.hbs", "{{")],
        &["check"],
        expect![[r#"
            exit 2
            -- stderr
            error: nothing to check: found no template in `.`

            Prompts are found through the calls that render them, in Python, TypeScript,
            JavaScript, Go and Rust. Name any others in a `prompt-lsp.toml`, in their
            folder or above it:

                [[templates]]
                files = ["prompts/**/*.hbs"]
                syntax = "handlebars"

            `prompt-lsp doctor` shows the calls that could not be followed, and
            `prompt-lsp init` looks for templates and writes that file.
        "#]],
    );
    for arguments in [&["check"][..], &["check", "notes.md"]] {
        assert_eq!(Project::new(&[CONFIG, ("notes.md", "")]).run(arguments).code, Some(2));
    }
}

#[test]
fn a_missing_path_is_not_passed_over() {
    let outcome = Project::new(&[CONFIG, ("a.hbs", "")]).run(&["check", "a.hbs", "b.hbs"]);
    assert_eq!(outcome.code, Some(2));
    assert!(outcome.stderr.starts_with("error: cannot open `b.hbs`: "), "{outcome:?}");
}

#[test]
fn a_template_that_is_no_text_is_a_finding() {
    let project = Project::new(&[CONFIG]);
    project.write("huge.hbs", vec![b'a'; base::limits::MAX_FILE_BYTES + 1]);
    project.write("latin1.hbs", b"\xe9");
    check_places(
        &project,
        &[],
        1,
        &["huge.hbs:1:1 limit-exceeded", "latin1.hbs:1:1 unreadable-file"],
    );
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_a_finding() {
    let project = Project::new(&[CONFIG]);
    std::os::unix::fs::symlink("nowhere", project.path("a.hbs")).unwrap();
    check_places(&project, &[], 1, &["a.hbs:1:1 unreadable-file"]);
    check_places(&project, &["a.hbs"], 1, &["a.hbs:1:1 unreadable-file"]);
}
