//! Tests for equality whose result is the same for all data.

use base::advice::Advice;
use base::finding::Finding;
use base::rule::Rule;
use base::source::Location;
use base::types::{Kind, Type};
use serde_json::Value;

use crate::operand::Operand;

/// Reports that `subject` is an enum without the value `constant`, for an engine that converts
/// neither side. `at` is the constant without its quotes.
pub fn check(at: Location, subject: &Operand, constant: &Value) -> Option<Finding> {
    // A value that is not in the context, such as a partial's argument, differs from call to call.
    subject.path.as_ref()?;
    let choices = choices(&subject.ty)?;
    if constant.is_null() || choices.iter().any(|choice| are_equal(choice, constant)) {
        return None;
    }
    let message = format!(
        "{} is never `{constant}`, so this comparison always has the same result",
        subject.describe()
    );
    let advice = advice(&at, constant, &choices);
    Some(Finding::new(Rule::ImpossibleComparison, at, message).advised(advice))
}

/// All the values of a type that is an enum.
pub fn choices(ty: &Type) -> Option<Vec<&Value>> {
    let mut choices = Vec::new();
    for alternative in ty.alternatives() {
        let Kind::Enum(values) = &alternative.kind else { return None };
        choices.extend(values.iter());
    }
    Some(choices)
}

/// Unlike `==`, this takes `1` and `1.0` for the same.
pub fn are_equal(a: &Value, b: &Value) -> bool {
    a == b || a.is_number() && a.as_f64() == b.as_f64()
}

/// What to write in the place of `wrong`, which is none of `choices`.
pub fn advice(at: &Location, wrong: &Value, choices: &[&Value]) -> Option<Advice> {
    let unquoted = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let (wrong, names) = (unquoted(wrong), Vec::from_iter(choices.iter().copied().map(unquoted)));
    if let Some(index) = names.iter().position(|name| *name == wrong) {
        return Some(Advice::new(format!(
            "it can be `{}`, which has another type",
            choices[index]
        )));
    }
    // The enum may be what is out of date.
    Some(Advice::one_of(&wrong, at.span, names.iter().map(String::as_str))?.doubted_if(true))
}
