//! The template languages, a folder each: its lowering, its scope rules and its evaluator.
//!
//! Nothing here opens a file or knows a host. A new language is a folder and a line in [`LANGUAGES`].

pub mod formats;
pub mod go;
pub mod handlebars;
pub mod jinja;
mod python;
pub mod replace;

use template::syntax::Language;

pub const LANGUAGES: &[Language] = &[
    handlebars::JAVASCRIPT,
    handlebars::RUST,
    go::LANGUAGE,
    jinja::LANGUAGE,
    formats::PLAIN,
    formats::PYTHON_FORMAT,
    formats::PYTHON_PERCENT,
    formats::PYTHON_TEMPLATE,
];
