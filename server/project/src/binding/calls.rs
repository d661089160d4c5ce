//! The calls in the user's program that render a binding's template.

use std::sync::Arc;

use base::types::{Kind, Record, Type};
use program::trace::{RenderCall, Setup};

#[derive(Clone)]
pub struct Calls {
    /// Every call of the template, whichever set-up it has.
    pub all: Vec<Arc<RenderCall>>,
    /// The set-up that the binding stands for.
    pub setup: Arc<Setup>,
    /// The binding's context is what they pass, since no entry declares one.
    pub give_context: bool,
    /// The record of the entry's `variables`, which count as passed by every call.
    pub added: Type,
    /// The config states whether the engine escapes.
    pub is_escaping_known: bool,
}

impl Calls {
    /// The calls that surely render the template, with whichever set-up.
    pub fn certain(&self) -> impl Iterator<Item = &Arc<RenderCall>> + Clone {
        self.all.iter().filter(|call| call.is_certain)
    }

    /// The calls that render it, or may, with the binding's set-up.
    pub fn own(&self) -> impl Iterator<Item = &Arc<RenderCall>> + Clone {
        self.all.iter().filter(|call| call.setup == self.setup)
    }
}

/// Adds the fields of `names` that `context` lacks. A context that is no record stays as it is.
pub fn with_names(context: &Type, names: &Type) -> Type {
    let (Some(record), Some(names)) = (context.as_record(), names.as_record()) else {
        return context.clone();
    };
    let mut record = Record::clone(record);
    for (name, field) in &names.fields {
        record.fields.entry(name.clone()).or_insert_with(|| Arc::clone(field));
    }
    Type { kind: Kind::Record(Arc::new(record)), ..context.clone() }
}
