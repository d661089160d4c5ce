//! Tells a user who followed loop's guide to prompt templates where that guide is wrong.

use base::advice::Advice;
use base::data::Node;
use base::finding::Finding;
use base::rule::Rule;

use super::kinds::{Kind, Situation};
use super::scalar;

pub(super) const COPYING_IS_NOT_ENOUGH: &str =
    "loop's guide is wrong that copying a template there is enough";

/// The advice on a value of `comments` that loop refuses.
pub(super) fn on_comments(value: &Node) -> Option<Advice> {
    let meant = if scalar::flag(value)? { "all" } else { "none" };
    Some(Advice::respell("loop's guide is wrong to show a boolean here", value.span, meant))
}

/// The advice on a finding in a template.
pub(super) fn on_finding(finding: &Finding, situation: &Situation) -> Option<Advice> {
    let is = |kind| situation.kinds.contains(&kind);
    let is_nil_pr = finding.rule == Rule::PossiblyNil && finding.message.starts_with("`PR`");
    // The guide lists no `.PR.Title`, which is empty in every kind.
    let is_of_other_kind = finding.rule == Rule::NeverFilled && finding.location.text() != "Title";
    let correction = if is_nil_pr && is(Kind::Review) && situation.has_self_review {
        "loop's guide is wrong that `review` always has `.PR`: \
         with `workflow.self_review` it also runs before there is a pull request"
    } else if (is_nil_pr || is_of_other_kind) && (is(Kind::SetupStep) || is(Kind::VerifyStep)) {
        "loop's guide is wrong that an agent step gets the same data as the prompts"
    } else {
        return None;
    };
    Some(Advice::new(correction))
}
