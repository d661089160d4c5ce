//! Reads the source code of the user's program, and runs none of it.
//!
//! Nothing here knows a config or LSP.

#[cfg(test)]
mod fixture;
pub mod modules;
mod tree;
pub mod types;
