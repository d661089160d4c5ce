//! Holds each key and value of one config file against the schema.

use base::advice::Advice;
use base::data::{Content, Entries, Node};
use base::finding::Finding;
use base::limits::MAX_FINDINGS;

use super::layer::Layer;
use super::schema::{CONFIG, Shape, UNBOUNDED};

/// Keys that earlier versions read, and what took the place of each.
const RETIRED: &[(&str, &str)] = &[
    ("ci_gate_command", "ci_gate"),
    ("ci_gate_enabled", "ci_gate"),
    ("git_commit_push_enabled", "git_publish_mode"),
];

struct Walk<'a> {
    layer: &'a Layer,
    /// The files whose values win over those of `layer`.
    stronger: &'a [Layer],
    findings: Vec<Finding>,
}

pub(super) fn mistakes(layer: &Layer, stronger: &[Layer]) -> Vec<Finding> {
    let mut walk = Walk { layer, stronger, findings: Vec::new() };
    walk.value(&layer.root, &CONFIG, "");
    walk.findings
}

impl Walk<'_> {
    fn value(&mut self, node: &Node, shape: &Shape, path: &str) {
        if self.findings.len() >= MAX_FINDINGS {
            return;
        }
        let is_allowed = match (shape, &node.content) {
            (Shape::NotNull(inner), _) => return self.value(node, inner, path),
            (Shape::Table(fields), Content::Map(entries)) => {
                return self.table(entries, fields, path);
            }
            // The host's reader takes a list for the fields of a table in their order.
            (Shape::Table(fields), Content::List(items)) => {
                let mut trial = Walk { findings: Vec::new(), ..*self };
                let pairs = items.iter().zip(*fields);
                pairs.for_each(|(item, (key, shape))| trial.field(item, shape, &below(path, key)));
                items.len() <= fields.len() && trial.findings.is_empty()
            }
            (Shape::Map(value), Content::Map(entries)) => {
                for (key, entry) in entries.iter() {
                    self.value(&entry.value, value, &below(path, key));
                }
                true
            }
            (Shape::List(item_shape), Content::List(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.value(item, item_shape, &format!("{path}[{index}]"));
                }
                true
            }
            (Shape::OneOf(choices), Content::String(text)) if !choices.contains(&&**text) => {
                let cause = format!("`{path}` cannot be `{text}`");
                let inside = self.layer.inside_quotes(node.span);
                let advice = Advice::one_of(text, inside, choices.iter().copied());
                return self.findings.push(self.layer.refusal(node.span, cause).advised(advice));
            }
            (Shape::Word, Content::String(text)) => {
                !text.trim().is_empty() || self.is_overridden(path)
            }
            (Shape::FilePath, Content::String(text)) => {
                !text.is_empty() || self.is_overridden(path)
            }
            (Shape::Whole(least, most), Content::Number(number)) => number
                .as_u64()
                .is_some_and(|it| (*least..=*most).contains(&it) || self.is_overridden(path)),
            (Shape::NumberBetween(least, most), Content::Number(number)) => {
                number.as_f64().is_some_and(|it| (*least..=*most).contains(&it))
                    || self.is_overridden(path)
            }
            (Shape::Anything, _)
            | (Shape::Boolean | Shape::TextOrBoolean, Content::Boolean(_))
            | (Shape::Text | Shape::TextOrBoolean | Shape::OneOf(_), Content::String(_))
            | (Shape::Number, Content::Number(_)) => true,
            _ => false,
        };
        if !is_allowed {
            let subject = if path.is_empty() { "it".to_owned() } else { format!("`{path}`") };
            let cause = format!("{subject} must be {}", describe(shape));
            self.findings.push(self.layer.refusal(node.span, cause));
        }
    }

    fn table(&mut self, entries: &Entries, fields: &[(&str, Shape)], path: &str) {
        for (key, entry) in entries {
            if let Some((_, shape)) = fields.iter().find(|(name, _)| key == name) {
                self.field(&entry.value, shape, &below(path, key));
                continue;
            }
            if self.findings.len() >= MAX_FINDINGS {
                return;
            }
            let cause = match path {
                "" => format!("`{key}` is not one of its keys"),
                _ => format!("`{path}` has no key `{key}`"),
            };
            let names = fields.iter().map(|(name, _)| *name);
            let advice = moved(key, fields).or_else(|| {
                let advice = Advice::one_of(key, self.layer.inside_quotes(entry.key_span), names)?;
                // The right key may be there too, and the fix would then repeat it.
                Some(advice.doubted_if(true))
            });
            self.findings.push(self.layer.refusal(entry.key_span, cause).advised(advice));
        }
    }

    fn field(&mut self, node: &Node, shape: &Shape, path: &str) {
        if !matches!(node.content, Content::Null) || matches!(shape, Shape::NotNull(_)) {
            self.value(node, shape, path);
        }
    }

    /// The host checks types and the version in each file, but other bounds only after merging.
    fn is_overridden(&self, path: &str) -> bool {
        let key = path.split('[').next().unwrap_or(path);
        key != "version" && self.stronger.iter().any(|layer| layer.find(key).is_some())
    }
}

fn below(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}

/// Advice for a key that is retired, or that belongs one level further down.
fn moved(key: &str, fields: &[(&str, Shape)]) -> Option<Advice> {
    let successor = RETIRED.iter().find(|(old, _)| *old == key).map(|(_, new)| *new);
    if let Some(successor) = successor.filter(|new| fields.iter().any(|(name, _)| name == new)) {
        return Some(Advice::new(format!("the setting is now in `{successor}`")));
    }
    // A map has every key, so it says nothing about this one.
    let mut owners = fields.iter().filter(|(_, it)| it.get(key).is_some() && it.get("").is_none());
    let (owner, _) = owners.next()?;
    owners.next().is_none().then(|| Advice::new(format!("it belongs in `{owner}`")))
}

fn describe(shape: &Shape) -> String {
    match shape {
        Shape::Anything => "a value".to_owned(),
        Shape::Boolean => "`true` or `false`".to_owned(),
        Shape::Text => "a string".to_owned(),
        Shape::Word => "a string that is not blank".to_owned(),
        Shape::FilePath => "a path".to_owned(),
        Shape::TextOrBoolean => "a string or a boolean".to_owned(),
        Shape::Whole(least, most) if least == most => format!("the number {least}"),
        Shape::Whole(least, UNBOUNDED) => format!("a whole number of at least {least}"),
        Shape::Whole(least, most) => format!("a whole number from {least} to {most}"),
        Shape::Number => "a number".to_owned(),
        Shape::NumberBetween(least, most) => format!("a number from {least} to {most}"),
        Shape::OneOf(choices) => format!("one of `{}`", choices.join("`, `")),
        Shape::List(_) => "a list".to_owned(),
        Shape::Map(_) | Shape::Table(_) => "an object".to_owned(),
        Shape::NotNull(inner) => describe(inner),
    }
}
