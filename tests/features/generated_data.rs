//! With no samples, a preview makes up data on which a correct template renders.

use expect_test::expect;
use fastrand::Rng;
use project::render::{Data, RenderFailure};

use crate::fixture::Fixture;

fn project(settings: &str, template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a.txt']\npartials = ['parts']\n{settings}
//- parts/tone_warm.txt\n{{{{ user.get('name').upper() }}}}
//- parts/tree.txt\n{{{{ node.meta.title }}}}{{% for node in node.children %}}{{% include 'tree.txt' %}}{{% endfor %}}
//- s.yaml
properties:
  hit: {{type: array, prefixItems: [{{type: number}}, {{type: string}}]}}
  low: {{type: integer}}
  high: {{type: integer}}
  team: {{type: string}}
  teams: {{additionalProperties: {{properties: {{lead: {{type: string}}}}}}}}
  meta: {{type: object}}
  lines: {{type: array, items: {{type: string}}}}
//- a.txt\n{template}"
    ))
}

fn jinja(template: &str) -> Fixture {
    project("syntax = 'jinja'", template)
}

fn failure(settings: &str, template: &str) -> Option<String> {
    let Fixture { snapshot, path, .. } = project(settings, template);
    match project::render(&snapshot, &path.as_path().into(), Data::DefaultSample).err()? {
        RenderFailure::Template(error) => Some(format!("{template}: {}\n", error.message)),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn all_render(settings: &str, templates: impl IntoIterator<Item = impl AsRef<str>>) {
    let failures: String =
        templates.into_iter().filter_map(|it| failure(settings, it.as_ref())).collect();
    assert!(failures.is_empty(), "{failures}");
}

/// Each is correct for some value of `§`. Names that start with `_` are its own.
const USES: &[&str] = &[
    "{{ §.get('k') }}{{ §.get('j', 0) + 1 }}",
    "{{ §.get('k').get('j').upper() }}",
    "{{ §.values() | sum }}{{ §.keys() | join }}",
    "{% for k, v in §.items() %}{{ k }}{{ v.a.b }}{% endfor %}{{ §.first.a.b }}",
    "{% for k, v in § | dictsort %}{{ v * 2 > 1 }}{% endfor %}",
    "{% for k in § %}{{ k.upper() }}{{ §[k].a.b }}{% endfor %}",
    "{% for k in ['a', 'b'] %}{{ §[k].c.d }}{% endfor %}",
    "{{ §[_key].a.b }}{{ §.get(_key).c.d }}",
    "{{ §[_at - 1].a.b }}",
    "{% for it in § %}{{ it.a.b }}{% endfor %}{{ §[_at].c.d }}",
    "{{ §.method() }}{{ §.other(1, a=2).b.c }}{{ §.count() + 1 }}",
    "{% for it in §.all() %}{{ it.a.b }}{% endfor %}",
    "{{ §.title() }}{{ §.a.b }}",
    "{{ §.strip().lower() }}{{ §[:3] }}{{ §[0] }}{{ § + 'a' }}",
    "{% set a, b = §.split(':') %}{{ §.split(':')[1].strip() }}",
    "{{ § < _list | length }}",
    "{{ § < _other }}{{ _other + 1 }}",
    "{{ 0 <= § < 5 }}{{ -§ }}{{ § is odd }}",
    "{{ 100 * § / (_high - _low) }}",
    "{{ (§ + _other) // 2 }}",
    "{{ '=' * § }}{{ _text[:§] }}{{ range(§) | list }}{{ _text | indent(§) }}",
    "{{ _text | truncate(§) }}",
    "{{ § | round(1) }}{{ § | abs }}",
    "{{ 1 / (§ | int) }}",
    "{{ '%s %.2f' % (_text, §) }}",
    "{{ '%d%%' | format(§) }}",
    "{{ '{} {:.1%} {n:,}'.format(_text, §, n=_number) }}",
    "{{ '{a} {b:d}'.format(**§) }}{{ '%(c)s %(d).1f' % § }}",
    "{% for a, (b, c) in § %}{{ a + 1 }}{{ b.upper() }}{{ c.d.e }}{% endfor %}",
    "{{ §[0] + 1 }}{{ §[1].a.b }}{{ §[4].upper() }}",
    "{{ §[-3].a.b }}",
    "{{ § | sum(attribute='n') > _number }}{{ § | map(attribute='m') | map('round') | list }}",
    "{{ § | select('gt', 1) | list }}",
    "{{ (§ | selectattr('name', 'eq', 'bash') | first).a.b }}{{ (§ | rejectattr('done') | first).a.b }}",
    "{{ (§ | selectattr('score', '>', 5) | first).a.b }}",
    "{% for it in § + _more %}{{ it.a.b }}{% endfor %}",
    "{% for it in § %}{{ loop.previtem.a.b if not loop.first }}{% endfor %}",
    "{% set all = [] %}{% for it in § %}{{ all.append(it) }}{% endfor %}{{ all[0].a.b }}",
    "{{ _number + 1 }}{{ _number in § }}",
    "{% for it in § recursive %}{{ it.a.b }}{{ loop(it.parts) }}{% endfor %}",
    "{% macro _tree(it) %}{{ it.a.b }}{% for part in it.parts %}{{ _tree(part) }}{% endfor %}{% endmacro %}{{ _tree(§) }}",
    "{% if § is mapping %}{{ §.items() | list }}{% elif § is string %}{{ §.upper() }}{% else %}{{ § + 1 }}{% endif %}",
];

/// Each hands the value `§` on to `…`, which knows it by the name before the colon.
const ROUTES: &[&str] = &[
    "§.field:…",
    "§['a key']:…",
    "§.get('key'):…",
    "§.result():…",
    "§[1]:…",
    "(§ | first):…",
    "(§ or _spare):…",
    "(§ | default(none)):…",
    "(§ if _flag else _spare):…",
    "_v:{% set _v = § %}…",
    "_v:{% if _flag %}{% set _v = § %}{% else %}{% set _v = _spare %}{% endif %}…",
    "_v:{% for _v in § %}…{% endfor %}",
    "_v:{% for _v in [§, _spare] %}…{% endfor %}",
    "_v:{% for _k, _v in §.items() %}…{% endfor %}",
    "_v:{% for _k, _v in § %}…{% endfor %}",
    "_v:{% macro _m(_v) %}…{% endmacro %}{{ _m(§) }}",
    "_d.key:{% set _d = {'key': §} %}…",
    "_d.key:{% set _d = dict(key=§) %}…",
    "_n.last:{% set _n = namespace(last=none) %}{% set _n.last = § %}…",
];

#[test]
fn each_use_of_a_value_renders_however_the_value_gets_there() {
    let own = |text: &str, level: usize| text.replace('_', &format!("own{level}"));
    let templates = (0..).zip(USES.iter().cycle().take(USES.len() * 20)).map(|(seed, used)| {
        let mut rng = Rng::with_seed(seed);
        let (mut value, mut template) = ("x".to_owned(), "…".to_owned());
        for level in 1..=seed as usize / USES.len() % 4 {
            let route = own(rng.choice(ROUTES).unwrap(), level).replace('§', &value);
            let (name, around) = route.split_once(':').unwrap();
            (value, template) = (name.to_owned(), template.replace('…', around));
        }
        template.replace('…', &own(used, 0).replace('§', &value))
    });
    all_render("syntax = 'jinja'", templates);
}

#[test]
fn generated_values_are_readable() {
    jinja("{{ meta.get('title') }}; {{ user.full_name() }}; {{ tags | join(', ') }}; {{ '%.1f' % score }}")
        .preview(expect!["sample title; sample full name; sample tags 1, sample tags 2; 1.5"]);
    jinja("{% for name, limit in limits.items() %}{{ name }}={{ limit * 10 }} {% endfor %}")
        .preview(expect!["key1=10 key2=20 "]);
}

#[test]
fn the_values_that_a_template_asks_for_occur() {
    jinja("{% for m in ms %}{% if m.by == 'a' %}A{% elif m.by == 'b' %}B{% elif m.by == 'c' %}C{% endif %}{% endfor %}")
        .preview(expect!["ABC"]);
    jinja("{% for m in ms %}{{ 'A' if m.by == 'a' else m.by }}, {% endfor %}{{ mode if mode != 'off' }}")
        .preview(expect!["A, sample by 2, sample mode"]);
}

#[test]
fn a_computed_file_name_finds_a_file() {
    jinja("{% include 'tone_' ~ tone ~ '.txt' %}").preview(expect!["SAMPLE NAME"]);
    jinja("{% include style %}").preview(expect!["SAMPLE NAME"]);
}

#[test]
fn a_file_that_includes_itself_comes_to_an_end() {
    all_render("syntax = 'jinja'\noptions = { strict = true }", ["{% include 'tree.txt' %}"]);
}

#[test]
fn declared_values_fit_their_uses_too() {
    let templates = [
        "{% set score, name = hit %}{{ score + 1 }}{{ name.upper() }}",
        "{{ 1 / (high - low) }}",
        "{{ teams[team].lead.upper() }}",
        "{{ meta.get('n') + 1 }}{% for v in meta.values() %}{{ v + 1 }}{% endfor %}",
        "{{ lines[3].upper() }}{{ lines[high].upper() }}",
    ];
    all_render("syntax = 'jinja'\nschema = 's.yaml'", templates);
}

#[test]
fn go_templates_render() {
    let templates = [
        "{{if gt .N 3}}{{end}}{{if eq .Kind 1 2}}{{end}}{{if lt .Score 0.5}}{{end}}{{if eq .On true}}{{end}}",
        "{{if lt .Shown (len .Docs)}}{{end}}{{if ge .Shown .Most}}{{end}}",
        "{{slice .Hash 0 40}}{{range slice .Docs 0 5}}{{.Title}}{{end}}{{slice .Text (.From)}}",
        "{{(index .Docs 3).Title}}{{(index .Teams .Team).Lead.Name}}",
        r#"{{define "t"}}{{.Name}}{{range .Parts}}{{template "t" .}}{{end}}{{end}}{{template "t" .Tree}}"#,
    ];
    all_render("syntax = 'go'", templates);
    project("syntax = 'go'", r#"{{printf "%d %.1f" .N .Score}}"#).preview(expect!["1 1.5"]);
}

#[test]
fn handlebars_templates_render() {
    let templates = [
        "{{#each docs}}{{meta.title}}{{/each}}{{#with user}}{{name.first}}{{/with}}{{tags.[0]}}",
        r#"{{#*inline "t"}}{{name}}{{#each parts}}{{> t}}{{/each}}{{/inline}}{{> t tree}}"#,
    ];
    all_render("syntax = 'handlebars'\noptions = { strict = true }", templates);
}

#[test]
fn a_budget_counts_a_prompt_that_calls_a_method() {
    let findings = project("syntax = 'jinja'\nmax-tokens = 1", "Title: {{ meta.get('title') }}")
        .all_findings();
    assert_eq!(Vec::from_iter(findings.iter().map(|it| it.rule.name())), ["max-tokens"]);
    assert!(findings[0].message.contains("4 tokens"), "{}", findings[0].message);
}

#[test]
fn dates_sets_and_searches_get_data_that_fits() {
    all_render(
        "syntax = 'jinja'",
        [
            "{% if due < now %}{{ due.strftime('%d %B') }}{% endif %}",
            "{% for e in events | sort(attribute='at') %}{{ e.at.isoformat() }}{{ e.at >= start }}{% endfor %}",
            "{{ a.year }}{{ a > b }}",
            "{{ (a - b).days + 1 }}{{ (c - d).total_seconds() // 60 > limit }}",
            "{% set age = now - doc.at %}{{ age.days > limit }}",
            "{{ a.strftime('%Y') }}{{ a - b }}",
            "{{ (wanted - found) | join(', ') }}{{ (a - b) | length }}",
            "{% for it in wanted - found %}{{ it.upper() }}{% endfor %}",
            "{{ (table.keys() - seen) | sort }}",
            "{{ xs.index(y) }}{{ zs.index('a') }}{{ ns.index(3) }}{{ ['a', 'b'].index(w) }}",
            "{{ xs.remove(y) }}{{ ns.remove(n) }}{{ n + 1 }}",
            "{{ text.upper() }}{{ text.index(':') }}",
            "{{ rows | map('sum') | max > limit }}",
        ],
    );
    all_render(
        "syntax = 'jinja'\nschema = 's.yaml'",
        ["{{ lines.index(team) }}{{ lines.remove(team) }}"],
    );
    jinja("{{ (wanted - found) | join(', ') }}")
        .preview(expect!["sample wanted 1, sample wanted 2"]);
}
