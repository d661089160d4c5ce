//! What Jinja2 cannot tell us: the source map, stand-ins, the places of failures, and limits.
//! The language itself is tested against Jinja2, in `tests/differential`.

use std::sync::Arc;
use std::thread;

use base::limits::STACK_BYTES;
use base::source::{Source, Span};
use base::types::{Field, Function, Type};
use serde_json::json;
use template::parse::Template;
use template::syntax::{Job, Partials, Syntax};

use crate::jinja::Jinja;

impl Partials for Jinja {
    fn get(&self, name: &str) -> Option<Arc<Template>> {
        let text = match name {
            "part" => "<{{ 1 }}>",
            "again" => "{% include 'again' %}",
            "fails" => "a {{ 1 / 0 }}",
            _ => return None,
        };
        Some(Arc::new(Template::parse(self, Source::new(name, text), None)))
    }
}

/// A line for each region and each result of the first `length`, or else the failure.
fn render(text: &str) -> Vec<String> {
    let engine =
        Jinja { declared: template::options::Declared::named(&["shout"]), ..Jinja::default() };
    let source = Source::new("main", text);
    let watch = text.find("length").map(|at| source.at(Span::new(at, at + "length".len())));
    let job = Job {
        data: &json!({"names": ["a", "bc"], "user": {}}),
        context: &Type::record([Field::new(
            "user",
            Type::record([Field::method(Function::new("greet", ""))]),
        )]),
        partials: &engine,
        watch: watch.as_ref(),
        trail: None,
        is_verbatim: false,
    };
    match engine.render(&Template::parse(&engine, source, None), &job) {
        Ok(out) => (out.regions.iter())
            .map(|it| format!("{:?} {} {}", it.kind, it.origin.text(), out.text_of(it)))
            .chain(out.watched.iter().map(|it| format!("watched {it}")))
            .collect(),
        Err(error) => vec![format!("{} at {}", error.message, error.location.text())],
    }
}

fn check(text: &str, expected: &[&str]) {
    assert_eq!(render(text), expected);
}

#[test]
fn regions_follow_tags() {
    let each = "{% for it in names %}{{ it | length }}{% endfor %}";
    check(
        each,
        &[
            &format!("Block {each} 12"),
            "Value {{ it | length }} 1",
            "Value {{ it | length }} 2",
            "watched 1",
            "watched 2",
        ],
    );
    check(
        "{% include 'pa' ~ 'rt' %}",
        &["Partial {% include 'pa' ~ 'rt' %} <1>", "Value {{ 1 }} 1"],
    );
}

#[test]
fn captured_text_belongs_to_the_tag_that_prints_it() {
    check(
        "{% macro m() %}{{ 1 }}{% endmacro %}{% set a %}{{ m() }}{% endset %}{{ a * 2 }}",
        &["Value {{ a * 2 }} 11"],
    );
}

#[test]
fn code_of_the_program_is_a_stand_in() {
    check(
        "{{ names | shout | trim }}",
        &["StandIn {{ names | shout | trim }} ⟦stand-in: names | shout⟧"],
    );
    check("{{ 1 if shout() }}", &["Value {{ 1 if shout() }} 1"]);
    check("{{ shout(1) }}", &["StandIn {{ shout(1) }} ⟦stand-in: shout(…)⟧"]);
    check("{{ user.greet() }}", &["StandIn {{ user.greet() }} ⟦stand-in: greet()⟧"]);
}

#[test]
fn a_failure_has_its_place() {
    check("{{ 1 }}{{ [usr.name] }}", &["`usr` is undefined at usr.name"]);
    check("{% include 'fails' %}", &["this divides by zero at 1 / 0"]);
    check("{% include 'none' %}", &["no template is named `none` at 'none'"]);
}

#[test]
fn limits_end_a_render() {
    let doubled = |first: &str, next: &str, last: &str| {
        format!(
            "{{% set a = {first} %}}{}{{{{ {last} }}}}",
            format!("{{% set a = {next} %}}").repeat(60)
        )
    };
    for (text, limit) in [
        ("{{ 'a' * 10**9 }}", "output limit"),
        ("{{ 'a'.center(10**9) }}", "output limit"),
        ("{{ '%999999999d' % 1 }}", "output limit"),
        ("{% for a in range(99) %}{{ 'a' * 10**6 }}{% endfor %}", "output limit"),
        (&doubled("'a'", "a ~ a", "a"), "output limit"),
        (&doubled("[1]", "a + a", "a"), "steps"),
        (&doubled("[1]", "[a, a]", "a"), "steps"),
        ("{{ range(10**9) }}", "steps"),
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "steps"),
        ("{{ 10**10**10 }}", "limit of 128 bits"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "limit of 100 levels"),
        ("{% include 'again' %}", "limit of 100 levels"),
    ] {
        let lines = thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, || render(text)).unwrap().join().unwrap()
        });
        assert!(lines[0].contains(limit), "{text:.80}: {:.200}", lines[0]);
    }
}
