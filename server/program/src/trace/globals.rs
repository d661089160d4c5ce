//! Finds the globals of a module that hold an engine or stand for a lead.

use std::path::Path;

use super::leads::Lead;
use super::thunks::Recipe;
use super::tracer::Tracer;
use super::value::Value;
use crate::code::{Code, Language};

impl<'a> Tracer<'_, 'a> {
    /// Works out the globals that waited although they touch an engine, and imports of leads under other names.
    pub(super) fn force_hot_globals(&mut self, code: &'a Code) {
        let scope = self.module_scope(code);
        let variables = self.heap[scope].variables.iter();
        let modules =
            variables.filter(|(_, it)| self.is_module_a_lead(code, it)).map(|(name, _)| *name);
        Vec::from_iter(modules).into_iter().for_each(|name| self.make_hot(code, name));
        // One global may make the next one hot.
        for _ in 0..2 {
            let mut waiting =
                Vec::from_iter(self.heap[scope].variables.iter().filter_map(|(name, value)| {
                    match self.peek(value) {
                        Value::Thunk(thunk) => Some((self.heap[thunk].at, *name, thunk)),
                        _ => None,
                    }
                }));
            waiting.sort_by_key(|(at, ..)| at.span);
            for (at, name, thunk) in waiting {
                let is_import = self
                    .as_member(&Value::Thunk(thunk))
                    .is_some_and(|(module, it)| self.is_lead_of(&module, it));
                let is_lazy = matches!(self.heap[thunk].recipe, Recipe::Expression(_));
                if is_import || is_lazy && self.is_hot(at) {
                    let value = self.force(&Value::Thunk(thunk));
                    if self.is_live(&value) {
                        self.make_hot(code, name);
                    }
                }
            }
        }
    }

    /// Whether the value is a `require` of a module whose `module.exports` is a lead.
    pub(super) fn is_module_a_lead(&self, code: &Code, value: &Value<'a>) -> bool {
        let is_lead = |module: &Path| self.leads.names.contains(name_of_export(module, "default"));
        code.language == Language::TypeScript
            && match self.peek(value) {
                Value::Module(path) => is_lead(&path),
                other => self.specifier_of(&other).is_some_and(|it| is_lead(it.as_ref())),
            }
    }

    fn is_lead_of(&self, module: &Value<'a>, member: &'a str) -> bool {
        let name =
            self.specifier_of(module).map_or(member, |it| name_of_export(it.as_ref(), member));
        self.leads.names.contains(name)
    }

    /// A global that holds something live is a lead, and so is another name for a function or a module that is one.
    pub(super) fn follow_live_globals(&mut self) {
        let mut leads = Vec::new();
        for module in self.modules.values() {
            for (name, value) in self.heap[module.scope].variables.iter() {
                let is_new_name = match self.peek(value) {
                    Value::External(_) => false,
                    Value::Function(closure) => closure.definition.function.name != *name,
                    _ => true,
                };
                if is_new_name && self.is_live(value) || self.is_module_a_lead(module.code, value) {
                    leads.push((module.code, name_of_export(module.code.source.path(), name)));
                }
            }
        }
        leads.sort_by_key(|(code, name)| (code.source.path(), *name));
        leads.into_iter().for_each(|(code, name)| self.add_lead(Lead::global(code, name)));
    }
}

/// A default export has no name of its own, so it is looked for under that of its module.
fn name_of_export<'n>(module: &'n Path, name: &'n str) -> &'n str {
    let mut stems = module.ancestors().filter_map(|it| it.file_stem()?.to_str());
    stems.find(|it| name == "default" && *it != "index").unwrap_or(name)
}
