//! promptfoo, which renders the prompts of its config with the `vars` of each test.

mod prompts;
mod suite;
mod vars;

use std::path::Path;
use std::sync::Arc;

use base::advice::Advice;
use base::finding::{Finding, Note};
use base::rule::Rule;
use base::source::{Span, TemplateId};
use db::Snapshot;
use template::checker::Checker;
use template::options::Settings;
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;

use self::suite::Suite;
use crate::binding::{Binding, Companion, Container, Description, Host, value_in};
use crate::pattern::pattern;

pub(super) struct Promptfoo;

impl Host for Promptfoo {
    fn name(&self) -> &'static str {
        "promptfoo"
    }

    fn start(&self, settings: &Settings) -> Binding {
        Binding::new(suite::engine(settings.clone()))
    }

    fn claims(&self, snapshot: &Snapshot, template: &TemplateId) -> bool {
        Suite::naming(snapshot, template).is_some()
    }

    fn adapt(&self, snapshot: &Snapshot, binding: &mut Binding) {
        // Its loader starts at the folder in which it runs.
        binding.partials.is_open = true;
        let Some(suite) = Suite::naming(snapshot, &binding.template) else { return };
        if binding.context.is_unknown() {
            binding.context = suite.tests.context.clone();
            binding.context_notes = [Note::at(suite.at.clone(), "the `vars` of its tests")].into();
        }
        if binding.settings.helpers.is_empty() {
            binding.syntax = Arc::clone(&suite.engine);
        }
        binding.samples = binding.samples.iter().chain(&suite.tests.samples).cloned().collect();
        value_in(snapshot, &binding.template)
            .into_iter()
            .for_each(|text| binding.container = Container::Value(text));
    }

    fn describe(&self, snapshot: &Snapshot, template: &TemplateId) -> Description {
        let reason = Suite::naming(snapshot, template)
            .map(|it| Note::at(it.at.clone(), "`prompts` holds or names it"));
        Description { reasons: Vec::from_iter(reason), ..Description::default() }
    }

    fn companion(&self, snapshot: &Snapshot, path: &Path) -> Option<Companion> {
        if let Some(suite) = Suite::read(snapshot, path) {
            return Some(Companion {
                findings: suite.findings.clone(),
                templates: suite.prompts.clone(),
            });
        }
        let suites = Suite::above(snapshot, path.parent()?);
        let inside = suites
            .iter()
            .flat_map(|it| &it.prompts)
            .filter(|it| it.key.is_some() && *it.file == *path);
        let templates = Vec::from_iter(inside.cloned());
        (!templates.is_empty()).then(|| Companion { templates, findings: Vec::new() })
    }

    fn check(&self, _: &Snapshot, _: &Binding, template: &Template, checker: &mut Checker<'_>) {
        if let Some(tag) = tag_past_its_line(template).filter(|_| template.errors.is_empty()) {
            let message = "this tag does not end on its line, so promptfoo sends the whole prompt as it stands";
            let finding = Finding::new(Rule::UnfilledPlaceholder, checker.at(tag), message);
            checker.report(finding.advised(Advice::new("write it on one line")));
        }
    }

    fn render(
        &self,
        _: &Snapshot,
        binding: &Binding,
        template: &Template,
        job: &Job<'_>,
    ) -> Result<Rendered, RenderError> {
        let mut rendered = match tag_past_its_line(template) {
            Some(_) => Rendered { bytes: template.source.text().into(), ..Rendered::default() },
            None => binding.syntax.render(template, job)?,
        };
        let is_trimmed =
            binding.template.as_file().and_then(Path::extension).is_some_and(|it| it == "txt");
        rendered.trim_template([is_trimmed; 2]);
        Ok(rendered)
    }
}

/// promptfoo takes such a tag for a broken one. The strings of a chat's file are spared this.
fn tag_past_its_line(template: &Template) -> Option<Span> {
    let (text, id) = (template.source.text(), template.source.id());
    let is_spared = id.key.is_some() && !suite::is_config(&id.file)
        || pattern!(r"\{%\s*endraw\s*%\}").is_match(text);
    let found =
        pattern!(r"(?m)\{%[^%\n]*$|\{\{[^}\n]*$|\{#[^#\n]*$").find(text).filter(|_| !is_spared)?;
    Some(Span::new(found.start(), found.start() + 2))
}
