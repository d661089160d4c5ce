//! Dotprompt, as the npm package 1.1.2 renders it and as Genkit loads its files.

mod claims;
mod defaults;
mod folders;
mod front_matter;
mod helpers;
mod keys;
mod messages;
mod metadata;
mod picoschema;
mod program;
mod reference;
mod settings;

use std::sync::Arc;

use base::data::Node;
use base::finding::{Finding, Note};
use base::source::{Source, TemplateId};
use db::Snapshot;
use engines::handlebars::{Data, Handlebars};
use serde_json::Value;
use template::checker::{Checker, Role};
use template::options::Settings;
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;

use self::folders::Folders;
use crate::binding::{Binding, Container, Description, Host, Registry};

pub(super) struct Dotprompt;

impl Host for Dotprompt {
    fn name(&self) -> &'static str {
        "dotprompt"
    }

    fn start(&self, settings: &Settings) -> Binding {
        let engine = Handlebars {
            helpers: helpers::all(),
            declared: settings.declared(),
            knows_all_helpers: true,
            data: Some(Data { names: metadata::names(), values: metadata::values }),
            ..Handlebars::default()
        };
        Binding {
            container: Container::FrontMatter(front_matter::split),
            ..Binding::new(Arc::new(engine))
        }
    }

    fn claims(&self, snapshot: &Snapshot, template: &TemplateId) -> bool {
        let path = &*template.file;
        template.key.is_none() && claims::reason(snapshot, path).is_some()
    }

    fn adapt(&self, snapshot: &Snapshot, binding: &mut Binding) {
        let path = &*Arc::clone(&binding.template.file);
        let folders = Folders::around(snapshot, path);
        folders.add_partials(&mut binding.partials);
        binding.registry = Some(Registry::new(Arc::clone(&folders.projects), program::search));
        if folders::partial_name(path).is_some() {
            binding.role = Role::Partial;
            binding.callers_below.get_or_insert_with(|| folders.widest().into());
        }
    }

    fn adapt_to_front_matter(&self, source: &Arc<Source>, settings: &Node, binding: &mut Binding) {
        settings::add_input(source, settings, binding);
    }

    fn front_matter_schema(&self) -> Option<&'static Value> {
        Some(&reference::FRONT_MATTER)
    }

    fn describe(&self, snapshot: &Snapshot, template: &TemplateId) -> Description {
        let path = &*template.file;
        let reason = claims::reason(snapshot, path).map(Note::new);
        Description { reasons: Vec::from_iter(reason), ..Description::default() }
    }

    fn check_text(
        &self,
        snapshot: &Snapshot,
        binding: &Binding,
        template: &Template,
        checker: &mut Checker<'_>,
    ) {
        let findings = settings::findings(snapshot, binding, template);
        for finding in findings.into_iter().chain(settings::silent_mistakes(template)) {
            checker.report(finding);
        }
    }

    fn render(
        &self,
        snapshot: &Snapshot,
        binding: &Binding,
        template: &Template,
        job: &Job<'_>,
    ) -> Result<Rendered, RenderError> {
        let findings = settings::findings(snapshot, binding, template);
        if let Some(error) = findings.into_iter().find(Finding::is_error) {
            return Err(error.into());
        }
        let rendered = binding.syntax.render(template, job)?;
        // Only `render` on the command line reveals everything, and it prints the engine's bytes.
        let split = if job.is_verbatim { messages::split } else { messages::split_and_label };
        split(rendered).map_err(|limit| RenderError::new(template.start(), limit))
    }
}
