//! Follows the input of a chain through its steps, to the prompts among them.

use std::rc::Rc;

use super::LIBRARY;
use super::prompts::{Use, is_prompt, render};
use crate::code::{Language, Place};
use crate::trace::calls::Call;
use crate::trace::heap::{Keys, MapId, Slot};
use crate::trace::thunks::Recipe;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

const SEQUENCE: &str = "sequence";
/// It adds the results of its steps to its input.
pub(super) const ASSIGN: &str = "assign";
/// The old `LLMChain`, which also takes its input as keywords.
const OLD_CHAIN: &str = "old chain";

pub(super) fn make<'a>(
    tracer: &mut Tracer<'_, 'a>,
    class: &str,
    factory: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    // A constructor of JavaScript takes one object of options, and not the steps themselves.
    if class.starts_with("Runnable")
        && factory.is_empty()
        && call.at.code.language == Language::TypeScript
    {
        let options = tracer.keys_of(&call.get(0));
        let option = |name| options.known.get(name).map(|it| it.value.clone());
        let middle = option("middle")
            .map(|it| tracer.object_of(&LIBRARY, SEQUENCE, call.at, [("steps", it)]));
        let steps = [option("func"), option("steps"), option("first"), middle, option("last")]
            .into_iter()
            .flatten()
            .collect();
        let is_known = [
            "RunnableLambda",
            "RunnableMap",
            "RunnableParallel",
            "RunnablePassthrough",
            "RunnableSequence",
        ]
        .contains(&class);
        let steps = if class == "RunnablePassthrough" { Vec::new() } else { steps };
        return is_known.then(|| sequence(tracer, steps, call.at));
    }
    Some(match (class, factory) {
        ("RunnablePassthrough", "assign") => assign(tracer, call),
        ("RunnablePassthrough", _) => sequence(tracer, Vec::new(), call.at),
        ("RunnableSequence", "from") => {
            tracer.object_of(&LIBRARY, SEQUENCE, call.at, [("steps", call.get(0))])
        }
        ("RunnableSequence" | "RunnableLambda", _) if call.named.known.is_empty() => {
            sequence(tracer, call.positional.clone(), call.at)
        }
        ("RunnableMap" | "RunnableParallel", _) => {
            let steps = Value::Map(steps_by_name(tracer, call));
            sequence(tracer, vec![steps], call.at)
        }
        ("LLMChain", "") => {
            let fields = tracer.arguments_by_name(call, &[]);
            Value::Handle(tracer.new_handle(&LIBRARY, OLD_CHAIN, call.at, fields))
        }
        _ => return None,
    })
}

pub(super) fn sequence<'a>(
    tracer: &mut Tracer<'_, 'a>,
    steps: Vec<Value<'a>>,
    at: Place<'a>,
) -> Value<'a> {
    let steps = tracer.new_list(steps, false);
    tracer.object_of(&LIBRARY, SEQUENCE, at, [("steps", steps)])
}

fn assign<'a>(tracer: &mut Tracer<'_, 'a>, call: &Call<'a>) -> Value<'a> {
    let steps = Value::Map(steps_by_name(tracer, call));
    tracer.object_of(&LIBRARY, ASSIGN, call.at, [("steps", steps)])
}

fn steps_by_name<'a>(tracer: &mut Tracer<'_, 'a>, call: &Call<'a>) -> MapId {
    let (mut steps, mut named) =
        (tracer.keys_of(&call.find(0, "steps__").unwrap_or(Value::Null)), call.named.clone());
    named.known.shift_remove("steps__");
    steps.update(named, true);
    tracer.new_map(steps)
}

pub(super) fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    handle: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let own = Value::Handle(handle);
    let input = match name {
        "pipe" => {
            return sequence(
                tracer,
                [own].into_iter().chain(call.positional.clone()).collect(),
                call.at,
            );
        }
        "assign" => {
            let step = assign(tracer, call);
            return sequence(tracer, vec![own, step], call.at);
        }
        "bind" | "with_config" | "with_fallbacks" | "with_listeners" | "with_retry"
        | "with_types" => return own,
        "ainvoke" | "astream" | "astream_events" | "invoke" | "stream" | "stream_events" => {
            call.find(0, "input").unwrap_or(Value::UNKNOWN)
        }
        "abatch" | "batch" => {
            let inputs = call.find(0, "inputs").unwrap_or(Value::UNKNOWN);
            Value::any_of(tracer.turns(&inputs).0)
        }
        "" | "apredict" | "arun" | "call" | "predict" | "run" if handle.kind == OLD_CHAIN => {
            let keywords = || Value::Map(tracer.new_map(call.named.clone()));
            call.positional.first().cloned().unwrap_or_else(keywords)
        }
        _ => return tracer.give_up(call),
    };
    // What a chain gives is of no further use to the trace, and following it would cost much.
    run(tracer, &own, input, call.at);
    Value::UNKNOWN
}

/// What one step makes of its input.
fn run<'a>(
    tracer: &mut Tracer<'_, 'a>,
    step: &Value<'a>,
    input: Value<'a>,
    at: Place<'a>,
) -> Value<'a> {
    let step = tracer.force(step);
    let output = tracer.deeper(|tracer| {
        tracer.for_alternatives(&step, |tracer, step| match step {
            &Value::Handle(prompt) if is_prompt(prompt) => {
                let values = Some(values_in(tracer, &input, at));
                render(tracer, prompt, &Use { values, is_invoked: true, at });
                Value::UNKNOWN
            }
            &Value::Handle(chain) => run_chain(tracer, chain, input.clone(), at),
            Value::Map(_) => {
                let outputs = run_each(tracer, step, &input, at);
                Value::Map(tracer.new_map(outputs))
            }
            Value::Function(_) => {
                let call = Call::new(at, vec![input.clone()]);
                let call = Value::Partial(Rc::new((step.clone(), call)));
                tracer.compute(at, Recipe::Call(call, Default::default()), false)
            }
            other => Value::Unknown(other.origin()),
        })
    });
    output.unwrap_or(Value::UNKNOWN)
}

fn run_chain<'a>(
    tracer: &mut Tracer<'_, 'a>,
    chain: Handle<'a>,
    input: Value<'a>,
    at: Place<'a>,
) -> Value<'a> {
    let steps = tracer.field(chain, "steps");
    match chain.kind {
        SEQUENCE => match tracer.turns(&steps) {
            (steps, false) => steps.iter().fold(input, |value, step| run(tracer, step, value, at)),
            (steps, true) => Value::any_of(Vec::from_iter(
                steps.iter().map(|it| run(tracer, it, Value::UNKNOWN, at)),
            ))
            .or(Value::UNKNOWN),
        },
        ASSIGN => {
            let mut keys = tracer.keys_of(&input);
            // The steps may read what the prompt does not.
            tracer.note_all_read(&keys);
            keys.update(run_each(tracer, &steps, &input, at), true);
            Value::Map(tracer.new_map(keys))
        }
        OLD_CHAIN => {
            // A memory adds variables of its own.
            let has_memory = !matches!(tracer.field(chain, "memory"), Value::Null);
            let prompt = tracer.field(chain, "prompt");
            run(tracer, &prompt, if has_memory { input.or(Value::UNKNOWN) } else { input }, at)
        }
        _ => Value::UNKNOWN,
    }
}

/// Runs the steps of a map side by side.
fn run_each<'a>(
    tracer: &mut Tracer<'_, 'a>,
    steps: &Value<'a>,
    input: &Value<'a>,
    at: Place<'a>,
) -> Keys<'a> {
    let mut outputs = tracer.keys_of(steps);
    for slot in outputs.known.values_mut() {
        if tracer.is_live(&slot.value) {
            run(tracer, &slot.value, input.clone(), at);
        }
        *slot = Slot { value: Value::UNKNOWN, ..slot.clone() };
    }
    outputs
}

/// Python gives a bare string to a prompt's only variable. JavaScript finds no variable in it.
fn values_in<'a>(tracer: &mut Tracer<'_, 'a>, input: &Value<'a>, at: Place<'a>) -> Keys<'a> {
    let is_text = matches!(tracer.force(input), Value::Text(_));
    let values = match at.code.language {
        Language::TypeScript if is_text => Keys::default(),
        _ => tracer.keys_of(input),
    };
    // The other steps of the chain may read what the prompt does not.
    if has_other_readers(at) {
        tracer.note_all_read(&values);
    }
    values
}

fn has_other_readers(call: Place<'_>) -> bool {
    ["RunnablePassthrough", "RunnableParallel", "RunnableMap", "RunnableLambda", "itemgetter"]
        .iter()
        .any(|it| call.code.mentions(it))
}
