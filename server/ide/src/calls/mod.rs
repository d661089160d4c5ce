//! What an editor offers at a render call, in a file that is another server's.

mod completion;
mod findings;
mod hover;
mod navigation;

use std::path::Path;
use std::sync::Arc;

use base::source::{Location, Span};
use base::types::{Record, Type};
use db::Snapshot;
use program::trace::RenderCall;
use project::binding::{Binding, with_names};
use project::claims::{bindings_of, templates_of_source, traced};
use template::checker::Absent;

pub use self::completion::complete_at_call;
pub use self::findings::{forgotten_values, marks_at_calls};
pub(crate) use self::hover::hover;
pub(crate) use self::navigation::{definitions, readers_of_key};

/// A render call, and the binding of its template that stands for it.
struct Call {
    traced: Arc<RenderCall>,
    binding: Arc<Binding>,
}

impl Call {
    /// The calls of checked templates that are written in `file`. One call may render several.
    fn all_in(
        snapshot: &Snapshot,
        file: &Path,
        is_wanted: impl Fn(&RenderCall) -> bool,
    ) -> Vec<Call> {
        let trace = program::has_reader(file).then(|| traced::traced_around(snapshot, file));
        let Some(trace) = trace.flatten() else { return Vec::new() };
        let templates = templates_of_source(snapshot, file);
        let calls = templates.iter().filter_map(|it| trace.calls.get(it)).flatten();
        let bind = |traced: &Arc<RenderCall>| {
            let bindings = bindings_of(snapshot, &traced.template);
            let is_own =
                |it: &&Arc<Binding>| it.calls.as_ref().is_some_and(|it| it.setup == traced.setup);
            let binding = bindings.iter().find(is_own).or(bindings.first())?;
            Some(Call { traced: Arc::clone(traced), binding: Arc::clone(binding) })
        };
        calls.filter(|it| it.site().path() == file && is_wanted(it)).filter_map(bind).collect()
    }

    /// The innermost call around `offset`, once for each template that it may render.
    fn at(snapshot: &Snapshot, file: &Path, offset: usize) -> Vec<Call> {
        let mut calls = Call::all_in(snapshot, file, |it| it.site().span.contains(offset));
        let shortest = calls.iter().map(|it| it.site().span.len()).min();
        calls.retain(|it| Some(it.site().span.len()) == shortest);
        calls.sort_by_key(|it| !it.traced.is_certain);
        calls
    }

    fn site(&self) -> &Location {
        self.traced.site()
    }

    /// Each place that reads a name which the call is not seen to pass.
    fn lacks(&self, snapshot: &Snapshot) -> Vec<Absent> {
        let passed = self.traced.context.as_record().map(|it| Record { rest: None, ..it.clone() });
        let mut context = passed.map_or_else(|| Type::record([]), Type::from);
        if let Some(calls) = &self.binding.calls {
            context = with_names(&context, &calls.added);
        }
        let Ok(template) = self.binding.parse(snapshot) else { return Vec::new() };
        let mut lacks = self.binding.check_in_context(snapshot, &template, context).absences;
        lacks.retain(|it| it.owner.is_root());
        lacks
    }
}

fn is_at(place: &Location, file: &Path, offset: usize) -> bool {
    place.path() == file && place.span.covers(Span::empty(offset))
}
