//! How one value is laid out: its digits, sign, width and fill.

use base::limits::MAX_FORMAT_PRECISION;
use base::types::ClassKind;
use template::output::stand_in;

use super::{take, take_number};
use crate::python::operators::repeated;
use crate::python::value::{Py, defined, describe, expected};
use crate::python::{Outcome, State, Value, fail, print, reserve, spend};

#[derive(Clone, Copy, Default)]
pub(super) struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    pub drops_sign_of_zero: bool,
    pub is_alternate: bool,
    pub pads_with_zeros: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

/// Python's `format(value, spec)`.
pub(crate) fn formatted(vm: &State, value: &Value, written: &str) -> Outcome<String> {
    let class = value.as_instance().map(|it| &it.class);
    if let Some(class) = class.filter(|it| it.defines("__format__")) {
        return Ok(stand_in(format!("{}.__format__()", class.name)));
    }
    if written.is_empty() || matches!(value, Value::StandIn(_)) {
        return print::text(vm, value);
    }
    let is_named =
        class.is_some_and(|it| matches!(it.kind, ClassKind::Enum | ClassKind::MixedEnum));
    match (defined(value)?, Spec::parse(written)) {
        (Py::Time(time), _) => print::text(vm, &time.format(vm, written)?),
        (_, Some(spec)) if is_named && spec.suits_text() => spec.text(vm, &print::text(vm, value)?),
        (Py::Str(text), Some(spec)) if spec.suits_text() => spec.text(vm, text),
        (Py::Int(_) | Py::Bool(_), Some(spec)) if spec.suits_integer() => spec.integer(vm, value),
        (Py::Float(_), Some(spec)) if spec.suits_float() => spec.float(vm, value),
        (Py::Int(_) | Py::Bool(_), Some(spec)) if spec.asks_for_float() => spec.float(vm, value),
        _ => fail(format!("the format `{written:.60}` does not suit {}", describe(value))),
    }
}

/// Whether texts or numbers take this spec. Any other class may have specs of its own.
pub(crate) fn is_standard_spec(written: &str) -> bool {
    Spec::parse(written).is_some()
}

impl Spec {
    fn parse(mut rest: &str) -> Option<Spec> {
        let mut spec = Spec::default();
        let mut letters = rest.chars();
        if let Some(fill) = letters.next()
            && letters.as_str().starts_with(['<', '>', '^', '='])
        {
            (spec.fill, rest) = (Some(fill), letters.as_str());
        }
        spec.align = take(&mut rest, "<>^=");
        spec.sign = take(&mut rest, "+- ");
        spec.drops_sign_of_zero = take(&mut rest, "z").is_some();
        spec.is_alternate = take(&mut rest, "#").is_some();
        spec.pads_with_zeros = spec.fill.is_none() && take(&mut rest, "0").is_some();
        spec.width = take_number(&mut rest).unwrap_or(0);
        spec.grouping = take(&mut rest, ",_");
        if take(&mut rest, ".").is_some() {
            spec.precision = Some(take_number(&mut rest)?);
        }
        spec.kind = take(&mut rest, "sbcdnoxXeEfFgG%");
        let has_wrong_grouping = matches!(
            (spec.grouping, spec.kind),
            (Some(_), Some('s' | 'c' | 'n')) | (Some(','), Some('b' | 'o' | 'x' | 'X'))
        );
        (rest.is_empty() && !has_wrong_grouping).then_some(spec)
    }

    fn suits_text(&self) -> bool {
        matches!(self.kind, None | Some('s'))
            && self.sign.or(self.grouping).is_none()
            && !(self.is_alternate || self.drops_sign_of_zero || self.align == Some('='))
    }

    fn suits_integer(&self) -> bool {
        self.kind.is_none_or(|it| "bcdnoxX".contains(it))
            && !(self.precision.is_some() || self.drops_sign_of_zero)
            && !(self.kind == Some('c') && (self.sign.is_some() || self.is_alternate))
    }

    fn suits_float(&self) -> bool {
        matches!(self.kind, None | Some('n')) || self.asks_for_float()
    }

    pub(super) fn asks_for_float(&self) -> bool {
        self.kind.is_some_and(|it| "eEfFgG%".contains(it))
    }

    pub(super) fn text(&self, vm: &State, text: &str) -> Outcome<String> {
        let end = self.precision.and_then(|it| text.char_indices().nth(it));
        self.pad(vm, self.align.unwrap_or('<'), "", &text[..end.map_or(text.len(), |it| it.0)])
    }

    pub(super) fn integer(&self, vm: &State, value: &Value) -> Outcome<String> {
        let number = defined(value)?.int().ok_or_else(|| expected("an integer", value))?;
        let size = number.unsigned_abs();
        let (base, digits) = match self.kind {
            Some('c') => {
                let letter = u32::try_from(number).ok().and_then(char::from_u32);
                let letter = letter.ok_or_else(|| expected("the code of a character", value))?;
                return self.pad(vm, self.number_align(), "", &letter.to_string());
            }
            Some('x' | 'X') => ("0x", format!("{size:x}")),
            Some('o') => ("0o", format!("{size:o}")),
            Some('b') => ("0b", format!("{size:b}")),
            _ => ("", size.to_string()),
        };
        self.whole_number(vm, number < 0, base, &digits)
    }

    /// Only `%` lets an integer have a precision, which is the least number of digits.
    pub(super) fn whole_number(
        &self,
        vm: &State,
        is_negative: bool,
        base: &str,
        digits: &str,
    ) -> Outcome<String> {
        let zeros = repeated(vm, "0", self.precision.unwrap_or(0).saturating_sub(digits.len()))?;
        let base = if self.is_alternate { base } else { "" };
        self.number(vm, is_negative, base, &(zeros + digits), "")
    }

    pub(super) fn float(&self, vm: &State, value: &Value) -> Outcome<String> {
        let number = defined(value)?.float().ok_or_else(|| expected("a number", value))?;
        let precision = self.precision.unwrap_or(6);
        if precision > MAX_FORMAT_PRECISION {
            return fail(format!("the format is past the limit of {MAX_FORMAT_PRECISION} digits"));
        }
        spend(vm, precision)?;
        let (scale, unit) = if self.kind == Some('%') { (100.0, "%") } else { (1.0, "") };
        let size = number.abs() * scale;
        let mut text = match self.kind {
            _ if !size.is_finite() => print::float(size),
            Some('f' | 'F' | '%') => format!("{size:.precision$}"),
            Some('e' | 'E') => print::two_digit_exponent(format!("{size:.precision$e}")),
            None if self.precision.is_none() => print::float(size),
            _ => self.general(size, precision.max(1)),
        };
        let point = text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len());
        if self.is_alternate && size.is_finite() && !text.contains('.') {
            text.insert(point, '.');
        }
        let is_unsigned = number.is_nan() || self.drops_sign_of_zero && text.parse() == Ok(0.0);
        let (digits, rest) = text.split_at(point);
        self.number(
            vm,
            number.is_sign_negative() && !is_unsigned,
            "",
            digits,
            &[rest, unit].concat(),
        )
    }

    /// The format `g`: this many significant digits, with an exponent only if it is far from zero.
    fn general(&self, number: f64, precision: usize) -> String {
        let keeps_point = self.kind.is_none();
        let trim = |it: &str| match it.contains('.') && !self.is_alternate {
            true => it.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => it.to_owned(),
        };
        let scientific = format!("{number:.0$e}", precision - 1);
        let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
        let (exponent, precision) = (exponent.parse::<i64>().unwrap_or(0), precision as i64);
        if exponent < -4 || exponent >= precision - i64::from(keeps_point) {
            return format!("{}e{exponent:+03}", trim(digits));
        }
        let plain = trim(&format!("{number:.0$}", (precision - 1 - exponent) as usize));
        if keeps_point && !plain.contains('.') { plain + ".0" } else { plain }
    }

    /// `digits` are those before the point, and `rest` is all that follows them.
    fn number(
        &self,
        vm: &State,
        is_negative: bool,
        base: &str,
        digits: &str,
        rest: &str,
    ) -> Outcome<String> {
        let sign = if is_negative { Some('-') } else { self.sign.filter(|&it| it != '-') };
        let mut prefix = String::from_iter(sign) + base;
        let zero_filled_width = match (self.fill(), self.number_align()) {
            ('0', '=') => self.width.saturating_sub(prefix.len() + rest.len()),
            _ => 0,
        };
        let mut body = self.grouped(vm, digits, zero_filled_width)? + rest;
        if self.kind.is_some_and(char::is_uppercase) {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        self.pad(vm, self.number_align(), &prefix, &body)
    }

    /// The zeros that fill `width` are grouped as the digits are.
    fn grouped(&self, vm: &State, digits: &str, width: usize) -> Outcome<String> {
        let Some(mark) = self.grouping.filter(|_| !digits.is_empty()) else {
            return Ok(digits.to_owned());
        };
        reserve(vm, width)?;
        let group = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) { 4 } else { 3 };
        let mut reversed = String::new();
        for (count, digit) in digits.chars().rev().chain(std::iter::repeat('0')).enumerate() {
            if count >= digits.len() && reversed.len() >= width {
                break;
            }
            reversed.extend((count > 0 && count % group == 0).then_some(mark));
            reversed.push(digit);
        }
        Ok(reversed.chars().rev().collect())
    }

    fn fill(&self) -> char {
        self.fill.unwrap_or(if self.pads_with_zeros { '0' } else { ' ' })
    }

    fn number_align(&self) -> char {
        self.align.unwrap_or(if self.pads_with_zeros { '=' } else { '>' })
    }

    fn pad(&self, vm: &State, align: char, prefix: &str, body: &str) -> Outcome<String> {
        reserve(vm, body.len())?;
        let gap = self.width.saturating_sub(prefix.len() + body.chars().count());
        let fill = |count| repeated(vm, &self.fill().to_string(), count);
        Ok(match align {
            '=' => [prefix, &fill(gap)?, body].concat(),
            '>' => [&fill(gap)?, prefix, body].concat(),
            '^' => [&fill(gap / 2)?, prefix, body, &fill(gap - gap / 2)?].concat(),
            _ => [prefix, body, &fill(gap)?].concat(),
        })
    }
}
