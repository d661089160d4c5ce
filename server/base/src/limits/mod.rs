//! Bounds that keep any input from hanging or exhausting the process.
//!
//! Those in this file are reported to the user when they are passed. The others are filed by subject.

mod check;
mod diff;
mod display;
mod editor;
mod input;
mod program;
mod render;
mod tracing;

use std::fmt;

pub use self::check::*;
pub use self::diff::*;
pub use self::display::*;
pub use self::editor::*;
pub use self::input::*;
pub use self::program::*;
pub use self::render::*;
pub use self::tracing::*;

/// The most bytes that are read of one file.
pub const MAX_FILE_BYTES: usize = 8 << 20;
/// The stack that a thread needs to run the analysis.
pub const STACK_BYTES: usize = if cfg!(debug_assertions) { 24 << 20 } else { 8 << 20 };

pub const MAX_NESTING: usize = 200;
/// The filters, fields and operators that one Jinja value passes through. Jinja2 fails at about 200.
pub const MAX_LINKS: usize = 400;
pub const MAX_PARTIAL_DEPTH: usize = 100;
pub const MAX_OUTPUT_BYTES: usize = 16 << 20;
pub const MAX_STEPS: usize = 2_000_000;
/// A simple tag takes the parser about eight steps.
pub const MAX_PARSE_STEPS: usize = 1_000_000;
/// The keys and values in one data file.
pub const MAX_VALUES: usize = 500_000;
/// The markers that cut one output into messages and their parts.
pub const MAX_MARKERS: usize = 20_000;
pub const MAX_FINDINGS: usize = 1000;

/// Runs a partial. Each may nest as deeply as its caller, so together they can outgrow a thread's stack.
pub fn with_stack<T>(run: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, run)
}

/// A limit that was passed. Its text is the message for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    FileSize,
    Nesting,
    PartialDepth,
    Output,
    Steps,
    ParseSteps,
    Values,
    Markers,
    Findings,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::FileSize => {
                write!(f, "the file is over the size limit of {} MiB", MAX_FILE_BYTES >> 20)
            }
            Limit::Nesting => write!(f, "this is past the nesting limit of {MAX_NESTING} levels"),
            Limit::PartialDepth => {
                write!(f, "partials call each other past the limit of {MAX_PARTIAL_DEPTH} levels")
            }
            Limit::Output => {
                write!(f, "the text is over the output limit of {} MiB", MAX_OUTPUT_BYTES >> 20)
            }
            Limit::Steps => {
                write!(f, "the template needs more work than the limit of {MAX_STEPS} steps")
            }
            Limit::ParseSteps => write!(
                f,
                "parsing the file needs more work than the limit of {MAX_PARSE_STEPS} steps"
            ),
            Limit::Values => {
                write!(f, "the file is over the limit of {MAX_VALUES} keys and values")
            }
            Limit::Markers => {
                write!(f, "the prompt is over the limit of {MAX_MARKERS} messages and parts")
            }
            Limit::Findings => {
                write!(f, "the check stops here, at the limit of {MAX_FINDINGS} findings")
            }
        }
    }
}

/// The work that one render or one check may still do.
pub struct Budget {
    steps: usize,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { steps: MAX_STEPS }
    }
}

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<(), Limit> {
        let left = self.steps.checked_sub(steps);
        self.steps = left.unwrap_or(0);
        left.map(drop).ok_or(Limit::Steps)
    }
}
