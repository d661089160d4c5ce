//! Loop, the issue tracker for agents, which keeps Handlebars templates in its database.

mod context;
mod guide;
mod helpers;
mod partials;
pub(crate) mod records;
mod samples;
mod upload;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Companion, Host};
use crate::checker::Checker;
use crate::features::{Completion, Hover};
use crate::setup::{PartialSet, Sample, Setup};
use crate::syntax::handlebars::Handlebars;
use crate::syntax::{Settings, Template};
use crate::workspace::Snapshot;

pub(super) struct LoopHandlebars;

impl Host for LoopHandlebars {
    fn name(&self) -> &'static str {
        "loop-handlebars"
    }

    fn setup(&self, settings: &Settings<'_>) -> Setup {
        let engine = Handlebars {
            helpers: helpers::all(),
            declared: settings.helpers.to_vec(),
            ..Handlebars::default()
        };
        Setup {
            context: context::context(),
            samples: samples::SAMPLES
                .iter()
                .map(|(name, json)| Sample::bundled(name, json))
                .collect(),
            partials: PartialSet { stand_ins: partials::PARTIALS, ..PartialSet::default() },
            ..Setup::new(Arc::new(engine))
        }
    }

    fn adapt(&self, snapshot: &Snapshot, path: &Path, setup: &mut Setup) {
        records::shape_samples(snapshot, path, setup);
    }

    fn companion(&self, snapshot: &Snapshot, path: &Path) -> Option<Companion> {
        records::companion(snapshot, path)
    }

    fn companion_of(&self, snapshot: &Snapshot, template: &Path) -> Option<PathBuf> {
        let record =
            snapshot.is_loop_template(template).then(|| records::loop_record_path(template));
        record.filter(|record| snapshot.has_file(record))
    }

    fn complete_in_companion(&self, text: &str, offset: usize) -> Vec<Completion> {
        records::complete(text, offset)
    }

    fn hover_in_companion(&self, text: &str, offset: usize) -> Option<Hover> {
        records::hover(text, offset)
    }

    fn check(&self, template: &Template, checker: &mut Checker<'_>) {
        if !checker.lacks_caller() {
            upload::refusals(&template.source).for_each(|refusal| checker.report(refusal));
        }
        checker.advise(guide::on_finding);
    }
}
