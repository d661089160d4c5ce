//! Against mustache.js and chevron.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::generate::mustache::{PARTIALS, refused, template};
use crate::harness::{Case, compare, node, python};

#[test]
#[ignore = "needs `node` and the packages of tests/differential"]
fn mustache_js() {
    compare(node("mustache.mjs"), 2000, |rng| {
        let options = [("escape", rng.u8(..4) > 0)].into();
        Case { options, ..case(rng, r#"syntax = "mustache""#, PARTIALS) }
    });
}

#[test]
#[ignore = "needs `python3` with chevron"]
fn chevron() {
    let engine = "syntax = \"mustache\"\noptions.runtime = \"chevron\"";
    compare(python("frameworks.py"), 2000, |rng| case(rng, engine, PARTIALS));
}

pub(crate) fn case(rng: &mut Rng, engine: &'static str, partials: &[&'static str]) -> Case {
    let text = template(rng, partials);
    // A partial names only those after it, so there is no cycle.
    let inner = |(at, &name): (usize, &&'static str)| (name, template(rng, &partials[at + 1..]));
    Case {
        engine,
        options: BTreeMap::new(),
        partials: partials.iter().enumerate().map(inner).collect(),
        template: if rng.u8(..100) < 15 { refused(rng, &text) } else { text },
        data: crate::generate::data(rng),
    }
}
