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
mod settings;

use std::path::Path;
use std::sync::Arc;

use self::folders::Folders;
use super::{Description, Host};
use crate::checker::Checker;
use crate::config::Role;
use crate::data::Node;
use crate::finding::Finding;
use crate::output::{RenderError, Rendered};
use crate::setup::{Note, Registry, Setup};
use crate::source::Source;
use crate::syntax::handlebars::{Handlebars, Wrapper};
use crate::syntax::{Job, Settings, Template};
use crate::workspace::Snapshot;

pub(super) struct Dotprompt;

impl Host for Dotprompt {
    fn name(&self) -> &'static str {
        "dotprompt"
    }

    fn setup(&self, settings: &Settings<'_>) -> Setup {
        Setup::new(Arc::new(Handlebars {
            helpers: helpers::all(),
            declared: settings.helpers.to_vec(),
            wrapper: Some(Wrapper {
                split: front_matter::split,
                data_names: metadata::names(),
                data: metadata::values,
            }),
            ..Handlebars::default()
        }))
    }

    fn claims(&self, snapshot: &Snapshot, path: &Path) -> bool {
        claims::reason(snapshot, path).is_some()
    }

    fn adapt(&self, snapshot: &Snapshot, path: &Path, setup: &mut Setup) {
        let folders = Folders::around(snapshot, path);
        folders.add_partials(&mut setup.partials);
        setup.registry = Some(Registry::new(Arc::clone(&folders.projects), program::search));
        if folders::partial_name(path).is_some() {
            setup.role = Role::Partial;
            setup.root.get_or_insert_with(|| folders.widest().into());
        }
    }

    fn adapt_to_front_matter(&self, source: &Arc<Source>, settings: &Node, setup: &mut Setup) {
        settings::add_input(source, settings, setup);
    }

    fn describe(&self, snapshot: &Snapshot, path: &Path) -> Description {
        let reason = claims::reason(snapshot, path).map(Note::new);
        Description { reasons: Vec::from_iter(reason), ..Description::default() }
    }

    fn check_text(&self, template: &Template, checker: &mut Checker<'_>) {
        let findings = settings::findings(checker.snapshot, checker.setup, template);
        for finding in findings.into_iter().chain(settings::silent_mistakes(template)) {
            checker.report(finding);
        }
    }

    fn render(
        &self,
        snapshot: &Snapshot,
        setup: &Setup,
        template: &Template,
        job: &Job<'_>,
    ) -> Result<Rendered, RenderError> {
        let findings = settings::findings(snapshot, setup, template);
        if let Some(error) = findings.into_iter().find(Finding::is_error) {
            return Err(error.into());
        }
        let rendered = setup.syntax.render(template, job)?;
        // Only `render` on the command line reveals everything, and it prints the engine's bytes.
        let split =
            if job.reveals_environment { messages::split } else { messages::split_and_label };
        split(rendered).map_err(|limit| RenderError::new(template.start(), limit))
    }
}
