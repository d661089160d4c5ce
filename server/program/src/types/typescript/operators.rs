//! TypeScript's global types, and the operators that make one type of others.

use std::sync::Arc;

use base::types::{Field, Kind, LazyType, Record, Type};

use crate::types::shape::Shape;

pub(super) fn global(name: &str, arguments: Vec<Shape>) -> Option<Shape> {
    Some(match (name, &arguments[..]) {
        ("Date", []) => Type::TIME.into(),
        ("bigint", []) => Type::INTEGER.into(),
        ("undefined", []) => Type::NULL.into(),
        ("Array" | "ReadonlyArray", [item]) => Shape::list(item.clone()),
        ("Readonly" | "NonNullable", [same]) => same.clone(),
        ("Partial", [_]) => Shape::derived(arguments, |it| with_optional(&it[0], true)),
        ("Required", [_]) => Shape::derived(arguments, |it| with_optional(&it[0], false)),
        ("Pick", [_, _]) => {
            Shape::derived(arguments, |it| pick(&it[0], &it[1]).unwrap_or_default())
        }
        ("Omit", [_, _]) => {
            Shape::derived(arguments, |it| omit(&it[0], &it[1]).unwrap_or_default())
        }
        // The map keeps the value from being unfolded at once, since it may be recursive.
        ("Record", [keys, value]) => {
            Shape::derived([keys.clone(), Shape::map(value.clone())], |it| {
                pick(&it[1], &it[0]).unwrap_or_else(|| it[1].clone())
            })
        }
        _ => return None,
    })
}

/// What `extends` adds. The members of a base such as `Date` are not known.
pub(super) fn base(base: &[Type]) -> Type {
    if record(&base[0]).is_some() { base[0].clone() } else { Type::UNKNOWN }
}

pub(super) fn intersection(types: &[Type]) -> Type {
    // An object beside a scalar is only a brand.
    if let Some(scalar) = types.iter().find(|ty| ty.is_scalar()) {
        return scalar.clone();
    }
    if types.iter().all(Type::is_unknown) {
        return Type::UNKNOWN;
    }
    let mut whole = Record::default();
    for ty in types {
        let Some(part) = record(ty) else {
            if !ty.is_unknown() {
                return Type::UNKNOWN;
            }
            whole.rest = Some(Type::UNKNOWN.into());
            continue;
        };
        for (name, field) in &part.fields {
            let entry = whole.fields.entry(name.clone());
            entry.and_modify(|it| *it = both(it, field)).or_insert_with(|| Arc::clone(field));
        }
        whole.rest = whole.rest.or(part.rest.clone());
    }
    whole.into()
}

fn both(first: &Field, second: &Field) -> Arc<Field> {
    let types = [first.ty.clone(), second.ty.clone()];
    Arc::new(Field {
        ty: LazyType::new(move || intersection(&types.map(|ty| ty.get().clone()))),
        optional: first.optional && second.optional,
        doc: first.doc.clone().or(second.doc.clone()),
        ..first.clone()
    })
}

fn with_optional(ty: &Type, optional: bool) -> Type {
    let Some(record) = record(ty) else { return ty.clone() };
    let fields = record.fields.values().map(|field| Field { optional, ..Field::clone(field) });
    Record::new(fields, record.rest.clone()).into()
}

fn pick(ty: &Type, keys: &Type) -> Option<Type> {
    let record = record(ty)?;
    let field = |name: &str| match record.fields.get(name) {
        Some(field) => Field::clone(field),
        None => Field::new(name, record.rest.clone().unwrap_or_else(|| Type::UNKNOWN.into())),
    };
    Some(Type::record(names(keys)?.into_iter().map(field)))
}

fn omit(ty: &Type, keys: &Type) -> Option<Type> {
    let (mut record, names) = (record(ty)?.clone(), names(keys)?);
    record.fields.retain(|name, _| !names.contains(&**name));
    Some(Record { is_struct: false, ..record }.into())
}

fn names(keys: &Type) -> Option<indexmap::IndexSet<&str>> {
    let Kind::Enum(values) = &keys.kind else { return None };
    values.iter().map(|value| value.as_str()).collect()
}

fn record(ty: &Type) -> Option<&Record> {
    ty.as_record().filter(|_| matches!(ty.kind, Kind::Record(_)))
}
