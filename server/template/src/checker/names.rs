//! Looks up fields, and keeps track of which values a template uses and tests.

use std::sync::Arc;

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::limits::MAX_ASSUMED_GUARDS;
use base::source::Span;
use base::types::{Kind, Type};

use super::{Checker, Demand};
use crate::operand::{Operand, Step, Use};
use crate::parse::Name;
use crate::rules::unknown_name;
use crate::symbol::{Meaning, Symbol};

/// What the engine does about a name that is not there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    /// It fails, unless a condition has found the name to be there.
    Fails,
    /// It fails even in a condition, so nothing can guard the name.
    AlwaysFails,
    /// It goes on, with no value.
    Passes,
    /// The template asks whether the name is there, and gets no for an answer.
    IsTested,
}

impl Checker<'_> {
    /// Reads the field `name` of `owner`. With `None` it cannot have one: see [`Checker::missing`].
    pub fn field(&mut self, owner: &Operand, name: &Name) -> Option<Operand> {
        self.offer_fields(name.span, owner);
        let record = owner.ty.as_record();
        let field = record.and_then(|record| record.fields.get(&name.text));
        let ty = match (field, &owner.ty.kind) {
            (Some(field), _) => field.ty.get().clone(),
            (None, Kind::Unknown | Kind::Null) => Type::UNKNOWN,
            (None, _) => record?.rest.as_ref()?.get().clone(),
        };
        let value = if field.is_some() && matches!(ty.kind, Kind::Function(_)) {
            // A method may read any part of its receiver.
            self.use_whole(owner);
            Type::from(ty.kind).into()
        } else {
            owner.step(Step::Key(name.text.clone()), ty)
        };
        if !self.is_probed(name.span) {
            self.note_use(&value, false);
        }
        self.note_provided(name);
        self.refer(name.span, || match field {
            Some(field) => Symbol::field(owner, field),
            None => Symbol::new(name.text.clone(), Meaning::Field(value.clone())),
        });
        Some(value)
    }

    /// Notes that `name` stands for `symbol`, which the syntax has found in its own scopes.
    pub fn found(&mut self, name: &Name, symbol: Symbol) {
        self.note_provided(name);
        self.refer(name.span, || symbol);
    }

    fn note_provided(&mut self, name: &Name) {
        if self.is_in_partial() && !self.source.is_stand_in() {
            self.facts.provided.push(self.at(name.span));
        }
    }

    /// Reports a field that `owner` lacks. Its value is unknown, so nothing follows from the mistake.
    pub fn missing(
        &mut self,
        owner: &Operand,
        name: &Name,
        absence: Absence,
        advice: impl FnOnce(&Self) -> Option<Advice>,
    ) -> Operand {
        self.note_absence(owner, name, absence);
        let value = owner.step(Step::Key(name.text.clone()), Type::UNKNOWN);
        let place =
            (Arc::as_ptr(&self.source).addr(), name.span, base::rule::Rule::UnknownVariable);
        let is_guarded =
            absence == Absence::IsTested || self.is_unreached || self.is_assumed(&value);
        let fails = absence == Absence::AlwaysFails || absence == Absence::Fails && !is_guarded;
        let is_known = self.reported.get(&place).is_some_and(|it| !fails || *it == Severity::Error);
        if self.is_muted || self.source.is_stand_in() || is_known {
            return value;
        }
        let at = self.at(name.span);
        let finding = match self.may_compare(owner.ty.as_record().map_or(0, |it| it.fields.len())) {
            true => unknown_name::variable(at, name, owner, advice(self)),
            false => unknown_name::bare_variable(at, name, owner),
        };
        if fails {
            self.report(finding.with_severity(Severity::Error));
        } else if is_guarded {
            self.report_unless_provided(finding);
        } else {
            self.report(finding);
        }
        value
    }

    /// Reports a missing name, unless this is a partial and another caller provides it.
    pub fn report_unless_provided(&mut self, finding: Finding) {
        let Some(finding) = self.admit(finding) else { return };
        if self.is_in_partial() && !self.is_full {
            self.facts.doubts.push(finding);
        } else {
            self.facts.findings.push(finding);
        }
    }

    pub fn offer_fields(&mut self, span: Span, owner: &Operand) {
        if owner.ty.is_unknown() && self.is_probed(span) {
            self.facts.undeclared.push((span, owner.clone()));
        }
        self.offer(span, |_| Symbol::fields(owner));
    }

    /// Notes that all of `value` may reach the prompt.
    pub fn use_whole(&mut self, value: &Operand) {
        self.note_use(value, true);
    }

    /// Walks code whose text never reaches the prompt, so that it uses no required name.
    pub fn unsent(&mut self, walk: impl FnOnce(&mut Self)) {
        let sent = self.facts.uses.len();
        walk(self);
        self.facts.uses.truncate(sent);
    }

    /// Notes a loop over `list`, and gives its item.
    pub fn iterate(&mut self, list: &Operand) -> Operand {
        let item = list.item();
        self.note_use(&item, false);
        item
    }

    fn note_use(&mut self, value: &Operand, is_whole: bool) {
        if self.is_guessing() {
            self.note_need(value, Demand::Exists, true);
        } else if !self.wants_findings()
            || self.expected.wants_uses
            || !self.expected.required.is_empty()
        {
            self.facts.uses.extend(value.path.clone().map(|path| Use { path, is_whole }));
        }
    }

    /// Walks code that runs only for some data, and only if each of `present` is there.
    pub fn conditionally<T>(
        &mut self,
        present: &[Operand],
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (outer, was_unreached) = (self.assumed.len(), self.is_unreached);
        self.assumed.extend(present.iter().filter_map(|value| value.path.clone()));
        self.calls.conditions += 1;
        let result = walk(self);
        self.calls.conditions -= 1;
        self.assumed.truncate(outer);
        self.is_unreached = was_unreached;
        result
    }

    /// Walks a definition that nothing calls. Its mistakes count, but it adds nothing to the prompt.
    pub fn uncalled(&mut self, walk: impl FnOnce(&mut Self)) {
        let was_uncalled = std::mem::replace(&mut self.is_uncalled, true);
        self.conditionally(&[], walk);
        self.is_uncalled = was_uncalled;
    }

    pub(super) fn never_runs(&self) -> bool {
        self.is_unreached || self.is_uncalled
    }

    /// Notes that no data which the context declares runs the rest of the innermost conditional code.
    pub fn mark_unreached(&mut self) {
        self.is_unreached = true;
    }

    pub fn is_unreached(&self) -> bool {
        self.is_unreached
    }

    /// Notes that the rest of the innermost conditional code runs only if each of `present` is there.
    pub fn assume(&mut self, present: &[Operand]) {
        if self.assumed.len() < MAX_ASSUMED_GUARDS {
            self.assumed.extend(present.iter().filter_map(|value| value.path.clone()));
        }
    }

    /// The values that the nearest conditions have found to be there.
    pub fn innermost_guards(&self) -> Vec<Operand> {
        let paths = self.assumed.iter().rev().take(8).cloned();
        paths.map(|path| Operand { ty: Type::UNKNOWN, path: Some(path) }).collect()
    }

    pub fn is_conditional(&self) -> bool {
        self.calls.conditions > 0
    }

    /// Whether an enclosing condition has found `value`, or something inside it, to be there.
    pub fn is_assumed(&self, value: &Operand) -> bool {
        value.path.as_ref().is_some_and(|path| {
            self.assumed.iter().any(|assumed| assumed.steps().starts_with(path.steps()))
        })
    }
}
