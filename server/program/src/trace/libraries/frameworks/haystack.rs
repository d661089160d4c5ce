//! Haystack's prompt builders, alone and in a pipeline.

use super::{Part, VERBATIM};
use crate::code::{Language, Place};
use crate::trace::Required;
use crate::trace::calls::Call;
use crate::trace::events::Event;
use crate::trace::heap::{Keys, Slot};
use crate::trace::libraries::Library;
use crate::trace::report::Engine;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Object, Value};

pub(in crate::trace::libraries) static LIBRARY: Library = Library {
    languages: &[Language::Python],
    markers: &["ChatPromptBuilder", "PromptBuilder"],
    sign: Some(|text| text.contains("haystack")),
    modules: &["haystack.AsyncPipeline", "haystack.Pipeline", "haystack.components.builders"],
    exports: &["AsyncPipeline", "ChatPromptBuilder", "Pipeline", "PromptBuilder"],
    function,
    method,
    takes_prompts: true,
    engine,
    ..Library::EMPTY
};

const COMPONENTS: &str = "components";
/// Its keys are the receivers of connections, as in `builder.documents`.
const SOCKETS: &str = "sockets";

fn function<'a>(tracer: &mut Tracer<'_, 'a>, path: &str, call: &Call<'a>) -> Value<'a> {
    match path.rsplit('.').next().unwrap_or_default() {
        "AsyncPipeline" | "Pipeline" => {
            Value::Handle(tracer.new_engine(&LIBRARY, call.at, &[COMPONENTS, SOCKETS]))
        }
        "ChatPromptBuilder" | "PromptBuilder" => {
            let fields = tracer.arguments_by_name(call, &["template", "required_variables"]);
            let builder = tracer.new_handle(&LIBRARY, "builder", call.at, fields);
            render(tracer, builder, None, call.at);
            Value::Handle(builder)
        }
        _ => Value::UNKNOWN,
    }
}

fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    handle: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let argument = |index, name| call.find(index, name).unwrap_or(Value::UNKNOWN);
    match (handle.kind, name) {
        ("builder", "run") if call.positional.is_empty() => {
            render(tracer, handle, Some(call.named.clone()), call.at)
        }
        ("engine", "add_component") => {
            tracer.register(handle, COMPONENTS, &argument(0, "name"), argument(1, "instance"))
        }
        ("engine", "connect") => {
            tracer.register(handle, SOCKETS, &argument(1, "receiver"), Value::Null);
            return Value::Handle(handle);
        }
        ("engine", "run" | "run_async") => {
            run_pipeline(tracer, handle, &argument(0, "data"), call.at)
        }
        _ => {}
    }
    Value::UNKNOWN
}

fn run_pipeline<'a>(
    tracer: &mut Tracer<'_, 'a>,
    pipeline: Handle<'a>,
    data: &Value<'a>,
    at: Place<'a>,
) {
    let [components, sockets] = [COMPONENTS, SOCKETS].map(|name| {
        let table = tracer.table(pipeline, name);
        tracer.keys(table)
    });
    for (name, component) in &components.known {
        let Value::Handle(builder @ Object { kind: "builder", .. }) =
            tracer.force(&component.value)
        else {
            continue;
        };
        let data = tracer.keys_of(data);
        // Inputs that are not sorted by component go to each that takes them.
        let is_flat = !data.known.keys().any(|it| components.known.contains_key(it));
        let mut values = match data.known.get(name) {
            Some(own) => tracer.keys_of(&own.value),
            None if is_flat => data.clone(),
            None => Keys { known: Default::default(), ..data },
        };
        values.known.values_mut().filter(|_| is_flat).for_each(|slot| slot.at = None);
        for socket in sockets.known.keys() {
            match socket.split_once('.') {
                Some((owner, variable)) if owner == name => {
                    values.set(variable.into(), Slot::new(Value::UNKNOWN))
                }
                // The pipeline then finds the variable by its type.
                None if socket == name => values.add_gap(None),
                _ => {}
            }
        }
        sockets.gaps.iter().for_each(|_| values.add_gap(None));
        render(tracer, builder, Some(values), at);
    }
}

fn render<'a>(
    tracer: &mut Tracer<'_, 'a>,
    builder: Handle<'a>,
    mut values: Option<Keys<'a>>,
    at: Place<'a>,
) {
    let mut take = |name: &str| values.as_mut()?.known.shift_remove(name).map(|it| it.value);
    let (template, more) = (take("template"), take("template_variables"));
    if let (Some(values), Some(more)) = (&mut values, more) {
        values.update(tracer.keys_of(&more), true);
    }
    let template = template.unwrap_or_else(|| tracer.field(builder, "template"));
    if !matches!(tracer.force(&template), Value::List(_)) {
        tracer.render_part(
            builder,
            Part { text: template, syntax: "jinja", role: None },
            values.as_ref(),
            at,
        );
        return;
    }
    for message in tracer.turns(&template).0 {
        let message = tracer.force(&message);
        let Some((role, text, _)) = tracer.as_message(&message) else { continue };
        let is_rendered = tracer.exact(&role).is_some_and(|it| it != "assistant");
        if let (false, Some(values)) = (is_rendered, &values) {
            tracer.report_unfilled(
                &text,
                values,
                "Haystack renders only system and user messages",
                at,
            );
        }
        let part =
            Part { text, syntax: if is_rendered { "jinja" } else { VERBATIM }, role: Some(role) };
        tracer.render_part(builder, part, values.as_ref(), at);
    }
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let (mut engine, builder) = (tracer.engine_of_part(event), tracer.engine_of(event.handle));
    let is_stated = tracer.slot(builder.fields, "required_variables").is_some();
    engine.setup.required = match tracer.field(builder, "required_variables") {
        _ if !is_stated && tracer.versions_of("haystack-ai", builder.at).are_from([3, 0, 0]) => {
            Required::All
        }
        all @ Value::Text(_) if tracer.exact(&all).as_deref() == Some("*") => Required::All,
        names => Required::Listed(
            tracer.turns(&names).0.iter().filter_map(|it| Some(tracer.exact(it)?.into())).collect(),
        ),
    };
    // It adds the tags `now` and `message`, and a filter.
    engine.setup.has_unknown_helpers = true;
    engine
}
