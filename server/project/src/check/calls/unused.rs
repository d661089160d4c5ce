//! The values that a call passes and that its template never reads.

use base::finding::{Finding, Severity};
use base::rule::Rule;
use template::checker::Facts;

use super::Review;

impl Review<'_> {
    pub(super) fn unused_values(&self, facts: &Facts) -> Vec<Finding> {
        let reads_all = facts.uses.iter().any(|it| it.is_whole && it.path.steps().is_empty())
            || facts.has_unread_partials
            || !facts.computed_calls.is_empty()
            || self.calls.setup.helpers_read_context
            || facts.findings.iter().any(|it| {
                matches!(
                    it.rule,
                    Rule::UnknownPartial
                        | Rule::ForeignPlaceholder
                        | Rule::WrongBraces
                        | Rule::UnfilledPlaceholder
                        | Rule::PartialContext
                )
            });
        let is_read = |name: &str| {
            let is_used = facts.uses.iter().any(|it| it.path.first_key() == Some(name));
            is_used || self.is_named_in_a_tag(name, facts)
        };
        let calls = self.calls.own().filter(|call| call.is_certain && !reads_all);
        let unused = calls.flat_map(|call| &call.own_values).filter(|value| !is_read(&value.name));
        let finding = |value: &program::trace::NamedValue| {
            let is_in_every_call = self
                .calls
                .certain()
                .all(|call| call.own_values.iter().any(|it| it.name == value.name));
            let message = format!(
                "{} never reads `{}`, so the model does not see it",
                self.name(),
                value.name
            );
            let finding = Finding::new(Rule::UnusedValue, value.at.clone(), message);
            if is_in_every_call { finding } else { finding.with_severity(Severity::Hint) }
        };
        unused.map(finding).collect()
    }

    /// A name in a block whose context we cannot tell may be read there, though the walk does not say so.
    fn is_named_in_a_tag(&self, name: &str, facts: &Facts) -> bool {
        if !self
            .template
            .outline
            .tags
            .iter()
            .any(|it| self.template.source.text()[it.start..].starts_with("{{"))
            && facts.reached.is_empty()
        {
            return false;
        }
        let partials = facts.reached.iter().filter_map(|it| self.snapshot.source(&it.file).ok());
        partials.chain([self.template.source.clone()]).any(|source| {
            let tags = source.text().split("{{").skip(1).filter_map(|it| it.split("}}").next());
            tags.filter(|tag| !tag.trim_start_matches(['-', '~', ' ']).starts_with(['!', '/'])).any(
                |tag| {
                    tag.split(|it: char| !it.is_alphanumeric() && it != '_')
                        .any(|word| word == name)
                },
            )
        })
    }
}
