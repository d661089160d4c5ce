//! Follows a value through the commands of a pipeline.

use base::advice::Advice;
use base::finding::Finding;
use base::rule::Rule;
use base::source::Span;
use base::types::Kind;
use template::checker::Checker;
use template::symbol::{Meaning, Symbol};

use super::super::ast::{self, Constant, Pipeline, Term};
use super::arguments::{self, Argument};
use super::value::Value;
use super::{Resolver, Scope, fields};

/// What a command gives to its first word.
#[derive(Clone, Copy, Default)]
pub(super) struct Given<'g> {
    pub(super) written: &'g [ast::Operand],
    /// The result of the commands before it, and their text.
    pub(super) piped: Option<(&'g Value, Span)>,
    /// The word is itself an argument, and has no parentheses.
    pub(super) is_argument: bool,
}

impl Given<'_> {
    pub(super) fn is_empty(self) -> bool {
        self.written.is_empty() && self.piped.is_none()
    }

    /// Notes the call of the function at `name`. No argument can follow one that is itself an argument.
    pub(super) fn refer(self, checker: &mut Checker<'_>, name: Span) {
        if !self.is_argument {
            checker.refer_arguments(name, self.written.iter().map(|operand| operand.span));
        }
    }
}

impl Resolver<'_> {
    /// The value of `pipeline`, which its variable gets too.
    pub(super) fn pipeline(
        &mut self,
        checker: &mut Checker<'_>,
        pipeline: &Pipeline,
        scope: Scope<'_>,
    ) -> Value {
        let value = self.commands(checker, pipeline, scope);
        for name in &pipeline.variables {
            checker.quietly(pipeline.is_damaged, |checker| {
                self.bind(checker, pipeline, name, value.clone())
            });
        }
        value
    }

    pub(super) fn commands(
        &mut self,
        checker: &mut Checker<'_>,
        pipeline: &Pipeline,
        scope: Scope<'_>,
    ) -> Value {
        let mut result: Option<(Value, Span)> = None;
        for command in &pipeline.commands {
            let piped = result.as_ref().map(|(value, span)| (value, *span));
            let given = Given { written: &command.arguments, piped, is_argument: false };
            let value = checker.quietly(pipeline.is_damaged, |checker| {
                self.operand(checker, &command.head, given, scope)
            });
            result = Some((value, pipeline.commands[0].span.to(command.span)));
        }
        // What is left of a damaged tag may well not be what its author means.
        let is_readable = !pipeline.is_damaged || checker.is_completing();
        let value = result.filter(|_| is_readable).map(|(value, _)| value).unwrap_or_default();
        Value { is_piped: true, lacks_arguments: false, ..value }
    }

    pub(super) fn argument<'t>(
        &mut self,
        checker: &mut Checker<'_>,
        operand: &'t ast::Operand,
        scope: Scope<'_>,
    ) -> Argument<'t> {
        let given = Given { is_argument: true, ..Given::default() };
        let literal = match &operand.term {
            Term::Constant(constant) => Some(constant),
            _ => None,
        };
        let value = self.operand(checker, operand, given, scope);
        Argument { value, span: operand.span, literal, is_piped: false }
    }

    pub(super) fn arguments<'t>(
        &mut self,
        checker: &mut Checker<'_>,
        given: Given<'t>,
        scope: Scope<'_>,
    ) -> Vec<Argument<'t>> {
        let written = given.written.iter().map(|operand| self.argument(checker, operand, scope));
        written.chain(given.piped.map(Argument::piped)).collect()
    }

    /// Arguments go to the last field, or else to the term.
    fn operand(
        &mut self,
        checker: &mut Checker<'_>,
        operand: &ast::Operand,
        given: Given<'_>,
        scope: Scope<'_>,
    ) -> Value {
        if !checker.step(operand.span) {
            return Value::default();
        }
        let mut value = match &operand.term {
            Term::Function(name) if operand.fields.is_empty() => {
                return self.function_call(checker, name, given, scope);
            }
            Term::Function(name) => self.function_call(checker, name, Given::default(), scope),
            Term::Dot => dot(checker, operand, scope),
            Term::Variable(name) => self.variable(checker, name),
            Term::Pipeline(pipeline) => self.pipeline(checker, pipeline, scope),
            Term::Constant(Constant::Nil) if !given.is_argument && given.is_empty() => {
                let message = "`nil` can only be an argument, as in `eq .Name nil`";
                checker.report(Finding::new(
                    Rule::WrongArguments,
                    checker.at(operand.span),
                    message,
                ));
                Value::default()
            }
            Term::Constant(constant) if !given.is_argument && arguments::overflows(constant) => {
                checker.report(arguments::overflow(checker, operand.span));
                Value::default()
            }
            Term::Constant(constant) => Value::constant(constant),
        };
        for (index, name) in operand.fields.iter().enumerate() {
            let is_last = index + 1 == operand.fields.len();
            let field = self.field(checker, &value, operand, index, scope);
            if let Kind::Function(method) = &field.operand.ty.kind {
                let given = if is_last { given } else { Given::default() };
                if is_last {
                    given.refer(checker, name.span);
                }
                let arguments = self.arguments(checker, given, scope);
                value = super::calls::method(checker, &value, method, name, given, &arguments);
                if is_last {
                    return value;
                }
            } else {
                value = field;
            }
        }
        if given.is_empty() {
            return value;
        }
        self.call_of_value(checker, operand, &value, given, scope);
        Value::default()
    }

    fn call_of_value(
        &mut self,
        checker: &mut Checker<'_>,
        operand: &ast::Operand,
        value: &Value,
        given: Given<'_>,
        scope: Scope<'_>,
    ) {
        // A name of unknown type may be a method.
        let may_be_method = !operand.fields.is_empty() && value.operand.ty.is_unknown();
        let is_infix = given.written.first().is_some_and(|it| matches!(it.term, Term::Function(_)));
        let arguments = checker
            .quietly(is_infix && !may_be_method, |checker| self.arguments(checker, given, scope));
        arguments.iter().for_each(|argument| checker.use_whole(&argument.value.operand));
        if may_be_method {
            return;
        }
        let word = checker.text(operand.span);
        let problem = match given.written {
            [] => "nothing can be piped into it",
            _ => "it takes no arguments",
        };
        let message = format!("`{word}` is not a function or a method, so {problem}");
        let finding = Finding::new(Rule::WrongArguments, checker.at(operand.span), message);
        checker.report(
            finding.advised(is_infix.then(|| Advice::new("a function goes before its arguments"))),
        );
    }
}

fn dot(checker: &mut Checker<'_>, operand: &ast::Operand, scope: Scope<'_>) -> Value {
    if operand.fields.is_empty() {
        checker.refer(operand.span, || {
            Symbol::new(".", Meaning::Local(scope.dot.operand.clone())).doc(fields::DOT)
        });
    }
    scope.dot.clone()
}
