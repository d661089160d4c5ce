//! The same six mistakes in one file of each syntax. Each is found, and none hides another.

use crate::fixture::Fixture;

const SCHEMA: &str = r#"{"properties": {
    "topic": {"type": "string"}, "question": {"type": "string"},
    "user": {"properties": {"name": {"type": "string"}}},
    "docs": {"type": "array", "items": {"properties": {"title": {"type": "string"}}}}
}}"#;
const ALL_SIX: &str = "1:missing-required 2:unknown-variable 3:unknown-variable 4:unknown-variable \
                       5:unknown-partial 6:syntax-error";
const JSON_IN_PROSE: &str = r#"Reply as {"answer": {"text": "…", "sources": []}}."#;

/// `mistakes` has a line for each, and leaves out the required `question`.
fn check(engine: &str, [mistakes, mended]: [&str; 2], expected: &str) {
    let fixture = |text: &str| {
        Fixture::new(&format!(
            "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a.*']\n{engine}\nrequired = ['question']\n\
             schema = 's.json'\npartials = ['parts']\n//- s.json\n{SCHEMA}\n//- parts/other\n\
             //- a.prompt\n{JSON_IN_PROSE}\n{text}"
        ))
    };
    let findings = fixture(mistakes).all_findings();
    let found: Vec<_> =
        findings.iter().map(|it| format!("{}:{}", it.location.line(), it.rule.name())).collect();
    assert_eq!(found.join(" "), expected, "{engine}");
    fixture(mended).is_clean();
}

#[test]
fn handlebars() {
    let texts = [
        "{{topci}}\n{{user.nmae}}\n{{#each docs}}{{titel}}{{/each}}\n{{> footer}}\n{{#if topic}}",
        "{{question}}",
    ];
    for engine in ["syntax = 'handlebars'", "syntax = 'handlebars-rust'", "host = 'dotprompt'"] {
        check(engine, texts, ALL_SIX);
    }
}

#[test]
fn go() {
    let mistakes = "{{ .topci }}\n{{ .user.nmae }}\n{{ range .docs }}{{ .titel }}{{ end }}\n\
                    {{ template \"footer\" . }}\n{{ if .topic }}";
    check("syntax = 'go'", [mistakes, "{{ .question }}"], ALL_SIX);
}

#[test]
fn jinja() {
    let mistakes = "{{ topci }}\n{{ user.nmae }}\n{% for doc in docs %}{{ doc.titel }}{% endfor %}\n\
                    {% include 'footer' %}\n{% if topic %}";
    check("syntax = 'jinja'", [mistakes, "{{ question }}"], ALL_SIX);
}

/// It has no loops, partials or blocks, so these are the mistakes that one can make in it.
#[test]
fn plain() {
    let mistakes = "{{topci}}\n{{user.nmae}}\n{{docs.0.titel}}\n{{topic}";
    check(
        "syntax = 'plain'",
        [mistakes, "{{question}}"],
        "1:missing-required 2:unknown-variable 3:unknown-variable 4:unknown-variable 5:foreign-placeholder",
    );
}
