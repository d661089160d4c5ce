//! Holds `input.default` against `input.schema`.

use std::sync::Arc;

use base::advice::Advice;
use base::data::{Content, Entries, Node};
use base::finding::{Finding, Severity};
use base::limits::MAX_FINDINGS;
use base::rule::Rule;
use base::source::{Source, Span};
use base::types::{Kind, Record, Type};
use template::rules::impossible_comparison::{advice, are_equal, choices};

struct Defaults<'a> {
    source: &'a Arc<Source>,
    findings: Vec<Finding>,
}

/// Warnings only, since Dotprompt itself validates nothing.
pub(super) fn findings(source: &Arc<Source>, default: &Node, input: &Type) -> Vec<Finding> {
    let mut defaults = Defaults { source, findings: Vec::new() };
    if !matches!(default.content, Content::Null) {
        defaults.value(default, input, "input.default");
    }
    defaults.findings
}

impl Defaults<'_> {
    fn value(&mut self, node: &Node, ty: &Type, path: &str) {
        if self.findings.len() >= MAX_FINDINGS {
            return;
        }
        if let (Some(entries), Some(record)) = (node.entries(), ty.as_record()) {
            self.object(entries, record, path);
        } else if let (Some(items), Some(item_type)) = (node.items(), ty.list_item()) {
            for (index, item) in items.iter().enumerate() {
                self.value(item, item_type, &format!("{path}[{index}]"));
            }
        } else if !fits(node, ty) {
            self.mismatch(node, ty, path);
        }
    }

    fn object(&mut self, entries: &Entries, record: &Record, path: &str) {
        for (key, entry) in entries {
            let is_left_out = matches!(entry.value.content, Content::Null)
                && record.fields.get(key).is_some_and(|field| field.optional);
            match record.type_of(key) {
                Some(_) if is_left_out => {}
                Some(ty) => self.value(&entry.value, ty, &format!("{path}.{key}")),
                None if self.findings.len() >= MAX_FINDINGS => return,
                None => {
                    let message = format!("`{path}` has `{key}`, but the schema has no such field");
                    let names = record.fields.keys().map(|name| &**name);
                    let advice = Advice::one_of(key, entry.key_span, names);
                    self.warn(entry.key_span, message, advice.map(|it| it.doubted_if(true)));
                }
            }
        }
    }

    fn mismatch(&mut self, node: &Node, ty: &Type, path: &str) {
        let (message, advice) = match choices(ty) {
            Some(choices) => {
                let value = node.to_json();
                let message = format!("the schema does not allow `{value}` for `{path}`");
                (message, advice(&self.source.at(node.span), &value, &choices))
            }
            None => {
                let (given, wanted) = (node.describe(), ty.with_article());
                let needs_quotes = matches!(ty.kind, Kind::String)
                    && matches!(node.content, Content::Number(_) | Content::Boolean(_));
                let message = format!("`{path}` is {given}, but the schema asks for {wanted}");
                (message, needs_quotes.then(|| Advice::new("put it in quotes")))
            }
        };
        self.warn(node.span, message, advice);
    }

    fn warn(&mut self, span: Span, message: String, advice: Option<Advice>) {
        let finding = Finding::new(Rule::InvalidFrontMatter, self.source.at(span), message);
        self.findings.push(finding.with_severity(Severity::Warning).advised(advice));
    }
}

/// Whether a value has this type, without a look at its fields or items.
fn fits(node: &Node, ty: &Type) -> bool {
    ty.alternatives().iter().any(|alternative| match (&alternative.kind, &node.content) {
        (_, Content::Null) if ty.nullable => true,
        (Kind::Enum(values), _) => values.iter().any(|value| are_equal(value, &node.to_json())),
        (Kind::Integer, Content::Number(number)) => {
            number.as_f64().is_some_and(|it| it.fract() == 0.0)
        }
        (Kind::Unknown, _)
        | (Kind::Null, Content::Null)
        | (Kind::Boolean, Content::Boolean(_))
        | (Kind::Number, Content::Number(_))
        | (Kind::String | Kind::Time, Content::String(_)) => true,
        _ => false,
    })
}
