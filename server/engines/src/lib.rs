//! The template languages, a folder each: its lowering, its scope rules and its evaluator.
//!
//! Nothing here opens a file or knows a host. A new language is a folder and a line in [`LANGUAGES`].

mod fields;
pub mod formats;
pub mod go;
pub mod handlebars;
mod javascript;
pub mod jinja;
mod mustache;
mod python;
pub mod replace;

use template::syntax::Language;

pub const LANGUAGES: &[Language] = &[
    handlebars::JAVASCRIPT,
    handlebars::RUST,
    go::LANGUAGE,
    jinja::JINJA2,
    jinja::MINIJINJA,
    jinja::NUNJUCKS,
    mustache::LANGUAGE,
    formats::PLAIN,
    formats::PYTHON_FORMAT,
    formats::PYTHON_PERCENT,
    formats::PYTHON_TEMPLATE,
    formats::LANGCHAIN,
    formats::LANGCHAIN_JS,
    fields::LLAMA_INDEX,
    fields::CREWAI,
    fields::ADK,
];
