//! LangChain, for Python and for JavaScript.

mod chains;
mod prompts;
mod wrappers;

use super::MADE;
use crate::code::{Language, Operator};
use crate::trace::Required;
use crate::trace::calls::Call;
use crate::trace::events::Event;
use crate::trace::libraries::Library;
use crate::trace::report::Engine;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

pub(in crate::trace::libraries) static LIBRARY: Library = Library {
    languages: &[Language::Python, Language::TypeScript],
    markers: &[
        "@langchain/core/prompts",
        "from langchain import",
        "langchain.prompts",
        "langchain/prompts",
        "langchain_classic.prompts",
        "langchain_core.prompts",
    ],
    modules: &[
        "@langchain/classic",
        "@langchain/core/prompts",
        "@langchain/core/runnables",
        "langchain.LLMChain",
        "langchain.PromptTemplate",
        "langchain.agents",
        "langchain.chains",
        "langchain.prompts",
        "langchain.schema.runnable",
        "langchain/agents",
        "langchain/chains",
        "langchain/prompts",
        "langchain_classic.agents",
        "langchain_classic.chains",
        "langchain_classic.prompts",
        "langchain_core.prompts",
        "langchain_core.runnables",
    ],
    exports: &["ChatPromptTemplate", "LLMChain", "MessagesPlaceholder", "PromptTemplate"],
    function,
    method,
    operator: |tracer, operator, [left, right]| {
        let (at, both) = (tracer.frame().body, vec![left.clone(), right.clone()]);
        Some(if operator == Operator::Union {
            chains::sequence(tracer, both, at)
        } else {
            prompts::sum(tracer, both, at)
        })
    },
    takes_prompts: true,
    engine,
    ..Library::EMPTY
};

fn function<'a>(tracer: &mut Tracer<'_, 'a>, path: &str, call: &Call<'a>) -> Value<'a> {
    let mut names = path.rsplit('.');
    let (last, before) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    let is_class = |name: &str| name.starts_with(char::is_uppercase);
    let (class, factory) =
        if is_class(before) { (before, snake_case(last)) } else { (last, String::new()) };
    chains::make(tracer, class, &factory, call)
        .or_else(|| prompts::make(tracer, class, &factory, call))
        .or_else(|| wrappers::make(tracer, last, call))
        .unwrap_or_else(|| tracer.give_up(call))
}

fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    handle: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let name = snake_case(name);
    prompts::method(tracer, handle, &name, call)
        .unwrap_or_else(|| chains::method(tracer, handle, &name, call))
}

/// JavaScript has Python's methods under names such as `fromTemplate`.
fn snake_case(name: &str) -> String {
    let letters = name
        .chars()
        .flat_map(|it| it.is_uppercase().then_some('_').into_iter().chain(it.to_lowercase()));
    letters.collect()
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let (mut engine, prompt) = (tracer.engine_of_part(event), tracer.engine_of(event.handle));
    let (setup, is_python) = (&mut engine.setup, prompt.at.code.language == Language::Python);
    let versions = tracer.versions_of("langchain-core", prompt.at);
    if versions.are_from([1, 0, 7])
        || versions.are_from([0, 3, 80]) && versions.are_before([1, 0, 0])
    {
        setup.switches.push("names-only");
    }
    if setup.syntax == "jinja"
        && event.handle.kind != MADE
        && tracer.is_on(event.handle, "is invoked")
    {
        setup.required = Required::All;
    }
    let is_validated = tracer.field(prompt, "validate_template");
    if tracer.truth(&is_validated) == Some(true)
        || !is_python && matches!(is_validated, Value::Null)
    {
        setup.allowed_names = prompts::declared_names(tracer, prompt);
    }
    if setup.syntax == "mustache" && is_python {
        setup.switches.extend(["langchain", "escape"]);
        setup.escape_remedy = "use three braces";
    }
    engine
}
