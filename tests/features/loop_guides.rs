//! A user who followed a host's guide learns from the finding where that guide is wrong.

use expect_test::expect;

use crate::fixture::Fixture;

fn runner(source: &str, rest: &str) -> Fixture {
    Fixture::new(&format!(
        "//- loop.yaml\nrepo: {{url: x, github: a/b}}\nsources: [{{type: github{source}}}]\n{rest}"
    ))
}

fn records(one: &str, other: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.hbs']\nhost = 'loop-handlebars'\n\
         //- a.hbs\nA\n//- a.loop.json\n{{\"slug\": \"a\", \"name\": \"A\", {one}}}\n\
         //- b.hbs\nB\n//- b.loop.json\n{{\"slug\": \"b\", \"name\": \"B\", {other}}}"
    ))
}

#[test]
fn comments_is_no_boolean() {
    runner(", comments: false", "").findings(expect![[r#"
        loop.yaml:2 error host-config at "false": loop needs `all`, `writers` or `none` as `sources[].comments`, not `false`; loop's guide is wrong to show a boolean here: write `none`
    "#]]);
    runner(", comments: true", "").findings(expect![[r#"
        loop.yaml:2 error host-config at "true": loop needs `all`, `writers` or `none` as `sources[].comments`, not `true`; loop's guide is wrong to show a boolean here: write `all`
    "#]]);
}

#[test]
fn review_may_lack_a_pull_request() {
    let template = "prompts: {review: a.md}\n//- a.md\n{{ .PR.URL }}";
    runner("", template).is_clean();
    runner("", &format!("workflow: {{self_review: on}}\n{template}")).findings(expect![[r#"
        a.md:1 error possibly-nil at ".PR.URL": `PR` may be nil, and then reading `URL` fails; put it inside `{{ if .PR }}…{{ end }}`; loop's guide is wrong that `review` always has `.PR`: with `workflow.self_review` it also runs before there is a pull request
    "#]]);
}

#[test]
fn a_step_gets_less_than_a_prompt() {
    runner("", "steps: {verify: [{agent: a.md}]}\n//- a.md\n{{ .Branch }} {{ .VerifyOutput }}")
        .findings(expect![[r#"
            a.md:1 warning never-filled at "VerifyOutput": loop never fills `.VerifyOutput` in `steps.verify`; it does only in `prompts.verify`; loop's guide is wrong that an agent step gets the same data as the prompts
        "#]]);
}

#[test]
fn a_copied_template_needs_its_key() {
    runner("", "//- prompts/session.md\nText").findings(expect![[r#"
        loop.yaml:1 hint host-config at "": loop never reads `prompts/session.md`, since `prompts.session` does not name it; loop's guide is wrong that copying a template there is enough
    "#]]);
    runner("", "prompts: {session: prompts/session.md}\n//- prompts/session.md\nText").is_clean();
}

#[test]
fn more_conditions_do_not_rank_higher() {
    let narrow = r#""conditions": {"type": "signal", "signalSource": "sentry"}, "specificity": 2"#;
    records(narrow, r#""conditions": {"type": "signal"}"#).findings(expect![[r#"
        a.loop.json:1 warning never-chosen at "\"a\"": Loop never chooses `a`: `b` matches all its issues, and has specificity 10 against 2; Loop's guide is wrong that specificity is the number of conditions
    "#]]);
}

#[test]
fn a_project_is_no_scope() {
    records(r#""specificity": 5"#, r#""projectId": "p""#).findings(expect![[r#"
        a.loop.json:1 warning never-chosen at "\"a\"": Loop never chooses `a`: `b` matches all its issues, and has specificity 10 against 5; Loop's guide is wrong to call `projectId` a scope: only `conditions.projectId` keeps other issues out
    "#]]);
}
