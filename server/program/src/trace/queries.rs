//! Answers questions about one file that need no whole trace.

use std::rc::Rc;
use std::sync::Arc;

use base::source::{Source, TemplateId};
use db::Snapshot;

use super::sources::{Sources, Store};
use super::tracer::Tracer;
use super::value::Value;
use super::{Project, Renderer};
use crate::readers::code_of;

/// The text of the constant that `template` names in a source file.
pub fn constant(
    snapshot: &Snapshot,
    project: &Project,
    template: &TemplateId,
) -> Option<Arc<Source>> {
    let store = Store::default();
    let mut sources = Sources::new(snapshot, project, &store);
    let (code, mut names) = (sources.code(&template.file)?, template.key.as_ref()?.split('.'));
    let mut tracer = Tracer::new(&mut sources, Rc::default());
    let value = tracer.outside_functions(code, |tracer| {
        let global = tracer.global(code, names.next()?);
        let value = names.fold(global, |owner, name| match tracer.force(&owner) {
            Value::Map(_) => tracer.index(&owner, &Value::text(name)),
            _ => tracer.member(&owner, name),
        });
        Some(tracer.force(&value))
    });
    let Value::Text(text) = value? else { return None };
    Some(Source::decoded(template.clone(), text.decoded()?))
}

/// The names of the parameters of a declared renderer, if its file has such a function.
pub fn parameters_of(snapshot: &Snapshot, renderer: &Renderer) -> Option<Vec<String>> {
    let (code, name) = (code_of(snapshot, &renderer.file)?, renderer.name.rsplit('.').next()?);
    let mut found = None;
    for body in code.roots() {
        body.walk(&mut |it| found = found.or(it.as_function().filter(|it| it.name == name)));
    }
    let names = found?.parameters.iter().filter_map(|it| it.target.last_name());
    Some(names.map(ToString::to_string).collect())
}
