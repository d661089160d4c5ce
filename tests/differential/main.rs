//! Compares our verdicts and previews with those of the real engines, on random templates.
//!
//!     npm ci --prefix tests/differential
//!     cargo test --test differential -- --ignored
//!
//! Set `SEED` to a number to try other templates.

mod dotprompt;
#[path = "../support/generate/mod.rs"]
mod generate;
mod go;
mod handlebars;
mod harness;
#[path = "../support/memory.rs"]
mod memory;
