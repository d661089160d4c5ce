//! Follows a value of the context to the places that declare or supply it.

use std::sync::Arc;

use base::source::Location;
use base::types::{Field, Type};
use project::binding::Binding;
use template::operand::{DataPath, Operand, Step};
use template::symbol::{Meaning, Symbol};

pub(crate) enum Lookup {
    /// With `is_open`, its owner may have other fields that are not known.
    Found {
        field: Arc<Field>,
        is_open: bool,
    },
    Absent,
    Unknown,
}

/// The place in the context of a value that the template calls by its own name.
pub(crate) fn path_of(symbol: &Symbol) -> Option<&DataPath> {
    let Meaning::Field(value) = &symbol.meaning else { return None };
    let path = value.path.as_ref().filter(|_| !value.is_computed())?;
    matches!(path.steps().last()?, Step::Key(key) if *key == symbol.name).then_some(path)
}

/// The field that `steps` lead to from `owner`.
pub(crate) fn look_up(owner: &Type, steps: &[Step]) -> Lookup {
    match steps {
        [] => Lookup::Unknown,
        [Step::Key(key), rest @ ..] => match owner.as_record().and_then(|it| it.fields.get(key)) {
            Some(field) if rest.is_empty() => {
                Lookup::Found { field: Arc::clone(field), is_open: !owner.is_closed() }
            }
            Some(field) => look_up(field.ty.get(), rest),
            None if owner.is_closed() => Lookup::Absent,
            None => Lookup::Unknown,
        },
        [_, rest @ ..] => look_up(&Operand::from(owner.clone()).item().ty, rest),
    }
}

/// Where each call of the binding's template spells the value at `path`.
pub(crate) fn arguments(binding: &Binding, path: &DataPath) -> Vec<Location> {
    let calls = binding.calls.iter().flat_map(|it| &it.all);
    let places = calls.filter_map(|call| match look_up(&call.context, path.steps()) {
        Lookup::Found { field, .. } => field.declared_at.clone(),
        _ => None,
    });
    places.collect()
}
