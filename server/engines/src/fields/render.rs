//! Replaces each field with what Python's `str` makes of its value.

use template::output::{RegionKind, RenderError, Rendered, stand_in};
use template::parse::Template;
use template::syntax::Job;

use super::{Field, Fields, Form};
use crate::python::{Outcome, State, Value, data, fail, print};

pub(super) fn render(
    engine: Fields,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    let (vm, root) = (State::new(job.context), data::from_json(job.data, job.context));
    let fill = |field: &Field| -> Outcome<Option<(RegionKind, String)>> {
        let is_adk = matches!(engine, Fields::Adk { .. });
        let text = match (field.form, data::member(&root, &field.name.text)) {
            (Form::Lookalike | Form::Unclosed, _) => return Ok(None),
            (Form::Artifact, _) => {
                return Ok(Some((RegionKind::StandIn, stand_in(&field.name.text))));
            }
            (Form::Optional, None) => String::new(),
            (_, Some(Value::None)) if is_adk => String::new(),
            (_, Some(value)) => print::text(&vm, &value)?,
            (_, None) if engine == Fields::LlamaIndex => return Ok(None),
            (_, None) => return fail(format!("the data has no `{:.200}`", field.name.text)),
        };
        Ok(Some((RegionKind::Value, text)))
    };
    let (text, mut out, mut done) = (template.source.text(), Rendered::default(), 0);
    for field in template.tree::<Vec<Field>>() {
        let at = template.source.at(field.span);
        let Some((kind, value)) = fill(field).map_err(|it| RenderError::new(at.clone(), it))?
        else {
            continue;
        };
        let before = out.write(&text[done..field.span.start]);
        let region = out.open(kind, at.clone());
        before.and(out.write(value)).map_err(|limit| RenderError::new(at, limit))?;
        out.close(region);
        done = field.span.end;
    }
    out.write(&text[done..])
        .map_err(|limit| RenderError::new(template.source.at((done..done).into()), limit))?;
    Ok(out)
}
