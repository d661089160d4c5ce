//! Environment variables. A message tells whether one is set, and never its value.

use base::advice::Advice;
use base::finding::{Finding, Fix, Severity};
use base::rule::Rule;
use base::source::Span;
use db::Snapshot;

use super::Prompt;
use crate::hosts::cueloop::scan::Variable;

impl Prompt<'_> {
    pub(super) fn variable(&mut self, variable: &Variable, snapshot: &Snapshot) -> Option<Finding> {
        let Variable { span, name, default } = *variable;
        let name = &self.text[name.range()];
        let is_set = snapshot.env(name).is_some();
        if self.text[..span.start].ends_with(['$', '\\']) {
            return Some(self.escape(variable, is_set));
        }
        let at = self.template.source.at(span);
        match default {
            Some(default) if is_set && self.text[default.range()].contains("{{") => {
                let message = format!(
                    "a default ends at its first `}}` and `{name}` is set, so the braces after it are sent too"
                );
                Some(Finding::new(Rule::WrongBraces, at, message))
            }
            None if !is_set && self.accepts(name) => {
                Some(self.wrong_braces(span, name, "names an environment variable that is unset"))
            }
            None if !is_set => {
                let message =
                    format!("`{name}` is unset here, so `{}` stays as written", at.text());
                Some(Finding::new(Rule::UnsetVariable, at, message))
            }
            _ => None,
        }
    }

    fn escape(&self, variable: &Variable, is_set: bool) -> Finding {
        let span = Span::new(variable.span.start - 1, variable.span.end);
        let name = &self.text[variable.name.range()];
        let (severity, outcome) = match (is_set, variable.default) {
            (true, _) => (Severity::Warning, "is set, so its value is sent"),
            (false, Some(_)) => (Severity::Warning, "is unset, so its default is sent"),
            (false, None) => {
                (Severity::Hint, "is unset here, but its value is sent wherever it is set")
            }
        };
        let message = format!(
            "CueLoop's guide says that this escape keeps the text literal, but CueLoop drops it before it expands variables: `{name}` {outcome}"
        );
        let is_glued = self.text[span.end..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let fix = (variable.default.is_none() && !is_glued)
            .then(|| Fix::replace(span, &format!("${name}")));
        Finding::new(Rule::UselessEscape, self.template.source.at(span), message)
            .with_severity(severity)
            .advised(Advice::new(format!("it leaves `${name}` alone")))
            .with_fixes(fix)
    }
}
