//! Replaces each placeholder once. A value is never searched for further ones.

use std::borrow::Cow;

use serde_json::Value;
use template::output::{RegionKind, RenderError, Rendered, stand_in};
use template::parse::Template;
use template::syntax::Job;

use super::{Form, Piece, Placeholder, Plain};

pub(super) fn render(
    engine: &Plain,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    template.compiled()?;
    let mut out = Rendered::default();
    for piece in template.tree::<Vec<Piece>>() {
        let (Piece::Text(span) | Piece::Placeholder(Placeholder { span, .. })) = *piece;
        let at = template.source.at(span);
        let replacement = match piece {
            Piece::Placeholder(it) if matches!(it.form, Form::Exact | Form::Formatted) => {
                match (find(it, job.data), it.form) {
                    (Some(value), Form::Exact) => Some((RegionKind::Value, print(engine, value))),
                    (Some(_), _) => Some((RegionKind::StandIn, stand_in(at.text()).into())),
                    (None, _) if engine.strict => {
                        let message = format!("the data has no `{}`", it.flat_name().text);
                        return Err(RenderError::new(at, message));
                    }
                    (None, _) => None,
                }
            }
            _ => None,
        };
        let written = match replacement {
            Some((kind, text)) => {
                let region = out.open(kind, at.clone());
                let written = out.write(&*text);
                out.close(region);
                written
            }
            None => out.write(at.text()),
        };
        written.map_err(|limit| RenderError::new(at, limit))?;
    }
    Ok(out)
}

fn find<'v>(placeholder: &Placeholder, data: &'v Value) -> Option<&'v Value> {
    data.get(&*placeholder.flat_name().text).or_else(|| {
        placeholder.path.iter().try_fold(data, |owner, name| match owner {
            Value::Array(items) => items.get(name.text.parse::<usize>().ok()?),
            _ => owner.get(&*name.text),
        })
    })
}

fn print<'v>(engine: &Plain, value: &'v Value) -> Cow<'v, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null if engine.is_python() => "None".into(),
        Value::Bool(true) if engine.is_python() => "True".into(),
        Value::Bool(false) if engine.is_python() => "False".into(),
        _ => value.to_string().into(),
    }
}
