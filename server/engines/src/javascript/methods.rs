//! The methods of texts, arrays and numbers. One that templates seldom call gives a stand-in.

use super::operators::is_identical;
use super::{from_units, join, number, text, undefined, units};
use crate::python::value::{self, Py, Sequence, list, py, stand_in};
use crate::python::{Outcome, State, Value, fail, reserve};

pub(crate) const OF_TEXTS: &str = "at charAt charCodeAt codePointAt concat endsWith includes indexOf \
    lastIndexOf localeCompare match matchAll normalize padEnd padStart repeat replace replaceAll search \
    slice split startsWith substr substring toLocaleLowerCase toLocaleUpperCase toLowerCase toUpperCase \
    trim trimEnd trimLeft trimRight trimStart";
pub(crate) const OF_ARRAYS: &str = "at concat entries every fill filter find findIndex findLast flat \
    flatMap forEach includes indexOf join keys lastIndexOf map pop push reduce reverse shift slice some \
    sort splice toReversed toSorted unshift values";
pub(crate) const OF_NUMBERS: &str = "toExponential toFixed toPrecision";
pub(crate) const OF_ALL: &str = "hasOwnProperty toLocaleString toString valueOf";

pub(crate) fn exists(owner: &Value, name: &str) -> bool {
    let own = match py(owner) {
        Py::None | Py::Undefined(_) => return false,
        Py::Time(_) => return true,
        Py::Str(_) => OF_TEXTS,
        Py::Sequence(..) => OF_ARRAYS,
        Py::Int(_) | Py::Float(_) => OF_NUMBERS,
        _ => "",
    };
    own.split_whitespace().chain(OF_ALL.split(' ')).any(|it| it == name)
}

pub(crate) fn call(vm: &State, owner: &Value, name: &str, arguments: &[Value]) -> Outcome {
    if let Some(it) = value::first_stand_in(arguments) {
        return Ok(it);
    }
    let call = Call { vm, name, arguments };
    let result = match (py(owner), name) {
        (Py::Dict(it), "hasOwnProperty") => Some(it.field(&call.text(0)?).is_some().into()),
        (Py::Time(_), _) => None,
        (_, "toString") if arguments.is_empty() => Some(text(vm, owner)?.into()),
        (Py::Str(own), _) => call.on_text(own)?,
        (Py::Sequence(_, own), _) => call.on_array(owner, own)?,
        (Py::Int(_) | Py::Float(_), "toFixed") => Some(call.to_fixed(number(vm, owner)?)?),
        _ => None,
    };
    Ok(result.unwrap_or_else(|| stand_in(name)))
}

struct Call<'c> {
    vm: &'c State,
    name: &'c str,
    arguments: &'c [Value],
}

impl Call<'_> {
    fn given(&self, index: usize) -> Option<&Value> {
        self.arguments.get(index).filter(|it| !value::is_undefined(it))
    }

    fn text(&self, index: usize) -> Outcome<String> {
        self.given(index).map_or(Ok("undefined".to_owned()), |it| text(self.vm, it))
    }

    fn whole(&self, index: usize) -> Outcome<Option<i64>> {
        self.given(index).map(|it| Ok(number(self.vm, it)? as i64)).transpose()
    }

    /// The part that `slice` or `substring` takes of this many items.
    fn range(&self, length: usize) -> Outcome<std::ops::Range<usize>> {
        let (is_slice, length) = (self.name == "slice", length as i64);
        let place =
            |at: i64| if at < 0 && is_slice { at + length } else { at }.clamp(0, length) as usize;
        let (start, end) =
            (place(self.whole(0)?.unwrap_or(0)), place(self.whole(1)?.unwrap_or(length)));
        Ok(if is_slice { start..end.max(start) } else { start.min(end)..start.max(end) })
    }

    fn on_text(&self, own: &str) -> Outcome<Option<Value>> {
        let (vm, count) = (self.vm, self.arguments.len());
        reserve(vm, own.len())?;
        Ok(Some(match (self.name, count) {
            ("toUpperCase", _) => own.to_uppercase().into(),
            ("toLowerCase", _) => own.to_lowercase().into(),
            ("trim", _) => own.trim().into(),
            ("trimStart" | "trimLeft", _) => own.trim_start().into(),
            ("trimEnd" | "trimRight", _) => own.trim_end().into(),
            ("startsWith", 1) => own.starts_with(&self.text(0)?).into(),
            ("endsWith", 1) => own.ends_with(&self.text(0)?).into(),
            ("includes", 1) => own.contains(&self.text(0)?).into(),
            ("indexOf", 1) => {
                position(own.find(&self.text(0)?).map(|at| own[..at].encode_utf16().count()))
            }
            ("slice" | "substring", _) => {
                let units = units(vm, own)?;
                from_units(&units[self.range(units.len())?])
            }
            ("split", 1) => list(match self.text(0)?.as_str() {
                _ if self.given(0).is_none() => vec![own.into()],
                "" => units(vm, own)?.chunks(1).map(from_units).collect(),
                separator => own.split(separator).map(Value::from).collect(),
            }),
            // In the new text, `$` starts a pattern.
            ("replace" | "replaceAll", 2) if !self.text(1)?.contains('$') => {
                let (old, new) = (self.text(0)?, self.text(1)?);
                let times = if self.name == "replace" { 1 } else { own.matches(&old).count() };
                reserve(vm, times.saturating_mul(new.len()))?;
                own.replacen(&old, &new, times).into()
            }
            ("repeat", 1) => match usize::try_from(self.whole(0)?.unwrap_or(0)) {
                Ok(times) => {
                    reserve(vm, times.saturating_mul(own.len())).map(|()| own.repeat(times))?.into()
                }
                Err(_) => return fail("`repeat` needs a count that is not negative"),
            },
            _ => return Ok(None),
        }))
    }

    fn on_array(&self, array: &Value, own: &Sequence) -> Outcome<Option<Value>> {
        let vm = self.vm;
        if self.name == "push" {
            own.items().extend_from_slice(self.arguments);
            return Ok(Some(own.items().len().into()));
        }
        let mut items = value::items(vm, array)?;
        let found = || {
            items
                .iter()
                .position(|it| self.arguments.first().is_some_and(|own| is_identical(it, own)))
        };
        Ok(Some(match (self.name, self.arguments.len()) {
            ("join", _) => {
                let separator =
                    if self.given(0).is_some() { self.text(0)? } else { ",".to_owned() };
                join(vm, &items, &separator, 0)?.into()
            }
            ("includes", 1) => found().is_some().into(),
            ("indexOf", 1) => position(found()),
            ("slice", _) => list(items[self.range(items.len())?].to_vec()),
            ("pop", _) => own.items().pop().unwrap_or_else(|| undefined(vm)),
            ("concat", _) => {
                for more in self.arguments {
                    let is_array = matches!(more, Value::Sequence(_));
                    items.extend(if is_array {
                        value::items(vm, more)?
                    } else {
                        vec![more.clone()]
                    });
                }
                list(items)
            }
            _ => return Ok(None),
        }))
    }

    fn to_fixed(&self, number: f64) -> Outcome {
        let Ok(decimals @ ..=100) = usize::try_from(self.whole(0)?.unwrap_or(0)) else {
            return fail("`toFixed` takes from 0 to 100 decimals");
        };
        if number.abs() >= 1e21 || number.is_nan() {
            return text(self.vm, &Value::Float(number)).map(Value::from);
        }
        // Rust rounds an exact half to the even digit, and JavaScript away from zero.
        let exact = format!("{:.1100}", number.abs());
        let is_half = exact[exact.len() - 1100 + decimals..].trim_end_matches('0') == "5";
        let size = if is_half { number.abs().next_up() } else { number.abs() };
        Ok(format!("{}{size:.decimals$}", if number < 0.0 { "-" } else { "" }).into())
    }
}

fn position(index: Option<usize>) -> Value {
    index.map_or(Value::Int(-1), Value::from)
}
