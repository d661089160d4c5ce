//! Against the npm package `dotprompt`.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;

use crate::generate::handlebars::{PARTIALS, damage};
use crate::generate::{self, dotprompt};
use crate::harness::{Case, compare};

#[test]
#[ignore = "needs Node.js, and `npm ci` in tests/differential"]
fn the_messages() {
    let mut node = Command::new("node");
    node.arg("dotprompt.mjs");
    compare(node, 2000, case);
}

fn case(rng: &mut Rng) -> Case {
    let mut template = dotprompt::file(rng, PARTIALS);
    if rng.u8(..4) == 0 {
        // Two readers of YAML never agree on all garbage, so only the end of the file is damaged.
        let end = dotprompt::body(rng, PARTIALS);
        template += &damage(rng, &format!("{{{{#if a}}}}{end}{{{{/if}}}}"));
    }
    let partial = |(at, &name)| (name, dotprompt::body(rng, &PARTIALS[at + 1..]));
    Case {
        engine: r#"host = "dotprompt""#,
        options: BTreeMap::new(),
        template,
        partials: PARTIALS.iter().enumerate().map(partial).collect(),
        data: generate::data(rng),
    }
}
