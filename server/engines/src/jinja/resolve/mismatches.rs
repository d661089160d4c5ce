//! Values that Python refuses where they stand, whatever the data.

use base::advice::Advice;
use base::finding::{Finding, Fix, Severity};
use base::rule::Rule;
use base::source::Span;
use base::types::{Kind, Type};
use template::checker::Checker;
use template::parse::Name;

use super::super::ast::{Operator, Target};
use super::value::{Form, Value, is_number, is_text};

/// `gap` is what stands between the two operands.
pub(super) fn arithmetic(
    checker: &Checker<'_>,
    operator: Operator,
    (left, right): (&Type, &Type),
    gap: Span,
) -> Option<Finding> {
    if matches!(operator, Operator::Concat | Operator::Multiply | Operator::Remainder) {
        return None;
    }
    let (left, right) = unlike(left, right)?;
    let sign = sign_in(checker, gap);
    let refuse = |message| Finding::new(Rule::WrongArguments, checker.at(sign), message);
    Some(match (operator, left, right) {
        (Operator::Add, TEXT, NUMBER) | (Operator::Add, NUMBER, TEXT) => {
            refuse("`+` cannot add a text and a number".to_owned())
                .advised(Advice::new("`~` joins them as text").with_fix(Fix::replace(sign, "~")))
        }
        _ => refuse(format!("`{}` cannot combine {left} and {right}", checker.text(sign))),
    })
}

/// Reports two values that `<`, `>` and their like cannot compare.
pub(super) fn order(
    checker: &Checker<'_>,
    (left, right): (&Type, &Type),
    gap: Span,
) -> Option<Finding> {
    let (left, right) = unlike(left, right)?;
    let sign = sign_in(checker, gap);
    let message = format!("`{}` cannot compare {left} with {right}", checker.text(sign));
    Some(Finding::new(Rule::WrongArguments, checker.at(sign), message))
}

/// A value that the built-in `filter` cannot take.
pub(super) fn input(checker: &Checker<'_>, value: &Value<'_>, filter: &Name) -> Option<Finding> {
    let name = &*filter.text;
    let refuse = |what: &str| {
        let message = format!("`{name}` fails on {what}");
        Finding::new(Rule::WrongArguments, checker.at(filter.span), message)
    };
    match name {
        "length" | "count" | "last" | "random" | "tojson" if value.is_generator => {
            let fix = Fix::new("Make it a list", Span::empty(filter.span.start), "list | ");
            let advice = Advice::new("put `| list` before it").with_fix(fix);
            Some(refuse("the generator that it gets").advised(advice))
        }
        "length" | "count" | "first" | "last" | "join" | "list" | "sort" | "sum" | "min"
        | "max" => {
            if matches!(value.form, Form::Builtin(..)) {
                Some(refuse("a function that is not called").advised(Advice::new("add `()`")))
            } else {
                is_number(value.ty()).then(|| refuse(NUMBER))
            }
        }
        "abs" | "round" => sort_of(value.ty()).filter(|sort| *sort != NUMBER).map(refuse),
        _ => None,
    }
}

/// Whether the built-in filter gives its items one by one, and no list.
pub(super) fn gives_generator(filter: &str) -> bool {
    matches!(filter, "map" | "select" | "reject" | "selectattr" | "rejectattr" | "unique")
        || matches!(filter, "batch" | "slice" | "items")
}

pub(super) fn printed_generator(checker: &Checker<'_>, span: Span) -> Finding {
    let message = "this is a generator, so the prompt gets its address and not its items";
    Finding::new(Rule::ObjectPrinted, checker.at(span), message)
        .advised(Advice::new("add `| join(\", \")` or `| list`"))
}

/// `for key, value in dict`, which unpacks each key into its letters.
pub(super) fn unpacked_keys(
    checker: &Checker<'_>,
    target: &Target,
    items: &Value<'_>,
    (span, remedy): (Span, &str),
) -> Option<Finding> {
    let is_pair = matches!(target, Target::Tuple(parts) if parts.len() == 2);
    // The keys of a dict that the template builds may well be pairs.
    (is_pair && is_dict(items.ty()) && items.operand.path.is_some()).then(|| {
        let message = format!("a loop over `{}` gives only its keys", checker.text(span));
        let fix = Fix::new("Loop over its items", Span::empty(span.end), remedy);
        Finding::new(Rule::NotIterable, checker.at(span), message)
            .with_severity(Severity::Error)
            .advised(Advice::new(format!("add `{}`", remedy.trim())).with_fix(fix))
    })
}

/// `set owner.field = …`
pub(super) fn assigned_field(checker: &Checker<'_>, owner: &Name, ty: &Type) -> Option<Finding> {
    (is_dict(ty) || sort_of(ty).is_some()).then(|| {
        let message = format!("`{}` is no `namespace()`, so `set` cannot change it", owner.text);
        Finding::new(Rule::WrongArguments, checker.at(owner.span), message)
    })
}

const TEXT: &str = "a text";
const NUMBER: &str = "a number";

fn sort_of(ty: &Type) -> Option<&'static str> {
    match ty.kind {
        Kind::List(_) => Some("a list"),
        _ if is_number(ty) => Some(NUMBER),
        _ => is_text(ty).then_some(TEXT),
    }
}

fn unlike(left: &Type, right: &Type) -> Option<(&'static str, &'static str)> {
    sort_of(left).zip(sort_of(right)).filter(|(left, right)| left != right)
}

fn is_dict(ty: &Type) -> bool {
    matches!(&ty.kind, Kind::Record(record) if !record.is_struct)
}

/// The operator in `gap`, without the spaces and parentheses around it.
fn sign_in(checker: &Checker<'_>, gap: Span) -> Span {
    let is_padding = |it: char| it.is_whitespace() || matches!(it, '(' | ')');
    let rest = checker.text(gap).trim_start_matches(is_padding);
    let start = gap.end - rest.len();
    Span::new(start, start + rest.trim_end_matches(is_padding).len())
}
