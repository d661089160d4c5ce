//! Python's values and what it does with them, on top of minijinja's `Value`.

pub(super) mod access;
pub(super) mod arguments;
pub(super) mod compare;
pub(super) mod containers;
pub(super) mod format;
pub(super) mod operators;
pub(super) mod print;
pub(super) mod strings;
pub(super) mod value;

use std::fmt;

use minijinja::{Error, ErrorKind, State, Value};

use crate::limits::{Limit, MAX_NESTING, MAX_OUTPUT_BYTES};

pub(super) type Outcome<T = Value> = Result<T, Error>;

/// minijinja charges for each instruction of a translation, and for a text each time it is passed on.
pub(super) const FUEL_PER_STEP: u64 = 2;
/// Reading or making this much text costs one step.
const BYTES_PER_STEP: usize = 128;

pub(super) fn error(message: impl fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidOperation, message.to_string())
}

pub(super) fn fail<T>(message: impl fmt::Display) -> Outcome<T> {
    Err(error(message))
}

pub(super) fn spend(vm: &State, steps: usize) -> Outcome<()> {
    vm.consume_fuel(steps.min(u32::MAX as usize) as u64 * FUEL_PER_STEP)
}

/// Pays for a text of this size. Call it before the text is made.
pub(super) fn reserve(vm: &State, bytes: usize) -> Outcome<()> {
    fits(bytes)?;
    spend(vm, bytes / BYTES_PER_STEP)
}

pub(super) fn fits(bytes: usize) -> Outcome<()> {
    if bytes > MAX_OUTPUT_BYTES { fail(Limit::Output) } else { Ok(()) }
}

/// Pays for a step into a value, and gives the new depth.
pub(super) fn descend(vm: &State, depth: usize) -> Outcome<usize> {
    spend(vm, 1)?;
    if depth > MAX_NESTING { fail(Limit::Nesting) } else { Ok(depth + 1) }
}
