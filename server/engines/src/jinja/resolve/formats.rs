//! Finds the values that a format such as `%.2f` or `{name}` reads, and which of them are numbers.

use std::sync::LazyLock;

use regex::Regex;
use template::checker::Sort;

/// How a format names one of its values.
pub(super) enum Slot<'f> {
    Position(usize),
    Name(&'f str),
}

pub(super) fn percent_slots(format: &str) -> Vec<(Slot<'_>, Option<Sort>)> {
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"%%|%(?:\((\w*)\))?([-+ #\d.]*[a-zA-Z])").unwrap());
    slots(&CODE, format)
}

pub(super) fn brace_slots(format: &str) -> Vec<(Slot<'_>, Option<Sort>)> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{|\{(\w*)([^{}]*)\}").unwrap());
    slots(&CODE, format)
}

/// The first group of `code` names the value, and the second ends in how it is written.
fn slots<'f>(code: &Regex, format: &'f str) -> Vec<(Slot<'f>, Option<Sort>)> {
    let codes = code.captures_iter(format).filter_map(|it| Some((it.get(1), it.get(2)?)));
    let slots = codes.enumerate().map(|(index, (name, style))| {
        let slot = match name.map_or("", |name| name.as_str()) {
            "" => Slot::Position(index),
            name => name.parse().map_or(Slot::Name(name), Slot::Position),
        };
        let sort = match style.as_str().chars().last() {
            Some('b' | 'c' | 'd' | 'i' | 'n' | 'o' | 'u' | 'x' | 'X' | ',' | '_' | '+') => {
                Some(Sort::Integer)
            }
            Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%') => Some(Sort::Fraction),
            _ => None,
        };
        (slot, sort)
    });
    slots.collect()
}
