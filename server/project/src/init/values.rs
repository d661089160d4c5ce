//! Finds the prompts among the strings of a data file, and the patterns that name them.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::data::{self, Node};
use base::limits::{MAX_PROPOSED_ITEMS, MAX_PROPOSED_STRINGS};
use base::source::{Source, TemplateId};
use db::Snapshot;
use ecow::EcoString;

use super::Claim;
use super::syntax::{self, Syntax};
use crate::claims::traced::Traced;
use crate::config::keys::KeyPattern;
use crate::pattern::pattern;
use crate::prose;

/// Each of these sets of outermost keys marks a file of a tool that has templates of its own, or none.
const OTHER_TOOLS: &[&[&str]] = &[
    &["$defs"],
    &["$schema", "definitions"],
    &["apiVersion", "kind"],
    &["asyncapi"],
    &["cells", "nbformat"],
    &["components", "paths"],
    &["http_interactions"],
    &["info", "item"],
    &["interactions"],
    &["jobs"],
    &["lockfileVersion"],
    &["openapi"],
    &["properties", "type"],
    &["runs"],
    &["services"],
    &["swagger"],
    &["tasks", "version"],
];

type Steps = Vec<EcoString>;

/// What `init` makes of one data file.
pub(super) enum Verdict {
    Claimed(Claim, Syntax),
    Doubtful,
}

/// `place` is the file's lowercase path. `None` if it has no prompt with a placeholder that lacks a call.
pub(super) fn judge(
    snapshot: &Snapshot,
    traced: &Traced,
    place: &str,
    file: &Arc<Source>,
) -> Option<Verdict> {
    let root = data::parse(file).ok().filter(|root| !has_other_use(place, root))?;
    let strings = Vec::from_iter(
        root.strings().into_iter().filter_map(|(steps, it)| Some((steps, it.as_str()?))),
    );
    // So long a list is a data set.
    let is_far_down =
        |step: &EcoString| step.parse().is_ok_and(|it: usize| it == MAX_PROPOSED_ITEMS);
    if strings.iter().flat_map(|(steps, _)| steps).any(is_far_down) {
        return None;
    }
    let has_call = |steps: &Steps| {
        traced.calls.contains_key(&TemplateId::inside(file.path(), &steps.join(".")))
    };
    let mut prompts = Vec::from_iter(strings.iter().filter(|(steps, text)| {
        text.contains('{') && is_prompt(place, steps, text) && !has_call(steps)
    }));
    // One program renders them all, so one string may tell the syntax of the others.
    let all = Vec::from_iter(prompts.iter().map(|it| it.1)).join("\n");
    let Some((syntax, tags)) = syntax::of_strings(snapshot, file.path(), &all) else {
        return syntax::has_tags(&all).then_some(Verdict::Doubtful);
    };
    prompts.retain(|(_, text)| tags.is_match(text));
    if prompts.len() > MAX_PROPOSED_STRINGS {
        return None;
    }

    let wanted = BTreeSet::from_iter(prompts.iter().map(|it| &it.0));
    let unwanted = Vec::from_iter(strings.iter().map(|it| &it.0).filter(|it| !wanted.contains(it)));
    let keys = patterns(&wanted, &unwanted);
    let claim = Claim { path: file.path().to_owned(), templates: wanted.len(), keys };
    (!claim.keys.is_empty()).then_some(Verdict::Claimed(claim, syntax))
}

fn has_other_use(place: &str, root: &Node) -> bool {
    let is_named_so = pattern!(
        r"(?:^|[/._-])(?:_?locales?|i18n|l10n|intl|nls|langs?|languages|translations?|messages|datasets?|cassettes|snapshots|logs|traces|trajectories)[/._-]"
        r"|(?:^|/)(?:[a-z]{2}[-_][a-z]{2,4}|ar|de|en|es|fr|it|ja|ko|nl|pl|pt|ru|tr|zh)\.\w+$"
        r"|(?:^|/)(?:\.git\w+|\.circleci|\.vscode|docs?|website|charts?|helm|k8s)/|(?:^|/)(?:package|\.gitlab-ci)\.\w+$"
    );
    // A folder of prompts may well have one file for each language.
    let outside = place.split_once("prompt").map_or(place, |(before, _)| before);
    is_named_so.is_match(outside)
        || OTHER_TOOLS.iter().any(|keys| keys.iter().all(|key| root.get(key).is_some()))
}

/// No call speaks for the string, so its key and its place, or its own words, must.
fn is_prompt(place: &str, steps: &[EcoString], text: &str) -> bool {
    let key = steps.join(".").to_lowercase();
    let describes = pattern!(
        r"(?:^|[._-])(?:desc|\w*description|title|name|label|help|hint|placeholder|tooltip|comment|url|command|run|script|code)$"
        r"|(?:^|\.)(?:examples?|tests?|demonstrations?|history|results?)\."
    );
    let names_prompt = pattern!(r"prompts?(?:[_-]?(?:template|text))?(?:\.|$)").is_match(&key);
    let names_message = pattern!(
        r"(?:^|[._-])(?:system|user|human|assistant|instructions?|template|content)(?:[_-]?(?:message|template))?$"
    )
    .is_match(&key);
    let is_placed = place.contains("prompt");
    if describes.is_match(&key) || prose::has_other_use(place, "", text, is_placed || names_prompt)
    {
        return false;
    }
    // A short `prompt` may be a question to the person at the keyboard.
    let is_long = text.trim().contains('\n') || text.split_whitespace().count() > 15;
    let signs =
        prose::cues(text) + usize::from(names_prompt) + usize::from(names_prompt && is_long);
    is_placed && (names_prompt || names_message || prose::is_prose(text))
        || prose::addresses_a_model(text)
        || prose::is_prose(text) && signs > 1
}

/// Patterns that match the `wanted` keys and no others. A `*` takes the place of several keys.
fn patterns(wanted: &BTreeSet<&Steps>, unwanted: &[&Steps]) -> Vec<String> {
    let (mut patterns, mut left) = (Vec::new(), wanted.clone());
    while let Some(steps) = left.pop_first() {
        let fits = |other: &Steps, at: usize| {
            other.len() == steps.len()
                && other[..at] == steps[..at]
                && other[at + 1..] == steps[at + 1..]
        };
        let wildcard = (0..steps.len()).find(|&at| {
            left.iter().any(|it| fits(it, at)) && !unwanted.iter().any(|it| fits(it, at))
        });
        let mut pattern = steps.clone();
        if let Some(at) = wildcard {
            left.retain(|it| !fits(it, at));
            pattern[at] = "*".into();
        }
        // A key may have a `*` or a dot of its own, and so match more than itself.
        let pattern = pattern.join(".");
        if KeyPattern::new(&pattern).is_ok_and(|key| !unwanted.iter().any(|it| key.matches(it))) {
            patterns.push(pattern);
        }
    }
    patterns
}
