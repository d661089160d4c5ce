//! Notes where the walk loses sight of a macro, a module or a namespace.
//!
//! From there on, code may use its parameters or members unseen, so they cannot be renamed.

use std::collections::HashSet;
use std::sync::Arc;

use base::source::{Location, Span};
use template::checker::Checker;

use super::super::ast::{Expr, ExprKind, Operator, StepKind};
use super::Resolver;
use super::arguments::spreads_keywords;
use super::macros::Code;
use super::value::{Form, Value};

pub(super) struct Lost<'r> {
    form: Form<'r>,
    /// The page that `self` stands for there.
    page: usize,
    at: Location,
}

impl<'r> Resolver<'r> {
    /// Notes that the walk does not follow `value` beyond `at`.
    pub(super) fn lose(&mut self, checker: &Checker<'_>, value: &Value<'r>, at: Span) {
        self.lose_at(checker, value, || checker.at(at));
    }

    pub(super) fn lose_at(
        &mut self,
        checker: &Checker<'_>,
        value: &Value<'r>,
        at: impl FnOnce() -> Location,
    ) {
        let has_names = matches!(
            value.form,
            Form::Macro(_) | Form::Module(_) | Form::Namespace(_) | Form::Blocks
        );
        if has_names && checker.wants_references() {
            let (form, page) = (value.form.clone(), self.place.page);
            self.lost.push(Lost { form, page, at: at() });
        }
    }

    /// Takes back the losses, from the index `first` on, of values whose truth is all that `condition` asks for.
    pub(super) fn recover_tested(&mut self, checker: &Checker<'_>, condition: &Expr, first: usize) {
        let mut newest = self.lost.split_off(first);
        let is_here = |at: &Location| Arc::ptr_eq(&at.source, checker.source());
        newest.retain(|it| !(is_here(&it.at) && only_tests(condition, it.at.span)));
        self.lost.append(&mut newest);
    }

    /// Runs after the walk, since a namespace may gain fields after it is lost.
    pub(super) fn note_hidden_uses(&mut self, checker: &mut Checker<'_>) {
        let (mut scopes, mut routines, mut pages) =
            (HashSet::new(), HashSet::new(), HashSet::new());
        self.lost.reverse();
        while let Some(Lost { form, page, at }) = self.lost.pop() {
            let mut names = Vec::new();
            match form {
                Form::Module(scope) | Form::Namespace(scope) if scopes.insert(scope) => {
                    for member in self.scopes[scope].names.values() {
                        let Some(declared_at) = &member.declared_at else { continue };
                        names.push(declared_at.clone());
                        self.lost.push(Lost {
                            form: member.value.form.clone(),
                            page,
                            at: at.clone(),
                        });
                    }
                }
                Form::Macro(routine) if routines.insert(std::ptr::from_ref(routine.node)) => {
                    if let Code::Macro { parameters, .. } = routine.code {
                        let source = &routine.place.file.source;
                        names.extend(parameters.iter().map(|it| source.at(it.name.span)));
                    }
                }
                Form::Blocks if pages.insert(page) => {
                    for routine in self.pages[page].blocks.values().flatten() {
                        if let Code::Block(block, _) = routine.code {
                            names.push(routine.place.file.source.at(block.name.span));
                        }
                    }
                }
                _ => {}
            }
            names.into_iter().for_each(|name| checker.note_hidden_use(name, at.clone()));
        }
    }
}

/// Whether the expression at `operand` is `condition` itself, or is joined to it by `and` and `or`.
fn only_tests(condition: &Expr, operand: Span) -> bool {
    match &condition.kind {
        ExprKind::Binary(first, rest)
            if matches!(rest.first(), Some((Operator::And | Operator::Or, _))) =>
        {
            only_tests(first, operand) || rest.iter().any(|(_, it)| only_tests(it, operand))
        }
        _ => condition.span == operand,
    }
}

/// Whether each name that `step` takes from the value before it is written out.
pub(super) fn is_followed(step: &StepKind) -> bool {
    match step {
        StepKind::Field(_) | StepKind::Test { .. } => true,
        StepKind::Index(index) => matches!(index.kind, ExprKind::String(_)),
        StepKind::Call(arguments) => !spreads_keywords(arguments),
        StepKind::Filter(_) => false,
    }
}
