//! Comments that silence findings, and the fixes that add and remove them.

use base::finding::{Finding, Target};
use base::rule::Rule;
use db::Snapshot;
use expect_test::expect;
use fastrand::Rng;
use project::render::Data;

use crate::fixture::Fixture;
use crate::memory;

#[test]
fn a_suppression_is_judged_by_every_caller() {
    Fixture::new(
        "//- prompt-lsp.toml
[[templates]]\nfiles = ['a.hbs']\nsyntax = 'handlebars'\nvariables = ['x']\npartials = ['p']
[[templates]]\nfiles = ['b.hbs']\nsyntax = 'handlebars'\nvariables = []\npartials = ['p']
[rules]\nnot-iterable = 'off'
//- a.hbs\n{{> shared}}\n//- b.hbs\n{{> shared}}\n//- p/shared.hbs
{{! prompt-lsp: ignore unknown-variable, not-iterable object-printed nonsense -- why }}
{{x}}\n{{y}}",
    )
    .findings(expect![[r#"
        p/shared.hbs:1 warning unused-suppression at "object-printed": there is no `object-printed` to suppress here
        p/shared.hbs:1 warning unused-suppression at "nonsense": there is no rule `nonsense`
        p/shared.hbs:3 warning unknown-variable at "y": the context has no `y`; there is only `x`
    "#]]);
}

#[test]
fn a_suppression_keeps_the_rendered_text() {
    let handlebars = "{{a}}|{{~a}}|{{a~}}|{{#if a}}x{{/if}}|{{#if a}}\n {{no}}\n{{/if}}|{{#if a~}}\n {{no}}\n {{~/if}}|\
                      {{no}}|{{~no}}|{{#if\n no}}y{{/if}}|{{> p}}|{{! c }}";
    let go = "{{.a}}|{{- .a}}|{{.a -}}|{{.no}}|{{- .no}}|{{if\n .no}}y{{end}}|{{/* c */}}";
    let jinja = "{{a}}|{{- a}}|{{a -}}|{{no}}|{{- no}}|{% if\n no %}y{% endif %}|{%- if a -%}\n {{no}}{% endif %}|{# c #}";
    for (syntax, tags) in [
        ("handlebars", handlebars),
        ("handlebars-rust", handlebars),
        ("go", go),
        ("jinja", jinja),
        ("dotprompt", handlebars),
    ] {
        let pieces: Vec<&str> =
            tags.split('|').chain(["\n", "\n", "\n", "\n  ", " ", "text"]).collect();
        let (mut rng, mut tried) = (Rng::with_seed(1), 0);
        for _ in 0..40 {
            let body: String = (0..7).map(|_| *rng.choice(&pieces).unwrap()).collect();
            let body = if rng.bool() { body.replace('\n', "\r\n") } else { body };
            let start = match syntax {
                "dotprompt" => "---\ninput:\n  schema:\n    a: string\n---\n",
                _ if rng.u8(..5) == 0 => "\u{feff}",
                _ => "",
            };
            tried += check_round_trip(syntax, &format!("{start}{body}"));
        }
        assert!(tried > 20, "{syntax}: {tried}");
    }
}

/// Adds each suppression that is offered, and removes it again. Gives their number.
fn check_round_trip(syntax: &str, text: &str) -> usize {
    let path = memory::path("a.txt");
    let key = if syntax == "dotprompt" { "host" } else { "syntax" };
    let load = |text: &str| {
        let config = format!(
            "[[templates]]\nfiles = ['a.txt']\n{key} = '{syntax}'\nsamples = ['s.json']\npartials = ['p']"
        );
        let files = [
            ("prompt-lsp.toml", &*config),
            ("s.json", r#"{"a": "A"}"#),
            ("p/p.txt", "1\n2\n"),
            ("a.txt", text),
        ];
        memory::workspace(files).snapshot()
    };
    let render = |it: &Snapshot| {
        project::render(it, &path.as_path().into(), Data::DefaultSample).unwrap().bytes
    };
    let findings = |it: &Snapshot| project::check(it, std::slice::from_ref(&path));
    let snapshot = load(text);
    let (before, mut tried) = (findings(&snapshot), 0);
    for finding in before.iter().filter(|it| it.rule == Rule::UnknownVariable) {
        let fixes = ide::quick_fixes(&snapshot, finding);
        for fix in fixes.iter().filter(|it| it.title.starts_with("Ignore")) {
            assert!(matches!(fix.target, Target::Own));
            let edited = finding.location.source.edited(&fix.edits);
            let silenced = load(&edited);
            assert_eq!(render(&silenced), render(&snapshot), "{syntax}: {edited:?}");
            let moved = finding.location.span.start + fix.edits[0].text.len();
            let is_left = |it: &Finding| {
                it.location.span.start == moved || it.rule == Rule::UnusedSuppression
            };
            assert!(!findings(&silenced).iter().any(is_left), "{syntax}: {edited:?}");

            let needless = findings(&load(&edited.replace("unknown-variable", "not-iterable")));
            let unused = needless.iter().find(|it| it.rule == Rule::UnusedSuppression).unwrap();
            let removed = unused.location.source.edited(&unused.fixes[0].edits);
            assert_eq!(render(&load(&removed)), render(&snapshot), "{syntax}: {edited:?}");
            tried += 1;
        }
    }
    tried
}
