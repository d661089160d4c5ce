//! Calls that do not fit their function's signature.

use base::finding::Finding;
use base::rule::Rule;
use base::source::Location;
use base::types::{Function, Parameter};

use crate::operand::Operand;

pub fn count(at: Location, function: &Function, given: usize) -> Option<Finding> {
    let (least, most) = (function.required_count(), function.parameters.len());
    let (bound, expected) = match given {
        _ if given < least => (if least == most { "" } else { "at least " }, least),
        _ if given > most && !function.variadic => {
            (if least == most { "" } else { "at most " }, most)
        }
        _ => return None,
    };
    let message = format!(
        "`{}` takes {bound}{expected} argument{}, but gets {}",
        function.name,
        if expected == 1 { "" } else { "s" },
        if given == 0 { "none".to_owned() } else { given.to_string() },
    );
    Some(Finding::new(Rule::WrongArguments, at, message))
}

/// Reports an argument that the syntax has found not to fit its parameter.
pub fn mismatch(
    at: Location,
    function: &Function,
    parameter: &Parameter,
    given: &Operand,
) -> Finding {
    let message = format!(
        "`{}` takes {} as `{}`, but {} is {}",
        function.name,
        parameter.ty.with_article(),
        parameter.name,
        given.describe(),
        given.ty.with_article(),
    );
    Finding::new(Rule::WrongArguments, at, message)
}
