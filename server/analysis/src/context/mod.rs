//! Finds the type of a context from a schema or from samples, and sample data from a type.

pub(crate) mod generate;
pub(crate) mod infer;
pub(crate) mod program;
pub(crate) mod schema;
pub(crate) mod usage;
