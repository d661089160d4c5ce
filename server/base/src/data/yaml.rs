//! Reads one YAML 1.2 document, with aliases and `<<` merges.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use saphyr::Scalar;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag};
use serde_json::Number;

use super::yaml_scalar::{Kind, Style};
use super::{Content, Entries, MapEntry, Mistake, Node};
use crate::limits::{Limit, MAX_FILE_BYTES, MAX_NESTING, MAX_VALUES};
use crate::source::Span;

/// What a value counts for besides its text, so that aliases of empty values add up too.
const BYTES_PER_VALUE: usize = 16;

/// Parses `text`, which starts at the byte `start` of its file. An empty document is null.
pub(super) fn parse(text: &str, start: usize) -> Result<Node, Mistake> {
    parse_as(Dialect::Lenient, text, start)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Lenient,
    /// The npm package `yaml` refuses a repeated key, makes text of any key, and has no merges.
    Npm,
}

pub(super) fn parse_as(dialect: Dialect, text: &str, start: usize) -> Result<Node, Mistake> {
    // The parser takes in all of a `[…]` before it gives the first item.
    if let Some(at) = memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).nth(MAX_VALUES) {
        return Err(Mistake::new(Span::empty(start + at), Limit::Values));
    }
    let mut reader = YamlReader {
        dialect,
        parser: Parser::new_from_str(text),
        text,
        start,
        cursor: (0, 0),
        anchors: HashMap::new(),
        aliased_bytes: 0,
        values: 0,
        is_in_flow: false,
    };
    let mut document = None;
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => break,
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, span) if document.is_none() => {
                document = Some(reader.value(event, span, 0)?.node);
            }
            (Event::Scalar(text, ScalarStyle::Plain, ..), _) if text.is_empty() => {}
            (_, span) => {
                return Err(Mistake::new(span, "a second YAML document starts here; keep one"));
            }
        }
    }
    Ok(document.unwrap_or(Node::new(Span::empty(start), Content::Null)))
}

struct YamlReader<'a> {
    dialect: Dialect,
    parser: Parser<'a, StrInput<'a>>,
    text: &'a str,
    start: usize,
    /// The last place that was asked for, in characters and in bytes.
    cursor: (usize, usize),
    anchors: HashMap<usize, Measured>,
    aliased_bytes: usize,
    values: usize,
    /// The reader is inside `[…]` or `{…}`.
    is_in_flow: bool,
}

/// A node, with the size that it has once its aliases are written out.
#[derive(Clone)]
struct Measured {
    node: Node,
    bytes: usize,
    height: usize,
}

impl<'a> YamlReader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Mistake> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                let start = self.offset(span.start);
                let end = self.offset(span.end).max(start);
                let length = token_length(&event, &self.text[start - self.start..end - self.start]);
                Ok((event, Span::new(start, start + length)))
            }
            Some(Err(error)) => {
                let message = match error.info() {
                    "recursion limit exceeded" => Limit::Nesting.to_string(),
                    cause => format!("this is not valid YAML: {cause}"),
                };
                Err(Mistake::new(Span::empty(self.offset(*error.marker())), message))
            }
            None => Ok((Event::StreamEnd, Span::empty(self.start + self.text.len()))),
        }
    }

    /// The parser counts characters. Its places come nearly in order, so each is a short walk.
    fn offset(&mut self, marker: Marker) -> usize {
        let (characters, bytes) = &mut self.cursor;
        for passed in self.text[*bytes..].chars().take(marker.index().saturating_sub(*characters)) {
            *characters += 1;
            *bytes += passed.len_utf8();
        }
        for passed in
            self.text[..*bytes].chars().rev().take(characters.saturating_sub(marker.index()))
        {
            *characters -= 1;
            *bytes -= passed.len_utf8();
        }
        self.start + *bytes
    }

    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Measured, Mistake> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(Mistake::new(span, Limit::Values));
        }
        let (anchor, measured) = match event {
            Event::Alias(anchor) => return self.alias(anchor, span, depth),
            Event::Scalar(text, style, anchor, tag) => {
                let bytes = BYTES_PER_VALUE + text.len();
                let is_in_flow = self.is_in_flow;
                let tag = tag.filter(|tag| self.dialect == Dialect::Lenient || tag.suffix == "str");
                let content = scalar(text, style, tag.as_ref())
                    .ok_or_else(|| Mistake::new(span, "this value does not fit its tag"))?;
                let scalar =
                    Some((super::Style::Yaml(Style { kind: kind_of(style), is_in_flow }), span));
                (anchor, Measured { node: Node { span, content, scalar }, bytes, height: 0 })
            }
            Event::SequenceStart(anchor, _) => {
                (anchor, self.collection(span, depth, |items| Ok(Content::List(items.into())))?)
            }
            Event::MappingStart(anchor, _) if self.dialect == Dialect::Npm => {
                (anchor, self.collection(span, depth, map_of_unique_keys)?)
            }
            Event::MappingStart(anchor, _) => (anchor, self.collection(span, depth, map)?),
            _ => return Err(Mistake::new(span, "this is not valid YAML: a value is missing")),
        };
        // The parser numbers anchors from 1.
        if anchor > 0 {
            self.anchors.insert(anchor, measured.clone());
        }
        Ok(measured)
    }

    fn collection(
        &mut self,
        mut span: Span,
        depth: usize,
        build: fn(Vec<Node>) -> Result<Content, Mistake>,
    ) -> Result<Measured, Mistake> {
        if depth == MAX_NESTING {
            return Err(Mistake::new(span, Limit::Nesting));
        }
        let (mut children, mut bytes, mut height) = (Vec::new(), BYTES_PER_VALUE, 1);
        let was_in_flow = self.is_in_flow;
        self.is_in_flow |= self.text[span.start - self.start..].starts_with(['[', '{']);
        loop {
            let (event, place) = self.next()?;
            if matches!(event, Event::SequenceEnd | Event::MappingEnd) {
                // The end of a block has no text, and is reported at whatever follows the block.
                span.end = if place.is_empty() { span.end } else { span.end.max(place.end) };
                self.is_in_flow = was_in_flow;
                let node = Node::new(span, build(children)?);
                return Ok(Measured { node, bytes, height });
            }
            let child = self.value(event, place, depth + 1)?;
            span.end = span.end.max(child.node.span.end);
            bytes += child.bytes;
            height = height.max(child.height + 1);
            children.push(child.node);
        }
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Measured, Mistake> {
        let Some(mut target) = self.anchors.get(&anchor).cloned() else {
            return Err(Mistake::new(span, "this alias is inside the value that it names"));
        };
        self.aliased_bytes += target.bytes;
        if self.aliased_bytes > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(Mistake::new(
                span,
                format!("aliases expand past the limit of {limit} MiB"),
            ));
        }
        if depth + target.height > MAX_NESTING {
            return Err(Mistake::new(span, Limit::Nesting));
        }
        target.node.span = span;
        Ok(target)
    }
}

/// The length of an event's text, without the comment that the parser counts in after a closer.
fn token_length(event: &Event<'_>, text: &str) -> usize {
    let (quote, escape) = match event {
        Event::SequenceEnd | Event::MappingEnd => return usize::from(text.starts_with([']', '}'])),
        Event::Scalar(_, ScalarStyle::SingleQuoted, ..) => (b'\'', b'\''),
        Event::Scalar(_, ScalarStyle::DoubleQuoted, ..) => (b'"', b'\\'),
        _ => return text.len(),
    };
    let mut rest = text.as_bytes().get(1..).unwrap_or_default();
    loop {
        rest = match rest {
            [a, b, tail @ ..] if *a == escape && (*b == quote || *b == escape) => tail,
            [a, tail @ ..] if *a == quote => return text.len() - tail.len(),
            [_, tail @ ..] => tail,
            [] => return text.len(),
        };
    }
}

fn kind_of(style: ScalarStyle) -> Kind {
    match style {
        ScalarStyle::Plain => Kind::Plain,
        ScalarStyle::SingleQuoted => Kind::SingleQuoted,
        ScalarStyle::DoubleQuoted => Kind::DoubleQuoted,
        ScalarStyle::Literal => Kind::Literal,
        ScalarStyle::Folded => Kind::Folded,
    }
}

fn scalar<'a>(
    text: Cow<'a, str>,
    style: ScalarStyle,
    tag: Option<&Cow<'a, Tag>>,
) -> Option<Content> {
    let as_text = || Content::String(text.as_ref().into());
    Some(match Scalar::parse_from_cow_and_metadata(text.clone(), style, tag)? {
        Scalar::Null => Content::Null,
        Scalar::Boolean(value) => Content::Boolean(value),
        Scalar::Integer(value) => Content::Number(value.into()),
        // The text keeps the digits of an integer past `i64`. JSON has no `.inf` or `.nan`.
        Scalar::FloatingPoint(value) => {
            let number = text.parse().ok().or_else(|| Number::from_f64(value.into_inner()));
            number.map_or_else(as_text, Content::Number)
        }
        Scalar::String(_) => as_text(),
    })
}

fn map_of_unique_keys(children: Vec<Node>) -> Result<Content, Mistake> {
    let mut entries = Entries::with_capacity_and_hasher(children.len() / 2, Default::default());
    for [key, value] in children.as_chunks().0 {
        let name = match &key.content {
            Content::String(name) => name.clone(),
            // Its text would double its escapes at each level of nesting, and nothing reads it.
            Content::List(_) | Content::Map(_) => format!("{:?}", key.span).into(),
            _ => key.to_json().to_string().into(),
        };
        let entry = MapEntry { key_span: key.span, value: value.clone() };
        if entries.insert(name.clone(), entry).is_some() {
            let message = format!("this is not valid YAML: the key `{name}` is repeated");
            return Err(Mistake::new(key.span, message));
        }
    }
    Ok(Content::Map(Arc::new(entries)))
}

/// Pairs up keys and values.
fn map(children: Vec<Node>) -> Result<Content, Mistake> {
    let mut entries = Entries::with_capacity_and_hasher(children.len() / 2, Default::default());
    for [key, value] in children.as_chunks().0 {
        let name = match &key.content {
            Content::String(name) => name.clone(),
            Content::List(_) | Content::Map(_) => {
                let message = format!("a key cannot be {}; put the text in quotes", key.describe());
                return Err(Mistake::new(key.span, message));
            }
            _ => key.to_json().to_string().into(),
        };
        if &*name != "<<" {
            entries.insert(name, MapEntry { key_span: key.span, value: value.clone() });
            continue;
        }
        for merged in value.items().unwrap_or(std::slice::from_ref(value)) {
            let inherited = merged.entries().ok_or_else(|| {
                Mistake::new(merged.span, format!("`<<` cannot merge {}", merged.describe()))
            })?;
            for (name, entry) in inherited {
                entries.entry(name.clone()).or_insert_with(|| entry.clone());
            }
        }
    }
    Ok(Content::Map(Arc::new(entries)))
}
