//! Completes a class with what it inherits.

use std::sync::Arc;

use base::types::{Attribute, Class, ClassKind, Record, Role};
use indexmap::IndexMap;

/// `own` with the attributes and definitions of `bases`, and with the types that `record` has.
pub(crate) fn inherit(own: &Class, bases: &[Arc<Class>], record: &Record) -> Class {
    let has_dataclass_base = bases.iter().any(|it| it.kind == ClassKind::Dataclass);
    let kind = match own.kind {
        ClassKind::Plain if has_dataclass_base => ClassKind::Dataclass,
        kind => kind,
    };
    let mut class = Class { kind, definitions: Vec::new(), ..own.clone() };
    // An attribute that is declared again keeps its place.
    let mut attributes = IndexMap::new();
    for part in bases.iter().rev().map(|it| &**it).chain([own]) {
        // Only the classes that have the decorator give a dataclass its fields.
        let gives_fields = kind != ClassKind::Dataclass || part.kind == kind;
        for declared in &part.attributes {
            let ty = record.fields.get(&declared.name).map_or(&declared.ty, |it| &it.ty).clone();
            let role = if gives_fields { declared.role } else { Role::Other };
            if gives_fields || !attributes.contains_key(&declared.name) {
                attributes.insert(&declared.name, Attribute { ty, role, ..declared.clone() });
            }
        }
        // The decorator writes a `__repr__` over the one that is inherited.
        class.definitions.retain(|it| {
            part.kind != ClassKind::Dataclass || !std::ptr::eq(part, own) || it != "__repr__"
        });
        class.definitions.extend(part.definitions.iter().cloned());
    }
    class.definitions.sort();
    class.definitions.dedup();
    Class { attributes: attributes.into_values().collect(), ..class }
}
