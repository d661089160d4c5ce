//! Walks a Go template by its scope rules.

use super::Go;
use crate::checker::Checker;
use crate::syntax::Template;

pub(super) fn resolve(_: &Go, _: &Template, _: &mut Checker<'_>) {}
