//! What a framework asks of a template's names before its engine runs.

use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::types::{Field, Type};
use template::checker::{Absent, Facts};

use super::Review;

impl Review<'_> {
    /// No guard of the template helps where the library wants the value in any case.
    pub(super) fn apply_requirements(&self, facts: &mut Facts) {
        let required = &self.calls.setup.required;
        for absent in
            facts.absences.iter_mut().filter(|it| it.owner.is_root() && required.has(&it.name))
        {
            (absent.is_guarded, absent.is_conditional, absent.fails) = (false, false, true);
            let is_there = |it: &&mut Finding| {
                it.rule == Rule::UnknownVariable && it.location == absent.location
            };
            let message = format!(
                "the context has no `{}`; the library requires it, even where the template guards it",
                absent.name
            );
            let finding = Finding::new(Rule::UnknownVariable, absent.location.clone(), message)
                .with_severity(Severity::Error);
            match (facts.findings.iter_mut().find(is_there), self.binding.levels.apply(finding)) {
                (Some(known), Some(required)) => known.severity = required.severity,
                (None, required) => facts.findings.extend(required),
                (Some(_), None) => {}
            }
        }
    }

    /// The names that the template reads and that its constructor is not told.
    pub(super) fn undeclared_names(&self) -> Vec<Finding> {
        let Some(names) = &self.calls.setup.allowed_names else { return Vec::new() };
        let context = Type::record(names.iter().map(|it| Field::new(it, Type::UNKNOWN)));
        let absences = self.check_in_context(context).absences;
        let is_passed = |name| {
            self.binding
                .context
                .as_record()
                .is_none_or(|it| it.rest.is_some() || it.fields.contains_key(name))
        };
        let finding = |absent: &Absent| {
            let message = format!(
                "the input variables at {} lack `{}`, so the constructor fails",
                self.place(&self.calls.setup.at),
                absent.name
            );
            Finding::new(Rule::UnknownVariable, absent.location.clone(), message)
                .with_severity(Severity::Error)
        };
        // A name that no call passes either is reported as that.
        absences
            .iter()
            .filter(|it| it.owner.is_root() && is_passed(&it.name))
            .map(finding)
            .collect()
    }
}
