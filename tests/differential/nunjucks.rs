//! Against Nunjucks.

use serde_json::Value;

use crate::generate;
use crate::generate::nunjucks::{PARTIALS, refused, template};
use crate::harness::{Case, compare, node};

/// Each option, and the percentage of cases that have it.
const OPTIONS: [(&str, u8); 4] =
    [("trim-blocks", 30), ("lstrip-blocks", 30), ("strict", 15), ("escape", 50)];

#[test]
#[ignore = "needs `node` and the packages of tests/differential"]
fn an_environment_with_options() {
    compare(node("nunjucks.mjs"), 3000, |rng| {
        let text = template(rng, PARTIALS);
        // A partial names only those after it, so there is no cycle.
        let inner =
            |(at, &name): (usize, &&'static str)| (name, template(rng, &PARTIALS[at + 1..]));
        Case {
            engine: r#"syntax = "nunjucks""#,
            partials: PARTIALS.iter().enumerate().map(inner).collect(),
            template: if rng.u8(..100) < 15 { refused(rng, &text) } else { text },
            options: OPTIONS.map(|(name, percent)| (name, rng.u8(..100) < percent)).into(),
            data: without_lengths(&generate::jinja::data(rng)),
        }
    });
}

/// Nunjucks takes an object with a `length` for an array of nothing but holes, which we do not copy.
fn without_lengths(data: &Value) -> Value {
    data.to_string().replace(r#""length""#, r#""size""#).parse().unwrap()
}
