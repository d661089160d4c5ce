//! Strings inside files that an entry claims with `FILE#KEY`.

use expect_test::expect;
use project::claims::templates_in;

use crate::fixture::Fixture;

fn project(keys: &str, files: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nsyntax = 'jinja'\nvariables = ['title']\n{keys}\n{files}"
    ))
}

#[track_caller]
fn check_keys(keys: &str, expected: &str) {
    let file = "//- p.yaml\nuser: a\nreview: &r {user: a, system: a}\ngpt-4.1: {<<: *r}\nlist: [{user: a}]\nn: 1";
    let Fixture { snapshot, path, .. } = project(keys, file);
    let keys = Vec::from_iter(
        templates_in(&snapshot, &path).into_iter().map(|it| it.key.unwrap_or_default()),
    );
    assert_eq!(keys.join(" "), expected);
}

#[test]
fn a_star_is_one_step_and_two_are_several() {
    check_keys("files = ['p.yaml#*.user']", "gpt-4.1.user review.user");
    check_keys("files = ['*.yaml#**.user']", "gpt-4.1.user list.0.user review.user user");
    check_keys("files = ['p.yaml#gpt-4.1.s*']", "gpt-4.1.system");
    check_keys(
        "files = ['p.yaml#**']\nexclude = ['p.yaml#**.user']",
        "gpt-4.1.system review.system",
    );
}

#[test]
fn each_format_is_checked_at_the_right_place() {
    let files = r#"//- p.json
{"a": "\u00e9\n{{ titel }}", "b": "{{ other }}"}
//- p.py
a = "\N{BULLET} {{ tit" 'el }}'
//- p.toml
a = """
one \
  {{ titel }}"""
//- p.yaml
a: >
  one
  {{ titel }}"#;
    project("files = ['p.*#a']", files).findings(expect![[r#"
        p.json:1 warning unknown-variable at "titel": the context has no `titel`; did you mean `title`?
        p.py:1 warning unknown-variable at "tit": the context has no `titel`; did you mean `title`?
        p.toml:3 warning unknown-variable at "titel": the context has no `titel`; did you mean `title`?
        p.yaml:3 warning unknown-variable at "titel": the context has no `titel`; did you mean `title`?
    "#]]);
}

#[test]
fn a_pattern_that_matches_nothing_and_a_broken_file_are_findings() {
    let keys = "files = ['p.yaml#review.usre', 'p.yaml#*.x', 'gone.json#a', 'bad.toml#a']";
    project(keys, "//- p.yaml\nreview: {user: a}\n//- bad.toml\na = 1\nb =")
        .findings(expect![[r#"
            bad.toml:2 error invalid-config at "": this is not valid TOML: string values must be quoted, expected literal string
            prompt-lsp.toml:4 warning invalid-config at "'p.yaml#review.usre'": `p.yaml#review.usre` matches no template; did you mean `review.user`?
            prompt-lsp.toml:4 warning invalid-config at "'p.yaml#*.x'": `p.yaml#*.x` matches no template; the keys there are like `review.user`
            prompt-lsp.toml:4 warning invalid-config at "'gone.json#a'": `gone.json#a` matches no template
        "#]]);
}

#[test]
fn the_last_entry_wins_key_by_key() {
    let keys = "files = ['p.yaml#*']\n[[templates]]\nfiles = ['p.yaml#b']\nsyntax = 'go'";
    project(keys, "//- p.yaml\na: '{{ title }}'\nb: '{{ .Title }}'").is_clean();
}

#[test]
fn a_value_gives_its_partials_their_context() {
    let files = "//- p.yaml\na: '{% include \"b.j2\" %}'\n//- parts/b.j2\n{{ titel }}";
    let Fixture { snapshot, path, .. } =
        project("files = ['p.yaml#a']\npartials = ['parts']", files);
    let findings = project::check(&snapshot, &[path]);
    assert_eq!(Vec::from_iter(findings.iter().map(|it| it.location.text())), ["titel"]);
}

#[test]
fn the_editor_completes_inside_a_value() {
    let fixture = project("files = ['p.toml#a']", "//- p.toml\na = \"\\t{{ ti$0 }}\"");
    assert!(fixture.offered().contains(&"title".to_owned()));
}

#[test]
fn calls_complete_an_entry() {
    Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['app.py#TEXT']\n//- app.py\n\
         from jinja2 import Template\nTEXT = '{{ titel }}'\nTemplate(TEXT).render(title='a')",
    )
    .findings(expect![[r#"
        app.py:2 warning unknown-variable at "titel": the call at app.py:3 passes no `titel`; did you mean `title`?
    "#]]);
}

#[test]
fn a_string_with_two_keys_is_coloured_once() {
    let placeholders = |text: &str| {
        let Fixture { snapshot, path, .. } = project("files = ['p.yaml#*']", text);
        ide::placeholders(&snapshot, &path).len()
    };
    let once = placeholders("//- p.yaml\na: &a '{{ title }}'");
    assert!(once > 0);
    assert_eq!(placeholders("//- p.yaml\na: &a '{{ title }}'\nb: *a"), once);
}
