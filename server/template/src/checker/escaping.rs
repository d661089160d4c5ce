//! The places where an engine's HTML escaping may change the prompt.

use base::source::{Location, Span};
use base::types::{Kind, Type};

use super::Checker;
use crate::operand::{DataPath, Operand};

/// A place whose text HTML escaping may change.
#[derive(Clone)]
pub struct Escaped {
    pub location: Location,
    /// A computed value has none, and neither has the template's own text.
    pub path: Option<DataPath>,
    pub ty: Type,
}

impl Checker<'_> {
    /// Notes that the engine escapes `value`, which is printed at `span`.
    pub fn note_escaped(&mut self, span: Span, value: &Operand) {
        let is_sent = !self.is_muted && !self.never_runs() && !self.source.is_stand_in();
        if self.wants_findings() && is_sent && self.escaped_places.insert(self.spot(span)) {
            let Operand { ty, path } = value.clone();
            self.facts.escaped.push(Escaped { location: self.at(span), path, ty });
        }
    }
}

/// Whether a printed value of this type may hold one of `characters`, which are punctuation.
pub fn may_hold_any(ty: &Type, characters: &str) -> bool {
    let is_plain = |ty: &Type| {
        matches!(
            ty.kind,
            Kind::Null | Kind::Boolean | Kind::Integer | Kind::Number | Kind::Function(_)
        )
    };
    ty.alternatives().iter().any(|ty| match &ty.kind {
        Kind::Enum(members) => {
            let mut texts = members.iter().filter_map(|it| it.as_str());
            texts.any(|text| text.contains(|it| characters.contains(it)))
        }
        // The sign of its zone is the only such character in a time.
        Kind::Time => characters.contains('+'),
        Kind::List(item) => !is_plain(item.get()),
        _ => !is_plain(ty),
    })
}
