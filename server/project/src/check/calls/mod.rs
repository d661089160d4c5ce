//! Holds a template against the calls that render it.

mod demands;
mod escaping;
mod fixes;
mod handling;
mod interpolation;
mod names;
mod sources;
mod unseen;
mod unused;

use std::path::PathBuf;
use std::sync::Arc;

use base::finding::{Finding, Note, Severity};
use base::paths;
use base::rule::Rule;
use base::source::Location;
use base::types::Type;
use db::Snapshot;
use program::trace::RenderCall;
use template::checker::Facts;
use template::parse::Template;

pub(super) use self::escaping::once_for_each_setup;
pub(super) use self::sources::source_findings;
use crate::binding::{Binding, Calls, Origin};
use crate::claims::traced::root_around;

/// What a finding says about each call that it concerns.
pub const RENDERED_BY: &str = "rendered by this call";

/// One template, with what is known of its calls.
struct Review<'a> {
    snapshot: &'a Snapshot,
    binding: &'a Binding,
    calls: &'a Calls,
    template: &'a Arc<Template>,
    /// Messages give paths from here.
    root: PathBuf,
}

/// Adds to the `facts` of a walk what only the calls can tell, and rewords what they bear on.
pub(super) fn review(
    snapshot: &Snapshot,
    binding: &Binding,
    template: &Arc<Template>,
    facts: &mut Facts,
) {
    let Some(calls) = &binding.calls else { return };
    let root = root_around(snapshot, &binding.template.file).unwrap_or_default();
    let review = Review { snapshot, binding, calls, template, root };
    review.excuse_interpolations(facts);
    review.excuse_registrations(facts);
    review.review_escapes(facts);
    // What is left of a template that cannot be parsed says nothing about its names.
    let is_understood = !facts.findings.iter().any(Finding::is_fatal);
    let mut more = Vec::from_iter(review.escaping(facts));
    more.extend(review.discarded_results(facts));
    more.extend(review.values_as_templates(facts));
    // Of the strings in a table, a program may send some as they stand.
    if binding.origin == Origin::Calls
        && binding.template.key.is_some()
        && calls.certain().next().is_none()
    {
        let is_about_text = |it: &&mut Finding| {
            it.rule != Rule::UnknownVariable && it.rule.default_severity() == Severity::Error
        };
        facts.findings.iter_mut().filter(is_about_text).for_each(|it| it.severity = Severity::Hint);
    }
    if calls.give_context && is_understood {
        review.apply_requirements(facts);
        more.extend(review.undeclared_names());
        let has_wrong_name = review.names(facts);
        more.extend(if has_wrong_name { Vec::new() } else { review.unused_values(facts) });
    }
    facts.findings.extend(more.into_iter().filter_map(|it| binding.levels.apply(it)));
}

impl Review<'_> {
    fn check_in_context(&self, context: Type) -> Facts {
        self.binding.check_in_context(self.snapshot, self.template, context)
    }

    /// `app.py:7`
    fn place(&self, location: &Location) -> String {
        format!("{}:{}", paths::relative(&self.root, location.path()), location.line())
    }

    /// The template as a message at one of its calls names it.
    fn name(&self) -> String {
        format!("`{}`", self.binding.template.short_name())
    }
}

fn with_calls<'a>(
    mut finding: Finding,
    calls: impl Iterator<Item = &'a Arc<RenderCall>>,
) -> Finding {
    let notes = calls
        .take(base::limits::MAX_LISTED_NAMES)
        .map(|call| Note::at(call.site().clone(), RENDERED_BY));
    finding.related.extend(notes);
    finding
}
