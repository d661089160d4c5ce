//! Loop, the issue tracker for agents, which keeps Handlebars templates in its database.

mod context;
mod guide;
mod helpers;
mod partials;
pub mod records;
mod samples;
mod upload;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use db::Snapshot;
use engines::handlebars::Handlebars;
use template::assist::{Completion, Hover};
use template::checker::Checker;
use template::options::Settings;
use template::parse::Template;

use crate::binding::{Binding, Companion, Host, PartialSet, Sample};
use crate::hosts::loop_handlebars::records::is_loop_template;

pub(super) struct LoopHandlebars;

impl Host for LoopHandlebars {
    fn name(&self) -> &'static str {
        "loop-handlebars"
    }

    fn start(&self, settings: &Settings) -> Binding {
        let engine = Handlebars {
            helpers: helpers::all(),
            declared: settings.declared(),
            ..Handlebars::default()
        };
        Binding {
            context: context::context(),
            samples: samples::SAMPLES
                .iter()
                .map(|(name, json)| Sample::bundled(name, json))
                .collect(),
            partials: PartialSet { stand_ins: partials::PARTIALS, ..PartialSet::default() },
            ..Binding::new(Arc::new(engine))
        }
    }

    fn reserves(&self, path: &Path) -> bool {
        records::is_loop_data(path)
    }

    fn adapt(&self, snapshot: &Snapshot, binding: &mut Binding) {
        let path = &*Arc::clone(&binding.template.file);
        records::shape_samples(snapshot, path, binding);
    }

    fn companion(&self, snapshot: &Snapshot, path: &Path) -> Option<Companion> {
        records::companion(snapshot, path)
    }

    fn companion_of(&self, snapshot: &Snapshot, template: &Path) -> Option<PathBuf> {
        let record =
            is_loop_template(snapshot, template).then(|| records::loop_record_path(template));
        record.filter(|record| snapshot.has_file(record))
    }

    fn complete_in_companion(&self, text: &str, offset: usize) -> Vec<Completion> {
        records::complete(text, offset)
    }

    fn hover_in_companion(&self, text: &str, offset: usize) -> Option<Hover> {
        records::hover(text, offset)
    }

    fn check(&self, _: &Snapshot, _: &Binding, template: &Template, checker: &mut Checker<'_>) {
        if !checker.lacks_caller() {
            upload::refusals(&template.source).for_each(|refusal| checker.report(refusal));
        }
        checker.advise(guide::on_finding);
    }
}
