//! What a call does wrong with its values or its result, whatever its template says.

use base::finding::{Finding, Note};
use base::rule::Rule;
use base::source::Span;
use program::trace::ValueHazard;
use template::checker::Facts;

use super::Review;

impl Review<'_> {
    pub(super) fn discarded_results(&self, facts: &Facts) -> Vec<Finding> {
        let calls = self.calls.own().filter(|it| it.is_certain && !facts.uses.is_empty());
        let finding = |call| {
            let message = format!(
                "the result of this call is thrown away, so {} keeps its placeholders; a string never changes, so assign the result",
                self.name()
            );
            let mut finding = Finding::new(Rule::UnfilledPlaceholder, call, message);
            finding
                .related
                .push(Note::at(self.template.source.at(Span::default()), "the template"));
            finding
        };
        calls.filter_map(|it| it.discarded.clone()).map(finding).collect()
    }

    pub(super) fn values_as_templates(&self, facts: &Facts) -> Vec<Finding> {
        let is_inserted = |hazard: &&ValueHazard| {
            facts.uses.iter().any(|it| it.path.first_key() == Some(&hazard.value.name))
        };
        let finding = |ValueHazard { value, patterns, remedy }: &ValueHazard| {
            let message = format!(
                "this call reads {patterns} in the value of `{}`, and so may alter it; {remedy}",
                value.name
            );
            Finding::new(Rule::ValueAsTemplate, value.at.clone(), message)
        };
        self.calls.own().flat_map(|it| &it.hazards).filter(is_inserted).map(finding).collect()
    }
}
