//! What the real engine cannot tell us: the source map, stand-ins, dates and limits.
//! The language itself is tested against that engine, in `tests/differential`.

use std::sync::Arc;
use std::thread;

use base::limits::STACK_BYTES;
use base::source::{Source, Span};
use base::types::{Field, Function, Type};
use expect_test::{Expect, expect};
use serde_json::{Value as Json, json};
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::{Job, Partials, Syntax};

use super::Helper;
use crate::handlebars::{Handlebars, Options};

fn engine() -> Handlebars {
    let json = Helper::new(Function::new("json", ""), |call| call.json(&call.arguments[0], "  "));
    let options = Options { strict: true, escape: true };
    Handlebars {
        options,
        helpers: vec![json],
        declared: template::options::Declared::named(&["upper"]),
        ..Handlebars::default()
    }
}

struct Files<'f>(&'f [(&'f str, &'f str)]);

impl Partials for Files<'_> {
    fn get(&self, name: &str) -> Option<Arc<Template>> {
        let &(_, text) = self.0.iter().find(|(other, _)| *other == name)?;
        let source =
            if name == "hosts" { Source::stand_in(name, text) } else { Source::new(name, text) };
        Some(Arc::new(Template::parse(&engine(), source, None)))
    }
}

/// Renders `text`, and watches the name after `$0` if it has one.
fn render(text: &str, partials: &[(&str, &str)], data: &Json) -> Result<Rendered, RenderError> {
    let source = Source::new("main", text.replace("$0", ""));
    let watch = text.find("$0").map(|start| source.at(Span::new(start, start + 1)));
    let context = Type::record([Field::new("times", Type::list(Type::TIME.or_null()))]);
    let job = Job {
        data,
        context: &context,
        partials: &Files(partials),
        watch: watch.as_ref(),
        trail: None,
        is_verbatim: false,
    };
    engine().render(&Template::parse(&engine(), source, None), &job)
}

#[track_caller]
fn check(text: &str, partials: &[(&str, &str)], expected: Expect) {
    let data = json!({
        "n": 1,
        "s": "a\nb",
        "xs": ["x", "y"],
        "times": ["2026-02-03T10:30:00+01:00", "soon"],
    });
    let lines = match render(text, partials, &data) {
        Ok(rendered) => {
            let regions = rendered.regions.iter().map(|region| {
                let (origin, output) = (region.origin.text(), rendered.text_of(region));
                format!("{:?} {origin} {output:?}\n", region.kind)
            });
            let watched = rendered.watched.iter().map(|result| format!("watched {result:?}\n"));
            format!("{:?}\n", rendered.text()) + &regions.chain(watched).collect::<String>()
        }
        Err(RenderError { location, message }) => {
            format!("{} at {} in {:?}", message, location.text(), location.source)
        }
    };
    expected.assert_eq(&lines);
}

#[track_caller]
fn check_limit(text: &str, partials: &[(&str, &str)], limit: &str) {
    let data = json!({ "xs": vec![0; 100], "big": "\"".repeat(1 << 20) });
    let result = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        builder.spawn_scoped(scope, || render(text, partials, &data)).unwrap().join().unwrap()
    });
    let message = result.map(drop).expect_err("it renders").message;
    assert!(message.contains("limit") && message.contains(limit), "{message}");
}

#[test]
fn regions_nest_as_their_tags_do() {
    check(
        "<{{#each xs}}{{this}};{{/each}}{{> hosts}}>",
        &[("hosts", "n={{n}}")],
        expect![[r#"
            "<x;y;n=1>"
            Block {{#each xs}}{{this}};{{/each}} "x;y;"
            Value {{this}} "x"
            Value {{this}} "y"
            StandIn {{> hosts}} "n=1"
            Value {{n}} "1"
        "#]],
    );
}

#[test]
fn regions_move_with_the_indent_of_partials() {
    let partials = [("outer", "{{n}}\n\t{{> inner}}\n{{n}}"), ("inner", "{{s}}\n")];
    check(
        "  {{> outer}}\n{{n}}",
        &partials,
        expect![[r#"
            "  1\n  \ta\n  \tb\n  11"
            Partial {{> outer}} "  1\n  \ta\n  \tb\n  1"
            Value {{n}} "1"
            Partial {{> inner}} "\ta\n  \tb\n"
            Value {{s}} "a\n  \tb"
            Value {{n}} "1"
            Value {{n}} "1"
        "#]],
    );
}

#[test]
fn added_numbers_share_their_sum() {
    check(
        "{{&n}}{{&xs.length}}!",
        &[],
        expect![[r#"
            "3!"
            Value {{&n}} "3"
            Value {{&xs.length}} "3"
        "#]],
    );
}

#[test]
fn a_watched_subexpression_gives_each_result() {
    check(
        "{{#each xs}}{{#if ($0json this)}}{{/if}}{{/each}}",
        &[],
        expect![[r#"
            ""
            Block {{#each xs}}{{#if (json this)}}{{/if}}{{/each}} ""
            Block {{#if (json this)}}{{/if}} ""
            Block {{#if (json this)}}{{/if}} ""
            watched "\"x\""
            watched "\"y\""
        "#]],
    );
}

#[test]
fn a_declared_helper_is_a_stand_in() {
    check(
        r#"{{upper "<"}} {{json (upper n)}} {{> (upper n)}}"#,
        &[],
        expect![[r#"
            "⟦stand-in: upper \"<\"⟧ ⟦stand-in: json (upper n)⟧ ⟦stand-in: (upper n)⟧"
            StandIn {{upper "<"}} "⟦stand-in: upper \"<\"⟧"
            StandIn {{json (upper n)}} "⟦stand-in: json (upper n)⟧"
            StandIn {{> (upper n)}} "⟦stand-in: (upper n)⟧"
        "#]],
    );
}

#[test]
fn blocks_are_entered_for_a_stand_in() {
    check(
        "{{#if (upper n)}}yes{{else}}no{{/if}}",
        &[],
        expect![[r#"
            "yes"
            Block {{#if (upper n)}}yes{{else}}no{{/if}} "yes"
        "#]],
    );
    check(
        "{{#each (upper xs)}}{{name}}{{/each}}",
        &[],
        expect![[r#"
            "⟦stand-in: (upper xs).name⟧"
            Block {{#each (upper xs)}}{{name}}{{/each}} "⟦stand-in: (upper xs).name⟧"
            StandIn {{name}} "⟦stand-in: (upper xs).name⟧"
        "#]],
    );
    check(
        "{{#upper n as |it|}}{{it}}{{unknown}}{{else}}no{{/upper}}",
        &[],
        expect![[r#"
            "⟦stand-in: upper n⟧⟦stand-in: it⟧"
            Block {{#upper n as |it|}}{{it}}{{unknown}}{{else}}no{{/upper}} "⟦stand-in: upper n⟧⟦stand-in: it⟧"
            StandIn {{#upper n as |it|}} "⟦stand-in: upper n⟧"
            StandIn {{it}} "⟦stand-in: it⟧"
            Value {{unknown}} ""
        "#]],
    );
}

#[test]
fn declared_times_are_dates() {
    check(
        "{{times}}{{{json times}}}{{json times.[0].length}}",
        &[],
        expect![[r#"
            "Tue Feb 03 2026 09:30:00 GMT+0000 (Coordinated Universal Time),soon[\n  \"2026-02-03T09:30:00.000Z\",\n  \"soon\"\n]"
            Value {{times}} "Tue Feb 03 2026 09:30:00 GMT+0000 (Coordinated Universal Time),soon"
            Value {{{json times}}} "[\n  \"2026-02-03T09:30:00.000Z\",\n  \"soon\"\n]"
            Value {{json times.[0].length}} ""
        "#]],
    );
}

#[test]
fn failures_point_at_their_cause() {
    check(
        "{{> p}}",
        &[("p", "{{#if n}}{{xs.name}}{{/if}}")],
        expect![[r#"`xs.name` is missing, which strict mode refuses at xs.name in "p""#]],
    );
    check("{{> p}}", &[], expect![[r#"no partial is named `p` at p in "main""#]]);
    check("{{lower n}}", &[], expect![[r#"no helper is named `lower` at lower in "main""#]]);
    check("{{if n}}", &[], expect![[r#"`if` needs a block: write `{{#if …}}` at if in "main""#]]);
    check(
        "{{#if n as |it|}}{{it}}{{/if}}",
        &[],
        expect![[r#"the block parameter `it` is given no value here at it in "main""#]],
    );
}

#[test]
fn a_cycle_ends_at_the_partial_limit_even_in_the_deepest_blocks() {
    let nested = "{{#each @root.xs}}".repeat(199) + "{{> p}}" + &"{{/each}}".repeat(199);
    check_limit("{{> p}}", &[("p", &nested)], "partials");
    check_limit(r#"{{#*inline "p"}}{{> p}}{{/inline}}{{> p}}"#, &[], "partials");
}

#[test]
fn fan_out_ends_at_the_step_limit() {
    let in_loops = |body: &str| "{{#each @root.xs}}".repeat(9) + body + &"{{/each}}".repeat(9);
    for body in ["", "{{> p a=1}}", "{{#with @root.big.length}}{{/with}}"] {
        check_limit(&in_loops(body), &[("p", "")], "steps");
    }
}

#[test]
fn output_and_values_end_at_the_size_limit() {
    check_limit("{{#each xs}}{{{../big}}}{{/each}}", &[], "output");
    check_limit("{{#if (json (json (json (json big))))}}{{/if}}", &[], "output");
}
