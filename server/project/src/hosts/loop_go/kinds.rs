//! The kinds of template, and which fields loop fills for each.

use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    Plan,
    Session,
    Verify,
    SelfReview,
    Review,
    Ci,
    Conflict,
    PrTitle,
    PrBody,
    SetupStep,
    VerifyStep,
    BeforePrStep,
    MergedStep,
    CleanupStep,
    BlockedStep,
    FailedStep,
}

/// What decides the data that one template gets. With no kinds nothing is known, and nothing is reported.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Situation {
    pub(super) kinds: BTreeSet<Kind>,
    /// `review` then also runs before there is a pull request.
    pub(super) has_self_review: bool,
    pub(super) lacks_comments: bool,
}

/// Each kind with its section and key in `loop.yaml`.
pub(super) const KEYS: [(Kind, &str, &str); 16] = [
    (Kind::Plan, "prompts", "plan"),
    (Kind::Session, "prompts", "session"),
    (Kind::Verify, "prompts", "verify"),
    (Kind::SelfReview, "prompts", "self_review"),
    (Kind::Review, "prompts", "review"),
    (Kind::Ci, "prompts", "ci"),
    (Kind::Conflict, "prompts", "conflict"),
    (Kind::PrTitle, "pr", "title"),
    (Kind::PrBody, "pr", "body"),
    (Kind::SetupStep, "steps", "setup"),
    (Kind::VerifyStep, "steps", "verify"),
    (Kind::BeforePrStep, "steps", "before_pr"),
    (Kind::MergedStep, "steps", "merged"),
    (Kind::CleanupStep, "steps", "cleanup"),
    (Kind::BlockedStep, "steps", "blocked"),
    (Kind::FailedStep, "steps", "failed"),
];

impl Kind {
    pub(super) fn is_agent_prompt(self) -> bool {
        !matches!(self, Kind::PrTitle | Kind::PrBody)
    }

    /// Whether this field of the root can have a value.
    fn fills(self, field: &str) -> bool {
        use Kind::*;
        match field {
            "PR" => !matches!(self, Plan | Session | SelfReview | PrTitle | PrBody | BeforePrStep),
            "Attempt" | "Summary" => !matches!(self, Plan | SetupStep),
            "Round" => !matches!(self, Plan | Session | SetupStep),
            "Plan" => self != Plan,
            "Reviews" | "ReviewComments" | "PRComments" => matches!(self, Review | Ci),
            "RepliesFile" => self == Review,
            "Checks" => self == Ci,
            "Conflicts" => self == Conflict,
            "VerifyStep" | "VerifyOutput" => self == Verify,
            "Diff" | "FindingsFile" => self == SelfReview,
            _ => true,
        }
    }
}

impl Situation {
    pub(super) fn fills(&self, field: &str) -> bool {
        self.kinds.is_empty() || self.kinds.iter().any(|kind| kind.fills(field))
    }

    pub(super) fn may_lack_pr(&self) -> bool {
        self.kinds.iter().any(|kind| match kind {
            Kind::Review => self.has_self_review,
            Kind::Ci | Kind::Conflict | Kind::MergedStep => false,
            _ => true,
        })
    }

    /// Says who fills `field`, if this template's kinds do not.
    pub(super) fn why_empty(&self, field: &str) -> Option<String> {
        if self.fills(field) {
            return None;
        }
        let own = names(|kind| self.kinds.contains(&kind));
        let others =
            match KEYS.iter().filter(|(kind, ..)| kind.fills(field)).count() > KEYS.len() / 2 {
                true => format!("in every kind but {}", names(|kind| !kind.fills(field))),
                false => format!("only in {}", names(|kind| kind.fills(field))),
            };
        Some(format!("loop never fills `.{field}` in {own}; it does {others}"))
    }
}

fn names(is_wanted: impl Fn(Kind) -> bool) -> String {
    let wanted = KEYS.iter().filter(|(kind, ..)| is_wanted(*kind));
    let names: Vec<String> = wanted.map(|(_, section, key)| format!("`{section}.{key}`")).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
