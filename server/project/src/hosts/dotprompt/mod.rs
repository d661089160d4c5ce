//! Dotprompt, as its runtimes render it and as Genkit loads its files.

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
mod runtime;
mod settings;

use std::sync::Arc;

use base::data::Node;
use base::finding::{Finding, Note};
use base::source::{Source, TemplateId};
use db::Snapshot;
use serde_json::Value;
use template::checker::{Checker, Role};
use template::options::{EngineOption, Settings};
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;

use self::folders::Folders;
use self::runtime::Runtime;
use crate::binding::{Binding, Description, Host, Registry};

pub(super) struct Dotprompt;

impl Host for Dotprompt {
    fn name(&self) -> &'static str {
        "dotprompt"
    }

    fn options(&self) -> &'static [EngineOption] {
        &[runtime::OPTION]
    }

    fn start(&self, settings: &Settings) -> Binding {
        let runtime = Runtime::stated(settings).unwrap_or(Runtime::JavaScript);
        Binding { container: runtime.container(), ..Binding::new(runtime.engine(settings)) }
    }

    fn claims(&self, snapshot: &Snapshot, template: &TemplateId) -> bool {
        let path = &*template.file;
        template.key.is_none() && claims::reason(snapshot, path).is_some()
    }

    fn adapt(&self, snapshot: &Snapshot, binding: &mut Binding) {
        let path = &*Arc::clone(&binding.template.file);
        let folders = Folders::around(snapshot, path);
        let runtime =
            Runtime::stated(&binding.settings).unwrap_or_else(|| Runtime::near(snapshot, path));
        if runtime != Runtime::JavaScript {
            // Templates with one engine share their parses.
            let key = (runtime, Settings::clone(&binding.settings));
            let engine = snapshot.remember(&key, |_, (runtime, settings)| runtime.engine(settings));
            (binding.syntax, binding.container) = (Arc::clone(&*engine), runtime.container());
        }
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
