//! Renders a binding's template with given data.

use std::cell::RefCell;
use std::sync::Arc;

use base::finding::Finding;
use base::source::Location;
use base::types::Type;
use db::Snapshot;
use program::trace::Required;
use serde_json::Value;
use template::checker::{Absent, Registered};
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::{Job, Partials};
use template::trail::Trail;

use super::Binding;

/// What a render does with values that are private to the user, such as environment variables.
#[derive(Clone, Copy, PartialEq)]
pub enum Secrets {
    Revealed,
    Hidden,
}

/// How a render for a hover or a search differs from a plain one.
#[derive(Clone, Copy, Default)]
pub struct Lens<'a> {
    /// See [`Job::watch`].
    pub watch: Option<&'a Location>,
    /// Takes the place of the template that has its id.
    pub substitute: Option<&'a Arc<Template>>,
    /// Gets the way that the render takes at each condition and loop.
    pub trail: Option<&'a Trail>,
}

impl<'a> Lens<'a> {
    fn substitute_for(self, template: &Template) -> Option<&'a Arc<Template>> {
        self.substitute.filter(|substitute| substitute.source.id() == template.source.id())
    }
}

impl Binding {
    /// A render that is safe to show in an editor or a finding.
    pub fn preview(
        &self,
        snapshot: &Snapshot,
        template: &Template,
        data: &Value,
    ) -> Result<Rendered, RenderError> {
        self.render(snapshot, template, data, Lens::default(), Secrets::Hidden)
    }

    pub fn render(
        &self,
        snapshot: &Snapshot,
        template: &Template,
        data: &Value,
        lens: Lens<'_>,
        secrets: Secrets,
    ) -> Result<Rendered, RenderError> {
        let (Lens { watch, trail, .. }, is_verbatim) = (lens, secrets == Secrets::Revealed);
        let template = lens.substitute_for(template).map_or(template, |substitute| substitute);
        self.ask_for_names(snapshot, data)?;
        let partials = Loader { snapshot, binding: self, lens, unreadable: RefCell::new(None) };
        let job =
            Job { data, context: &self.context, partials: &partials, watch, is_verbatim, trail };
        let mut rendered = match self.host {
            Some(host) => host.render(snapshot, self, template, &job),
            None => self.syntax.render(template, &job),
        };
        if let (Ok(rendered), Some(calls)) = (&mut rendered, &self.calls) {
            rendered.trim_template(calls.setup.trims);
        }
        partials.unreadable.into_inner().map_or(rendered, |finding| Err(finding.into()))
    }

    /// Fails as a framework does that looks at a template's names before it renders.
    fn ask_for_names(&self, snapshot: &Snapshot, data: &Value) -> Result<(), RenderError> {
        let Some(setup) = self.calls.as_ref().map(|it| &it.setup) else { return Ok(()) };
        if setup.required == Required::None && setup.allowed_names.is_none() {
            return Ok(());
        }
        let facts = self.check_in_context(snapshot, &self.parse(snapshot)?, Type::record([]));
        for Absent { name, location, owner, .. } in facts.absences {
            let message = match &setup.allowed_names {
                _ if !owner.is_root() => continue,
                Some(names) if !names.contains(&name) => {
                    format!("the input variables lack `{name}`")
                }
                _ if setup.required.has(&name) && data.get(&*name).is_none() => {
                    format!("the data has no `{name}`, which the library requires")
                }
                _ => continue,
            };
            return Err(RenderError::new(location, message));
        }
        Ok(())
    }
}

struct Loader<'a> {
    snapshot: &'a Snapshot,
    binding: &'a Binding,
    lens: Lens<'a>,
    /// Why a partial could not be read. The engine only sees it missing, but the user needs the cause.
    unreadable: RefCell<Option<Finding>>,
}

impl Partials for Loader<'_> {
    fn names(&self) -> Vec<String> {
        self.binding.partials.names(self.snapshot)
    }

    fn has_helper(&self, name: &str) -> bool {
        let registry = self.binding.registry.as_ref();
        registry.is_some_and(|it| it.find(self.snapshot, Registered::Helper, name).is_some())
    }

    fn may_have_helper(&self, name: &str) -> bool {
        let registry = self.binding.registry.as_ref();
        registry.is_some_and(|it| it.may_have(self.snapshot, Registered::Helper, name))
    }

    fn get(&self, name: &str) -> Option<Arc<Template>> {
        let partial = self.binding.partial(self.snapshot, name)?;
        let partial = partial.map_err(|finding| self.unreadable.replace(Some(finding))).ok()?;
        self.lens.trail.inspect(|trail| trail.enter(&partial));
        Some(self.lens.substitute_for(&partial).cloned().unwrap_or(partial))
    }
}
