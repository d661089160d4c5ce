//! Joins the results of statements as Handlebars.js 4.7 does: with JavaScript's `+`.
//!
//! So `{{a}}{{b}}` prints 3 for 1 and 2, unless text comes first.

use base::source::Span;

use super::scope::Scope;
use super::value::Value;
use super::{Evaluator, ITEMS_PER_STEP, Outcome};
use crate::handlebars::ast::Statement;

/// What `+` would see of a result that is already in the output.
#[derive(Clone, Copy)]
pub(super) enum Printed {
    Text,
    Number(f64),
}

/// Results that are joined so far, and where their text and regions start.
#[derive(Clone, Copy)]
struct Sum {
    printed: Printed,
    start: usize,
    first_region: usize,
}

impl Printed {
    pub(super) fn of(value: &Value<'_>) -> Printed {
        match value {
            Value::Number(number) => Printed::Number(*number),
            Value::Boolean(boolean) => Printed::Number(f64::from(*boolean)),
            _ => Printed::Text,
        }
    }
}

impl<'a> Evaluator<'a> {
    /// A section such as `{{#name}}` interrupts the engine's chain of `+`. What stands before it is
    /// summed on its own, and the total starts as a string if that is nothing.
    pub(super) fn statements(
        &mut self,
        statements: &[Statement],
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Printed> {
        let mut total = None;
        let mut rest = statements;
        while statements.len() > 1
            && let Some(section) = self.first_bare_section(rest, scope)?
        {
            let before = self.add_all(None, &rest[..section], scope)?;
            let so_far = self.add(total, before)?.unwrap_or(self.sum_from_here());
            total = self.add_all(Some(so_far), &rest[section..=section], scope)?;
            rest = &rest[section + 1..];
        }
        Ok(self.add_all(total, rest, scope)?.map_or(Printed::Text, |sum| sum.printed))
    }

    fn first_bare_section(
        &mut self,
        statements: &[Statement],
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Option<usize>> {
        for (index, statement) in statements.iter().enumerate() {
            if let Statement::Block(block) = statement
                && self.is_ambiguous(&block.call, scope)?
            {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn add_all(
        &mut self,
        mut total: Option<Sum>,
        statements: &[Statement],
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Option<Sum>> {
        for statement in statements {
            let here = self.sum_from_here();
            let result = self.statement(statement, scope)?.map(|printed| Sum { printed, ..here });
            total = self.add(total, result)?;
        }
        Ok(total)
    }

    fn sum_from_here(&self) -> Sum {
        Sum {
            printed: Printed::Text,
            start: self.out.bytes.len(),
            first_region: self.out.regions.len(),
        }
    }

    /// Joins the last two pieces of the output. Every tag of a sum of numbers maps to all of it.
    fn add(&mut self, left: Option<Sum>, right: Option<Sum>) -> Outcome<Option<Sum>> {
        let (Some(left), Some(right)) = (left, right) else { return Ok(left.or(right)) };
        let (Printed::Number(a), Printed::Number(b)) = (left.printed, right.printed) else {
            return Ok(Some(Sum { printed: Printed::Text, ..left }));
        };
        self.out.bytes.truncate(left.start);
        self.out.write(Value::Number(a + b).to_string())?;
        let regions = &mut self.out.regions[left.first_region..];
        self.budget.spend(regions.len() / ITEMS_PER_STEP)?;
        for region in regions {
            region.output = Span::new(left.start, self.out.bytes.len());
        }
        Ok(Some(Sum { printed: Printed::Number(a + b), ..left }))
    }
}
