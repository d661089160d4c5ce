//! Compares our verdicts and previews with those of the real engines, on random templates.
//!
//!     npm ci --prefix tests/differential
//!     pip install -r tests/differential/requirements.txt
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
mod langchain;
mod literals;
#[path = "../support/memory.rs"]
mod memory;
mod mustache;
mod nunjucks;
#[path = "../support/strings.rs"]
mod strings;
