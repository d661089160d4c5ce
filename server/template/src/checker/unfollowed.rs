//! What a walk cannot follow: calls of partials that the data names, and values that it loses sight of.

use base::source::Location;
use base::types::Type;
use ecow::EcoString;

use super::{Checker, Purpose};

/// A call whose partial is named by the data.
#[derive(Clone)]
pub struct ComputedCall {
    /// The expression that gives the name.
    pub location: Location,
    /// What the name starts with, whatever the data.
    pub prefix: EcoString,
    /// What the name ends with, whatever the data.
    pub suffix: EcoString,
    /// The caller's own names that the partial sees.
    pub locals: Vec<EcoString>,
    /// The context that the partial gets.
    pub context: Type,
}

/// A declared name that code may reach without spelling it in a way that the walk understands.
pub struct HiddenUse {
    pub declared_at: Location,
    /// Where the walk lost sight of the macro or object that has the name.
    pub lost_at: Location,
}

impl ComputedCall {
    /// A call that may enter any partial.
    pub fn new(location: Location, locals: Vec<EcoString>, context: Type) -> ComputedCall {
        ComputedCall {
            location,
            prefix: EcoString::new(),
            suffix: EcoString::new(),
            locals,
            context,
        }
    }

    pub fn may_name(&self, partial: &str) -> bool {
        partial.strip_prefix(&*self.prefix).is_some_and(|rest| rest.ends_with(&*self.suffix))
    }

    /// Whether the partial is sure to find `name`.
    pub fn provides(&self, name: &str) -> bool {
        self.locals.iter().any(|it| it == name)
            || self.context.as_record().is_some_and(|it| it.fields.contains_key(name))
    }
}

impl Checker<'_> {
    pub fn computed_call(&mut self, call: ComputedCall) {
        if self.spend(call.locals.len(), call.location.span) {
            self.facts.computed_calls.push(call);
        }
        self.dynamic_partial();
    }

    pub fn wants_references(&self) -> bool {
        matches!(self.purpose, Purpose::References)
    }

    pub fn note_hidden_use(&mut self, declared_at: Location, lost_at: Location) {
        self.facts.hidden_uses.push(HiddenUse { declared_at, lost_at });
    }
}
