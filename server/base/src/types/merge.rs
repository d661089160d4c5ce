//! Combines types.

use std::mem::discriminant;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{Collection, Field, Kind, LazyType, Record, Type};

impl Type {
    /// The type of a value that has one of these types.
    ///
    /// Records become one record with all their fields, and lists one list. Null makes the rest
    /// nullable, and an unknown alternative makes the whole unknown.
    pub fn any_of(alternatives: impl IntoIterator<Item = Type>) -> Type {
        let mut nullable = false;
        let mut by_kind: IndexMap<_, Vec<Type>> = IndexMap::new();
        for alternative in alternatives {
            nullable |= alternative.nullable;
            for member in alternative.alternatives() {
                match &member.kind {
                    Kind::Unknown => return Type::UNKNOWN,
                    Kind::Null => nullable = true,
                    kind => by_kind.entry(discriminant(kind)).or_default().push(member.clone()),
                }
            }
        }
        // Which methods the value has would depend on the alternative.
        let mut owners =
            by_kind.values().flatten().map(|ty| ty.methods.as_ref().map(|it| &it.name));
        if owners.next().is_some_and(|first| owners.any(|other| other != first)) {
            return Type::UNKNOWN;
        }
        let merged: Vec<Type> = by_kind.values().map(|group| merge_same_kind(group)).collect();
        let members: Vec<Type> = merged
            .iter()
            .filter(|member| !merged.iter().any(|wider| absorbs(&wider.kind, &member.kind)))
            .cloned()
            .collect();
        match &*members {
            [] if nullable => Type::NULL,
            [] => Type::UNKNOWN,
            [only] => Type { nullable, ..only.clone() },
            _ => Type { nullable, ..Kind::Union(members.into()).into() },
        }
    }
}

/// Whether `wider` is another kind that holds every value of `narrower`.
fn absorbs(wider: &Kind, narrower: &Kind) -> bool {
    match (wider, narrower) {
        (Kind::Number, Kind::Integer) => true,
        (Kind::String, Kind::Enum(values)) => values.iter().all(Value::is_string),
        (Kind::Boolean, Kind::Enum(values)) => values.iter().all(Value::is_boolean),
        (Kind::Integer, Kind::Enum(values)) => values.iter().all(Value::is_i64),
        (Kind::Number, Kind::Enum(values)) => values.iter().all(Value::is_number),
        _ => false,
    }
}

fn merge_same_kind(group: &[Type]) -> Type {
    let (mut values, mut items, mut records) = (IndexSet::new(), Vec::new(), IndexMap::new());
    for ty in group {
        match &ty.kind {
            Kind::Enum(members) => values.extend(members.iter()),
            Kind::List(item) => items.push(item),
            Kind::Record(record) => _ = records.insert(Arc::as_ptr(record), &**record),
            _ => {}
        }
    }
    let first = &group[0];
    let kind = match &first.kind {
        Kind::Enum(_) => Kind::Enum(values.into_iter().cloned().collect()),
        Kind::List(_) => Kind::List(lazily(items)),
        Kind::Record(_) if records.len() > 1 => {
            let records: Vec<&Record> = records.into_values().collect();
            Kind::Record(Arc::new(merge_records(&records)))
        }
        kind => kind.clone(),
    };
    let name = first.name.clone().filter(|_| group.iter().all(|ty| ty.name == first.name));
    Type {
        kind,
        name,
        nullable: false,
        collection: merge_collections(group),
        methods: first.methods.clone(),
    }
}

/// Tuples of one length merge item by item. Any other mixture is a list.
fn merge_collections(group: &[Type]) -> Collection {
    let tuples: Option<Vec<&[LazyType]>> = group.iter().map(Type::tuple_parts).collect();
    match tuples {
        Some(tuples) if tuples.iter().all(|parts| parts.len() == tuples[0].len()) => {
            let part = |index: usize| lazily(tuples.iter().map(|parts| &parts[index]));
            Collection::Tuple(Arc::new((0..tuples[0].len()).map(part).collect()))
        }
        _ if group.iter().all(Type::is_set) => Collection::Set,
        _ => Collection::List,
    }
}

fn merge_records(records: &[&Record]) -> Record {
    let mut by_name: IndexMap<&str, Vec<&Field>> = IndexMap::new();
    for field in records.iter().flat_map(|record| record.fields.values()) {
        by_name.entry(&field.name).or_default().push(field);
    }
    let fields = by_name.values().map(|same| Field {
        ty: lazily(same.iter().map(|field| &field.ty)),
        optional: same.len() < records.len() || same.iter().any(|field| field.optional),
        doc: same.iter().find_map(|field| field.doc.clone()),
        declared_at: same.iter().find_map(|field| field.declared_at.clone()),
        example: same.iter().find_map(|field| field.example.clone()),
        ..same[0].clone()
    });
    let rests: Vec<&LazyType> = records.iter().filter_map(|record| record.rest.as_ref()).collect();
    let classes = records.iter().flat_map(|record| record.classes.iter().cloned()).collect();
    let is_struct = records.iter().all(|record| record.is_struct);
    Record { classes, is_struct, ..Record::new(fields, (!rests.is_empty()).then(|| lazily(rests))) }
}

/// Looks at none of the types yet, since they may be recursive.
pub(super) fn lazily<'a>(types: impl IntoIterator<Item = &'a LazyType>) -> LazyType {
    let distinct: IndexMap<_, _> = types.into_iter().map(|ty| (Arc::as_ptr(&ty.0), ty)).collect();
    let types: Vec<LazyType> = distinct.into_values().cloned().collect();
    match &*types {
        [only] => only.clone(),
        _ => LazyType::new(move || Type::any_of(types.iter().map(|ty| ty.get().clone()))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check<const N: usize>(alternatives: [Type; N], expected: &str) {
        assert_eq!(Type::any_of(alternatives).outline(), expected);
    }

    fn chain(name: &'static str) -> Type {
        Type::record([
            Field::new(name, Type::STRING),
            Field::new("next", LazyType::new(move || chain(name))),
        ])
    }

    #[test]
    fn scalars_merge_by_kind() {
        check([], "any");
        check([Type::NULL], "null");
        check([Type::STRING, Type::UNKNOWN], "any");
        check([Type::INTEGER, Type::NULL, Type::NUMBER], "number | null");
        check([Type::one_of(["a"]), Type::one_of(["b", "a"])], r#""a" | "b""#);
        check([Type::one_of(["a"]), Type::STRING], "string");
        check(
            [Type::any_of([Type::STRING, Type::TIME]), Type::TIME.or_null()],
            "string | date | null",
        );
    }

    #[test]
    fn lists_and_records_merge_inside() {
        check([Type::list(Type::STRING), Type::list(Type::BOOLEAN)], "[string | boolean]");
        check(
            [Type::record([Field::new("a", Type::STRING)]), Type::map(Type::NUMBER)],
            "{a?: string, *: number}",
        );
    }

    #[test]
    fn only_structs_merge_into_a_struct() {
        let is_struct = |other| {
            let merged = Type::any_of([Type::structure("A", []), other]);
            merged.as_record().is_some_and(|record| record.is_struct)
        };
        assert!(is_struct(Type::structure("B", [])));
        assert!(!is_struct(Type::record([])));
    }

    #[test]
    fn tuples_and_sets_stay_so_only_among_their_like() {
        let pair = |second| Type::tuple([Type::STRING, second]);
        check([pair(Type::TIME), pair(Type::BOOLEAN)], "(string, date | boolean)");
        check([pair(Type::TIME), Type::tuple([Type::STRING])], "[string | date]");
        check([Type::set(Type::STRING), Type::NULL], "set[string] | null");
        check([Type::set(Type::STRING), Type::list(Type::STRING)], "[string]");
        assert_eq!(Type::set(pair(Type::TIME)).to_string(), "set<tuple<string, date>>");
    }

    #[test]
    fn recursive_records_merge_as_far_as_they_are_followed() {
        let level = |next: &str| format!("{{a?: string, next: {next}, b?: string}}");
        check([chain("a"), chain("b")], &level(&level(&level("…"))));
    }
}
