//! Follows a method that is called on an object of which the class is not known, as behind an interface.

use std::rc::Rc;

use super::calls::Call;
use super::events::Target;
use super::tracer::Tracer;
use super::value::Value;

impl<'a> Tracer<'_, 'a> {
    /// Tries each class whose method of this name is a lead. That an argument then names a template
    /// which exists is the evidence, so nothing else that such a try renders is kept.
    pub(super) fn guess_method(&mut self, name: &str, call: &Call<'a>) {
        let leads = Rc::clone(&self.leads);
        let owners = leads.owners_of(name);
        if self.now.is_muted
            || owners.is_empty()
            || !call.values().any(|it| self.exact(it).is_some())
        {
            return;
        }
        let first = self.events.len();
        for (file, class) in owners {
            let Some(code) = self.sources.code(file) else { continue };
            let class = self.global(code, class);
            let Value::Class(class) = self.force(&class) else { continue };
            let instances =
                Value::any_of(self.instances_of(class).into_iter().map(Value::Instance));
            self.for_alternatives(&instances, |this, instance| {
                let method = this.member(instance, name);
                this.perhaps(|this| this.call(&method, call))
            });
        }
        let (entry, mut tried) = (self.entries.current, self.events.split_off(first));
        tried.retain(|it| {
            it.entry != entry
                || matches!(it.target, Target::File(_) | Target::Datum(_) | Target::Literal(_))
        });
        self.events.extend(tried);
    }
}
