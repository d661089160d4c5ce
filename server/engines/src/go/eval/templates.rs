//! Finds and runs the template that a `template` or `block` names.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use base::limits::{Limit, MAX_PARTIAL_DEPTH};
use ecow::EcoString;
use template::output::RegionKind;
use template::parse::{Name, Template};
use template::syntax::Partials;

use super::value::{Slot, Value};
use super::{BYTES_PER_STEP, Evaluator, Outcome, compile};
use crate::go::ast::{TemplateCall, Tree};

/// The files of one render. They share one set of names.
pub(super) struct Files<'a> {
    outermost: &'a Template,
    partials: &'a dyn Partials,
    /// The partial that each name has led to.
    found: RefCell<HashMap<EcoString, Arc<Template>>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(outermost: &'a Template, partials: &'a dyn Partials) -> Files<'a> {
        Files { outermost, partials, found: RefCell::default() }
    }

    /// The partial with this name, or else the first that defines it.
    pub(super) fn find(&self, name: &Name) -> Option<Arc<Template>> {
        let partials = self.partials;
        partials.get(&name.text).or_else(|| {
            partials.names().iter().filter_map(|it| partials.get(it)).find(|it| defines(it, name))
        })
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn call_template(&mut self, call: &'a TemplateCall, dot: &Slot) -> Outcome<()> {
        let name = &call.name;
        self.spend(8 + name.text.len() / BYTES_PER_STEP, call.span)?;
        if self.depth == MAX_PARTIAL_DEPTH {
            return Err(self.error(call.span, Limit::PartialDepth));
        }
        let partial;
        let file = match [self.files.outermost, self.file].into_iter().find(|it| defines(it, name))
        {
            Some(file) => file,
            None => {
                partial = self.partial(name)?;
                &partial
            }
        };
        let body = file.tree::<Tree>().body_of(&name.text);
        let reading = self.reading().and_then(|it| it.calls.get(&call.span.start).copied());
        let argument = match &call.argument {
            Some(pipeline) => self.pipeline(pipeline, dot)?,
            None => Value::Nil,
        };

        let region = self.out.open(RegionKind::Partial, self.file.source.at(call.span));
        let mut called = Evaluator {
            file,
            html: self.html.map(|(plan, _)| plan).zip(reading),
            out: mem::take(&mut self.out),
            budget: mem::take(&mut self.budget),
            variables: Vec::new(),
            depth: self.depth + 1,
            ..*self
        };
        called.template(body, argument)?;
        (self.out, self.budget) = (called.out, called.budget);
        self.out.close(region);
        Ok(())
    }

    fn partial(&self, name: &Name) -> Outcome<Arc<Template>> {
        let found = &self.files.found;
        if let Some(file) = found.borrow().get(&name.text) {
            return Ok(Arc::clone(file));
        }
        let Some(file) = self.files.find(name) else {
            return Err(self.error(name.span, format!("no template is named `{}`", name.text)));
        };
        if !found.borrow().values().any(|known| Arc::ptr_eq(known, &file)) {
            compile(self.engine, &file)?;
        }
        found.borrow_mut().insert(name.text.clone(), Arc::clone(&file));
        Ok(file)
    }
}

fn defines(file: &Template, name: &Name) -> bool {
    file.tree::<Tree>().definition(&name.text).is_some()
}
