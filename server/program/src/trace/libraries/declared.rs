//! The engine behind a function that the config declares as a renderer. Only its syntax is known.

use super::super::events::Event;
use super::super::heap::Keys;
use super::super::report::Engine;
use super::super::tracer::Tracer;
use super::super::value::{Handle, Value};
use super::Library;
use crate::code::{Language, Name, Place};

const LIBRARY: Library = Library {
    language: Language::Python,
    markers: &[],
    modules: &[],
    exports: &[],
    registers: &[],
    import: |_, _| None,
    function: |_, _, _| Value::UNKNOWN,
    method: |_, _, _, _| Value::UNKNOWN,
    engine: describe,
};

pub(in super::super) fn engine<'a>(
    tracer: &mut Tracer<'_, 'a>,
    at: Place<'a>,
    syntax: Name,
) -> Handle<'a> {
    let engine = tracer.new_handle(&LIBRARY, "engine", at, Keys::default());
    tracer.set_field(engine, "syntax", Value::text(&syntax));
    engine
}

fn describe<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let syntax = tracer.field(event.handle, "syntax");
    let mut engine =
        Engine::new(&tracer.exact(&syntax).unwrap_or_default(), event.handle.at.location());
    (engine.setup.has_unknown_helpers, engine.setup.has_unknown_partials) = (true, true);
    engine
}
