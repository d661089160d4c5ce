//! The values of numbers.

use crate::go::ast::{Number, NumberKind};

/// Fails if Go does not read `text` as a number, or if no type can hold it.
pub(super) fn parse(text: &str) -> Option<Number> {
    if let Some(parts) = text.strip_suffix('i') {
        return complex(parts);
    }
    let has_float_sign = text.contains(['.', 'e', 'E', 'p', 'P']);
    let Some(value) = integer(text) else {
        return float(text).filter(|_| has_float_sign).map(from_float);
    };
    let int = i64::try_from(value).ok();
    let uint = u64::try_from(value).ok().filter(|&value| value == 0 || unsigned(text) == text);
    let kind = match (int, uint) {
        (None, None) => return None,
        // Go takes the `e` of `-0x1e` for an exponent.
        _ if has_float_sign && unsigned(text) != text => NumberKind::Float,
        (Some(_), _) => NumberKind::Int,
        (None, Some(_)) => NumberKind::Uint,
    };
    Some(Number { kind, int, uint, float: Some(value as f64), complex: None })
}

pub(super) fn from_character(code: u32) -> Number {
    Number { kind: NumberKind::Int, ..from_float(code.into()) }
}

fn from_float(value: f64) -> Number {
    let whole = (value.fract() == 0.0).then_some(value as i128);
    Number {
        kind: NumberKind::Float,
        int: whole.and_then(|whole| whole.try_into().ok()),
        uint: whole.and_then(|whole| whole.try_into().ok()),
        float: Some(value),
        complex: None,
    }
}

/// `text` has lost its `i`.
fn complex(text: &str) -> Option<Number> {
    let (real, imaginary) = float(text).map(|imaginary| (0.0, imaginary)).or_else(|| {
        // An exponent of the real part may have the first sign after the start.
        let mut signs = text.match_indices(['+', '-']).take(3);
        signs.find_map(|(at, _)| Some((float(&text[..at])?, float(&text[at..])?)))
    })?;
    let (kind, complex) = (NumberKind::Complex, Some((real, imaginary)));
    Some(if imaginary == 0.0 {
        Number { kind, complex, ..from_float(real) }
    } else {
        Number { kind, complex, int: None, uint: None, float: None }
    })
}

fn integer(text: &str) -> Option<i128> {
    let plain = without_separators(unsigned(text))?;
    let (radix, digits) = match plain.as_bytes() {
        [b'0', b'x', ..] => (16, &plain[2..]),
        [b'0', b'o', ..] => (8, &plain[2..]),
        [b'0', b'b', ..] => (2, &plain[2..]),
        [b'0', ..] => (8, &plain[..]),
        _ => (10, &plain[..]),
    };
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    (!digits.starts_with('+')).then_some(if text.starts_with('-') { -size } else { size })
}

fn float(text: &str) -> Option<f64> {
    let plain = without_separators(unsigned(text))?;
    let size = match plain.strip_prefix("0x") {
        Some(digits) => hexadecimal_float(digits)?,
        None => plain.parse().ok().filter(|_| !plain.starts_with(['+', '-']))?,
    };
    size.is_finite().then_some(if text.starts_with('-') { -size } else { size })
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let is_decimal = unsigned(exponent).bytes().all(|byte| byte.is_ascii_digit());
    if !is_decimal || whole.len() + fraction.len() == 0 {
        return None;
    }
    let mut exponent = exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64;
    let mut mantissa = 0_u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa.leading_zeros() >= 4 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Further digits only decide the rounding.
            mantissa |= u128::from(digit != 0);
            exponent += 4.0;
        }
    }
    // In two steps, since the power alone may be out of range.
    let exponent = exponent.clamp(-2000.0, 2000.0);
    let half = (exponent / 2.0).trunc();
    Some(mantissa as f64 * half.exp2() * (exponent - half).exp2())
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// Gives the number in lower case and without underscores, if each of those follows a digit or a
/// prefix such as `0x`, and precedes a digit.
fn without_separators(text: &str) -> Option<String> {
    let mut text = text.to_ascii_lowercase();
    let radix = if text.starts_with("0x") { 16 } else { 10 };
    let is_digit = |c: char| c.is_digit(radix);
    let separates = |(at, _): (usize, &str)| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        (before.ends_with(is_digit) || matches!(before, "0x" | "0o" | "0b"))
            && after.starts_with(is_digit)
    };
    let is_valid = text.match_indices('_').all(separates);
    text.retain(|c| c != '_');
    is_valid.then_some(text)
}
