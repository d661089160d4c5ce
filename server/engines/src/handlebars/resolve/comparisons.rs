//! Calls of the helpers that test two values for equality.

use base::finding::Severity;
use serde_json::Value;
use template::checker::Checker;
use template::operand::Operand;
use template::rules::impossible_comparison;

use super::super::ast::{Call, Expression, Literal};

/// `values` are those of the call's arguments. The constant may be on either side.
pub(super) fn check(checker: &mut Checker<'_>, call: &Call, values: &[Operand]) {
    let ([first, second], [first_value, second_value]) = (&call.arguments[..], values) else {
        return;
    };
    for (argument, subject) in [(second, first_value), (first, second_value)] {
        let Expression::Literal(literal, span) = argument else { continue };
        let (constant, span) = match literal {
            Literal::String(text) => (Value::from(&**text), checker.inside_quotes(*span)),
            Literal::Number(number) => {
                (checker.text(*span).parse().unwrap_or_else(|_| Value::from(*number)), *span)
            }
            Literal::Boolean(value) => (Value::from(*value), *span),
            Literal::Null | Literal::Undefined | Literal::Json => continue,
        };
        let finding = impossible_comparison::check(checker.at(span), subject, &constant);
        // Another caller of a partial may have an enum with more values.
        let severity = if checker.is_in_partial() { Severity::Hint } else { Severity::Warning };
        checker.report(finding.map(|it| it.with_severity(severity)));
    }
}
