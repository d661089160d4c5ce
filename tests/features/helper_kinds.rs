//! The helpers of the user's program: their kinds, and those whose names we cannot tell.

use base::types::{Field, Type};
use expect_test::expect;
use project::binding::Binding;
use serde_json::json;
use template::checker::Purpose;
use template::options::Settings;

use crate::fixture::{Fixture, show};

const DIALECTS: [&str; 2] = ["handlebars", "handlebars-rust"];

fn with_kinds(syntax: &str, text: &str) -> Fixture {
    Fixture::new(&format!(
        r#"//- prompt-lsp.toml
[[templates]]
files = ["a.hbs"]
syntax = "{syntax}"
samples = ["s.json"]
helpers = {{ list = "each", has = "if", open = "with", upper = "value", any = "unknown" }}
//- s.json
{{"task": "t", "user": {{"name": "Ann"}}, "docs": [{{"title": "A"}}, {{"title": "B"}}], "none": []}}
//- a.hbs
{text}"#
    ))
}

#[test]
fn a_block_is_checked_in_the_context_that_its_kind_gives() {
    for syntax in DIALECTS {
        let text = "{{#list docs as |doc|}}{{title}}{{doc.title}}{{@index}}{{@own}}{{../task}}{{titel}}{{/list}}\n\
                    {{#has user 'x'}}{{task}}{{tsak}}{{else}}{{task}}{{/has}}\n\
                    {{#open user}}{{name}}{{nmae}}{{/open}}\n\
                    {{#any user}}{{whatever}}{{/any}}{{#list}}{{whatever}}{{/list}}{{#list 3}}{{x}}{{/list}}";
        let findings = with_kinds(syntax, text).all_findings();
        let places: Vec<&str> = findings.iter().map(|it| it.location.text()).collect();
        assert_eq!(places, ["titel", "tsak", "nmae"], "{syntax}");
    }
}

#[test]
fn completion_follows_the_kinds() {
    for syntax in DIALECTS {
        let offers =
            |text, name: &str| with_kinds(syntax, text).offered().iter().any(|it| it == name);
        assert!(offers("{{#list docs}}{{$0}}{{/list}}", "title"));
        assert!(offers("{{#open user}}{{$0}}{{/open}}", "name"));
        assert!(offers("{{#$0}}", "list"));
        assert!(!offers("{{#$0}}", "upper"));
    }
}

#[test]
fn a_preview_runs_a_block_by_its_kind() {
    for syntax in DIALECTS {
        let text = "{{#list docs}}{{@index}}{{title}}{{/list}} {{#list none}}x{{else}}-{{/list}} \
                    {{#has user}}{{task}}{{/has}} {{#open user}}{{name}}{{/open}} {{#upper task}}x{{/upper}}";
        with_kinds(syntax, text).preview(expect![
            "⟦stand-in: list docs⟧0A1B ⟦stand-in: list none⟧- ⟦stand-in: has user⟧t ⟦stand-in: open user⟧Ann ⟦stand-in: upper task⟧"
        ]);
    }
}

#[test]
fn a_misspelled_kind_is_a_mistake_in_the_config() {
    let config = "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a']\nhelpers = { list = 'eahc' }";
    Fixture::new(config).findings(expect![[r#"
        prompt-lsp.toml:3 error invalid-config at "'eahc'": unknown value `eahc`; did you mean `each`?
    "#]]);
}

#[test]
fn the_fix_for_an_unknown_helper_adds_it_to_the_table() {
    let Fixture { snapshot, path, .. } = with_kinds("handlebars", "{{shout task}}");
    let config = project::config::config_for(&snapshot, &path).unwrap();
    let edited = config.source.edited(&config.declare_helper(Some(0), "shout").unwrap().edits);
    assert!(edited.contains(r#"helpers = { "shout" = "unknown", list = "each","#), "{edited}");
}

#[test]
fn with_unknown_helpers_any_name_can_be_called() {
    let handlebars = ("{{shout a}} {{#if (odd a)}}{{a}}{{/if}}", "⟦stand-in: shout a⟧ x");
    let cases = [
        ("handlebars", handlebars),
        ("handlebars-rust", handlebars),
        ("go", ("{{shout .a}} {{len .a}}", "⟦stand-in: shout .a⟧ 1")),
        (
            "jinja",
            (
                "{{ a|shout }} {{ now() }} {% if a is loud %}{{ a|upper }}{% endif %}",
                "⟦stand-in: a|shout⟧ ⟦stand-in: now()⟧ X",
            ),
        ),
    ];
    for (syntax, (text, expected)) in cases {
        let Fixture { snapshot, path, .. } = Fixture::new(&format!("//- a\n{text}"));
        let language = engines::LANGUAGES.iter().find(|it| it.name == syntax).unwrap();
        let settings = Settings { has_unknown_helpers: true, ..Settings::default() };
        let mut binding = Binding::new((language.engine)(&settings));
        binding.template = path.as_path().into();
        binding.context = Type::record([Field::new("a", Type::STRING)]);
        let template = binding.parse(&snapshot).unwrap();
        assert_eq!(show(&binding.check(&snapshot, &template, Purpose::Findings).findings), "");
        let rendered = binding.preview(&snapshot, &template, &json!({ "a": "x" })).unwrap();
        assert_eq!(rendered.text(), expected);
    }
}
