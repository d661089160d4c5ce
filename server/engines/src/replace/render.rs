//! Runs the steps in turn. A later one also replaces inside the values of earlier ones.

use std::borrow::Cow;

use base::limits::{Limit, MAX_OUTPUT_BYTES};
use base::source::{Edit, Span};
use serde_json::Value;
use template::options::{Insertion, Replacement};
use template::output::{Region, RegionKind, RenderError, Rendered};
use template::parse::Template;

use super::scan::matches;
use super::{Fate, Placeholder};

pub(super) fn render(
    steps: &[Replacement],
    template: &Template,
    data: &Value,
) -> Result<Rendered, RenderError> {
    let source = &template.source;
    let filled = template.tree::<Vec<Placeholder>>().iter().filter(|it| it.fate == Fate::Filled);
    let region = |it: &Placeholder| Region {
        kind: RegionKind::Value,
        origin: source.at(it.span),
        output: it.span,
    };
    let regions = filled.clone().map(region).collect();
    let mut out = Rendered { bytes: source.text().into(), regions, ..Rendered::default() };
    for step in steps {
        let (text, mut edits, mut size) = (out.text().into_owned(), Vec::new(), out.bytes.len());
        for found in matches(step, &text).take(if step.is_first_only { 1 } else { usize::MAX }) {
            let name = &text[found.name.range()];
            let fail = |message: String| {
                let own = filled.clone().find(|it| it.name.text == name);
                RenderError::new(source.at(own.map_or(Span::default(), |it| it.span)), message)
            };
            let Some(value) = find(data, name) else {
                if step.is_strict {
                    return Err(fail(format!("the data has no `{name}`")));
                }
                continue;
            };
            let value = match (print(value, step.insertion), step.insertion) {
                (value, Insertion::JavaScriptPatterns) => expand(&value, &text, found.span),
                (value, _) => value.into_owned(),
            };
            size += value.len();
            if size > MAX_OUTPUT_BYTES {
                return Err(fail(Limit::Output.to_string()));
            }
            edits.push(Edit { span: found.span, text: value });
        }
        out.replace(&edits);
    }
    Ok(out)
}

fn find<'v>(data: &'v Value, name: &str) -> Option<&'v Value> {
    data.get(name).or_else(|| data.pointer(&format!("/{}", name.replace('.', "/"))))
}

fn print(value: &Value, insertion: Insertion) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        _ if insertion == Insertion::Text => value.to_string().into(),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string().into(),
        Value::Array(items) => {
            let item = |it| if Value::is_null(it) { "".into() } else { print(it, insertion) };
            Vec::from_iter(items.iter().map(item)).join(",").into()
        }
        Value::Object(_) => "[object Object]".into(),
        Value::Null | Value::Bool(_) => value.to_string().into(),
    }
}

/// What JavaScript makes of a `value` that replaces the match at `found` in `text`.
fn expand(value: &str, text: &str, found: Span) -> String {
    let (mut expanded, mut rest) = (String::new(), value);
    while let Some((before, after)) =
        rest.split_once('$').filter(|_| expanded.len() <= MAX_OUTPUT_BYTES)
    {
        let (meaning, length) = match after.as_bytes().first() {
            Some(b'$') => ("$", 1),
            Some(b'&') => (&text[found.range()], 1),
            Some(b'`') => (&text[..found.start], 1),
            Some(b'\'') => (&text[found.end..], 1),
            _ => ("$", 0),
        };
        expanded.extend([before, meaning]);
        rest = &after[length..];
    }
    expanded + rest
}
