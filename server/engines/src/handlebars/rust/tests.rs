use std::collections::HashMap;
use std::sync::Arc;

use base::limits::STACK_BYTES;
use base::source::{Source, Span};
use base::types::Type;
use expect_test::{Expect, expect};
use serde_json::{Value, json};
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::{Job, Partials};

use super::HandlebarsRust;
use crate::handlebars::Options;

struct Files(HashMap<String, Arc<Template>>);

impl Partials for Files {
    fn get(&self, name: &str) -> Option<Arc<Template>> {
        self.0.get(name).cloned()
    }
}

/// Renders the first file, and watches its first `lookup`. The program declares `upper`.
fn render(options: Options, files: &[(&str, &str)], data: &Value) -> Result<Rendered, RenderError> {
    let engine =
        HandlebarsRust { options, declared: template::options::Declared::named(&["upper"]) };
    let parse = |&(name, text): &(&str, &str)| {
        (name.to_owned(), Arc::new(Template::parse(&engine, Source::new(name, text), None)))
    };
    let run = || {
        let partials = Files(files.iter().map(parse).collect());
        let main = &partials.0[files[0].0];
        let watch = files[0].1.find("lookup").map(|at| main.source.at(Span::new(at, at + 6)));
        let job = Job {
            data,
            context: &Type::UNKNOWN,
            partials: &partials,
            watch: watch.as_ref(),
            trail: None,
            is_verbatim: false,
        };
        super::render::render(&engine, main, &job)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

fn check(files: &[(&str, &str)], data: Value, expected: Expect) {
    expected.assert_eq(&match render(Options::default(), files, &data) {
        Ok(rendered) => {
            let regions = rendered.regions.iter().map(|region| {
                format!(
                    "{:?} {} = {:?}\n",
                    region.kind,
                    region.origin.text(),
                    rendered.text_of(region)
                )
            });
            let watched = rendered.watched.iter().map(|text| format!("watched {text:?}\n"));
            format!("{:?}\n{}", rendered.text(), regions.chain(watched).collect::<String>())
        }
        Err(RenderError { location, message }) => {
            format!("{:?} at {}: {message}", location.source, location.text())
        }
    });
}

fn check_limit(files: &[(&str, &str)], limit: &str) {
    let data = json!({"xs": vec![0; 1000], "text": "x".repeat(1 << 20), "names": ["main"]});
    let outcome = render(Options::default(), files, &data);
    let message = outcome.map(|rendered| rendered.bytes.len()).unwrap_err().message;
    assert!(message.contains(limit), "{message}");
}

#[test]
fn regions_follow_the_tags() {
    check(
        &[("main", "é\r{{#if no}}a{{else if x}}{{x}}{{/if}}\r\n  {{> p}}\n"), ("p", "{{x}}\nb\n")],
        json!({"x": 1}),
        expect![[r#"
            "é\r1\r\n  1\n  b\n"
            Block {{#if no}}a{{else if x}}{{x}}{{/if}} = "1"
            Block {{else if x}}{{x}}{{/if}} = "1"
            Value {{x}} = "1"
            Partial {{> p}} = "  1\n  b\n"
            Value {{x}} = "  1"
        "#]],
    );
}

#[test]
fn text_that_is_rendered_aside_has_no_regions() {
    check(
        &[
            ("main", "{{#> p}}{{x}}{{/p}}{{#> none}}{{x}}{{/none}}"),
            ("p", "<{{> @partial-block}}>"),
        ],
        json!({"x": 1}),
        expect![[r#"
            "<1>1"
            Partial {{#> p}}{{x}}{{/p}} = "<1>"
            Partial {{> @partial-block}} = "1"
            Partial {{#> none}}{{x}}{{/none}} = "1"
            Value {{x}} = "1"
        "#]],
    );
}

#[test]
fn declared_helpers_are_stand_ins() {
    let text = "{{upper x}} {{#if (upper no)}}y{{/if}} {{#upper}}z{{/upper}} {{> p v=(upper 'a')}}";
    check(
        &[("main", text), ("p", "{{v}}")],
        json!({}),
        expect![[r#"
            "⟦stand-in: upper x⟧ y ⟦stand-in: upper⟧z ⟦stand-in: (upper 'a')⟧"
            StandIn {{upper x}} = "⟦stand-in: upper x⟧"
            Block {{#if (upper no)}}y{{/if}} = "y"
            Block {{#upper}}z{{/upper}} = "⟦stand-in: upper⟧z"
            Partial {{> p v=(upper 'a')}} = "⟦stand-in: (upper 'a')⟧"
            Value {{v}} = "⟦stand-in: (upper 'a')⟧"
        "#]],
    );
    check(
        &[("main", "{{> (upper x)}}")],
        json!({}),
        expect![[r#"
            "⟦stand-in: (upper x)⟧"
            StandIn {{> (upper x)}} = "⟦stand-in: (upper x)⟧"
        "#]],
    );
}

#[test]
fn each_result_of_a_call_is_watched() {
    let data = json!({"xs": [{"k": "a"}, {"k": "b"}]});
    check(
        &[("main", "{{#each xs}}{{lookup this 'k'}}{{/each}}")],
        data.clone(),
        expect![[r#"
            "ab"
            Block {{#each xs}}{{lookup this 'k'}}{{/each}} = "ab"
            Value {{lookup this 'k'}} = "a"
            Value {{lookup this 'k'}} = "b"
            watched "a"
            watched "b"
        "#]],
    );
    check(
        &[("main", "{{#each xs}}{{len (lookup this 'k')}}{{/each}}")],
        data,
        expect![[r#"
            "11"
            Block {{#each xs}}{{len (lookup this 'k')}}{{/each}} = "11"
            Value {{len (lookup this 'k')}} = "1"
            Value {{len (lookup this 'k')}} = "1"
            watched "a"
            watched "b"
        "#]],
    );
}

#[test]
fn partials_are_found_by_computed_names() {
    let files = [("main", "{{#each xs}}{{> (lookup this 0)}}{{/each}}"), ("a", "A"), ("b", "B")];
    check(
        &files,
        json!({"xs": [["a"], ["b"]]}),
        expect![[r#"
            "AB"
            Block {{#each xs}}{{> (lookup this 0)}}{{/each}} = "AB"
            Partial {{> (lookup this 0)}} = "A"
            Partial {{> (lookup this 0)}} = "B"
            watched "a"
            watched "b"
        "#]],
    );
}

#[test]
fn failures_are_placed_at_their_tag() {
    check(
        &[("main", "{{> p}}"), ("p", "{{#if xs}}{{xs.length}}{{/if}}")],
        json!({"xs": [1]}),
        expect![[
            r#""p" at {{xs.length}}: a list has no `length`; the `handlebars` crate takes only an index here"#
        ]],
    );
    check(
        &[("main", "a {{> p}}")],
        json!({}),
        expect![[r#""main" at {{> p}}: no partial is named `p`"#]],
    );
    check(
        &[("main", "{{> p}}"), ("p", "{{eq 01 1}}")],
        json!({}),
        expect![[r#""p" at 01: the `handlebars` crate reads `01` as JSON, which it is not"#]],
    );
}

#[test]
fn recursion_that_ends_is_rendered() {
    let data = (0..90).fold(json!({}), |next, _| json!({"next": next, "a": 1}));
    let files = [("p", "{{#with next}}{{> p}}{{/with}}.")];
    assert_eq!(render(Options::default(), &files, &data).unwrap().text(), ".".repeat(90));
}

#[test]
fn endless_recursion_meets_the_limit() {
    let limit = "limit of 100 levels";
    check_limit(&[("a", "{{> b 1}}"), ("b", "{{> a}}")], limit);
    check_limit(&[("main", "{{#if 1}}{{> (lookup @root.names 0) 1}}{{/if}}")], limit);
    check_limit(&[("main", "{{#*inline 'p'}}{{> p 1}}{{/inline}}{{> p}}")], limit);
    check_limit(&[("main", "{{#> p 1}}{{> main}}{{/p}}"), ("p", "")], limit);
}

#[test]
fn deep_nesting_meets_the_limit() {
    let nested = |open: &str, inner: &str, close: &str, levels| {
        format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
    };
    for text in [
        nested("{{#if 1}}", "", "{{/if}}", 5000),
        format!("{{{{not {}}}}}", nested("(not ", "1", ")", 5000)),
        format!("{{{{not {}}}}}", nested("[", "1", "]", 5000)),
        nested("{{#if 1}}", "{{> main 1}}", "{{/if}}", 199),
    ] {
        check_limit(&[("main", &text)], "nesting limit");
    }
}

#[test]
fn what_only_looks_nested_is_not() {
    let blocks = "{{#if 1}}".repeat(300);
    let text = format!(
        "{{{{!-- {blocks} --}}}}{{{{{{{{raw}}}}}}}}{blocks}{{{{{{{{/raw}}}}}}}}{{{{len '{}'}}}}{}",
        "(".repeat(300),
        "\\{{#if 1}}".repeat(300),
    );
    let rendered = render(Options::default(), &[("main", &text)], &json!({})).unwrap();
    assert_eq!(rendered.text(), format!("{blocks}300{blocks}"));
}

#[test]
fn huge_output_meets_the_limit() {
    let flood = "{{#each @root.xs}}{{@root.text}}{{/each}}";
    check_limit(&[("main", flood)], "output limit");
    check_limit(&[("main", &format!("{{{{#> p}}}}{flood}{{{{/p}}}}")), ("p", "")], "output limit");
}

#[test]
fn silent_work_meets_the_limit() {
    let loops = "{{#each xs}}{{#each @root.xs}}{{#each @root.xs}}{{/each}}{{/each}}{{/each}}";
    let fan_out = (0..40).map(|n| {
        format!("{{{{#*inline 'p{n}'}}}}{{{{> p{0}}}}}{{{{> p{0}}}}}{{{{/inline}}}}", n + 1)
    });
    let fan_out = fan_out.collect::<String>() + "{{#*inline 'p40'}}{{/inline}}{{> p0}}";
    let growth = "{{#if 1}}{{> main a=this b=this}}{{/if}}";
    for text in [loops, &fan_out, growth, &"{{x}}".repeat(20_000), &"{{!-- }}".repeat(5000)] {
        check_limit(&[("main", text)], "steps");
    }
}

/// Random templates lean on indents and line ends, where the crate keeps the most state.
#[test]
fn probes_change_no_byte() {
    let data = json!({"x": "<1>\n2\n", "xs": [{"x": "a"}, {"x": ""}], "o": {"x": "\nb"}});
    let mut random = fastrand::Rng::with_seed(1);
    let mut successes = 0;
    for _ in 0..1000 {
        let options = Options { strict: random.u8(..8) == 0, escape: random.bool() };
        let texts = [&["p", "q"][..], &["q", "@partial-block"], &[]]
            .map(|callable| random_template(&mut random, callable, 2));
        let files = [("main", &*texts[0]), ("p", &*texts[1]), ("q", &*texts[2])];

        let mut plain = handlebars::Handlebars::new();
        plain.set_strict_mode(options.strict);
        if !options.escape {
            plain.register_escape_fn(handlebars::no_escape);
        }
        files.iter().for_each(|(name, text)| plain.register_template_string(name, text).unwrap());
        let expected = plain.render("main", &data).ok();

        let ours = render(options, &files, &data).ok().map(|it| it.text().into_owned());
        assert_eq!(ours, expected, "{files:?}");
        successes += usize::from(expected.is_some());
    }
    assert!(successes > 500, "only {successes} templates rendered");
}

fn random_template(random: &mut fastrand::Rng, callable: &[&str], depth: usize) -> String {
    const LEAVES: [&str; 12] = [
        "a",
        "\n",
        "\n",
        "\n  ",
        " ",
        "\r\n",
        "{{x}}",
        "{{{x}}}",
        "{{~no}}",
        "{{! c }}",
        "{{eq x 1}}",
        "{{lookup this 'x'}}",
    ];
    const BLOCKS: [(&str, &str); 7] = [
        ("if x", "if"),
        ("if no}}\n{{else if (len x)", "if"),
        ("each xs", "each"),
        ("with o", "with"),
        ("ne x 1", "ne"),
        ("> none", "none"),
        ("*inline 'unused'", "inline"),
    ];
    let mut text = String::new();
    for _ in 0..random.usize(..6) {
        let gap = ["", "\n", "\n  "][random.usize(..3)];
        let partial = random.choice(callable);
        let body = |random: &mut _| random_template(random, callable, depth - 1);
        text += &match (random.u8(..8), partial) {
            (0 | 1, Some(name)) => format!("{gap}{{{{> {name}}}}}{gap}"),
            (2, Some(name)) if depth > 0 => {
                format!("{gap}{{{{#> {name}}}}}{gap}{}{{{{/{name}}}}}{gap}", body(random))
            }
            (3 | 4, _) if depth > 0 => {
                let (open, close) = BLOCKS[random.usize(..BLOCKS.len())];
                format!("{gap}{{{{#{open}}}}}{gap}{}{{{{/{close}}}}}{gap}", body(random))
            }
            _ => LEAVES[random.usize(..LEAVES.len())].to_owned(),
        };
    }
    text
}
