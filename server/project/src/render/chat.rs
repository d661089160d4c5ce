//! Shows a message of a framework's chat template among the others.

use base::source::{Span, TemplateId};
use db::Snapshot;
use serde_json::{Value, json};
use template::label::Label;
use template::output::{Message, Region, RenderError, Rendered};

use crate::binding::{Binding, Secrets};
use crate::claims::binding_of;
use crate::claims::traced::traced_around;

type Run<'a> = &'a dyn Fn(&Binding, &Value) -> Result<Rendered, RenderError>;

/// Adds the other messages of its chat to the `own` render of a template.
///
/// What is sent stays the template's own text, and has the chat as JSON. A preview shows the whole chat.
pub(super) fn in_its_chat(
    snapshot: &Snapshot,
    binding: &Binding,
    (own, data): (Rendered, &Value),
    secrets: Secrets,
    run: Run<'_>,
) -> Rendered {
    let (mut chat, mut json) = (Rendered::default(), Vec::new());
    for (template, role) in messages_around(snapshot, binding) {
        let other = || run(&*binding_of(snapshot, &template)?, data).ok();
        let rendered = if template == binding.template { Some(own.clone()) } else { other() };
        let Some(rendered) = rendered.filter(|_| role != "history") else {
            let label = if role == "history" {
                Label::History
            } else {
                Label::Lost("the sample does not fit this message")
            };
            chat.bytes.extend(format!("{label}\n").bytes());
            continue;
        };
        json.push(json!({"role": role, "content": [{"text": rendered.text()}]}));
        chat.bytes.extend(format!("{}\n", Label::Role(&role)).bytes());
        let start = chat.bytes.len();
        let moved = |it: Region| Region {
            output: Span::new(start + it.output.start, start + it.output.end),
            ..it
        };
        chat.regions.extend(rendered.regions.into_iter().map(moved));
        chat.bytes.extend(rendered.bytes);
        chat.messages.push(Message { role, output: Span::new(start, chat.bytes.len()) });
        chat.bytes.push(b'\n');
    }
    match secrets {
        _ if json.is_empty() => own,
        Secrets::Revealed => Rendered { json: Some(json.into()), ..own },
        Secrets::Hidden => Rendered { json: Some(json.into()), ..chat },
    }
}

/// Each message that the binding's first call renders, with its role.
fn messages_around(snapshot: &Snapshot, binding: &Binding) -> Vec<(TemplateId, String)> {
    let call = binding.calls.as_ref().and_then(|it| it.own().find(|it| it.setup.role.is_some()));
    let traced = call.and_then(|_| traced_around(snapshot, &binding.template.file));
    let messages = traced
        .iter()
        .flat_map(|it| &it.messages)
        .filter(|it| call.is_some_and(|own| own.chain == it.chain));
    messages
        .filter_map(|it| Some((it.template.clone(), it.setup.role.as_ref()?.to_string())))
        .collect()
}
