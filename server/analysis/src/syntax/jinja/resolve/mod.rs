//! Walks a template by Jinja's scope rules.

use super::Jinja;
use crate::checker::Checker;
use crate::syntax::Template;

pub(super) fn resolve(_: &Jinja, _: &Template, _: &mut Checker<'_>) {}
