//! Tells the checker what `html/template` refuses, and what it changes.

use std::collections::HashMap;
use std::sync::Arc;

use base::source::Span;
use base::types::Type;
use template::checker::{Checker, may_hold_any};
use template::parse::{Name, Template};

use super::super::ast::{Action, Tree};
use super::super::html::{self, ESCAPED_CHARACTERS, Stop};
use super::value::Value;
use super::{Resolver, Templates, identity};

/// The parts that Go changes in each text, by the address of its source and the offset of its start.
pub(super) type Changes = HashMap<(usize, usize), Vec<Span>>;

/// Reads the template as HTML, and reports what makes Go fail.
pub(super) fn read_as_html(
    checker: &mut Checker<'_>,
    template: &Template,
    templates: &Templates<'_>,
) -> Changes {
    // A partial may be called in the middle of a tag.
    if !checker.wants_findings() || checker.lacks_caller() || !template.errors.is_empty() {
        return Changes::new();
    }
    let find = |name: &Name| match checker.environment.partial(&name.text) {
        Some(partial) => partial.ok(),
        None => {
            let mut files = templates.partials(checker).iter();
            files.find(|it| it.tree::<Tree>().definition(&name.text).is_some()).cloned()
        }
    };
    let mut changes = Changes::new();
    match html::plan(template, &find) {
        Ok(plan) => {
            for reading in plan.readings {
                for (start, parts) in reading.changes {
                    let key = (Arc::as_ptr(&reading.source).addr(), start);
                    changes.entry(key).or_default().extend(parts.iter().map(|(span, _)| *span));
                }
            }
        }
        Err(Stop::Refused(finding)) => checker.report(*finding),
        Err(Stop::BadCall(_)) => {}
    }
    changes
}

impl Resolver<'_> {
    pub(super) fn note_changed_text(&self, checker: &mut Checker<'_>, text: Span) {
        for &part in self.changes.get(&(identity(self.template), text.start)).into_iter().flatten()
        {
            if checker.step(part) {
                checker.note_escaped(part, &Type::STRING.into());
            }
        }
    }

    pub(super) fn note_escaped_value(
        &self,
        checker: &mut Checker<'_>,
        action: &Action,
        value: &Value,
    ) {
        if self.engine.escapes && value.may_be_escaped() {
            checker.note_escaped(action.span, &value.operand);
        }
    }
}

impl Value {
    /// Go prints such a value as it is, but not a text that a function makes of it.
    pub(super) fn is_html(&self) -> bool {
        self.operand.ty.name.as_deref() == Some("template.HTML")
    }

    pub(super) fn may_be_escaped(&self) -> bool {
        let ty = &self.operand.ty;
        match &self.text {
            Some(text) => text.iter().any(|it| ESCAPED_CHARACTERS.as_bytes().contains(it)),
            None => !self.is_verbatim && !self.is_html() && may_hold_any(ty, ESCAPED_CHARACTERS),
        }
    }
}
