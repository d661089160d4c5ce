//! What every other crate speaks in: texts and places, findings and rules, types, and data with positions.
//!
//! Nothing here opens a file or knows a template language. Every offset counts bytes.

pub mod advice;
pub mod data;
pub mod finding;
pub mod levels;
pub mod limits;
pub mod lines;
pub mod markdown;
pub mod panics;
pub mod paths;
pub mod rule;
pub mod secrets;
pub mod source;
pub mod suggest;
pub mod types;
