//! Text with placeholders in each of the three spellings, and with braces that are none.

use fastrand::Rng;

use super::{KEYS, pick};

const AROUND: &[(&str, &str)] = &[
    ("{{", "}}"),
    ("${", "}"),
    ("{", "}"),
    ("{{ ", " }}"),
    ("{", ":>3}"),
    ("{{o.", "}}"),
    ("{{", "}"),
];
const PROSE: &[&str] = &["é ", "\r\n", "{\"k\": 1}", "}}", "$", "😀"];

pub(crate) fn template(rng: &mut Rng) -> String {
    let piece = |_| {
        let (open, close) = pick(rng, AROUND);
        [open, pick(rng, KEYS), close, pick(rng, PROSE)].concat()
    };
    (0..8).map(piece).collect()
}
