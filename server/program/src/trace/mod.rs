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
mod entries;
mod events;
mod expressions;
mod files;
mod guesses;
mod heap;
mod heirs;
mod instances;
mod invocation;
mod leads;
mod libraries;
mod members;
mod modules;
mod report;
mod results;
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
use std::sync::Arc;

use base::limits::{MAX_SEARCH_ROUNDS, MAX_STEPS_PER_SEARCH};
use base::source::{Source, TemplateId};
use db::Snapshot;
use typed_arena::Arena;

pub use self::data::DataFiles;
pub use self::heirs::may_gain_field;
use self::leads::Leads;
pub use self::results::{
    Delimiters, Lost, MARKUP, MissingTemplate, NamedValue, PassedKey, RenderCall, Required,
    SAFE_TEXT, Setup, Trace, ValueHazard,
};
use self::sources::Sources;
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

pub fn trace(snapshot: &Snapshot, project: &Project) -> Trace {
    let arena = Arena::new();
    let mut sources = Sources::new(snapshot, project, &arena);
    let mut leads = Leads::start(&mut sources);
    let mut work = 0;
    for round in 1.. {
        let may_go_on = round < MAX_SEARCH_ROUNDS && work < MAX_STEPS_PER_SEARCH;
        leads.latest = leads.latest.take().filter(|_| may_go_on);
        // A new lead changes what runs at once, so each round starts afresh.
        let mut tracer = Tracer::new(&mut sources, &leads);
        tracer.run_entries();
        let is_settled = |tracer: &Tracer<'_, '_>| {
            leads.latest.is_none() && (tracer.new_leads.is_empty() || !may_go_on)
        };
        // The second pass sees what the first has stored in globals and has constructed.
        if is_settled(&tracer) {
            tracer.run_entries_again();
        }
        if is_settled(&tracer) {
            let rendered = tracer.rendered_strings();
            tracer.lose_templates_filled_in_place();
            let mut trace =
                Trace { data_files: std::mem::take(&mut tracer.data_files), ..tracer.report() };
            trace.faults.extend(unrendered::find_unrendered(&mut sources, &rendered));
            return trace;
        }
        work += tracer.work;
        let new_leads = std::mem::take(&mut tracer.new_leads);
        leads.follow(new_leads, &mut sources);
    }
    unreachable!("the last round returns")
}

/// The text of the constant that `template` names in a source file.
pub fn constant(
    snapshot: &Snapshot,
    project: &Project,
    template: &TemplateId,
) -> Option<Arc<Source>> {
    let (arena, leads) = (Arena::new(), Leads::default());
    let mut sources = Sources::new(snapshot, project, &arena);
    let (code, mut names) = (sources.code(&template.file)?, template.key.as_ref()?.split('.'));
    let mut tracer = Tracer::new(&mut sources, &leads);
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
