//! Hover on a render call: the prompt that it makes.

use std::path::Path;

use base::limits::MAX_HOVER_PREVIEW;
use base::markdown;
use db::Snapshot;
use project::binding::{Binding, Lens};
use project::render::{render_with, sample_at, stage_of};
use template::assist::Hover;
use template::tokens::Tokens;

use super::Call;
use crate::hover::shorten;

pub(crate) fn hover(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<Hover> {
    let calls = Call::at(snapshot, file, offset);
    let call = calls.first()?;
    let mut heading = markdown::code(&call.template_name());
    if calls.len() > 1 {
        heading += &format!(", one of {} templates that this call may render,", calls.len());
    }

    // A generated sample takes the literals in the context as its values.
    let mut binding = Binding::clone(&call.binding);
    if binding.calls.as_ref().is_some_and(|it| it.give_context) {
        binding.context = call.traced.context.clone();
    }
    let chosen = stage_of(snapshot, &binding.template, None).sample;
    let sample =
        sample_at(snapshot, &binding, chosen).or_else(|| sample_at(snapshot, &binding, 0))?;
    let values = match binding.samples.is_empty() && chosen == 0 {
        true => "this call's literals, and made-up values for the rest".to_owned(),
        false => format!("sample {}", markdown::code(&sample.name)),
    };
    let markdown = match render_with(snapshot, &binding, &sample.data, Lens::default()) {
        Ok(rendered) => {
            let rendered = rendered.for_editor();
            let text = rendered.text();
            let shown = markdown::block("text", &shorten(&text, MAX_HOVER_PREVIEW));
            let tokens = Tokens::of(&text);
            format!(
                "{heading} with {values}:\n{shown}\n{tokens} (`o200k_base`; an estimate for other models)"
            )
        }
        Err(error) => {
            let (line, cause) = (error.location.line(), markdown::prose(&error.message));
            format!("{heading} fails on line {line}: {cause}")
        }
    };
    Some(Hover { span: call.site().span, markdown })
}
