//! The calls by which programs give a text to a model.

use crate::code::{Expr, Item, Kind, Place};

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
const ENDPOINTS: &[&str] =
    &["ChatCompletion", "Completion", "completions", "messages", "responses"];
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

/// These take a query, an address or a command, and give something else than that text.
const LOOKUPS: &[&str] = &[
    "Exec",
    "Get",
    "Query",
    "QueryContext",
    "QueryRow",
    "check_output",
    "exec",
    "execSync",
    "execute",
    "fetch",
    "fetchall",
    "fetchrow",
    "get",
    "open",
    "query",
    "read_sql",
    "run",
    "search",
    "urlopen",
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

/// Whether the function `body` puts the result of `call` in a message, or gives it to a model or to a
/// function that is named for one. The result may pass through variables.
pub(in crate::trace) fn is_sent_to_a_model(call: Place<'_>, body: Place<'_>) -> bool {
    let (mut names, mut is_sent) = (Vec::new(), false);
    call.code.walk_within(body.span, &mut |expr| {
        let holds_it = |it: &Expr| {
            it.span.covers(call.span)
                || names.iter().any(|name: &&str| call.code.at(it.span).mentions(name))
        };
        match &expr.kind {
            Kind::Assign(it) if holds_it(&it.value) && !looks_up(&it.value, &holds_it) => {
                names.extend(it.target.last_name().map(|it| &**it))
            }
            Kind::Call(callee, _) if is_call_of_a_model(callee) || is_named_for_models(callee) => {
                is_sent |= holds_it(expr)
            }
            Kind::Map(items) if items.iter().any(|it| is_role(it, call)) => {
                is_sent |= holds_it(expr)
            }
            _ => {}
        }
    });
    is_sent
}

/// Whether `expr` gives the text to a database, a server or a shell.
fn looks_up(expr: &Expr, holds_text: &dyn Fn(&Expr) -> bool) -> bool {
    let mut is_found = false;
    expr.walk(&mut |it| {
        if let Kind::Call(callee, arguments) = &it.kind
            && callee.last_name().is_some_and(|name| LOOKUPS.contains(&&**name))
        {
            is_found |= matches!(arguments.first(), Some(Item::Plain(first)) if holds_text(first));
        }
    });
    is_found
}

fn is_named_for_models(callee: &Expr) -> bool {
    let name = callee.last_name().map(|it| it.to_lowercase()).unwrap_or_default();
    ["llm", "gpt", "claude", "gemini", "completion", "humanmessage", "systemmessage"]
        .iter()
        .any(|it| name.contains(it))
        || matches!(&*name, "ask" | "chat" | "complete")
}

fn is_role(item: &Item, call: Place<'_>) -> bool {
    let Item::Keyed(key, _) = item else { return false };
    call.code.source.text()[key.span.range()].trim_matches(['"', '\'']) == "role"
}
