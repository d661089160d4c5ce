//! Reads the source code of the user's program, and runs none of it.
//!
//! Nothing here knows a config or LSP.

mod code;
mod constants;
pub mod editing;
#[cfg(test)]
mod fixture;
pub mod layout;
mod modules;
mod readers;
pub mod registrations;
mod skim;
pub mod trace;
mod tree;
pub mod types;
mod versions;

pub use self::constants::constants;
pub use self::readers::{damage_in, has_reader, outline};
