//! Works out a context's type from samples of it.

use std::sync::Arc;

use base::data::{Content, Entries, MapEntry, Node};
use base::source::Source;
use base::types::{Field, Record, Type};
use indexmap::IndexMap;

/// The union of what the samples show. A value that is only ever null or empty shows nothing.
pub(crate) fn from_samples(samples: &[(Arc<Source>, Node)]) -> Type {
    type_of(samples.iter().map(|(source, node)| (source, node)).collect())
}

/// The type of the values that the samples have in one place.
fn type_of(values: Vec<(&Arc<Source>, &Node)>) -> Type {
    let (mut alternatives, mut objects) = (Vec::new(), Vec::new());
    let mut items: Option<Vec<_>> = None;
    let mut nullable = false;
    for (source, node) in values {
        match &node.content {
            Content::Null => nullable = true,
            Content::Boolean(_) => alternatives.push(Type::BOOLEAN),
            Content::Number(number) if number.is_f64() => alternatives.push(Type::NUMBER),
            Content::Number(_) => alternatives.push(Type::INTEGER),
            Content::String(_) => alternatives.push(Type::STRING),
            Content::List(list) => {
                items.get_or_insert_default().extend(list.iter().map(|item| (source, item)));
            }
            Content::Map(entries) => objects.push((source, &**entries)),
        }
    }
    alternatives.extend(items.map(|items| Type::list(type_of(items))));
    alternatives.extend((!objects.is_empty()).then(|| record_of(&objects)));
    let ty = Type::any_of(alternatives);
    if nullable && !ty.is_unknown() { ty.or_null() } else { ty }
}

fn record_of(objects: &[(&Arc<Source>, &Entries)]) -> Type {
    let mut by_name: IndexMap<&str, Vec<(&Arc<Source>, &MapEntry)>> = IndexMap::new();
    for &(source, entries) in objects {
        for (name, entry) in entries {
            by_name.entry(name).or_default().push((source, entry));
        }
    }
    let fields = by_name.into_iter().map(|(name, seen)| {
        let (source, first) = seen[0];
        let ty = type_of(seen.iter().map(|&(source, entry)| (source, &entry.value)).collect());
        Field {
            optional: seen.len() < objects.len(),
            declared_at: Some(source.at(first.key_span)),
            ..Field::new(name, ty)
        }
    });
    let is_open = objects.iter().all(|(_, entries)| entries.is_empty());
    Record::new(fields, is_open.then(|| Type::UNKNOWN.into())).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn infer(texts: &[&str]) -> Type {
        let sources = texts.iter().map(|text| Source::new("/sample.yaml", *text));
        let samples =
            sources.map(|source| (Arc::clone(&source), base::data::parse(&source).unwrap()));
        from_samples(&samples.collect::<Vec<_>>())
    }

    #[track_caller]
    fn check(texts: &[&str], expected: &str) {
        assert_eq!(infer(texts).outline(), expected);
    }

    #[test]
    fn samples_and_items_add_up() {
        check(&["{a: 1, b: x}", "{a: 1.5, c: true}"], "{a: number, b?: string, c?: boolean}");
        check(&["a: [{b: 1}, {b: x, c: 2}]"], "{a: [{b: integer | string, c?: integer}]}");
    }

    #[test]
    fn null_and_empty_values_show_nothing() {
        check(&[], "any");
        check(&["{a: null, b: [], c: {}}"], "{a: any, b: [any], c: {*: any}}");
        check(
            &["{a: null, b: [], c: {}}", "{a: x, b: [1], c: {d: 1}}"],
            "{a: string | null, b: [integer], c: {d?: integer}}",
        );
    }

    #[test]
    fn a_field_is_declared_at_its_first_key() {
        let ty = infer(&["a: 1\nb: 1", "b: 2"]);
        let key = ty.as_record().unwrap().fields["b"].declared_at.clone().unwrap();
        assert_eq!((key.line(), key.text()), (2, "b"));
    }
}
