use expect_test::expect;
use project::claims::discover;
use project::render::Data;

use crate::fixture::Fixture;
use crate::memory;

fn project(rest: &str) -> Fixture {
    Fixture::new(&format!(
        "//- app/loop.yaml\nrepo: {{url: x, github: a/b}}\nsources: [{{type: github}}]\n{rest}"
    ))
}

#[test]
fn only_named_files_of_a_real_project_are_claimed() {
    let fixture = project(
        "prompts: {ci: p/ci.txt}\nsteps: {merged: [{run: make}, {agent: ./after.md}]}\n\
         //- app/p/ci.txt\nx\n//- app/after.md\nx\n//- app/p/session.md\n{{\n\
         //- other/loop.yaml\nprompts: {ci: ci.md}\n//- other/ci.md\n{{",
    );
    let claimed = ["app/after.md", "app/loop.yaml", "app/p/ci.txt"].map(memory::path);
    assert_eq!(discover(&fixture.snapshot, &memory::path("")), claimed);
    fixture.is_clean();
}

#[test]
fn a_template_outside_the_project_is_checked_with_it() {
    project("prompts: {ci: ../common/ci.md}\n//- common/ci.md\n{{ .Cheks }}").findings(expect![[r#"
        common/ci.md:1 error unknown-variable at "Cheks": the context has no `Cheks`; did you mean `Checks`?
    "#]]);
}

#[test]
fn the_kind_decides_what_is_filled_and_what_may_be_nil() {
    let text = "//- app/a.md\n{{ .PR.URL }}\n{{ .Diff }}\n{{ range .Checks }}x{{ end }}";
    project(&format!("prompts: {{ci: a.md}}\n{text}")).findings(expect![[r#"
        app/a.md:2 warning never-filled at "Diff": loop never fills `.Diff` in `prompts.ci`; it does only in `prompts.self_review`
    "#]]);
    project(&format!("prompts: {{ci: a.md, self_review: a.md}}\n{text}")).findings(expect![[r#"
        app/a.md:1 error possibly-nil at ".PR.URL": `PR` may be nil, and then reading `URL` fails; put it inside `{{ if .PR }}…{{ end }}`
    "#]]);
    project("prompts: {plan: a.md}\n//- app/a.md\n{{ .Attempt }}\n{{ .PR.URL }}")
        .findings(expect![[r#"
            app/a.md:1 warning never-filled at "Attempt": loop never fills `.Attempt` in `prompts.plan`; it does in every kind but `prompts.plan` and `steps.setup`
            app/a.md:2 error possibly-nil at ".PR.URL": `PR` is always nil here, so reading `URL` fails; loop never fills `.PR` in `prompts.plan`; it does in every kind but `prompts.plan`, `prompts.session`, `prompts.self_review`, `pr.title`, `pr.body` and `steps.before_pr`
        "#]]);
}

#[test]
fn comments_that_no_source_loads_get_a_hint() {
    Fixture::new(
        "//- loop.yaml\nrepo: {url: x, github: a/b}\nsources: [{type: markdown}, {type: github, comments: none}]\nprompts: {plan: a.md}\n\
         //- a.md\nPlan.{{ range .Item.Comments }}{{ .Body }}{{ end }}",
    )
    .findings(expect![[r#"
        a.md:1 hint not-loaded at "Comments": no source in `loop.yaml` loads comments, so `.Item.Comments` is always empty
    "#]]);
}

#[test]
fn a_prompt_that_is_always_empty_is_refused() {
    project("prompts: {plan: a.md}\n//- app/a.md\n{{ define \"x\" }}text{{ end }}\n")
        .findings(expect![[r#"
            app/a.md:1 error host-refuses at "": this template prints nothing, and loop refuses a prompt that is empty
        "#]]);
    project("prompts: {plan: a.md}\n//- app/a.md\n{{ if .Item.HasLabel \"rare\" }}text{{ end }}")
        .is_clean();
    project("pr: {body: a.md}\n//- app/a.md\n").is_clean();
}

#[test]
fn the_project_file_has_its_own_mistakes() {
    project("prompts:\n  self-review: a.md\n  pr_body: a.md\n  ci: p/ic.md\npr:\n  body: p/body.md\n  title: Fix #{{ .Item.ID }}\n//- app/p/ic2.md")
        .findings(expect![[r##"
            app/loop.yaml:4 warning host-config at "self-review": loop ignores `prompts.self-review` and keeps its built-in text; did you mean `self_review`?
            app/loop.yaml:5 warning host-config at "pr_body": loop ignores `prompts.pr_body` and keeps its built-in text; that template is `body` under `pr`
            app/loop.yaml:6 error host-config at "p/ic.md": `p/ic.md` does not exist, so loop fails when it needs it; did you mean `ic2.md`?
            app/loop.yaml:8 warning host-config at "p/body.md": `p/body.md` does not exist, so this path itself becomes the pull request's body
            app/loop.yaml:9 warning host-config at "#{{ .Item.ID }}": YAML takes this for a comment and cuts it off; put the whole template in quotes
        "##]]);
    project("pr:\n  title: {{ .Item.Title }}").findings(expect![[r#"
        app/loop.yaml:4 error host-config at "{ .Item.Title }": YAML reads `{{` at the start of a value as a map, so put the template in quotes
    "#]]);
    project("pr:\n  title: {{ .Item.Title }} now").findings(expect![[r#"
        app/loop.yaml:4 error host-config at "{ .Item.Title }": YAML reads `{{` at the start of a value as a map, so put the template in quotes
    "#]]);
}

#[test]
fn inline_templates_have_every_feature() {
    let inline =
        "pr:\n  title: \"\\\"é\\\" {{ .Item.Titel }}\"\n  body: |\n    One\n\n      {{ .Sumary }}";
    project(inline).findings(expect![[r#"
        app/loop.yaml:4 error unknown-variable at "Titel": `Item` has no field `Titel`; did you mean `Title`?
        app/loop.yaml:8 error unknown-variable at "Sumary": the context has no `Sumary`; did you mean `Summary`?
    "#]]);
    project("pr:\n  title: '{{ .Item.Titel }}'").fixed(
        "repo: {url: x, github: a/b}\nsources: [{type: github}]\npr:\n  title: '{{ .Item.Title }}'",
    );
    project("pr:\n  body: |\n    One\n    {{ with .Previous }}{{ .$0")
        .completions(expect!["RunID Phase Outcome Started PRURL Summary Error Result"]);
    project("pr:\n  title: \"{{ .Item.Ti$0tle }}\"").hover(expect![[r#"
        ```
        Title: string
        ```

        The ticket's title.

        In sample `full`:
        ```json
        "Refresh the fallback exchange rates"
        ```"#]]);
    project("pr:\n  title: \"{{ .Item.Title }}\"").preview(expect![[r#"
        Refresh the fallback exchange rates
    "#]]);
    project("na$0me: x\npr:\n  title: \"{{ .Item.Title }}\"").completions(expect![""]);
}

#[test]
fn each_sample_has_what_its_kind_gets() {
    let text = |key: &str, sample| {
        let template =
            "{{ if .PR }}pr {{ end }}{{ len .Checks }} {{ with .Previous }}{{ .Outcome }}{{ end }}";
        let fixture = project(&format!("prompts: {{{key}: a.md}}\n//- app/a.md\n{template}"));
        project::render(&fixture.snapshot, &fixture.path.as_path().into(), Data::Sample(sample))
            .unwrap()
            .text()
            .into_owned()
    };
    assert_eq!(text("ci", "full"), "pr 1 merged\n");
    assert_eq!(text("ci", "sparse"), "pr 1\n");
    assert_eq!(text("verify", "full"), "pr 0 merged\n");
    assert_eq!(text("verify", "sparse"), "0\n");
    assert_eq!(text("session", "full"), "0 merged\n");
}

/// A template of a kind in which `.PR` may be nil.
fn verify(template: &str) -> Fixture {
    project(&format!("prompts: {{verify: a.md}}\n//- app/a.md\n{template}"))
}

#[test]
fn a_flag_that_is_set_only_under_a_guard_is_a_guard() {
    verify(
        r#"{{$a := false}}{{if .PR}}{{$a = true}}{{end}}{{if $a}}{{.PR.URL}}{{end}}
{{$b := ""}}{{with .PR}}{{$b = .URL}}{{end}}{{if $b}}{{.PR.URL}}{{end}}
{{$c := true}}{{if .PR}}{{$c = true}}{{end}}{{if $c}}{{.PR.URL}}{{end}}
{{if .Round}}{{$a = true}}{{end}}{{if $a}}{{.PR.URL}}{{end}}"#,
    )
    .findings(expect![[r#"
        app/a.md:3 error possibly-nil at ".PR.URL": `PR` may be nil, and then reading `URL` fails; put it inside `{{ if .PR }}…{{ end }}`
        app/a.md:4 error possibly-nil at ".PR.URL": `PR` may be nil, and then reading `URL` fails; put it inside `{{ if .PR }}…{{ end }}`
    "#]]);
}

#[test]
fn a_misspelled_keyword_is_one_mistake() {
    verify("{{rnage .Item.Comments}}{{.Body}}{{end}}\n{{If .PR}}{{.PR.URL}}{{esle}}None.{{ned}}")
        .findings(expect![[r#"
            app/a.md:1 error syntax-error at "rnage": `rnage` is no keyword; did you mean `range`?
            app/a.md:2 error syntax-error at "If": `If` is no keyword; did you mean `if`?
            app/a.md:2 error syntax-error at "esle": `esle` is no keyword; did you mean `else`?
            app/a.md:2 error syntax-error at "ned": `ned` is no keyword; did you mean `end`?
        "#]]);
}

#[test]
fn only_a_mistake_that_may_hide_a_definition_excuses_a_missing_template() {
    verify(r#"{{template "row" .}}{{.Nope}}{{if .PR}}"#).findings(expect![[r#"
        app/a.md:1 error unknown-partial at "row": there is no partial `row`
        app/a.md:1 error unknown-variable at "Nope": the context has no `Nope`
        app/a.md:1 error syntax-error at "{{if .PR}}": this block is never closed with `{{ end }}`
    "#]]);
    verify(r#"{{template "row" .}}{{define row}}x{{end}}"#).findings(expect![[r#"
        app/a.md:1 error syntax-error at "row": `define` needs a name in double quotes, as in `define "name"`
    "#]]);
}

#[test]
fn a_method_with_several_results_cannot_be_called() {
    verify("{{.Item.Created.Date}}").findings(expect![[r#"
        app/a.md:1 error wrong-arguments at "Date": `Date` returns several values, so a template cannot call it; use `.Format "2006-01-02"`
    "#]]);
}

#[test]
fn in_the_else_of_a_range_its_variables_hold_the_list() {
    verify("{{range $i, $c := .Item.Comments}}x{{else}}{{len $c}}{{len $i}}\n{{$c.Body}}{{end}}")
        .findings(expect![[r#"
            app/a.md:2 error unknown-variable at "Body": `Item.Comments` is a list of objects and has no field `Body`; its items do, so loop over it
        "#]]);
}

#[test]
fn a_function_fails_on_a_dot_that_the_call_did_not_pass() {
    verify(
        r#"{{define "a"}}{{.Base}}{{.Item.Body | quote}}{{end}}{{template "a"}}
{{define "b"}}{{if .}}{{quote .Base}}{{end}}{{end}}{{template "b"}}"#,
    )
    .findings(expect![[r#"
        app/a.md:1 error partial-context at "a": `a` reads its dot, but this call gives it none; pass `.` after the name
        app/a.md:2 warning partial-context at "b": `b` reads its dot, but this call gives it none; pass `.` after the name
    "#]]);
}
