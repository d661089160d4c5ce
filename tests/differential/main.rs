//! Compares our verdicts and previews with those of the real engines, on random templates.
//!
//!     npm ci --prefix tests/differential
//!     pip install jinja2==3.1.6
//!     cargo test --test differential -- --ignored
//!
//! Set `SEED` to a number to try other templates.

mod dotprompt;
mod formats;
#[path = "../support/generate/mod.rs"]
mod generate;
mod go;
mod handlebars;
mod harness;
mod jinja;
mod literals;
#[path = "../support/memory.rs"]
mod memory;
#[path = "../support/strings.rs"]
mod strings;
