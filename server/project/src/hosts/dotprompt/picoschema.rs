//! Turns Picoschema into JSON Schema, in which each property keeps the place of its field.

use std::sync::Arc;

use base::advice::Advice;
use base::data::{Content, Entries, MapEntry, Node};
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::{Source, Span};
use template::parse::Name;

use super::settings::is_truthy;

pub(super) const SCALARS: &[&str] = &["string", "integer", "number", "boolean", "null", "any"];
const WILDCARD: &str = "(*)";

pub(super) struct Converted {
    /// It allows any value where a mistake or a name stands.
    pub(super) schema: Node,
    /// The schemas that the program must register.
    pub(super) names: Vec<Name>,
    pub(super) findings: Vec<Finding>,
}

pub(super) fn convert(source: &Arc<Source>, written: &Node) -> Converted {
    let mut converter = Converter { source, names: Vec::new(), findings: Vec::new() };
    let schema = converter.top(written);
    Converted { schema, names: converter.names, findings: converter.findings }
}

struct Converter<'a> {
    source: &'a Arc<Source>,
    names: Vec<Name>,
    findings: Vec<Finding>,
}

/// The keywords of a schema that is being built.
type Keywords = Vec<(&'static str, Node)>;

impl Converter<'_> {
    fn top(&mut self, written: &Node) -> Node {
        let ty = written.get("type").and_then(Node::as_str).unwrap_or_default();
        if SCALARS.contains(&ty) {
            self.warn_of_type_field(written, ty);
            return written.clone();
        }
        let is_object = |node: &Node| {
            matches!(node.content, Content::Map(_) | Content::List(_) | Content::Null)
        };
        if matches!(ty, "object" | "array") || written.get("properties").is_some_and(is_object) {
            return written.clone();
        }
        let keywords = if is_truthy(written) { self.value(written) } else { Keywords::new() };
        schema(written.span, keywords)
    }

    fn warn_of_type_field(&mut self, written: &Node, ty: &str) {
        let Some(entries) = written.entries() else { return };
        if entries.iter().any(|(key, entry)| key != "type" && looks_like_field(key, entry)) {
            let message = format!(
                "a field named `type` makes this the JSON Schema of one {ty}, and the other fields are lost"
            );
            let advice = Advice::new(format!("give it a description: `type: {ty}, the kind`"));
            let finding = self.error(entries["type"].key_span, message).advised(advice);
            self.findings.push(finding.with_severity(Severity::Warning));
        }
    }

    fn value(&mut self, written: &Node) -> Keywords {
        match &written.content {
            Content::String(text) => self.scalar(text, written.span),
            Content::Map(fields) => self.object(fields),
            Content::Null => self.object(&Entries::default()),
            // The package takes a list for an object with numbers as keys, which nobody means.
            Content::List(items) => {
                let names = self.names.len();
                for item in items.iter() {
                    self.value(item);
                }
                if self.names[names..].iter().any(|it| it.text.starts_with(char::is_lowercase)) {
                    self.names.truncate(names);
                    let advice = Advice::new("for a choice of values, write `name(enum):`");
                    self.findings
                        .push(self.error(written.span, "a list is no type").advised(advice));
                }
                Keywords::new()
            }
            Content::Boolean(_) | Content::Number(_) => {
                let message = format!("a type belongs here, not {}", written.describe());
                self.findings.push(self.error(written.span, message));
                Keywords::new()
            }
        }
    }

    fn scalar(&mut self, text: &str, span: Span) -> Keywords {
        let (ty, description) = described(text);
        let mut keywords = Keywords::new();
        if !SCALARS.contains(&ty) {
            self.names.push(Name { text: ty.into(), span: self.place_of(ty, span) });
        } else if ty != "any" {
            keywords.push(("type", string(ty)));
        }
        keywords.extend(description.map(|text| ("description", string(text))));
        keywords
    }

    fn object(&mut self, fields: &Entries) -> Keywords {
        let (mut properties, mut required) = (Entries::default(), Vec::new());
        let mut others = plain(Content::Boolean(false));
        for (key, entry) in fields {
            if &**key == WILDCARD {
                others = schema(entry.key_span, self.value(&entry.value));
                continue;
            }
            let mut parts = key.split('(');
            let (head, wrapper) = (parts.next().unwrap_or_default(), parts.next());
            let name = head.strip_suffix('?').unwrap_or(head);
            let is_optional = name != head;
            let mut keywords = match wrapper.filter(|it| !it.is_empty()) {
                Some(wrapper) => self.wrapped(wrapper, entry, is_optional),
                None => self.value(&entry.value),
            };
            if is_optional {
                allow_null(&mut keywords);
            } else {
                required.push(string(name));
            }
            let key_span = self.place_of(name, entry.key_span);
            properties.insert(
                name.into(),
                MapEntry { key_span, value: schema(entry.key_span, keywords) },
            );
        }
        let mut keywords = vec![
            ("type", string("object")),
            ("properties", plain(Content::Map(Arc::new(properties)))),
        ];
        keywords.extend(
            (!required.is_empty()).then(|| ("required", plain(Content::List(required.into())))),
        );
        keywords.push(("additionalProperties", others));
        keywords
    }

    /// `wrapper` is what follows the opening parenthesis. Its last character is taken to close it.
    fn wrapped(&mut self, wrapper: &str, entry: &MapEntry, is_optional: bool) -> Keywords {
        let inside = &wrapper[..wrapper.floor_char_boundary(wrapper.len() - 1)];
        let (kind, description) = described(inside);
        let MapEntry { key_span, value } = entry;
        let mut keywords = match (kind, &value.content) {
            ("array", _) => {
                let items = schema(value.span, self.value(value));
                vec![("type", string("array")), ("items", items)]
            }
            ("object", _) => self.value(value),
            ("enum", Content::List(_)) => vec![("enum", value.clone())],
            ("enum", _) => {
                let finding = self.error(*key_span, "the values of an `enum` must be a list");
                // The package only trips over it when it adds null to the values.
                let severity = if is_optional { Severity::Error } else { Severity::Warning };
                self.findings.push(finding.with_severity(severity));
                Keywords::new()
            }
            _ => {
                let message = match kind {
                    _ if wrapper.ends_with(")?") => {
                        "the `?` goes before the parentheses".to_owned()
                    }
                    _ => {
                        format!("only `array`, `object` and `enum` go in parentheses, not `{kind}`")
                    }
                };
                let advice = (SCALARS.contains(&kind))
                    .then(|| Advice::new(format!("write `name: {kind}, a description`")));
                self.findings.push(self.error(*key_span, message).advised(advice));
                Keywords::new()
            }
        };
        keywords.extend(description.map(|text| ("description", string(text))));
        keywords
    }

    /// Where `part` is written in a YAML scalar, or else the whole scalar.
    fn place_of(&self, part: &str, scalar: Span) -> Span {
        let at = self.source.text()[scalar.range()].find(part).map(|at| scalar.start + at);
        at.map_or(scalar, |at| Span::new(at, at + part.len()))
    }

    fn error(&self, span: Span, message: impl std::fmt::Display) -> Finding {
        Finding::new(Rule::InvalidFrontMatter, self.source.at(span), message)
    }
}

/// Whether an entry is written as only a field of Picoschema would be.
pub(super) fn looks_like_field(key: &str, entry: &MapEntry) -> bool {
    key.contains(['(', '?'])
        || entry.value.as_str().is_some_and(|it| SCALARS.contains(&described(it).0))
}

fn allow_null(keywords: &mut Keywords) {
    let is_null = |node: &Node| matches!(node.content, Content::Null);
    for (keyword, value) in keywords {
        value.content = Content::List(match (*keyword, value.items()) {
            ("type", _) => [value.clone(), string("null")].into(),
            ("enum", Some(values)) if !values.iter().any(is_null) => {
                values.iter().cloned().chain([plain(Content::Null)]).collect()
            }
            _ => continue,
        });
    }
}

/// Splits `string, some words`.
fn described(text: &str) -> (&str, Option<&str>) {
    let Some((ty, words)) = text.split_once(',') else { return (text, None) };
    (ty, Some(words.trim_start_matches(' ')).filter(|it| !it.is_empty()))
}

fn string(text: &str) -> Node {
    plain(Content::String(text.into()))
}

/// The value of a keyword that holds no schema, so that its place does not matter.
fn plain(content: Content) -> Node {
    Node::new(Span::default(), content)
}

/// The loader tells schemas apart by their spans.
fn schema(span: Span, keywords: Keywords) -> Node {
    let entry =
        |(keyword, value): (&str, Node)| (keyword.into(), MapEntry { key_span: span, value });
    Node::new(span, Content::Map(Arc::new(keywords.into_iter().map(entry).collect())))
}
