//! Finds a few samples that, with the given ones, reach every branch of a template.
//!
//! The engine is the judge, so nothing here knows a syntax or works out a condition. A render leaves a
//! [`Trail`] of the ways that it took. For each way that none has taken, `search` changes one
//! value and renders again. `clues` says which values and literals the condition points to, and
//! `shape` what the context allows in their place. `selection` keeps what is needed, and names it.

mod candidates;
mod change;
mod clues;
mod probes;
mod search;
mod selection;
mod shape;
mod trial;
mod variations;

use std::sync::Arc;

use serde_json::Value;

pub use self::probes::probes;
pub use self::selection::may_be_name;
pub use self::shape::Shape;
use self::trial::Trials;
use crate::output::{RenderError, Rendered};
use crate::parse::Template;
use crate::symbol::Reference;
use crate::trail::Trail;

/// An outermost template, and all that is known about its data.
pub struct Subject<'a> {
    pub template: &'a Arc<Template>,
    /// The samples that it has, by name. The default is first.
    pub given: Vec<(&'a str, &'a Value)>,
    pub shape: Shape<'a>,
    /// Those of the template and of its partials.
    pub references: &'a [Reference],
    /// See [`Syntax::compiles_to_render`](crate::syntax::Syntax::compiles_to_render).
    pub compiles_to_render: bool,
    /// A tag may need one of these as a value, to render at all.
    pub partial_names: &'a dyn Fn() -> Vec<String>,
    pub render: &'a dyn Fn(&Value, &Trail) -> Result<Rendered, RenderError>,
}

/// The name and the data of each further sample, in the order of the template. Each renders.
pub fn samples(subject: &Subject<'_>) -> Vec<(String, Value)> {
    let mut trials = Trials::new(subject);
    let found = search::explore(&mut trials);
    selection::select(&mut trials, &found)
}
