//! The samples that show the branches which the given ones leave out.

use std::fmt::Write;

use expect_test::{Expect, expect};
use project::render::{Data, all_sample_names};

use crate::fixture::Fixture;

/// Each sample that a picker offers, with what it renders.
fn listing(Fixture { snapshot, path, .. }: &Fixture) -> String {
    let (template, mut lines) = (ide::previewed_template(snapshot, path), String::new());
    for name in all_sample_names(snapshot, &template) {
        let rendered = project::render(snapshot, &template, Data::Sample(&name)).unwrap();
        writeln!(lines, "{name} → {}", rendered.text().trim()).unwrap();
    }
    lines
}

fn project(settings: &str, files: &str, template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a.txt']\npartials = ['parts']\n{settings}
{files}
//- a.txt\n{template}"
    ))
}

fn jinja(template: &str) -> Fixture {
    project("syntax = 'jinja'", "", template)
}

#[track_caller]
fn check(fixture: Fixture, expected: Expect) {
    expected.assert_eq(&listing(&fixture));
}

#[test]
fn a_template_without_branches_has_no_more() {
    check(
        jinja("Hello {{ name }}"),
        expect![[r#"
        generated → Hello sample name
    "#]],
    );
}

#[test]
fn conditions_and_loops() {
    check(
        jinja(
            "{% if history %}H{% endif %} {% for doc in docs %}{{ doc.title }}, {% else %}none{% endfor %}",
        ),
        expect![[r#"
            generated → H sample title 1, sample title 2,
            no history → sample title 1, sample title 2,
            no docs → H none
        "#]],
    );
    check(
        jinja(
            "{% if mode == 'fast' %}F{% elif mode in ['deep', 'wide'] %}D{% elif not mode %}N{% else %}{{ mode }}{% endif %}",
        ),
        expect![[r#"
            generated → F
            other mode → sample mode
            mode=deep → D
            no mode → N
        "#]],
    );
    check(
        jinja(
            "{% if tone is defined %}T{% endif %} {{ 'U' if user is none else 'V' }} {{ style | default('plain') }} {{ goal or 'no goal' }}",
        ),
        expect![[r#"
            generated → T V sample style sample goal
            no tone → V sample style sample goal
            no user → T U sample style sample goal
            no style → T V plain sample goal
            no goal → T V sample style no goal
        "#]],
    );
}

#[test]
fn lengths_numbers_and_members() {
    check(
        jinja(
            "{% for d in docs %}.{% endfor %}{% if docs | length > 5 %}many{% endif %} {% if note.strip() | length > 200 %}long{% endif %} {% if score >= 0.8 %}sure{% endif %} {% if 'bash' in tools %}sh{% endif %}{% for t in tools %}!{% endfor %}",
        ),
        expect![[r#"
            generated → ..  sure !!
            no docs → sure !!
            docs: 6 items → ......many  sure !!
            note: 201 characters → .. long sure !!
            score=0.7 → ..   !!
            bash in tools → ..  sure sh!!!
            no tools → ..  sure
        "#]],
    );
}

#[test]
fn a_branch_behind_several_conditions() {
    check(
        jinja("{% if not a and b != 'x' %}{% if c > 3 or not d %}inner{% endif %}outer{% endif %}"),
        expect![[r#"
            generated → 
            no a → outer
            no a, c=4 → innerouter
        "#]],
    );
    check(
        jinja("{% if a or b or c %}some{% else %}none{% endif %}"),
        expect![[r#"
        generated → some
        no a, no b, no c → none
    "#]],
    );
    check(
        jinja(
            "{% set count = docs | length %}{% set few = count < 2 %}{% if few %}few{% endif %}{% for d in docs %}.{% endfor %}",
        ),
        expect![[r#"
            generated → ..
            no docs → few
        "#]],
    );
}

#[test]
fn conditions_on_items_and_in_partials_and_macros() {
    let part = "//- parts/sign.txt\n{% macro sign(who) %}{% if who.title %}Dr{% else %}Mx{% endif %}{% endmacro %}\n//- parts/end.txt\n{% if short %}S{% endif %}";
    check(
        project(
            "syntax = 'jinja'",
            part,
            "{% from 'sign.txt' import sign %}{% for p in people %}{{ sign(p) }} {% endfor %}{% include 'end.txt' %}",
        ),
        expect![[r#"
            generated → Dr Dr S
            no people → S
            no people[].title → Mx Mx S
            no short → Dr Dr
        "#]],
    );
}

#[test]
fn one_item_changes_where_all_would_take_an_earlier_branch() {
    let pick =
        |name| format!("{{% set {name} = tools | selectattr('name', 'eq', '{name}') | first %}}");
    let chain = "{% if a.state == 'on' %}A{% elif b.state == 'on' %}B{% elif c.state == 'on' %}C{% elif d.state == 'on' %}D{% endif %}";
    let shown = listing(&jinja(&(["a", "b", "c", "d"].map(pick).concat() + chain)));
    assert!(["A", "B", "C", "D"].iter().all(|it| shown.contains(&format!("→ {it}"))), "{shown}");
}

#[test]
fn every_syntax_has_them() {
    let go = r#"{{if and .User (eq .Mode "fast")}}F{{else if gt (len .Docs) 3}}M{{end}} {{range .Docs}}{{with .Title}}T{{end}}{{else}}none{{end}}"#;
    check(
        project("syntax = 'go'", "", go),
        expect![[r#"
        generated → TT
        Mode=fast → F TT
        Docs: 4 items → M TTTT
        no Docs → none
        no Docs[].Title → 
    "#]],
    );
    let handlebars =
        "{{#unless terse}}long{{/unless}} {{#each docs}}{{#if title}}T{{/if}}{{else}}none{{/each}}";
    check(
        project("syntax = 'handlebars'", "", handlebars),
        expect![[r#"
        generated → TT
        no terse → long TT
        no docs → none
        no docs[].title → 
    "#]],
    );
    check(
        project(
            "syntax = 'handlebars-rust'",
            "",
            r#"{{#if (eq mode "a")}}A{{else if (gt n 3)}}N{{/if}}"#,
        ),
        expect![[r#"
            generated → 
            mode=a → A
            n=4 → N
        "#]],
    );
    check(
        project("syntax = 'mustache'", "", "{{#docs}}D{{/docs}}{{^docs}}none{{/docs}}"),
        expect![[r#"
            generated → DD
            no docs → none
        "#]],
    );
}

#[test]
fn a_schema_is_kept_to() {
    let schema = "//- s.yaml
required: [tone, user, urgent]
properties:
  tone: {enum: [warm, dry, curt]}
  user: {type: object, required: [name], properties: {name: {type: string}}}
  urgent: {type: boolean}
  note: {type: [string, 'null']}";
    check(
        project(
            "syntax = 'jinja'\nschema = 's.yaml'",
            schema,
            "{% if tone == 'warm' %}W{% elif tone == 'curt' %}C{% elif tone == 'rude' %}never{% else %}{{ tone }}{% endif %} {% if user is not defined %}never{% endif %}{% if urgent %}!{% endif %} {{ 'N' if note }}",
        ),
        expect![[r#"
            generated → W ! N
            tone=dry → dry ! N
            tone=curt → C ! N
            not urgent → W  N
            no note → W !
        "#]],
    );
}

#[test]
fn declared_samples_come_first_and_are_built_on() {
    let samples = r#"//- s/full.json
{"name": "Ada", "vip": false, "orders": [{"id": 7, "late": false}]}
//- s/new.json
{"name": "Bo", "vip": false, "orders": []}"#;
    check(
        project(
            "syntax = 'jinja'\nsamples = ['s/*.json']",
            samples,
            "{{ name }}{{ '*' if vip }}: {% for o in orders %}{{ o.id }}{{ ' late' if o.late }}{% else %}{{ 'welcome' if name else 'hi' }}{% endfor %}",
        ),
        expect![[r#"
            full → Ada: 7
            new → Bo: welcome
            vip=true → Ada*: 7
            orders[].late=true → Ada: 7 late
            new, no name → : hi
        "#]],
    );
}

#[test]
fn the_literals_and_defaults_of_the_program_are_used_but_no_secret() {
    let fixture = Fixture::new(
        r#"//- requirements.txt
//- app.py
from dataclasses import dataclass
from jinja2 import Environment, FileSystemLoader

@dataclass
class Settings:
    level: str = "normal"
    api_key: str = "hunter2"

env = Environment(loader=FileSystemLoader("prompts"))

def fast(settings: Settings):
    return env.get_template("ask.j2").render(mode="fast", settings=settings, token="t", credentials={"value": "hunter2"})

def slow(settings: Settings, is_long):
    return env.get_template("ask.j2").render(mode="thorough" if is_long else "fast", settings=settings, token="hunter2", credentials={"value": "hunter2"})
//- prompts/ask.j2
{{ 'F' if mode == 'fast' else mode }} {{ 'L' if settings.level == 'low' else settings.level }} {{ 'K' if settings.api_key == 'k' else settings.api_key }} {{ 'T' if token == 't' else token }} {{ credentials.value }}"#,
    );
    assert!(!listing(&fixture).contains("hunter2"));
    check(
        fixture,
        expect![[r#"
        generated → F L K T sample value
        mode=thorough → thorough L K T sample value
        settings.level=normal → F normal K T sample value
        other settings.api_key → F L sample api key T sample value
        other token → F L K sample token sample value
    "#]],
    );
}

#[test]
fn an_unrelated_edit_changes_none() {
    let before =
        "{% if history %}H{% endif %}{% if mode == 'a' %}A{% elif mode == 'b' %}B{% endif %}";
    let after = format!(
        "{{% if extra %}}{{% endif %}}\n{{# a note #}}{before}{{% for t in tools %}}{{% endfor %}}"
    );
    let (before, after) = (listing(&jinja(before)), listing(&jinja(&after)));
    assert_eq!(before.lines().count(), 4);
    assert!(before.lines().all(|line| after.lines().any(|it| it == line)), "{before}{after}");
}

#[test]
fn many_branches_share_samples() {
    let template =
        String::from_iter((0..40).map(|it| format!("{{% if not f{it} %}}{it} {{% endif %}}")));
    check(
        jinja(&template),
        expect![[r#"
        generated → 
        no f0 → 0
        no f1 → 1
        no f2 → 2
        no f3 → 3
        no f4 → 4
        no f5 → 5
        no f6 → 6
        no f7 → 7
        no f8 → 8
        no f9 → 9
        no f10 → 10
        no f11 → 11
        no f12, no f13 and 26 more → 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
    "#]],
    );
}

#[test]
fn a_partial_is_offered_those_that_change_it() {
    let fixture = Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a.txt']\npartials = ['parts']\nsyntax = 'handlebars'
//- a.txt\n{{#if other}}O{{/if}}{{> p}}
//- parts/p.txt\n{{#if short}}S{{else}}L{{/if}}",
    );
    check(
        fixture,
        expect![[r#"
        generated → S
        no short → L
    "#]],
    );
}

#[test]
fn a_hover_on_a_branch_shows_that_branch() {
    jinja("{% if a %}A{% elif b == 'x' %}B{% el$0se %}C{% endif %}").hover(expect![[r#"
        With sample `no a, other b`:
        ```text
        C
        ```
        ≈ 1 token (`o200k_base`; an estimate for other models)"#]]);
    jinja("{% i$0f not a %}A{% else %}B{% endif %}").hover(expect![[r#"
        ```
        if
        ```

        Runs its body unless the value is false, 0, none, empty or undefined.

        With sample `no a`:
        ```text
        A
        ```
        ≈ 1 token (`o200k_base`; an estimate for other models)"#]]);
    project("syntax = 'go'", "", "{{range .Docs}}D{{el$0se}}none{{end}}").hover(expect![[r#"
        With sample `no Docs`:
        ```text
        none
        ```
        ≈ 1 token (`o200k_base`; an estimate for other models)"#]]);
}

#[test]
fn each_link_of_a_chain_over_selected_items_is_reached() {
    let names = ["loki", "datadog", "bash", "splunk", "shell", "search"];
    let mut template = "Some words. ".repeat(3000);
    template += "{% for tool in tools %}{{ tool.status.value }}{% endfor %}";
    for name in names {
        write!(template, "{{% set {name} = tools | selectattr('name', 'eq', '{name}') | first %}}")
            .unwrap();
    }
    let links = names.map(|it| format!("if {it} and {it}.status == 'on' %}}Use {it}."));
    write!(template, "{{% {}{{% endif %}}", links.join("{% el")).unwrap();
    let shown = listing(&jinja(&template));
    assert_eq!(names.map(|it| shown.contains(&format!("Use {it}."))), [true; 6]);
}
