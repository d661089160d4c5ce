//! Replaces each placeholder once. A value is never searched for further ones.

use base::types::Type;
use serde_json::Value as Json;
use template::output::{RegionKind, RenderError, Rendered, stand_in};
use template::parse::Template;
use template::syntax::Job;

use super::tree::{Cause, Piece, Tree, dotted_name, is_time_layout};
use super::{Dialect, Format, Spelling};
use crate::python::format::{Field, Step};
use crate::python::{Outcome, State, Value, data, error, fail, print, reserve, spend};

pub(super) fn render(
    engine: &Format,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    template.compiled()?;
    let filler = Filler {
        engine,
        text: template.source.text(),
        vm: State::new(job.context),
        json: job.data,
        root: if engine.is_plain { Value::None } else { data::from_json(job.data, job.context) },
    };
    let mut out = Rendered::default();
    for piece in &template.tree::<Tree>().pieces {
        let at = template.source.at(piece.span());
        let written = match filler.piece(piece) {
            Ok(Some((kind, text))) => {
                let region = out.open(kind, at.clone());
                let written = out.write(text);
                out.close(region);
                written
            }
            Ok(None) => out.write(at.text()),
            Err(message) => return Err(RenderError::new(at, message)),
        };
        written.map_err(|limit| RenderError::new(at, limit))?;
    }
    Ok(out)
}

struct Filler<'a> {
    engine: &'a Format,
    text: &'a str,
    vm: State,
    json: &'a Json,
    /// The same data as Python's values.
    root: Value,
}

/// What takes the place of a piece. With nothing, it stays as it is written.
type Filled = Outcome<Option<(RegionKind, String)>>;

impl Filler<'_> {
    fn piece(&self, piece: &Piece) -> Filled {
        match piece {
            Piece::Text(_) => Ok(None),
            Piece::Field(field) => self.field(field),
            Piece::Directive(directive, key) => {
                let value =
                    key.as_ref().map_or_else(|| Ok(self.root.clone()), |it| self.get(it))?;
                let kind = region_kind(&value);
                Ok(Some((kind, directive.fill(&self.vm, &mut [value].into_iter(), false)?)))
            }
            Piece::Stray(stray) => match &stray.cause {
                Cause::OddName(field) | Cause::OddSpec(field) => {
                    self.field(field).map_err(|_| stray.cause.message(self.engine.dialect))
                }
                cause => fail(cause.message(self.engine.dialect)),
            },
        }
    }

    fn field(&self, field: &Field) -> Filled {
        if self.engine.is_plain
            && field.is_bare()
            && let Some((json, [])) = self.find_json(field)
        {
            return Ok(Some((RegionKind::Value, self.print_json(json))));
        }
        let may_stay = |it: &Field| !self.engine.is_strict && matches!(self.find(it), Ok(None));
        if field.nested().chain([field]).any(may_stay) {
            return Ok(None);
        }
        let (mut value, spec) = (self.get(field)?, field.example_spec(self.text));
        if self.engine.leaves_to_program(&spec) {
            return Ok(Some((RegionKind::StandIn, stand_in(&self.text[field.span.range()]))));
        }
        // Data has only a text for a date.
        if is_time_layout(&spec) {
            value = data::spelled_time(&value).unwrap_or(value);
        }
        let text = field.fill(&self.vm, self.text, &value, &|it| self.get(it))?;
        Ok(Some((region_kind(&value), text)))
    }

    fn get(&self, field: &Field) -> Outcome {
        self.find(field)?.ok_or_else(|| {
            let path: Vec<&str> = field.path.iter().map(|it| &*it.name.text).collect();
            error(format!("the data has no `{:.200}`", path.join(".")))
        })
    }

    /// Data cannot tell an object from a dict, so a dot and an index both find a key.
    fn find(&self, field: &Field) -> Outcome<Option<Value>> {
        let (mut value, steps) = if self.engine.is_plain {
            let Some((json, steps)) = self.find_json(field) else { return Ok(None) };
            // Each placeholder converts its value anew.
            reserve(&self.vm, json.to_string().len())?;
            (Some(data::from_json(json, &Type::UNKNOWN)), steps)
        } else {
            (data::member(&self.root, &field.name().text), &field.path[1..])
        };
        for step in steps {
            spend(&self.vm, 1)?;
            let Some(owner) = value else { break };
            value = match data::member(&owner, &step.name.text) {
                None => step.take(&self.vm, &owner)?,
                member => member,
            };
        }
        Ok(value)
    }

    /// The value of the names up to the first index, and the steps that are left.
    fn find_json<'f>(&self, field: &'f Field) -> Option<(&Json, &'f [Step])> {
        let (dotted, length) = dotted_name(field);
        let (names, rest) = field.path.split_at(length);
        let json = self.json.get(&*dotted.text).or_else(|| {
            names.iter().try_fold(self.json, |owner, step| match owner {
                Json::Array(items) => items.get(step.number()?),
                _ => owner.get(&*step.name.text),
            })
        });
        Some((json?, rest))
    }

    fn print_json(&self, json: &Json) -> String {
        match (json, self.engine.spelling) {
            (Json::String(text), _) => text.clone(),
            _ if self.engine.dialect == Dialect::JavaScript => json.to_string(),
            (Json::Null, Spelling::Braces) => "None".to_owned(),
            (Json::Bool(true), Spelling::Braces) => "True".to_owned(),
            (Json::Bool(false), Spelling::Braces) => "False".to_owned(),
            _ => json.to_string(),
        }
    }
}

fn region_kind(value: &Value) -> RegionKind {
    if print::is_stand_in(value) { RegionKind::StandIn } else { RegionKind::Value }
}
