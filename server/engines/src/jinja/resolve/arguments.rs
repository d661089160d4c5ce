//! Matches the arguments of a call with the parameters of a signature.

use base::advice::Advice;
use base::finding::Finding;
use base::rule::Rule;
use base::source::Span;
use base::types::Function;
use template::checker::Checker;
use template::parse::Name;
use template::rules;

use super::super::ast::{Argument, ArgumentKind, Expr};

/// Notes that the name at `span`, which was the last to be referred to, is called.
pub(super) fn refer(checker: &mut Checker<'_>, span: Span, arguments: &[Argument]) {
    let spans = arguments
        .iter()
        .map(|it| keyword(it).map_or(it.value.span, |name| name.span.to(it.value.span)));
    checker.refer_arguments(span, spans);
}

pub(super) fn keyword(argument: &Argument) -> Option<&Name> {
    match &argument.kind {
        ArgumentKind::Keyword(name) => Some(name),
        _ => None,
    }
}

pub(super) fn positional(arguments: &[Argument]) -> impl Iterator<Item = &Expr> {
    arguments.iter().filter(|it| it.kind == ArgumentKind::Positional).map(|it| &it.value)
}

/// Whether `*items` or `**pairs` may fill any parameter.
pub(super) fn are_spread(arguments: &[Argument]) -> bool {
    arguments.iter().any(|it| matches!(it.kind, ArgumentKind::Items | ArgumentKind::Pairs))
}

/// Whether `**pairs` gives keywords that are not written out.
pub(super) fn spreads_keywords(arguments: &[Argument]) -> bool {
    arguments.iter().any(|it| it.kind == ArgumentKind::Pairs)
}

/// The index of the argument that the parameter `name` gets.
pub(super) fn index_for(function: &Function, arguments: &[Argument], name: &str) -> Option<usize> {
    let by_name = arguments.iter().position(|it| keyword(it).is_some_and(|it| *it.text == *name));
    by_name.or_else(|| {
        let index = function.parameters.iter().position(|it| *it.name == *name)?;
        (arguments.get(index)?.kind == ArgumentKind::Positional).then_some(index)
    })
}

/// The first reason why Python refuses the call. A macro's parameters may be left out.
pub(super) fn check(
    checker: &Checker<'_>,
    at: Span,
    function: &Function,
    takes_any_keyword: bool,
    arguments: &[Argument],
) -> Option<Finding> {
    let given = positional(arguments).count();
    let named = &function.parameters[..function.parameters.len() - usize::from(function.variadic)];
    let wrong =
        |span, message: String| Finding::new(Rule::WrongArguments, checker.at(span), message);
    if given > named.len() && !function.variadic {
        return rules::arguments::count(checker.at(at), function, given);
    }
    for Name { text, span } in arguments.iter().filter_map(keyword).filter(|_| !takes_any_keyword) {
        match named.iter().position(|it| it.name == *text) {
            Some(index) if index >= given => {}
            Some(_) => {
                return Some(wrong(*span, format!("`{}` gets `{text}` twice", function.name)));
            }
            None => {
                let advice = Advice::one_of(text, *span, named.iter().map(|it| &*it.name));
                let message = format!("`{}` has no parameter `{text}`", function.name);
                return Some(wrong(*span, message).advised(advice));
            }
        }
    }
    if function.is_macro || are_spread(arguments) {
        return None;
    }
    let lacking = named
        .iter()
        .find(|it| !it.optional && index_for(function, arguments, &it.name).is_none())?;
    Some(wrong(at, format!("`{}` needs an argument for `{}`", function.name, lacking.name)))
}
