//! Prints what Jinja2 prints.

use super::Jinja;
use crate::output::{RenderError, Rendered};
use crate::syntax::{Job, Template};

pub(super) fn render(_: &Jinja, template: &Template, _: &Job<'_>) -> Result<Rendered, RenderError> {
    Err(RenderError::new(template.start(), "Jinja cannot be rendered yet"))
}
