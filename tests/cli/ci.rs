//! What a CI job uses: `--format github`, `--format sarif` and `--fail-on`.

use expect_test::expect;
use serde_json::Value;

use crate::project::Project;
use crate::{CONFIG, check, config_with};

const GITHUB: &[&str] = &["--check", "--format", "github"];

#[test]
fn github_names_the_place_and_the_callers() {
    let config = config_with("partials = [\"parts\"]\nrules = { unknown-helper = \"hint\" }");
    let files = [
        (CONFIG.0, &*config),
        ("a.hbs", "{{> sign}} {{shout name}} {{> nowhere}}"),
        ("parts/sign.hbs", "\né {{nmae}}"),
    ];
    check(
        &files,
        GITHUB,
        expect![[r#"
            exit 1
            -- stdout
            ::error file=a.hbs,line=1,endLine=1,col=31,endColumn=38,title=unknown-partial::a.hbs:1:31: there is no partial `nowhere`; there is only `sign`
            ::warning file=parts/sign.hbs,line=2,endLine=2,col=5,endColumn=9,title=unknown-variable::parts/sign.hbs:2:5: the context has no `nmae`; did you mean `name`?%0Acalled from a.hbs:1:1
            ::notice file=a.hbs,line=1,endLine=1,col=14,endColumn=19,title=unknown-helper::a.hbs:1:14: there is no helper `shout`; if your program registers it, add it to `helpers` in prompt-lsp.toml
            Checked 2 templates (names checked in 2): 1 error, 1 warning, 1 hint
        "#]],
    );
}

#[test]
fn github_prints_errors_first_and_counts_what_gets_no_annotation() {
    let (warnings, errors) = ("{{nmae}}\n".repeat(13), "{{> nowhere}}\n".repeat(11));
    let config = config_with("partials = []");
    let project = Project::new(&[(CONFIG.0, &config), ("a.hbs", &warnings), ("b.hbs", &errors)]);
    let stdout = project.run(GITHUB).stdout;
    let lines = Vec::from_iter(stdout.lines());
    assert!(lines[..11].iter().all(|it| it.starts_with("::error ")), "{stdout}");
    assert!(lines[11..24].iter().all(|it| it.starts_with("::warning ")), "{stdout}");
    let rest = "GitHub annotates 10 of each level. This log has 1 more error, 3 more warnings.";
    assert_eq!(lines[24], rest);

    project.write("a.hbs", "{{nmae}}\n".repeat(10));
    project.write("b.hbs", "");
    assert!(!project.run(GITHUB).stdout.contains("more"));
}

#[cfg(unix)]
#[test]
fn github_keeps_users_text_inside_its_command() {
    let files = [CONFIG, ("a,b:%0A\n::error::c.hbs", "{{[x%0A\r\n::error::y]}}")];
    check(
        &files,
        GITHUB,
        expect![[r#"
            exit 1
            -- stdout
            ::warning file=a%2Cb%3A%250A%0A%3A%3Aerror%3A%3Ac.hbs,line=1,endLine=2,title=unknown-variable::a,b:%250A␊::error::c.hbs:1:3: the context has no `[x%250A␍␊::error::y]`; there are `name` and `task`
            Checked 1 template (names checked in 1): 0 errors, 1 warning
        "#]],
    );
}

/// The runner reads commands from standard error too.
#[test]
fn github_prints_a_broken_config_only_as_a_command() {
    check(
        &[(CONFIG.0, "oops = 1 ##[error]x")],
        GITHUB,
        expect![[r#"
            exit 2
            -- stdout
            ::error file=prompt-lsp.toml,line=1,endLine=1,col=1,endColumn=5,title=invalid-config::prompt-lsp.toml:1:1: unknown key `oops`; there are `discover`, `exclude`, `defaults`, `renderers`, `templates` and `rules`
            Checked 0 templates: 1 error, 0 warnings
        "#]],
    );
}

#[test]
fn sarif_encodes_paths_escapes_messages_and_relates_callers() {
    let config = config_with("partials = [\"parts\"]");
    let partial = "🙂 ${name} {{'[a](b)'}}";
    let files = [(CONFIG.0, &*config), ("é #1.hbs", "{{> sign}}"), ("parts/sign.hbs", partial)];
    let run = sarif(&files, 1);
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    let results = run["results"].as_array().unwrap();
    for result in results {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        assert!(rule["help"]["markdown"].as_str().unwrap().contains("### Good"));
    }
    let row = |it: &Value| {
        let (message, places) = (&it["message"]["text"], &it["locations"]);
        format!("{} {message}\n{places}\n{}\n", it["level"], it["relatedLocations"])
    };
    expect![[r#"
        "warning" "`${{name}}` is sent as it stands; this engine spells it another way: write `{{{{name}}}}`"
        [{"physicalLocation":{"artifactLocation":{"uri":"parts/sign.hbs"},"region":{"startLine":1,"startColumn":3,"endLine":1,"endColumn":10}}}]
        [{"id":0,"message":{"text":"called from here"},"physicalLocation":{"artifactLocation":{"uri":"%C3%A9%20%231.hbs"},"region":{"startLine":1,"startColumn":1,"endLine":1,"endColumn":11}}}]
        "warning" "the context has no `\\[a\\](b)`; there are `name` and `task`"
        [{"physicalLocation":{"artifactLocation":{"uri":"parts/sign.hbs"},"region":{"startLine":1,"startColumn":13,"endLine":1,"endColumn":21}}}]
        [{"id":0,"message":{"text":"called from here"},"physicalLocation":{"artifactLocation":{"uri":"%C3%A9%20%231.hbs"},"region":{"startLine":1,"startColumn":1,"endLine":1,"endColumn":11}}}]
    "#]].assert_eq(&results.iter().map(row).collect::<String>());
}

#[test]
fn sarif_of_a_clean_project_has_an_empty_list() {
    assert_eq!(sarif(&[CONFIG, ("a.hbs", "{{name}}")], 0)["results"], Value::Array(Vec::new()));
}

#[test]
fn fail_on_chooses_the_level_that_fails() {
    for (template, level, code) in [
        ("{{nmae}}", "warning", 1),
        ("{{nmae}}", "error", 0),
        ("{{#if name}}", "error", 1),
        ("{{name}}", "hint", 2),
    ] {
        let outcome =
            Project::new(&[CONFIG, ("a.hbs", template)]).run(&["--check", "--fail-on", level]);
        assert_eq!(outcome.code, Some(code), "{outcome:#?}");
    }
}

fn sarif(files: &[(&str, &str)], code: i32) -> Value {
    let outcome = Project::new(files).run(&["check", "--format", "sarif"]);
    assert_eq!(outcome.code, Some(code), "{outcome:#?}");
    let mut log: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(log["version"], "2.1.0");
    log["runs"][0].take()
}
