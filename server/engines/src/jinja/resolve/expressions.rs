//! Works out the type of an expression, and what its truth says about the names in it.

use base::limits::MAX_NESTING;
use base::source::Span;
use base::types::{Field, Kind, Record, Type};
use template::checker::{Checker, Sort};
use template::operand::Operand;

use super::super::ast::{Expr, ExprKind, Operator, Step, StepKind, Unary};
use super::forecast::Forecast;
use super::value::{Form, Value, is_number, is_text};
use super::{Resolver, Usage, lost, mismatches, needs};

impl<'r> Resolver<'r> {
    /// The value of `expr`, for a caller that does not keep track of macros, modules and namespaces.
    pub(super) fn expression(
        &mut self,
        checker: &mut Checker<'_>,
        expr: &'r Expr,
        usage: Usage,
    ) -> Value<'r> {
        let value = self.followed(checker, expr, usage);
        self.lose(checker, &value, expr.span);
        value
    }

    /// The value of `expr`, for a caller that keeps track of it or only tests it.
    pub(super) fn followed(
        &mut self,
        checker: &mut Checker<'_>,
        expr: &'r Expr,
        usage: Usage,
    ) -> Value<'r> {
        if !checker.step(expr.span) {
            return Value::default();
        }
        match &expr.kind {
            ExprKind::Missing | ExprKind::Pattern => Value::default(),
            ExprKind::None => Value::constant(Type::NULL, Forecast::exactly(())),
            ExprKind::Bool(truth) => Value::constant(Type::BOOLEAN, Forecast::exactly(*truth)),
            ExprKind::Int(number) => {
                let forecast = i64::try_from(*number).map(Forecast::exactly);
                Value::constant(Type::INTEGER, forecast.unwrap_or_default())
            }
            ExprKind::Float(number) => Value::constant(Type::NUMBER, Forecast::exactly(*number)),
            ExprKind::String(text) => Value::text(&text.text),
            ExprKind::Name(name) => self.name(checker, name, usage),
            ExprKind::List(items) => {
                let items: Vec<Value<'r>> = items.iter().map(|it| self.part(checker, it)).collect();
                let ty = Type::list(Type::any_of(items.iter().map(|it| it.ty().clone())));
                let list = checker.computed(ty);
                for (index, item) in items.iter().enumerate() {
                    item.becomes_item(checker, &list, &[index]);
                }
                Value::from(list).foreseen(Forecast::of_list(items.iter().map(|it| &it.forecast)))
            }
            ExprKind::Tuple(parts) => {
                Value::tuple(parts.iter().map(|it| self.part(checker, it)).collect())
            }
            ExprKind::Dict(pairs) => self.dict(checker, pairs),
            ExprKind::Chain(head, steps) => self.chain(checker, head, steps, usage, None),
            ExprKind::Unary(Unary::Not, operand) => {
                self.followed(checker, operand, Usage::Tested).negated()
            }
            ExprKind::Unary(_, operand) => {
                let number = self.expression(checker, operand, Usage::Needed).operand;
                checker.need(&number, Sort::Integer);
                let is_guessed = checker.is_guessing() && number.ty.is_unknown();
                if is_guessed { Type::INTEGER } else { number.ty }.into()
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
                    let bound = self.expression(checker, bound, Usage::Needed);
                    checker.need(&bound.operand, Sort::Integer);
                }
                Value::default()
            }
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
        let (mut fields, dict) = (Vec::new(), checker.computed(Type::UNKNOWN));
        for (key, value) in pairs {
            self.part(checker, key);
            let value = self.part(checker, value);
            let key = if let ExprKind::String(key) = &key.kind { Some(key) } else { None };
            value.becomes_entry(checker, &dict, key);
            if let Some(key) = key {
                let declared_at = Some(checker.at(key.span));
                fields.push(Field { declared_at, ..Field::new(&key.text, Type::UNKNOWN) });
            }
        }
        Operand { ty: Record::new(fields, Some(Type::UNKNOWN.into())).into(), ..dict }.into()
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
        let (is_nunjucks, is_chainable) =
            (self.engine.is_nunjucks(), self.engine.options.chainable);
        // Where a field of an undefined value is undefined too, what counts is the use of that field.
        let is_passed_over = |it: &&Step| {
            (is_nunjucks || is_chainable)
                && matches!(it.kind, StepKind::Field(_) | StepKind::Index(_))
        };
        let usage_before = |index: usize| match steps[index..]
            .iter()
            .take(MAX_NESTING)
            .position(|it| !is_passed_over(&it))
        {
            None => usage,
            Some(ahead) => match usage_by(&steps[index + ahead]) {
                Usage::Called if ahead > 0 => Usage::Needed,
                Usage::Read if is_nunjucks => Usage::Passed,
                usage => usage,
            },
        };
        let mut value = self.followed(checker, head, usage_before(0));
        let mut last = head.span;
        for (index, step) in steps.iter().enumerate() {
            if !checker.step(step.span) {
                break;
            }
            if !lost::is_followed(&step.kind) {
                self.lose(checker, &value, last);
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
            let is_converted = self.engine.is_nunjucks()
                && *operator != Operator::Concat
                && !(is_number(a) && is_number(b));
            if is_converted {
                (left, before) = (Value::default(), operand.span);
                continue;
            }
            checker.report(mismatches::arithmetic(checker, *operator, (a, b), gap));
            let result =
                needs::arithmetic(checker, *operator, (&left, &right), result_of(*operator, a, b));
            let form = match operator {
                Operator::Subtract if checker.is_guessing() => {
                    Form::Difference([left.operand.clone(), right.operand.clone()].into())
                }
                _ => Form::Data,
            };
            let is_verbatim = !left.may_be_escaped() && !right.may_be_escaped();
            let result = Value::new(Type::UNKNOWN, form).typed(result);
            (left, before) = (result.verbatim_if(is_verbatim), operand.span);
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
