//! mustache.js, and chevron for Python.

use super::Library;
use super::registry::PARTIALS;
use crate::code::Language;
use crate::trace::calls::Call;
use crate::trace::events::{Event, Render};
use crate::trace::report::Engine;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

pub(super) static JAVASCRIPT: Library = Library {
    languages: &[Language::TypeScript],
    markers: &["mustache", "Mustache"],
    modules: &["mustache"],
    hot_names: &["Mustache", "mustache"],
    registers: &["escape", "tags"],
    import: |tracer, specifier| {
        JAVASCRIPT.has(specifier).then(|| Value::Handle(tracer.shared_engine(&JAVASCRIPT, &[])))
    },
    method: |tracer, module, name, call| match name {
        "render" => render_in_javascript(tracer, module, call),
        _ => Value::UNKNOWN,
    },
    engine: engine_in_javascript,
    ..Library::EMPTY
};

pub(super) static CHEVRON: Library = Library {
    languages: &[Language::Python],
    markers: &["chevron"],
    modules: &["chevron"],
    exports: &["render"],
    function: |tracer, path, call| {
        if path.ends_with(".render") { render_in_python(tracer, call) } else { Value::UNKNOWN }
    },
    engine: engine_in_python,
    ..Library::EMPTY
};

fn render_in_javascript<'a>(
    tracer: &mut Tracer<'_, 'a>,
    module: Handle<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let handle = tracer.new_engine(&JAVASCRIPT, call.at, &[PARTIALS]);
    tracer.set_field(handle, "environment", Value::Handle(module));
    tracer.set_field(handle, "config", call.get(3));
    tracer.register_all(handle, PARTIALS, &call.get(2));
    tracer.render(Render {
        handle,
        source: call.get(0),
        name: None,
        data: call.get(1),
        keywords: None,
        at: call.at,
    })
}

fn engine_in_javascript<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let (module, config) = (tracer.engine_of(event.handle), tracer.field(event.handle, "config"));
    let mut engine = Engine::new("mustache", event.handle.at.location());
    let options = tracer.keys_of(&config);
    let mut is_set = |name: &str| {
        options.known.contains_key(name) || !matches!(tracer.field(module, name), Value::Null)
    };
    engine
        .setup
        .switches
        .extend((!is_set("escape") && options.gaps.is_empty()).then_some("escape"));
    engine.setup.escape_remedy = "use three braces, or set `Mustache.escape = (text) => text`";
    if is_set("tags") || matches!(config, Value::List(_)) {
        engine.unsupported = Some("the program gives it delimiters of its own");
    }
    (engine.setup.partials, engine.setup.partial_texts, engine.setup.has_unknown_partials) =
        tracer.partials_of(event.handle);
    engine
}

fn render_in_python<'a>(tracer: &mut Tracer<'_, 'a>, call: &Call<'a>) -> Value<'a> {
    let handle = tracer.new_handle(&CHEVRON, "call", call.at, call.named.clone());
    let (source, data) = (
        call.find(0, "template").unwrap_or(Value::UNKNOWN),
        call.find(1, "data").unwrap_or(Value::Null),
    );
    tracer.render(Render { handle, source, name: None, data, keywords: None, at: call.at })
}

fn engine_in_python<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let mut engine = Engine::new("mustache", event.handle.at.location());
    engine.setup.switches.extend(["chevron", "escape"]);
    engine.setup.escape_remedy = "use three braces";
    // It looks for partials in the folder in which it runs.
    engine.setup.has_unknown_partials = true;
    if ["def_ldel", "def_rdel", "keep", "scopes"]
        .iter()
        .any(|it| !matches!(tracer.field(event.handle, it), Value::Null))
    {
        engine.unsupported = Some("the program gives it delimiters or scopes of its own");
    }
    engine
}
