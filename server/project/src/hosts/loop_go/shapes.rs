//! Holds each key and value of a `loop.yaml` against its shape.

use std::sync::Arc;

use base::advice::Advice;
use base::data::{Entries, MapEntry, Node};
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Source;

use super::schema::{ROOT, Shape};
use super::{guide, scalar};

pub(super) fn mistakes(source: &Arc<Source>, root: &Node) -> Vec<Finding> {
    let mut walk = ShapeWalk { source, findings: Vec::new() };
    walk.value("", root, ROOT);
    walk.findings
}

/// Refuses a `node` whose text is none of the `choices`.
pub(super) fn wrong_choice(
    source: &Arc<Source>,
    path: &str,
    node: &Node,
    choices: &[&str],
) -> Option<Finding> {
    let text = scalar::text(node).filter(|it| !it.is_empty() && !choices.contains(&&**it))?;
    let message = format!("loop does not start with `{text}` as `{path}`");
    let finding = Finding::new(Rule::HostConfig, source.at(node.span), message);
    Some(finding.advised(Advice::one_of(&text, node.span, choices.iter().copied())))
}

struct ShapeWalk<'a> {
    source: &'a Arc<Source>,
    findings: Vec<Finding>,
}

impl ShapeWalk<'_> {
    fn value(&mut self, path: &str, node: &Node, shape: Shape) {
        if scalar::is_null(node) {
            return;
        }
        let text = scalar::text(node);
        let trimmed = text.as_deref().map(str::trim);
        let fits = match shape {
            Shape::Text => text.is_some(),
            Shape::Flag => scalar::flag(node).is_some(),
            Shape::Number => scalar::number(node).is_some(),
            Shape::Amount => scalar::number(node).is_some_and(|it| it >= 0.0),
            Shape::Duration => trimmed.is_some_and(scalar::is_duration),
            Shape::Allowance => trimmed
                .is_some_and(|it| scalar::is_duration(it) && !scalar::is_negative_duration(it)),
            Shape::OneOf(choices) => {
                self.findings.extend(wrong_choice(self.source, path, node, choices));
                text.is_some()
            }
            Shape::Comments => {
                matches!(trimmed, Some("all" | "writers" | "none" | "" | "~" | "null"))
            }
            Shape::List(shape) => {
                let items = node.items().into_iter().flatten();
                items.for_each(|item| self.value(&format!("{path}[]"), item, *shape));
                node.items().is_some()
            }
            Shape::Texts | Shape::Section(_) | Shape::Kinds(..) => {
                node.entries().inspect(|entries| self.section(path, entries, shape)).is_some()
            }
        };
        if !fits {
            self.refuse(path, node, shape);
        }
    }

    fn refuse(&mut self, path: &str, node: &Node, shape: Shape) {
        let at = self.source.at(node.span);
        let given = match scalar::text(node) {
            Some(_) if !at.text().contains('\n') => format!("`{}`", at.text()),
            _ => node.describe().to_owned(),
        };
        let message = format!("loop needs {} as `{path}`, not {given}", shape.description());
        let mut finding = Finding::new(Rule::HostConfig, at, message);
        if matches!(shape, Shape::Comments) {
            // loop takes a list or a map here for no setting at all.
            if scalar::text(node).is_none() {
                finding = finding.with_severity(Severity::Warning);
            }
            finding = finding.advised(guide::on_comments(node));
        }
        self.findings.push(finding);
    }

    fn section(&mut self, path: &str, entries: &Entries, shape: Shape) {
        let keys = shape.keys();
        for (key, entry) in entries {
            let full = if path.is_empty() { key.to_string() } else { format!("{path}.{key}") };
            match keys.iter().find(|(name, _)| key == name) {
                Some((_, shape)) => self.value(&full, &entry.value, *shape),
                None if matches!(shape, Shape::Texts) => {
                    self.value(&full, &entry.value, Shape::Text)
                }
                None if self.is_ignored_on_purpose(key, entry) => {}
                None => {
                    let outcome = match path {
                        "prompts" => " and keeps its built-in text",
                        "steps" => " and never runs these steps",
                        _ => "",
                    };
                    let message = format!("loop ignores `{full}`{outcome}");
                    let at = self.source.at(entry.key_span);
                    let finding = Finding::new(Rule::HostConfig, at, message);
                    let advice = advice_on_key(key, entry, shape, entries);
                    self.findings.push(finding.with_severity(Severity::Warning).advised(advice));
                }
            }
        }
    }

    /// Such a key is an extension by custom, or holds an anchor for other keys to use.
    fn is_ignored_on_purpose(&self, key: &str, entry: &MapEntry) -> bool {
        let text = self.source.text();
        let written = text.get(entry.key_span.end..entry.value.span.end).unwrap_or_default();
        let mut anchors = written.split_whitespace().filter_map(|word| word.strip_prefix('&'));
        key.starts_with("x-")
            || key.starts_with(['.', '_', '$'])
            || anchors.any(|anchor| anchor.starts_with(char::is_alphanumeric))
    }
}

fn advice_on_key(key: &str, entry: &MapEntry, section: Shape, entries: &Entries) -> Option<Advice> {
    if let Some(part @ ("body" | "title")) = key.replace(['_', '-'], "").strip_prefix("pr") {
        return Some(Advice::new(format!("that template is `{part}` under `pr`")));
    }
    let keys = section.keys();
    let names = keys.iter().map(|(name, _)| *name);
    // To suggest a key that is there already would repeat it.
    let unused = names.clone().filter(|name| !entries.contains_key(*name));
    Advice::nearest(key, entry.key_span, unused).or_else(|| match &homes_of(key, "", ROOT)[..] {
        [] => Advice::one_of("", entry.key_span, names),
        homes => Some(Advice::new(format!("loop reads it as `{}`", homes.join("` or `")))),
    })
}

/// The full names that `key` has below `path`.
fn homes_of(key: &str, path: &str, shape: Shape) -> Vec<String> {
    if let Shape::List(item) = shape {
        return homes_of(key, &format!("{path}[]"), *item);
    }
    let mut homes = Vec::new();
    for (name, inner) in shape.keys() {
        let full = format!("{path}.{name}");
        homes.extend((name == key).then(|| full[1..].to_owned()));
        homes.extend(homes_of(key, &full, inner));
    }
    homes
}
