//! Against Jinja2.

use crate::generate;
use crate::generate::jinja::{PARTIALS, damage, template};
use crate::harness::{Case, compare, python};

/// Each option, and the percentage of cases that have it.
const OPTIONS: [(&str, u8); 7] = [
    ("trim-blocks", 30),
    ("lstrip-blocks", 30),
    ("keep-trailing-newline", 30),
    ("strict", 10),
    ("escape", 15),
    ("do", 95),
    ("loop-controls", 95),
];

#[test]
#[ignore = "needs `python3` with Jinja2 3.1.6"]
fn the_default_environment_with_options() {
    compare(python("jinja.py"), 5000, |rng| {
        let mut text = |partials: &[&str], percent_damaged: u8| {
            let text = template(rng, partials);
            if rng.u8(..100) < percent_damaged { damage(rng, &text) } else { text }
        };
        // A partial names only those after it, so there is no cycle.
        let partials = PARTIALS.iter().enumerate();
        Case {
            engine: r#"syntax = "jinja""#,
            template: text(PARTIALS, 25),
            partials: partials.map(|(at, &name)| (name, text(&PARTIALS[at + 1..], 1))).collect(),
            options: OPTIONS.map(|(name, percent)| (name, rng.u8(..100) < percent)).into(),
            data: generate::jinja::data(rng),
        }
    });
}
