//! What a value will be if the data is as the context declares it.
//!
//! A branch that the forecast never takes is still checked, but nothing in it is sure to fail.

use std::cmp::Ordering;
use std::rc::Rc;

use base::limits::MAX_FORECAST_VALUES;
use base::types::{Field, Kind};
use serde_json::Value as Json;

use super::super::ast::Comparison;

/// The default foresees nothing.
#[derive(Clone, Default)]
pub(super) struct Forecast {
    pub(super) truth: Option<bool>,
    pub(super) is_defined: Option<bool>,
    /// Every value that it can have, where `None` stands for an undefined one.
    values: Option<Rc<[Option<Json>]>>,
}

impl Forecast {
    /// One of these values. With none at all, the code that gives it never runs.
    pub(super) fn any_of(values: impl IntoIterator<Item = Option<Json>>) -> Forecast {
        let mut distinct = Vec::new();
        for value in values {
            if distinct.len() == MAX_FORECAST_VALUES {
                return Forecast::default();
            }
            if !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        Forecast {
            truth: agreed(distinct.iter().map(|it| Some(it.as_ref().is_some_and(is_true)))),
            is_defined: agreed(distinct.iter().map(|it| Some(it.is_some()))),
            values: Some(distinct.into()),
        }
    }

    pub(super) fn exactly(value: impl Into<Json>) -> Forecast {
        Forecast::any_of([Some(value.into())])
    }

    pub(super) fn undefined() -> Forecast {
        Forecast::any_of([None])
    }

    pub(super) fn never() -> Forecast {
        Forecast::any_of([])
    }

    /// A value of which only the truth is foreseen.
    pub(super) fn of_truth(truth: Option<bool>) -> Forecast {
        Forecast { truth, ..Forecast::default() }
    }

    pub(super) fn of_answer(answer: Option<bool>) -> Forecast {
        answer.map(Forecast::exactly).unwrap_or_default()
    }

    pub(super) fn of_field(field: &Field) -> Forecast {
        let ty = field.ty.get();
        let Kind::Enum(values) = &ty.kind else {
            return Forecast {
                is_defined: (!field.optional).then_some(true),
                ..Forecast::default()
            };
        };
        let values = values.iter().cloned().chain(ty.nullable.then_some(Json::Null));
        Forecast::any_of(values.map(Some).chain(field.optional.then_some(None)))
    }

    /// A list of these items, if each is one text, number or the like.
    pub(super) fn of_list<'f>(items: impl Iterator<Item = &'f Forecast>) -> Forecast {
        let items = items.map(|it| it.only().filter(|it| !it.is_array()).cloned());
        let items: Option<Vec<Json>> = items.collect();
        items
            .filter(|it| it.len() <= MAX_FORECAST_VALUES)
            .map(Forecast::exactly)
            .unwrap_or_default()
    }

    /// Its value, if it can have no other.
    pub(super) fn only(&self) -> Option<&Json> {
        match self.values.as_deref()? {
            [only] => only.as_ref(),
            _ => None,
        }
    }

    /// The defined values that it can have, as far as they are foreseen.
    pub(super) fn choices(&self) -> impl Iterator<Item = &Json> {
        self.values.iter().flat_map(|values| values.iter().flatten())
    }

    pub(super) fn or(&self, other: &Forecast) -> Forecast {
        match (self.values.as_deref(), other.values.as_deref()) {
            (Some([]), _) => other.clone(),
            (_, Some([])) => self.clone(),
            (Some(first), Some(second)) => Forecast::any_of(first.iter().chain(second).cloned()),
            _ => Forecast::default(),
        }
    }

    /// `fallback` takes the place of an undefined value, and with `if_empty` of any false one.
    pub(super) fn with_fallback(&self, fallback: &Forecast, if_empty: bool) -> Forecast {
        match if if_empty { self.truth } else { self.is_defined } {
            Some(true) => self.clone(),
            Some(false) => fallback.clone(),
            None => self.keeping(|it| it.is_some_and(|it| !if_empty || is_true(it))).or(fallback),
        }
    }

    /// The values for which the comparison with `other` may give `answer`.
    pub(super) fn where_compared(
        &self,
        how: Comparison,
        other: &Forecast,
        answer: bool,
    ) -> Forecast {
        self.keeping(|it| Forecast::any_of([it.cloned()]).compare(how, other) != Some(!answer))
    }

    fn keeping(&self, is_kept: impl Fn(Option<&Json>) -> bool) -> Forecast {
        let Some(values) = &self.values else { return self.clone() };
        Forecast::any_of(values.iter().filter(|it| is_kept(it.as_ref())).cloned())
    }

    pub(super) fn compare(&self, how: Comparison, other: &Forecast) -> Option<bool> {
        let (left, right) = (self.values.as_ref()?, other.values.as_ref()?);
        let pairs = left.iter().flat_map(|left| right.iter().map(move |right| (left, right)));
        agreed(pairs.map(|(left, right)| holds(left.as_ref(), how, right.as_ref())))
    }

    /// The result of a built-in test that takes no argument.
    pub(super) fn test(&self, name: &str) -> Option<bool> {
        let passes: fn(&Json) -> bool = match name {
            "defined" => return self.is_defined,
            "undefined" => return self.is_defined.map(|it| !it),
            "none" => Json::is_null,
            "string" => Json::is_string,
            "mapping" => Json::is_object,
            "boolean" => Json::is_boolean,
            "number" => |it| number(it).is_some(),
            "integer" => Json::is_i64,
            "true" => |it| *it == true,
            "false" => |it| *it == false,
            _ => return None,
        };
        agreed(self.values.as_ref()?.iter().map(|it| Some(it.as_ref().is_some_and(passes))))
    }

    /// The result of a built-in filter. Only what it makes of an empty value is foreseen.
    pub(super) fn filtered(&self, name: &str) -> Forecast {
        let is_empty = |it: &Json| !is_true(it) && (it.is_string() || it.is_array());
        if self.truth != Some(false) || self.values.is_none() || !self.choices().all(is_empty) {
            return Forecast::default();
        }
        match name {
            "length" | "count" | "wordcount" => Forecast::exactly(0),
            "first" | "last" | "min" | "max" => Forecast::undefined(),
            "join" => Forecast::exactly(""),
            "trim" | "lower" | "upper" | "string" if !self.choices().any(Json::is_array) => {
                Forecast::exactly("")
            }
            "list" | "sort" | "unique" | "map" | "items" | "select" | "reject" | "selectattr"
            | "rejectattr" => Forecast::empty_list(),
            _ => Forecast::default(),
        }
    }

    pub(super) fn empty_list() -> Forecast {
        Forecast::exactly(Json::Array(Vec::new()))
    }
}

/// The answer that all give, if there is at least one.
fn agreed(mut answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let first = answers.next()??;
    answers.all(|it| it == Some(first)).then_some(first)
}

pub(super) fn is_true(value: &Json) -> bool {
    match value {
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        Json::Object(entries) => !entries.is_empty(),
        _ => number(value).is_some_and(|it| it != 0.0),
    }
}

/// Python counts `True` as 1.
fn number(value: &Json) -> Option<f64> {
    value.as_f64().or(value.as_bool().map(f64::from))
}

fn holds(left: Option<&Json>, how: Comparison, right: Option<&Json>) -> Option<bool> {
    let order = || number(left?)?.partial_cmp(&number(right?)?);
    match how {
        Comparison::Equal => Some(order().map_or(left == right, Ordering::is_eq)),
        Comparison::NotEqual => holds(left, Comparison::Equal, right).map(|it| !it),
        Comparison::Less => order().map(Ordering::is_lt),
        Comparison::LessOrEqual => order().map(Ordering::is_le),
        Comparison::Greater => order().map(Ordering::is_gt),
        Comparison::GreaterOrEqual => order().map(Ordering::is_ge),
        Comparison::NotIn => holds(left, Comparison::In, right).map(|it| !it),
        Comparison::In => match right {
            None => Some(false),
            Some(Json::String(text)) => Some(text.contains(left?.as_str()?)),
            Some(Json::Array(items)) => {
                Some(items.iter().any(|it| holds(left, Comparison::Equal, Some(it)) == Some(true)))
            }
            Some(_) => None,
        },
    }
}
