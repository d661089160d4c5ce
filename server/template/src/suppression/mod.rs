//! Comments such as `{{! prompt-lsp: ignore unknown-variable }}`, which silence findings.

mod lines;
pub mod outer;
mod verdict;

use std::sync::Arc;

use base::finding::Fix;
use base::rule::Rule;
use base::source::{Source, Span};

pub use self::verdict::{Seen, Suppressions};
use crate::comments::Comments;
use crate::parse::{Name, Template};

const MARK: &str = "prompt-lsp:";
const FOR_LINE: &str = "ignore";
const FOR_FILE: &str = "ignore-file";

pub struct Suppression {
    source: Arc<Source>,
    /// A comment of a source or data file has none.
    template: Option<Arc<Template>>,
    comment: Span,
    /// From the mark to the last name.
    directive: Span,
    names: Vec<Name>,
    /// Where a finding must start to be silenced.
    reach: Span,
}

/// The suppressions of a template, in source order.
pub fn read(template: &Arc<Template>) -> Vec<Suppression> {
    let text = template.source.text();
    let mut found: Vec<Suppression> = Vec::new();
    let mut lines = None;
    let mut below: Option<(usize, usize)> = None;
    for &comment in template.outline.comments.iter().rev() {
        let Some((verb, directive, names)) = directive(text, comment) else { continue };
        let lines = lines.get_or_insert_with(|| lines::Lines::of(template));
        // A stack of suppressions is about the line below the whole stack.
        let end = match below {
            Some((start, end)) if text[comment.end..start].trim().is_empty() => end,
            _ => lines.end_of_next(comment.start),
        };
        below = Some((comment.start, end));
        let reach = match verb {
            FOR_FILE => Span::new(0, usize::MAX),
            _ => Span::new(lines.start(comment.start), end),
        };
        found.push(Suppression {
            source: Arc::clone(&template.source),
            template: Some(Arc::clone(template)),
            comment,
            directive,
            names,
            reach,
        });
    }
    found.reverse();
    found
}

/// The fixes that silence `rule` at `offset`, as far as a comment fits in unseen.
pub fn fixes(style: &dyn Comments, template: &Template, rule: Rule, offset: usize) -> Vec<Fix> {
    let (name, top) = (rule.name(), style.top(template));
    let line = lines::Lines::of(template).start(offset).max(top);
    let fix = |(verb, start, scope)| {
        let edit = style.insert(template, start, &format!("{MARK} {verb} {name}"))?;
        Some(Fix::new(format!("Ignore `{name}` {scope}"), edit.span, edit.text))
    };
    let choices = [(FOR_LINE, line, "on this line"), (FOR_FILE, top, "in this file")];
    // No comment can stand in front matter, so its lines are out of reach.
    let is_out_of_reach = offset < template.body().start;
    choices.into_iter().skip(usize::from(is_out_of_reach)).filter_map(fix).collect()
}

/// Reads the verb and the names. What follows them, such as `-- a reason`, is free text.
fn directive(text: &str, comment: Span) -> Option<(&str, Span, Vec<Name>)> {
    let start = comment.start + text[comment.range()].find(char::is_alphanumeric)?;
    let mut rest = text[start..comment.end].strip_prefix(MARK)?;
    let mut words = std::iter::from_fn(|| {
        rest = rest.trim_start_matches([' ', '\t', ',']);
        let length = rest.find(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        let word = rest[..length.unwrap_or(rest.len())].trim_end_matches('-');
        let at = comment.end - rest.len();
        rest = &rest[word.len()..];
        word.starts_with(char::is_alphabetic).then_some((word, Span::new(at, at + word.len())))
    });
    let (verb, verb_span) = words.next().filter(|(verb, _)| [FOR_LINE, FOR_FILE].contains(verb))?;
    let names: Vec<Name> = words.map(|(word, span)| Name { text: word.into(), span }).collect();
    let end = names.last().map_or(verb_span, |name| name.span).end;
    Some((verb, Span::new(start, end), names))
}
