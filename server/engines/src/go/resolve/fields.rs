//! Reads the fields and methods of a value.

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Span;
use base::types::{Field, Kind, Record, Type};
use template::checker::{Absence, Checker};
use template::operand::Operand;
use template::parse::Name;
use template::rules::values;
use template::symbol::{Meaning, Symbol};

use super::super::ast::{self, Term};
use super::super::{eval, lacks_receiver};
use super::value::{Classes, Value};
use super::{Omission, Resolver, Scope, Usage};

pub(super) const DOT: &str = "The current value. `range`, `with` and `template` change it.";

impl Resolver<'_> {
    /// Reads the field of `operand` at `index` from `owner`.
    pub(super) fn field(
        &mut self,
        checker: &mut Checker<'_>,
        owner: &Value,
        operand: &ast::Operand,
        index: usize,
        scope: Scope<'_>,
    ) -> Value {
        let (name, is_last) = (&operand.fields[index], index + 1 == operand.fields.len());
        self.note_omission(owner, Omission::Read);
        let receiver = with_methods(&owner.operand);
        let found = checker.field(&receiver, name);
        checker
            .keep_offers(name.span, |it| is_identifier(it) && !is_out_of_reach(&receiver.ty, it));
        let Some(found) = found else {
            if let Some(instead) = with_one_result(&owner.operand.ty, &name.text) {
                let message = format!(
                    "`{}` returns several values, so a template cannot call it; use {instead}",
                    name.text
                );
                checker.report(Finding::new(Rule::WrongArguments, checker.at(name.span), message));
                return Value::default();
            }
            let absence = match scope.usage {
                _ if self.is_strict() || !owner.can_be(Classes::MAP) => Absence::AlwaysFails,
                Usage::Used => Absence::Passes,
                Usage::Tested | Usage::Opened | Usage::Ranged | Usage::Defaulted => {
                    Absence::IsTested
                }
            };
            let starts_at_dot = index == 0 && operand.term == Term::Dot;
            let missing =
                checker.missing(&receiver, name, absence, |checker| match starts_at_dot {
                    _ if let Some(advice) = in_several_fields(&receiver.ty, name) => Some(advice),
                    true => self.elsewhere(name, operand.span.to(name.span)),
                    false => advice_on_member(checker, owner, operand, index, scope),
                });
            return missing.into();
        };
        if is_out_of_reach(&receiver.ty, &name.text) {
            let message = format!(
                "`{}` has a pointer receiver, and Go cannot take the address of a value in a map or of a method's result",
                name.text
            );
            let finding = Finding::new(Rule::UnknownVariable, checker.at(name.span), message);
            let advice = Advice::new("give the method a value receiver, or hold a pointer there");
            checker.report(finding.with_severity(Severity::Error).advised(advice));
            return Value::default();
        }
        self.report_nil(checker, owner, Span::new(operand.span.start, name.span.start - 1), name);

        let declared = receiver.ty.as_record().and_then(|record| record.fields.get(&name.text));
        let unfilled = declared.and_then(|field| field.unfilled.as_ref());
        if let Some(unfilled) = unfilled.filter(|_| is_last) {
            let at = checker.at(name.span);
            checker.report(values::unfilled(at, unfilled, scope.usage.is_test()));
        }
        let unfilled = unfilled.map(|it| it.message.clone());
        Value { unfilled, is_omitted: owner.is_omitted, ..owner.part(found) }
    }

    /// `written` is the text before the dot of `name`.
    fn report_nil(&self, checker: &mut Checker<'_>, owner: &Value, written: Span, name: &Name) {
        let Operand { ty, path } = &owner.operand;
        let is_null = matches!(ty.kind, Kind::Null);
        // Without a path there is no telling whether a condition guards it.
        let is_at_risk = (is_null || ty.nullable && !ty.is_unknown()) && path.is_some();
        if !is_at_risk || owner.operand.is_root() || checker.is_assumed(&owner.operand) {
            return;
        }
        let passes = owner.is_piped && !owner.is_exact && !self.is_strict();
        let outcome = if passes { "gives `<no value>`" } else { "fails" };
        let is_always = is_null || owner.unfilled.is_some();
        let at = checker.at(written.to(name.span));
        let finding = values::possibly_nil(at, &owner.operand, is_always, &name.text, outcome);
        let guard = if written.is_empty() { "." } else { checker.text(written) };
        let finding = finding.advised(Advice::new(match &owner.unfilled {
            Some(reason) => reason.to_string(),
            None => format!("put it inside `{{{{ if {guard} }}}}…{{{{ end }}}}`"),
        }));
        checker.report(if passes { finding.with_severity(Severity::Warning) } else { finding });
    }

    /// Looks for a name that dot lacks in the variables. `span` is the name with what leads to it.
    pub(super) fn elsewhere(&self, name: &Name, span: Span) -> Option<Advice> {
        let variables = self.variables.nearest();
        let has_it = |it: &&Symbol| it.value().is_some_and(|value| has(&value.ty, &name.text));
        if let Some(holder) = variables.iter().rev().find(has_it) {
            let reason = match &*holder.name {
                "$" => "it exists at the root".to_owned(),
                other => format!("`{other}` has it"),
            };
            return Some(Advice::respell(&reason, span, &format!("{}.{}", holder.name, name.text)));
        }
        let variable = variables.iter().find(|it| it.name[1..] == *name.text)?;
        Some(Advice::respell("it is a variable", span, &variable.name))
    }
}

/// Whether the method cannot be called. This is false for a value that may have several types,
/// since the method may be within reach in one of them.
fn is_out_of_reach(owner: &Type, method: &str) -> bool {
    let record = owner.as_record().filter(|record| record.is_struct);
    record.and_then(|record| record.fields.get(method)).is_some_and(|field| lacks_receiver(field))
}

/// Go promotes no name that two embedded structs have.
fn in_several_fields(owner: &Type, name: &Name) -> Option<Advice> {
    let record = owner.as_record().filter(|record| record.is_struct)?;
    // An embedded field has the name of its type.
    let is_embedded = |field: &Field| field.ty.get().name.as_deref() == Some(&field.name);
    let mut holders =
        record.fields.values().filter(|it| is_embedded(it) && has(it.ty.get(), &name.text));
    let (first, second) = (&holders.next()?.name, &holders.next()?.name);
    let reason = format!("it is ambiguous, since both `{first}` and `{second}` have it");
    Some(Advice::respell(&reason, name.span, &format!("{first}.{}", name.text)))
}

/// What to use in place of a time's method that has several results.
fn with_one_result(owner: &Type, method: &str) -> Option<&'static str> {
    match (&owner.kind, method) {
        (Kind::Time, "Date") => Some(r#"`.Format "2006-01-02"`"#),
        (Kind::Time, "Clock") => Some(r#"`.Format "15:04:05"`"#),
        (Kind::Time, "Zone" | "ZoneBounds") => Some(r#"`.Format "MST"`"#),
        (Kind::Time, "ISOWeek") => Some("`.YearDay`"),
        _ => None,
    }
}

fn advice_on_member(
    checker: &Checker<'_>,
    owner: &Value,
    operand: &ast::Operand,
    index: usize,
    scope: Scope<'_>,
) -> Option<Advice> {
    let (name, span) = (&operand.fields[index], operand.span.to(operand.fields[index].span));
    let written = checker.text(Span::new(span.start, name.span.start - 1));
    if written == "$" && has(&scope.dot.operand.ty, &name.text) {
        return Some(Advice::respell("`$` stays the root", span, &format!(".{}", name.text)));
    }
    let is_count = ["len", "length", "size", "count"].contains(&&*name.text.to_lowercase());
    (is_count && owner.can_be(Classes::LIST | Classes::STRING))
        .then(|| Advice::respell("to count", span, &format!("(len {written})")))
}

/// The fields of `dot` with their dot, for a place where none is typed yet.
pub(super) fn with_dots(dot: &Value) -> impl Iterator<Item = Symbol> {
    let fields = Symbol::fields(&with_methods(&dot.operand)).into_iter();
    let fields =
        fields.filter(|it| is_identifier(&it.name) && !is_out_of_reach(&dot.operand.ty, &it.name));
    let itself = Symbol::new(".", Meaning::Local(dot.operand.clone())).doc(DOT);
    fields.map(|field| Symbol { name: format!(".{}", field.name).into(), ..field }).chain([itself])
}

pub(super) fn has(ty: &Type, name: &str) -> bool {
    ty.as_record().is_some_and(|record| record.fields.contains_key(name))
}

/// Makes the methods of Go's own types, and of the program's types that are no structs, look like a struct's.
fn with_methods(owner: &Operand) -> Operand {
    if let Some(methods) = &owner.ty.methods {
        let ty = match owner.ty.as_record() {
            // Where Go finds no method to call, it looks for a key.
            Some(map) => {
                let methods = owner.ty.method_fields().filter(|it| !lacks_receiver(it));
                Record::new(methods.cloned(), map.rest.clone()).into()
            }
            None => Type::clone(methods),
        };
        return Operand { ty, path: owner.path.clone() };
    }
    let methods: Vec<Field> = eval::methods_of(&owner.ty).cloned().map(Field::method).collect();
    if methods.is_empty() {
        return owner.clone();
    }
    Operand { ty: Type::structure(&owner.ty.to_string(), methods), path: owner.path.clone() }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
