//! Prints what Jinja2 prints, and fails where it fails.
//!
//! `outline` works out what Jinja2 settles while it compiles a file, and `eval` then runs the
//! tree. `library` holds the filters and tests. The values are those of `crate::python`.

mod calls;
mod eval;
mod library;
mod outline;
mod recorder;
#[cfg(test)]
mod tests;

pub(super) use self::eval::render;
