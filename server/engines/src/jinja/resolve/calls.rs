//! Calls, filters and tests, and the types that come out of them.

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Span;
use base::types::{Function, Kind, Type};
use template::checker::Checker;
use template::operand::Step;
use template::parse::Name;
use template::rules::unknown_name;
use template::symbol::Symbol;

use super::super::ast::{Applied, Argument, Expr, ExprKind};
use super::builtins::{Builtin, Gives, Table, comparison_for};
use super::call_needs::{self, Call};
use super::fields::any_value;
use super::forecast::Forecast;
use super::names::is_identifier;
use super::scopes::Outside;
use super::statements::looped_by;
use super::value::{Form, Value, is_text};
use super::{Resolver, Usage, arguments, escaping, mismatches, needs};

impl<'r> Resolver<'r> {
    /// `at` is the name that is called.
    pub(super) fn call(
        &mut self,
        checker: &mut Checker<'_>,
        callee: Value<'r>,
        at: Span,
        arguments: &'r [Argument],
        caller: Option<Value<'r>>,
    ) -> Value<'r> {
        arguments::refer(checker, at, arguments);
        if let Form::Macro(routine) = &callee.form {
            return self.call_macro(checker, routine, at, arguments, caller).verbatim_if(true);
        }
        if let Some(caller) = &caller {
            self.lose(checker, caller, at);
        }
        match &callee.form {
            Form::Builtin(builtin, receiver)
                if receiver.ty().is_unknown() && receiver.operand.path.is_some() =>
            {
                let name = &builtin.function.name;
                if let Some(method) =
                    call_needs::method(checker, &receiver.operand, name, (at, arguments))
                {
                    return self.apply(checker, method, receiver, at, arguments);
                }
                self.opaque_arguments(checker, arguments);
                let result = needs::inside(&receiver.operand, Step::Key(name.clone()));
                checker.use_whole(&result);
                return result.into();
            }
            Form::Builtin(builtin, receiver) => {
                return self.apply(checker, builtin, receiver, at, arguments);
            }
            Form::FlatLoop => {
                let message = "this loop is not recursive, so `loop` cannot be called";
                let advice = Advice::new("add `recursive` at the end of its `for` tag");
                checker.report(
                    Finding::new(Rule::WrongArguments, checker.at(at), message).advised(advice),
                );
            }
            Form::Block { name, level } => {
                self.show_block(checker, name, *level, self.place.block_scope, at)
            }
            _ => {}
        }
        let values = self.opaque_arguments(checker, arguments);
        let is_markup = callee.is_verbatim
            || matches!(callee.form, Form::Block { .. })
            || callee.ty().name.as_deref() == Some("loop");
        match &callee.ty().kind {
            Kind::Function(method) => {
                // A method of the program may take `**` keywords, which its type does not tell.
                checker.report(arguments::check(checker, at, method, true, arguments));
                return Value::from(method.returns.clone()).verbatim_if(is_markup);
            }
            Kind::Record(_) if callee.ty().name.as_deref() == Some("loop") => {
                values.iter().for_each(|it| it.becomes(checker, &looped_by(&callee.operand)));
            }
            // Data holds the result of a call under the name that is called.
            _ if checker.is_guessing() => return callee.operand.into(),
            // A schema cannot describe a method, so it may list one by what it returns.
            _ if callee.operand.path.is_some() => callee.use_whole(checker),
            _ if callee.ty().is_scalar() => {
                let message = format!(
                    "`{}` is {}, so it cannot be called",
                    checker.text(at),
                    callee.ty().with_article()
                );
                checker.report(Finding::new(Rule::WrongArguments, checker.at(at), message));
            }
            _ => {}
        }
        Value::default().verbatim_if(is_markup)
    }

    pub(super) fn filter(
        &mut self,
        checker: &mut Checker<'_>,
        value: Value<'r>,
        filter: &'r Applied,
    ) -> Value<'r> {
        match self.applied(checker, &self.library.filters, "filter", filter) {
            Some(builtin) => {
                let is_python = self.engine.is_python();
                checker
                    .report(mismatches::input(checker, &value, &filter.name).filter(|_| is_python));
                let mut result =
                    self.apply(checker, builtin, &value, filter.name.span, &filter.arguments);
                if result.forecast.is_defined.is_none() && builtin.gives != Gives::Fallback {
                    result.forecast = value.forecast.filtered(&filter.name.text);
                }
                // `a | default([]) | length` asks for `a` as much as `a | default([])` does.
                result
                    .verbatim_if(escaping::gives_verbatim(&filter.name.text, &value))
                    .guarding(value.shown_if_true())
                    .generated(is_python && mismatches::gives_generator(&filter.name.text))
            }
            None => {
                value.use_whole(checker);
                self.opaque_arguments(checker, &filter.arguments);
                Value::default().verbatim_if(true)
            }
        }
    }

    pub(super) fn test(
        &mut self,
        checker: &mut Checker<'_>,
        value: &Value<'r>,
        test: &'r Applied,
    ) -> Value<'r> {
        let Applied { name, arguments, .. } = test;
        if let Some(builtin) = self.applied(checker, &self.library.tests, "test", test) {
            let mistake = arguments::check(checker, name.span, &builtin.function, false, arguments);
            checker.report(mistake.filter(|_| self.engine.is_python()));
        }
        let values = self.opaque_arguments(checker, arguments);
        if let ("filter" | "test", Form::Text(asked)) = (&*name.text, &value.form) {
            self.tolerated.insert((None, asked.clone()));
        }
        call_needs::test(checker, &name.text, value, values.first());
        self.passes(checker, value, &name.text, values.first())
    }

    /// Whether `value` passes the test of this name.
    fn passes(
        &mut self,
        checker: &mut Checker<'_>,
        value: &Value<'r>,
        test: &str,
        argument: Option<&Value<'r>>,
    ) -> Value<'r> {
        if let (Some(how), Some(other)) = (comparison_for(test), argument) {
            return self.compare(checker, value, how, other);
        }
        let present = || value.guards.if_true.iter().chain([&value.operand]).cloned().collect();
        let (if_true, if_false) = match test {
            "undefined" => (Vec::new(), present()),
            // An undefined value is not `none` either, so this test does not guard it.
            "falsy" => (Vec::new(), present()),
            "null" => (present(), present()),
            "none" if value.forecast.is_defined == Some(false) => (present(), Vec::new()),
            "none" => (present(), present()),
            _ => (present(), Vec::new()),
        };
        let truth = verdict(test, value.ty()).filter(|_| self.engine.is_python());
        Value::condition(truth, if_true, if_false).answered(value.forecast.test(test))
    }

    fn applied(
        &self,
        checker: &mut Checker<'_>,
        table: &'static Table,
        what: &str,
        applied: &Applied,
    ) -> Option<&'static Builtin> {
        let builtin = self.builtin(checker, table, what, &applied.name);
        if applied.span != applied.name.span {
            arguments::refer(checker, applied.name.span, &applied.arguments);
        }
        builtin
    }

    /// Finds a filter or a test. With `None` it is the program's own, or has been reported.
    fn builtin(
        &self,
        checker: &mut Checker<'_>,
        table: &'static Table,
        what: &str,
        name: &Name,
    ) -> Option<&'static Builtin> {
        checker.offer(name.span, |_| {
            self.declared_symbols().chain(table.values().map(Builtin::symbol))
        });
        checker.keep_offers(name.span, is_identifier);
        let is_unknown = self.engine.declared.is_open && !table.contains_key(&*name.text);
        if self.is_declared(&name.text) || is_unknown {
            checker.refer(name.span, || Symbol::function(&Function::declared(&name.text)));
            return None;
        }
        if let Some(builtin) = table.get(&*name.text) {
            checker.refer(name.span, || builtin.symbol());
            return Some(builtin);
        }
        // A template may ask `"name" is filter` first.
        if !self.tolerated.contains(&(None, name.text.clone())) {
            let known = table.keys().copied().chain(self.engine.declared.names());
            let advice = match (what, &*name.text, self.filter_for(&name.text)) {
                ("test", "empty", _) => {
                    Advice::new("an empty value is false, so write `not value`")
                }
                ("test", "null" | "None", _) => {
                    Advice::respell("Jinja spells it another way", name.span, "none")
                }
                ("filter", _, Some(filter)) => {
                    Advice::respell("Jinja calls it something else", name.span, filter)
                }
                _ => Advice::nearest(&name.text, name.span, known)
                    .unwrap_or_else(unknown_name::declare_it),
            };
            checker.report(unknown_name::function(
                checker.at(name.span),
                what,
                &name.text,
                Some(advice),
            ));
        }
        None
    }

    fn opaque_arguments(
        &mut self,
        checker: &mut Checker<'_>,
        arguments: &'r [Argument],
    ) -> Vec<Value<'r>> {
        let read = |argument: &'r Argument| {
            let value = self.part(checker, &argument.value);
            call_needs::spread(checker, argument, &value);
            value
        };
        arguments.iter().map(read).collect()
    }

    /// Runs a filter or a method on `input`, or a global function on nothing.
    fn apply(
        &mut self,
        checker: &mut Checker<'_>,
        builtin: &Builtin,
        input: &Value<'r>,
        at: Span,
        arguments: &'r [Argument],
    ) -> Value<'r> {
        let Builtin { function, gives, takes_any_keyword } = builtin;
        // The other dialects name their parameters otherwise, and Nunjucks takes any arguments.
        let mistake = arguments::check(checker, at, function, *takes_any_keyword, arguments);
        checker.report(
            mistake
                .filter(|_| self.engine.is_python())
                .or_else(|| self.ignored_test(checker, function, arguments)),
        );
        let values = self.opaque_arguments(checker, arguments);
        let index = |name| arguments::index_for(function, arguments, name);
        let text = |name| index(name).and_then(|index| literal(&arguments[index].value));

        let test =
            text("test").and_then(|name| self.builtin(checker, &self.library.tests, "test", name));
        let is_guarded = index("default").is_some()
            || test.is_some_and(|it| it.function.name.ends_with("defined"));
        let picked = text("attribute").map(|path| {
            let item = input.item(checker);
            self.pick(checker, item, path, if is_guarded { Usage::Guarded } else { Usage::Passed })
        });
        if checker.is_guessing() {
            Call { builtin, input, arguments, values: &values, picked: picked.as_ref() }
                .note_needs(checker);
        }
        let takes_nothing = picked.as_ref().is_some_and(|picked| {
            let kept = match test {
                Some(test) => self.passes(checker, picked, &test.function.name, values.get(2)),
                None if index("test").is_some() => Value::default(),
                None => picked.clone(),
            };
            matches!(
                (&*function.name, kept.forecast.truth),
                ("selectattr", Some(false)) | ("rejectattr", Some(true))
            )
        });
        match gives {
            _ if takes_nothing => Value::list(input.item(checker)).foreseen(Forecast::empty_list()),
            Gives::Item if input.is_tuple() && &*function.name == "first" => {
                input.item_at(checker, 0)
            }
            Gives::Item if input.is_tuple() && &*function.name == "last" => {
                input.item_at(checker, -1)
            }
            Gives::Subset => input.operand.clone().into(),
            Gives::Item => input.item(checker),
            Gives::Reversed if is_text(input.ty()) => Type::STRING.into(),
            Gives::Reversed if input.ty().is_unknown() => input.clone(),
            Gives::Items | Gives::Reversed => Value::list(input.item(checker)),
            Gives::Batches if index("fill_with").is_some() => {
                Value::list(Value::list(input.item(checker).untyped()))
            }
            Gives::Batches => Value::list(Value::list(input.item(checker))),
            Gives::Groups => Value::list(Value::tuple(vec![
                picked.unwrap_or_default(),
                Value::list(input.item(checker)),
            ])),
            Gives::Mapped => Value::list(match picked {
                Some(picked) if is_guarded => picked.untyped(),
                Some(picked) => picked,
                None => {
                    input.use_whole(checker);
                    let filter = text("filter").and_then(|name| {
                        self.builtin(checker, &self.library.filters, "filter", name)
                    });
                    match filter {
                        Some(it) if checker.is_guessing() && &*it.function.name == "sum" => {
                            Type::INTEGER.into()
                        }
                        _ => filter.map(|it| it.gives.ty()).unwrap_or_default().into(),
                    }
                }
            }),
            Gives::Keys => Value::list(Value::default()),
            Gives::Values => Value::list(any_value(checker, input)),
            Gives::Pairs => {
                Value::list(Value::tuple(vec![Value::default(), any_value(checker, input)]))
            }
            Gives::Lookup => {
                let found = match text("key") {
                    Some(key) => self.key(checker, input, key, Usage::Guarded),
                    None if let Some(key) = values.first().filter(|_| checker.is_guessing()) => {
                        needs::lookup(checker, input, key)
                    }
                    None => any_value(checker, input),
                };
                let fallback = values.into_iter().nth(1);
                let instead =
                    fallback.as_ref().map_or(Forecast::exactly(()), |it| it.forecast.clone());
                let forecast = found.forecast.with_fallback(&instead, false);
                or_fallback(checker, found, fallback).foreseen(forecast)
            }
            Gives::Fallback => {
                let fallback = index("default_value").map(|index| values[index].clone());
                let instead =
                    fallback.as_ref().map_or(Forecast::exactly(""), |it| it.forecast.clone());
                let forecast = input.forecast.with_fallback(&instead, index("boolean").is_some());
                or_fallback(checker, input.clone(), fallback).foreseen(forecast)
            }
            Gives::Namespace => {
                let fields = self.scopes.outermost(Outside::Nothing);
                let namespace = checker.computed(Type::UNKNOWN.named("namespace"));
                for (name, value) in arguments.iter().map(arguments::keyword).zip(values) {
                    if let Some(name) = name {
                        value.becomes(
                            checker,
                            &needs::inside(&namespace, Step::Key(name.text.clone())),
                        );
                        self.define(checker, fields, name, value);
                    }
                }
                let value = Value::new(Type::UNKNOWN, Form::Namespace(fields)).typed(namespace);
                // A dict gives it fields that are not written as keywords.
                if arguments.iter().any(|it| arguments::keyword(it).is_none()) {
                    self.lose(checker, &value, at);
                }
                value
            }
            Gives::Any if checker.is_guessing() && &*function.name == "dict" => {
                let dict = checker.computed(Type::map(Type::UNKNOWN));
                for (name, value) in arguments.iter().map(arguments::keyword).zip(values) {
                    match name {
                        Some(_) => value.becomes_entry(checker, &dict, name),
                        None => value.becomes(checker, &dict),
                    }
                }
                dict.into()
            }
            Gives::Any if checker.is_guessing() && &*function.name == "sum" => Type::INTEGER.into(),
            Gives::Any if checker.is_guessing() && &*function.name == "copy" => {
                input.operand.clone().into()
            }
            _ => {
                if matches!(&*function.name, "update" | "setdefault") {
                    self.changed.extend(input.operand.path.clone());
                }
                if *gives != Gives::Integer {
                    picked.as_ref().unwrap_or(input).use_whole(checker);
                }
                gives.ty().into()
            }
        }
    }

    fn ignored_test(
        &self,
        checker: &Checker<'_>,
        filter: &Function,
        arguments: &[Argument],
    ) -> Option<Finding> {
        let test = arguments.get(1).filter(|_| {
            self.engine.is_nunjucks() && matches!(&*filter.name, "selectattr" | "rejectattr")
        })?;
        let message = format!(
            "in Nunjucks, `{}` ignores this test, and asks only whether the field is true",
            filter.name
        );
        Some(
            Finding::new(Rule::WrongArguments, checker.at(test.value.span), message)
                .with_severity(Severity::Warning),
        )
    }

    /// Follows the `attribute` of a filter, such as `"author.name"`. `sort` takes several, with commas.
    fn pick(
        &mut self,
        checker: &mut Checker<'_>,
        item: Value<'r>,
        path: &Name,
        usage: Usage,
    ) -> Value<'r> {
        // With an escape in it, its parts have no places of their own.
        if path.span.len() != path.text.len() {
            item.use_whole(checker);
            return Value::default();
        }
        let (mut start, mut value) = (path.span.start, Value::default());
        for path in path.text.split(',') {
            value = item.clone();
            for part in path.split('.') {
                let name = Name { text: part.into(), span: Span::new(start, start + part.len()) };
                start = name.span.end + 1;
                if usage == Usage::Guarded {
                    self.tolerate(&value, &name);
                }
                value = match part.parse::<u32>() {
                    Ok(index) => value.item_at(checker, index.into()),
                    Err(_) => self.key(checker, &value, &name, usage),
                };
            }
        }
        value
    }
}

fn or_fallback<'r>(
    checker: &mut Checker<'_>,
    value: Value<'r>,
    fallback: Option<Value<'r>>,
) -> Value<'r> {
    let guards = value.shown_if_true();
    match fallback {
        // An empty list adds no kind of item, so the value keeps its type and its path.
        Some(empty)
            if value.ty().list_item().is_some()
                && empty.ty().list_item().is_some_and(Type::is_unknown) =>
        {
            value
        }
        Some(fallback) => value.or(fallback, checker).guarding(guards),
        None => Value::from(value.operand).verbatim_if(value.is_verbatim),
    }
}

fn literal(expr: &Expr) -> Option<&Name> {
    match &expr.kind {
        ExprKind::String(text) => Some(text),
        _ => None,
    }
}

/// The result of a test of the kind of value, where the type settles it.
fn verdict(test: &str, ty: &Type) -> Option<bool> {
    let passed: &[&str] = match &ty.kind {
        Kind::Null => &["none"],
        Kind::Boolean => &["boolean", "number"],
        Kind::Integer | Kind::Number => &["number"],
        Kind::List(_) if ty.is_set() => &["iterable"],
        Kind::List(_) => &["iterable", "sequence"],
        Kind::Record(record) if record.is_struct => &[],
        Kind::Record(_) => &["mapping", "iterable", "sequence"],
        _ if is_text(ty) => &["string", "iterable", "sequence"],
        _ => return None,
    };
    match test {
        "none" if ty.nullable => None,
        "integer" | "float" => (!passed.contains(&"number")).then_some(false),
        "none" | "boolean" | "number" | "string" | "mapping" | "iterable" | "sequence" => {
            Some(passed.contains(&test)).filter(|passes| !(*passes && ty.nullable))
        }
        _ => None,
    }
}
