//! Google's Agent Development Kit, which fills an agent's instructions from the state of its session.

mod state;

use super::{Part, VERBATIM};
use crate::code::Language;
use crate::trace::calls::Call;
use crate::trace::events::Event;
use crate::trace::heap::Keys;
use crate::trace::libraries::Library;
use crate::trace::report::Engine;
use crate::trace::tracer::Tracer;
use crate::trace::value::Value;

pub(in crate::trace::libraries) static LIBRARY: Library = Library {
    languages: &[Language::Python],
    markers: &["google.adk"],
    sign: Some(|text| text.contains("instruction")),
    modules: &[
        "google.adk.Agent",
        "google.adk.agents.Agent",
        "google.adk.agents.LlmAgent",
        "google.adk.agents.llm_agent",
    ],
    exports: &["Agent", "LlmAgent"],
    function,
    takes_prompts: true,
    engine,
    ..Library::EMPTY
};

fn function<'a>(tracer: &mut Tracer<'_, 'a>, _: &str, call: &Call<'a>) -> Value<'a> {
    let agent = tracer.new_handle(&LIBRARY, "agent", call.at, Keys::default());
    for name in ["instruction", "global_instruction", "static_instruction"] {
        let Some(given) = call.named.known.get(name).filter(|_| !tracer.now.is_muted) else {
            continue;
        };
        let (text, syntax) = match tracer.force(&given.value) {
            // What a function gives is sent as it stands.
            function @ Value::Function(_) => {
                (tracer.call(&function, &Call::unknown(call.at, None)), VERBATIM)
            }
            text if name == "static_instruction" => (text, VERBATIM),
            text => (text, "google-adk"),
        };
        if syntax != VERBATIM || matches!(tracer.force(&text), Value::Text(_)) {
            tracer.render_part(
                agent,
                Part { text, syntax, role: None },
                Some(&Keys::default()),
                call.at,
            );
        }
    }
    Value::UNKNOWN
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let mut engine = tracer.engine_of_part(event);
    let is_old = tracer.versions_of("google-adk", event.handle.at).are_before([2, 0, 1]);
    engine.setup.switches.extend(is_old.then_some("fills-escaped"));
    let state = tracer.singletons.get("state").copied().unwrap_or_else(|| {
        let names = state::names(tracer);
        tracer.new_handle(&LIBRARY, "state", event.handle.at, names)
    });
    tracer.singletons.insert("state", state);
    engine.globals = tracer.keys(state.fields);
    engine
}
