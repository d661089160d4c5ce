//! Expressions.

use std::rc::Rc;

use base::source::Span;

use super::scopes::Scope;
use super::{Evaluator, Placed, Run};
use crate::jinja::ast::{
    Applied, Comparison, Conditional, Expr, ExprKind, Operator, Step, StepKind, Unary,
};
use crate::jinja::render::library;
use crate::jinja::render::runtime::Apply;
use crate::python::value::{self, Shape, Value, first_stand_in};
use crate::python::{Outcome, access, print, reserve};

impl<'a> Evaluator<'a> {
    pub(super) fn expression(&mut self, scope: &Rc<Scope<'a>>, expr: &'a Expr) -> Run {
        let span = expr.span;
        self.spend(scope, span, 1)?;
        match &expr.kind {
            ExprKind::Missing | ExprKind::None | ExprKind::Slice(_) => Ok(Value::None),
            ExprKind::Pattern => Ok(value::stand_in(&scope.file.source.text()[span.range()])),
            ExprKind::Bool(it) => Ok((*it).into()),
            ExprKind::Int(it) => Ok((*it).into()),
            ExprKind::Float(it) => Ok((*it).into()),
            ExprKind::String(it) => {
                reserve(&self.vm, it.text.len()).at(scope, span).map(|()| (*it.text).into())
            }
            ExprKind::Name(name) => self.lookup(scope, name, false),
            ExprKind::List(items) => self.all(scope, items).map(value::list),
            // To JavaScript these commas are operators.
            ExprKind::Tuple(items) if self.engine.is_nunjucks() => {
                self.all(scope, items).map(|mut it| it.pop().unwrap_or_default())
            }
            ExprKind::Tuple(items) => {
                self.all(scope, items).map(|it| value::sequence(Shape::Tuple, it))
            }
            ExprKind::Dict(entries) => self.dict(scope, entries, span),
            ExprKind::Chain(first, steps) => self.chain(scope, first, steps, steps.len()),
            ExprKind::Unary(Unary::Not, operand) => {
                self.condition(scope, operand).map(|it| (!it).into())
            }
            ExprKind::Unary(sign, operand) => self.signed(scope, *sign, operand, span),
            ExprKind::Binary(first, rest) => self.binary(scope, first, rest, span),
            ExprKind::Compare(first, rest) => self.compare(scope, first, rest, span),
            ExprKind::Conditional(it) => self.conditional(scope, it),
        }
    }

    pub(super) fn condition(&mut self, scope: &Rc<Scope<'a>>, expr: &'a Expr) -> Run<bool> {
        (self.runtime.truth)(&self.expression(scope, expr)?).at(scope, expr.span)
    }

    /// A condition on which a branch hangs.
    pub(super) fn choose(&mut self, scope: &Rc<Scope<'a>>, expr: &'a Expr) -> Run<bool> {
        let holds = self.condition(scope, expr)?;
        self.job.note_branch(scope.file.source, expr.span, holds);
        Ok(holds)
    }

    fn all(
        &mut self,
        scope: &Rc<Scope<'a>>,
        all: impl IntoIterator<Item = &'a Expr>,
    ) -> Run<Vec<Value>> {
        let mut values = Vec::new();
        for expr in all {
            values.push(self.expression(scope, expr)?);
        }
        Ok(values)
    }

    fn dict(&mut self, scope: &Rc<Scope<'a>>, entries: &'a [(Expr, Expr)], span: Span) -> Run {
        let mut pairs = Vec::new();
        for (key, value) in entries {
            pairs.push((self.expression(scope, key)?, self.expression(scope, value)?));
        }
        value::dict(&self.vm, pairs, false).at(scope, span)
    }

    fn conditional(&mut self, scope: &Rc<Scope<'a>>, it: &'a Conditional) -> Run {
        let holds = self.choose(scope, &it.condition)?;
        match if holds { Some(&it.then) } else { it.otherwise.as_ref() } {
            Some(chosen) => self.expression(scope, chosen),
            None if self.engine.is_nunjucks() => Ok("".into()),
            None => Ok(value::no_else()),
        }
    }

    fn signed(&mut self, scope: &Rc<Scope<'a>>, sign: Unary, operand: &'a Expr, span: Span) -> Run {
        let (number, sign) =
            (self.expression(scope, operand)?, if sign == Unary::Minus { -1 } else { 1 });
        unless_stand_in([&number], || (self.runtime.signed)(&self.vm, &number, sign))
            .at(scope, span)
    }

    fn binary(
        &mut self,
        scope: &Rc<Scope<'a>>,
        first: &'a Expr,
        rest: &'a [(Operator, Expr)],
        span: Span,
    ) -> Run {
        if let ([(Operator::Concat, _), ..], false) = (rest, self.engine.is_nunjucks()) {
            let parts =
                self.all(scope, [first].into_iter().chain(rest.iter().map(|(_, it)| it)))?;
            return print::join(&self.vm, &parts, &"".into(), scope.escapes).at(scope, span);
        }
        let (mut left, mut left_span) = (self.expression(scope, first)?, first.span);
        for (operator, operand) in rest {
            left = if matches!(operator, Operator::And | Operator::Or) {
                let holds = (self.runtime.truth)(&left).at(scope, left_span)?;
                self.job.note_operand(scope.file.source, left_span, holds);
                if holds == (*operator == Operator::Or) {
                    break;
                }
                self.expression(scope, operand)?
            } else {
                let (right, sign) = (self.expression(scope, operand)?, operator_sign(*operator));
                unless_stand_in([&left, &right], || {
                    (self.runtime.binary)(&self.vm, &left, sign, &right)
                })
                .at(scope, first.span.to(operand.span))?
            };
            left_span = operand.span;
        }
        Ok(left)
    }

    fn compare(
        &mut self,
        scope: &Rc<Scope<'a>>,
        first: &'a Expr,
        rest: &'a [(Comparison, Expr)],
        span: Span,
    ) -> Run {
        let (mut left, mut result) = (self.expression(scope, first)?, Value::Bool(true));
        for (comparison, operand) in rest {
            let (right, sign) = (self.expression(scope, operand)?, comparison_sign(*comparison));
            let holds = || (self.runtime.holds)(&self.vm, &left, sign, &right).map(Value::from);
            result = unless_stand_in([&left, &right], holds).at(scope, span)?;
            left = match self.engine.is_nunjucks() {
                // JavaScript compares the result with the next operand.
                true => result.clone(),
                false if result.is_true() => right,
                false => break,
            };
        }
        Ok(result)
    }

    /// Applies the first `count` of `steps` to `first`.
    pub(super) fn chain(
        &mut self,
        scope: &Rc<Scope<'a>>,
        first: &'a Expr,
        steps: &'a [Step],
        count: usize,
    ) -> Run {
        let is_call =
            |at: usize| matches!(steps.get(at), Some(Step { kind: StepKind::Call(_), .. }));
        let mut value = match &first.kind {
            ExprKind::Name(name) => self.lookup(scope, name, is_call(0))?,
            _ => self.expression(scope, first)?,
        };
        let mut callee = first.span;
        for (at, step) in steps[..count].iter().enumerate() {
            let span = first.span.to(step.span);
            self.spend(scope, span, 1)?;
            value = match &step.kind {
                StepKind::Field(name) => {
                    callee = name.span;
                    self.look_ahead(scope, &value, &name.text, span)?;
                    let found =
                        (self.runtime.field)(&self.vm, &value, &name.text).at(scope, span)?;
                    if is_call(at + 1) {
                        access::callee(&self.vm, &value, &name.text, found)
                    } else {
                        found
                    }
                }
                StepKind::Index(index) => {
                    self.index(scope, &value, index, is_call(at + 1), span)?
                }
                StepKind::Call(arguments) => {
                    let arguments = self.arguments(scope, arguments)?;
                    let result = self.call(scope, &value, arguments, span)?;
                    self.watch(scope, std::mem::take(&mut callee), result)?
                }
                StepKind::Filter(filter) => {
                    if matches!(&*filter.name.text, "default" | "d") {
                        // With a second argument, it replaces a false value too.
                        let is_kept = !value::is_undefined(&value)
                            && (filter.arguments.len() < 2 || value.is_true());
                        let input = Span::new(first.span.start, step.span.start);
                        self.job.note_operand(scope.file.source, input, is_kept);
                    }
                    self.filter(scope, &value, filter, span)?
                }
                StepKind::Test { test, is_negated } => {
                    match self.apply(scope, self.runtime.test, &value, test, span)? {
                        Value::Bool(holds) => (holds != *is_negated).into(),
                        stand_in => stand_in,
                    }
                }
            };
        }
        Ok(value)
    }

    fn index(
        &mut self,
        scope: &Rc<Scope<'a>>,
        owner: &Value,
        index: &'a Expr,
        is_called: bool,
        span: Span,
    ) -> Run {
        if let ExprKind::Slice(written) = &index.kind {
            let mut bounds: [Value; 3] = Default::default();
            for (bound, written) in bounds.iter_mut().zip(written.iter()) {
                if let Some(written) = written {
                    *bound = self.expression(scope, written)?;
                }
            }
            let slice = || access::slice(&self.vm, owner, bounds.each_ref());
            return unless_stand_in([owner].into_iter().chain(&bounds), slice).at(scope, span);
        }
        let key = self.expression(scope, index)?;
        let name = key.as_str().unwrap_or_default();
        self.look_ahead(scope, owner, name, span)?;
        let found = unless_stand_in([owner, &key], || (self.runtime.item)(&self.vm, owner, &key));
        found
            .map(|it| if is_called { access::callee(&self.vm, owner, name, it) } else { it })
            .at(scope, span)
    }

    pub(super) fn filter(
        &mut self,
        scope: &Rc<Scope<'a>>,
        input: &Value,
        filter: &'a Applied,
        span: Span,
    ) -> Run {
        self.apply(scope, self.runtime.filter, input, filter, span)
    }

    /// `span` is the filter or test with its input.
    fn apply(
        &mut self,
        scope: &Rc<Scope<'a>>,
        run: Apply,
        input: &Value,
        applied: &'a Applied,
        span: Span,
    ) -> Run {
        let name = &applied.name;
        let is_unknown = || {
            !self.engine.is_nunjucks()
                && !library::is_filter(&name.text)
                && !library::is_test(&name.text)
        };
        let result =
            if self.vm.declares(&name.text) || self.vm.has_unknown_helpers() && is_unknown() {
                let code = &scope.file.source.text()[span.range()];
                value::stand_in(&code[..code.floor_char_boundary(200)])
            } else {
                let arguments = self.arguments(scope, &applied.arguments)?;
                self.finish_loop(scope, input, span)?;
                self.vm.is_escaping = self.contexts[scope.context].escapes;
                run(&self.vm, &name.text, input, arguments).at(scope, applied.span)?
            };
        self.watch(scope, name.span, result)
    }

    /// Notes the result of the call whose name stands at `name`, if that is the watched one.
    fn watch(&mut self, scope: &Scope<'a>, name: Span, result: Value) -> Run {
        let is_watched = self.job.watch.is_some_and(|it| {
            !name.is_empty() && name.covers(it.span) && it.path() == scope.file.source.path()
        });
        if is_watched {
            let is_blank = value::is_undefined(&result);
            let text =
                if is_blank { Ok(String::new()) } else { (self.runtime.text)(&self.vm, &result) };
            self.recorder.watch(text.at(scope, name)?);
        }
        Ok(result)
    }
}

/// Whatever is made from a stand-in is that stand-in.
fn unless_stand_in<'v>(
    operands: impl IntoIterator<Item = &'v Value>,
    compute: impl FnOnce() -> Outcome,
) -> Outcome {
    first_stand_in(operands).map_or_else(compute, Ok)
}

fn operator_sign(operator: Operator) -> &'static str {
    match operator {
        Operator::Or => "or",
        Operator::And => "and",
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Concat => "~",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::FloorDivide => "//",
        Operator::Remainder => "%",
        Operator::Power => "**",
    }
}

fn comparison_sign(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => ">=",
        Comparison::In => "in",
        Comparison::NotIn => "not in",
    }
}
