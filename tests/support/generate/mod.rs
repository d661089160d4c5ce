//! Random templates and data. The same seed gives the same result.
#![allow(dead_code, reason = "each test target uses its own part of this module")]

pub(crate) mod cueloop;
pub(crate) mod dotprompt;
pub(crate) mod formats;
pub(crate) mod go;
pub(crate) mod go_html;
mod grammar;
pub(crate) mod handlebars;
pub(crate) mod jinja;
pub(crate) mod loop_go;
pub(crate) mod mustache;
pub(crate) mod nunjucks;
pub(crate) mod plain;

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// The keys of generated objects. They are few, so that most paths lead somewhere.
const KEYS: &[&str] = &["a", "b", "n", "s", "xs", "o"];
const ODD_KEYS: &[&str] = &["a b", "0", "1", "10", "01", "length", "this", "é", "true", "if"];

/// An object to render with.
pub(crate) fn data(rng: &mut Rng) -> Value {
    object(rng, 2)
}

fn object(rng: &mut Rng, depth: usize) -> Value {
    let mut fields = Map::new();
    for &key in KEYS {
        let value = match key {
            _ if rng.u8(..12) == 0 => continue,
            "n" => number(rng),
            "s" => string(rng),
            "xs" if depth > 0 => list(rng, depth - 1),
            "o" if depth > 0 => object(rng, depth - 1),
            _ => value(rng, depth),
        };
        fields.insert(key.to_owned(), value);
    }
    for _ in 0..rng.u8(..3) {
        fields.insert(pick(rng, ODD_KEYS).to_owned(), value(rng, 0));
    }
    fields.into()
}

fn list(rng: &mut Rng, depth: usize) -> Value {
    (0..rng.u8(..4)).map(|_| value(rng, depth + 1)).collect()
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 8 } else { 11 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 | 3 => number(rng),
        4..=6 => string(rng),
        7 => pick(rng, &[json!([]), json!({}), json!([1]), json!(["a"]), json!([null, [2]])]),
        8 => (0..rng.u8(..3)).map(|_| value(rng, depth - 1)).collect(),
        _ => object(rng, depth - 1),
    }
}

fn number(rng: &mut Rng) -> Value {
    match rng.u8(..8) {
        0 => pick(rng, &[1.0, -0.0, 0.1, 1e21, 1e20, 1e-6, 1e-7, -2.5]).into(),
        1 => f64::from_bits(rng.u64(..)).into(),
        2 => rng.u64(..).into(),
        _ => rng.u8(..3).into(),
    }
}

fn string(rng: &mut Rng) -> Value {
    let strings = [
        "",
        "a",
        "s",
        "word",
        "0",
        "1",
        "first",
        "two\nlines",
        "ends\n",
        "\r\n\n",
        "<a href=\"x\">&'`",
        "é日本😀",
        "\\\t\u{1}",
        "{{a}}",
    ];
    pick(rng, &strings).into()
}

/// `text` after a slip such as a writer makes. `pieces` are bits of its language to insert.
fn damage(rng: &mut Rng, text: &str, pieces: &[&str]) -> String {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let end = text.floor_char_boundary(start + rng.usize(1..6));
    let (before, middle, after) = (&text[..start], &text[start..end], &text[end..]);
    match rng.u8(..8) {
        0 => before.to_owned(),
        1 => [before, middle, middle, after].concat(),
        2 | 3 => [before, after].concat(),
        4 => [before, pick(rng, pieces), after].concat(),
        _ => [before, pick(rng, pieces), middle, after].concat(),
    }
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}
