//! Python's `str.format` and `format_map`, where they are called with named values.

use super::Library;
use crate::code::{Expr, Item, Kind, Language};
use crate::trace::calls::Call;
use crate::trace::events::{Event, Render};
use crate::trace::heap::Keys;
use crate::trace::report::Engine;
use crate::trace::tracer::Tracer;
use crate::trace::value::Value;

pub(super) const LIBRARY: Library = Library {
    language: Language::Python,
    markers: &[".format(", ".format_map("],
    modules: &[],
    exports: &[],
    hot_names: &["format", "format_map"],
    registers: &[],
    import: |_, _| None,
    function: |_, _, _| Value::UNKNOWN,
    method: |_, _, _, _| Value::UNKNOWN,
    engine,
};

/// Whether a call is written as one that fills named placeholders.
pub(in crate::trace) fn is_formatting(callee: &Expr, arguments: &[Item]) -> bool {
    let is_named = |it: &Item| matches!(it, Item::Keyed(..) | Item::SpreadKeys(_));
    match &callee.kind {
        Kind::Member(_, name) if name == "format" => {
            !arguments.is_empty() && arguments.iter().all(is_named)
        }
        Kind::Member(_, name) => name == "format_map",
        _ => false,
    }
}

/// Records such a call, unless `text` turns out to be an object with a method of its own.
pub(in crate::trace) fn record_formatting<'a>(
    tracer: &mut Tracer<'_, 'a>,
    text: &Value<'a>,
    call: &Call<'a>,
) {
    tracer.resolving(|tracer| {
        let may_be_text = |it: &Value<'a>| {
            matches!(it, Value::Text(_) | Value::Content(_)) || it.origin().is_some()
        };
        if tracer.force(text).alternatives().iter().any(may_be_text) {
            let handle = tracer.new_handle(&LIBRARY, "engine", call.at, Keys::default());
            let (source, data, keywords) = (text.clone(), call.get(0), Some(call.named.clone()));
            tracer.render(Render { handle, source, name: None, data, keywords, at: call.at });
        }
    });
}

fn engine<'a>(_: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let mut engine = Engine::new("plain", event.handle.at.location());
    (engine.setup.switches, engine.setup.choices) = (vec!["strict"], vec![("delimiters", "{ }")]);
    // It prints a value of any type, and no one calls that a fault.
    Engine { ignores_types: true, ..engine }
}
