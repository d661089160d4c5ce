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

use base::finding::Finding;
use base::rule::Rule;
use base::source::TemplateId;
use base::types::Type;
use db::Snapshot;
use engines::go::{Go, MissingKey};
use template::checker::Checker;
use template::options::Settings;
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;

use self::kinds::{Kind, Situation};
use self::project::{FILE_NAME, Project};
use crate::binding::{Binding, Companion, Container, Description, Host, Sample};

pub(super) struct LoopGo;

const EMPTY: &str = "loop refuses a prompt that is empty";

impl Host for LoopGo {
    fn name(&self) -> &'static str {
        "loop-go"
    }

    fn start(&self, settings: &Settings) -> Binding {
        Binding::new(Arc::new(Go {
            missing_key: MissingKey::Zero,
            functions: functions::functions(),
            methods: functions::methods(),
            escapes: false,
            declared: settings.declared(),
        }))
    }

    fn claims(&self, snapshot: &Snapshot, template: &TemplateId) -> bool {
        Project::naming(snapshot, template).is_some()
    }

    fn adapt(&self, snapshot: &Snapshot, binding: &mut Binding) {
        let template = &binding.template.clone();
        let situation = situation(snapshot, template);
        let data = snapshot.remember(&situation, |_, situation| -> (Type, Vec<Sample>) {
            (context::context(situation), samples::samples(situation))
        });
        if binding.context.is_unknown() {
            binding.context = data.0.clone();
        }
        binding.samples = binding.samples.iter().chain(&data.1).cloned().collect();
        if let Some(text) = Project::naming(snapshot, template).and_then(|it| it.text_of(template))
        {
            binding.container = Container::Value(text);
        }
    }

    fn describe(&self, snapshot: &Snapshot, template: &TemplateId) -> Description {
        let reasons =
            Project::naming(snapshot, template).map(|project| project.keys_naming(template));
        Description { reasons: reasons.unwrap_or_default(), ..Description::default() }
    }

    fn companion(&self, snapshot: &Snapshot, path: &Path) -> Option<Companion> {
        let project = Project::read(snapshot, path.ends_with(FILE_NAME).then_some(path)?)?;
        Some(Companion { findings: project.findings.clone(), templates: project.templates() })
    }

    fn check(
        &self,
        snapshot: &Snapshot,
        binding: &Binding,
        template: &Template,
        checker: &mut Checker<'_>,
    ) {
        let situation = situation(snapshot, template.source.id());
        checker.advise(|finding| guide::on_finding(finding, &situation));

        let text = |span: &base::source::Span| &template.source.text()[span.range()];
        let outline = &template.outline;
        // With no condition in it, a template that is empty for the fullest data is always empty.
        let may_be_empty = outline.blocks.iter().all(|block| text(&block.name) == "define")
            && (!outline.blocks.is_empty()
                || outline.prose.iter().all(|it| text(it).trim().is_empty()));
        let full = binding.samples.iter().rfind(|sample| &*sample.name == samples::FULL);
        if let Some(full) = full.filter(|_| may_be_empty) {
            let rendered = binding.preview(snapshot, template, &full.data);
            if rendered.is_err_and(|error| error.message == EMPTY) {
                let message = format!("this template prints nothing, and {EMPTY}");
                checker.report(Finding::new(Rule::HostRefuses, template.start(), message));
            }
        }
    }

    fn render(
        &self,
        snapshot: &Snapshot,
        binding: &Binding,
        template: &Template,
        job: &Job<'_>,
    ) -> Result<Rendered, RenderError> {
        let mut rendered = binding.syntax.render(template, job)?;
        rendered.trim();
        let kinds = situation(snapshot, template.source.id()).kinds;
        if rendered.bytes.is_empty() && kinds.iter().copied().any(Kind::is_agent_prompt) {
            return Err(RenderError::new(template.start(), EMPTY));
        }
        rendered.bytes.push(b'\n');
        Ok(rendered)
    }
}

fn situation(snapshot: &Snapshot, template: &TemplateId) -> Situation {
    Project::naming(snapshot, template)
        .map(|project| project.situation_of(template))
        .unwrap_or_default()
}
