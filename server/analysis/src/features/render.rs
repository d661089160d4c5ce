//! Renders a template as its host does.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::partial_preview::{self, Stage};
use crate::checker::Purpose;
use crate::data;
use crate::finding::Finding;
use crate::output::{RenderError, Rendered};
use crate::setup::{Registered, Sample, Setup};
use crate::source::{Location, Source};
use crate::syntax::{Job, Partials, Template};
use crate::workspace::Snapshot;

/// The context of a render.
#[derive(Clone, Copy)]
pub enum Data<'a> {
    DefaultSample,
    Sample(&'a str),
    /// A JSON or YAML file with the whole context.
    File(&'a Arc<Source>),
}

#[derive(Debug)]
pub enum RenderFailure {
    NotClaimed,
    UnknownSample {
        known: Vec<String>,
    },
    /// The config, a schema or the data has a mistake.
    BadInput(Vec<Finding>),
    /// The host would fail.
    Template(RenderError),
}

type SampleRender = (Arc<str>, Result<Rendered, RenderError>);

/// How a render for a hover differs from a plain one.
#[derive(Clone, Copy, Default)]
pub(super) struct Lens<'a> {
    /// See [`Job::watch`].
    pub(super) watch: Option<&'a Location>,
    /// Takes the place of the template that has its path.
    pub(super) substitute: Option<&'a Arc<Template>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Environment {
    Revealed,
    Hidden,
}

impl Snapshot {
    /// Exactly what the host sends, with any values from the environment. Not for editors.
    pub fn render(&self, path: &Path, data: Data<'_>) -> Result<Rendered, RenderFailure> {
        self.render_file(path, data, Environment::Revealed)
    }

    /// The same with stand-ins for what is private, since a screen may be shared.
    pub fn preview(&self, path: &Path, data: Data<'_>) -> Result<Rendered, RenderFailure> {
        self.render_file(path, data, Environment::Hidden).map(Rendered::for_editor)
    }

    /// Of a file with templates inside it the last, since a body follows its title. Else the file itself.
    pub(super) fn main_template(&self, path: &Path) -> PathBuf {
        let embedded = self.embedded_in(path).last();
        embedded.as_ref().map_or(path, |source| source.path()).to_owned()
    }

    fn render_file(
        &self,
        path: &Path,
        data: Data<'_>,
        environment: Environment,
    ) -> Result<Rendered, RenderFailure> {
        let path = &*self.main_template(path);
        let own_setup = self.usable_setup(path)?;
        let name = match data {
            Data::DefaultSample => None,
            Data::Sample(name) => Some(name),
            Data::File(source) => {
                let node = data::parse(source).map_err(|it| RenderFailure::BadInput(vec![it]))?;
                return self.render_path(&own_setup, path, &node.to_json(), environment);
            }
        };
        let Stage { root, sample } = self.stage(path, name);
        let setup = self.usable_setup(&root)?;
        let sample = &self.samples(&setup, &root)[sample];
        if name.is_some_and(|name| *sample.name != *name) {
            return Err(RenderFailure::UnknownSample { known: self.sample_names(path) });
        }
        if root != path {
            match self.render_path(&setup, &root, &sample.data, environment) {
                Ok(rendered) => {
                    if let Some(run) = partial_preview::first_run(&rendered, path) {
                        return Ok(partial_preview::cut_out(&rendered, run));
                    }
                }
                Err(RenderFailure::Template(error)) if error.location.path() == path => {
                    return Err(RenderFailure::Template(error));
                }
                // A mistake elsewhere in the caller is not this file's.
                Err(_) => {}
            }
        }
        self.render_path(&own_setup, path, &sample.data, environment)
    }

    fn usable_setup(&self, path: &Path) -> Result<Setup, RenderFailure> {
        let setup = self.setup(path);
        let config = self.config_for(path);
        let problems = config.iter().flat_map(|config| &config.problems);
        let problems = problems.chain(setup.iter().flat_map(|setup| &*setup.problems));
        let mistakes: Vec<Finding> = problems.filter(|it| it.is_error()).cloned().collect();
        if !mistakes.is_empty() {
            return Err(RenderFailure::BadInput(mistakes));
        }
        setup.ok_or(RenderFailure::NotClaimed)
    }

    fn render_path(
        &self,
        setup: &Setup,
        path: &Path,
        data: &Value,
        environment: Environment,
    ) -> Result<Rendered, RenderFailure> {
        let template =
            self.template(setup, path).map_err(|it| RenderFailure::Template(it.into()))?;
        self.run_job(setup, &template, data, Lens::default(), environment)
            .map_err(RenderFailure::Template)
    }

    pub(super) fn samples(&self, setup: &Setup, path: &Path) -> Arc<[Sample]> {
        let needs = || self.remember(path.to_owned(), || self.facts(path, Purpose::Needs).needs);
        setup.samples_or_generated(|| Vec::clone(&needs()))
    }

    /// The name of the sample at `index`, and what `root` gives with it.
    pub(super) fn sample_render(&self, root: &Path, index: usize) -> Arc<Option<SampleRender>> {
        self.remember((root.to_owned(), index), || {
            let setup = self.setup(root)?;
            let sample = self.samples(&setup, root).get(index)?.clone();
            Some((sample.name, self.render_with(&setup, root, &sample.data, Lens::default())))
        })
    }

    pub(super) fn render_with(
        &self,
        setup: &Setup,
        path: &Path,
        data: &Value,
        lens: Lens<'_>,
    ) -> Result<Rendered, RenderError> {
        let template = lens.substituted(self.template(setup, path)?);
        self.run_job(setup, &template, data, lens, Environment::Hidden)
    }

    pub(crate) fn render_template(
        &self,
        setup: &Setup,
        template: &Template,
        data: &Value,
    ) -> Result<Rendered, RenderError> {
        self.run_job(setup, template, data, Lens::default(), Environment::Hidden)
    }

    fn run_job(
        &self,
        setup: &Setup,
        template: &Template,
        data: &Value,
        lens: Lens<'_>,
        environment: Environment,
    ) -> Result<Rendered, RenderError> {
        let (watch, reveals_environment) = (lens.watch, environment == Environment::Revealed);
        let partials = Loader { snapshot: self, setup, lens, unreadable: RefCell::new(None) };
        let job =
            Job { data, context: &setup.context, partials: &partials, watch, reveals_environment };
        let rendered = match setup.host {
            Some(host) => host.render(self, setup, template, &job),
            None => setup.syntax.render(template, &job),
        };
        match partials.unreadable.into_inner() {
            Some(finding) => Err(finding.into()),
            None => rendered
                .map_err(|error| RenderError { location: error.location.in_file(), ..error }),
        }
    }
}

impl Lens<'_> {
    fn substituted(self, template: Arc<Template>) -> Arc<Template> {
        let substitute = self.substitute.filter(|it| it.source.path() == template.source.path());
        substitute.cloned().unwrap_or(template)
    }
}

struct Loader<'a> {
    snapshot: &'a Snapshot,
    setup: &'a Setup,
    lens: Lens<'a>,
    /// To the engine such a partial is missing, but the user needs the real cause.
    unreadable: RefCell<Option<Finding>>,
}

impl Partials for Loader<'_> {
    fn names(&self) -> Vec<String> {
        self.setup.partials.names(self.snapshot)
    }

    fn has_helper(&self, name: &str) -> bool {
        let registry = self.setup.registry.as_ref();
        registry.is_some_and(|it| it.find(self.snapshot, Registered::Helper, name).is_some())
    }

    fn may_have_helper(&self, name: &str) -> bool {
        let registry = self.setup.registry.as_ref();
        registry.is_some_and(|it| it.may_have(self.snapshot, Registered::Helper, name))
    }

    fn get(&self, name: &str) -> Option<Arc<Template>> {
        let partial = self.setup.partial(self.snapshot, name)?;
        let partial = partial.map_err(|finding| self.unreadable.replace(Some(finding))).ok()?;
        Some(self.lens.substituted(partial))
    }
}

impl From<Finding> for RenderError {
    fn from(finding: Finding) -> RenderError {
        RenderError::new(finding.location, finding.message)
    }
}
