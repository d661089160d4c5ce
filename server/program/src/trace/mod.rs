//! Finds the calls that render templates, and what they pass, by evaluating the program in the abstract.
//!
//! The search starts at the files that mention a template library. Each function there that touches
//! the library is evaluated with unknown arguments. If what it renders depends on those arguments,
//! or if it hands an engine or a template on, its name becomes a *lead*: the files that mention the
//! name join the search, and calls of it are followed. That repeats until no lead is new.
//!
//! Evaluation is lazy. Only what touches an engine or a lead runs at once. Everything else becomes
//! a *thunk*, which is worked out if a render call turns out to need it.

mod additions;
mod assignments;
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
mod exposure;
mod expressions;
mod factories;
mod files;
mod globals;
mod guesses;
mod heap;
mod heirs;
mod hot;
mod instances;
mod invocation;
mod journal;
mod late_keys;
mod leads;
mod libraries;
mod literals;
mod members;
mod modules;
mod naming;
mod passes;
mod put_off;
mod queries;
mod report;
mod results;
mod retrace;
mod rounds;
mod shared_maps;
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

use db::{Snapshot, in_parallel};

pub use self::additions::{Addition, additions_of};
pub use self::data::DataFiles;
pub use self::heirs::may_gain_field;
pub use self::queries::{constant, parameters_of};
pub use self::results::{
    Alternatives, Carrier, Delimiters, Exposure, Lost, MARKUP, MissingTemplate, NamedValue,
    PassedKey, RenderCall, Required, SAFE_TEXT, Setup, Trace, ValueHazard,
};
pub use self::retrace::retrace;
pub use self::uses::is_only_formatted;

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
        whole.registered.extend(part.registered);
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
