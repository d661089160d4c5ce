use base::finding::Severity;
use expect_test::expect;

use crate::fixture::Fixture;

const SCHEMA: &str = r#"{"properties": {
    "user": {"properties": {"name": {"type": "string", "description": "Whom to greet."}, "full name": {"type": "string"}}},
    "docs": {"type": "array", "items": {"properties": {"title": {"type": "string"}, "score": {"type": "number"}}}},
    "order": {"properties": {"items": {"type": "array", "items": {"type": "string"}}}},
    "teams": {"type": "object", "additionalProperties": {"properties": {"lead": {"type": "string"}}}},
    "n": {"type": "integer"}
}}"#;

const PARTS: &str = "//- parts/base.j2
{% for d in docs %}{% block row scoped %}{% endblock %}{% endfor %}{% block intro %}{{ n }}{% endblock %}
//- parts/lib.j2
{% macro title(doc) %}{{ doc.title }}{% endmacro %}{% macro count() %}{{ n }}{% endmacro %}
//- parts/row.j2
{{ d.title }}";

fn with(settings: &str, template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.j2']\nsyntax = 'jinja'\npartials = ['parts']\n{settings}\n\
         //- s.json\n{SCHEMA}\n{PARTS}\n//- a.j2\n{template}"
    ))
}

fn jinja(template: &str) -> Fixture {
    with("schema = 's.json'", template)
}

fn strict(template: &str) -> Fixture {
    with("schema = 's.json'\noptions = { strict = true, loop-controls = true }", template)
}

#[test]
fn valid_scopes_raise_nothing() {
    for template in [
        "{% for d in docs if d.score %}{{ loop.index }}{{ loop.cycle(1, 2) }}{{ loop.previtem.title }}{% else %}{{ n }}{% endfor %}",
        "{% for d in docs recursive %}{{ loop(d.children) }}{% endfor %}",
        "{% if n %}{% set a = '' %}{% else %}{% set a = user %}{% endif %}{{ a.name }}{% if n %}{% set b = 1 %}{% endif %}{{ b }}",
        "{% set ns = namespace(last='') %}{% for d in docs %}{{ ns.last.title }}{% set ns.last = d %}{% endfor %}",
        "{% set all = [''] %}{% set _ = all.append(user) %}{{ all[1].name }}{% set _ = user.update(age=1) %}{{ user.age }}",
        "{% with a = user %}{{ a.name }}{% endwith %}{% set t | upper %}x{% endset %}{{ t.strip() }}",
        "{% for d in docs %}{% with t = d.title %}{% macro uncalled() %}{{ d.score }}{{ t }}{% endmacro %}{% endwith %}{% endfor %}",
        "{% macro a() %}{{ b() }}{{ late }}{% endmacro %}{% macro b() %}{% endmacro %}{% set late = 1 %}{{ a() }}",
        "{% if n %}{% macro m() %}{% endmacro %}{% else %}{% macro m(a) %}{% endmacro %}{% endif %}{{ m(1) }}",
        "{% macro m(a, b=a) %}{{ b }}{{ varargs }}{{ kwargs.c }}{% endmacro %}{{ m(1, 2, 3, c=4) }}{{ m(*docs) }}",
        "{% macro m(a) %}{% if a is defined %}{{ a.b }}{% endif %}{{ a | d }}{% endmacro %}{{ m() }}",
        "{% macro m() %}{{ caller(user) }}{% endmacro %}{% call(u) m() %}{% call(v) m() %}{{ u.name }}{% endcall %}{% endcall %}",
        "{% macro m(v) %}{% if v is string %}{{ v + 'a' }}{% elif v is mapping %}{% for k, x in v.items() %}{{ m(x) }}{% endfor %}{% else %}{{ v + 1 }}{% endif %}{% endmacro %}{{ m(user) }}{{ m(n) }}{{ m('a') }}",
        "{% macro m(v, kind) %}{{ v.name if kind == 'user' else v.title }}{% endmacro %}{{ m(user, 'user') }}{{ m(docs[0], 'doc') }}",
        "{% for d in docs %}{% include ['no.j2', './row.j2'] %}{% endfor %}{% include 'no.j2' ignore missing %}{% include user.name %}",
        "{% import 'lib.j2' as lib %}{% from 'lib.j2' import count as c with context %}{{ lib.title(docs[0]) }}{{ c() }}",
        "{% extends 'base.j2' %}{% set a = 1 %}{% block row %}{{ d.title }}{{ self.intro() }}{% endblock %}{% block intro %}{{ super() }}{{ a }}{% endblock %}",
        "{% extends user.name %}{% block row %}{{ anything }}{{ super() }}{% endblock %}",
        "{{ user }}{{ docs }}{{ order['items'] | join }}{{ '%d' % n }}{{ '=' * n + 'a' }}{{ user['full name'] }}",
    ] {
        strict(template).is_clean();
    }
}

#[test]
fn guarded_names_raise_nothing() {
    strict(
        "{% if a is defined and a.b %}{{ a.c }}{% endif %}{{ 1 if a is undefined else a }}{{ a | default(1) }}
        {% if a is not defined or not a %}{% elif n %}{{ a }}{% endif %}{% set has = a is defined %}{{ a if has }}
        {% if 'age' in user %}{{ user.age }}{% endif %}{% if user.get('age') %}{{ user.age }}{% endif %}
        {% for d in docs %}{% if d.url is undefined %}{% continue %}{% endif %}{{ d.url }}{% endfor %}
        {% for d in docs | selectattr('tag', 'defined') %}{{ d.tag }}{% endfor %}
        {% if tone is not defined %}{% set tone = 'calm' %}{% endif %}{{ tone }}
        {% if a | default([]) | length > 0 %}{{ a[0] }}{% endif %}{% if 'x' in a | default('') %}{{ a }}{% endif %}
        {% if a is defined or b is defined %}{{ a | default(b) }}{% endif %}",
    )
    .is_clean();
}

/// The rule and text of each error, where `template` runs for each of `turns` as `t`.
fn errors_in_turns(context: &str, template: &str) -> String {
    let project = Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.j2']\nsyntax = 'jinja'\noptions = {{ loop-controls = true }}\n{context}
//- sample.yaml\nturns: [{{kind: text, role: user, says: Hi}}]
//- schema.yaml
required: [turns]
properties:
  turns:
    items:
      required: [kind, role, says]
      properties: {{kind: {{const: text}}, role: {{enum: [user, bot]}}, says: {{type: string}}, mood: {{const: calm}}}}
//- a.j2\n{{% for t in turns %}}{template}{{% endfor %}}"
    ));
    let errors = project.all_findings().into_iter().filter(|it| it.severity == Severity::Error);
    Vec::from_iter(errors.map(|it| it.location.text().to_owned())).join(" ")
}

const CONTEXTS: [&str; 2] = ["schema = 'schema.yaml'", "samples = ['sample.yaml']"];

#[test]
fn a_branch_that_the_context_never_takes_has_no_error() {
    const FAILS: &str = "{{ 'a' + t.note + t.author }}{{ t.says + 1 }}{% include 'no.j2' %}";
    let never = [
        "t.note",
        "t and t.note",
        "t.note or t.remark",
        "t.note is defined",
        "not t.note is undefined",
        "t.note is string",
        "t.says is not defined",
        "'note' in t",
        "'says' not in t",
        "t.get('note', none) is not none",
        "t.get('note') != none",
        "t.get('note', '') != ''",
        "t.get('count', 0) > 0",
        "t.note | default('') | trim | length >= 1",
        "t.note | default(false) is true",
        "(t.note or '') != ''",
        "t.note == 'x'",
        "t.note is eq 'x'",
        "turns | selectattr('note', 'defined') | list",
        "verbose",
        "false",
        "0",
        "none",
        "1 > 2",
        "'a' in ['b', 'c']",
    ];
    let shapes = [
        "{% if ? %}!{% endif %}",
        "{% if not (?) %}{% else %}!{% endif %}",
        "{% if t.says == 'a' %}{% elif ? %}!{% endif %}",
        "{% if not (?) %}{% continue %}{% endif %}!",
        "{% if ? %}{% else %}{% continue %}{% endif %}!",
        "{% for x in turns if ? %}!{% endfor %}",
        "{% set has = ? %}{% if has and t.says %}!{% endif %}",
        "{% set has = false %}{% if ? %}{% set has = true %}{% endif %}{% if has %}!{% endif %}",
        "{% macro m(show) %}{% if show %}!{% endif %}{% endmacro %}{{ m(?) }}",
        "{% macro m(t) %}{% if ? %}!{% endif %}{% endmacro %}{{ m(t if loop.first else turns[0]) }}",
        "{{ t.author.name if ? }}{{ 1 if not (?) else t.author.name }}{{ (?) and t.author.name }}",
    ];
    for context in CONTEXTS {
        for condition in never {
            for shape in shapes {
                let template = shape.replace('!', FAILS).replace('?', condition);
                assert_eq!(errors_in_turns(context, &template), "", "{context}: {template}");
            }
        }
    }
}

#[test]
fn a_tag_that_never_occurs_guards_the_fields_beside_it() {
    for context in CONTEXTS {
        for template in [
            "{% if t.kind == 'note' %}{{ 'a' + t.note }}{% endif %}",
            "{% if t.kind != 'text' %}{{ 'a' + t.note }}{% endif %}",
            "{% if t.kind in ('note', 'tip') %}{{ 'a' + t.note }}{% endif %}",
            "{% set kind = t['kind'] %}{{ t.says if kind == 'text' else t.note.text }}",
            "{% if t.role == 'user' %}{% elif t.role == 'bot' %}{% else %}{{ t.note.text }}{% endif %}",
            "{% if t.role != 'user' %}{% elif t.says %}{% endif %}{% if 'note' == t.kind %}{{ t.note.text }}{% endif %}",
        ] {
            assert_eq!(errors_in_turns(context, template), "", "{context}: {template}");
        }
    }
}

#[test]
fn a_branch_that_can_run_keeps_its_errors() {
    for context in CONTEXTS {
        for condition in [
            "t.kind == 'text'",
            "t.role != 'bot'",
            "t.note or t.says",
            "not t.note",
            "t.note is not defined",
            "t.note is not none",
            "t.note != ''",
            "t.get('note', 1)",
            "t.note | default(true)",
            "(t.says or 'a') == 'Hi'",
            "t.mood != 'calm'",
            "true",
        ] {
            let template = format!("{{% if {condition} %}}{{{{ t.author.name }}}}{{% endif %}}");
            assert_eq!(errors_in_turns(context, &template), "author", "{context}: {template}");
        }
        for template in [
            "{% if t.note %}{% endif %}{{ author.name }}",
            "{% if t.says == 'Bye' %}{{ author.name }}{% endif %}",
            "{% set all = [] %}{% set _ = all.append(t) %}{% if all %}{{ author.name }}{% endif %}",
            "{% macro m(show) %}{{ author.name if show }}{% endmacro %}{{ m(false) }}{{ m(true) }}{{ m(false) }}",
        ] {
            assert_eq!(errors_in_turns(context, template), "author", "{context}: {template}");
        }
    }
}

#[test]
fn files_and_blocks_in_macros_see_the_names_around_them() {
    for template in [
        "{% set d = docs[0] %}{% macro m() %}{% include 'row.j2' %}{% endmacro %}{{ m() }}",
        "{% macro m(d) %}{% include 'row.j2' %}{% endmacro %}{{ m(docs[0]) }}",
        "{% macro m() %}{{ caller() }}{% endmacro %}{% for d in docs %}{% call m() %}{% include 'row.j2' %}{% endcall %}{% endfor %}",
        "{% for d in docs if not d.done recursive %}{% include 'row.j2' %}{{ loop(d.parts) }}{% endfor %}",
        "{% set a = 1 %}{% macro m(b) %}{% block one %}{{ a }}{% endblock %}{% block two scoped %}{{ b }}{% endblock %}{% endmacro %}{{ m(1) }}",
    ] {
        strict(template).is_clean();
    }
    strict("{% macro m(b) %}{% block one %}{{ b }}{% endblock %}{% endmacro %}{{ m(1) }}").findings(expect![[r#"
        a.j2:1 error unknown-variable at "b": the context has no `b`; there are `user`, `docs`, `order`, `teams` and `n`
    "#]]);
}

#[test]
fn without_a_context_no_name_is_unknown() {
    with("", "{{ a.b.c }}{{ now() }}{{ namespace }}{% for x in a.items %}{{ x + 1 }}{% endfor %}")
        .is_clean();
}

#[test]
fn six_common_mistakes_are_caught() {
    with(
        "schema = 's.json'\nrequired = ['n']",
        "{\"json\": {\"is\": 1}} {{ usr }}\n{{ user.nmae }}\n{% for d in docs %}{{ d.titel }}{% endfor %}\n{% include 'rows.j2' %}\n{% if user %}",
    )
    .findings(expect![[r#"
        a.j2:1 error missing-required at "{\"json\": {\"is\": 1}} {{ usr }}": `n` is required, but the prompt never uses it; add `{{ n }}`
        a.j2:1 warning unknown-variable at "usr": the context has no `usr`; did you mean `user`?
        a.j2:2 warning unknown-variable at "nmae": `user` has no field `nmae`; did you mean `name`?
        a.j2:3 warning unknown-variable at "titel": an item of `docs` has no field `titel`; did you mean `title`?
        a.j2:4 error unknown-partial at "rows.j2": there is no partial `rows.j2`; did you mean `row.j2`?
        a.j2:5 error syntax-error at "{% if user %}": this `if` is never closed; it needs `{% endif %}`
    "#]]);
}

#[test]
fn unknown_names_say_where_to_look() {
    jinja(
        "{{ usr.name }}
{% for d in docs %}{{ title }}{% set last = d %}{% endfor %}{{ last }}
{{ len(docs) }}{{ docs.length }}
{% if false %}{{ n | to_json }}{{ n is empty }}{{ user.age }}{% endif %}
{% if draft %}{{ draft.text }}{% endif %}
{% from 'lib.j2' import titel, count %}{{ titel(user) }}{{ count() }}",
    )
    .findings(expect![[r#"
        a.j2:1 error unknown-variable at "usr": the context has no `usr`; did you mean `user`?
        a.j2:2 warning unknown-variable at "title": the context has no `title`; `d` has it: write `d.title`
        a.j2:2 warning set-in-loop at "last": the value that `last` gets in the loop on line 2 is gone after it; keep it in a `namespace()`
        a.j2:3 error unknown-helper at "len": there is no function `len`; Jinja has a filter for it: write `value | length`
        a.j2:3 warning unknown-variable at "length": `docs` is a list of objects and has no field `length`; Jinja has a filter for it: write `| length`
        a.j2:4 error unknown-helper at "to_json": there is no filter `to_json`; did you mean `tojson`?
        a.j2:4 error unknown-helper at "empty": there is no test `empty`; an empty value is false, so write `not value`
        a.j2:4 warning unknown-variable at "age": `user` has no field `age`; there are `name` and `full name`
        a.j2:5 warning unknown-variable at "draft": the context has no `draft`; there are `user`, `docs`, `order`, `teams` and `n`
        a.j2:6 error unknown-variable at "titel": the imported file defines no `titel`; did you mean `title`?
        parts/lib.j2:1 warning partial-context at "n": this file is loaded without the context, so it cannot see `n`; pass it as an argument, or load the file `with context`
    "#]]);
    strict("{% if draft %}{% endif %}").findings(expect![[r#"
        a.j2:1 error unknown-variable at "draft": the context has no `draft`; there are `user`, `docs`, `order`, `teams` and `n`
    "#]]);
}

#[test]
fn types_pass_through_filters_and_methods() {
    jinja(
        "{{ (docs | selectattr('score') | sort(attribute='score,titel') | first).a }}
{% for score, group in docs | groupby('score') %}{{ group[0].b }}{% endfor %}
{% for name, team in teams | dictsort %}{{ team.c }}{% endfor %}{{ teams.get('x').d }}
{% for row in docs | default([]) | batch(2) %}{{ row[-1].e }}{% endfor %}
{{ (docs | map(attribute='title') | first).split()[0].uper() }}
{{ docs | map('uper') | select('od') | list }}",
    )
    .findings(expect![[r#"
        a.j2:1 warning unknown-variable at "titel": an item of `docs` has no field `titel`; did you mean `title`?
        a.j2:1 warning unknown-variable at "a": an item of `docs` has no field `a`; there are `title` and `score`
        a.j2:2 warning unknown-variable at "b": an item of `docs` has no field `b`; there are `title` and `score`
        a.j2:3 warning unknown-variable at "c": an item of `teams` has no field `c`; there is only `lead`
        a.j2:3 warning unknown-variable at "d": `teams.x` has no field `d`; there is only `lead`
        a.j2:4 warning unknown-variable at "e": an item of `docs` has no field `e`; there are `title` and `score`
        a.j2:5 error unknown-variable at "uper": this value is a string and has no field `uper`; did you mean `upper`?
        a.j2:6 error unknown-helper at "uper": there is no filter `uper`; did you mean `upper`?
        a.j2:6 error unknown-helper at "od": there is no test `od`; did you mean `odd`?
    "#]]);
}

#[test]
fn each_item_of_a_tuple_keeps_its_type() {
    jinja(
        "{% for count, who in [(n, user), (2, user)] %}{{ count + 1 }}{{ who.name }}{{ who.a }}{% endfor %}
{% set pair = (n, user) if n else (1, user) %}{{ pair[-1].b }}{{ (pair | last).c }}{{ pair[0] + 1 }}",
    )
    .findings(expect![[r#"
        a.j2:1 warning unknown-variable at "a": this value has no field `a`; there are `name` and `full name`
        a.j2:2 warning unknown-variable at "b": this value has no field `b`; there are `name` and `full name`
        a.j2:2 warning unknown-variable at "c": this value has no field `c`; there are `name` and `full name`
    "#]]);
}

#[test]
fn values_that_are_used_as_something_else() {
    jinja(
        "{% for line in order.items %}{% endfor %}
{% for name, team in teams.items %}{% endfor %}
{% for i in n %}{% endfor %}
{{ user.name.strip }}
{{ 'Run ' + (docs | length) }}",
    )
    .findings(expect![[r#"
        a.j2:1 error not-iterable at "items": `.items` is a method of `order`, and not its key; a subscript finds the key: write `["items"]`
        a.j2:2 error not-iterable at "teams.items": `teams.items` is a function that is not called, so a loop over it fails; add `()`
        a.j2:3 error not-iterable at "n": `n` is an integer, so a loop over it fails; to count up to it: write `range(n)`
        a.j2:4 warning object-printed at "user.name.strip": `user.name.strip` is a function that is not called, so the prompt gets Python's description of it; add `()`
        a.j2:5 error wrong-arguments at "+": `+` cannot add a text and a number; `~` joins them as text
    "#]]);
}

#[test]
fn values_that_python_refuses() {
    jinja(
        "{{ docs | selectattr('score') | length }}{{ docs | map(attribute='title') }}
{{ n | length }}{{ user.keys | join }}{{ user.name | round }}
{{ user.name + docs }}{{ (user.name) - 1 }}{{ docs >= 1 }}
{% for name, team in teams %}{% endfor %}{% set user.name = 'Ann' %}
{% if a is defined or n %}{{ a.b }}{% endif %}",
    )
    .findings(expect![[r#"
        a.j2:1 error wrong-arguments at "length": `length` fails on the generator that it gets; put `| list` before it
        a.j2:1 warning object-printed at "docs | map(attribute='title')": this is a generator, so the prompt gets its address and not its items; add `| join(", ")` or `| list`
        a.j2:2 error wrong-arguments at "length": `length` fails on a number
        a.j2:2 error wrong-arguments at "join": `join` fails on a function that is not called; add `()`
        a.j2:2 error wrong-arguments at "round": `round` fails on a text
        a.j2:3 error wrong-arguments at "+": `+` cannot combine a text and a list
        a.j2:3 error wrong-arguments at "-": `-` cannot combine a text and a number
        a.j2:3 error wrong-arguments at ">=": `>=` cannot compare a list with a number
        a.j2:4 error not-iterable at "teams": a loop over `teams` gives only its keys; add `.items()`
        a.j2:4 error wrong-arguments at "user": `user` is no `namespace()`, so `set` cannot change it
        a.j2:5 error unknown-variable at "a": the context has no `a`; there are `user`, `docs`, `order`, `teams` and `n`
    "#]]);
    jinja(
        "{{ docs | select | list | length }}{{ docs | select | first }}{{ docs | select | sort | last }}
        {{ docs * 2 }}{{ n > 0.5 }}{{ n == 'a' }}{% if n is string %}{{ n > 'a' }}{{ n | length }}{% endif %}",
    )
    .is_clean();
}

#[test]
fn without_a_partials_folder_files_are_named_from_the_outermost_template() {
    let project = Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['p/*.j2']\nsyntax = 'jinja'
//- p/parts/b.j2\n{% include 'parts/c.j2' %}
//- p/parts/c.j2\ninner
//- p/a.j2\n{% include 'parts/b.j2' %}$0",
    );
    project.is_clean();
    project.preview(expect!["inner"]);
}

#[test]
fn hover_explains_fields_locals_and_filters() {
    jinja("{{ user.na$0me }}").hover(expect![[r#"
        ```
        name: string
        ```

        Whom to greet.

        In sample `generated`:
        ```json
        "sample name"
        ```"#]]);
    jinja("{% for d in docs | reverse %}{{ $0d.title }}{% endfor %}").hover(expect![[r#"
        ```
        d: object
        ```

        In sample `generated`:
        ```json
        {
          "title": "sample title 1",
          "score": 1.5
        }
        ```"#]]);
    jinja("{{ user.name | trun$0cate(9) }}").hover(expect![[r#"
        ```
        truncate(length?, killwords?, end?, leeway?) -> string
        ```

        Cuts a long text after a word, at 255 characters unless told.

        With sample `generated`:
        ```text
        sample name
        ```
        ≈ 2 tokens (`o200k_base`; an estimate for other models)"#]]);
}

/// A hover renders only a part of the file.
#[test]
fn hover_keeps_all_that_affects_its_tag() {
    for template in [
        "{% if n %}{% set a = 'kept' %}{% endif %}{{ n }}{% i$0f n %}{{ a }}{% endif %}",
        "{% set a = [] %}{{ a.append('kept') }}{% i$0f n %}{{ a[0] }}{% endif %}",
        "{% set a = [] %}{% if a.append('kept') %}{% endif %}{% i$0f n %}{{ a[0] }}{% endif %}",
        "{% set a = namespace() %}{% for d in docs %}{% set a.b = 'kept' %}{% endfor %}{% i$0f n %}{{ a.b }}{% endif %}",
        "{% macro m(a) %}{% i$0f a %}{{ a }}{% endif %}{% endmacro %}{% for d in docs %}{{ m('kept') }}{% endfor %}",
        "{% macro m() %}pt{% endmacro %}{% set a %}{% i$0f m() %}ke{{ m() }}{% endif %}{% endset %}",
        "{% filter upper %}{% i$0f n %}{% set a %}pt{% endset %}ke{{ a }}{% endif %}{% endfilter %}",
        "{% fo$0r a in [['pt']] recursive %}{{ a if a is string else 'ke' ~ loop(a) }}{% endfor %}",
        "{% set a %}{% block b %}pt{% endblock %}{% endset %}{% if n %}ke{{ self.b() }}{% endi$0f %}",
        "{% i$0f n %}{% import 'base.j2' as base with context %}kept{% endif %}",
    ] {
        let Fixture { snapshot, path, offset } = jinja(template);
        let hover = ide::hover(&snapshot, &path, offset).unwrap().markdown;
        assert!(hover.contains("```text\nkept\n```"), "{template}: {hover}");
    }
}

#[test]
fn the_preview_knows_every_filter_and_test_that_is_offered() {
    for (unfinished, test) in [("{{ n | $0", "filter"), ("{{ n is $0", "test")] {
        let names = jinja(unfinished).offered();
        jinja(&format!("{{{{ {names:?} | reject('{test}') | list }}}}$0")).preview(expect!["[]"]);
    }
}

#[test]
fn calls_must_fit_their_signatures() {
    jinja(
        "{% macro m(a, b=1) %}{{ a.name }}{% endmacro %}{% macro unused(x) %}{{ x.y }}{{ typo }}{% endmacro %}
{{ m(user, 2, 3) }}{{ m(user, c=1) }}{{ m(user, a=1) }}
{{ m() }}{{ m(docs[0]) }}{% call m(user) %}{% endcall %}
{{ user.name | replace('a') }}{{ user.name | indent(widht=2) }}{{ user.name.upper(1) }}{{ loop() }}
{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}",
    )
    .findings(expect![[r#"
        a.j2:1 warning unknown-variable at "name": an item of `docs` has no field `name`; there are `title` and `score`
        a.j2:1 warning unknown-variable at "typo": the context has no `typo`; there are `user`, `docs`, `order`, `teams` and `n`
        a.j2:2 error wrong-arguments at "m": `m` takes at most 2 arguments, but gets 3
        a.j2:2 error wrong-arguments at "c": `m` has no parameter `c`; there are `a` and `b`
        a.j2:2 error wrong-arguments at "a": `m` gets `a` twice
        a.j2:3 error wrong-arguments at "m": `m` reads `a`, but this call gives it none
        a.j2:3 error wrong-arguments at "m": `m` never calls `caller()`, so it takes no `call` block
        a.j2:4 error wrong-arguments at "replace": `replace` needs an argument for `new`
        a.j2:4 error wrong-arguments at "widht": `indent` has no parameter `widht`; did you mean `width`?
        a.j2:4 error wrong-arguments at "upper": `upper` takes 0 arguments, but gets 1
        a.j2:4 error unknown-helper at "loop": there is no function `loop`; if your program registers it, add it to `helpers` in prompt-lsp.toml
        a.j2:5 error partial-cycle at "again": `again` calls itself without end, which passes the limit on the depth of partials
    "#]]);
}

#[test]
fn a_required_name_must_reach_the_prompt() {
    let required = |template| with("schema = 's.json'\nrequired = ['n', 'docs.title']", template);
    required("{{ n + 1 }}{{ docs | sort | join(attribute='title') }}").is_clean();
    required("{% extends 'base.j2' %}{% block row %}{% include 'row.j2' %}{% endblock %}")
        .is_clean();
    required("{% extends 'base.j2' %}{% block intro %}{{ docs | length }}{% endblock %}")
        .findings(expect![[r#"
            a.j2:1 error missing-required at "{% extends 'base.j2' %}{% block intro %}{{ docs | length }}{% endblock %}": `n` is required, but the prompt never uses it; add `{{ n }}`
            a.j2:1 error missing-required at "{% extends 'base.j2' %}{% block intro %}{{ docs | length }}{% endblock %}": `docs.title` is required, but the prompt never uses it; add `{{ docs.title }}`
        "#]]);
}

#[test]
fn completion_offers_what_fits() {
    jinja("{% for d in docs %}{{ $0").completions(expect![
        "d user docs order teams n range dict namespace cycler joiner lipsum loop"
    ]);
    jinja("{{ user.$0 }}").completions(expect![
        "name items keys values get clear copy fromkeys pop popitem setdefault update"
    ]);
    jinja("{{ user['$0'] }}").completions(expect!["name full name"]);
    jinja("{% for d in docs %}{{ loop.$0 }}{% endfor %}").completions(expect!["index index0 first last length revindex revindex0 depth depth0 previtem nextitem cycle changed"]);
    jinja("{{ docs | map(attribute='$0') }}").completions(expect!["title score"]);
    jinja("{{ n is $0 }}").completions(expect!["defined undefined none boolean callable divisibleby eq equalto escaped even false filter float ge gt greaterthan in integer iterable le lower lt lessthan mapping ne number odd sameas sequence string test true upper"]);
    jinja("{{ n | $0").completions(expect!["abs attr batch capitalize center default d dictsort escape e filesizeformat first float forceescape format groupby indent int items join last length count list lower map max min pprint random reject rejectattr replace reverse round safe select selectattr slice sort string striptags sum title tojson trim truncate unique upper urlencode urlize wordcount wordwrap xmlattr"]);
    jinja("{% for d in docs %}{% if d %}{% $0 %}").completions(expect!["endif elif else if for set include macro call import from extends block with filter raw autoescape"]);
    for half_typed in ["{% end$0", "{% end$0 %}", "{% endf$0 %} text"] {
        assert_eq!(jinja(&format!("{{% for d in docs %}}{half_typed}")).offered()[0], "endfor");
    }
    jinja("{% include '$0' %}").completions(expect!["base.j2 lib.j2 row.j2"]);
    jinja("{% from 'lib.j2' import $0 %}").completions(expect!["title count"]);
    jinja("{% import 'lib.j2' as lib %}{{ lib.$0 }}").completions(expect!["title count"]);
    jinja("{% extends 'base.j2' %}{% block $0 %}{% endblock %}").completions(expect!["row intro"]);
}

#[test]
fn only_a_recursive_loop_can_be_called() {
    let context = CONTEXTS[0];
    assert_eq!(errors_in_turns(context, "{{ loop(turns) }}"), "loop");
    let inner =
        "{% for a in turns recursive %}{% for b in turns %}{{ loop([]) }}{% endfor %}{% endfor %}";
    assert_eq!(errors_in_turns(context, inner), "loop");
    let kept = "{% for a in turns recursive %}{% set outer = loop %}{% for b in turns %}{{ outer([]) }}{% endfor %}{% endfor %}";
    assert_eq!(errors_in_turns(context, kept), "");
}

#[test]
fn a_test_for_none_does_not_guard_an_absent_name() {
    for context in CONTEXTS {
        for (template, errors) in [
            ("{% if h is not none %}{{ h.x }}{% endif %}", "h"),
            ("{% if t.h is none %}{% else %}{{ t.h.x }}{% endif %}", "h"),
            ("{% if h is defined and h is not none %}{{ h.x }}{% endif %}", ""),
            ("{% if h | default(none) is not none %}{{ h.x }}{% endif %}", ""),
            ("{% if t.get('h') is not none %}{{ t.h.x }}{% endif %}", ""),
        ] {
            assert_eq!(errors_in_turns(context, template), errors, "{template}");
        }
    }
}

#[test]
fn an_empty_alternative_keeps_the_type_of_the_items() {
    for items in ["docs or []", "docs or ()", "(docs if n else [])", "([] if n else docs)"] {
        let project = jinja(&format!("{{% for d in {items} %}}{{{{ d.titel }}}}{{% endfor %}}"));
        let found =
            Vec::from_iter(project.all_findings().iter().map(|it| it.location.text().to_owned()));
        assert_eq!(found, ["titel"], "{items}");
    }
}
