//! The strings that a source file stores under a name, whether or not a call renders them.

use std::collections::BTreeMap;
use std::path::Path;

use base::source::{Decoded, Span};
use db::Snapshot;

use crate::code::{Expr, Item, Kind, Literal};
use crate::readers::code_of;

/// Each such string by its key. A key that several strings share names none of them.
pub fn constants(snapshot: &Snapshot, path: &Path) -> BTreeMap<String, Decoded> {
    let Some(code) = code_of(snapshot, path) else { return BTreeMap::new() };
    let mut found = BTreeMap::new();
    let mut add = |value: &Expr| {
        let literals = literals(value).unwrap_or_default();
        let Some(first) = literals.first() else { return };
        let mut text = Decoded::default();
        for string in literals.iter().map(|it| it.decode(&code.source)) {
            text.append(&string, Span::new(0, string.text.len()));
        }
        found.entry(code.key_of(first.content)).and_modify(|it| *it = None).or_insert(Some(text));
    };
    code.detached.iter().filter_map(|(_, it)| it.value.as_ref()).for_each(&mut add);
    code.body.walk(&mut |expr| match &expr.kind {
        Kind::Assign(it) => add(&it.value),
        Kind::Class(it) => it.members.iter().filter_map(|it| it.value.as_ref()).for_each(&mut add),
        Kind::Map(items) => {
            for item in items {
                if let Item::Keyed(_, value) = item {
                    add(value);
                }
            }
        }
        _ => {}
    });
    found.into_iter().filter_map(|(key, text)| Some((key, text?))).collect()
}

/// The literals that the value is joined from, if it has nothing else in it.
pub(crate) fn literals(value: &Expr) -> Option<Vec<&Literal>> {
    match &value.kind {
        Kind::Text(literal) => Some(vec![literal]),
        Kind::Declared(inner, _) | Kind::Lazy(inner) => literals(inner),
        Kind::Joined(parts) => {
            Some(parts.iter().map(literals).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}
