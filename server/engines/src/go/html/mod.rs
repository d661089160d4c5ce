//! What `html/template` adds to `text/template`.
//!
//! Before it runs anything, Go reads the template's own text as HTML, through every branch and
//! every template that is called. That settles how each value is escaped, changes some of the text,
//! and may refuse the template. [`plan`] does the same, for the check and for the preview.

mod embedded;
mod escapers;
mod markup;
mod state;
mod walk;

use std::collections::HashMap;
use std::sync::Arc;

use base::finding::Finding;
use base::source::{Source, Span};
use template::output::RenderError;
use template::parse::Name;

pub(super) use self::escapers::{ESCAPED_CHARACTERS, Escaper};
pub(super) use self::walk::plan;
use super::ast::{Command, Term};

/// A template is read once for each state in which it is called. The first reading is the outermost template's.
pub(super) struct Plan {
    pub(super) readings: Vec<Reading>,
}

/// What becomes of the nodes of one template. The keys are the offsets at which the nodes start.
pub(super) struct Reading {
    pub(super) source: Arc<Source>,
    /// The parts of a text that Go replaces, in order.
    pub(super) changes: HashMap<usize, Vec<(Span, &'static str)>>,
    pub(super) escapers: HashMap<usize, Vec<Escaper>>,
    /// The index of the reading that a `template` runs.
    pub(super) calls: HashMap<usize, usize>,
}

/// Why there is no plan.
pub(super) enum Stop {
    Refused(Box<Finding>),
    /// A template that is called is missing or broken, which the check reports by itself.
    BadCall(RenderError),
}

impl From<Stop> for RenderError {
    fn from(stop: Stop) -> RenderError {
        match stop {
            Stop::Refused(finding) => (*finding).into(),
            Stop::BadCall(error) => error,
        }
    }
}

/// The name of the function, if the command calls `html` or `urlquery`.
pub(super) fn escaper_in(command: &Command) -> Option<&Name> {
    match &command.head.term {
        Term::Function(name)
            if command.head.fields.is_empty() && matches!(&*name.text, "html" | "urlquery") =>
        {
            Some(name)
        }
        _ => None,
    }
}
