//! Runs the checker on a binding, and answers what it asks about the world.

use std::sync::Arc;

use base::finding::Finding;
use base::source::Location;
use base::types::Type;
use db::Snapshot;
use serde_json::Value;
use template::checker::{
    self, Checker, Environment, Expectations, Facts, Purpose, Registered, Role,
};
use template::parse::Template;
use template::rules::max_tokens;

use super::{Binding, Sample};

impl Binding {
    /// Walks its `template`, and every partial that this can call.
    pub fn check(
        &self,
        snapshot: &Snapshot,
        template: &Arc<Template>,
        purpose: Purpose<'_>,
    ) -> Facts {
        let expected = Expectations {
            notation: &*self.syntax,
            role: self.role,
            context: &self.context,
            required: &self.required,
            wants_uses: self.calls.is_some(),
            levels: &self.levels,
            host: self.host.map(|host| host.name()),
        };
        let mut facts =
            checker::check(expected, &World { snapshot, binding: self }, template, purpose);
        facts.suppressions.is_inconclusive |= self.has_context_gaps || !self.problems.is_empty();
        facts
    }

    /// What a check would find about the names of `template`, if this were its context.
    pub fn check_in_context(
        &self,
        snapshot: &Snapshot,
        template: &Arc<Template>,
        context: Type,
    ) -> Facts {
        // A budget would have the template rendered, and a render may itself ask about names.
        let binding = Binding { context, max_tokens: None, ..self.clone() };
        binding.check(snapshot, template, Purpose::Findings)
    }
}

struct World<'a> {
    snapshot: &'a Snapshot,
    binding: &'a Binding,
}

impl World<'_> {
    fn check_size(&self, template: &Arc<Template>, checker: &mut Checker<'_>) {
        let World { snapshot, binding } = *self;
        let is_wanted = checker.wants_findings() && binding.role == Role::Template;
        let Some(budget) = binding.max_tokens.filter(|_| is_wanted) else { return };
        let needs = || binding.check(snapshot, template, Purpose::Needs).needs;
        let (samples, mut failures) = (binding.samples_or_generated(needs), Vec::new());
        let renders = samples.iter().filter_map(|Sample { name, data }| {
            let rendered = binding.preview(snapshot, template, data);
            Some((&**name, rendered.map_err(|error| failures.push((&**name, error))).ok()?))
        });
        checker.report(max_tokens::check(template, budget, renders));
        if !checker.has_failed() {
            checker.report(max_tokens::uncounted(template, &failures));
        }
    }
}

impl Environment for World<'_> {
    fn partial(&self, name: &str) -> Option<Result<Arc<Template>, Finding>> {
        self.binding.partial(self.snapshot, name)
    }

    fn partial_names(&self) -> Vec<String> {
        self.binding.partials.names(self.snapshot)
    }

    fn partial_doc(&self, name: &str) -> Option<&'static str> {
        self.binding.partials.stand_in(name).map(|stand_in| stand_in.doc)
    }

    fn registry(&self) -> Option<&dyn checker::Registry> {
        self.binding.registry.is_some().then_some(self)
    }

    fn samples(&self) -> Vec<(&str, &Value)> {
        self.binding.samples.iter().map(|sample| (&*sample.name, &*sample.data)).collect()
    }

    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        match self.binding.host {
            Some(host) => host.resolve(self.snapshot, self.binding, template, checker),
            None => self.binding.syntax.resolve(template, checker),
        }
    }

    fn check_text(&self, template: &Template, checker: &mut Checker<'_>) {
        if let Some(host) = self.binding.host {
            host.check_text(self.snapshot, self.binding, template, checker);
        }
    }

    fn check_whole(&self, template: &Arc<Template>, checker: &mut Checker<'_>) {
        self.check_size(template, checker);
        if let Some(host) = self.binding.host {
            host.check(self.snapshot, self.binding, template, checker);
        }
    }
}

impl checker::Registry for World<'_> {
    fn find(&self, kind: Registered, name: &str) -> Option<Location> {
        self.binding.registry.as_ref()?.find(self.snapshot, kind, name)
    }

    fn may_have(&self, kind: Registered, name: &str) -> bool {
        self.binding.registry.as_ref().is_some_and(|it| it.may_have(self.snapshot, kind, name))
    }

    fn names(&self, kind: Registered) -> Vec<String> {
        self.binding.registry.as_ref().map(|it| it.names(self.snapshot, kind)).unwrap_or_default()
    }
}
