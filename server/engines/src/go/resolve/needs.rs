//! What Go's own functions need of values of unknown type, so that generated data renders.

use base::limits::MAX_GENERATED_ITEMS;
use template::checker::{Checker, Demand, Sort};

use super::super::ast::Constant;
use super::arguments::Argument;

pub(super) fn builtin(checker: &mut Checker<'_>, name: &str, arguments: &[Argument<'_>]) {
    let Some((first, rest)) = arguments.split_first() else { return };
    let first = &first.value.operand;
    match name {
        "eq" | "ne" | "lt" | "le" | "gt" | "ge" => {
            rest.iter().for_each(|other| checker.need_alike(first, &other.value.operand));
        }
        "slice" => {
            rest.iter().for_each(|bound| checker.need(&bound.value.operand, Sort::Integer));
            // Go fails on a position past the end, of a text as of a list.
            let Some(last) = rest.iter().filter_map(position).max() else { return };
            let text: String = "sample text ".chars().cycle().take(last.max(1)).collect();
            checker.need(first, Demand::Example(text.into()));
            checker.need(first, Demand::AtLeast(last));
        }
        "index" => match (rest.first(), &first.path) {
            (Some(key), _) if let Some(index) = position(key) => {
                checker.need(first, Demand::AtLeast(index + 1));
            }
            (Some(key), Some(owner)) if key.literal.is_none() => {
                checker.need(&key.value.operand, Demand::KeyOf(owner.clone()));
            }
            _ => {}
        },
        _ => {}
    }
}

/// Notes what `printf` can print with `verb`.
pub(super) fn printed(checker: &mut Checker<'_>, verb: char, argument: &Argument<'_>) {
    let sort = match verb {
        'b' | 'c' | 'd' | 'o' | 'O' | 'U' => Sort::Integer,
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' => Sort::Fraction,
        't' => Sort::Boolean,
        _ => return,
    };
    checker.prefer(&argument.value.operand, sort);
}

fn position(argument: &Argument<'_>) -> Option<usize> {
    let Constant::Number(number) = argument.literal? else { return None };
    usize::try_from(number.int?).ok().filter(|it| *it <= MAX_GENERATED_ITEMS.pow(2))
}
