//! The ready-made chains that add some keys to their input, and hand it to a prompt or a chain.

use super::{LIBRARY, chains, snake_case};
use crate::trace::calls::Call;
use crate::trace::heap::{Keys, Slot};
use crate::trace::tracer::Tracer;
use crate::trace::value::Value;

const OF_AGENTS: &[&str] = &["agent_scratchpad", "intermediate_steps", "tool_names", "tools"];

/// The parameters of a wrapper up to the one that it wraps, and the keys that it adds.
fn signature(name: &str) -> Option<(&'static [&'static str], &'static [&'static str])> {
    Some(match name {
        "_agent_executor" => (&["agent"], &[]),
        "_runnable_with_message_history" => (&["runnable"], &[]),
        "create_history_aware_retriever" => (&["llm", "retriever", "prompt"], &[]),
        "create_retrieval_chain" => {
            (&["retriever", "combine_docs_chain"], &["chat_history", "context"])
        }
        "create_stuff_documents_chain" => (&["llm", "prompt"], &[]),
        _ if name.starts_with("create_") && name.ends_with("_agent") && name != "create_agent" => {
            (&["llm", "tools", "prompt"], OF_AGENTS)
        }
        _ => return None,
    })
}

pub(super) fn make<'a>(
    tracer: &mut Tracer<'_, 'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let (parameters, added) = signature(&snake_case(name))?;
    let given = tracer.arguments_by_name(call, parameters);
    let get = |name: &str| {
        given.known.iter().find(|(own, _)| snake_case(own) == name).map(|(_, it)| it.value.clone())
    };
    let inner = get(parameters.last()?)?;
    let mut keys = Keys {
        known: added.iter().map(|it| ((*it).into(), Slot::new(Value::UNKNOWN))).collect(),
        gaps: given.gaps.clone(),
        ..Keys::default()
    };
    match get("history_messages_key").map(|it| tracer.exact(&it)) {
        Some(Some(name)) => keys.set(name.into(), Slot::new(Value::UNKNOWN)),
        Some(None) => keys.add_gap(None),
        None => {}
    }
    // A memory adds variables of its own.
    get("memory").into_iter().for_each(|_| keys.add_gap(None));
    // A retriever may be a chain with a prompt too.
    if let (Some(retriever), Some(context)) = (get("retriever"), keys.known.get_mut("context")) {
        context.value = retriever;
    }
    let steps = Value::Map(tracer.new_map(keys));
    let adding = tracer.object_of(&LIBRARY, chains::ASSIGN, call.at, [("steps", steps)]);
    Some(chains::sequence(tracer, vec![adding, inner, Value::UNKNOWN], call.at))
}
