//! Hover on a render call: the prompt that it makes.

use std::path::Path;

use base::markdown;
use db::Snapshot;
use project::binding::{Binding, Lens};
use project::render::{render_with, sample_at, samples_for, stage_of};
use template::assist::Hover;

use super::Call;
use crate::hover::with_token_count;

pub(crate) fn hover(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<Hover> {
    let calls = Call::at(snapshot, file, offset);
    let call = calls.first()?;
    let mut heading = markdown::code(&call.traced.template.short_name());
    if calls.len() > 1 {
        heading += &format!(", one of {} templates that this call may render,", calls.len());
    }

    // A generated sample takes the literals in the context as its values.
    let mut binding = Binding::clone(&call.binding);
    if binding.calls.as_ref().is_some_and(|it| it.give_context) {
        binding.context = call.traced.context.clone();
    }
    let chosen = stage_of(snapshot, &binding.template, None).sample;
    let given = samples_for(snapshot, &binding);
    let sample = given.get(chosen).cloned();
    let sample = sample.or_else(|| sample_at(snapshot, &binding.template, chosen));
    let sample = sample.or_else(|| given.first().cloned())?;
    let values = match binding.samples.is_empty() && chosen == 0 {
        true => "this call's literals, and made-up values for the rest".to_owned(),
        false => format!("sample {}", markdown::code(&sample.name)),
    };
    let markdown = match render_with(snapshot, &binding, &sample.data, Lens::default()) {
        Ok(rendered) => {
            format!("{heading} with {values}:\n{}", with_token_count(&rendered.for_editor().text()))
        }
        Err(error) => {
            let (line, cause) = (error.location.line(), markdown::prose(&error.message));
            format!("{heading} fails on line {line}: {cause}")
        }
    };
    Some(Hover { span: call.site().span, markdown })
}
