//! What CueLoop refuses in a prompt, and what it lets pass to the author's harm.

mod draft;
mod environment;
mod guide;
mod leftover;
mod review;

use std::collections::HashSet;

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Span;
use db::Snapshot;
use template::checker::Checker;
use template::parse::Template;
use template::rules::missing_required;

use self::draft::Draft;
use super::context::Context;
use super::files::{CODE_REVIEW, File, MERGE_CONFLICTS, Need, Slot};
use super::placeholders::PROJECT_TYPE_GUIDANCE;
use super::scan::Tag;
use super::syntax::{Tree, braced};

/// One prompt that is being judged.
struct Prompt<'a> {
    template: &'a Template,
    text: &'a str,
    file: &'static File,
    context: &'a Context,
    /// The placeholders that are not in the text, and that no finding has accounted for yet.
    missing: Vec<&'static Slot>,
}

/// Advice compares names, so a finding costs as much as many plain steps.
const STEPS_PER_FINDING: usize = 100;

pub(super) fn check(
    snapshot: &Snapshot,
    template: &Template,
    file: &'static File,
    checker: &mut Checker<'_>,
) {
    let text = template.source.text();
    let tree: &Tree = template.tree();
    let context = Context::of(snapshot, template.source.path());
    let is_missing = |slot: &&Slot| !text.contains(&braced(slot.placeholder.name));
    let missing = file.slots.iter().filter(is_missing).collect();
    let mut prompt = Prompt { template, text, file, context: &context, missing };

    let mut refused = HashSet::new();
    for span in Draft::new(text, file, snapshot, |path| context.prints(path)).leftovers() {
        if !(0..STEPS_PER_FINDING).all(|_| checker.step(span)) {
            return;
        }
        if refused.insert(span.start) {
            checker.report(prompt.leftover(span));
        }
    }
    for variable in &tree.variables {
        if !refused.contains(&variable.span.start) {
            checker.report(prompt.variable(variable, snapshot));
        }
    }
    for tag in &tree.tags {
        if !refused.contains(&tag.span.start) && !tree.is_in_variable(tag) {
            checker.report(prompt.near_miss(tag));
        }
    }
    for slot in &prompt.missing {
        checker.report(prompt.absence(slot));
    }
    if file.name == CODE_REVIEW {
        checker.report(review::cut_text(template));
    }
    if file.name == MERGE_CONFLICTS {
        let message = "no command of CueLoop 0.7.2 sends this prompt, although its guide says that parallel runs do";
        let finding = Finding::new(Rule::IgnoredFile, template.start(), message);
        checker.report(finding.with_severity(Severity::Hint));
    }
}

impl Prompt<'_> {
    fn accepts(&self, name: &str) -> bool {
        self.file.slot(name).is_some()
            || name.strip_prefix("config.").is_some_and(|path| self.context.prints(path))
    }

    /// Notes that a finding stands for `name`. Tells whether CueLoop fails for the lack of it.
    fn account_for(&mut self, name: &str) -> bool {
        let index = self.missing.iter().position(|slot| slot.placeholder.name == name);
        index.is_some_and(|index| self.missing.remove(index).need == Need::Enforced)
    }

    fn near_miss(&mut self, tag: &Tag) -> Option<Finding> {
        let name = &self.text[tag.name.range()];
        // An unclosed tag may end a sentence.
        let name = if tag.closing == 0 { name.trim_end_matches('.') } else { name };
        let end = if tag.closing == 0 { tag.name.start + name.len() } else { tag.span.end };
        let effect = match (tag.opening, tag.closing) {
            _ if !self.accepts(name) => return None,
            // Further closing braces may end a JSON object.
            (1, 0) | (2, 2..) | (3.., 2) => return None,
            (3.., 3..) => "is sent with braces around its value",
            _ => "is sent as it stands",
        };
        Some(self.wrong_braces(Span::new(tag.span.start, end), name, effect))
    }

    fn wrong_braces(&mut self, span: Span, name: &str, effect: &str) -> Finding {
        let written = &self.text[span.range()];
        let (severity, message) = match self.account_for(name) {
            true => (
                Severity::Error,
                format!("CueLoop requires `{name}`, and does not see it in `{written}`"),
            ),
            false => (Severity::Warning, format!("`{written}` {effect}")),
        };
        Finding::new(Rule::WrongBraces, self.template.source.at(span), message)
            .with_severity(severity)
            .advised(Advice::respell(
                "a placeholder has two braces on each side",
                span,
                &braced(name),
            ))
    }

    fn absence(&self, slot: &Slot) -> Option<Finding> {
        let (name, carries) = (slot.placeholder.name, slot.placeholder.carries);
        let (severity, message) = match slot.need {
            Need::Enforced => {
                (Severity::Error, format!("CueLoop refuses `{}` without `{name}`", self.file.name))
            }
            Need::Guide if slot.placeholder == PROJECT_TYPE_GUIDANCE => (
                Severity::Warning,
                format!("without `{name}`, the agent receives {carries} only at the very end"),
            ),
            Need::Optional if !self.context.has_text_for(self.file, slot) => return None,
            Need::Guide | Need::Optional => (
                Severity::Warning,
                format!("without `{name}`, the agent will not receive {carries}"),
            ),
        };
        let message = message + guide::on_absence(self.file, slot);
        Some(
            missing_required::finding(self.template, &braced(name), message)
                .with_severity(severity),
        )
    }
}

impl Tree {
    fn is_in_variable(&self, tag: &Tag) -> bool {
        let next = self.variables.partition_point(|it| it.span.end <= tag.span.start);
        self.variables.get(next).is_some_and(|it| it.span.contains(tag.span.start))
    }
}
