//! Defines names, and looks them up: in the scopes, then in the context, then among the globals.

use std::rc::Rc;
use std::sync::Arc;

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::limits::MAX_COMPARED_NAMES;
use base::rule::Rule;
use base::suggest;
use base::types::{Function, Kind, Type};
use template::checker::{Absence, Checker, Demand, Sort};
use template::operand::{Operand, Step};
use template::parse::Name;
use template::rules::unknown_name;
use template::symbol::Symbol;

use super::super::ast::Target;
use super::super::dialect::Dialect;
use super::builtins::Builtin;
use super::forecast::Forecast;
use super::scopes::{Binding, Outside, ScopeId};
use super::value::{Form, Value};
use super::{Resolver, Usage, mismatches, needs, tables};

const SHORT_NAME: usize = 12;

impl<'r> Resolver<'r> {
    pub(super) fn name(
        &mut self,
        checker: &mut Checker<'_>,
        name: &Name,
        usage: Usage,
    ) -> Value<'r> {
        checker.offer(name.span, |_| self.visible_symbols());
        let is_lost =
            self.read_after_loop(checker, name).map(|finding| checker.report(finding)).is_some();
        let usage = if is_lost { Usage::Guarded } else { usage };
        let mut value = match self.scopes.find(self.place.scope, &name.text).cloned() {
            Some(binding) => {
                checker.found(name, binding.symbol(&name.text));
                self.bound(checker, name, binding.value, usage)
            }
            None => self.global(checker, name, usage),
        };
        if self.sees_context() {
            checker.offer_fields(name.span, &checker.root());
        }
        checker.keep_offers(name.span, is_identifier);
        if self.has_changed_a_list && value.forecast.choices().any(|it| it.is_array()) {
            value.forecast = Forecast::default();
        }
        if self.is_ruled_out && !checker.is_completing() { value.untyped() } else { value }
    }

    /// Reports a parameter that the macro is sure to read, although the call leaves it out.
    fn bound(
        &self,
        checker: &mut Checker<'_>,
        name: &Name,
        value: Value<'r>,
        usage: Usage,
    ) -> Value<'r> {
        let Form::Omitted { call, conditions } = &value.form else { return value };
        let severity = match self.absence(usage) {
            _ if matches!(usage, Usage::Guarded | Usage::Passed) => None,
            Absence::IsTested => None,
            Absence::Passes => Some(Severity::Warning),
            Absence::Fails | Absence::AlwaysFails => Some(Severity::Error),
        };
        if let Some(severity) = severity.filter(|_| *conditions == self.conditions) {
            let message =
                format!("`{}` reads `{}`, but this call gives it none", call.text(), name.text);
            checker.report(
                Finding::new(Rule::WrongArguments, call.clone(), message).with_severity(severity),
            );
        }
        Value::constant(Type::UNKNOWN, Forecast::undefined())
    }

    fn global(&mut self, checker: &mut Checker<'_>, name: &Name, usage: Usage) -> Value<'r> {
        let root = checker.root();
        let record = root.ty.as_record();
        let is_listed = record.is_some_and(|it| it.fields.contains_key(&name.text));
        let is_closed = record.is_some_and(|it| it.rest.is_none());
        if !is_listed || !self.sees_context() {
            let is_unknown_call = usage == Usage::Called
                && !is_listed
                && !self.library.globals.contains_key(&*name.text);
            if self.is_declared(&name.text) || self.engine.declared.is_open && is_unknown_call {
                checker.refer(name.span, || Symbol::function(&Function::declared(&name.text)));
                return Value::default().verbatim_if(true);
            }
            // A context may well have a `namespace` or a `range` of its own.
            if let Some(builtin) = self
                .library
                .globals
                .get(&*name.text)
                .filter(|_| is_closed || usage == Usage::Called)
            {
                checker.refer(name.span, || builtin.symbol());
                return Value::builtin(builtin, Value::default());
            }
        }
        if self.sees_context()
            && let Some(value) = checker.field(&root, name)
        {
            return Value::of_field(value, &root.ty, name);
        }

        let unknown = root.step(Step::Key(name.text.clone()), Type::UNKNOWN);
        let is_undefined = is_closed && !self.may_lack_names;
        let forecast = if is_undefined { Forecast::undefined() } else { Forecast::default() };
        // The callers of a chat template may pass any further name, so one that it has once asked for is an option.
        let (is_chat, option) =
            (self.engine.dialect == Dialect::Transformers, (root.path.clone(), name.text.clone()));
        let listed = record.into_iter().flat_map(|it| it.fields.keys()).map(|it| &**it);
        // A short name may well differ from another by a letter, as `tool` does.
        let is_slip =
            || name.text.len() > SHORT_NAME && suggest::misspelled(&name.text, listed).is_some();
        if is_chat && !is_slip() && matches!(usage, Usage::Guarded | Usage::Tested | Usage::Passed)
        {
            self.tolerated.insert(option.clone());
        }
        let is_option = is_chat && self.tolerated.contains(&option);
        let forecast = if is_chat { Forecast::default() } else { forecast };
        let is_excused = self.may_lack_names
            || is_option
            || usage == Usage::Guarded
            || checker.is_assumed(&unknown);
        if is_excused || !is_listed && !is_closed {
            if is_undefined && !is_listed {
                checker.note_absence(&root, name, Absence::IsTested);
            }
            return Value::from(unknown).foreseen(forecast);
        }
        let at = checker.at(name.span);
        if is_listed {
            let message = format!(
                "this file is loaded without the context, so it cannot see `{}`",
                name.text
            );
            let advice = Advice::new("pass it as an argument, or load the file `with context`");
            let finding = Finding::new(Rule::PartialContext, at, message).advised(advice);
            checker.report(match self.absence(usage) {
                Absence::Fails | Absence::AlwaysFails => finding.with_severity(Severity::Error),
                Absence::IsTested | Absence::Passes => finding,
            });
        } else if usage == Usage::Called {
            checker.note_absence(&root, name, Absence::Fails);
            let advice = self.function_advice(name);
            checker.report(unknown_name::function(at, "function", &name.text, Some(advice)));
        } else {
            checker.missing(&root, name, self.absence(usage), |_| self.variable_advice(name));
        }
        Value::from(unknown).foreseen(forecast)
    }

    fn variable_advice(&self, name: &Name) -> Option<Advice> {
        match &*name.text {
            "loop" => Some(Advice::new("it exists only inside `for`")),
            "True" | "False" | "None" => Some(Advice::respell(
                "Nunjucks spells it another way",
                name.span,
                &name.text.to_lowercase(),
            )),
            "null" | "nil" => {
                Some(Advice::respell("Jinja spells it another way", name.span, "none"))
            }
            _ => Advice::nearest(&name.text, name.span, self.visible_names()).or_else(|| {
                let mut visible = self.scopes.visible(self.place.scope).take(MAX_COMPARED_NAMES);
                let (owner, _) = visible.find(|(_, binding)| {
                    binding
                        .value
                        .ty()
                        .as_record()
                        .is_some_and(|it| it.fields.contains_key(&name.text))
                })?;
                let path = format!("{owner}.{}", name.text);
                Some(Advice::respell(&format!("`{owner}` has it"), name.span, &path))
            }),
        }
    }

    fn function_advice(&self, name: &Name) -> Advice {
        match (&*name.text, self.filter_for(&name.text)) {
            (_, Some(filter)) => {
                Advice::new(format!("Jinja has a filter for it: write `value | {filter}`"))
            }
            ("enumerate", _) => Advice::new("inside `for`, `loop.index0` counts the items"),
            _ => {
                let known = self.visible_names().chain(self.library.globals.keys().copied());
                let known = known.chain(self.engine.declared.names());
                Advice::nearest(&name.text, name.span, known)
                    .unwrap_or_else(unknown_name::declare_it)
            }
        }
    }

    /// The filter that does the job of a function or an attribute of another language.
    pub(super) fn filter_for(&self, name: &str) -> Option<&'static str> {
        let habits = tables::PYTHON_HABITS
            .iter()
            .filter(|(habit, _)| *habit == name)
            .map(|&(_, filter)| filter);
        habits.chain([name]).find_map(|it| Some(*self.library.filters.get_key_value(it)?.0))
    }

    fn visible_names(&self) -> impl Iterator<Item = &str> {
        self.scopes.visible(self.place.scope).take(MAX_COMPARED_NAMES).map(|(name, _)| &**name)
    }

    fn visible_symbols(&self) -> Vec<Symbol> {
        let has_blocks = !self.pages[self.place.page].blocks.is_empty();
        let locals = self.scopes.visible(self.place.scope);
        let locals = locals.filter(|(_, it)| has_blocks || !matches!(it.value.form, Form::Blocks));
        let locals = locals.map(|(name, binding)| binding.symbol(name));
        locals
            .chain(self.declared_symbols())
            .chain(self.library.globals.values().map(Builtin::symbol))
            .collect()
    }

    pub(super) fn declared_symbols(&self) -> impl Iterator<Item = Symbol> {
        self.engine.declared.names().map(|name| Symbol::function(&Function::declared(name)))
    }

    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.engine.declared.has(name)
    }

    pub(super) fn sees_context(&self) -> bool {
        self.scopes[self.place.scope].outside == Outside::Context
    }

    pub(super) fn assign(&mut self, checker: &mut Checker<'_>, target: &Target, value: Value<'r>) {
        match target {
            Target::Name(name) => self.define(checker, self.place.scope, name, value),
            Target::Field { namespace, field } => {
                value.use_whole(checker);
                self.lose(checker, &value, field.span);
                let owner = self.name(checker, namespace, Usage::Needed);
                checker.report(mismatches::assigned_field(checker, namespace, owner.ty()));
                if let Form::Namespace(fields) = owner.form {
                    value.becomes(
                        checker,
                        &needs::inside(&owner.operand, Step::Key(field.text.clone())),
                    );
                    self.offer_members(checker, fields, field);
                    self.define(checker, fields, field, Value::default());
                }
            }
            Target::Tuple(targets) => {
                checker.need(&value.operand, Sort::List);
                checker.need(&value.operand, Demand::Length(targets.len()));
                for (index, target) in targets.iter().enumerate() {
                    let part = value.item_at(checker, index as i128);
                    // A list that is unpacked stands for a tuple, whose parts differ in type.
                    let part = if value.is_tuple() { part } else { part.untyped() };
                    self.assign(checker, target, part);
                }
            }
            Target::Missing => {}
        }
    }

    pub(super) fn define(
        &mut self,
        checker: &mut Checker<'_>,
        scope: ScopeId,
        name: &Name,
        value: Value<'r>,
    ) {
        if name.text.is_empty() {
            return;
        }
        let declared_at = Some(self.scopes.declaration(scope, &name.text, checker.at(name.span)));
        let binding = Binding { value, declared_at, ..Binding::default() };
        checker.refer(name.span, || binding.symbol(&name.text));
        self.scopes[scope].names.insert(name.text.clone(), binding);
    }

    /// Offers the names of a module or a namespace.
    pub(super) fn offer_members(&self, checker: &mut Checker<'_>, scope: ScopeId, at: &Name) {
        let members = self.scopes[scope].names.iter().filter(|(_, it)| it.declared_at.is_some());
        checker.offer(at.span, |_| members.map(|(name, binding)| binding.symbol(name)));
    }
}

impl<'r> Value<'r> {
    /// `value` is the field `name` of `owner`.
    pub(super) fn of_field(value: Operand, owner: &Type, name: &Name) -> Value<'r> {
        let field = owner.as_record().and_then(|record| record.fields.get(&name.text));
        let mut forecast = field.map(|it| Forecast::of_field(it)).unwrap_or_default();
        // Whatever else the owner may be has no such field.
        if owner.nullable || matches!(owner.kind, Kind::Union(_)) {
            forecast = forecast.or(&Forecast::undefined());
        }
        Value::from(value).foreseen(forecast)
    }

    pub(super) fn builtin(builtin: &'static Builtin, receiver: Value<'r>) -> Value<'r> {
        let ty = Kind::Function(Arc::clone(&builtin.function)).into();
        Value::new(ty, Form::Builtin(builtin, Rc::new(receiver)))
    }
}

pub(super) fn is_identifier(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_digit())
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
}
