//! Holds arguments against a signature, as strictly as Go does.

use base::advice::Advice;
use base::finding::{Finding, Fix, Severity, Target};
use base::limits::MAX_QUOTE_BYTES;
use base::rule::Rule;
use base::source::{Edit, Span};
use base::types::{Function, Kind, Parameter, Purpose, Type};
use template::checker::Checker;
use template::parse::Name;
use template::rules::arguments;

use super::super::ast::{Constant, NumberKind};
use super::value::{Classes, Value};

pub(super) struct Argument<'t> {
    pub(super) value: Value,
    pub(super) span: Span,
    /// A constant that is written in its place, and so takes the parameter's type if it can.
    pub(super) literal: Option<&'t Constant>,
    pub(super) is_piped: bool,
}

impl Argument<'_> {
    pub(super) fn piped((value, span): (&Value, Span)) -> Self {
        Argument { value: value.clone(), span, literal: None, is_piped: true }
    }

    /// Its text and kind for a message, such as "`.Name` is a string".
    pub(super) fn describe(&self, checker: &Checker<'_>) -> String {
        match checker.text(self.span) {
            text if text.len() > MAX_QUOTE_BYTES || text.contains(['\n', '`']) => {
                format!("this is {}", self.value.kind())
            }
            text => format!("`{text}` is {}", self.value.kind()),
        }
    }

    pub(super) fn refused(&self, checker: &Checker<'_>, demand: &str) -> Finding {
        let message = format!("{demand}, but {}", self.describe(checker));
        Finding::new(Rule::WrongArguments, checker.at(self.span), message)
    }

    /// Reports a negative constant, on which `function` fails.
    pub(super) fn negative(&self, checker: &Checker<'_>, function: &str) -> Option<Finding> {
        let Constant::Number(number) = self.literal? else { return None };
        (number.int? < 0).then(|| {
            let message = format!("`{function}` fails on a negative number");
            Finding::new(Rule::WrongArguments, checker.at(self.span), message)
        })
    }

    fn fits(&self, parameter: &Parameter) -> bool {
        match (self.literal, &parameter.ty.kind) {
            (Some(Constant::Number(number)), Kind::Integer) => number.int.is_some(),
            (Some(Constant::Number(number)), Kind::Number) => number.float.is_some(),
            (Some(Constant::Number(_)), Kind::String | Kind::Boolean | Kind::Time) => false,
            _ => is_assignable(&self.value.operand.ty, self.value.is_exact, &parameter.ty, 3),
        }
    }
}

fn is_assignable(given: &Type, is_exact: bool, expected: &Type, depth: usize) -> bool {
    let nilable = Classes::LIST | Classes::MAP | Classes::STRUCT;
    match (&given.kind, &expected.kind) {
        (Kind::Null, _) => Classes::of(expected, true).meets(nilable),
        (Kind::Integer, Kind::Integer) => !is_exact || given.name == expected.name,
        (Kind::List(given), Kind::List(expected)) => {
            depth == 0 || is_assignable(given.get(), is_exact, expected.get(), depth - 1)
        }
        _ => Classes::of(given, is_exact).meets(Classes::of(expected, true)),
    }
}

/// The first way in which a call of `function` at `name` is wrong.
pub(super) fn mistake(
    checker: &Checker<'_>,
    function: &Function,
    name: &Name,
    given: &[Argument<'_>],
) -> Option<Finding> {
    if let Some(finding) = arguments::count(checker.at(name.span), function, given.len()) {
        let is_piped_extra =
            given.last().is_some_and(|it| it.is_piped) && given.len() > function.parameters.len();
        return Some(
            finding.advised(is_piped_extra.then(|| Advice::new("a piped value is one of them"))),
        );
    }
    let mut pairs =
        given.iter().enumerate().filter_map(|(at, it)| Some((it, function.parameter_for(at)?)));
    if let Some((argument, parameter)) = pairs.clone().find(|(it, parameter)| !it.fits(parameter)) {
        let demand =
            format!("`{}` takes {} as `{}`", name.text, wanted(&parameter.ty), parameter.name);
        let advice =
            reordering(checker, function, name, given).or_else(|| conversion(argument, parameter));
        return Some(argument.refused(checker, &demand).advised(advice));
    }
    let mut counts = pairs.clone().filter(|(_, to)| to.purpose == Some(Purpose::Count));
    if let Some(finding) = counts.find_map(|(it, _)| it.negative(checker, &name.text)) {
        return Some(finding);
    }
    let untyped = pairs.find(|(it, to)| to.ty.is_unknown() && it.literal.is_some_and(overflows));
    match untyped {
        Some((argument, _)) => Some(overflow(checker, argument.span)),
        None => misplaced_fallback(checker, function, name, given),
    }
}

pub(super) fn overflows(constant: &Constant) -> bool {
    matches!(constant, Constant::Number(number) if number.kind == NumberKind::Uint)
}

pub(super) fn overflow(checker: &Checker<'_>, span: Span) -> Finding {
    Finding::new(Rule::WrongArguments, checker.at(span), "this number is too large for an `int`")
}

fn wanted(ty: &Type) -> String {
    match (&ty.kind, &ty.name) {
        (Kind::List(item), _) if matches!(item.get().kind, Kind::String) => {
            "a list of strings".into()
        }
        (Kind::Integer, None) => "an `int`".to_owned(),
        _ => Value::exact(ty.clone()).kind(),
    }
}

/// Notices arguments that would fit with the last one first.
fn reordering(
    checker: &Checker<'_>,
    function: &Function,
    name: &Name,
    given: &[Argument<'_>],
) -> Option<Advice> {
    let (last, others) = given.split_last().filter(|(_, others)| !others.is_empty())?;
    let mut rotated = [last].into_iter().chain(others).enumerate();
    if !rotated.all(|(at, it)| function.parameter_for(at).is_some_and(|to| it.fits(to))) {
        return None;
    }
    if !last.is_piped {
        return (others.len() == 1).then(|| swap(checker, &others[0], last));
    }
    let (piped, rest) = (checker.text(last.span), others[0].span.to(others[others.len() - 1].span));
    let piped = if piped.contains([' ', '|']) { format!("({piped})") } else { piped.to_owned() };
    let call = format!("{} {piped} {}", name.text, checker.text(rest));
    // Only a function's name is the whole of its word.
    let is_method = checker.source().text()[..name.span.start].ends_with('.');
    let reason = "a piped value goes last";
    Some(match is_method {
        true => Advice::new(reason),
        false => Advice::respell(reason, last.span.to(rest), &call),
    })
}

fn swap(checker: &Checker<'_>, first: &Argument<'_>, second: &Argument<'_>) -> Advice {
    let edit = |at: Span, from: Span| Edit { span: at, text: checker.text(from).to_owned() };
    let edits = vec![edit(first.span, second.span), edit(second.span, first.span)];
    let fix = Fix {
        title: "Swap the arguments".to_owned(),
        target: Target::Own,
        edits,
        is_certain: false,
    };
    Advice::new("the arguments are swapped").with_fix(fix)
}

fn conversion(argument: &Argument<'_>, parameter: &Parameter) -> Option<Advice> {
    (matches!(parameter.ty.kind, Kind::String) && argument.value.operand.ty.is_scalar())
        .then(|| Advice::new("`print` makes a string of it"))
}

/// A constant in the last place is never empty, so the value before it is never used.
fn misplaced_fallback(
    checker: &Checker<'_>,
    function: &Function,
    name: &Name,
    given: &[Argument<'_>],
) -> Option<Finding> {
    let [first, last] = given else { return None };
    let is_constant = last.value.text.as_ref().is_some_and(|text| !text.is_empty());
    if function.parameters.first()?.purpose != Some(Purpose::Fallback)
        || !is_constant
        || first.literal.is_some()
    {
        return None;
    }
    let message =
        format!("`{}` takes the fallback first, so this always gives the constant", name.text);
    let advice = match last.is_piped {
        true => Advice::new("a piped value goes last"),
        false => swap(checker, first, last),
    };
    let finding = Finding::new(Rule::WrongArguments, checker.at(name.span), message);
    Some(finding.advised(advice).with_severity(Severity::Warning))
}
