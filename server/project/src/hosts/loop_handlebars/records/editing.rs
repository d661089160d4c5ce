//! Completion and hover in a record, which is seldom valid JSON while it is typed.

use std::collections::HashSet;
use std::sync::LazyLock;

use base::markdown;
use base::source::Span;
use regex::Regex;
use template::assist::{Completion, CompletionKind, Hover};

use super::fields::{self, CONDITIONS, Field, ISSUE_TYPES, RECORD, Shape};

/// A string, which ends with its line at the latest; a mark; or a bare word.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\\r\n]|\\[^\r\n])*"?|[{}\[\]:,]|[\w.+-]+"#).expect("the pattern is valid")
});

pub(in super::super) fn complete(text: &str, offset: usize) -> Vec<Completion> {
    let Some((before, after)) = text.split_at_checked(offset) else { return Vec::new() };
    // A letter at the cursor makes sure that a word is there.
    let typed = [before, "x", after].concat();
    let words = words(&typed);
    let Some(word) = words.iter().find(|it| it.span.range().contains(&offset)) else {
        return Vec::new();
    };
    // An open string may have taken in the rest of the line, which must stay.
    let mut rest = after.trim_start_matches(|it: char| it.is_alphanumeric() || "_-".contains(it));
    if typed[word.span.start..].starts_with('"') {
        rest = rest.strip_prefix('"').unwrap_or(rest);
    }
    let span = Span::new(word.span.start, text.len() - rest.len());

    if let Some(key) = word.value_of {
        let offer = |text: String| {
            let bare = Completion::new(text.trim_matches('"'), CompletionKind::Keyword, span);
            Completion { text, ..bare }
        };
        return fields::find(word.fields, key).into_iter().flat_map(values).map(offer).collect();
    }
    let keys = words.iter().filter(|it| it.object == word.object && it.value_of.is_none());
    let taken: HashSet<&str> = keys.filter(|it| it.span != word.span).map(|it| it.name).collect();
    let colon = if rest.trim_start().starts_with(':') { "" } else { ": " };
    let offer = |field: &Field| Completion {
        detail: field.shape.description().to_owned(),
        documentation: Some(field.doc.to_owned()),
        text: format!("\"{}\"{colon}", field.name),
        ..Completion::new(field.name, CompletionKind::Field, span)
    };
    word.fields.iter().filter(|field| !taken.contains(field.name)).map(offer).collect()
}

pub(in super::super) fn hover(text: &str, offset: usize) -> Option<Hover> {
    let word = words(text).into_iter().find(|word| word.span.contains(offset))?;
    let field = fields::find(word.fields, word.value_of.unwrap_or(word.name))?;
    let shape = match field.shape {
        Shape::IssueType => values(field).join(" | "),
        shape => shape.description().to_owned(),
    };
    let heading = markdown::block("", &format!("{}: {shape}", field.name));
    Some(Hover { span: word.span, markdown: format!("{heading}\n\n{}", field.doc) })
}

/// The values to offer for the field, each spelled as JSON.
fn values(field: &Field) -> Vec<String> {
    let quoted = |names: &[&str]| names.iter().map(|name| format!("\"{name}\"")).collect();
    match field.shape {
        Shape::IssueType => quoted(&ISSUE_TYPES),
        Shape::SignalSource => quoted(&["github", "sentry", "posthog"]),
        Shape::Flag => vec![true.to_string(), false.to_string()],
        _ => Vec::new(),
    }
}

/// A key or a plain value.
struct Word<'a> {
    span: Span,
    name: &'a str,
    /// Where the object or list around it starts.
    object: usize,
    /// The keys that this object can have.
    fields: &'static [Field],
    /// `None` for a key.
    value_of: Option<&'a str>,
}

fn words(text: &str) -> Vec<Word<'_>> {
    let mut words: Vec<Word<'_>> = Vec::new();
    let mut open: Vec<(usize, &'static [Field])> = Vec::new();
    let mut awaited = None;
    for token in TOKEN.find_iter(text) {
        let value_of = awaited.take();
        match token.as_str() {
            "{" if open.is_empty() => open.push((token.start(), RECORD)),
            "{" if open.len() == 1 && value_of == Some("conditions") => {
                open.push((token.start(), CONDITIONS));
            }
            "{" | "[" => open.push((token.start(), &[])),
            "}" | "]" => _ = open.pop(),
            ":" => awaited = words.last().map(|key| key.name),
            "," => {}
            written => words.extend(open.last().map(|&(object, fields)| Word {
                span: Span::new(token.start(), token.end()),
                name: written.trim_matches('"'),
                object,
                fields,
                value_of,
            })),
        }
    }
    words
}
