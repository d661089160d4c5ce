//! Works out the type of an expression, and what its truth says about the names in it.

use super::super::ast::{Comparison, Conditional, Expr, ExprKind, Operator, Step, StepKind, Unary};
use super::value::{Form, Value, is_number, is_text};
use super::{Resolver, Usage, mismatches};
use crate::checker::{self, Checker};
use crate::source::Span;
use crate::types::{Field, Kind, Record, Type};

impl<'r> Resolver<'r> {
    pub(super) fn expression(
        &mut self,
        checker: &mut Checker<'_>,
        expr: &'r Expr,
        usage: Usage,
    ) -> Value<'r> {
        if !checker.step(expr.span) {
            return Value::default();
        }
        match &expr.kind {
            ExprKind::Missing => Value::default(),
            ExprKind::None => Value::constant(Type::NULL, false),
            ExprKind::Bool(truth) => Value::constant(Type::BOOLEAN, *truth),
            ExprKind::Int(number) => Value::constant(Type::INTEGER, *number != 0),
            ExprKind::Float(_) => Type::NUMBER.into(),
            ExprKind::String(text) => Value::text(&text.text),
            ExprKind::Name(name) => self.name(checker, name, usage),
            ExprKind::List(items) => {
                let types: Vec<Type> =
                    items.iter().map(|it| self.part(checker, it).operand.ty).collect();
                Type::list(Type::any_of(types)).into()
            }
            ExprKind::Tuple(parts) => {
                Value::tuple(parts.iter().map(|it| self.part(checker, it)).collect())
            }
            ExprKind::Dict(pairs) => self.dict(checker, pairs),
            ExprKind::Chain(head, steps) => self.chain(checker, head, steps, usage, None),
            ExprKind::Unary(Unary::Not, operand) => {
                self.expression(checker, operand, Usage::Tested).negated()
            }
            ExprKind::Unary(_, operand) => {
                self.expression(checker, operand, Usage::Needed).operand.ty.into()
            }
            ExprKind::Binary(first, rest) => match rest.first() {
                Some((Operator::And, _)) => self.logic(checker, true, first, rest, usage),
                Some((Operator::Or, _)) => self.logic(checker, false, first, rest, usage),
                _ => self.arithmetic(checker, first, rest),
            },
            ExprKind::Compare(first, rest) => self.comparison(checker, first, rest),
            ExprKind::Conditional(conditional) => self.conditional(checker, conditional, usage),
            ExprKind::Slice(bounds) => {
                for bound in bounds.iter().flatten() {
                    self.expression(checker, bound, Usage::Needed);
                }
                Value::default()
            }
        }
    }

    /// A condition that is spelled `false` switches text off for now, and that is still checked.
    pub(super) fn condition(&mut self, checker: &mut Checker<'_>, expr: &'r Expr) -> Value<'r> {
        match expr.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) => Value::default(),
            _ => self.expression(checker, expr, Usage::Tested),
        }
    }

    /// A value that goes where it can no longer be traced.
    pub(super) fn part(&mut self, checker: &mut Checker<'_>, expr: &'r Expr) -> Value<'r> {
        let value = self.expression(checker, expr, Usage::Passed);
        value.use_whole(checker);
        value
    }

    /// `update` can add any key and change any value, so only the written keys are known.
    fn dict(&mut self, checker: &mut Checker<'_>, pairs: &'r [(Expr, Expr)]) -> Value<'r> {
        let mut fields = Vec::new();
        for (key, value) in pairs {
            self.part(checker, key);
            self.part(checker, value);
            if let ExprKind::String(key) = &key.kind {
                let declared_at = Some(checker.at(key.span));
                fields.push(Field { declared_at, ..Field::new(&key.text, Type::UNKNOWN) });
            }
        }
        Type::from(Record::new(fields, Some(Type::UNKNOWN.into()))).into()
    }

    /// The last call gets `caller`, which is the body of a `call` block.
    pub(super) fn chain(
        &mut self,
        checker: &mut Checker<'_>,
        head: &'r Expr,
        steps: &'r [Step],
        usage: Usage,
        mut caller: Option<Value<'r>>,
    ) -> Value<'r> {
        let usage_before = |index: usize| steps.get(index).map_or(usage, usage_by);
        let mut value = self.expression(checker, head, usage_before(0));
        let mut last = head.span;
        for (index, step) in steps.iter().enumerate() {
            if !checker.step(step.span) {
                break;
            }
            let usage = usage_before(index + 1);
            value = match &step.kind {
                StepKind::Field(name) => self.attribute(checker, value, (name, step.span), usage),
                StepKind::Index(index) => self.subscript(checker, value, index, usage),
                StepKind::Call(arguments) => {
                    let caller = caller.take_if(|_| index + 1 == steps.len());
                    self.call(checker, value, last, arguments, caller)
                }
                StepKind::Filter(filter) => self.filter(checker, value, filter),
                StepKind::Test { test, is_negated: false } => self.test(checker, &value, test),
                StepKind::Test { test, is_negated: true } => {
                    self.test(checker, &value, test).negated()
                }
            };
            last = if let StepKind::Field(name) = &step.kind { name.span } else { step.span };
        }
        value
    }

    /// An operand of `and` is read only if those before it are true, and one of `or` if they are false.
    fn logic(
        &mut self,
        checker: &mut Checker<'_>,
        is_and: bool,
        first: &'r Expr,
        rest: &'r [(Operator, Expr)],
        usage: Usage,
    ) -> Value<'r> {
        let mut latest = self.expression(checker, first, Usage::Tested);
        self.conditionally(checker, &[], false, |this, checker| {
            let (mut result, mut truth) = (latest.clone(), latest.truth);
            let passed =
                |value: &Value<'r>| if is_and { value.guards() } else { value.if_false.clone() };
            let mut present = passed(&latest);
            // With `a or b`, either may be the one that is there, and neither is worth a second finding.
            let mut any = latest.guards();
            let mut is_open = latest.needs_only_known();
            for (index, (_, operand)) in rest.iter().enumerate() {
                checker.assume(&passed(&latest));
                this.is_ruled_out |= truth == Some(!is_and);
                let is_last =
                    index + 1 == rest.len() && !matches!(usage, Usage::Needed | Usage::Called);
                latest =
                    this.expression(checker, operand, if is_last { usage } else { Usage::Tested });
                present.extend(passed(&latest));
                any.extend(latest.guards());
                is_open |= latest.needs_only_known();
                truth = match (truth, latest.truth) {
                    (Some(known), _) | (_, Some(known)) if known != is_and => Some(known),
                    (Some(_), other) => other,
                    (None, _) => None,
                };
                if usage != Usage::Tested {
                    result = result.or(latest.clone(), checker);
                }
            }
            // The other side of an `or` lets the body run without the name that is asked for.
            if !is_and && is_open {
                any.retain(|it| !it.ty.is_unknown());
            }
            let condition = Value::condition(truth, any, if is_and { Vec::new() } else { present });
            if usage == Usage::Tested { condition } else { condition.typed(result.operand) }
        })
    }

    fn conditional(
        &mut self,
        checker: &mut Checker<'_>,
        parts: &'r Conditional,
        usage: Usage,
    ) -> Value<'r> {
        let condition = self.condition(checker, &parts.condition);
        let mut branch = |condition: &Value<'r>, expr| {
            self.conditionally(
                checker,
                &condition.guards(),
                condition.truth == Some(false),
                |this, checker| this.expression(checker, expr, usage),
            )
        };
        let then = branch(&condition, &parts.then);
        let otherwise = parts.otherwise.as_ref().map(|it| branch(&condition.negated(), it));
        then.or(otherwise.unwrap_or(Type::NULL.into()), checker)
    }

    fn comparison(
        &mut self,
        checker: &mut Checker<'_>,
        first: &'r Expr,
        rest: &'r [(Comparison, Expr)],
    ) -> Value<'r> {
        use Comparison::{Equal, In, NotEqual, NotIn};
        let usage = |comparison| match comparison {
            Equal | NotEqual | In | NotIn => Usage::Tested,
            _ => Usage::Needed,
        };
        let left =
            self.expression(checker, first, rest.first().map_or(Usage::Tested, |it| usage(it.0)));
        let [(comparison, second)] = rest else {
            for (comparison, operand) in rest {
                self.expression(checker, operand, usage(*comparison));
            }
            return Type::BOOLEAN.into();
        };
        let mut right = self.expression(checker, second, usage(*comparison));
        if usage(*comparison) == Usage::Needed && !self.is_ruled_out {
            let gap = Span::new(first.span.end, second.span.start);
            checker.report(mismatches::order(checker, (left.ty(), right.ty()), gap));
        }
        let result = match (comparison, &first.kind) {
            (In | NotIn, ExprKind::String(key)) if !is_text(right.ty()) => {
                if right.operand.path.is_none() {
                    self.tolerate(&right, key);
                }
                let step = checker::Step::Key(key.text.clone());
                right.operand = right.operand.step(step, Type::UNKNOWN);
                Value::condition(None, right.guards(), Vec::new())
            }
            _ => {
                let truth = match (comparison, &left.form, &right.form) {
                    (Equal | NotEqual, Form::Text(left), Form::Text(right)) => Some(left == right),
                    _ => None,
                };
                Value::condition(truth, [left.guards(), right.guards()].concat(), Vec::new())
            }
        };
        if matches!(comparison, NotEqual | NotIn) { result.negated() } else { result }
    }

    fn arithmetic(
        &mut self,
        checker: &mut Checker<'_>,
        first: &'r Expr,
        rest: &'r [(Operator, Expr)],
    ) -> Value<'r> {
        let is_joined = matches!(rest.first(), Some((Operator::Concat, _)));
        let mut left =
            self.expression(checker, first, if is_joined { Usage::Read } else { Usage::Needed });
        left.use_whole(checker);
        let mut before = first.span;
        for (operator, operand) in rest {
            let is_printed = matches!(operator, Operator::Concat | Operator::Remainder);
            let right = self.expression(
                checker,
                operand,
                if is_printed { Usage::Read } else { Usage::Needed },
            );
            right.use_whole(checker);
            let (a, b) = (left.ty(), right.ty());
            let gap = Span::new(before.end, operand.span.start);
            checker.report(mismatches::arithmetic(checker, *operator, (a, b), gap));
            (left, before) = (result_of(*operator, a, b).into(), operand.span);
        }
        left
    }
}

/// What a step does with the value before it.
fn usage_by(step: &Step) -> Usage {
    match &step.kind {
        StepKind::Field(_) | StepKind::Index(_) => Usage::Needed,
        StepKind::Call(_) => Usage::Called,
        StepKind::Filter(filter) => match &*filter.name.text {
            "default" | "d" => Usage::Guarded,
            "abs" | "dictsort" | "float" | "int" | "round" | "tojson" => Usage::Needed,
            _ => Usage::Read,
        },
        StepKind::Test { test, .. } => match &*test.name.text {
            "defined" | "undefined" => Usage::Guarded,
            // These never fail on an undefined value, however strict the engine is.
            "none" | "string" | "mapping" | "number" | "boolean" | "true" | "false" => {
                Usage::Passed
            }
            _ => Usage::Tested,
        },
    }
}

fn result_of(operator: Operator, left: &Type, right: &Type) -> Type {
    match (operator, &left.kind, &right.kind) {
        (Operator::Concat, ..) => Type::STRING,
        (Operator::Divide | Operator::Power, ..) if is_number(left) && is_number(right) => {
            Type::NUMBER
        }
        (_, Kind::Integer, Kind::Integer) => Type::INTEGER,
        _ if is_number(left) && is_number(right) => Type::NUMBER,
        (Operator::Add, Kind::List(_), Kind::List(_)) => {
            Type::list(Type::any_of([left, right].into_iter().filter_map(Type::list_item).cloned()))
        }
        (Operator::Add, ..) if is_text(left) && is_text(right) => Type::STRING,
        (Operator::Multiply | Operator::Remainder, ..) if is_text(left) => Type::STRING,
        _ => Type::UNKNOWN,
    }
}
