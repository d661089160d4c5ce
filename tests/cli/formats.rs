//! How findings are printed.

use expect_test::expect;

use crate::project::{Outcome, Project};
use crate::{CONFIG, check, check_places, config_with};

#[test]
fn json_counts_characters_from_1() {
    let files = [CONFIG, ("a.hbs", "\né🙂 {{nmae}}")];
    check(
        &files,
        &["check", "--format", "json"],
        expect![[r#"
            exit 1
            -- stdout
            [
              {
                "file": "a.hbs",
                "line": 2,
                "column": 6,
                "endLine": 2,
                "endColumn": 10,
                "severity": "warning",
                "code": "unknown-variable",
                "message": "the context has no `nmae`; did you mean `name`?"
              }
            ]
        "#]],
    );
}

#[test]
fn json_with_no_finding_is_an_empty_array() {
    check(
        &[CONFIG, ("a.hbs", "{{name}}")],
        &["check", "--format", "json"],
        expect![[r#"
            exit 0
            -- stdout
            []
        "#]],
    );
}

#[test]
fn a_bom_and_crlf_move_no_finding() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (config, template) = (windows(CONFIG.1), windows("{{nmae}}\n{{taks}}\n"));
    let project = Project::new(&[(CONFIG.0, &config), ("a.hbs", &template)]);
    check_places(&project, &[], 1, &["a.hbs:1:3 unknown-variable", "a.hbs:2:3 unknown-variable"]);
}

#[test]
fn human_output_has_snippets_callers_and_a_summary() {
    let config = config_with("partials = ['partials']");
    let files = [
        (CONFIG.0, &*config),
        ("a.hbs", "Hello.\n{{> sign}}\n"),
        ("b.hbs", "{{#if task}}\nDo it.\n"),
        ("partials/sign.hbs", "Yours, {{nmae}}\n"),
    ];
    check(
        &files,
        &["check"],
        expect![[r#"
            exit 1
            -- stdout
            error[syntax-error]: this block is never closed with `{{/if}}`
             --> b.hbs:1:1
              |
            1 | {{#if task}}
              | ^^^^^^^^^^^^

            warning[unknown-variable]: the context has no `nmae`; did you mean `name`?
             --> partials/sign.hbs:1:10
              |
            1 | Yours, {{nmae}}
              |          ^^^^
              |
              = note: called from a.hbs:2:1

            Checked 3 templates (names checked in 3): 1 error, 1 warning
        "#]],
    );
}

#[test]
fn a_huge_line_is_cut_and_keeps_its_column() {
    let template = format!("{0}{{{{nmae}}}}{0}", "word ".repeat(10_000));
    check(
        &[CONFIG, ("a.hbs", &template)],
        &["check"],
        expect![[r#"
            exit 1
            -- stdout
            warning[unknown-variable]: the context has no `nmae`; did you mean `name`?
             --> a.hbs:1:50003
              |
            1 | …rd word word word word word word word word word word word {{nmae}}word word word word word word word word word word word wor…
              |                                                              ^^^^

            Checked 1 template (names checked in 1): 0 errors, 1 warning
        "#]],
    );
}

#[cfg(unix)]
#[test]
fn the_users_text_cannot_steer_the_terminal() {
    let project =
        Project::new(&[CONFIG, ("\x1b[1m\n.hbs", "\x1b[2J\u{9b}\u{202e}{{[\x07\n::x]}}")]);
    let output = project.run(&["check"]).stdout;
    assert!(output.contains("␛[1m␊.hbs:1:") && output.contains("␛[2J��{{[␇"), "{output}");
    assert!(!output.contains(|it: char| it.is_control() && it != '\n'), "{output:?}");
    assert!(!output.contains("\n::"), "{output}");
}

#[test]
fn a_pipe_gets_colour_only_on_demand() {
    let project = Project::new(&[CONFIG, ("a.hbs", "{{nmae}}")]);
    for (variables, has_colour) in
        [(&[][..], false), (&["CLICOLOR_FORCE"], true), (&["CLICOLOR_FORCE", "NO_COLOR"], false)]
    {
        let variables = variables.iter().map(|name| (name, "1"));
        let outcome = Outcome::of(project.command(&["check"]).envs(variables));
        assert_eq!(outcome.stdout.contains('\x1b'), has_colour, "{outcome:?}");
    }
}
