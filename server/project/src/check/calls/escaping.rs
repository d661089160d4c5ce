//! An engine that escapes HTML in the text of a prompt.

use std::sync::Arc;

use base::finding::{Finding, Note};
use base::rule::Rule;
use program::trace::{MARKUP, RenderCall, SAFE_TEXT};
use template::checker::{Escaped, Facts};
use template::operand::Step;

use super::Review;

impl Review<'_> {
    /// It stands at the first value that is altered, and its related place is the set-up.
    pub(super) fn escaping(&self, facts: &Facts) -> Option<Finding> {
        // A string that a call only may render is often one of many in a file that are no prompts.
        let is_its = |call: &RenderCall| call.is_certain || call.template.key.is_none();
        let calls = self
            .calls
            .own()
            .filter(|it| is_its(it) && !it.is_unescaped && !self.calls.is_escaping_known);
        let has_value = |place: &&Escaped| {
            !facts.absences.iter().any(|it| {
                it.location.id() == place.location.id()
                    && place.location.span.covers(it.location.span)
            })
        };
        let mut altered = facts
            .escaped
            .iter()
            .filter(has_value)
            .filter(|place| calls.clone().any(|call| may_alter(place, call)));
        let (first, setup) = (altered.next()?, &self.calls.setup);
        let message = format!(
            "the engine of {} escapes HTML, so the model reads `&lt;` for `<` here and in its other prompts; {}",
            self.place(&setup.at),
            setup.escape_remedy
        );
        let mut finding = Finding::new(Rule::HtmlEscaped, first.location.clone(), message);
        finding.related.push(Note::at(setup.at.clone(), "the engine is set up here"));
        Some(finding)
    }
}

/// One change of the set-up mends all its templates, so only the first of them keeps its finding.
pub(in crate::check) fn once_for_each_setup(findings: &mut Vec<Finding>) {
    let mut seen = std::collections::HashSet::new();
    findings.retain(|it| it.rule != Rule::HtmlEscaped || seen.insert(it.message.clone()));
}

/// A constant with no special character in it comes through as it is.
fn may_alter(place: &Escaped, call: &Arc<RenderCall>) -> bool {
    if place.ty.name.as_deref() == Some(SAFE_TEXT) {
        return false;
    }
    let Some(path) = &place.path else { return true };
    let ([Step::Key(name)] | [Step::Key(_), Step::Item, Step::Key(name)]) = path.steps() else {
        return true;
    };
    let owner = path.parent().type_in(&call.context).unwrap_or_default();
    let Some(record) = owner.as_record() else { return true };
    match record.fields.get(name) {
        Some(field) => field
            .example
            .as_ref()
            .is_none_or(|it| it.as_str().is_some_and(|it| it.contains(MARKUP))),
        None => record.rest.is_some(),
    }
}
