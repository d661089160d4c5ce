//! Tells a user who followed Loop's guide to writing templates where that guide is wrong.

use base::advice::Advice;
use base::finding::Finding;
use base::rule::Rule;

pub(super) const SPECIFICITY: &str =
    "Loop's guide is wrong that specificity is the number of conditions";

pub(super) const PROJECT_SCOPE: &str = "Loop's guide is wrong to call `projectId` a scope: \
                                        only `conditions.projectId` keeps other issues out";

pub(super) const FAILED_SESSIONS: &str = "Loop's guide is wrong that this finds issues that \
                                          failed before: it looks for a canceled sibling";

/// The advice on a finding in a template.
pub(super) fn on_finding(finding: &Finding) -> Option<Advice> {
    let marked = finding.location.text();
    let correction = match finding.rule {
        Rule::GluedFence if marked.contains("api_reference") => {
            "the full example in Loop's guide has this mistake too"
        }
        Rule::HostRefuses if marked == "{{{" => "Loop's guide leaves this rule out",
        _ => return None,
    };
    Some(Advice::new(correction))
}
