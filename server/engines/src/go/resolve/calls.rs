//! Calls of functions and methods.

use base::advice::Advice;
use base::finding::Finding;
use base::rule::Rule;
use base::types::{Function, Kind};
use template::checker::Checker;
use template::parse::Name;
use template::rules::unknown_name;
use template::symbol::Symbol;

use super::super::eval;
use super::arguments::{self, Argument};
use super::pipelines::Given;
use super::value::Value;
use super::{Omission, Resolver, Scope, fields, formats};

impl<'r> Resolver<'r> {
    pub(super) fn function_call(
        &mut self,
        checker: &mut Checker<'_>,
        name: &Name,
        given: Given<'_>,
        scope: Scope<'_>,
    ) -> Value {
        checker.offer(name.span, |_| self.words(given, scope));
        let has_name = |function: &&Function| function.name == name.text;
        // What the program registers replaces a builtin.
        if let Some(function) = self.host_functions().find(has_name) {
            checker.refer(name.span, || Symbol::function(function));
            given.refer(checker, name.span);
            let arguments = self.arguments(checker, given, scope);
            for (at, argument) in arguments.iter().enumerate() {
                // A condition may have tested the dot, and a list may be nil.
                let fails = !checker.is_conditional()
                    && function.parameter_for(at).is_some_and(|it| it.ty.is_scalar());
                self.note_omission(
                    &argument.value,
                    if fails { Omission::Fails } else { Omission::Read },
                );
                checker.use_whole(&argument.value.operand);
            }
            return call(checker, function, name, given, &arguments)
                .unwrap_or_else(|| failed(given));
        }
        let (declared, builtin) = (&self.engine.declared, eval::builtins().find(has_name));
        if declared.has(&name.text) || declared.is_open && builtin.is_none() {
            checker.refer(name.span, || Symbol::function(&Function::declared(&name.text)));
            given.refer(checker, name.span);
        } else if let Some(function) = builtin {
            checker.refer(name.span, || Symbol::function(function));
            given.refer(checker, name.span);
            return self.builtin(checker, function, name, given, scope);
        } else {
            let advice = self.advice_on_function(checker, name, given, scope);
            let at = checker.at(name.span);
            checker.report(unknown_name::function(at, "function", &name.text, Some(advice)));
        }
        let arguments = self.arguments(checker, given, scope);
        arguments.iter().for_each(|it| checker.use_whole(&it.value.operand));
        Value { is_verbatim: true, ..Value::default() }
    }

    fn host_functions(&self) -> impl Iterator<Item = &'r Function> + use<'r> {
        self.engine.functions.iter().map(|function| &function.signature)
    }

    /// All that can stand where a bare word is being typed. After `|` that is only functions.
    fn words(&self, given: Given<'_>, scope: Scope<'_>) -> Vec<Symbol> {
        let declared =
            self.engine.declared.names().map(|it| Symbol::function(&Function::declared(it)));
        let mut words: Vec<Symbol> =
            self.host_functions().map(Symbol::function).chain(declared).collect();
        words.extend(eval::builtins().map(Symbol::function));
        if given.is_argument {
            words.clear();
        }
        if given.piped.is_none() {
            words.splice(..0, fields::with_dots(scope.dot).chain(self.variables.symbols()));
        }
        words
    }

    fn advice_on_function(
        &self,
        checker: &Checker<'_>,
        name: &Name,
        given: Given<'_>,
        scope: Scope<'_>,
    ) -> Advice {
        let (word, span) = (&*name.text, name.span);
        let tag = self.template.outline.tag_at(span.start).unwrap_or(span);
        if checker.source().text()[..tag.start].ends_with('$') {
            return Advice::new("to send `${{` as text, write `${{\"{{\"}}`");
        }
        let fields = scope.dot.operand.ty.as_record().into_iter().flat_map(|it| it.fields.keys());
        if let Some(field) = fields.into_iter().find(|field| field.eq_ignore_ascii_case(word)) {
            let advice = Advice::respell("a field starts with a dot", span, &format!(".{field}"));
            // Without a host, the program may register a function that has a field's name.
            let is_field = **field == *word && given.is_empty() && checker.expected.host.is_some();
            return advice.certain().doubted_if(!is_field);
        }
        let declared = self.engine.declared.names();
        let known = self.host_functions().map(|it| &*it.name).chain(declared);
        let builtins: Vec<&str> = eval::builtins().map(|it| &*it.name).collect();
        let is_value = given.is_empty() && scope.dot.operand.ty.is_unknown();
        (self.elsewhere(name, span))
            .or_else(|| in_other_languages(name))
            .or_else(|| {
                Advice::nearest(word, span, known.chain(builtins))
                    .map(|it| it.doubted_if(checker.expected.host.is_none()))
            })
            .unwrap_or_else(|| match checker.expected.host {
                _ if is_value => {
                    Advice::respell("a field starts with a dot", span, &format!(".{word}"))
                }
                Some(host) => Advice::new(format!("the host `{host}` does not register it")),
                None => unknown_name::declare_it(),
            })
    }
}

/// Go's spelling of a word from Handlebars or Jinja.
fn in_other_languages(name: &Name) -> Option<Advice> {
    let spelling = match &*name.text {
        "elif" | "elsif" | "elseif" => "else if",
        "endif" | "endfor" | "endrange" | "endwith" | "endblock" => "end",
        "each" | "foreach" => "range",
        "unless" => "if not",
        "this" => ".",
        "length" => "len",
        "gte" => "ge",
        "lte" => "le",
        "null" | "None" | "none" => "nil",
        "True" => "true",
        "False" => "false",
        "for" => return Some(Advice::new("a loop is `{{ range .Items }}…{{ end }}`")),
        _ => return None,
    };
    Some(Advice::respell("Go spells it another way", name.span, spelling))
}

pub(super) fn method(
    checker: &mut Checker<'_>,
    receiver: &Value,
    method: &Function,
    name: &Name,
    given: Given<'_>,
    arguments: &[Argument<'_>],
) -> Value {
    arguments.iter().for_each(|it| checker.use_whole(&it.value.operand));
    if matches!(method.returns.kind, Kind::Null) {
        let message =
            format!("`{}` does not return one value, so a template cannot call it", name.text);
        checker.report(Finding::new(Rule::WrongArguments, checker.at(name.span), message));
        return Value::default();
    }
    if let (Kind::Time, "Format", [layout]) = (&receiver.operand.ty.kind, &*name.text, arguments) {
        checker.report(formats::layout(checker, layout));
    }
    call(checker, method, name, given, arguments).unwrap_or_else(|| failed(given))
}

/// Checks a call against its signature, and gives its result if it is right.
pub(super) fn call(
    checker: &mut Checker<'_>,
    function: &Function,
    name: &Name,
    given: Given<'_>,
    arguments: &[Argument<'_>],
) -> Option<Value> {
    if arguments.iter().any(|argument| argument.value.lacks_arguments) {
        return None;
    }
    let Some(mistake) = arguments::mistake(checker, function, name, arguments) else {
        return Some(Value::exact(function.returns.clone()));
    };
    let advice = "put it in parentheses with its arguments";
    checker.report(mistake.advised(given.is_argument.then(|| Advice::new(advice))));
    None
}

/// The value of a wrong call.
pub(super) fn failed(given: Given<'_>) -> Value {
    Value { lacks_arguments: given.is_argument, ..Value::default() }
}
