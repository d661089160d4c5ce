//! The `loop` agent runner, which renders the Go templates that its `loop.yaml` names.

mod constraints;
mod context;
mod functions;
mod guide;
mod kinds;
mod project;
mod reader;
mod recognition;
mod samples;
mod scalar;
mod schema;
mod shapes;

use std::path::Path;
use std::sync::Arc;

use self::kinds::{Kind, Situation};
use self::project::{FILE_NAME, Project};
use super::{Companion, Description, Host};
use crate::checker::Checker;
use crate::finding::Finding;
use crate::output::{RenderError, Rendered};
use crate::rules::Rule;
use crate::setup::{Sample, Setup};
use crate::syntax::go::{Go, MissingKey};
use crate::syntax::{Job, Settings, Template};
use crate::types::Type;
use crate::workspace::Snapshot;

pub(super) struct LoopGo;

const EMPTY: &str = "loop refuses a prompt that is empty";

impl Host for LoopGo {
    fn name(&self) -> &'static str {
        "loop-go"
    }

    fn setup(&self, settings: &Settings<'_>) -> Setup {
        Setup::new(Arc::new(Go {
            missing_key: MissingKey::Zero,
            functions: functions::functions(),
            methods: functions::methods(),
            declared: settings.helpers.to_vec(),
        }))
    }

    fn claims(&self, snapshot: &Snapshot, path: &Path) -> bool {
        Project::naming(snapshot, path).is_some()
    }

    fn adapt(&self, snapshot: &Snapshot, path: &Path, setup: &mut Setup) {
        let situation = situation(snapshot, path);
        let data = snapshot.remember(situation.clone(), || -> (Type, Vec<Sample>) {
            (context::context(&situation), samples::samples(&situation))
        });
        if setup.context.is_unknown() {
            setup.context = data.0.clone();
        }
        setup.samples = setup.samples.iter().chain(&data.1).cloned().collect();
        setup.text = Project::naming(snapshot, path).and_then(|project| project.text_of(path));
    }

    fn describe(&self, snapshot: &Snapshot, path: &Path) -> Description {
        let reasons = Project::naming(snapshot, path).map(|project| project.keys_naming(path));
        Description { reasons: reasons.unwrap_or_default(), ..Description::default() }
    }

    fn companion(&self, snapshot: &Snapshot, path: &Path) -> Option<Companion> {
        let project = Project::read(snapshot, path.ends_with(FILE_NAME).then_some(path)?)?;
        Some(Companion { findings: project.findings.clone(), templates: project.templates() })
    }

    fn check(&self, template: &Template, checker: &mut Checker<'_>) {
        let situation = situation(checker.snapshot, template.source.path());
        checker.advise(|finding| guide::on_finding(finding, &situation));

        let text = |span: &crate::Span| &template.source.text()[span.range()];
        let outline = &template.outline;
        // With no condition in it, a template that is empty for the fullest data is always empty.
        let may_be_empty = outline.blocks.iter().all(|block| text(&block.name) == "define")
            && (!outline.blocks.is_empty()
                || outline.prose.iter().all(|it| text(it).trim().is_empty()));
        let full = checker.setup.samples.iter().rfind(|sample| &*sample.name == samples::FULL);
        if let Some(full) = full.filter(|_| may_be_empty) {
            let rendered = checker.snapshot.render_template(checker.setup, template, &full.data);
            if rendered.is_err_and(|error| error.message == EMPTY) {
                let message = format!("this template prints nothing, and {EMPTY}");
                checker.report(Finding::new(Rule::HostRefuses, template.start(), message));
            }
        }
    }

    fn render(
        &self,
        snapshot: &Snapshot,
        setup: &Setup,
        template: &Template,
        job: &Job<'_>,
    ) -> Result<Rendered, RenderError> {
        let mut rendered = setup.syntax.render(template, job)?;
        rendered.trim();
        let kinds = situation(snapshot, template.source.path()).kinds;
        if rendered.bytes.is_empty() && kinds.iter().copied().any(Kind::is_agent_prompt) {
            return Err(RenderError::new(template.start(), EMPTY));
        }
        rendered.bytes.push(b'\n');
        Ok(rendered)
    }
}

fn situation(snapshot: &Snapshot, path: &Path) -> Situation {
    Project::naming(snapshot, path).map(|project| project.situation_of(path)).unwrap_or_default()
}
