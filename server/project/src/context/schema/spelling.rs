//! Finds misspelled keywords. JSON Schema ignores a keyword that it does not know, and tools add
//! their own, so only a near miss whose value suits the real keyword counts.

use base::advice::Advice;
use base::data::{Content, Node};
use base::finding::{Finding, Fix, Severity};
use base::rule::Rule;
use base::source::{Location, Span};
use base::suggest::fold;

use super::kinds::Kinds;

/// Whether a value suits a keyword.
type Suits = fn(&Node) -> bool;

/// The keywords that decide a type.
const STRUCTURAL: &[(&str, Suits)] = &[
    ("type", names_types),
    ("properties $defs definitions patternProperties dependentSchemas", is_map_of_schemas),
    ("additionalProperties unevaluatedProperties propertyNames additionalItems", is_schema),
    ("items", |value| value.entries().is_some() || is_list_of_schemas(value)),
    ("prefixItems allOf anyOf oneOf", is_list_of_schemas),
    ("required", |value| is_list_of(value, |name| name.as_str().is_some())),
    ("enum", |value| value.items().is_some()),
    ("const", |value| value.entries().is_none()),
    ("$ref", |value| value.as_str().is_some_and(|it| it.contains('#') || it.ends_with(".json"))),
    ("nullable", |value| value.as_bool().is_some()),
    ("discriminator", |value| value.entries().is_some()),
];

/// The keywords that a template's check does without.
const DESCRIPTIVE: &[(&str, Suits)] = &[
    ("title description format pattern $schema $comment", |value| value.as_str().is_some()),
    ("default example examples", |_| true),
    ("deprecated readOnly writeOnly uniqueItems", |value| value.as_bool().is_some()),
    (
        "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength \
         minItems maxItems minProperties maxProperties minContains maxContains",
        |value| matches!(value.content, Content::Number(_)),
    ),
];

/// The other keywords of JSON Schema and OpenAPI.
const OTHERS: &str = "$id id $anchor $dynamicAnchor $dynamicRef $recursiveAnchor $recursiveRef \
    $vocabulary if then else not contains dependencies dependentRequired unevaluatedItems \
    contentEncoding contentMediaType contentSchema externalDocs xml";

/// Words that are near a keyword by chance.
const LOOKALIKES: &str = "cost noneOf";

pub(super) fn is_keyword(key: &str) -> bool {
    keywords().any(|(keyword, ..)| keyword == key) || OTHERS.split(' ').any(|other| other == key)
}

/// Whether the key is marked as that of a tool.
pub(super) fn is_extension(key: &str) -> bool {
    key.starts_with("x-") || key.starts_with(['_', '@']) || key.contains(':')
}

/// The keyword that `key` of `schema` is a misspelling of, and how much that matters.
pub(super) fn meant(schema: &Node, key: &str) -> Option<(&'static str, Severity)> {
    if is_keyword(key) || is_extension(key) || LOOKALIKES.split(' ').any(|word| word == key) {
        return None;
    }
    let value = schema.get(key)?;
    let near = keywords().filter_map(|(keyword, suits, severity)| {
        // Tools give translations under names such as `titles`.
        let is_plural = severity == Severity::Hint && key.strip_suffix('s') == Some(keyword);
        let is_possible = !is_plural && schema.get(keyword).is_none() && suits(value);
        Some((slips(key, keyword).filter(|_| is_possible)?, keyword, severity))
    });
    near.min_by_key(|(slips, ..)| *slips).map(|(_, keyword, severity)| (keyword, severity))
}

/// The finding for the key at `location`, if it is a misspelling.
pub(super) fn check(schema: &Node, key: &str, location: Location) -> Option<Finding> {
    let (keyword, severity) = meant(schema, key)?;
    let fix = Fix::replace(location.span, &location.text().replace(key, keyword));
    let advice = Advice::new(format!("did you mean `{keyword}`?")).with_fix(fix);
    let message = format!("`{key}` is no keyword of JSON Schema, so it is ignored");
    let finding = Finding::new(Rule::InvalidConfig, location, message);
    Some(finding.with_severity(severity).advised(advice))
}

/// The first key of `schema` that describes a property, if `properties` is forgotten around it.
pub(super) fn unwrapped_property(schema: &Node) -> Option<(&str, Span)> {
    let entries = schema.entries()?;
    let is_object = schema.get("type").is_none_or(|it| {
        let is_object = |name: &Node| name.as_str() == Some("object");
        is_object(it) || it.items().is_some_and(|names| names.iter().any(is_object))
    });
    // Beside these, a foreign key is a tool's, or holds a schema that a reference leads to.
    let describes_keys = |key: &str| {
        matches!(key, "properties" | "$ref" | "allOf" | "anyOf" | "oneOf")
            || meant(schema, key).is_some()
    };
    if !is_object || entries.keys().any(|key| describes_keys(key)) {
        return None;
    }
    let (key, entry) = entries.iter().find(|(key, entry)| {
        // These keywords take a text, so with a schema they are names.
        let is_name = matches!(key.as_str(), "title" | "description" | "format" | "pattern" | "id")
            || !is_keyword(key) && !is_extension(key);
        let is_schema = entry.value.get("type").is_some_and(names_types)
            || entry.value.get("$ref").is_some_and(|it| it.as_str().is_some())
            || entry.value.get("properties").is_some_and(is_map_of_schemas);
        is_name && is_schema
    })?;
    Some((key, entry.key_span))
}

pub(super) fn lacks_properties(key: &str, location: Location) -> Finding {
    let message =
        format!("`{key}` is not under `properties`, so no name in this object is checked");
    let finding = Finding::new(Rule::InvalidConfig, location, message);
    finding.with_severity(Severity::Warning).advised(Advice::new("move it there"))
}

fn keywords() -> impl Iterator<Item = (&'static str, Suits, Severity)> {
    let tables = [(STRUCTURAL, Severity::Error), (DESCRIPTIVE, Severity::Hint)];
    tables.into_iter().flat_map(|(table, severity)| {
        table.iter().flat_map(move |&(names, suits)| {
            names.split(' ').map(move |name| (name, suits, severity))
        })
    })
}

/// How many slips of the fingers turn `keyword` into `key`, unless `key` is rather another word.
fn slips(key: &str, keyword: &str) -> Option<usize> {
    const LONGEST_SHORT_WORD: usize = 5;
    const SHORTEST_LONG_WORD: usize = 10;
    let [key, keyword] = [key, keyword].map(|word| fold(word.trim_start_matches('$')));
    if key == keyword || keyword.strip_suffix("ies").is_some_and(|it| key == format!("{it}y")) {
        return Some(0);
    }
    let allowed = if keyword.len() < SHORTEST_LONG_WORD { 1 } else { 2 };
    // A tool names its keywords with a prefix, as in `uiProperties`.
    if key.len().abs_diff(keyword.len()) > allowed || key.ends_with(&keyword) {
        return None;
    }
    let is_other_word = keyword.len() <= LONGEST_SHORT_WORD
        && key.chars().next() != keyword.chars().next()
        && strsim::hamming(&key, &keyword) == Ok(1);
    Some(strsim::osa_distance(&key, &keyword)).filter(|&edits| edits <= allowed && !is_other_word)
}

fn names_types(value: &Node) -> bool {
    let is_name = |node: &Node| Kinds::NAMED.iter().any(|(name, _)| node.as_str() == Some(name));
    is_name(value) || is_list_of(value, is_name)
}

fn is_schema(value: &Node) -> bool {
    matches!(value.content, Content::Map(_) | Content::Boolean(_))
}

fn is_map_of_schemas(value: &Node) -> bool {
    value.entries().is_some_and(|entries| entries.values().all(|entry| is_schema(&entry.value)))
}

fn is_list_of_schemas(value: &Node) -> bool {
    is_list_of(value, is_schema)
}

fn is_list_of(value: &Node, suits: Suits) -> bool {
    value.items().is_some_and(|items| !items.is_empty() && items.iter().all(suits))
}
