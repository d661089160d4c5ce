//! The names that a template reads and that its context lacks.

use std::collections::hash_map::Entry;

use base::source::Location;
use base::types::Type;
use ecow::EcoString;

use super::{Absence, Checker};
use crate::operand::{Operand, Step};
use crate::parse::Name;

/// A place that reads a name which its owner lacks.
#[derive(Clone)]
pub struct Absent {
    pub location: Location,
    pub name: EcoString,
    pub owner: Operand,
    /// The template guards the name in a way that holds in its engine, or no data runs the place.
    pub is_guarded: bool,
    /// Some data does not run the place.
    pub is_conditional: bool,
    /// The engine fails if it runs the place.
    pub fails: bool,
}

impl Absent {
    fn gravity(&self) -> impl Ord + use<> {
        (self.fails, !self.is_guarded, !self.is_conditional)
    }
}

impl Checker<'_> {
    /// Notes a field that `owner` lacks, and reports nothing. [`Checker::missing`] does both.
    pub fn note_absence(&mut self, owner: &Operand, name: &Name, absence: Absence) {
        if self.is_muted || self.source.is_stand_in() {
            return;
        }
        let is_guarded = self.never_runs()
            || match absence {
                Absence::AlwaysFails => false,
                Absence::IsTested => true,
                Absence::Fails | Absence::Passes => {
                    self.is_assumed(&owner.step(Step::Key(name.text.clone()), Type::UNKNOWN))
                }
            };
        let absent = Absent {
            location: self.at(name.span),
            name: name.text.clone(),
            owner: owner.clone(),
            is_guarded,
            is_conditional: self.is_conditional(),
            fails: !is_guarded && absence != Absence::Passes,
        };
        let spot = self.spot(name.span);
        let absences = &mut self.facts.absences;
        match self.absent_places.entry(spot) {
            Entry::Occupied(index) if absences[*index.get()].gravity() >= absent.gravity() => {}
            Entry::Occupied(index) => absences[*index.get()] = absent,
            Entry::Vacant(index) => {
                index.insert(absences.len());
                absences.push(absent);
            }
        }
    }
}
