//! Conditions: what their truth says about the names in them, and which branches never run.

use std::rc::Rc;

use base::limits::MAX_NESTING;
use base::source::Span;
use base::types::{Kind, Type};
use template::checker::Checker;
use template::operand::{DataPath, Operand, Step};

use super::super::ast::{Comparison, Conditional, Expr, ExprKind, Operator};
use super::forecast::Forecast;
use super::value::{Form, Value, is_text};
use super::{Resolver, Usage, mismatches, needs};

impl<'r> Resolver<'r> {
    /// Walks code that runs only for some data.
    pub(super) fn conditionally<'c, T>(
        &mut self,
        checker: &mut Checker<'c>,
        walk: impl FnOnce(&mut Self, &mut Checker<'c>) -> T,
    ) -> T {
        let (was_ruled_out, narrowed) = (self.is_ruled_out, self.narrowed.len());
        self.conditions += 1;
        let result = checker.conditionally(&[], |checker| walk(self, checker));
        self.conditions -= 1;
        self.is_ruled_out = was_ruled_out;
        self.narrowed.truncate(narrowed);
        result
    }

    /// Notes that the rest of the innermost conditional code runs only if `condition` is `truth`.
    pub(super) fn assume(&mut self, checker: &mut Checker<'_>, condition: &Value<'r>, truth: bool) {
        if truth {
            checker.assume(&condition.shown_if_true());
        } else {
            checker.assume(&condition.guards.if_false);
            self.narrowed.extend(condition.remainder.clone());
        }
        self.is_ruled_out |= condition.truth == Some(!truth);
        if self.is_ruled_out || condition.forecast.truth == Some(!truth) {
            checker.mark_unreached();
        }
    }

    /// A condition that is spelled `false` switches text off for now, and its types still hold.
    pub(super) fn condition(&mut self, checker: &mut Checker<'_>, expr: &'r Expr) -> Value<'r> {
        let lost = self.lost.len();
        let value = self.expression(checker, expr, Usage::Tested);
        self.recover_tested(checker, expr, lost);
        match expr.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) => Value::default().foreseen(value.forecast),
            _ => value,
        }
    }

    /// An operand of `and` is read only if those before it are true, and one of `or` if they are false.
    pub(super) fn logic(
        &mut self,
        checker: &mut Checker<'_>,
        is_and: bool,
        first: &'r Expr,
        rest: &'r [(Operator, Expr)],
        usage: Usage,
    ) -> Value<'r> {
        // The value of a nested `or` has needs, even where only its truth is checked.
        let usage = if checker.is_guessing() { Usage::Passed } else { usage };
        let mut latest = self.expression(checker, first, Usage::Tested);
        self.conditionally(checker, |this, checker| {
            let (mut result, mut truth) = (latest.clone(), latest.truth);
            let mut forecast = latest.forecast.clone();
            let mut if_false = latest.guards.if_false.clone();
            // With `a or b`, either may be the one that is there, and neither is worth a second finding.
            let mut any = latest.shown_if_true();
            let mut is_open = latest.needs_only_known();
            for (index, (_, operand)) in rest.iter().enumerate() {
                this.assume(checker, &latest, is_and);
                let is_last =
                    index + 1 == rest.len() && !matches!(usage, Usage::Needed | Usage::Called);
                latest =
                    this.expression(checker, operand, if is_last { usage } else { Usage::Tested });
                if_false.extend_from_slice(&latest.guards.if_false);
                any.extend(latest.shown_if_true());
                is_open |= latest.needs_only_known();
                truth = combined(is_and, truth, latest.truth);
                forecast = match forecast.truth {
                    Some(known) if known == is_and => latest.forecast.clone(),
                    Some(_) => forecast,
                    None => Forecast::of_truth(combined(is_and, None, latest.forecast.truth)),
                };
                if is_and && checker.is_guessing() {
                    // Generated data is never false.
                    result = latest.clone();
                } else if usage != Usage::Tested {
                    result = result.or(latest.clone(), checker);
                }
            }
            // The other side of an `or` lets the body run without the name that is asked for.
            if !is_and && is_open {
                any.retain(|it| !it.ty.is_unknown());
            }
            let if_false = if is_and { Vec::new() } else { if_false };
            let condition = Value::condition(truth, any, if_false).foreseen(forecast);
            if usage == Usage::Tested {
                condition
            } else {
                condition.typed(result.operand).verbatim_if(result.is_verbatim)
            }
        })
    }

    pub(super) fn conditional(
        &mut self,
        checker: &mut Checker<'_>,
        parts: &'r Conditional,
        usage: Usage,
    ) -> Value<'r> {
        let condition = self.condition(checker, &parts.condition);
        let mut branch = |truth: bool, expr: Option<&'r Expr>| {
            self.conditionally(checker, |this, checker| {
                this.assume(checker, &condition, truth);
                let value = match expr {
                    Some(expr) => this.expression(checker, expr, usage),
                    None => Value::constant(Type::NULL, Forecast::undefined()),
                };
                if checker.is_unreached() { value.foreseen(Forecast::never()) } else { value }
            })
        };
        let (then, otherwise) =
            (branch(true, Some(&parts.then)), branch(false, parts.otherwise.as_ref()));
        then.or(otherwise, checker)
    }

    pub(super) fn comparison(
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
        let mut left =
            self.expression(checker, first, rest.first().map_or(Usage::Tested, |it| usage(it.0)));
        let (mut before, mut result) = (first.span, Value::default());
        for (how, operand) in rest {
            let right = self.expression(checker, operand, usage(*how));
            if usage(*how) == Usage::Needed && !self.is_ruled_out && self.engine.is_python() {
                let gap = Span::new(before.end, operand.span.start);
                checker.report(mismatches::order(checker, (left.ty(), right.ty()), gap));
            }
            needs::comparison(checker, &left, *how, &right);
            result = self.compare(checker, &left, *how, &right);
            (left, before) = (right, operand.span);
        }
        if rest.len() == 1 { result } else { Type::BOOLEAN.into() }
    }

    pub(super) fn compare(
        &mut self,
        checker: &mut Checker<'_>,
        left: &Value<'r>,
        how: Comparison,
        right: &Value<'r>,
    ) -> Value<'r> {
        use Comparison::{Equal, In, NotEqual, NotIn};
        match (how, &left.form) {
            (NotEqual, _) => return self.compare(checker, left, Equal, right).negated(),
            (NotIn, _) => return self.compare(checker, left, In, right).negated(),
            (In, Form::Text(key)) if !is_text(right.ty()) => return self.has_key(right, key),
            (Equal, _) if left.operand.path.is_none() && right.operand.path.is_some() => {
                return self.compare(checker, right, Equal, left);
            }
            _ => {}
        }
        let truth = match (how, &left.form, &right.form) {
            (Equal, Form::Text(left), Form::Text(right)) => Some(left == right),
            _ => None,
        };
        let forecast = self.narrowed_forecast(left);
        let guards = [left.shown_if_true(), right.shown_if_true()].concat();
        let mut result = Value::condition(truth, guards, Vec::new())
            .answered(forecast.compare(how, &right.forecast));
        if let Some(path) = left.operand.path.clone() {
            let remainder = forecast.where_compared(how, &right.forecast, false);
            result.remainder = Some(Rc::new((path, remainder)));
        }
        if let Some((owner, shown)) = self.sampled_tag(checker, left) {
            match shown.compare(how, &right.forecast) {
                Some(false) => result.guards.if_true.push(unseen_variant(&owner)),
                Some(true) => result.guards.if_false.push(unseen_variant(&owner)),
                None => {}
            }
        }
        result
    }

    /// `"key" in owner`
    fn has_key(&mut self, owner: &Value<'r>, key: &str) -> Value<'r> {
        if owner.operand.path.is_none() {
            self.tolerated.insert((None, key.into()));
        }
        let answer = match &owner.ty().kind {
            Kind::Record(record) if !record.is_struct => match record.fields.get(key) {
                Some(field) => Forecast::of_field(field).is_defined,
                None => (record.rest.is_none() && !self.is_changed(owner)).then_some(false),
            },
            _ => Forecast::exactly(key).compare(Comparison::In, &owner.forecast),
        };
        let value = owner.clone().typed(owner.operand.step(Step::Key(key.into()), Type::UNKNOWN));
        Value::condition(None, value.shown_if_true(), Vec::new()).answered(answer)
    }

    fn narrowed_forecast(&self, value: &Value<'r>) -> Forecast {
        let mut nearest = self.narrowed.iter().rev().take(MAX_NESTING);
        let found = nearest.find(|it| value.operand.path.as_ref() == Some(&it.0));
        found.map_or(&value.forecast, |it| &it.1).clone()
    }

    /// If only samples declare the text `tag`, the object that has it, and what they show there.
    fn sampled_tag(
        &mut self,
        checker: &Checker<'_>,
        tag: &Value<'r>,
    ) -> Option<(Operand, &Forecast)> {
        let path =
            tag.operand.path.as_ref().filter(|it| it.steps().len() > 1 && is_text(tag.ty()))?;
        let shown = self.sampled.entry(path.clone());
        let shown = shown.or_insert_with(|| shown_by_samples(checker, path).unwrap_or_default());
        Some((Operand { ty: Type::UNKNOWN, path: Some(path.parent()) }, shown))
    }
}

/// Stands for the fields that `owner` may have when its tag is one that no sample shows.
pub(super) fn unseen_variant(owner: &Operand) -> Operand {
    owner.step(Step::Key("*".into()), Type::UNKNOWN)
}

fn shown_by_samples(checker: &Checker<'_>, path: &DataPath) -> Option<Forecast> {
    let samples = checker.environment.samples();
    let owner = path.parent().type_in(checker.expected.context)?;
    let declared_at = owner.as_record()?.fields.get(path.keys().last()?)?.declared_at.as_ref()?;
    let file = declared_at.path().file_stem()?;
    let shown = samples.iter().flat_map(|(_, data)| path.all_in(data)).cloned();
    samples.iter().any(|(name, _)| file == *name).then(|| Forecast::any_of(shown.map(Some)))
}

/// The truth of `left and right`, or of `left or right`.
fn combined(is_and: bool, left: Option<bool>, right: Option<bool>) -> Option<bool> {
    match (left, right) {
        (Some(known), _) | (_, Some(known)) if known != is_and => Some(known),
        (Some(_), other) => other,
        (None, _) => None,
    }
}
