//! What a walk tells its caller besides findings: missing names, and escaped values.

use template::checker::{Facts, Purpose};

use crate::fixture::Fixture;

const SCHEMA: &str = r#"{"required": ["text", "count", "flag", "mode", "sign", "list"], "properties": {
    "text": {"type": "string"}, "count": {"type": "integer"}, "flag": {"type": "boolean"},
    "mode": {"enum": ["a", "b"]}, "sign": {"enum": ["<", ">"]},
    "list": {"type": "array", "items": {"type": "string"}}}}"#;

fn facts(syntax: &str, options: &str, text: &str, partial: &str) -> Facts {
    let Fixture { snapshot, path, .. } = Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a']\nsyntax = '{syntax}'\nschema = 's.json'\n\
         partials = ['parts']\nhelpers = ['own']\noptions = {{ {options} }}\n\
         //- s.json\n{SCHEMA}\n//- parts/p\n{partial}\n//- a\n{text}"
    ));
    let template = ide::previewed_template(&snapshot, &path);
    project::check::facts_of(&snapshot, &template, Purpose::Findings).remove(0)
}

/// Each missing name, with `?` if it is guarded, `~` if it is conditional, and `!` if it fails.
fn absences(syntax: &str, options: &str, text: &str, partial: &str) -> String {
    let absences = facts(syntax, options, text, partial).absences.into_iter().map(|it| {
        let marks = [(it.is_guarded, '?'), (it.is_conditional, '~'), (it.fails, '!')];
        let marks: String =
            marks.iter().filter(|(holds, _)| *holds).map(|(_, mark)| mark).collect();
        format!("{}{marks}", it.name)
    });
    Vec::from_iter(absences).join(" ")
}

fn escaped(syntax: &str, text: &str, partial: &str) -> Vec<String> {
    let escaped = facts(syntax, "escape = true", text, partial).escaped;
    escaped.iter().map(|it| it.location.text().to_owned()).collect()
}

#[test]
fn absences_in_jinja() {
    let text = "{{ a }}{% if b %}{{ b }}{% endif %}{{ c|default(1) }}{% if d is defined %}{{ d }}{% endif %}\
                {{ flag and e }}{{ text.f|default(1) }}{% if mode == 'z' %}{{ g }}{% endif %}\
                {% macro unused() %}{{ h }}{% endmacro %}";
    assert_eq!(absences("jinja", "", text, ""), "a b? b?~ c? d? d?~ e~ f? g?~ h?~");
    assert_eq!(absences("jinja", "strict = true", text, ""), "a! b! b?~ c? d? d?~ e~! f? g?~ h?~");
}

#[test]
fn absences_in_handlebars() {
    let text = "{{a}}{{#if b}}{{b}}{{c}}{{/if}}";
    for syntax in ["handlebars", "handlebars-rust"] {
        assert_eq!(absences(syntax, "", text, ""), "a b? b?~ c~");
        assert_eq!(absences(syntax, "strict = true", text, ""), "a! b? b?~ c~!");
    }
    assert_eq!(absences("handlebars", "", "{{#a}}x{{/a}}", ""), "a?");
    assert_eq!(absences("handlebars", "", "{{#*inline 'i'}}{{@root.a}}{{/inline}}", ""), "a?~");
}

#[test]
fn absences_in_go() {
    let text = "{{.a}}{{if .b}}{{.b}}{{end}}{{or .c .d}}";
    assert_eq!(absences("go", "", text, ""), "a b? b?~ c? d~");
    assert_eq!(absences("go", "strict = true", text, ""), "a! b! b~! c! d~!");
}

#[test]
fn a_place_in_a_partial_is_absent_once_at_its_gravest() {
    let absences = |text| absences("handlebars", "", text, "{{a}}");
    assert_eq!(absences("{{#if flag}}{{> p}}{{/if}}"), "a~");
    assert_eq!(absences("{{#if flag}}{{> p}}{{/if}}{{> p}}{{#if flag}}{{> p}}{{/if}}"), "a");
}

#[test]
fn escaped_values_in_handlebars() {
    let text = "{{text}}{{{text}}}{{count}}{{flag}}{{mode}}{{sign}}{{own text}}{{> p}}{{> p}}";
    for syntax in ["handlebars", "handlebars-rust"] {
        let found = escaped(syntax, text, "{{#each list}}{{@index}}{{this}}{{/each}}");
        assert_eq!(found, ["{{text}}", "{{sign}}", "{{this}}"]);
        assert!(facts(syntax, "", text, "").escaped.is_empty());
    }
}

#[test]
fn escaped_values_in_jinja() {
    let kept = "{{ count }}{{ mode }}{{ text|safe }}{{ text|safe|trim }}{{ text|own }}{{ own(text) }}\
                {{ list|tojson }}{{ list|length }}{{ 'a' if flag else 'b' }}{{ 'n' ~ count }}\
                {% autoescape false %}{{ text }}{% endautoescape %}\
                {% if mode == 'z' %}{{ text }}{% endif %}{% set s %}<{% endset %}{{ s }}\
                {% macro m() %}<{% endmacro %}{{ m() }}{% macro unused() %}{{ text }}{% endmacro %}\
                {% block b %}<{% endblock %}{{ self.b() }}";
    assert_eq!(escaped("jinja", kept, ""), [""; 0]);
    let changed = "{{ text|trim }}{{ '<' }}{{ text or 'a' }}{{ list|join }}{% include 'p' %}";
    assert_eq!(
        escaped("jinja", changed, "{{ sign }}"),
        ["text|trim", "'<'", "text or 'a'", "list|join", "sign"]
    );
}

#[test]
fn escaped_values_and_text_in_go() {
    let kept = "<a>{{.count}}{{.mode}}{{own .text}}{{$v := own}}{{$v}}{{.text | html}}{{\"a\"}}\
                {{printf \"%d\" .count}}</a>{{define \"unused\"}}<{{.}}{{end}}";
    assert_eq!(escaped("go", kept, ""), [""; 0]);
    let changed = "{{.text}} a < b <!-- c -->{{template \"p\" .}}";
    assert_eq!(
        escaped("go", changed, "<|{{.sign}}"),
        ["{{.text}}", "<", "<!-- c -->", "<", "{{.sign}}"]
    );
    assert!(facts("go", "", changed, "").escaped.is_empty());
}

#[test]
fn go_keeps_a_value_whose_type_says_that_it_is_html() {
    let Fixture { snapshot, path, .. } = Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a']\nsyntax = 'go'\ncontext = 'a.go#Data'\n\
         options = { escape = true }\n\
         //- a.go\npackage a\nimport \"html/template\"\ntype Data struct { Safe template.HTML }\n\
         //- a\n{{.Safe}}{{printf \"%s\" .Safe}}",
    );
    let facts = project::check::facts_of(&snapshot, &path.as_path().into(), Purpose::Findings);
    let places = Vec::from_iter(facts[0].escaped.iter().map(|it| it.location.text()));
    assert_eq!(places, ["{{printf \"%s\" .Safe}}"]);
}
