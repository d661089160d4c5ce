//! Reads off a condition which values may decide it, and what they may have to be.
//!
//! A wrong clue only costs a render, so the text is read by rules that are roughly true of every syntax.

use std::cmp::Reverse;
use std::sync::LazyLock;

use base::limits::MAX_CLUES;
use base::secrets::looks_secret;
use base::source::Location;
use indexmap::IndexSet;
use regex::Regex;
use serde_json::Value;

use super::change::{Place, value_at};
use crate::operand::Step;
use crate::symbol::{Meaning, Reference};
use crate::trail::Trail;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let text = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`"#;
    let number = r"-?[0-9][0-9_]*(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?";
    let name = r"[[:alpha:]_[^\x00-\x7f]][[:word:][^\x00-\x7f]]*";
    let path = format!(r"{name}(?:[./]{name})*");
    Regex::new(&format!("(?<text>{text})|(?<number>{number})|{path}")).expect("it is valid")
});

#[derive(Default)]
pub(super) struct Clues {
    pub(super) places: IndexSet<Place>,
    pub(super) literals: IndexSet<Value>,
    /// Names as they are written, whichever value they start from: `a.b` has two keys.
    pub(super) names: IndexSet<Place>,
}

impl Clues {
    /// Those of the `code`, and of the tags that define its local names. `known` are the data's places.
    pub(super) fn of(
        code: &Location,
        references: &[Reference],
        trail: &Trail,
        known: &[Place],
    ) -> Clues {
        let (mut clues, mut pieces, mut next) = (Clues::default(), vec![code.clone()], 0);
        while let Some(piece) = pieces.get(next).filter(|_| next < MAX_CLUES).cloned() {
            clues.read(piece.text());
            let is_inside = |it: &&Reference| {
                piece.span.covers(it.location.span) && piece.id() == it.location.id()
            };
            let mut places = Vec::new();
            for Reference { symbol, .. } in references.iter().filter(is_inside) {
                let (Meaning::Field(value) | Meaning::Local(value)) = &symbol.meaning else {
                    continue;
                };
                places.extend(value.path.as_ref().map(|it| it.steps().to_vec()));
                let is_local = matches!(symbol.meaning, Meaning::Local(_));
                let definition = symbol.declared_at.as_ref().filter(|_| is_local);
                let tag = definition.and_then(|it| trail.tag_around(it));
                pieces.extend(tag.filter(|it| !pieces.contains(it)));
            }
            // `no user.name` says more than `no user`.
            let is_owner =
                |it: &Place| places.iter().any(|other| other != it && other.starts_with(it));
            let (owners, own): (Vec<_>, Vec<_>) = places.iter().cloned().partition(is_owner);
            clues.places.extend(own.into_iter().chain(owners).filter(|it| !it.is_empty()));
            next += 1;
        }
        clues.add_namesakes(known);
        clues.places.truncate(MAX_CLUES);
        clues
    }

    /// Adds the literals and the names in `code`.
    pub(super) fn read(&mut self, code: &str) {
        for token in TOKEN.captures_iter(code) {
            let written = &token[0];
            let literal = if token.name("text").is_some() {
                let text = unescaped(&written[1..written.len() - 1]);
                // Filters and subscripts take the name of a field as a text.
                self.add_name(&text);
                Some(text.into())
            } else if token.name("number").is_some() {
                serde_json::from_str(&written.replace('_', "")).ok()
            } else {
                self.add_name(written);
                None
            };
            self.literals.extend(literal.filter(|_| self.literals.len() < MAX_CLUES));
        }
    }

    fn add_name(&mut self, written: &str) {
        if self.names.len() < MAX_CLUES {
            self.names.insert(written.split(['.', '/']).map(|it| Step::Key(it.into())).collect());
        }
    }

    /// Adds the places whose key the code mentions, since the checker cannot follow every value.
    fn add_namesakes(&mut self, known: &[Place]) {
        let is_mentioned = |it: &&Place| {
            it.last().is_some_and(|key| self.names.iter().any(|name| name.contains(key)))
        };
        let mut namesakes = Vec::from_iter(known.iter().filter(is_mentioned));
        namesakes.sort_by_key(|it| Reverse(self.places.iter().any(|near| it.starts_with(near))));
        self.places.extend(namesakes.into_iter().cloned());
    }

    /// What the other values that the code reads hold in `data`. It may compare `place` with them.
    pub(super) fn counterparts(&self, place: &Place, data: &Value) -> IndexSet<Value> {
        let is_secret = |it: &Step| matches!(it, Step::Key(key) if looks_secret(key));
        let others =
            self.places.iter().filter(|it| !it.starts_with(place) && !place.starts_with(it));
        let values =
            others.filter(|it| !it.iter().any(is_secret)).filter_map(|it| value_at(data, it));
        let parts = values.flat_map(|value| match value {
            Value::Array(items) => [items.first().cloned(), Some(items.len().into())],
            Value::Object(fields) => [fields.keys().next().map(|it| it.as_str().into()), None],
            _ => [Some(value.clone()), None],
        });
        parts.flatten().filter(|it| it.is_string() || it.is_number()).take(MAX_CLUES / 4).collect()
    }
}

fn unescaped(written: &str) -> String {
    let (mut text, mut characters) = (String::new(), written.chars());
    while let Some(character) = characters.next() {
        text.push(match (character == '\\').then(|| characters.next()).flatten() {
            Some('n') => '\n',
            Some('t') => '\t',
            escaped => escaped.unwrap_or(character),
        });
    }
    text
}
