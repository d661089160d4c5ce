//! Finds a line that is glued to the closing code fence of a partial.
//!
//! A partial tag that is alone on its line takes the line's end with it. If the partial's text has
//! none either, what follows joins its last line, and a fence with text after it closes nothing.

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::markdown;
use base::rule::Rule;
use base::source::Span;
use template::checker::Checker;

use super::super::ast::Partial;

/// How the output so far can end.
#[derive(Clone)]
pub(super) enum Fence {
    None,
    /// With a fence and no line end.
    Last,
    /// The same, just after the partial that this finding is about.
    Exposed(Box<Finding>),
}

impl Fence {
    pub(super) fn after_text(&mut self, checker: &mut Checker<'_>, span: Span) {
        let text = checker.text(span);
        let start = text.trim_start_matches([' ', '\t']);
        if start.is_empty() {
            return;
        }
        let is_glued = !start.starts_with(['\r', '\n']);
        let ends_with_fence = text.trim_end().ends_with(['`', '~']) && {
            let last_line = text.rsplit('\n').next().unwrap_or_default().trim();
            markdown::fence(last_line) == Some(last_line)
        };
        if is_glued {
            self.after_value(checker);
        }
        *self = if ends_with_fence { Fence::Last } else { Fence::None };
    }

    pub(super) fn after_value(&mut self, checker: &mut Checker<'_>) {
        if let Fence::Exposed(finding) = std::mem::replace(self, Fence::None) {
            checker.report(*finding);
        }
    }

    /// A fence from before the call is not the partial's.
    pub(super) fn before_partial(&mut self) {
        if matches!(self, Fence::Last) {
            *self = Fence::None;
        }
    }

    pub(super) fn after_partial(&mut self, checker: &Checker<'_>, partial: &Partial) {
        let tag = checker.text(partial.span);
        let is_on_purpose = tag.starts_with("{{~") || tag.ends_with("~}}");
        if !matches!(self, Fence::Last) || partial.standalone.is_none() || is_on_purpose {
            return;
        }
        let name = checker.text(partial.call.head.span());
        let message = format!(
            "`{name}` ends with a code fence and no line end, so the next line is joined to the fence, which then closes nothing"
        );
        let rest = checker.source().text()[partial.span.end..].trim_start_matches([' ', '\t']);
        let newline = if rest.starts_with("\r\n") { "\r\n" } else { "\n" };
        let fix = Fix::new("Add a blank line", Span::empty(partial.span.end), newline);
        let advice = Advice::new("add a blank line after this tag").with_fix(fix);
        let finding = Finding::new(Rule::GluedFence, checker.at(partial.span), message);
        *self = Fence::Exposed(Box::new(finding.advised(advice)));
    }

    /// The state after one of two branches. The more dangerous one counts.
    pub(super) fn either(one: Fence, other: Fence) -> Fence {
        match (&one, &other) {
            (Fence::Exposed(_), _) | (Fence::Last, Fence::None) => one,
            _ => other,
        }
    }
}
