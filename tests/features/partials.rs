use expect_test::expect;
use project::render::Data;
use template::tokens::Tokens;

use crate::fixture::{Fixture, show};

fn project(files: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['**/*.hbs']\nsyntax = 'handlebars'\n\
         samples = ['sample.json']\npartials = ['parts']\n\
         //- sample.json\n{{\"user\": {{\"name\": \"Ada\"}}, \"docs\": [{{\"title\": \"One\"}}]}}\n{files}"
    ))
}

#[test]
fn a_partial_is_checked_in_the_context_of_each_caller() {
    let fixture = project(
        "//- a.hbs\n{{#each docs}}{{> row}}{{/each}}\n//- b.hbs\n{{> row user}}\n//- parts/row.hbs\n{{title}}",
    );
    fixture.findings(expect![[r#"
        parts/row.hbs:1 warning unknown-variable at "title": `user` has no field `title`; there is only `name`
    "#]]);
    let alone = project::check(&fixture.snapshot, std::slice::from_ref(&fixture.path));
    assert_eq!(show(&alone), show(&fixture.all_findings()));
    assert!(alone[0].callers[0].path().ends_with("b.hbs"));
}

#[test]
fn a_partial_without_callers_knows_no_context() {
    project("//- parts/row.hbs\n{{title}}{{@index}}{{../x}}{{> @partial-block}}").is_clean();
}

#[test]
fn a_tested_argument_needs_only_one_caller_that_passes_it() {
    let partial = "//- parts/note.hbs\n{{#if label}}{{label}}{{/if}}";
    let caller = project(&format!(
        "{partial}\n//- b.hbs\n{{{{> note label='x'}}}}\n//- a.hbs\n{{{{> note}}}}"
    ));
    caller.is_clean();
    assert_eq!(show(&project::check(&caller.snapshot, std::slice::from_ref(&caller.path))), "");
    project(&format!("{partial}\n//- a.hbs\n{{{{> note}}}}")).findings(expect![[r#"
        parts/note.hbs:1 warning unknown-variable at "label": the context has no `label`; there are `user` and `docs`
        parts/note.hbs:1 warning unknown-variable at "label": the context has no `label`; there are `user` and `docs`
    "#]]);
}

#[test]
fn only_a_cycle_with_no_condition_is_an_error() {
    project("//- parts/a.hbs\n{{> b}}\n//- parts/b.hbs\n{{> a}}\n//- main.hbs\n{{#if user}}{{> b}}{{/if}}")
        .findings(expect![[r#"
            parts/a.hbs:1 error partial-cycle at "{{> b}}": `{{> b}}` and `{{> a}}` call each other without end, which passes the limit on the depth of partials
        "#]]);
    project("//- parts/a.hbs\n{{> b}}\n//- parts/b.hbs\n{{> a}}").findings(expect![[r#"
        parts/a.hbs:1 error partial-cycle at "{{> b}}": `{{> b}}` and `{{> a}}` call each other without end, which passes the limit on the depth of partials
    "#]]);
    project("//- parts/tree.hbs\n{{#each kids}}{{> tree}}{{/each}}").is_clean();
    project("//- parts/box.hbs\n[{{> @partial-block}}]\n//- a.hbs\n{{#> box}}{{#> box}}{{#> box}}x{{/box}}{{/box}}{{/box}}")
        .is_clean();
}

#[test]
fn unknown_partials_get_a_suggestion() {
    project("//- parts/shared/footer.hbs\n//- a.hbs\n{{> shared/foter}}\n{{> footer}}\n{{> shared/footer.hbs}}\n{{#> none}}fallback{{/none}}")
        .findings(expect![[r#"
            a.hbs:1 error unknown-partial at "shared/foter": there is no partial `shared/foter`; did you mean `shared/footer`?
            a.hbs:2 error unknown-partial at "footer": there is no partial `footer`; it is in another folder: write `shared/footer`
            a.hbs:3 error unknown-partial at "shared/footer.hbs": there is no partial `shared/footer.hbs`; its name has no extension: write `shared/footer`
        "#]]);
}

#[test]
fn a_partial_gets_completion_and_previews_from_its_caller() {
    let caller = "//- a.hbs\n{{#each docs}}{{> row}}{{/each}}\n//- parts/row.hbs\n";
    project(&format!("{caller}{{{{this.$0")).completions(expect!["title"]);
    project(&format!("{caller}{{{{#i$0f title}}}}<{{{{title}}}}>{{{{/if}}}}")).hover(expect![[r#"
        ```
        if(condition)
        ```

        Renders its body, or its `else` branch if the value is missing, null, false, 0, an empty string or an empty list.

        With sample `sample`:
        ```text
        <One>
        ```
        ≈ 3 tokens (`o200k_base`; an estimate for other models)"#]]);
}

#[test]
fn partials_are_completed_and_previewed() {
    let parts = "//- parts/hello.hbs\nHi {{user.name}}\n//- parts/more/bye.hbs\n//- a.hbs\n";
    project(&format!("{parts}{{{{#*inline 'own'}}}}{{{{/inline}}}}{{{{> $0"))
        .completions(expect!["own hello more/bye"]);
    project(&format!("{parts}{{{{> hel$0lo}}}}")).hover(expect![[r#"
        ```
        partial hello
        ```

        With sample `sample`:
        ```text
        Hi Ada
        ```
        ≈ 2 tokens (`o200k_base`; an estimate for other models)"#]]);
}

#[test]
fn templates_and_partials_may_share_a_folder() {
    Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['t/*.md']\nsyntax = 'handlebars'\nvariables = ['task']\n\
         partials = ['t']\noptions = { partial-extension = true }\n\
         //- t/part.md\n{{task}}{{extra}}\n//- t/main.md\n{{> part.md extra=1}}{{tsak}}",
    )
    .findings(expect![[r#"
        t/main.md:1 warning unknown-variable at "tsak": the context has no `tsak`; did you mean `task`?
    "#]]);
}

#[test]
fn partials_that_fan_out_pass_a_limit() {
    let part =
        |n: usize| format!("//- parts/p{n}.hbs\n{}\n", format!("{{{{> p{}}}}}", n + 1).repeat(3));
    let parts: String = (0..30).map(part).collect();
    let findings =
        project(&format!("{parts}//- parts/p30.hbs\n//- a.hbs\n{{{{> p0}}}}")).all_findings();
    assert_eq!(Vec::from_iter(findings.iter().map(|it| it.rule.name())), ["limit-exceeded"]);
}

#[test]
fn a_partial_is_previewed_as_the_first_caller_and_sample_that_reach_it_run_it() {
    for (syntax, unreached, caller, partial) in [
        (
            "handlebars",
            "{{#if no}}{{> row}}{{/if}}",
            "x{{#each docs}}{{> row}}{{/each}}",
            "<{{title}}>",
        ),
        ("handlebars-rust", "", "x{{#each docs}}{{> row}}{{/each}}", "<{{title}}>"),
        (
            "go",
            "",
            "x{{range .docs}}{{template \"d\" .}}{{end}}",
            "{{define \"d\"}}<{{.title}}>{{end}}",
        ),
        (
            "jinja",
            "{% include 'row' if no else 'other' %}",
            "x{% for doc in docs %}{% include 'row' %}{% endfor %}",
            "<{{ doc.title }}>",
        ),
    ] {
        let Fixture { snapshot, path, .. } = Fixture::new(&format!(
            "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a', 'b']\nsyntax = '{syntax}'\n\
             samples = ['*.json']\npartials = ['p']\n//- empty.json\n{{\"no\": false, \"docs\": []}}\n\
             //- full.json\n{{\"no\": false, \"docs\": [{{\"title\": \"One\"}}, {{\"title\": \"Two\"}}]}}\n\
             //- a\n{unreached}\n//- b\n{caller}\n//- p/other\nOther\n//- p/row\n{partial}"
        ));
        let preview =
            project::preview(&snapshot, &path.as_path().into(), Data::DefaultSample).unwrap();
        assert_eq!(preview.text(), "<One>", "{syntax}");
        assert_eq!(Vec::from_iter(preview.regions.iter().map(|it| preview.text_of(it))), ["One"]);
        assert_eq!(
            ide::status(&snapshot, &path.as_path().into()).unwrap().samples.names,
            ["full", "empty"]
        );
        assert_eq!(ide::token_totals(&snapshot, &path)[0].tokens, Tokens::of("<One>"));
    }
}

#[test]
fn an_included_template_borrows_values_only_if_it_lacks_them() {
    let project = |text: &str| {
        Fixture::new(&format!(
            "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.j2']\nsyntax = 'jinja'\nsamples = ['s.json']\n\
             //- s.json\n{{\"name\": \"Ada\"}}\n//- a.j2\n{{% set name, n = 'Bo', 1 %}}{{% include 'b.j2' %}}\n//- b.j2\n{text}"
        ))
    };
    project("{{ name }}").preview(expect!["Ada"]);
    project("{{ name }} {{ n }}").preview(expect!["Bo 1"]);
}
