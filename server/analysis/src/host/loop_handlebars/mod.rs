//! Loop, the issue tracker for agents, which keeps Handlebars templates in its database.

mod context;
mod helpers;
mod partials;
pub(crate) mod records;
mod samples;
mod upload;

use std::sync::Arc;

use super::Host;
use crate::checker::Checker;
use crate::setup::{PartialSet, Sample, Setup};
use crate::syntax::handlebars::Handlebars;
use crate::syntax::{Settings, Template};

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

    fn check(&self, template: &Template, checker: &mut Checker<'_>) {
        if !checker.lacks_caller() {
            upload::refusals(&template.source).for_each(|refusal| checker.report(refusal));
        }
    }
}
