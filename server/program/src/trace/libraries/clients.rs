//! The calls by which programs give a text to a model.

use crate::code::{Expr, Kind};

/// Only the clients of models have functions of these names.
const OF_MODELS: &[&str] = &[
    "aask",
    "achat",
    "acompletion",
    "chat_completion",
    "generateContent",
    "generateContentStream",
    "generateObject",
    "generateText",
    "generate_content",
    "generate_content_async",
    "generate_content_stream",
    "streamObject",
    "streamText",
];
/// The parts of the makers' clients that have `create`, `parse` and `stream`.
const ENDPOINTS: &[&str] = &["ChatCompletion", "Completion", "completions", "messages", "responses"];
/// These send a text if the name of their object says that it is a model.
const METHODS: &[&str] = &[
    "acomplete",
    "agenerate",
    "ainvoke",
    "ask",
    "chat",
    "complete",
    "completion",
    "generate",
    "invoke",
    "predict",
    "stream",
];

pub(in crate::trace) fn is_call_of_a_model(callee: &Expr) -> bool {
    let Some(name) = callee.last_name().map(|it| &**it) else { return false };
    let owner = match &callee.kind {
        Kind::Member(owner, _) => owner.last_name().map_or("", |it| it),
        _ => "",
    };
    let is_model = ["llm", "model", "ollama"].iter().any(|it| owner.to_lowercase().contains(it));
    OF_MODELS.contains(&name)
        || matches!(name, "create" | "acreate" | "parse" | "stream") && ENDPOINTS.contains(&owner)
        || is_model && METHODS.contains(&name)
}
