//! The programs whose templates we know. A new one is a folder here and a line in [`HOSTS`].

mod cueloop;
mod dotprompt;
mod loop_go;
mod loop_handlebars;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::loop_handlebars::records as loop_records;
use crate::checker::Checker;
use crate::data::Node;
use crate::features::{Completion, Hover};
use crate::finding::Finding;
use crate::output::{RenderError, Rendered};
use crate::setup::{Note, Setup};
use crate::source::Source;
use crate::syntax::{Job, Settings, Template};
use crate::workspace::Snapshot;

pub(crate) const HOSTS: &[&dyn Host] =
    &[&loop_handlebars::LoopHandlebars, &loop_go::LoopGo, &cueloop::CueLoop, &dotprompt::Dotprompt];

/// A program that renders templates in production.
pub(crate) trait Host: Sync {
    /// Its name in `prompt-lsp.toml`.
    fn name(&self) -> &'static str;

    /// What all its templates share: the engine, and perhaps the context, samples and partials.
    fn setup(&self, settings: &Settings<'_>) -> Setup;

    /// Whether `path` is one of its templates, though no config says so. This is asked of every file.
    fn claims(&self, _snapshot: &Snapshot, _path: &Path) -> bool {
        false
    }

    /// Adds what is particular to the template at `path`.
    fn adapt(&self, _snapshot: &Snapshot, _path: &Path, _setup: &mut Setup) {}

    /// Adds what the template's front matter says.
    fn adapt_to_front_matter(&self, _source: &Arc<Source>, _settings: &Node, _setup: &mut Setup) {}

    /// What `doctor` should say of the template at `path`, beyond what its `Setup` holds.
    fn describe(&self, _snapshot: &Snapshot, _path: &Path) -> Description {
        Description::default()
    }

    /// Reads `path`, if that is a file of its own and no template. This is asked of every file.
    fn companion(&self, _snapshot: &Snapshot, _path: &Path) -> Option<Companion> {
        None
    }

    /// The companion that is about this template alone, and so is checked with it. This is asked of every template.
    fn companion_of(&self, _snapshot: &Snapshot, _template: &Path) -> Option<PathBuf> {
        None
    }

    /// What can be written at `offset` in the text of one of its companions.
    fn complete_in_companion(&self, _text: &str, _offset: usize) -> Vec<Completion> {
        Vec::new()
    }

    fn hover_in_companion(&self, _text: &str, _offset: usize) -> Option<Hover> {
        None
    }

    /// Its own rules, which run after those of the syntax on each outermost template.
    fn check(&self, _template: &Template, _checker: &mut Checker<'_>) {}

    /// Its rules that need nothing but the text of one file. They run on partials too.
    fn check_text(&self, _template: &Template, _checker: &mut Checker<'_>) {}

    /// What it sends, which may be more or less than what its engine prints.
    fn render(
        &self,
        _snapshot: &Snapshot,
        setup: &Setup,
        template: &Template,
        job: &Job<'_>,
    ) -> Result<Rendered, RenderError> {
        setup.syntax.render(template, job)
    }
}

/// A file that tells a host about its templates.
#[derive(Default)]
pub(crate) struct Companion {
    pub(crate) findings: Vec<Finding>,
    /// The templates that are checked with it, embedded ones among them.
    pub(crate) templates: Vec<PathBuf>,
}

/// What a host makes of one template.
#[derive(Default)]
pub(crate) struct Description {
    /// Why it reads the file.
    pub(crate) reasons: Vec<Note>,
    pub(crate) names: Vec<String>,
    pub(crate) required: Vec<String>,
}
