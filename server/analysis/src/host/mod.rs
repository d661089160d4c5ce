//! The programs whose templates we know. A new one is a folder here and a line in [`HOSTS`].

mod loop_handlebars;

use crate::checker::Checker;
use crate::setup::Setup;
use crate::syntax::{Settings, Template};

pub(crate) const HOSTS: &[&dyn Host] = &[&loop_handlebars::LoopHandlebars];

/// A program that renders templates in production.
pub(crate) trait Host: Sync {
    /// Its name in `prompt-lsp.toml`.
    fn name(&self) -> &'static str;

    /// Its engine, context, samples and partials.
    fn setup(&self, settings: &Settings<'_>) -> Setup;

    /// Its own rules, which run after those of the syntax on each outermost template.
    fn check(&self, template: &Template, checker: &mut Checker<'_>);
}
