//! The operator `%`.

use base::source::Span;

use super::spec::Spec;
use super::{take, take_number};
use crate::python::value::{Py, Shape, defined, int, items, py, string, text_like};
use crate::python::{Outcome, State, Value, access, error, fail, fits, print, spend};

/// A `%` with all that belongs to it, such as `%(price)8.2f`.
#[derive(Clone, Copy)]
pub(crate) struct Directive {
    pub span: Span,
    pub key: Option<Span>,
    spec: Spec,
    /// A `*` takes the number from the values.
    takes_width: bool,
    takes_precision: bool,
}

pub(crate) fn percent(vm: &State, format: &Value, operand: &Value) -> Outcome {
    let is_tuple = matches!(py(operand), Py::Sequence(Shape::Tuple | Shape::Group, _));
    let mut values = if is_tuple { items(vm, operand)? } else { vec![operand.clone()] }.into_iter();
    let (text, mut out, mut done) = (string(format)?, String::new(), 0);
    while let Some(start) = text[done..].find('%').map(|it| done + it) {
        spend(vm, 4)?;
        out.push_str(&text[done..start]);
        if text[start..].starts_with("%%") {
            out.push('%');
            done = start + 2;
            continue;
        }
        let directive = Directive::read(text, start)
            .ok_or_else(|| error("a `%` in the format is not valid"))?;
        if let Some(key) = directive.key.map(|it| &text[it.range()]) {
            let value = access::own_item(vm, operand, &key.into())?;
            let value = value.ok_or_else(|| error(format!("the format gets no `{key}`")))?;
            values = vec![value].into_iter();
        }
        out.push_str(&directive.fill(vm, &mut values, format.is_safe())?);
        fits(out.len())?;
        done = directive.span.end;
    }
    // Python takes whatever has items for a mapping, which need not be used.
    let is_mapping = matches!(
        py(operand),
        Py::Dict(_) | Py::Undefined(_) | Py::Sequence(Shape::List | Shape::Range(..), _)
    );
    if values.next().is_some() && !is_mapping {
        return fail("the format gets too many values");
    }
    Ok(text_like(format, out + &text[done..]))
}

impl Directive {
    /// Reads from the `%` at `start`.
    pub(crate) fn read(text: &str, start: usize) -> Option<Directive> {
        let mut rest = &text[start + 1..];
        let mut key = None;
        if rest.starts_with('(') {
            let mut depth = 0;
            let end = rest.find(|it| {
                depth += i32::from(it == '(') - i32::from(it == ')');
                depth == 0
            })?;
            (key, rest) = (Some(Span::new(start + 2, start + 1 + end)), &rest[end + 1..]);
        }
        let mut spec = Spec::default();
        while let Some(flag) = take(&mut rest, "-+ #0") {
            match flag {
                '-' => spec.align = Some('<'),
                '#' => spec.is_alternate = true,
                '0' => spec.pads_with_zeros = true,
                _ => spec.sign = spec.sign.max(Some(flag)),
            }
        }
        let size = |rest: &mut &str| match take(rest, "*") {
            Some(_) => (true, 0),
            None => (false, take_number(rest).unwrap_or(0)),
        };
        let (takes_width, width) = size(&mut rest);
        let (takes_precision, precision) = take(&mut rest, ".").map(|_| size(&mut rest)).unzip();
        take(&mut rest, "hlL");
        let kind = Some(take(&mut rest, "srcadiuoxXeEfFgG")?);
        Some(Directive {
            span: Span::new(start, text.len() - rest.len()),
            key,
            spec: Spec { width, precision, kind, ..spec },
            takes_width,
            takes_precision: takes_precision == Some(true),
        })
    }

    pub(crate) fn takes_one_value(&self) -> bool {
        !(self.takes_width || self.takes_precision)
    }

    pub(crate) fn takes_any_value(&self) -> bool {
        matches!(self.spec.kind, Some('s' | 'r' | 'a'))
    }

    pub(crate) fn fill(
        &self,
        vm: &State,
        values: &mut impl Iterator<Item = Value>,
        escapes: bool,
    ) -> Outcome<String> {
        let mut next = || values.next().ok_or_else(|| error("the format gets too few values"));
        let mut spec = self.spec;
        if self.takes_width {
            let width = int(&next()?)?;
            spec.width = width.unsigned_abs() as usize;
            spec.align = spec.align.or((width < 0).then_some('<'));
        }
        if self.takes_precision {
            spec.precision = Some(usize::try_from(int(&next()?)?).unwrap_or(0));
        }
        spec.pads_with_zeros &= spec.align.is_none();
        convert(vm, &next()?, spec, escapes)
    }
}

fn convert(vm: &State, value: &Value, spec: Spec, escapes: bool) -> Outcome<String> {
    let for_text = Spec { align: spec.align.or(Some('>')), pads_with_zeros: false, ..spec };
    let escaped = |text: String| if escapes { print::escape(&text) } else { Ok(text) };
    match spec.kind {
        _ if matches!(py(value), Py::StandIn(_)) => print::text(vm, value),
        Some('s') if escapes => for_text.text(vm, &print::html(vm, value)?),
        Some('s') => for_text.text(vm, &print::text(vm, value)?),
        Some('r') => for_text.text(vm, &escaped(print::repr(vm, value)?)?),
        Some('a') => for_text.text(vm, &escaped(print::ascii(vm, value)?)?),
        Some('c') => match value.as_str().filter(|it| it.chars().count() == 1) {
            Some(letter) => Spec { precision: None, ..for_text }.text(vm, letter),
            None => for_text.integer(vm, value),
        },
        _ if spec.asks_for_float() => spec.float(vm, value),
        kind => match (defined(value)?, kind) {
            (Py::Float(it), Some('d' | 'i' | 'u')) if it.is_finite() => {
                spec.whole_number(vm, it <= -1.0, "", &format!("{:.0}", it.abs().trunc()))
            }
            _ => spec.integer(vm, value),
        },
    }
}
