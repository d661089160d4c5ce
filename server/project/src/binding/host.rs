//! What a program that renders templates in production adds to a binding.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::data::Node;
use base::finding::{Finding, Note};
use base::source::{Source, TemplateId};
use db::Snapshot;
use serde_json::Value;
use template::assist::{Completion, Hover};
use template::checker::Checker;
use template::options::{EngineOption, Settings};
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;

use super::Binding;

pub trait Host: Sync {
    /// Its name in `prompt-lsp.toml`.
    fn name(&self) -> &'static str;

    /// What a config may say about it.
    fn options(&self) -> &'static [EngineOption] {
        &[]
    }

    /// What all its templates share: the engine, and perhaps the context, samples and partials.
    fn start(&self, settings: &Settings) -> Binding;

    /// Whether this is one of its templates, though no config says so. This is asked of every file.
    fn claims(&self, _snapshot: &Snapshot, _template: &TemplateId) -> bool {
        false
    }

    /// Whether the name is that of its own data, which is no template whatever a glob says.
    fn reserves(&self, _path: &Path) -> bool {
        false
    }

    /// Adds what is particular to the binding's template.
    fn adapt(&self, _snapshot: &Snapshot, _binding: &mut Binding) {}

    /// Adds what the template's front matter says.
    fn adapt_to_front_matter(
        &self,
        _source: &Arc<Source>,
        _settings: &Node,
        _binding: &mut Binding,
    ) {
    }

    /// The keys of its front matter as a JSON Schema, for completion and hover.
    fn front_matter_schema(&self) -> Option<&'static Value> {
        None
    }

    /// What `doctor` should say of a template, beyond what its binding holds.
    fn describe(&self, _snapshot: &Snapshot, _template: &TemplateId) -> Description {
        Description::default()
    }

    /// Reads `path`, if that is a file of its own and no template. This is asked of every file.
    fn companion(&self, _snapshot: &Snapshot, _path: &Path) -> Option<Companion> {
        None
    }

    /// The companion that is about this template alone, and so is checked with it.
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

    /// Walks an outermost template. A host may add rules of its own to those of its syntax.
    fn resolve(
        &self,
        _snapshot: &Snapshot,
        binding: &Binding,
        template: &Template,
        checker: &mut Checker<'_>,
    ) {
        binding.syntax.resolve(template, checker);
    }

    /// Whether its own `resolve` checks every name, against a context that the binding does not hold.
    fn checks_names_itself(&self) -> bool {
        false
    }

    /// Its own rules about an outermost template, which run after the walk.
    fn check(
        &self,
        _snapshot: &Snapshot,
        _binding: &Binding,
        _template: &Template,
        _checker: &mut Checker<'_>,
    ) {
    }

    /// Its rules that need nothing but the text of one file. They run on partials too.
    fn check_text(
        &self,
        _snapshot: &Snapshot,
        _binding: &Binding,
        _template: &Template,
        _checker: &mut Checker<'_>,
    ) {
    }

    /// Whether its own `render` reads files that a check does not.
    fn reads_more_to_render(&self) -> bool {
        false
    }

    /// What it sends, which may be more or less than what its engine prints.
    fn render(
        &self,
        _snapshot: &Snapshot,
        binding: &Binding,
        template: &Template,
        job: &Job<'_>,
    ) -> Result<Rendered, RenderError> {
        binding.syntax.render(template, job)
    }
}

/// A host's own file about its templates, such as its config.
#[derive(Default)]
pub struct Companion {
    pub findings: Vec<Finding>,
    /// The templates that it names or holds, which are checked with it.
    pub templates: Vec<TemplateId>,
}

/// What a host makes of one template.
#[derive(Default)]
pub struct Description {
    /// Why it reads the file.
    pub reasons: Vec<Note>,
    pub names: Vec<String>,
    pub required: Vec<String>,
}
