//! How a host adds functions and methods.

use std::fmt;

use base::limits::{Limit, MAX_OUTPUT_BYTES};
use base::types::Function;

use super::value::Value;

/// Gets as many arguments as the signature names, each of its type. None is a stand-in.
pub(crate) type Run = fn(&[Value]) -> Result<Value, Fault>;

pub struct HostFunction {
    pub signature: Function,
    pub run: Run,
}

/// The code of a method. Its signature is a field of the owner's type.
pub struct HostMethod {
    /// The name of the struct.
    pub owner: &'static str,
    pub name: &'static str,
    /// The struct comes before the other arguments.
    pub run: Run,
}

/// Why a call fails.
pub enum Fault {
    Limit(Limit),
    Message(String),
}

/// Fails if a string of `length` bytes would be too large. Ask before building it.
pub fn check_size(length: usize) -> Result<(), Limit> {
    if length > MAX_OUTPUT_BYTES { Err(Limit::Output) } else { Ok(()) }
}

impl Fault {
    /// Names the function or field that the fault is about.
    pub(super) fn within(self, name: &str) -> Fault {
        match self {
            Fault::Message(message) => Fault::Message(format!("`{name}`: {message}")),
            limit => limit,
        }
    }
}

impl From<Limit> for Fault {
    fn from(limit: Limit) -> Fault {
        Fault::Limit(limit)
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Fault {
        Fault::Message(message)
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Fault {
        Fault::Message(message.to_owned())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Limit(limit) => limit.fmt(f),
            Fault::Message(message) => f.write_str(message),
        }
    }
}
