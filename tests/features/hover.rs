//! What hovers say in every syntax.

use crate::fixture::Fixture;

fn is_called_unreached(syntax: &str, template: &str) -> bool {
    let Fixture { snapshot, path, offset } = Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a']\nsyntax = '{syntax}'\n//- a\n{template}"
    ));
    ide::hover(&snapshot, &path, offset).is_some_and(|hover| hover.markdown.contains("not reached"))
}

#[test]
fn a_tag_that_the_sample_skips_is_unreached() {
    for (syntax, template) in [
        ("jinja", "{% if false %}{{ $0'set' }}{% endif %}"),
        ("jinja", "{% macro m() %}{% i$0f true %}a{% endif %}{% endmacro %}"),
        ("go", "{{ $a := 1 }}{{ if false }}{{$0 $a }}{{ end }}"),
        ("handlebars", "{{#if false}}{{#i$0f true}}a{{/if}}{{/if}}"),
    ] {
        assert!(is_called_unreached(syntax, template), "{template}");
    }
}

#[test]
fn a_tag_that_only_defines_or_jumps_is_not_unreached() {
    for (syntax, template) in [
        ("jinja", "{%- s$0et a = 1 %}"),
        ("jinja", "{% macro m() %}{% endm$0acro %}{{ m() }}"),
        ("jinja", "{% r$0aw %}a{% endraw %}"),
        ("go", "{{- $a := $01 }}"),
        ("go", "{{ def$0ine `a` }}{{ end }}"),
        ("go", "{{ range 3 }}{{ br$0eak }}{{ end }}"),
        ("handlebars", "{{~#*in$0line 'a'}}{{/inline}}"),
        ("handlebars-rust", "{{#*in$0line \"a\"}}{{/inline}}"),
    ] {
        assert!(!is_called_unreached(syntax, template), "{template}");
    }
}

fn hover(engine: &str, files: &str) -> String {
    let Fixture { snapshot, path, offset } = Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a']\n{engine}\npartials = ['p']\n{files}"
    ));
    ide::hover(&snapshot, &path, offset).unwrap().markdown
}

#[test]
fn a_branch_shows_its_own_text() {
    let handlebars: &[(&str, Option<&str>)] = &[
        ("{{#if yes}}A{{el$0se}}B{{/if}}", None),
        ("{{#if no}}\nA\n{{el$0se}}\nB\n{{/if}}", Some("B")),
        ("{{#if no}}A{{else i$0f no}}B{{else}}C{{/if}}", None),
        ("{{#if no}}A{{el$0se if yes}}B{{else}}C{{/if}}", Some("B")),
        ("{{#if no}}A{{else if yes}}B{{el$0se}}C{{/if}}", None),
        ("{{#each both}}{{#if this}}A{{~el$0se~}} B{{/if}}{{/each}}", Some("B")),
        ("{{#each both}}A{{el$0se}}B{{/each}}", None),
        ("{{#each empty}}A{{el$0se}}B{{/each}}", Some("B")),
        ("{{> q}}\n//- p/q\n{{#if no}}A{{el$0se}}B{{/if}}", Some("B")),
    ];
    let go: &[_] = &[
        ("{{if .yes}}A{{el$0se}}B{{end}}", None),
        ("{{if .no}}A{{el$0se if .no}}B{{else}}C{{end}}", None),
        ("{{if .no}}A{{else i$0f .yes -}} B{{else}}C{{end}}", Some("B")),
        ("{{range .both}}{{if .}}A{{el$0se}}B{{end}}{{end}}", Some("B")),
        ("{{range .both}}A{{el$0se}}B{{end}}", None),
        ("{{range .empty}}A{{el$0se}}B{{end}}", Some("B")),
    ];
    let jinja: &[_] = &[
        ("{% if yes %}A{% el$0se %}B{% endif %}", None),
        ("{% if no %}A{% el$0if no %}B{% else %}C{% endif %}", None),
        ("{% if no %}A{% el$0if yes -%} B{% else %}C{% endif %}", Some("B")),
        ("{% for a in both %}A{% el$0se %}B{% endfor %}", None),
        ("{% for a in empty %}A{% el$0se %}B{% endfor %}", Some("B")),
        (
            "{% macro m(a) %}{% if a %}A{% el$0se %}B{% endif %}{% endmacro %}{{ m(1) }}{{ m(0) }}",
            Some("B"),
        ),
        ("{% include 'q' %}\n//- p/q\n{% if no %}A{% el$0se %}B{% endif %}", Some("B")),
    ];
    let sample = r#"{"yes": true, "no": false, "both": [true, false], "empty": []}"#;
    for (syntax, cases) in
        [("handlebars", handlebars), ("handlebars-rust", handlebars), ("go", go), ("jinja", jinja)]
    {
        for (template, text) in cases {
            let engine = format!("syntax = '{syntax}'\nsamples = ['s.json']");
            let shown = hover(&engine, &format!("//- s.json\n{sample}\n//- a\n{template}"));
            // Where `s` does not reach a branch, another sample does, unless it repeats a condition.
            let is_dead = template.matches("no").count() == 2;
            let expected = match text {
                Some(text) => format!("`s`:\n```text\n{text}\n"),
                None if is_dead => "not reached".to_owned(),
                None => {
                    let mut after_cursor = template.split_once("$0").unwrap().1.chars();
                    format!(
                        "`:\n```text\n{}\n",
                        after_cursor.find(char::is_ascii_uppercase).unwrap()
                    )
                }
            };
            assert!(shown.contains(&expected), "{syntax}: {template}\n{shown}");
            assert_eq!(shown.contains("`s`:"), text.is_some(), "{syntax}: {template}\n{shown}");
        }
    }
}

#[test]
fn a_paraphrase_is_marked_as_a_stand_in() {
    for (files, is_marked) in [
        ("{{> api_ref$0erence}}", true),
        ("{{#i$0f issue}}{{> api_reference}}{{/if}}", true),
        ("{{#i$0f issue}}a{{/if}}{{> api_reference}}", false),
        ("{{> api_ref$0erence}}\n//- p/api_reference.hbs\nOurs", false),
    ] {
        let shown = hover("host = 'loop-handlebars'", &format!("//- a\n{files}"));
        assert_eq!(shown.contains("stand-in"), is_marked, "{shown}");
    }
}

#[test]
fn a_partial_shows_the_value_that_its_caller_computes() {
    let files = "//- a\n{% set level = 40 + 2 %}{% include 'q' %}\n//- p/q\n{{ le$0vel }}";
    let shown = hover("syntax = 'jinja'", files);
    assert!(shown.contains("```text\n42\n"), "{shown}");
}
