//! Reads a YAML scalar as loop does, which differs from YAML 1.2 in places.

use std::borrow::Cow;
use std::sync::LazyLock;

use base::data::{Content, Node};
use regex::Regex;

/// Whether a quoted text was meant is told by the span, which then holds the quotes too.
fn plain(node: &Node) -> Option<&str> {
    node.as_str().filter(|text| text.len() == node.span.len())
}

pub(super) fn is_null(node: &Node) -> bool {
    matches!(node.content, Content::Null) || matches!(plain(node), Some("Null" | "NULL"))
}

/// `None` for a list or a map. Null is the empty text.
pub(super) fn text(node: &Node) -> Option<Cow<'_, str>> {
    match &node.content {
        _ if is_null(node) => Some("".into()),
        Content::String(text) => Some(Cow::Borrowed(text)),
        Content::List(_) | Content::Map(_) => None,
        _ => Some(node.to_json().to_string().into()),
    }
}

pub(super) fn flag(node: &Node) -> Option<bool> {
    match (node.as_str(), plain(node)) {
        (Some("y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON"), _)
        | (_, Some("True" | "TRUE")) => Some(true),
        (Some("n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF"), _)
        | (_, Some("False" | "FALSE")) => Some(false),
        _ => node.as_bool(),
    }
}

pub(super) fn number(node: &Node) -> Option<f64> {
    if let Content::Number(number) = &node.content {
        return number.as_f64();
    }
    let written = plain(node)?.replace('_', "").to_lowercase();
    let in_radix = |(prefix, radix)| u32::from_str_radix(written.strip_prefix(prefix)?, radix).ok();
    let decimal = || written.parse().ok().filter(|it: &f64| it.is_finite());
    let infinite = || (written == ".inf").then_some(f64::INFINITY);
    let whole = [("0b", 2), ("0o", 8), ("0x", 16)].into_iter().find_map(in_radix);
    whole.map(f64::from).or_else(decimal).or_else(infinite)
}

/// A duration of Go's, which days and weeks may lead.
pub(super) fn is_duration(text: &str) -> bool {
    static DURATION: LazyLock<Regex> = LazyLock::new(|| {
        let of_go = r"[-+]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)";
        Regex::new(&format!(r"^([0-9]+(\.[0-9]+)?[dw])*({of_go})?$")).expect("a valid pattern")
    });
    // loop refuses days that add up to nothing, though it takes `0` and `0s`.
    let is_nothing = text.is_empty() || text.ends_with(['d', 'w']) && !has_amount(text);
    DURATION.is_match(text) && !is_nothing
}

pub(super) fn is_negative_duration(text: &str) -> bool {
    text.starts_with('-') && has_amount(text)
}

fn has_amount(duration: &str) -> bool {
    duration.contains(|it| matches!(it, '1'..='9'))
}
