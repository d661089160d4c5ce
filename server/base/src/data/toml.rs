//! Reads TOML. A date or a time is a string, as JSON has none.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Number;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Content, Entries, MapEntry, Mistake, Node, Quotes, Style};
use crate::limits::{Limit, MAX_NESTING, MAX_VALUES};
use crate::source::Span;

/// Parses `text`, which starts at the byte `start` of its file.
pub(super) fn parse(text: &str, start: usize) -> Result<Node, Mistake> {
    // The parser builds its whole tree at once.
    if let Some(at) = memchr::memchr3_iter(b',', b'[', b'=', text.as_bytes()).nth(MAX_VALUES) {
        return Err(Mistake::new(Span::empty(start + at), Limit::Values));
    }
    let reader = TomlReader { text, start };
    let table = DeTable::parse(text).map_err(|error| {
        let span = reader.span(error.span().unwrap_or_default());
        Mistake::new(span, format!("this is not valid TOML: {}", error.message()))
    })?;
    reader.value(&Spanned::new(0..text.len(), DeValue::Table(table.into_inner())), 0)
}

struct TomlReader<'a> {
    text: &'a str,
    start: usize,
}

impl TomlReader<'_> {
    fn value(&self, value: &Spanned<DeValue<'_>>, depth: usize) -> Result<Node, Mistake> {
        let span = self.span(value.span());
        let written = &self.text[span.start - self.start..span.end - self.start];
        let content = match value.get_ref() {
            DeValue::Array(_) | DeValue::Table(_) if depth == MAX_NESTING => {
                return Err(Mistake::new(span, Limit::Nesting));
            }
            DeValue::String(text) => {
                let quotes = Quotes::of_toml(written);
                let text = if written.contains('\r') { &quotes.text(written) } else { &**text };
                let scalar = Some((Style::Quoted(quotes), span));
                return Ok(Node { span, content: Content::String(text.into()), scalar });
            }
            DeValue::Boolean(value) => Content::Boolean(*value),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map(|it| Content::Number(it.into()))
                .map_err(|_| Mistake::new(span, "this number is out of range"))?,
            DeValue::Float(number) => (number.as_str().parse().ok().and_then(Number::from_f64))
                .map_or_else(|| Content::String(written.into()), Content::Number),
            DeValue::Datetime(_) => Content::String(written.into()),
            DeValue::Array(items) => {
                let items = items.iter().map(|item| self.value(item, depth + 1));
                Content::List(items.collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => {
                let mut entries = Entries::default();
                for (key, value) in table {
                    let (key_span, value) = (self.span(key.span()), self.value(value, depth + 1)?);
                    entries.insert(key.get_ref().as_ref().into(), MapEntry { key_span, value });
                }
                Content::Map(Arc::new(entries))
            }
        };
        Ok(Node::new(span, content))
    }

    fn span(&self, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end).max(start);
        Span::new(self.start + start, self.start + end)
    }
}
