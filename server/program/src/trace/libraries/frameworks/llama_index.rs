//! LlamaIndex.

use super::Part;
use crate::code::{Language, Place};
use crate::trace::calls::Call;
use crate::trace::events::Event;
use crate::trace::heap::{Keys, Slot};
use crate::trace::libraries::Library;
use crate::trace::report::Engine;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

pub(in crate::trace::libraries) static LIBRARY: Library = Library {
    languages: &[Language::Python],
    markers: &["llama_index"],
    sign: Some(|text| text.contains("PromptTemplate")),
    modules: &[
        "llama_index.PromptTemplate",
        "llama_index.core.ChatPromptTemplate",
        "llama_index.core.PromptTemplate",
        "llama_index.core.prompts.ChatPromptTemplate",
        "llama_index.core.prompts.PromptTemplate",
        "llama_index.core.prompts.RichPromptTemplate",
        "llama_index.core.prompts.base.ChatPromptTemplate",
        "llama_index.core.prompts.base.PromptTemplate",
        "llama_index.prompts.PromptTemplate",
    ],
    exports: &["ChatPromptTemplate", "PromptTemplate", "RichPromptTemplate"],
    function,
    method,
    is_handed_over,
    takes_prompts: true,
    engine,
    ..Library::EMPTY
};

/// The keywords of a constructor that are no values of the template.
const OPTIONS: &[&str] = &[
    "function_mappings",
    "message_templates",
    "metadata",
    "output_parser",
    "prompt_type",
    "template",
    "template_str",
    "template_var_mappings",
];

fn function<'a>(tracer: &mut Tracer<'_, 'a>, path: &str, call: &Call<'a>) -> Value<'a> {
    let (kind, first) = match path {
        _ if path.contains("ChatPromptTemplate") => ("chat", "message_templates"),
        _ if path.contains("RichPromptTemplate") => ("rich", "template_str"),
        _ => ("string", "template"),
    };
    let (mut fields, mut bound) = (tracer.arguments_by_name(call, &[first]), call.named.clone());
    bound.known.retain(|name, _| !OPTIONS.contains(&&**name));
    let text = fields.known.get(first).map_or(Value::UNKNOWN, |it| it.value.clone());
    fields.set("text".into(), Slot::new(text));
    fields.set("kwargs".into(), Slot::new(Value::Map(tracer.new_map(bound))));
    let prompt = tracer.new_handle(&LIBRARY, kind, call.at, fields);
    render(tracer, prompt, None, call.at);
    Value::Handle(prompt)
}

fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    prompt: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    match name {
        "partial_format" => return tracer.with_bound(prompt, "kwargs", call.named.clone()),
        "format" | "format_messages" => render(tracer, prompt, Some(call.named.clone()), call.at),
        _ => {}
    }
    Value::UNKNOWN
}

/// A model takes the values as keywords, and a query engine has values of its own for each of its templates.
fn is_handed_over<'a>(
    tracer: &mut Tracer<'_, 'a>,
    prompt: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) {
    let names: &[&str] = match name {
        "apredict"
        | "astream"
        | "astructured_predict"
        | "predict"
        | "stream"
        | "structured_predict" => {
            return render(tracer, prompt, Some(call.named.clone()), call.at);
        }
        "simple_template" => &["query_str"],
        "summary_template" | "text_qa_template" => &["context_str", "query_str"],
        "refine_template" => &["context_msg", "existing_answer", "query_str"],
        _ => return,
    };
    let known = names.iter().map(|it| ((*it).into(), Slot::new(Value::UNKNOWN))).collect();
    // A synthesizer that is called directly passes its keywords on.
    let is_called = |it: &&str| call.at.code.mentions(it);
    let is_open =
        ["aget_response", "asynthesize", "get_response", "synthesize"].iter().any(is_called);
    render(
        tracer,
        prompt,
        Some(Keys { known, gaps: Vec::from_iter(is_open.then_some(None)), ..Keys::default() }),
        call.at,
    );
}

fn render<'a>(
    tracer: &mut Tracer<'_, 'a>,
    prompt: Handle<'a>,
    given: Option<Keys<'a>>,
    at: Place<'a>,
) {
    if tracer.now.is_muted {
        return;
    }
    let values = given.map(|given| values_of(tracer, prompt, given));
    let is_old = ["llama-index-core", "llama-index"]
        .iter()
        .any(|it| tracer.versions_of(it, prompt.at).are_before([0, 11, 1]));
    let syntax = match prompt.kind {
        "rich" => "jinja",
        _ if is_old => "python-format",
        _ => "llama-index",
    };
    let text = tracer.field(prompt, "text");
    let messages = if prompt.kind == "chat" { tracer.turns(&text).0 } else { Vec::new() };
    let mut parts =
        Vec::from_iter((prompt.kind != "chat").then_some(Part { text, syntax, role: None }));
    for message in messages {
        let message = tracer.force(&message);
        let (role, text) = match tracer.as_message(&message) {
            Some((role, text, _)) => (role, text),
            None => (
                tracer.index(&message, &Value::Integer(0)),
                tracer.index(&message, &Value::Integer(1)),
            ),
        };
        parts.push(Part { text, syntax, role: Some(role) });
    }
    parts.into_iter().for_each(|part| _ = tracer.render_part(prompt, part, values.as_ref(), at));
}

/// The values of a call with those that the prompt binds, computes and renames.
fn values_of<'a>(tracer: &mut Tracer<'_, 'a>, prompt: Handle<'a>, mut given: Keys<'a>) -> Keys<'a> {
    let [mut values, functions, renamed] = ["kwargs", "function_mappings", "template_var_mappings"]
        .map(|name| {
            let table = tracer.field(prompt, name);
            tracer.keys_of(&table)
        });
    given.known.shift_remove("llm");
    values.update(given, true);
    // A function is given every value, so none is unused.
    if !functions.known.is_empty() {
        values.known.values_mut().for_each(|slot| slot.at = None);
    }
    values.known.extend(functions.known.into_keys().map(|name| (name, Slot::new(Value::UNKNOWN))));
    functions.gaps.iter().chain(&renamed.gaps).for_each(|origin| values.add_gap(*origin));
    for (passed, own) in renamed.known {
        match (tracer.exact(&own.value), values.known.shift_remove(&passed)) {
            (Some(own), Some(slot)) => values.set(own.into(), Slot { at: None, ..slot }),
            (None, _) => values.add_gap(None),
            (_, None) => {}
        }
    }
    values
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let mut engine = tracer.engine_of_part(event);
    if engine.setup.syntax == "jinja" {
        engine.setup.switches.extend(["trim-blocks", "lstrip-blocks"]);
        // The library that it builds on adds filters, and the tag `chat`.
        engine.setup.has_unknown_helpers = true;
    }
    engine
}
