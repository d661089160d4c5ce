//! What Go's own functions demand and give, beyond their signatures.

use std::sync::Arc;

use base::advice::Advice;
use base::finding::Finding;
use base::limits::MAX_GUARDS_OF_CALL;
use base::rule::Rule;
use base::types::{Function, Kind, Type};
use template::checker::{Absence, Checker};
use template::operand::Guards;
use template::operand::Operand;
use template::parse::Name;

use super::super::ast::Constant;
use super::arguments::Argument;
use super::pipelines::Given;
use super::value::{Classes, Value};
use super::{Resolver, Scope, Usage, calls, formats, needs, print};

impl Resolver<'_> {
    pub(super) fn builtin(
        &mut self,
        checker: &mut Checker<'_>,
        function: &Function,
        name: &Name,
        given: Given<'_>,
        scope: Scope<'_>,
    ) -> Value {
        let word = &*name.text;
        let arguments = match word {
            "and" | "or" => self.lazy_arguments(checker, word == "and", given, scope),
            "not" => self.arguments(checker, given, Scope { usage: Usage::Tested, ..scope }),
            _ => self.arguments(checker, given, scope),
        };
        let Some(result) = calls::call(checker, function, name, given, &arguments) else {
            arguments.iter().for_each(|it| checker.use_whole(&it.value.operand));
            return calls::failed(given);
        };
        needs::builtin(checker, word, &arguments);
        let Some((first, rest)) = arguments.split_first() else { return result };
        let demand = |checker: &Checker<'_>, classes, what: &str| {
            (!first.value.can_be(classes))
                .then(|| first.refused(checker, &format!("`{word}` takes {what}")))
        };
        let mistake = match word {
            "and" | "or" => return logic(checker, word == "and", &arguments, scope.usage),
            "not" => {
                return Value { guards: first.value.guards.clone().negated(), ..result };
            }
            "eq" | "ne" => return equality(checker, word, first, rest, result),
            "index" => return index(checker, first, rest, scope.usage),
            "slice" => return slice(checker, first, rest),
            "lt" | "le" | "gt" | "ge" => order(checker, word, &arguments),
            "len" => demand(
                checker,
                Classes::LIST | Classes::MAP | Classes::STRING,
                "a list, a map or a string",
            ),
            "call" => {
                arguments.iter().for_each(|it| checker.use_whole(&it.value.operand));
                demand(checker, Classes::FUNCTION, "a function")
            }
            "printf" => formats::printf(checker, first, rest),
            _ => {
                arguments.iter().for_each(|it| print(checker, &it.value, it.span));
                None
            }
        };
        checker.report(mistake);
        let is_verbatim = match word {
            "html" | "call" => true,
            _ => !arguments.iter().any(|it| it.value.may_be_escaped() || it.value.is_html()),
        };
        Value { is_verbatim, ..result }
    }

    /// Each argument of `and` runs only if those before it are true, and of `or` if they are false.
    fn lazy_arguments<'t>(
        &mut self,
        checker: &mut Checker<'_>,
        is_and: bool,
        given: Given<'t>,
        scope: Scope<'_>,
    ) -> Vec<Argument<'t>> {
        let mut read = |checker: &mut Checker<'_>, index: usize| {
            let is_last = index + 1 == given.written.len() && given.piped.is_none();
            let usage = match scope.usage {
                _ if is_and && !is_last => Usage::Tested,
                Usage::Used if !is_last => Usage::Defaulted,
                usage => usage,
            };
            Some(self.argument(checker, given.written.get(index)?, Scope { usage, ..scope }))
        };
        let mut arguments = Vec::from_iter(read(checker, 0));
        checker.conditionally(&[], |checker| {
            for index in 1..given.written.len() {
                checker.assume(arguments[index - 1].value.guards.when(is_and));
                arguments.extend(read(checker, index));
            }
        });
        arguments.extend(given.piped.map(Argument::piped));
        arguments
    }
}

/// `and` gives its first false argument and `or` its first true one, or else the last.
fn logic(
    checker: &mut Checker<'_>,
    is_and: bool,
    arguments: &[Argument<'_>],
    usage: Usage,
) -> Value {
    let values = || arguments.iter().map(|argument| &argument.value);
    let Some(last) = values().next_back() else { return Value::default() };
    if usage != Usage::Tested {
        let results = values().skip(if is_and { arguments.len() - 1 } else { 0 });
        results.for_each(|value| checker.use_whole(&value.operand));
    }
    let of_all =
        values().flat_map(|it| it.guards.when(is_and)).take(MAX_GUARDS_OF_CALL).cloned().collect();
    let mut of_each = last.guards.when(!is_and).to_vec();
    of_each.retain(|guard| {
        values().all(|it| it.guards.when(!is_and).iter().any(|it| it.path == guard.path))
    });
    let guards = Guards::by_outcome(is_and, of_all, of_each);
    let when_true = is_and.then(|| Arc::new(last.truthy()));
    Value { guards, when_true, ..Value::any_of(values()) }
}

fn equality(
    checker: &mut Checker<'_>,
    word: &str,
    first: &Argument<'_>,
    rest: &[Argument<'_>],
    result: Value,
) -> Value {
    let is_nil = |it: &Argument<'_>| it.value.classes() == Classes::NIL;
    let mistake = rest.iter().filter(|it| !is_nil(first) && !is_nil(it)).find_map(|other| {
        let common = first.value.classes().common(other.value.classes());
        let is_collection = common == Classes::LIST || common == Classes::MAP;
        // A value of unknown type may be missing, and anything can be compared with that.
        if is_collection && first.value.classes() == other.value.classes() {
            return Some(other.refused(checker, &format!("`{word}` cannot compare lists or maps")));
        }
        incompatible(checker, word, first, other)
    });
    checker.report(mistake);

    let present = match rest {
        [other] if other.literal == Some(&Constant::Nil) => vec![first.value.operand.untyped()],
        [other] if first.literal == Some(&Constant::Nil) => vec![other.value.operand.untyped()],
        _ => Vec::new(),
    };
    if word == "ne" {
        Value { guards: Guards::only(true, present), ..result }
    } else {
        Value { guards: Guards::only(false, present), ..result }
    }
}

fn order(checker: &Checker<'_>, word: &str, arguments: &[Argument<'_>]) -> Option<Finding> {
    let [first, second] = arguments else { return None };
    let ordered = Classes::INT | Classes::FLOAT | Classes::STRING;
    let Some(wrong) = arguments.iter().find(|it| !it.value.can_be(ordered)) else {
        return incompatible(checker, word, first, second);
    };
    let advice = match wrong.value.classes() {
        Classes::TIME => Some("times have the methods `Before` and `After`"),
        Classes::LIST | Classes::MAP => Some("`len` counts its items"),
        _ => None,
    };
    let finding = wrong.refused(checker, &format!("`{word}` compares numbers or strings"));
    Some(finding.advised(advice.map(Advice::new)))
}

fn incompatible(
    checker: &Checker<'_>,
    word: &str,
    first: &Argument<'_>,
    second: &Argument<'_>,
) -> Option<Finding> {
    // A time is a struct too.
    let structs = Classes::STRUCT | Classes::TIME;
    let are_structs = first.value.can_be(structs) && second.value.can_be(structs);
    (!first.value.can_be(second.value.classes()) && !are_structs).then(|| {
        let (left, right) = (first.describe(checker), second.describe(checker));
        let message = format!("`{word}` compares values of one type, but {left} and {right}");
        Finding::new(Rule::WrongArguments, checker.at(second.span), message)
    })
}

fn index(
    checker: &mut Checker<'_>,
    first: &Argument<'_>,
    keys: &[Argument<'_>],
    usage: Usage,
) -> Value {
    let mut value = first.value.clone();
    for key in keys {
        let mut accepted = Classes::NONE;
        if value.can_be(Classes::LIST | Classes::STRING) {
            accepted = accepted | Classes::INT;
        }
        if value.can_be(Classes::MAP) {
            // The keys of the program's own map may be numbers, although JSON spells them as strings.
            accepted = accepted | if value.is_exact { Classes::STRING } else { Classes::ANY };
        }
        if !key.value.can_be(accepted) {
            let kind = value.kind();
            let finding = match accepted {
                Classes::NONE => {
                    let message =
                        format!("`index` reads a list, a map or a string, but this reads {kind}");
                    Finding::new(Rule::WrongArguments, checker.at(first.span), message)
                }
                Classes::INT => {
                    key.refused(checker, &format!("`index` takes an integer for {kind}"))
                }
                _ => key.refused(checker, "`index` takes a string for this map"),
            };
            checker.report(finding);
            return Value::default();
        }
        if accepted == Classes::INT {
            checker.report(key.negative(checker, "index"));
        }
        value = element(checker, &value, key, usage);
    }
    // `index` hands on the null of JSON data as a missing value.
    Value { is_piped: true, ..value }
}

fn element(checker: &mut Checker<'_>, owner: &Value, key: &Argument<'_>, usage: Usage) -> Value {
    let operand = &owner.operand;
    if let Some(Constant::String(text)) = key.literal {
        let inside = checker.inside_quotes(key.span);
        let name = Name { text: String::from_utf8_lossy(text).into(), span: inside };
        let absence = if usage == Usage::Used { Absence::Passes } else { Absence::IsTested };
        let found = checker.field(operand, &name);
        return owner
            .part(found.unwrap_or_else(|| checker.missing(operand, &name, absence, |_| None)));
    }
    match &operand.ty.kind {
        Kind::List(_) => owner.part(checker.iterate(operand)),
        Kind::Unknown if key.literal.is_some() || checker.is_guessing() => {
            owner.part(checker.iterate(operand))
        }
        Kind::String => Value::exact(Type::INTEGER.named("uint8")),
        Kind::Record(record) if record.fields.is_empty() => owner.part(checker.iterate(operand)),
        // Any one of the fields may be meant, and any of their types with it.
        _ => {
            checker.use_whole(operand);
            Value::default()
        }
    }
}

fn slice(checker: &mut Checker<'_>, first: &Argument<'_>, bounds: &[Argument<'_>]) -> Value {
    let most = if first.value.can_be(Classes::LIST) { 3 } else { 2 };
    let mistake = if !first.value.can_be(Classes::LIST | Classes::STRING) {
        let advice =
            first.value.can_be(Classes::INT) && bounds.last().is_some_and(|it| it.is_piped);
        let finding = first.refused(checker, "`slice` takes a list or a string first");
        Some(finding.advised(advice.then(|| Advice::new("a piped value goes last"))))
    } else if let Some(extra) = bounds.get(most) {
        let message = format!("`slice` takes at most {most} positions here");
        Some(Finding::new(Rule::WrongArguments, checker.at(extra.span), message))
    } else {
        let wrong = bounds.iter().find(|it| !it.value.can_be(Classes::INT));
        wrong
            .map(|it| it.refused(checker, "`slice` takes integers as positions"))
            .or_else(|| bounds.iter().find_map(|it| it.negative(checker, "slice")))
    };
    if mistake.is_some() {
        checker.report(mistake);
        return Value::default();
    }
    first.value.part(Operand::clone(&first.value.operand))
}
