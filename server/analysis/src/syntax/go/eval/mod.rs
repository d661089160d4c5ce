//! Runs a Go template.

use super::Go;
use crate::output::{RenderError, Rendered};
use crate::syntax::{Job, Template};

pub(crate) struct HostFunction;

pub(crate) struct HostMethod;

pub(super) fn render(_: &Go, template: &Template, _: &Job<'_>) -> Result<Rendered, RenderError> {
    Err(RenderError::new(template.start(), "Go templates cannot be rendered yet."))
}
