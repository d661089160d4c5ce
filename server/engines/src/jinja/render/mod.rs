//! Prints what Jinja2 prints, and fails where it fails.
//!
//! `outline` works out what Jinja2 settles while it compiles a file, and `eval` then runs the
//! tree. `python` holds the values and what Python does with them, and `library` the filters and
//! tests.

mod calls;
mod eval;
mod library;
mod outline;
mod python;
mod recorder;
#[cfg(test)]
mod tests;

pub(super) use self::eval::render;
