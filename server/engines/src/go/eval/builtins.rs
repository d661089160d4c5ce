//! The functions that every Go template has.

use std::cmp::Ordering;
use std::sync::LazyLock;

use base::limits::Budget;
use base::types::{Function, Type};

use super::compare::{equals, order};
use super::function::Fault;
use super::print::{print, printf, println, shown};
use super::text::{escape_html, escape_js, escape_query};
use super::value::{IntegerType, List, Slot, Value};
use super::{BYTES_PER_STEP, CHARACTERS_PER_STEP};

pub(super) struct Builtin {
    pub(super) signature: Function,
    pub(super) code: Code,
}

type OnValues = fn(&[Value], &mut Budget) -> Result<Value, Fault>;

pub(super) enum Code {
    /// Gives the first argument with this truth, or else the last. Later ones are not evaluated.
    FirstThatIs(bool),
    OnValues(OnValues),
    OnSlots(fn(&[Slot]) -> Result<Value, Fault>),
}

static BUILTINS: LazyLock<Vec<Builtin>> = LazyLock::new(|| {
    [logic(), comparisons(), collections(), texts()].into_iter().flatten().collect()
});

pub(in crate::go) fn builtins() -> impl Iterator<Item = &'static Function> {
    BUILTINS.iter().map(|builtin| &builtin.signature)
}

pub(super) fn builtin(name: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| *builtin.signature.name == *name)
}

fn define(signature: Function, run: OnValues) -> Builtin {
    Builtin { signature, code: Code::OnValues(run) }
}

fn logic() -> Vec<Builtin> {
    let chain = |name, truth, doc| Builtin {
        signature: Function::new(name, doc)
            .takes("first", Type::UNKNOWN)
            .rest("others", Type::UNKNOWN),
        code: Code::FirstThatIs(truth),
    };
    let not = Function::new("not", "Whether the value is empty: false, 0, nil, or of length 0.");
    let call =
        Function::new("call", "Calls a function that the data holds. A method needs no `call`.");
    vec![
        chain(
            "and",
            false,
            "The first empty argument, or else the last. It evaluates none after that.",
        ),
        chain(
            "or",
            true,
            "The first argument that is not empty, or else the last. It evaluates none after that.",
        ),
        define(not.takes("value", Type::UNKNOWN).returns(Type::BOOLEAN), |a, _| {
            Ok(Value::Bool(!a[0].is_true()))
        }),
        // JSON holds no functions.
        define(call.takes("function", Type::UNKNOWN).rest("arguments", Type::UNKNOWN), |a, _| {
            Err(format!("{} is not a function", a[0].describe()).into())
        }),
    ]
}

fn comparisons() -> Vec<Builtin> {
    fn ordered(
        a: &[Value],
        budget: &mut Budget,
        test: fn(Ordering) -> bool,
    ) -> Result<Value, Fault> {
        Ok(Value::Bool(test(order(&a[0], &a[1], budget)?)))
    }
    let pair = |name, relation: &str| {
        let doc = format!(
            "Whether the first value {relation}. An integer cannot be compared with a float or a string."
        );
        Function::new(name, &doc)
            .takes("left", Type::UNKNOWN)
            .takes("right", Type::UNKNOWN)
            .returns(Type::BOOLEAN)
    };
    vec![
        define(
            pair("eq", "equals any of the others").rest("others", Type::UNKNOWN),
            |a, budget| {
                let mut results = a[1..].iter().map(|other| equals(&a[0], other, budget));
                results
                    .find(|result| !matches!(result, Ok(false)))
                    .unwrap_or(Ok(false))
                    .map(Value::Bool)
            },
        ),
        define(pair("ne", "differs from the second"), |a, budget| {
            Ok(Value::Bool(!equals(&a[0], &a[1], budget)?))
        }),
        define(pair("lt", "is less than the second"), |a, budget| {
            ordered(a, budget, Ordering::is_lt)
        }),
        define(pair("le", "is at most the second"), |a, budget| {
            ordered(a, budget, Ordering::is_le)
        }),
        define(pair("gt", "is greater than the second"), |a, budget| {
            ordered(a, budget, Ordering::is_gt)
        }),
        define(pair("ge", "is at least the second"), |a, budget| {
            ordered(a, budget, Ordering::is_ge)
        }),
    ]
}

fn collections() -> Vec<Builtin> {
    let on_value = |name, doc| Function::new(name, doc).takes("value", Type::UNKNOWN);
    let len = on_value("len", "The number of items in a list or map, or of bytes in a string.");
    let index =
        on_value("index", "The item of a list or map at each key in turn. Positions count from 0.");
    let part = on_value(
        "slice",
        "The part of a list or string from one position up to another. A string counts bytes.",
    );
    vec![
        define(len.returns(Type::INTEGER), |a, _| match a[0].target() {
            Value::String(bytes) => Ok(Value::int(bytes.len() as u64)),
            Value::List(list) => Ok(Value::int(list.window.len() as u64)),
            Value::Map(map) => Ok(Value::int(map.entries.len() as u64)),
            other => Err(format!("{} has no length", other.describe()).into()),
        }),
        define(index.rest("keys", Type::UNKNOWN), |a, budget| match &a[0] {
            Value::Nil => Err(no_items(&a[0])),
            whole => a[1..]
                .iter()
                .try_fold(whole.clone(), |owner, key| item(owner.target(), key, budget)),
        }),
        Builtin { signature: part.rest("positions", Type::UNKNOWN), code: Code::OnSlots(slice) },
    ]
}

fn texts() -> Vec<Builtin> {
    let text = |name, doc| Function::new(name, doc).returns(Type::STRING);
    let joining = |name, doc, run| define(text(name, doc).rest("values", Type::UNKNOWN), run);
    let format =
        text("printf", "Fills each verb of the format, such as %s, %d or %q, with the next value.");
    vec![
        joining(
            "print",
            "Joins the values, with a space between two that are not strings.",
            |a, budget| Ok(Value::string(print(a, budget)?)),
        ),
        joining("println", "Joins the values with spaces, and adds a line break.", |a, budget| {
            Ok(Value::string(println(a, budget)?))
        }),
        define(format.takes("format", Type::STRING).rest("values", Type::UNKNOWN), |a, budget| {
            budget.spend(a[0].bytes().len() / CHARACTERS_PER_STEP)?;
            Ok(Value::string(printf(a[0].bytes(), &a[1..], budget)?))
        }),
        joining("html", "Escapes the text of the values for HTML.", |a, budget| {
            escaped(a, budget, escape_html)
        }),
        joining("js", "Escapes the text of the values for a JavaScript string.", |a, budget| {
            escaped(a, budget, escape_js)
        }),
        joining(
            "urlquery",
            "Escapes the text of the values for the query of a URL.",
            |a, budget| escaped(a, budget, escape_query),
        ),
    ]
}

fn escaped(
    values: &[Value],
    budget: &mut Budget,
    escape: fn(&[u8]) -> Vec<u8>,
) -> Result<Value, Fault> {
    let text = print(&values.iter().map(shown).collect::<Vec<_>>(), budget)?;
    budget.spend(text.len() / CHARACTERS_PER_STEP)?;
    Ok(Value::string(escape(&text)))
}

fn item(owner: &Value, key: &Value, budget: &mut Budget) -> Result<Value, Fault> {
    Ok(match (owner, key.underlying()) {
        (Value::Map(map), Value::String(key)) => {
            budget.spend(key.len() / BYTES_PER_STEP)?;
            map.entries.get(key).unwrap_or(&map.zero).clone()
        }
        (Value::Map(_), _) => {
            return Err(format!("the key must be a string, not {}", key.describe()).into());
        }
        (Value::List(list), _) => owner.items()[position(key, list.window.len())?].clone(),
        (Value::String(bytes), _) => {
            Value::Integer(bytes[position(key, bytes.len())?].into(), IntegerType::BYTE)
        }
        _ => return Err(no_items(owner)),
    })
}

fn slice(slots: &[Slot]) -> Result<Value, Fault> {
    let (named, whole) = (slots[0].value.pointee(), slots[0].value.target());
    let (length, capacity, most_positions) = match whole {
        Value::String(bytes) => (bytes.len(), bytes.len(), 2),
        Value::List(list) => (list.window.len(), list.capacity_end - list.window.start, 3),
        _ => return Err(no_items(whole)),
    };
    if slots.len() - 1 > most_positions {
        return Err(format!("{} takes at most {most_positions} positions", whole.describe()).into());
    }
    let mut bounds = [0, length, capacity];
    for (bound, slot) in bounds.iter_mut().zip(&slots[1..]) {
        *bound = position(&slot.value, capacity + 1)?;
        if slot.is_any {
            return Err(
                "a position that comes from a map or list of any type needs parentheses".into()
            );
        }
    }
    if !bounds.is_sorted() {
        return Err("a position is less than the one before it".into());
    }
    let Value::List(list) = whole else {
        return Ok(named.lend_methods(Value::string(&whole.bytes()[bounds[0]..bounds[1]])));
    };
    let [start, end, capacity_end] = bounds.map(|bound| list.window.start + bound);
    Ok(named.lend_methods(Value::List(List { window: start..end, capacity_end, ..list.clone() })))
}

/// `value` as a number from 0 that is less than `end`.
fn position(value: &Value, end: usize) -> Result<usize, Fault> {
    let Value::Integer(number, _) = *value.underlying() else {
        return Err(format!("a position must be an integer, not {}", value.describe()).into());
    };
    let position = usize::try_from(number).ok().filter(|&position| position < end);
    position.ok_or_else(|| format!("position {number} is out of range").into())
}

fn no_items(value: &Value) -> Fault {
    format!("cannot take items from {}", value.describe()).into()
}
