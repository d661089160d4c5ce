//! Python's values, and what it does with them. Jinja and the format strings both run on these.

pub(super) mod access;
pub(super) mod arguments;
pub(super) mod compare;
pub(super) mod containers;
pub(super) mod data;
pub(super) mod format;
mod instance;
mod library;
pub(super) mod looping;
pub(super) mod models;
pub(super) mod operators;
pub(super) mod print;
mod representation;
pub(super) mod sets;
pub(super) mod strings;
mod time;
pub(super) mod value;

use std::cell::{OnceCell, RefCell};
use std::fmt;

use base::limits::{Budget, Limit, MAX_NESTING, MAX_OUTPUT_BYTES};
use base::types::Type;
use template::options::Declared;

pub(super) use self::representation::Value;

/// The message of an exception. The evaluator gives it a place.
pub(super) type Error = String;
pub(super) type Outcome<T = Value> = Result<T, Error>;

/// Reading or making this much text costs one step.
const BYTES_PER_STEP: usize = 128;

/// What an operation on values needs to know of the render that it is part of.
pub(super) struct State {
    budget: RefCell<Budget>,
    declared: Declared,
    context: Type,
    is_context_sampled: OnceCell<bool>,
    is_strict: bool,
    /// Whether `autoescape` is on for the filter that is running.
    pub(super) is_escaping: bool,
}

impl State {
    pub(super) fn new(context: &Type) -> State {
        State {
            budget: RefCell::default(),
            declared: Declared::default(),
            context: context.clone(),
            is_context_sampled: OnceCell::new(),
            is_strict: false,
            is_escaping: false,
        }
    }

    pub(super) fn for_jinja(self, declared: Declared, is_strict: bool, is_escaping: bool) -> State {
        State { declared, is_strict, is_escaping, ..self }
    }

    /// Whether the user has declared that `name` is a plain field of `owner`, and so no method.
    fn declares_field(&self, owner: &Type, name: &str) -> bool {
        owner.as_record().and_then(|it| it.type_of(name)).is_some_and(|it| !it.is_unknown())
            && !self.is_context_sampled.get_or_init(|| data::is_from_samples(&self.context))
    }

    /// Whether the user's program registers a filter, a test or a function of this name.
    pub(super) fn declares(&self, name: &str) -> bool {
        self.declared.has(name)
    }

    /// Whether it registers some whose names we cannot tell.
    pub(super) fn has_unknown_helpers(&self) -> bool {
        self.declared.is_open
    }
}

pub(super) fn error(message: impl fmt::Display) -> Error {
    message.to_string()
}

pub(super) fn fail<T>(message: impl fmt::Display) -> Outcome<T> {
    Err(error(message))
}

pub(super) fn spend(vm: &State, steps: usize) -> Outcome<()> {
    vm.budget.borrow_mut().spend(steps).map_err(error)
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
