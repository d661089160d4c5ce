//! Turns shapes into types, one level at a time.

use std::sync::Arc;

use base::data::Node;
use base::types::{Field, LazyType, Record, Type};

use super::kinds::Kinds;
use super::shape::{Certainty, OtherKeys, Part, Shape};

pub(super) fn type_of(part: &Part, schemas: &Arc<[Shape]>) -> Type {
    let shape = part.shape(schemas);
    let Some(kinds) = shape.kinds else { return Type::UNKNOWN };
    let mut alternatives = match &shape.values {
        Some(values) => {
            let allowed: Vec<_> =
                values.iter().filter(|value| kinds.has(Kinds::of(value))).collect();
            Vec::from_iter(
                (!allowed.is_empty()).then(|| Type::one_of(allowed.into_iter().cloned())),
            )
        }
        None => [
            (Kinds::STRING, Type::STRING),
            (Kinds::NUMBER, Type::NUMBER),
            (Kinds::INTEGER, Type::INTEGER),
            (Kinds::BOOLEAN, Type::BOOLEAN),
        ]
        .into_iter()
        .filter_map(|(kind, ty)| kinds.has(kind).then_some(ty))
        .collect(),
    };
    alternatives.extend(kinds.has(Kinds::ARRAY).then(|| list(shape, schemas)));
    alternatives.extend(kinds.has(Kinds::OBJECT).then(|| record(shape, schemas)));
    alternatives.extend(kinds.has(Kinds::NULL).then_some(Type::NULL));
    if alternatives.len() == 1 { alternatives.remove(0) } else { Type::any_of(alternatives) }
}

fn list(shape: &Shape, schemas: &Arc<[Shape]>) -> Type {
    match &shape.tuple {
        Some(parts) => Type::tuple(parts.iter().map(|part| lazy(Some(part), schemas))),
        None => Type::list(lazy(shape.items.as_ref(), schemas)),
    }
}

fn record(shape: &Shape, schemas: &Arc<[Shape]>) -> Type {
    let Some(object) = &shape.object else { return Type::map(Type::UNKNOWN) };
    let nothing = Shape::default();
    let fields = object.properties.iter().filter_map(|(name, property)| {
        let inner = property.schema.as_ref().map_or(&nothing, |part| part.shape(schemas));
        let is_forbidden =
            inner.kinds == Some(Kinds::NONE) && inner.certainty == Certainty::Declared;
        let example = shape.example.as_ref().and_then(|whole| whole.get(name));
        (!is_forbidden).then(|| Field {
            constant: None,
            is_pointer: false,
            unfilled: None,
            name: name.clone(),
            ty: lazy(property.schema.as_ref(), schemas),
            optional: !property.is_required,
            doc: inner.description.clone().or_else(|| inner.title.clone()),
            declared_at: Some(property.key.clone()),
            example: example.or(inner.example.as_ref()).map(Node::to_json),
            choices: Vec::new(),
        })
    });
    let rest = match &object.other_keys {
        OtherKeys::Unsaid => Some(Type::UNKNOWN.into()),
        OtherKeys::Allowed(part) => Some(lazy(Some(part), schemas)),
        OtherKeys::Unlisted | OtherKeys::Forbidden => None,
    };
    Type { name: shape.name.as_deref().map(Arc::from), ..Record::new(fields, rest).into() }
}

fn lazy(part: Option<&Part>, schemas: &Arc<[Shape]>) -> LazyType {
    let (part, schemas) = (part.cloned(), Arc::clone(schemas));
    LazyType::new(move || part.map_or(Type::UNKNOWN, |part| type_of(&part, &schemas)))
}
