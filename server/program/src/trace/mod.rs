//! Finds the calls that render templates, and what they pass, by evaluating the program in the abstract.
//!
//! The search starts at the files that mention a template library. Each function there that touches
//! the library is evaluated with unknown arguments. If what it renders depends on those arguments,
//! or if it hands an engine or a template on, its name becomes a *lead*: the files that mention the
//! name join the search, and calls of it are followed. That repeats until no lead is new.
//!
//! Evaluation is lazy. Only what touches an engine or a lead runs at once. Everything else becomes
//! a *thunk*, which is worked out if a render call turns out to need it.

mod calls;
mod certainty;
mod classes;
mod conditions;
mod constructions;
mod control;
mod data;
mod declarations;
mod digest;
mod effects;
mod entries;
mod events;
mod expressions;
mod files;
mod globals;
mod guesses;
mod heap;
mod heirs;
mod instances;
mod invocation;
mod journal;
mod leads;
mod libraries;
mod literals;
mod members;
mod modules;
mod passes;
mod report;
mod results;
mod retrace;
mod rounds;
mod signs;
mod sources;
mod stages;
mod text;
mod thunks;
mod tracer;
mod typing;
mod unrendered;
mod uses;
mod value;

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use base::source::{Source, TemplateId};
use db::{Snapshot, in_parallel};

pub use self::data::DataFiles;
pub use self::heirs::may_gain_field;
pub use self::results::{
    Alternatives, Delimiters, Lost, MARKUP, MissingTemplate, NamedValue, PassedKey, RenderCall,
    Required, SAFE_TEXT, Setup, Trace, ValueHazard,
};
pub use self::retrace::retrace;
use self::sources::{Sources, Store};
use self::tracer::Tracer;
pub use self::uses::is_only_formatted;
use self::value::Value;
use crate::readers::code_of;

/// What is traced.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Project {
    pub root: PathBuf,
    /// Absolute globs. A folder stands for all that is below it.
    pub excluded: Vec<String>,
    pub renderers: Vec<Renderer>,
}

/// A function that the user declares to render templates, so that its body is not followed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Renderer {
    pub file: PathBuf,
    /// With its class, as in `Prompts.load`.
    pub name: String,
    /// An absolute path, in which `{name}` stands for the argument of that parameter.
    pub template: String,
    /// The parameter that carries the values.
    pub values: Option<String>,
    pub syntax: String,
}

/// No call leads from one language into another, so each is traced by itself.
pub fn trace(snapshot: &Snapshot, project: &Project) -> Trace {
    let languages = sources::languages_in(snapshot, &project.root);
    let parts = in_parallel(&languages, |it| rounds::trace_language(snapshot, project, *it));
    let mut whole = Trace::default();
    for part in parts {
        whole.calls.extend(part.calls);
        whole.missing.extend(part.missing);
        whole.lost.extend(part.lost);
        whole.faults.extend(part.faults);
        whole.skipped.extend(part.skipped);
        whole.data_files.unreadable.extend(part.data_files.unreadable);
        whole.data_files.interpolated.extend(part.data_files.interpolated);
        whole.routes.extend(part.routes);
    }
    whole.calls.sort_by(|a, b| a.site().path().cmp(b.site().path()));
    // Only a string is the template of one language alone.
    let has_skipped = !whole.skipped.is_empty();
    for call in whole.calls.iter_mut().filter(|it| has_skipped && it.text.is_none()) {
        Arc::make_mut(call).may_have_unseen_calls = true;
    }
    whole
}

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
    for body in code.detached.iter().filter_map(|(_, it)| it.value.as_ref()).chain([&code.body]) {
        body.walk(&mut |it| found = found.or(it.as_function().filter(|it| it.name == name)));
    }
    let names = found?.parameters.iter().filter_map(|it| it.target.last_name());
    Some(names.map(ToString::to_string).collect())
}
