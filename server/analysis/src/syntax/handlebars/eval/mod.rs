//! Prints what Handlebars.js prints.

use super::Handlebars;
use crate::output::{RenderError, Rendered};
use crate::syntax::{Job, Template};
use crate::types::Function;

pub(crate) enum Value {}

/// A helper that a host registers.
pub(crate) struct Helper {
    pub(crate) signature: Function,
}

pub(super) fn render(
    _engine: &Handlebars,
    _template: &Template,
    _job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    Ok(Rendered::default())
}
