//! Against Go's `text/template` and `html/template`.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

use crate::generate::{go, go_html, loop_go};
use crate::harness::{Case, compare};

#[test]
#[ignore = "needs Go"]
fn the_bare_engine() {
    compare(oracle(), 5000, |rng| {
        let text = go::template(rng, &[]);
        let text = if rng.u8(..100) < 25 { go::damage(rng, &text) } else { text };
        let options = BTreeMap::from([("strict", rng.u8(..8) == 0)]);
        Case { options, ..case(r#"syntax = "go""#, text, go::data(rng)) }
    });
}

#[test]
#[ignore = "needs Go"]
fn with_the_structs_times_and_functions_of_loop() {
    compare(oracle(), 2000, |rng| {
        let text = loop_go::template(rng);
        // Other damage could print the root, which holds memory addresses.
        let text = if rng.u8(..100) < 13 { text + "{{upper .Project}}" } else { text };
        case(r#"host = "loop-go""#, text, loop_go::data(rng))
    });
}

#[test]
#[ignore = "needs Go"]
fn html_template_on_prose() {
    compare(oracle(), 3000, |rng| {
        let case = case(r#"syntax = "go""#, go_html::template(rng), go_html::data(rng));
        Case { options: BTreeMap::from([("escape", true)]), ..case }
    });
}

fn oracle() -> Command {
    let mut go = Command::new("go");
    go.args(["run", "-C", "go", "."]).env("GOTOOLCHAIN", "local");
    go
}

fn case(engine: &'static str, template: String, data: Value) -> Case {
    Case { engine, options: BTreeMap::new(), template, partials: BTreeMap::new(), data }
}
