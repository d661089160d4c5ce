//! `"{}".format(value)` and `"%s" % value`, as CPython 3.11 reads and fills them.

mod braces;
mod percent;
mod spec;

pub(crate) use self::braces::{Access, Fault, Field, FieldReader, Step, braces};
pub(crate) use self::percent::{Directive, percent};
pub(crate) use self::spec::{formatted, is_standard_spec};

/// Takes the first letter off `rest`, if it is one of the ASCII `choices`.
fn take(rest: &mut &str, choices: &str) -> Option<char> {
    let letter = rest.chars().next().filter(|&it| choices.contains(it))?;
    *rest = &rest[1..];
    Some(letter)
}

fn take_number(rest: &mut &str) -> Option<usize> {
    let digits = std::iter::from_fn(|| take(rest, "0123456789")?.to_digit(10));
    digits.map(|it| it as usize).reduce(|sum, it| sum.saturating_mul(10).saturating_add(it))
}
