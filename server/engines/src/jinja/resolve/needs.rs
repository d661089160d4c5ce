//! What operators and subscripts need of values of unknown type, so that generated data renders.

use base::types::Type;
use serde_json::Value as Json;
use template::checker::{Checker, Demand, Sort};
use template::operand::{Operand, Step};
use template::parse::Name;

use super::super::ast::{Comparison, Operator};
use super::forecast::is_true;
use super::formats::{self, Slot};
use super::value::{Form, Value};

impl Value<'_> {
    /// Notes that it may be the computed value `target`, and so has the same needs.
    pub(super) fn becomes(&self, checker: &mut Checker<'_>, target: &Operand) {
        let Some(path) = target.path.as_ref().filter(|_| checker.is_guessing()) else { return };
        checker.need(&self.operand, Demand::Becomes(path.clone()));
        if let Some(sort) = Sort::of(self.ty()) {
            checker.prefer(target, sort);
        }
        match &self.form {
            Form::List(item) => item.becomes(checker, &inside(target, Step::Item)),
            Form::Tuple(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    for step in [Step::Position(index), Step::Item] {
                        let target = inside(target, step).path;
                        target
                            .into_iter()
                            .for_each(|it| checker.need(&part.operand, Demand::Becomes(it)));
                    }
                }
            }
            _ => {}
        }
    }

    /// Notes that it may be the item of the computed `list` at any of `positions`.
    pub(super) fn becomes_item(
        &self,
        checker: &mut Checker<'_>,
        list: &Operand,
        positions: &[usize],
    ) {
        for step in positions.iter().copied().map(Step::Position).chain([Step::Item]) {
            self.becomes(checker, &inside(list, step));
        }
    }

    /// Notes that it may be the value under `key` in the computed `dict`.
    pub(super) fn becomes_entry(
        &self,
        checker: &mut Checker<'_>,
        dict: &Operand,
        key: Option<&Name>,
    ) {
        for step in key.map(|key| Step::Key(key.text.clone())).into_iter().chain([Step::Item]) {
            self.becomes(checker, &inside(dict, step));
        }
    }

    /// If it is a difference, notes what its operands must be.
    pub(super) fn need_operands(&self, checker: &mut Checker<'_>, sort: Sort) {
        if let Form::Difference(operands) = &self.form {
            operands.iter().for_each(|operand| checker.need(operand, sort));
        }
    }

    pub(super) fn sort(&self) -> Option<Sort> {
        Sort::of(self.ty())
    }
}

pub(super) fn inside(owner: &Operand, step: Step) -> Operand {
    owner.step(step, Type::UNKNOWN)
}

/// Notes what `owner.name` says about a value that may be a date, or the time between two.
pub(super) fn attribute(checker: &mut Checker<'_>, owner: &Value<'_>, name: &str) {
    match name {
        "days" | "seconds" | "microseconds" | "total_seconds" => {
            return owner.need_operands(checker, Sort::Time);
        }
        "strftime" | "isoformat" | "weekday" | "isoweekday" => {
            checker.need(&owner.operand, Sort::Time)
        }
        "year" | "month" | "day" | "hour" | "minute" | "second" | "date" | "timestamp" => {}
        _ => return,
    }
    checker.need(&owner.operand, Demand::Method(name.into()));
}

/// Notes what makes `owner.index(sought)` find something.
pub(super) fn search(checker: &mut Checker<'_>, owner: &Value<'_>, sought: &Value<'_>) {
    let item = owner.item(checker);
    if item.operand.path.is_some() && item.operand.path == sought.operand.path {
        return;
    }
    checker.need_alike(&item.operand, &sought.operand);
    let written = sought.forecast.only().or_else(|| owner.forecast.only()?.get(0));
    let any = [Json::from("sample item"), Json::from(1), Json::from(1.5)];
    for example in written.map_or(&any[..], std::slice::from_ref) {
        for value in [&item, sought] {
            checker.need(&value.operand, Demand::Example(example.clone()));
        }
        if let Some(part) = example.as_str() {
            checker.need(&owner.operand, Demand::Example(format!("first{part}second").into()));
        }
    }
}

/// Gives the result, whose type is `ty` as far as that is certain.
pub(super) fn arithmetic(
    checker: &mut Checker<'_>,
    operator: Operator,
    (left, right): (&Value<'_>, &Value<'_>),
    ty: Type,
) -> Operand {
    if !checker.is_guessing() || operator == Operator::Concat {
        return ty.into();
    }
    let is_sequence = |it: &Value<'_>| matches!(it.sort(), Some(Sort::Text | Sort::List));
    let mut result = checker.computed(ty);
    match operator {
        Operator::Add => {
            checker.need_alike(&left.operand, &right.operand);
            left.becomes(checker, &result);
            right.becomes(checker, &result);
        }
        Operator::Multiply if is_sequence(left) || is_sequence(right) => {
            let (sequence, count) = if is_sequence(left) { (left, right) } else { (right, left) };
            checker.need(&count.operand, Sort::Integer);
            sequence.becomes(checker, &result);
        }
        // Either may be a text that is repeated, but two numbers are likelier.
        Operator::Multiply => {
            checker.prefer(&left.operand, Sort::Integer);
            checker.prefer(&right.operand, Sort::Integer);
            if left.sort().is_some() { right } else { left }.becomes(checker, &result);
        }
        Operator::Remainder if let Form::Text(format) = &left.form => {
            for (slot, sort) in formats::percent_slots(format) {
                let value = match (slot, &right.form) {
                    (Slot::Name(name), _) => inside(&right.operand, Step::Key(name.into())),
                    (Slot::Position(at), Form::Tuple(_)) => {
                        right.item_at(checker, at as i128).operand
                    }
                    (Slot::Position(_), _) => right.operand.clone(),
                };
                checker.need(&value, sort.map_or(Demand::Exists, Demand::Sort));
            }
        }
        Operator::Subtract
            if left.sort() == Some(Sort::List) || right.sort() == Some(Sort::List) =>
        {
            checker.need(&left.operand, Sort::Set);
            checker.need(&right.operand, Sort::Set);
            left.becomes(checker, &result);
        }
        Operator::Subtract if [left, right].iter().any(|it| it.sort() == Some(Sort::Time)) => {
            checker.need_alike(&left.operand, &right.operand);
        }
        _ if is_sequence(left) => {}
        _ => {
            checker.need(&left.operand, Sort::Integer);
            checker.need(&right.operand, Sort::Integer);
            if operator == Operator::Subtract {
                checker.need_alike(&left.operand, &right.operand);
                left.becomes(checker, &result);
            } else if operator != Operator::Power && right.operand.is_computed() {
                // Two generated integers are equal, so their difference would be a divisor of zero.
                checker.need(&right.operand, Demand::Example(10.into()));
            }
            if result.ty.is_unknown() {
                result.ty = Type::INTEGER;
            }
        }
    }
    result
}

pub(super) fn comparison(
    checker: &mut Checker<'_>,
    left: &Value<'_>,
    how: Comparison,
    right: &Value<'_>,
) {
    if !checker.is_guessing() {
        return;
    }
    match how {
        Comparison::Equal | Comparison::NotEqual => {
            for (value, other) in [(left, right), (right, left)] {
                if let Some(sort) = other.sort() {
                    checker.prefer(&value.operand, sort);
                }
                // The branch that the template has for this value then shows.
                if how == Comparison::Equal {
                    prefer_example(checker, value, other.forecast.only());
                }
            }
        }
        Comparison::In | Comparison::NotIn => match (left.sort(), right.sort()) {
            (_, Some(Sort::Text)) => checker.need(&left.operand, Sort::Text),
            (Some(Sort::Text), _) => {}
            _ => {
                checker.prefer(&right.operand, Sort::List);
                let first = right.forecast.only().and_then(|list| list.get(0));
                prefer_example(checker, left, first.filter(|_| how == Comparison::In));
            }
        },
        _ => {
            checker.need_alike(&left.operand, &right.operand);
            // An object whose fields are those of a date has an order only if it is one.
            checker.prefer(&left.operand, Sort::Time);
            checker.prefer(&right.operand, Sort::Time);
        }
    }
}

/// An empty example would show nothing.
pub(super) fn prefer_example(checker: &mut Checker<'_>, value: &Value<'_>, example: Option<&Json>) {
    let Some(example) = example.filter(|it| is_true(it) && !it.is_array()) else { return };
    checker.prefer(&value.operand, Demand::Example(example.clone()));
    if let Some(sort) = Sort::of_value(example) {
        checker.prefer(&value.operand, sort);
    }
}

/// Notes what makes `owner[key]` find something, and gives that.
pub(super) fn lookup<'r>(
    checker: &mut Checker<'_>,
    owner: &Value<'r>,
    key: &Value<'r>,
) -> Value<'r> {
    let record = owner.ty().as_record();
    let names: Vec<&str> = key.forecast.choices().filter_map(Json::as_str).collect();
    if !names.is_empty() {
        let types = names.iter().map(|name| record.and_then(|it| it.type_of(name)).cloned());
        let found = checker.computed(Type::any_of(types.map(Option::unwrap_or_default)));
        for name in names {
            Value::from(inside(&owner.operand, Step::Key(name.into()))).becomes(checker, &found);
        }
        return found.into();
    }
    if owner.ty().list_item().is_some() {
        checker.need(&key.operand, Sort::Integer);
    }
    let found = checker.iterate(&owner.operand);
    match (record.filter(|it| !it.fields.is_empty()), &owner.operand.path) {
        (Some(record), _) => {
            for name in record.fields.keys().take(2) {
                checker.need(&key.operand, Demand::Example((**name).into()));
            }
        }
        // A loop over it gave the key, which only a mapping does.
        (_, Some(_)) if key.operand.path == found.path => {
            checker.need(&owner.operand, Sort::Mapping)
        }
        (_, Some(path)) if key.operand.path.is_some() => {
            let key_sort = key.sort().into_iter();
            key_sort.for_each(|sort| checker.need(&key.operand, sort));
            checker.need(&key.operand, Demand::KeyOf(path.clone()));
        }
        _ if key.sort().is_some_and(Sort::is_number) => {}
        _ => checker.prefer(&owner.operand, Sort::Mapping),
    }
    if owner.ty().list_item().is_some() { owner.item(checker) } else { found.into() }
}
