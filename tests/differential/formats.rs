//! Against CPython's `str.format`, `%` and `string.Template`.

use std::collections::BTreeMap;

use crate::generate::formats::{braces, data, dollar, percent};
use crate::harness::{Case, compare, python};

#[test]
#[ignore = "needs `python3`, 3.11 or later"]
fn the_three_kinds_of_format_string() {
    compare(python("formats.py"), 5000, |rng| {
        let mut options = BTreeMap::new();
        let (engine, template) = match rng.u8(..6) {
            0..=2 => (r#"syntax = "python-format""#, braces(rng)),
            3..=4 => (r#"syntax = "python-percent""#, percent(rng)),
            _ => {
                options.insert("strict", rng.bool());
                (r#"syntax = "python-template""#, dollar(rng))
            }
        };
        Case { engine, options, template, partials: BTreeMap::new(), data: data(rng) }
    });
}
