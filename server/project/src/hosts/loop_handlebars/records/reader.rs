//! Reads one record as Loop's API would.

use std::path::Path;
use std::sync::Arc;

use base::advice::Advice;
use base::data::{self, Content, Entries, Node};
use base::finding::Finding;
use base::rule::Rule;
use base::source::{Location, Source, Span};
use db::Snapshot;
use serde_json::Value;

use super::conditions::Conditions;
use super::fields::{self, CONDITIONS, Field, ISSUE_TYPES, RECORD, Shape};
use super::ranking::Record;

pub(super) struct Reading {
    pub(super) record: Record,
    /// Where the slug is, if the API accepts it.
    pub(super) slug_at: Option<Location>,
    pub(super) findings: Vec<Finding>,
}

const DEFAULT_SPECIFICITY: u8 = 10;

impl Reading {
    pub(super) fn of(snapshot: &Snapshot, path: &Path) -> Arc<Reading> {
        snapshot.remember(path, |snapshot, path| match parse(snapshot, path) {
            Ok((source, root)) => RecordReader { source, findings: Vec::new() }.read(&root),
            Err(finding) => {
                Reading { record: Record::default(), slug_at: None, findings: vec![finding] }
            }
        })
    }
}

pub(super) fn parse(snapshot: &Snapshot, path: &Path) -> Result<(Arc<Source>, Node), Finding> {
    let source = snapshot.source(path)?;
    let root = data::parse_strict_json(&source);
    Ok((source, root.map_err(|finding| Finding { rule: Rule::InvalidRecord, ..finding })?))
}

struct RecordReader {
    source: Arc<Source>,
    findings: Vec<Finding>,
}

impl RecordReader {
    fn read(mut self, root: &Node) -> Reading {
        let mut accepted = Value::Null;
        match root.entries() {
            Some(entries) => {
                accepted = self.object(entries, RECORD);
                self.require(root, entries);
            }
            None => {
                let message = format!("a record must be an object, not {}", root.describe());
                self.refuse(root.span, message, None);
            }
        }
        let slug = root.get("slug").filter(|_| accepted["slug"].is_string());
        let slug_at = slug.map(|slug| self.source.at(slug.span));
        Reading { record: record(&accepted), slug_at, findings: self.findings }
    }

    fn require(&mut self, root: &Node, entries: &Entries) {
        for name in ["slug", "name"].into_iter().filter(|name| !entries.contains_key(*name)) {
            let brace = Span::new(root.span.start, root.span.start + 1);
            self.refuse(brace, format!("Loop refuses a record without a `{name}`"), None);
        }
    }

    /// The entries that the API accepts.
    fn object(&mut self, entries: &Entries, known: &'static [Field]) -> Value {
        let mut accepted = serde_json::Map::new();
        for (key, entry) in entries {
            match fields::find(known, key) {
                Some(field) => {
                    let value = self.value(field, &entry.value);
                    accepted.extend(value.map(|value| (key.to_string(), value)));
                }
                None => self.unknown_key(key, entry.key_span, known, entries),
            }
        }
        Value::Object(accepted)
    }

    fn unknown_key(&mut self, key: &str, span: Span, known: &'static [Field], entries: &Entries) {
        let names = known.iter().map(|field| field.name);
        // A fix must not overwrite a key that is there.
        let is_taken = base::suggest::nearest(key, names.clone())
            .is_some_and(|near| entries.contains_key(near.name));
        let advice = Advice::one_of(key, inside_quotes(span), names);
        let advice = advice.map(|advice| advice.doubted_if(is_taken));
        if fields::find(known, "slug").is_none() {
            return self.refuse(
                span,
                format!("Loop refuses the unknown condition `{key}`"),
                advice,
            );
        }
        let misplaced =
            fields::find(CONDITIONS, key).map(|_| Advice::new("move it into `conditions`"));
        let message = format!("Loop drops the unknown key `{key}` without an error");
        let finding = Finding::new(Rule::IgnoredKey, self.source.at(span), message);
        self.findings.push(finding.advised(misplaced.or(advice)));
    }

    fn value(&mut self, field: &Field, node: &Node) -> Option<Value> {
        if let (Shape::Conditions, Some(entries)) = (field.shape, node.entries()) {
            return Some(self.object(entries, CONDITIONS));
        }
        let value = node.to_json();
        if !fits(field.shape, &value) {
            let advice = match (field.shape, &node.content) {
                (Shape::Slug | Shape::Name, _) => None,
                (_, Content::Null) => Some(Advice::new("Loop refuses null, so leave the key out")),
                (Shape::IssueType, _) => {
                    let written = node.as_str().unwrap_or_default();
                    Advice::one_of(written, inside_quotes(node.span), ISSUE_TYPES.into_iter())
                }
                _ => None,
            };
            let message = format!("`{}` must be {}", field.name, field.shape.description());
            self.refuse(node.span, message, advice);
            return None;
        }
        let mut texts = node.items().into_iter().flatten().chain([node]);
        if let Some(text) = texts.find(|it| it.as_str().is_some_and(|text| text.contains('\0'))) {
            self.refuse(text.span, "Loop cannot store a NUL character".to_owned(), None);
            return None;
        }
        Some(value)
    }

    fn refuse(&mut self, span: Span, message: String, advice: Option<Advice>) {
        let finding = Finding::new(Rule::InvalidRecord, self.source.at(span), message);
        self.findings.push(finding.advised(advice));
    }
}

fn fits(shape: Shape, value: &Value) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    let (text, number) = (value.as_str(), value.as_f64());
    match shape {
        Shape::Slug => text.is_some_and(|it| it.len() <= 200 && it.split('-').all(is_word)),
        // The API counts as JavaScript does.
        Shape::Name => text.is_some_and(|it| (1..=500).contains(&it.encode_utf16().count())),
        Shape::Text | Shape::SignalSource => value.is_string(),
        Shape::Conditions => value.is_object(),
        Shape::Specificity => {
            number.is_some_and(|it| it.fract() == 0.0 && (0.0..=100.0).contains(&it))
        }
        Shape::IssueType => text.is_some_and(|it| ISSUE_TYPES.contains(&it)),
        Shape::Labels => value.as_array().is_some_and(|it| it.iter().all(Value::is_string)),
        Shape::Flag => value.is_boolean(),
        Shape::Confidence => number.is_some_and(|it| (0.0..=1.0).contains(&it)),
    }
}

fn record(accepted: &Value) -> Record {
    let text = |value: &Value| value.as_str().map(String::from);
    let conditions = &accepted["conditions"];
    Record {
        slug: text(&accepted["slug"]).unwrap_or_default(),
        conditions: Conditions {
            issue_type: text(&conditions["type"]),
            signal_source: text(&conditions["signalSource"]),
            labels: conditions["labels"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(text)
                .collect(),
            project: text(&conditions["projectId"]),
            has_failed_sessions: conditions["hasFailedSessions"].as_bool(),
            confidence: conditions["hypothesisConfidence"].as_f64(),
        },
        specificity: accepted["specificity"].as_f64().map_or(DEFAULT_SPECIFICITY, |it| it as u8),
        project: text(&accepted["projectId"]),
    }
}

fn inside_quotes(span: Span) -> Span {
    Span::new(span.start + 1, (span.end - 1).max(span.start + 1))
}
