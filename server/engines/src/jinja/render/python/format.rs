//! `"%s" % value` and `"{}".format(value)`.

use base::limits::MAX_FORMAT_PRECISION;

use super::arguments::Arguments;
use super::operators::{repeated, whole};
use super::value::{Py, Shape, defined, expected, int, items, py, string, text_like};
use super::{Outcome, State, Value, access, error, fail, fits, print, spend};

#[derive(Default)]
struct Spec {
    fill: Option<char>,
    align: Option<char>,
    sign: Option<char>,
    is_alternate: bool,
    pads_with_zeros: bool,
    width: usize,
    grouping: Option<char>,
    precision: Option<usize>,
    kind: Option<char>,
}

pub(crate) fn percent(vm: &State, format: &Value, operand: &Value) -> Outcome {
    let is_tuple = matches!(py(operand), Py::Sequence(Shape::Tuple | Shape::Group, _));
    let mut values = if is_tuple { items(vm, operand)? } else { vec![operand.clone()] }.into_iter();
    let (mut out, mut rest) = (String::new(), string(format)?);
    while let Some((before, after)) = rest.split_once('%') {
        spend(vm, 4)?;
        out.push_str(before);
        rest = after;
        if take(&mut rest, "%").is_some() {
            out.push('%');
            continue;
        }
        if let Some((key, after)) = rest.strip_prefix('(').and_then(|it| it.split_once(')')) {
            let value = access::own_item(vm, operand, &key.into())?;
            values = vec![value.ok_or_else(|| error(format!("the format gets no `{key}`")))?]
                .into_iter();
            rest = after;
        }
        let mut next = || values.next().ok_or_else(|| error("the format gets too few values"));
        let mut spec = Spec { align: Some('>'), ..Spec::default() };
        while let Some(flag) = take(&mut rest, "-+ #0") {
            match flag {
                '-' => spec.align = Some('<'),
                '#' => spec.is_alternate = true,
                '0' => spec.pads_with_zeros = true,
                _ => spec.sign = spec.sign.max(Some(flag)),
            }
        }
        let mut size = |rest: &mut &str| match take(rest, "*") {
            Some(_) => int(&next()?).map(|it| it.unsigned_abs() as usize),
            None => Ok(number(rest)),
        };
        spec.width = size(&mut rest)?;
        spec.precision = take(&mut rest, ".").map(|_| size(&mut rest)).transpose()?;
        take(&mut rest, "hlL");
        let kind = take(&mut rest, "srcdiuoxXeEfFgG")
            .ok_or_else(|| error("a `%` in the format is not valid"))?;
        out.push_str(&conversion(vm, &next()?, kind, spec, format.is_safe())?);
        fits(out.len())?;
    }
    // Python takes whatever has items for a mapping, which need not be used.
    let is_mapping = matches!(
        py(operand),
        Py::Dict(_) | Py::Undefined(_) | Py::Sequence(Shape::List | Shape::Range(..), _)
    );
    if values.next().is_some() && !is_mapping {
        return fail("the format gets too many values");
    }
    Ok(text_like(format, out + rest))
}

fn conversion(
    vm: &State,
    value: &Value,
    kind: char,
    mut spec: Spec,
    escapes: bool,
) -> Outcome<String> {
    let text = match kind {
        _ if matches!(py(value), Py::StandIn(_)) => return print::text(vm, value),
        's' if escapes => print::html(vm, value)?,
        's' => print::text(vm, value)?,
        'r' if escapes => print::escape(&print::repr(vm, value)?)?,
        'r' => print::repr(vm, value)?,
        'c' => match value.as_str() {
            Some(text) if text.chars().count() == 1 => text.to_owned(),
            _ => (u32::try_from(int(value)?).ok().and_then(char::from_u32))
                .ok_or_else(|| expected("a character", value))?
                .to_string(),
        },
        _ => {
            if spec.pads_with_zeros && spec.align == Some('>') {
                (spec.fill, spec.align) = (Some('0'), Some('='));
            }
            spec.kind = Some(if "iu".contains(kind) { 'd' } else { kind });
            return match defined(value)? {
                Py::Float(it) if spec.kind == Some('d') => spec.number(vm, &whole(it)?.into()),
                _ => spec.number(vm, value),
            };
        }
    };
    spec.text(vm, &text)
}

pub(crate) fn braces(vm: &State, format: &Value, arguments: &Arguments) -> Outcome {
    let text = fill(vm, string(format)?, arguments, &mut 0, format.is_safe())?;
    Ok(text_like(format, text))
}

fn fill(
    vm: &State,
    mut rest: &str,
    arguments: &Arguments,
    next: &mut usize,
    escapes: bool,
) -> Outcome<String> {
    let mut out = String::new();
    while let Some(at) = rest.find(['{', '}']) {
        spend(vm, 4 + arguments.named.len())?;
        out.push_str(&rest[..at]);
        let (brace, after) = rest[at..].split_at(1);
        if let Some(after) = after.strip_prefix(brace) {
            out.push_str(brace);
            rest = after;
            continue;
        }
        let mut depth = 1;
        let end = after.find(|it| {
            depth += i32::from(it == '{') - i32::from(it == '}');
            depth == 0 || depth > 2
        });
        let Some(end) = end.filter(|_| brace == "{" && depth == 0) else {
            return fail("a brace in the format has no partner");
        };
        let (head, spec) = after[..end].split_once(':').unwrap_or((&after[..end], ""));
        let (path, conversion) = head.split_once('!').unwrap_or((head, ""));
        let value = argument(vm, path, arguments, next)?;
        let value = match conversion {
            "" => value,
            "s" => print::text(vm, &value)?.into(),
            "r" => print::repr(vm, &value)?.into(),
            _ => return fail(format!("the format has the unknown conversion `!{conversion}`")),
        };
        let text = formatted(vm, &value, &fill(vm, spec, arguments, next, false)?)?;
        out.push_str(&if escapes && !value.is_safe() { print::escape(&text)? } else { text });
        fits(out.len())?;
        rest = &after[end + 1..];
    }
    Ok(out + rest)
}

fn argument(vm: &State, path: &str, arguments: &Arguments, next: &mut usize) -> Outcome {
    let mut keys = path.split('[');
    let name = keys.next().unwrap_or_default();
    let index =
        if name.is_empty() { Some(std::mem::replace(next, *next + 1)) } else { name.parse().ok() };
    let mut value = match index {
        Some(index) => arguments.positional.get(index).cloned(),
        None => {
            arguments.named.iter().find(|it| it.0.as_str() == Some(name)).map(|it| it.1.clone())
        }
    };
    for key in keys.map(|it| it.trim_end_matches(']')) {
        let key = key.parse::<u64>().map_or_else(|_| key.into(), Value::from);
        value = value.map(|it| access::own_item(vm, &it, &key)).transpose()?.flatten();
    }
    value.ok_or_else(|| error(format!("the format gets no value for `{{{path}}}`")))
}

/// Python's `format(value, spec)`.
pub(crate) fn formatted(vm: &State, value: &Value, mut rest: &str) -> Outcome<String> {
    if rest.is_empty() {
        return print::text(vm, value);
    }
    if let Py::Time(time) = py(value) {
        return print::text(vm, &time.format(vm, rest)?);
    }
    if let Py::StandIn(_) = py(value) {
        return print::text(vm, value);
    }
    let mut spec = Spec::default();
    let mut letters = rest.chars();
    if let Some(fill) = letters.next()
        && letters.as_str().starts_with(['<', '>', '^', '='])
    {
        (spec.fill, rest) = (Some(fill), letters.as_str());
    }
    spec.align = take(&mut rest, "<>^=");
    spec.sign = take(&mut rest, "+- ");
    spec.is_alternate = take(&mut rest, "#").is_some();
    spec.pads_with_zeros = take(&mut rest, "0").is_some();
    spec.width = number(&mut rest);
    spec.grouping = take(&mut rest, ",_");
    spec.precision = take(&mut rest, ".").map(|_| number(&mut rest));
    spec.kind = take(&mut rest, "sbdoxXeEfFgG%");
    spec.fill = spec.fill.or(spec.pads_with_zeros.then_some('0'));
    let is_for_text =
        matches!(spec.kind, None | Some('s')) && spec.sign.or(spec.grouping).is_none();
    let is_whole = py(value).int().is_some() && spec.kind.is_none_or(|it| "bdoxX".contains(it));
    match value.as_str() {
        Some(text) if rest.is_empty() && is_for_text => spec.text(vm, text),
        None if rest.is_empty()
            && spec.kind != Some('s')
            && !(is_whole && spec.precision.is_some()) =>
        {
            spec.align = spec.align.or(Some(if spec.pads_with_zeros { '=' } else { '>' }));
            spec.number(vm, value)
        }
        _ => fail("the format does not suit its value"),
    }
}

fn take(rest: &mut &str, choices: &str) -> Option<char> {
    let letter = rest.chars().next().filter(|&it| choices.contains(it))?;
    *rest = &rest[1..];
    Some(letter)
}

fn number(rest: &mut &str) -> usize {
    std::iter::from_fn(|| take(rest, "0123456789")?.to_digit(10))
        .fold(0, |sum: usize, digit| sum.saturating_mul(10).saturating_add(digit as usize))
}

impl Spec {
    fn text(&self, vm: &State, text: &str) -> Outcome<String> {
        self.pad(
            vm,
            "",
            &text.chars().take(self.precision.unwrap_or(usize::MAX)).collect::<String>(),
        )
    }

    fn number(&self, vm: &State, value: &Value) -> Outcome<String> {
        let number = defined(value)?.float().ok_or_else(|| expected("a number", value))?;
        let precision = self.precision.unwrap_or(6);
        if precision > MAX_FORMAT_PRECISION {
            return fail(format!("the format is past the limit of {MAX_FORMAT_PRECISION} digits"));
        }
        spend(vm, precision)?;
        let kind = self.kind.map(|it| it.to_ascii_lowercase());
        let (base, digits) = match (kind, py(value).int().map(i128::unsigned_abs)) {
            (None | Some('d'), Some(it)) => ("", format!("{it:00$}", self.precision.unwrap_or(0))),
            (Some('x'), Some(it)) => ("0x", format!("{it:x}")),
            (Some('o'), Some(it)) => ("0o", format!("{it:o}")),
            (Some('b'), Some(it)) => ("0b", format!("{it:b}")),
            (Some('d' | 'x' | 'o' | 'b'), None) => return Err(expected("an integer", value)),
            _ if !number.is_finite() => ("", print::float(number.abs())),
            (Some('f'), _) => ("", format!("{:.precision$}", number.abs())),
            (Some('%'), _) => ("", format!("{:.precision$}%", number.abs() * 100.0)),
            (Some('e'), _) => {
                ("", print::two_digit_exponent(format!("{:.precision$e}", number.abs())))
            }
            (None, _) if self.precision.is_none() => ("", print::float(number.abs())),
            _ => ("", general(number.abs(), precision.max(1), kind.is_none())),
        };
        let sign =
            if number.is_sign_negative() { Some('-') } else { self.sign.filter(|&it| it != '-') };
        let prefix = String::from_iter(sign) + if self.is_alternate { base } else { "" };
        let digits = self.grouped(digits);
        if self.kind.is_some_and(char::is_uppercase) {
            return self.pad(vm, &prefix.to_uppercase(), &digits.to_uppercase());
        }
        self.pad(vm, &prefix, &digits)
    }

    fn grouped(&self, mut digits: String) -> String {
        if let Some(mark) = self.grouping {
            let end = digits.find(|it: char| !it.is_ascii_digit()).unwrap_or(digits.len());
            (1..end).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, mark));
        }
        digits
    }

    fn pad(&self, vm: &State, prefix: &str, body: &str) -> Outcome<String> {
        let gap = self.width.saturating_sub(prefix.len() + body.chars().count());
        let fill = |count| repeated(vm, &self.fill.unwrap_or(' ').to_string(), count);
        Ok(match self.align {
            Some('=') => [prefix, &fill(gap)?, body].concat(),
            Some('>') => [&fill(gap)?, prefix, body].concat(),
            Some('^') => [&fill(gap / 2)?, prefix, body, &fill(gap - gap / 2)?].concat(),
            _ => [prefix, body, &fill(gap)?].concat(),
        })
    }
}

/// The format `g`: this many significant digits, with an exponent only if it is far from zero.
fn general(number: f64, precision: usize, keeps_point: bool) -> String {
    let trim = |it: &str| {
        if it.contains('.') { it.trim_end_matches('0').trim_end_matches('.') } else { it }
            .to_owned()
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
