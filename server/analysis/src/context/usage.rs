//! Guesses the undeclared parts of a context from how templates use them.
//!
//! The guess serves completion and previews. It never decides a finding.

use std::sync::Arc;

use ecow::EcoString;
use indexmap::IndexMap;

use crate::checker::{Step, Use};
use crate::types::{Field, Kind, Record, Type};

/// `declared`, with each unknown part replaced by the shape that `uses` give it.
pub(crate) fn fill_in(declared: &Type, uses: &[Use]) -> Type {
    fill(declared, uses.iter().map(|it| it.path.steps()).collect())
}

fn fill(declared: &Type, paths: Vec<&[Step]>) -> Type {
    let mut by_key: IndexMap<&EcoString, Vec<&[Step]>> = IndexMap::new();
    let mut in_items = Vec::new();
    for (step, rest) in paths.into_iter().filter_map(<[Step]>::split_first) {
        match step {
            Step::Key(key) => by_key.entry(key).or_default().push(rest),
            Step::Item => in_items.push(rest),
        }
    }

    let kind = match &declared.kind {
        Kind::Unknown if !in_items.is_empty() => Kind::List(fill(declared, in_items).into()),
        Kind::Unknown if !by_key.is_empty() => with_keys(&Record::default(), by_key),
        Kind::List(item) if !in_items.is_empty() => Kind::List(fill(item.get(), in_items).into()),
        Kind::Record(record) => {
            by_key.retain(|key, _| record.type_of(key).is_some());
            with_keys(record, by_key)
        }
        kind => kind.clone(),
    };
    Type { kind, ..declared.clone() }
}

fn with_keys(record: &Record, by_key: IndexMap<&EcoString, Vec<&[Step]>>) -> Kind {
    let mut filled = record.clone();
    for (key, paths) in by_key {
        let ty = fill(record.type_of(key).unwrap_or(&Type::UNKNOWN), paths).into();
        let field = match record.fields.get(key) {
            Some(field) => Field { ty, ..Field::clone(field) },
            None => Field::new(key, ty),
        };
        filled.fields.insert(key.clone(), Arc::new(field));
    }
    Kind::Record(Arc::new(filled))
}
