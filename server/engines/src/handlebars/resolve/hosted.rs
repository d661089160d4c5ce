//! The helpers that a host adds, and those that the source of the user's program registers.

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::{Location, Span};
use template::checker::{Checker, Registered};
use template::options::HelperKind;
use template::parse::Name;
use template::symbol::{Meaning, Symbol};

use super::super::ast::{Call, Expression, Literal};
use super::super::{Helper, Usage};
use super::Resolver;
use super::builtins::Known;
use super::scope::Scope;

impl<'e> Resolver<'e> {
    /// The program's helper of this name, and where it is registered if the source spells that out.
    pub(super) fn registered(
        checker: &Checker<'_>,
        name: &Name,
        needs_helper: bool,
        scope: Scope<'_>,
    ) -> Option<(Known<'e>, Option<Location>)> {
        let registry = checker.environment.registry()?;
        let this = scope.this();
        if !needs_helper && (this.value.ty.is_unknown() || this.has(&name.text)) {
            return None;
        }
        let place = registry.find(Registered::Helper, &name.text);
        let is_known = place.is_some()
            || needs_helper
                && !checker.is_probed(name.span)
                && registry.may_have(Registered::Helper, &name.text);
        is_known.then(|| (Known::declared(&name.text, HelperKind::Unknown), place))
    }

    pub(super) fn all_registered(checker: &Checker<'_>) -> Vec<Known<'e>> {
        let registry = checker.environment.registry().into_iter();
        let names = registry.flat_map(|it| it.names(Registered::Helper));
        names.map(|name| Known::declared(&name, HelperKind::Unknown)).collect()
    }
}

/// What the host itself has against a call.
pub(super) fn review(
    checker: &Checker<'_>,
    helper: &Helper,
    call: &Call,
    scope: Scope<'_>,
) -> Option<Finding> {
    let is_variable =
        |name: &str| scope.this().has(name) || scope.locals().any(|local| &*local.name == name);
    let is_bare = call.arguments.is_empty() && call.hash.is_empty();
    // A field that the helper hides is the likelier mistake.
    if call.is_damaged || is_bare && is_variable(&helper.signature.name) {
        return None;
    }
    (helper.review)(&Usage { source: checker.source(), call, is_variable: &is_variable })
}

/// Offers the strings that a helper expects as its first argument.
pub(super) fn offer_choices(checker: &mut Checker<'_>, helper: &Helper, call: &Call) {
    let (span, quote) = match call.arguments.first() {
        // A string with other characters has lost its closing quote, and runs on to the next one.
        Some(Expression::Literal(Literal::String(text), span))
            if span.len() == text.len() + 2 && text.chars().all(char::is_alphanumeric) =>
        {
            (Span::new(span.start + 1, span.end - 1), "")
        }
        Some(Expression::Path(path)) if path.segments.len() == 1 => (path.span, "\""),
        _ => return,
    };
    let symbol = |&(choice, doc): &(&str, &str)| {
        Symbol::new(format!("{quote}{choice}{quote}"), Meaning::Keyword).doc(doc)
    };
    checker.offer(span, |_| helper.choices.iter().map(symbol));
}

/// Offers the `key=` arguments of a helper, and reports those that it does not read.
pub(super) fn keys(checker: &mut Checker<'_>, helper: &Helper, call: &Call) {
    if helper.keys.is_empty() {
        return;
    }
    let symbol = |key: &str, doc: &str| Symbol::new(key, Meaning::Keyword).doc(doc);
    for argument in call.arguments.iter().skip(helper.signature.parameters.len()) {
        if matches!(argument, Expression::Path(path) if path.segments.len() == 1) {
            let keys = helper.keys.iter().map(|(key, doc)| symbol(&format!("{key}="), doc));
            checker.offer(argument.span(), |_| keys);
        }
    }
    for (Name { text, span }, _) in &call.hash {
        checker.offer(*span, |_| helper.keys.iter().map(|(key, doc)| symbol(key, doc)));
        if let Some((key, doc)) = helper.keys.iter().find(|(key, _)| *key == &**text) {
            checker.refer(*span, || symbol(key, doc));
            continue;
        }
        let message = format!("`{}` ignores `{text}=`", helper.signature.name);
        let advice = Advice::one_of(text, *span, helper.keys.iter().map(|(key, _)| *key));
        let finding = Finding::new(Rule::WrongArguments, checker.at(*span), message);
        checker.report(finding.advised(advice).with_severity(Severity::Warning));
    }
}
