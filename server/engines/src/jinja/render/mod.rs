//! Prints what Jinja2 prints, and fails where it fails.
//!
//! `outline` works out what Jinja2 settles while it compiles a file, and `eval` then runs the
//! tree. `library` holds the filters and tests. The values are those of `crate::python`,
//! and `runtime` says what each dialect does with them.

mod calls;
mod eval;
mod library;
mod nunjucks;
mod outline;
mod recorder;
mod runtime;
#[cfg(test)]
mod tests;
mod transformers;

pub(super) use self::eval::render;
