//! Against Handlebars.js.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;

use crate::generate;
use crate::generate::handlebars::{PARTIALS, damage, template};
use crate::harness::{Case, compare};

#[test]
#[ignore = "needs Node.js, and `npm ci` in tests/differential"]
fn the_bare_engine() {
    compare(oracle(), 5000, |rng| Case {
        options: BTreeMap::from([("strict", rng.u8(..6) == 0), ("escape", rng.u8(..3) == 0)]),
        ..case(rng, r#"syntax = "handlebars""#, &[])
    });
}

#[test]
#[ignore = "needs Node.js, and `npm ci` in tests/differential"]
fn with_the_json_helper_of_loop() {
    compare(oracle(), 1000, |rng| case(rng, r#"host = "loop-handlebars""#, &["json"]));
}

fn oracle() -> Command {
    let mut node = Command::new("node");
    node.arg("handlebars.mjs");
    node
}

fn case(rng: &mut Rng, engine: &'static str, helpers: &[&str]) -> Case {
    let mut text = |partials: &[&str], percent_damaged: u8| {
        let text = template(rng, partials, helpers);
        if rng.u8(..100) < percent_damaged { damage(rng, &text) } else { text }
    };
    // A partial calls only those after it, so cycles are left to inline partials.
    let partials = PARTIALS.iter().enumerate();
    Case {
        engine,
        options: BTreeMap::new(),
        template: text(PARTIALS, 30),
        partials: partials.map(|(at, &name)| (name, text(&PARTIALS[at + 1..], 2))).collect(),
        data: generate::data(rng),
    }
}
