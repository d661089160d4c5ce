//! Reads `.name` and `[index]`. A dot finds a Python method first, and a subscript a key.

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Span;
use base::types::{Kind, Type};
use template::checker::{Absence, Checker, Sort};
use template::operand::Step;
use template::parse::Name;

use super::super::ast::{Expr, ExprKind, Unary};
use super::builtins::{self, Builtin};
use super::conditions::unseen_variant;
use super::forecast::Forecast;
use super::names::is_identifier;
use super::value::{Form, Value, is_number, is_text};
use super::{Resolver, Usage, needs, tables};

impl<'r> Resolver<'r> {
    /// `span` holds the dot and the name.
    pub(super) fn attribute(
        &mut self,
        checker: &mut Checker<'_>,
        owner: Value<'r>,
        (name, span): (&Name, Span),
        usage: Usage,
    ) -> Value<'r> {
        self.has_changed_a_list |=
            matches!(&*name.text, "append" | "extend" | "insert" | "push" | "unshift");
        if !self.has_python_methods() {
            return self.plain_member(checker, &owner, name, usage);
        }
        checker.report(self.refused_by_sandbox(checker, &owner, name, usage));
        let field = owner.ty().as_record().and_then(|record| record.fields.get(&name.text));
        if checker.is_guessing() {
            needs::attribute(checker, &owner, &name.text);
            if matches!(owner.form, Form::Difference(_)) {
                return Type::INTEGER.into();
            }
        }
        let is_data = matches!(owner.form, Form::Data);
        let value = match method_of(owner.ty(), name) {
            Some(_) if field.is_some_and(|it| !it.is_method()) && usage != Usage::Called => {
                checker.report(
                    self.engine
                        .is_python()
                        .then(|| hidden_key(checker, &owner, (name, span), usage)),
                );
                self.key(checker, &owner, name, usage)
            }
            Some(method) if field.is_none_or(|it| !it.is_method()) => {
                checker.offer_fields(name.span, &owner.operand);
                checker.refer(name.span, || method.symbol());
                Value::builtin(method, owner.clone())
            }
            None if is_data && owner.ty().is_unknown() && usage == Usage::Called => {
                let likely = builtins::methods_named(&name.text).next().map(|(_, method)| method);
                if let Some(method) = likely {
                    checker.refer(name.span, || method.symbol());
                }
                owner.use_whole(checker);
                match likely {
                    _ if !checker.is_guessing() => Value::default(),
                    Some(method) => Value::builtin(method, owner.clone()),
                    None => self.key(checker, &owner, name, usage),
                }
            }
            _ => self.key(checker, &owner, name, usage),
        };
        checker.offer(name.span, |_| {
            builtins::methods(owner.ty()).flat_map(|table| table.values().map(Builtin::symbol))
        });
        checker.keep_offers(name.span, is_identifier);
        value
    }

    pub(super) fn subscript(
        &mut self,
        checker: &mut Checker<'_>,
        owner: Value<'r>,
        index: &'r Expr,
        usage: Usage,
    ) -> Value<'r> {
        if let ExprKind::String(name) = &index.kind {
            return self.key(checker, &owner, name, usage);
        }
        let key = self.expression(checker, index, Usage::Read);
        key.use_whole(checker);
        let position = whole_number(index);
        match (&index.kind, &owner.form) {
            _ if is_text(owner.ty()) => {
                checker.need(&key.operand, Sort::Integer);
                Type::STRING.into()
            }
            (ExprKind::Slice(_), Form::Tuple(_)) => Value::default(),
            (ExprKind::Slice(_), _) if owner.is_tuple() => Value::list(owner.item(checker)),
            (ExprKind::Slice(_), _) => owner,
            _ if let Some(index) =
                position.filter(|_| owner.is_tuple() || checker.is_guessing()) =>
            {
                owner.item_at(checker, index)
            }
            _ if checker.is_guessing() => needs::lookup(checker, &owner, &key),
            _ if owner.ty().list_item().is_some()
                || is_number(key.ty()) && owner.ty().is_unknown() =>
            {
                owner.item(checker)
            }
            _ => any_value(checker, &owner),
        }
    }

    /// The value under a key that is written out.
    pub(super) fn key(
        &mut self,
        checker: &mut Checker<'_>,
        owner: &Value<'r>,
        name: &Name,
        usage: Usage,
    ) -> Value<'r> {
        match (&owner.form, &*name.text) {
            (Form::Module(scope), _) => return self.export(checker, *scope, name, usage),
            (Form::Blocks, _) => return self.named_block(checker, name),
            (Form::Namespace(scope), _) => {
                self.offer_members(checker, *scope, name);
                if let Some(field) = self.scopes[*scope].names.get(&name.text) {
                    checker.refer(name.span, || field.symbol(&name.text));
                }
                // A later run of a loop may see what is set further down.
                return needs::inside(&owner.operand, Step::Key(name.text.clone())).into();
            }
            (Form::Tuple(group), "grouper") if group.len() == 2 => return group[0].clone(),
            (Form::Tuple(group), "list") if group.len() == 2 => return group[1].clone(),
            _ => {}
        }
        if let Some(value) = checker.field(&owner.operand, name) {
            if usage == Usage::Tested
                && self.absence(usage) == Absence::Fails
                && !checker.is_assumed(&value)
            {
                checker.report(tested_while_absent(checker, owner, name));
            }
            return match self.is_changed(owner) {
                true => value.into(),
                false => Value::of_field(value, owner.ty(), name),
            };
        }
        let unknown = owner.operand.step(Step::Key(name.text.clone()), Type::UNKNOWN);
        if may_have(owner.ty(), name) || self.is_changed(owner) {
            return unknown.into();
        }
        let path = &owner.operand.path;
        let is_excused = usage == Usage::Guarded
            || checker.is_assumed(&unknown)
            || self.tolerated.contains(&(path.clone(), name.text.clone()));
        if is_excused {
            checker.note_absence(&owner.operand, name, Absence::IsTested);
        } else {
            let is_unseen = checker.is_assumed(&unseen_variant(&owner.operand));
            let absence = if is_unseen { Absence::IsTested } else { self.absence(usage) };
            checker.missing(&owner.operand, name, absence, |_| {
                advice(owner.ty(), name, self.filter_for(&name.text))
            });
        }
        if matches!(usage, Usage::Guarded | Usage::Tested) && path.is_none() {
            self.tolerate(owner, name);
        }
        Value::from(unknown).foreseen(Forecast::undefined())
    }

    /// Whether the template has added keys to this dict of the context.
    pub(super) fn is_changed(&self, dict: &Value<'r>) -> bool {
        dict.operand.path.as_ref().is_some_and(|path| self.changed.contains(path))
    }

    /// Lets the rest of the walk read a field that `owner` may lack.
    pub(super) fn tolerate(&mut self, owner: &Value<'r>, name: &Name) {
        self.tolerated.insert((owner.operand.path.clone(), name.text.clone()));
    }
}

/// The value under a key that depends on the data.
pub(super) fn any_value<'r>(checker: &mut Checker<'_>, owner: &Value<'r>) -> Value<'r> {
    if checker.is_guessing()
        || owner.ty().as_record().is_some_and(|record| record.fields.is_empty())
    {
        return checker.iterate(&owner.operand).into();
    }
    owner.use_whole(checker);
    Value::default()
}

fn whole_number(expr: &Expr) -> Option<i128> {
    match &expr.kind {
        ExprKind::Int(number) => Some(*number),
        ExprKind::Unary(Unary::Minus, operand) => whole_number(operand)?.checked_neg(),
        _ => None,
    }
}

fn method_of(ty: &Type, name: &Name) -> Option<&'static Builtin> {
    // Where a value is a text or an object, a key such as `title` is meant for the object.
    let has_key = ty.as_record().is_some_and(|record| record.type_of(&name.text).is_some());
    let kinds = ty.alternatives().iter().filter(|it| !has_key || it.as_record().is_some());
    kinds.flat_map(builtins::methods).find_map(|table| table.get(&*name.text))
}

/// Whether the program's own object may have an attribute that its type does not list.
fn may_have(ty: &Type, name: &Name) -> bool {
    let text = &*name.text;
    let is_inherited = text.starts_with("model_") || matches!(text, "dict" | "json" | "copy");
    text.starts_with("__")
        || method_of(ty, name).is_some()
        || ty.alternatives().iter().any(|ty| match &ty.kind {
            Kind::Time | Kind::Function(_) => true,
            Kind::Enum(_) => matches!(text, "name" | "value"),
            Kind::Boolean | Kind::Integer | Kind::Number => {
                tables::NUMBER_ATTRIBUTES.contains(&text)
            }
            Kind::Record(record) => record.is_struct && is_inherited,
            _ => false,
        })
}

fn advice(owner: &Type, name: &Name, filter: Option<&str>) -> Option<Advice> {
    if owner.as_record().is_some() {
        return None;
    }
    if owner
        .list_item()
        .and_then(Type::as_record)
        .is_some_and(|it| it.fields.contains_key(&name.text))
    {
        return None;
    }
    match filter {
        Some(filter) => Some(Advice::new(format!("Jinja has a filter for it: write `| {filter}`"))),
        None => {
            let methods = builtins::methods(owner).flat_map(|table| table.keys().copied());
            Advice::nearest(&name.text, name.span, methods)
        }
    }
}

/// Reports the test of an optional key, which fails under `StrictUndefined` just when it should be false.
fn tested_while_absent(checker: &Checker<'_>, owner: &Value<'_>, name: &Name) -> Option<Finding> {
    let (fields, text) = (&owner.ty().as_record()?.fields, &name.text);
    // A schema that requires nothing does not say that anything is ever absent.
    let is_optional = fields.get(text)?.optional && fields.values().any(|it| !it.optional);
    let is_asked_for = ['"', '\'']
        .iter()
        .any(|it| checker.source().text().contains(&format!("{it}{text}{it} in ")));
    (is_optional && !is_asked_for && !owner.operand.is_root()).then(|| {
        let message =
            format!("{} may lack `{text}`, and then this test fails", owner.operand.describe());
        Finding::new(Rule::PossiblyNil, checker.at(name.span), message)
            .with_severity(Severity::Warning)
            .advised(Advice::new("ask first whether it `is defined`"))
    })
}

/// Reports a key that a method of the dict hides from a dot.
fn hidden_key(
    checker: &Checker<'_>,
    owner: &Value<'_>,
    (name, span): (&Name, Span),
    usage: Usage,
) -> Finding {
    let (rule, severity) = match usage {
        Usage::Looped => (Rule::NotIterable, Severity::Error),
        _ => (Rule::ObjectPrinted, Severity::Warning),
    };
    let message =
        format!("`.{}` is a method of {}, and not its key", name.text, owner.operand.describe());
    let advice =
        Advice::respell("a subscript finds the key", span, &format!("[\"{}\"]", name.text));
    Finding::new(rule, checker.at(name.span), message).with_severity(severity).advised(advice)
}
