//! Finds the type of a context from a schema or from samples.

pub(crate) mod infer;
pub(crate) mod schema;

use base::types::{Kind, Type};

/// Whether a context of this type lets every name pass.
pub(crate) fn names_nothing(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Unknown => true,
        Kind::List(item) => item.get().is_unknown(),
        _ => ty.as_record().is_some_and(|it| it.fields.is_empty() && it.rest.is_some()),
    }
}

pub(crate) fn accepts_any_name(ty: &Type) -> bool {
    let rest = ty.as_record().and_then(|record| record.rest.as_ref());
    rest.is_some_and(|rest| rest.get().is_unknown())
}
