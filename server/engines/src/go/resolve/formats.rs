//! `printf` formats and time layouts that do not print what their author means.

use base::advice::Advice;
use base::finding::Finding;
use base::limits::MAX_TIME_LAYOUT_BYTES;
use base::rule::Rule;
use base::types::Type;
use template::checker::Checker;

use super::super::eval::{self, Action, Directive, Directives, Size};
use super::arguments::Argument;
use super::value::Classes;
use super::{needs, print};

/// The first reason for a `%!` in the result.
pub(super) fn printf(
    checker: &mut Checker<'_>,
    format: &Argument<'_>,
    values: &[Argument<'_>],
) -> Option<Finding> {
    values.iter().for_each(|it| checker.use_whole(&it.value.operand));
    let text = format.value.text.as_ref()?;
    let mut directives = Directives::new(text, values.len());
    for directive in directives.by_ref() {
        if !checker.step(format.span) {
            return None;
        }
        let written = String::from_utf8_lossy(&text[directive.range.clone()]);
        if let Some(finding) = fault(checker, &directive, &written, format, values) {
            return Some(finding);
        }
        if let Action::Print { verb, argument } = directive.action {
            needs::printed(checker, verb, &values[argument]);
        }
        // With a flag, as in `%+v`, the author has asked for Go's form.
        if let (Action::Print { argument, .. }, "%v" | "%s") = (directive.action, &*written) {
            print(checker, &values[argument].value, values[argument].span);
        }
    }
    let extra = values[directives.extra()].first()?;
    let message = "the format has no verb for this value, so the prompt gets `%!(EXTRA …)`";
    Some(Finding::new(Rule::BadFormat, checker.at(extra.span), message))
}

fn fault(
    checker: &Checker<'_>,
    directive: &Directive,
    written: &str,
    format: &Argument<'_>,
    values: &[Argument<'_>],
) -> Option<Finding> {
    let finding = |at: &Argument<'_>, cause: String| {
        Finding::new(
            Rule::BadFormat,
            checker.at(at.span),
            format!("{cause}, so the prompt gets `%!`"),
        )
    };
    let is_bad = |size| matches!(size, Size::Star(at) if at.is_none_or(|at| !values[at].value.can_be(Classes::INT)));
    if is_bad(directive.width) || is_bad(directive.precision) {
        return Some(finding(format, format!("the `*` of `{written}` gets no integer")));
    }
    let literal_percent = || Advice::new("a percent sign is `%%`");
    match directive.action {
        Action::Percent => None,
        Action::Print { verb, argument } => {
            let value = &values[argument];
            let fits = match value.value.classes() {
                either if either == Classes::INT | Classes::FLOAT => {
                    eval::verb_fits(verb, &Type::NUMBER)
                }
                Classes::FLOAT => "vTbeEfFgGxX".contains(verb),
                _ => eval::verb_fits(verb, &value.value.operand.ty),
            };
            if fits {
                return None;
            }
            let cause = format!("`{written}` does not fit: {}", value.describe(checker));
            let advice = if written.contains(' ') {
                literal_percent()
            } else {
                Advice::new("`%v` prints any value")
            };
            Some(finding(value, cause).advised(advice))
        }
        Action::Missing(_) => {
            let finding = finding(format, format!("no value is left for `{written}`"));
            Some(finding.advised(written.contains(' ').then(literal_percent)))
        }
        Action::BadIndex(_) => {
            Some(finding(format, format!("the index of `{written}` names no value")))
        }
        Action::NoVerb => {
            Some(finding(format, format!("`{written}` has no verb")).advised(literal_percent()))
        }
    }
}

pub(super) fn layout(checker: &Checker<'_>, layout: &Argument<'_>) -> Option<Finding> {
    let text = layout.value.text.as_ref().filter(|text| !eval::has_time_element(text))?;
    let reason = "Go spells a layout as the time `2006-01-02 15:04:05`";
    let respelled = respell(&String::from_utf8_lossy(text));
    let is_plain = layout.literal.is_some() && !respelled.contains(['"', '\\', '\n', '\r']);
    let advice = match is_plain && eval::has_time_element(respelled.as_bytes()) {
        true => Advice::respell(reason, layout.span, &format!("\"{respelled}\"")),
        false => Advice::new(reason),
    };
    let message = "this layout has no part of a time, so it prints itself";
    Some(Finding::new(Rule::BadFormat, checker.at(layout.span), message).advised(advice))
}

/// The elements of `strftime` and of Java's and JavaScript's patterns, each before its prefixes.
const FOREIGN_ELEMENTS: &str = "%Y=2006 %y=06 %m=01 %d=02 %e=_2 %H=15 %I=03 %M=04 %S=05 %p=PM \
    %B=January %b=Jan %A=Monday %a=Mon %Z=MST %z=-0700 %j=002 %F=2006-01-02 %T=15:04:05 \
    YYYY=2006 yyyy=2006 YY=06 yy=06 MMMM=January MMM=Jan dddd=Monday EEEE=Monday ddd=Mon EEE=Mon \
    HH:MM=15:04 HH:mm=15:04 hh:mm=03:04 MM=01 mm=01 DD=02 dd=02 HH=15 hh=03 SSS=000 ss=05 SS=05";

fn respell(mut layout: &str) -> String {
    let mut respelled = String::new();
    while let Some(first) = layout.chars().next().filter(|_| layout.len() <= MAX_TIME_LAYOUT_BYTES)
    {
        let mut elements = FOREIGN_ELEMENTS.split(' ').filter_map(|pair| pair.split_once('='));
        let same = &layout[..first.len_utf8()];
        let (foreign, go) = elements.find(|(it, _)| layout.starts_with(it)).unwrap_or((same, same));
        respelled.push_str(go);
        layout = &layout[foreign.len()..];
    }
    respelled
}
