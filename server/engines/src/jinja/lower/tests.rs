use std::fmt::Write;

use base::limits::{MAX_NESTING, STACK_BYTES};
use base::rule::Rule;
use base::source::Source;
use expect_test::{Expect, expect};
use template::notation::Notation;
use template::parse::Template;

use crate::jinja::ast::{NodeKind, Tree};
use crate::jinja::{Jinja, Options};

#[test]
fn odd_but_valid_text_has_no_errors() {
    for text in [
        "{{ {'a': {'b': '}}'}} }}{{{'a': 1}}}{{ '{{\n{%' 'b'if a }}",
        "{{ a.0.1 + 1_0.5e-3 * 0x_f ** -b[1:][::2] }}{{ a, }}{{ () }}{{ if }}",
        "{{ a is divisibleby 3 and not b not in c | d.e(*f, g=1, **h,) }}",
        "{% if a: %}{% elif b, c %}{% else: %}{% endif %}{% print %}",
        "{% for (a, b), c in d if e recursive %}{% else %}{% endfor %}{% set loop = 1 %}",
        "{% set n.a, b = 1, 2 %}{% set a | e %}{% endset %}{% with %}{% endwith %}",
        "{% macro m(a, caller=1) %}{{ caller() }}{% endmacro %}{% call(a) m() %}{% endcall %}",
        "{% from 'f' import a as b, with context %}{% include ['a'] ignore missing without context %}",
        "{% if a %}{% extends 'f' %}{% endif %}{% block a scoped required %} {# #}{% endblock a %}",
        "{% chat role=$ %}{% endchat %}{% raw %}{% if {{{%+ endraw +%}{#",
    ] {
        assert_eq!(findings(text), "", "{text}");
    }
}

#[test]
fn each_mistake_gives_one_finding() {
    check_findings(
        &[
            "{% if a %}b\n",
            "{% if a %}{% for b in c %}{% endif %}{% endfor %}",
            "{% for a in b %}{% endif %}",
            "{% if a %}{% end %}",
            "{% if a %}{% else if b %}{% else %}{% endif %}",
            "{% if a %}{% else %}{% else %}{% endif %}",
            "{% fro a in b %}{% endfor %}",
            "{% trans %}{% endtrans %}",
            "{% if a = 1 %}{% endif %}",
            "{% if a }}{% endif %}",
            "{% if a && b %}{% endif %}",
            "{{ a } b",
            "{{ a",
            "{{ f(a }}",
            "{{ a | join: ', ' }}",
            "{% include \"a %} {% include \"b\" %}",
            "{% set a = {{ b }} %}",
            r"{{ 'C:\users' }}",
            r#"{{"grade": "pass"}}"#,
            "${#files[@]} {{ a }}",
            "{{#each docs}}{{title}}{{else}}{{/each}}",
            "{{ if a }}{{ endif }}",
            "{{> intro}}{{! note }}{{{ a }}}{{ .Name }}",
            "{% for a in b %}{% break %}{% set loop = 1 %}{% endfor %}{% do a() %}",
            "{% block a %}{% extends 'f' %}{% endblock b %}{% block a %}{% endblock %}",
            "{% macro m(a, a) %}{% endmacro %}{{ m(a=1, 2) }}",
        ],
        expect![[r#"
            {% if a %}b
                «{% if a %}» this `if` is never closed; it needs `{% endif %}`
                → {% if a %}b{% endif %}
            {% if a %}{% for b in c %}{% endif %}{% endfor %}
                «{% for b in c %}» this `for` is never closed; it needs `{% endfor %}`
                → {% if a %}{% for b in c %}{% endfor %}{% endif %}{% endfor %}
            {% for a in b %}{% endif %}
                «endif» the open block is `for`; it cannot end with this: write `endfor`
                → {% for a in b %}{% endfor %}
            {% if a %}{% end %}
                «end» Jinja has no tag `end`; `if` is open: write `endif`
                → {% if a %}{% endif %}
            {% if a %}{% else if b %}{% else %}{% endif %}
                «else if» Jinja has no `else if`; it has one word for that: write `elif`
                → {% if a %}{% elif b %}{% else %}{% endif %}
            {% if a %}{% else %}{% else %}{% endif %}
                «{% else %}» this `if` has had its `else`
            {% fro a in b %}{% endfor %}
                «fro» Jinja has no tag `fro`; did you mean `for`?
                → {% for a in b %}{% endfor %}
            {% trans %}{% endtrans %}
                «trans» Jinja has no tag `trans`; if an extension adds it, list it under `helpers` in the config
            {% if a = 1 %}{% endif %}
                «=» `=` does not compare; write `==`
                → {% if a == 1 %}{% endif %}
            {% if a }}{% endif %}
                «}}» this tag ends with `}}`, and needs `%}`
                → {% if a %}{% endif %}
            {% if a && b %}{% endif %}
                «&&» Jinja has no `&&`; write `and`
                → {% if a and b %}{% endif %}
            {{ a } b
                «}» this tag ends with `}`, and needs `}}`
                → {{ a }} b
            {{ a
                «{{ a» this tag has no closing `}}`
                → {{ a }}
            {{ f(a }}
                «(» this `(` has no `)`
            {{ a | join: ', ' }}
                «:» the arguments of a filter stand in parentheses, as in `join(", ")`
            {% include "a %} {% include "b" %}
                «"» this string has no closing quote in its tag
            {% set a = {{ b }} %}
                «{{ b }}» inside a tag, a value needs no braces
                → {% set a = b %}
            {{ 'C:\users' }}
                «\u» this escape is not complete; a backslash is written `\\`
            {{"grade": "pass"}}
                «{{"grade": "pass"}}» `{{` starts an expression, and this is not one; if it is meant as text, put it between `{% raw %}` and `{% endraw %}`
                → {% raw %}{{"grade": "pass"}}{% endraw %}
            ${#files[@]} {{ a }}
                «{#» `{#` starts a comment, and no `#}` ends it; if it is meant as text, put it between `{% raw %}` and `{% endraw %}`
                → ${% raw %}{#files[@]}{% endraw %} {{ a }}
            {{#each docs}}{{title}}{{else}}{{/each}}
                «{{#each docs}}» in Jinja, a statement stands between `{%` and `%}`; write `{% for item in docs %}`
                → {% for item in docs %}{{title}}{% else %}{% endfor %}
            {{ if a }}{{ endif }}
                «{{ if a }}» in Jinja, a statement stands between `{%` and `%}`; write `{% if a %}`
                → {% if a %}{% endif %}
            {{> intro}}{{! note }}{{{ a }}}{{ .Name }}
                «{{> intro}}» in Jinja, a statement stands between `{%` and `%}`; write `{% include "intro" %}`
                → {% include "intro" %}{{! note }}{{{ a }}}{{ .Name }}
                «{{! note }}» in Jinja, a comment stands between `{#` and `#}`; write `{# note #}`
                → {{> intro}}{# note #}{{{ a }}}{{ .Name }}
                «{ a }» inside a tag, a value needs no braces
                → {{> intro}}{{! note }}{{a}}{{ .Name }}
                «.Name» a name in Jinja starts with a letter; write `Name`
                → {{> intro}}{{! note }}{{{ a }}}{{ Name }}
            {% for a in b %}{% break %}{% set loop = 1 %}{% endfor %}{% do a() %}
                «break» `break` needs the extension `jinja2.ext.loopcontrols`; if the program loads it, set `options.loop-controls = true`
                «loop» a `for` sets `loop` itself; choose another name
                «do» `do` needs the extension `jinja2.ext.do`; if the program loads it, set `options.do = true`
            {% block a %}{% extends 'f' %}{% endblock b %}{% block a %}{% endblock %}
                «{% extends 'f' %}» `extends` cannot stand in any block but `if`
                «b» this ends another block; repeat its name: write `a`
                → {% block a %}{% extends 'f' %}{% endblock a %}{% block a %}{% endblock %}
                «a» the block `a` is defined twice
            {% macro m(a, a) %}{% endmacro %}{{ m(a=1, 2) }}
                «a» two parameters have this name
                «2» this argument needs a name, since it follows a named one
        "#]],
    );
}

#[test]
fn half_typed_names_stay_in_the_tree() {
    let typed = [
        "{{ x",
        "{{ a.x",
        "{{ a | x",
        "{{ m(x",
        "{{ m(a, b=x",
        "{% if a is x",
        "{% for i in x",
        "{% set a = x",
        "{% x",
        "{% include \"x",
        "{% from \"f\" import x",
    ];
    for typed in typed {
        for rest in ["", "\nIt's {{ b }}, isn't it?", " is what's \"next\". {{ b }}"] {
            let head = format!("{{% for j in c %}}So {typed}");
            let template = parse(Options::default(), &format!("{head}{rest}{{% endfor %}}"));
            let NodeKind::For(each) = &template.tree::<Tree>().body[0].kind else {
                panic!("{head}")
            };
            let name = format!("Name {{ text: \"x\", span: {}..{} }}", head.len() - 1, head.len());
            assert!(format!("{:?}", each.body).contains(&name), "{head}{rest}");
            assert_eq!(template.errors.len(), 1, "{head}{rest}");
        }
    }
}

#[test]
fn white_space_follows_the_signs_and_options() {
    let text = "a\n  {# #}\r\n {%+ print +%}\n\u{a0}{{- b }}\n {% raw %}\n c\n {% endraw -%} d\n";
    let shown = all_options().map(|options| format!("{:?}\n", texts(&parse(options, text))));
    expect![[r#"
        "a\n  \r\n ··\n \n c\n d"
        "a\n   ··\n \n c\n d"
        "a\n\r\n ··\n\n c\nd"
        "a\n ··\n\n c\nd"
        "a\n  \r\n ··\n \n c\n d\n"
        "a\n   ··\n \n c\n d\n"
        "a\n\r\n ··\n\n c\nd\n"
        "a\n ··\n\n c\nd\n"
    "#]]
    .assert_eq(&shown.collect::<String>());
}

#[test]
fn a_comment_comes_and_goes_unseen() {
    let pieces = ["a", " ", "\n", "\r\n", "{{ b }}", "{{- b -}}", "{% print %}", "{%+ print +%}"];
    let comments = ["{# #}", "{#- #}", "{# -#}", "{#+ #}", "{# +#}", "{#+ -#}"];
    let pieces = [&pieces[..], &pieces[1..3], &comments].concat();
    let mut random = fastrand::Rng::with_seed(0);
    for options in all_options().cycle().take(4000) {
        let text: String = (0..6).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let template = parse(options, &text);
        let style = Jinja { options, ..Jinja::default() }.comments().unwrap();
        let starts = text.match_indices('\n').map(|(at, _)| at + 1).chain([0]);
        let added = starts.filter_map(|start| style.insert(&template, start, "words"));
        let removed =
            template.outline.comments.iter().filter_map(|it| style.removal(&template, *it));
        for (span, new) in
            added.map(|it| (it.span, it.text)).chain(removed.map(|it| (it, String::new())))
        {
            let edited = [&text[..span.start], &new, &text[span.end..]].concat();
            assert_eq!(texts(&parse(options, &edited)), texts(&template), "{text:?} to {edited:?}");
        }
    }
}

#[test]
fn depth_is_limited_and_length_is_not() {
    let check = || {
        let rules = |text: String| {
            Vec::from_iter(parse(Options::default(), &text).errors.iter().map(|it| it.rule))
        };
        let many = MAX_NESTING * 50;
        for deep in ["(", "[", "-", "not ", "a if b else ", "a if ", "f(", "a[", "a is b["] {
            let text = format!("{{{{ {} a }}}}", deep.repeat(many));
            assert_eq!(rules(text), [Rule::LimitExceeded], "{deep}");
        }
        assert_eq!(rules("{% if a %}".repeat(many)), [Rule::LimitExceeded]);
        for long in [" + a", ".a", " | a", "()", " < a", " or a", ", a"] {
            assert_eq!(rules(format!("{{{{ a{} }}}}", long.repeat(many))), [], "{long}");
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap();
}

fn check_findings(texts: &[&str], expected: Expect) {
    let shown = texts.iter().map(|text| format!("{}\n{}", text.trim_end(), findings(text)));
    expected.assert_eq(&shown.collect::<String>());
}

fn findings(text: &str) -> String {
    let template = parse(Options::default(), text);
    let mut shown = String::new();
    for error in &template.errors {
        writeln!(shown, "    «{}» {}", error.location.text(), error.message).unwrap();
        for fix in &error.fixes {
            writeln!(shown, "    → {}", template.source.edited(&fix.edits).trim_end()).unwrap();
        }
    }
    shown
}

/// The text at the top of the template, with a mark for each value.
fn texts(template: &Template) -> String {
    let text = template.source.text();
    let nodes = template.tree::<Tree>().body.iter();
    let parts = nodes.map(|node| match node.kind {
        NodeKind::Text => &text[node.span.range()],
        NodeKind::Raw(raw) => &text[raw.range()],
        _ => "·",
    });
    parts.collect()
}

fn all_options() -> impl Iterator<Item = Options> + Clone {
    (0..8).map(|bits| Options {
        trim_blocks: bits & 1 != 0,
        lstrip_blocks: bits & 2 != 0,
        keep_trailing_newline: bits & 4 != 0,
        ..Options::default()
    })
}

fn parse(options: Options, text: &str) -> Template {
    let jinja = Jinja {
        options,
        declared: template::options::Declared::named(&["chat"]),
        ..Jinja::default()
    };
    Template::parse(&jinja, Source::new("template", text), None)
}
