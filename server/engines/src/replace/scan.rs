//! Finds what each step replaces, and what looks like a placeholder but is left.

use std::collections::{BTreeMap, HashSet};

use base::source::Span;
use template::options::Replacement;
use template::parse::{Name, Outline, Parsed};

use super::{Fate, Placeholder};

/// One place where a step applies.
pub(super) struct Match {
    pub(super) span: Span,
    pub(super) name: Span,
}

pub(super) fn scan(steps: &[Replacement], text: &str) -> Parsed {
    let mut found: BTreeMap<usize, Placeholder> = BTreeMap::new();
    let mut add = |Match { span, name }: Match, step, fate| {
        let before = found.range(..span.end).next_back();
        let is_free = before.is_none_or(|(_, it)| it.span.end <= span.start);
        if is_free {
            let name = Name { text: text[name.range()].into(), span: name };
            found.insert(span.start, Placeholder { span, name, step, fate });
        }
        is_free
    };
    for (index, step) in steps.iter().enumerate() {
        for place in matches(step, text) {
            if add(place, index, Fate::Filled) && step.is_first_only {
                break;
            }
        }
    }
    let mut seen = HashSet::new();
    let spellings = steps.iter().enumerate().filter(|(_, it)| !it.open.is_empty());
    for (index, step) in spellings.filter(|(_, it)| seen.insert((it.open.trim(), it.close.trim())))
    {
        let any = Replacement {
            open: step.open.trim().to_owned(),
            close: step.close.trim().to_owned(),
            allows_spaces: !step.close.is_empty(),
            allows_paths: !step.close.is_empty(),
            ..Replacement::default()
        };
        matches(&any, text).for_each(|it| _ = add(it, index, Fate::Left));
        let unclosed = Replacement { close: String::new(), ..any };
        matches(&unclosed, text).for_each(|it| _ = add(it, index, Fate::Unclosed));
    }
    let placeholders = Vec::from_iter(found.into_values());
    // No prose is listed, since a placeholder of another engine in it is often meant for a later stage.
    let tags = placeholders.iter().filter(|it| it.fate == Fate::Filled).map(|it| it.span).collect();
    let outline = Outline { tags, ..Outline::default() };
    Parsed { typed_tree: Box::new(placeholders), outline, errors: Vec::new() }
}

/// Every place where the step would apply, if it were not the first only.
pub(super) fn matches<'t>(step: &'t Replacement, text: &'t str) -> impl Iterator<Item = Match> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let mark = if step.open.is_empty() { step.name.as_deref()? } else { &step.open };
        loop {
            let start = position + text[position..].find(mark)?;
            if let Some(found) = match_at(step, text, start) {
                position = found.span.end;
                return Some(found);
            }
            position = text.ceil_char_boundary(start + 1);
        }
    })
}

fn match_at(step: &Replacement, text: &str, start: usize) -> Option<Match> {
    let offset = |rest: &str| text.len() - rest.len();
    let is_space = |it: char| step.allows_spaces && matches!(it, ' ' | '\t');
    let inside = text[start..].strip_prefix(&step.open)?.trim_start_matches(is_space);
    let length = match &step.name {
        Some(name) => inside.starts_with(name).then_some(name.len())?,
        None => name_length(step, inside)?,
    };
    let name = Span::new(offset(inside), offset(inside) + length);
    let rest = &inside[length..];
    let rest = if step.close.is_empty() { rest } else { rest.trim_start_matches(is_space) };
    Some(Match { span: Span::new(start, offset(rest.strip_prefix(&step.close)?)), name })
}

fn name_length(step: &Replacement, text: &str) -> Option<usize> {
    let is_part =
        |it: char| it.is_alphanumeric() || it == '_' || step.allows_paths && ".-".contains(it);
    let run = &text[..text.find(|it| !is_part(it)).unwrap_or(text.len())];
    // The underscores that end `__NAME__` are no part of its name.
    let name = run.find(&step.close).filter(|at| *at > 0).map_or(run, |at| &run[..at]);
    name.starts_with(|it: char| it.is_alphabetic() || it == '_').then_some(name.len())
}
