//! JSON, YAML and TOML as one tree that knows where each key and value is written.

mod json;
mod outline;
mod quoted;
#[cfg(test)]
mod tests;
mod toml;
mod yaml;
mod yaml_scalar;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use ecow::{EcoString, eco_format};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde_json::Value;

pub use self::outline::outline;
use self::quoted::Quotes;
use crate::finding::Finding;
use crate::rule::Rule;
use crate::source::{Decoded, Source, Span, without_bom};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Toml,
    Yaml,
}

impl Format {
    /// The format that the file's extension names.
    pub fn of(path: &Path) -> Option<Format> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "json" | "jsonc" => Some(Format::Json),
            "toml" => Some(Format::Toml),
            "yaml" | "yml" => Some(Format::Yaml),
            _ => None,
        }
    }
}

/// Reads YAML or TOML if the file's extension says so, and else JSON with comments and trailing commas.
pub fn parse(source: &Arc<Source>) -> Result<Node, Finding> {
    match Format::of(source.path()) {
        Some(Format::Yaml) => parse_with(source, yaml::parse),
        Some(Format::Toml) => parse_with(source, toml::parse),
        Some(Format::Json) | None => parse_with(source, json::parse),
    }
}

/// Reads JSON and nothing more, but for a BOM.
pub fn parse_strict_json(source: &Arc<Source>) -> Result<Node, Finding> {
    parse_with(source, json::parse_strict)
}

/// Reads JSON that may also have bare keys, single quotes and missing commas.
pub fn parse_loose_json(source: &Arc<Source>) -> Result<Node, Finding> {
    parse_with(source, json::parse_loose)
}

/// Reads the YAML at `span`, as the npm package `yaml` does.
pub fn parse_front_matter(source: &Arc<Source>, span: Span) -> Result<Node, Finding> {
    yaml::parse_as(yaml::Dialect::Npm, &source.text()[span.range()], span.start)
        .map_err(|mistake| mistake.in_source(source))
}

fn parse_with(
    source: &Arc<Source>,
    parse: fn(&str, usize) -> Result<Node, Mistake>,
) -> Result<Node, Finding> {
    let text = source.text();
    let body = without_bom(text);
    parse(body, text.len() - body.len()).map_err(|mistake| mistake.in_source(source))
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub content: Content,
    /// How and where a string is written. For a YAML alias, that is at its anchor.
    scalar: Option<(Style, Span)>,
}

#[derive(Clone, Copy, Debug)]
enum Style {
    Quoted(Quotes),
    Yaml(yaml_scalar::Style),
}

#[derive(Clone, Debug)]
pub enum Content {
    Null,
    Boolean(bool),
    Number(serde_json::Number),
    String(EcoString),
    List(Arc<[Node]>),
    /// In the order of the text. Of two equal keys, the last gives the value.
    Map(Arc<Entries>),
}

pub type Entries = IndexMap<EcoString, MapEntry, FxBuildHasher>;

#[derive(Clone, Debug)]
pub struct MapEntry {
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    pub fn new(span: Span, content: Content) -> Node {
        Node { span, content, scalar: None }
    }

    /// The text of a string, with the place of each character in `file`.
    pub fn decode(&self, file: &Arc<Source>) -> Option<Decoded> {
        let (text, (style, written)) = (self.as_str()?, self.scalar?);
        Some(match style {
            Style::Quoted(quotes) => quotes.decode(&file.at(written)),
            Style::Yaml(style) => yaml_scalar::decode(&file.at(written), style, text),
        })
    }

    /// Every string in this value, with the keys that lead to it. A list's keys are `0`, `1` and so on.
    pub fn strings(&self) -> Vec<(Vec<EcoString>, &Node)> {
        let mut found = Vec::new();
        self.gather_strings(&mut Vec::new(), &mut found);
        found
    }

    fn gather_strings<'a>(
        &'a self,
        path: &mut Vec<EcoString>,
        found: &mut Vec<(Vec<EcoString>, &'a Node)>,
    ) {
        // A date in TOML is no string there.
        if self.as_str().is_some() && self.scalar.is_some() {
            found.push((path.clone(), self));
        }
        let items = self.items().unwrap_or_default().iter().enumerate();
        let entries = self.entries().into_iter().flatten();
        let children = (items.map(|(index, item)| (eco_format!("{index}"), item)))
            .chain(entries.map(|(key, entry)| (key.clone(), &entry.value)));
        for (key, child) in children {
            path.push(key);
            child.gather_strings(path, found);
            path.pop();
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        // A schema is asked for dozens of keywords, and has so few that hashing would cost more.
        const FEW: usize = 8;
        let entry = match self.entries()? {
            few if few.len() <= FEW => few.iter().find(|(name, _)| *name == key)?.1,
            many => many.get(key)?,
        };
        Some(&entry.value)
    }

    pub fn entries(&self) -> Option<&Entries> {
        match &self.content {
            Content::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<&[Node]> {
        match &self.content {
            Content::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.content {
            Content::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.content {
            Content::Boolean(value) => Some(value),
            _ => None,
        }
    }

    /// What kind of value this is, for a message.
    pub fn describe(&self) -> &'static str {
        match self.content {
            Content::Null => "null",
            Content::Boolean(_) => "a boolean",
            Content::Number(_) => "a number",
            Content::String(_) => "a string",
            Content::List(_) => "a list",
            Content::Map(_) => "an object",
        }
    }

    pub fn to_json(&self) -> Value {
        match &self.content {
            Content::Null => Value::Null,
            Content::Boolean(value) => Value::Bool(*value),
            Content::Number(number) => Value::Number(number.clone()),
            Content::String(text) => Value::from(&**text),
            Content::List(items) => items.iter().map(Node::to_json).collect(),
            Content::Map(entries) => {
                entries.iter().map(|(key, entry)| (&**key, entry.value.to_json())).collect()
            }
        }
    }
}

struct Mistake {
    span: Span,
    text: String,
}

impl Mistake {
    fn new(span: Span, text: impl fmt::Display) -> Mistake {
        Mistake { span, text: text.to_string() }
    }

    fn in_source(self, source: &Arc<Source>) -> Finding {
        Finding::new(Rule::InvalidConfig, source.at(self.span), self.text)
    }
}
