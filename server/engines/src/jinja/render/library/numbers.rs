//! The filters that make numbers.

use crate::python::arguments::{Arguments, flag};
use crate::python::operators::{binary, signed, too_large, whole};
use crate::python::strings::is_space;
use crate::python::value::{Py, defined, expected, int, py};
use crate::python::{Outcome, State, Value, fail, reserve};

pub(super) const NAMES: &str = "abs filesizeformat float int round";

pub(super) fn filter(vm: &State, name: &str, input: &Value, arguments: Arguments) -> Outcome {
    let kind = defined(input)?;
    reserve(vm, input.as_str().map_or(0, str::len) * 4)?;
    let float = kind.float().or_else(|| digits(input.as_str()?)?.parse().ok());
    let no_number = || expected("a number", input);
    match name {
        "abs" => {
            arguments.finish()?;
            signed(input, if kind.float().is_some_and(f64::is_sign_negative) { -1 } else { 1 })
        }
        "float" => {
            let [default] = arguments.optional(["default"])?;
            Ok(float.map(Value::from).or(default).unwrap_or(0.0.into()))
        }
        "int" => {
            let [default, base] = arguments.optional(["default", "base"])?;
            let base = base.map_or(Some(10), |it| py(&it).int());
            match (kind.int().or_else(|| parse_int(input.as_str()?, base?)), float) {
                (Some(it), _) => Ok(it.into()),
                (None, Some(it)) if it.is_finite() => whole(it).map(Value::from),
                _ => Ok(default.unwrap_or(0.into())),
            }
        }
        "round" => {
            let [precision, method] = arguments.optional(["precision", "method"])?;
            kind.float().ok_or_else(no_number)?;
            let precision = precision.unwrap_or(0.into());
            let to_whole = match method.as_ref().map_or(Some("common"), Value::as_str) {
                Some("common") => return round(kind, &precision),
                Some("ceil") => f64::ceil,
                Some("floor") => f64::floor,
                _ => return fail("the method must be `common`, `ceil` or `floor`"),
            };
            let scale = binary(vm, &10.into(), "**", &precision)?;
            let scaled = py(&binary(vm, input, "*", &scale)?).float().ok_or_else(no_number)?;
            binary(vm, &(to_whole(scaled) + 0.0).into(), "/", &scale)
        }
        _ => {
            let is_binary = flag(arguments.optional(["binary"])?[0].take(), false)?;
            file_size(float.ok_or_else(no_number)?, is_binary).map(Value::from)
        }
    }
}

/// A number's text without the white space around it and the `_` between its digits.
fn digits(text: &str) -> Option<String> {
    let text = text.trim_matches(is_space);
    let is_digit = |it: char| it.is_ascii_hexdigit();
    let is_between =
        |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    text.match_indices('_').all(is_between).then(|| text.replace('_', ""))
}

fn parse_int(text: &str, base: i128) -> Option<i128> {
    let mut text = digits(text)?.to_lowercase();
    let start = text.starts_with(['+', '-']).into();
    let mut base = u32::try_from(base).ok().filter(|it| matches!(it, 0 | 2..=36))?;
    for (prefix, own) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if (base == own || base == 0) && text[start..].starts_with(prefix) {
            text.drain(start..start + 2);
            base = own;
        }
    }
    i128::from_str_radix(&text, if base == 0 { 10 } else { base }).ok()
}

/// Halves go to the even neighbour.
fn round(number: Py<'_>, precision: &Value) -> Outcome {
    let float = number.float().unwrap_or_default();
    if precision.is_none() {
        return number.int().map_or_else(|| whole(float.round_ties_even()), Ok).map(Value::from);
    }
    let precision = int(precision)?.clamp(-38, 400) as i32;
    Ok(match (number.int(), usize::try_from(precision)) {
        (Some(it), Ok(_)) => it.into(),
        (Some(it), Err(_)) => {
            let unit = 10i128.pow(precision.unsigned_abs());
            let (units, rest) = (it.div_euclid(unit), it.rem_euclid(unit));
            let is_up = rest > unit / 2 || (rest == unit / 2 && units % 2 != 0);
            (units + i128::from(is_up)).checked_mul(unit).ok_or_else(too_large)?.into()
        }
        (None, Ok(digits)) => format!("{float:.digits$}").parse().unwrap_or(float).into(),
        (None, Err(_)) => {
            let unit = 10f64.powi(-precision);
            ((float / unit).round_ties_even() * unit).into()
        }
    })
}

fn file_size(bytes: f64, is_binary: bool) -> Outcome<String> {
    let base: f64 = if is_binary { 1024.0 } else { 1000.0 };
    if bytes < base {
        return Ok(if bytes == 1.0 {
            "1 Byte".to_owned()
        } else {
            format!("{} Bytes", whole(bytes)?)
        });
    }
    let power = (1..8).find(|power| bytes < base.powi(power + 1)).unwrap_or(8);
    let prefix = &(if is_binary { "KMGTPEZY" } else { "kMGTPEZY" })[power as usize - 1..][..1];
    Ok(format!(
        "{:.1} {prefix}{}B",
        base * bytes / base.powi(power + 1),
        if is_binary { "i" } else { "" }
    ))
}
