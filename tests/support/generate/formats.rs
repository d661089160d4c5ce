//! Python's three kinds of format string, with data for them.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{damage, pick, string, value};

const PROSE: &[&str] = &["", " ", "é ", "\r\n", "😀", ": ", "a", "(", "\\"];
const TEXTS: &[&str] = &["s", "o.s", "o[s]", "xs[0]", "s[0]", "0", "a b", "é"];
const INTEGERS: &[&str] = &["n", "n", "t", "w", "o[n]", "1", "01"];
const OTHERS: &[&str] = &["a", "o", "xs", "o.xs[1]"];
const WRONG: &[&str] = &["z", "o.z", "xs[9]", "xs[-1]", "o['s']", " s", "s.z", "n[0]", "", "", "7"];

/// Has the keys that the generators below expect, and two positional arguments.
pub(crate) fn data(rng: &mut Rng) -> Value {
    json!({
        "0": string(rng),
        "1": integer(rng),
        "s": string(rng),
        "a b": "two words",
        "é": "é",
        "n": integer(rng),
        "f": float(rng),
        "t": rng.bool(),
        "w": rng.u8(..12),
        "a": value(rng, 1),
        "xs": [string(rng), string(rng)],
        "o": {"s": string(rng), "n": integer(rng), "xs": [null, value(rng, 0)]},
    })
}

fn integer(rng: &mut Rng) -> i64 {
    match rng.u8(..4) {
        0 => rng.i64(..),
        1 => rng.i64(-2000..2000),
        _ => pick(rng, &[0, 1, -1, 65, 255, 1000, 123_456, -1_234_567]),
    }
}

fn float(rng: &mut Rng) -> f64 {
    match rng.u8(..4) {
        0 => (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-8..25)),
        1 => f64::from(rng.i16(..)) / 8.0,
        _ => pick(rng, &[0.0, -0.0, 0.5, 2.5, -0.004, 1.0, 99.995, 1e5, 1e16, 1e-5, 1e308, 1234.5]),
    }
}

/// For `str.format`.
pub(crate) fn braces(rng: &mut Rng) -> String {
    let slips = ["{", "}", "{}", "!", ":", "[", "]", ".", "{\"k\": {\"l\": 1}}", "{key: value}"];
    joined(rng, &slips, |rng| {
        let (path, spec) = match rng.u8(..20) {
            0 => return pick(rng, &["{{", "}}", "{{s}}", "{{{s}}}", "${s}", "{} {}"]).to_owned(),
            1 => (pick(rng, WRONG), String::new()),
            2..=4 => (
                pick(rng, OTHERS),
                maybe(rng, 60, &["!r", "!s:>9", "!a", "!r:.5", ":", ":4"]).to_owned(),
            ),
            5..=8 => {
                (pick(rng, TEXTS), maybe(rng, 30, &["!r", "!a", "!s"]).to_owned() + &spec(rng, "s"))
            }
            9..=13 => (pick(rng, INTEGERS), spec(rng, "ddbcoxXneEfg%")),
            _ => ("f", spec(rng, "eEfFgGn%")),
        };
        format!("{{{path}{spec}}}")
    })
}

/// A spec that mostly suits the values which take these `kinds`.
fn spec(rng: &mut Rng, kinds: &str) -> String {
    let is_text = kinds == "s";
    let numeric = if is_text { 1 } else { 20 };
    let kind = kinds.chars().nth(rng.usize(..kinds.len() * 4 / 3 + 1));
    let is_whole = kinds.contains('d') && kind.is_none_or(|it| "dbcoxXn".contains(it));
    let parts = [
        ":",
        maybe(rng, 30, &["<", ">", "^", "*<", "é^", "0>", "0=", "=", " >", "_>"]),
        maybe(rng, numeric, &["+", "-", " "]),
        maybe(rng, if is_whole { 1 } else { numeric }, &["z"]),
        maybe(rng, numeric, &["#"]),
        maybe(rng, 20, &["0"]),
        maybe(rng, 50, &["1", "4", "8", "9", "12", "30", "{w}"]),
        maybe(rng, numeric, &[",", "_"]),
        maybe(rng, if is_whole { 2 } else { 50 }, &[".0", ".1", ".2", ".3", ".17", ".{w}"]),
    ];
    parts.concat() + &String::from_iter(kind)
}

/// For `%` with a mapping.
pub(crate) fn percent(rng: &mut Rng) -> String {
    joined(rng, &["%", "(", ")", "*", "100% sure", "90% of", "%s", "%(s) said"], |rng| {
        let (key, kinds) = match rng.u8(..20) {
            0 => return pick(rng, &["%%", "{s}", "%%(s)s", "% a", "%5r"]).to_owned(),
            1 => (pick(rng, &["z", "o.s", "", "(s)"]), "s"),
            2..=7 => (pick(rng, &["s", "a", "o", "xs", "a b", "é"]), "ssssssrrac"),
            8..=13 => (pick(rng, &["n", "t", "w"]), "sdiuoxXcefg"),
            _ => ("f", "srdeEfFgGfgx"),
        };
        let flags = String::from_iter(["-", "+", " ", "#", "0"].map(|it| maybe(rng, 15, &[it])));
        let width = maybe(rng, 40, &["1", "6", "14"]);
        let precision = maybe(rng, 40, &[".", ".0", ".2", ".5", ".12"]);
        let (size, kind) = (maybe(rng, 5, &["l", "h"]), &kinds[rng.usize(..kinds.len())..][..1]);
        format!("%({key}){flags}{width}{precision}{size}{kind}")
    })
}

/// For `string.Template`.
pub(crate) fn dollar(rng: &mut Rng) -> String {
    joined(rng, &["$", "{", "}", "$20", "_", "${ s }", "${s:-d}", "$é"], |rng| {
        let name = pick(rng, &["s", "n", "f", "t", "a", "xs", "o"]);
        match rng.u8(..20) {
            0 => pick(rng, &["$z", "${z}", "${o.s}", "\"$ref\":"]).to_owned(),
            1..=3 => format!("$${name}"),
            4..=10 => format!("${name}{}", pick(rng, &[" ", ".s", "-1", "é", "$$"])),
            _ => format!("${{{name}}}"),
        }
    })
}

fn joined(rng: &mut Rng, slips: &[&str], placeholder: impl Fn(&mut Rng) -> String) -> String {
    let text: String = (0..rng.u8(1..4)).map(|_| placeholder(rng) + pick(rng, PROSE)).collect();
    if rng.u8(..4) == 0 { damage(rng, &text, slips) } else { text }
}

fn maybe(rng: &mut Rng, percent: u8, choices: &[&'static str]) -> &'static str {
    if rng.u8(..100) < percent { pick(rng, choices) } else { "" }
}
