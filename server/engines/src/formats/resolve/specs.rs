//! Holds a spec such as `:.2f` or `%d` against the type of its value, by trying it on examples.

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Span;
use base::types::{Kind, Type};
use serde_json::json;
use template::checker::{Checker, Sort};
use template::operand::Operand;

use super::Resolver;
use crate::formats::tree::is_time_layout;
use crate::python::format::{Directive, Field, formatted};
use crate::python::{Value, data, spend};

impl Resolver<'_> {
    pub(super) fn spec(&self, checker: &mut Checker<'_>, field: &Field, value: &Operand) {
        // If the outer name is wrong, the whole may be an object in code, which is one mistake.
        let is_reported = self.context.is_closed() && !self.is_declared(field);
        for nested in field.nested() {
            let size = checker
                .quietly(is_reported && checker.wants_findings(), |it| self.value(it, nested));
            checker.prefer(&size, Sort::Integer);
        }
        let spec = field.example_spec(self.text);
        if self.engine.leaves_to_program(&spec) {
            return;
        }
        if field.conversion.is_none() && is_time_layout(&spec) {
            checker.need(value, Sort::Time);
            if !self.is_typed_by_python(field) {
                return;
            }
        }
        let converted = field.conversion.map(|_| Operand::from(Type::STRING));
        let value = converted.as_ref().unwrap_or(value);
        let takes = |example: &Value| formatted(&self.vm, example, &spec).is_ok();
        let finding = self.mismatch(checker, field.span, value, takes);
        let advice = spec.starts_with(' ').then(|| self.escape(field));
        // A value in the spec may be any part of it.
        let finding = finding.filter(|_| field.nested().next().is_none());
        checker.report(finding.map(|it| it.advised(advice)));
    }

    pub(super) fn directive(&self, checker: &mut Checker<'_>, directive: &Directive, key: &Field) {
        let value = self.value(checker, key);
        let takes = |example: &Value| {
            directive.fill(&self.vm, &mut [example.clone()].into_iter(), false).is_ok()
        };
        let mismatch = self.mismatch(checker, directive.span, &value, takes);
        // In `%(name) said`, the space is a flag and the `s` is the conversion.
        let rest = Span::new(key.name().span.end + 1, directive.span.end);
        let takes_prose = self.written(rest).starts_with(' ')
            && self.text[rest.end..].starts_with(char::is_alphabetic);
        if !takes_prose {
            return checker.report(mismatch);
        }
        let finding = mismatch.unwrap_or_else(|| {
            let message = "this placeholder takes the start of the next word as its conversion";
            Finding::new(Rule::BadFormat, checker.at(directive.span), message)
        });
        let head = Span::new(directive.span.start, rest.start);
        let spelled = format!("{}s", self.written(head));
        checker.report(finding.advised(Advice::respell("it lacks its own", head, &spelled)));
    }

    /// Reports a format that `takes` no value of the type, and notes which sort it needs.
    fn mismatch(
        &self,
        checker: &mut Checker<'_>,
        span: Span,
        value: &Operand,
        takes: impl Fn(&Value) -> bool,
    ) -> Option<Finding> {
        let written = self.written(span);
        if checker.is_guessing()
            && !takes(&"text".into())
            && (takes(&1.into()) || takes(&0.5.into()))
        {
            let is_fractional = written.trim_end_matches('}').ends_with(['e', 'f', 'g', '%']);
            let is_whole = takes(&1.into()) && !is_fractional;
            checker.need(value, if is_whole { Sort::Integer } else { Sort::Fraction });
        }
        let examples = examples_of(&value.ty).filter(|_| checker.wants_findings())?;
        // Past the budget every format fails, which says nothing of the type.
        if examples.iter().any(takes) || spend(&self.vm, 1).is_err() {
            return None;
        }
        let (subject, kind) = (value.describe(), value.ty.with_article());
        let kind = if matches!(value.ty.kind, Kind::Number) { "a float" } else { kind };
        let message = format!("{subject} is {kind}, so Python fails on `{written:.80}`");
        Some(
            Finding::new(Rule::BadFormat, checker.at(span), message).with_severity(Severity::Error),
        )
    }
}

/// A value of each kind that the type allows, unless it may have formats of its own.
pub(super) fn examples_of(ty: &Type) -> Option<Vec<Value>> {
    let mut examples = Vec::new();
    for ty in ty.alternatives() {
        match &ty.kind {
            Kind::Boolean | Kind::Integer => examples.push(json!(1)),
            Kind::Number => examples.push(json!(0.5)),
            Kind::String => examples.push(json!("a")),
            Kind::Enum(values) => examples.extend(values.iter().cloned()),
            Kind::List(_) => examples.push(json!([])),
            Kind::Record(record) if record.classes.is_empty() => examples.push(json!({})),
            _ => return None,
        }
    }
    Some(examples.iter().map(|it| data::from_json(it, &Type::UNKNOWN)).collect())
}
