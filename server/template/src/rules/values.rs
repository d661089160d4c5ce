//! Values that are used as something that they are not.

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Location;
use base::types::{Kind, Type, Unfilled};

use crate::operand::Operand;

/// Reports a value that is, or holds, objects. The engine prints each as `printed_as`.
pub fn object_printed(at: Location, value: &Operand, printed_as: &str) -> Option<Finding> {
    holds_objects(&value.ty, 3).then(|| {
        let (subject, kind) = (value.describe(), value.ty.with_article());
        let message = format!("{subject} is {kind}, so the prompt gets {printed_as}");
        Finding::new(Rule::ObjectPrinted, at, message)
    })
}

/// How to print what the author wanted of an object, in any syntax.
pub fn print_a_part(value: &Operand) -> Advice {
    match value.ty.list_item() {
        Some(_) => Advice::new("loop over it"),
        None => Advice::new("print one of its fields"),
    }
}

fn holds_objects(ty: &Type, depth: usize) -> bool {
    ty.alternatives().iter().all(|ty| match &ty.kind {
        // A Python class with `__str__` says how it is printed.
        Kind::Record(record) => !record.fields.contains_key("__str__"),
        Kind::List(item) => depth > 0 && holds_objects(item.get(), depth - 1),
        _ => false,
    })
}

/// Reports a read of `field` from an `owner` that may be nil. `outcome` says what the engine does.
pub fn possibly_nil(
    at: Location,
    owner: &Operand,
    is_always: bool,
    field: &str,
    outcome: &str,
) -> Finding {
    let subject = owner.describe();
    let message = match is_always {
        true => format!("{subject} is always nil here, so reading `{field}` {outcome}"),
        false => format!("{subject} may be nil, and then reading `{field}` {outcome}"),
    };
    Finding::new(Rule::PossiblyNil, at, message)
}

/// Reports a field that the host leaves empty. To test it does no harm.
pub fn unfilled(at: Location, unfilled: &Unfilled, is_tested: bool) -> Finding {
    let finding = Finding::new(unfilled.rule, at, &unfilled.message);
    if is_tested { finding.with_severity(Severity::Hint) } else { finding }
}

/// `outcome` says what the engine does, such as "the loop never runs".
pub fn not_iterable(at: Location, value: &Operand, outcome: &str) -> Finding {
    let message = format!("{} is {}, so {outcome}", value.describe(), value.ty.with_article());
    Finding::new(Rule::NotIterable, at, message)
}
