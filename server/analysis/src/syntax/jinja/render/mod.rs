//! Prints what Jinja2 prints, and fails where it fails.
//!
//! minijinja runs the template: its scopes, loops, macros, includes and inheritance. Its values
//! are not Python's, so it gets a translation of our tree in which each operation is a call of
//! `runtime`. `python` and `library` hold what those calls do.

mod calls;
mod library;
mod python;
mod recorder;
mod runtime;
#[cfg(test)]
mod tests;
mod translate;

use std::error::Error as _;
use std::mem;
use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::{Environment, Error, ErrorKind, Value};

use self::python::value::from_json;
use self::runtime::Run;
use self::translate::{Translation, translate};
use super::Jinja;
use crate::limits::{Limit, MAX_STEPS};
use crate::output::{RenderError, Rendered};
use crate::syntax::{Job, Template};

/// The name of the outermost template. No file has it.
const MAIN: &str = "/";

/// The templates that were asked for, and whether each exists and compiles.
type Files = IndexMap<String, Option<Result<Translation, RenderError>>>;

pub(super) fn render(
    engine: &Jinja,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    let mut files =
        Files::from([(MAIN.to_owned(), Some(Ok(translate(engine, template, job, true)?)))]);
    let load = |name: &str| job.partials.get(name).map(|it| translate(engine, &it, job, false));
    let (mut fuel, mut followed) = (MAX_STEPS as u64 * python::FUEL_PER_STEP, 0);
    // minijinja's loader cannot borrow the job. So a run starts with the files that are named in
    // plain text, and starts over if it computes the name of another.
    loop {
        while let Some((_, file)) = files.get_index_mut(followed) {
            if let Some(Ok(file)) = file {
                let (named, pieces) = (mem::take(&mut file.named), mem::take(&mut file.pieces));
                files.extend(pieces.into_iter().map(|(name, piece)| (name, Some(Ok(piece)))));
                for name in named {
                    files.entry(name).or_insert_with_key(|name| load(name));
                }
            }
            followed += 1;
        }
        let run = Arc::new(Run::new(engine, &files, job.watch));
        let data = from_json(job.data, Some(job.context));
        let Err(error) = start(runtime::environment(&run, engine, fuel), &run, &files, data) else {
            return Ok(run.recorder().finish());
        };
        let Some((name, fuel_left)) = run.wanted() else {
            let place = || RenderError::new(template.start(), message(&error));
            return Err(run.failure().or_else(|| locate(&error, &files)).unwrap_or_else(place));
        };
        fuel = fuel_left;
        let file = load(&name);
        files.insert(name, file);
    }
}

fn start(
    mut environment: Environment<'static>,
    run: &Arc<Run>,
    files: &Files,
    data: Value,
) -> Result<(), Error> {
    let texts: IndexMap<String, Arc<str>> = (files.iter())
        .filter_map(|(name, it)| Some((name.clone(), it.as_ref()?.as_ref().ok()?.text.clone())))
        .collect();
    environment.set_loader(move |name| Ok(texts.get(name).map(|it| it.to_string())));
    let context = Value::from_pairs([("_data", data)]);
    environment.get_template(MAIN)?.render_captured_to(context, recorder::Sink(run)).map(drop)
}

/// The innermost cause that has a place.
fn locate(error: &Error, files: &Files) -> Option<RenderError> {
    let cause = error.source().and_then(|it| it.downcast_ref());
    cause.and_then(|it| locate(it, files)).or_else(|| {
        let file = files.get(error.name()?)?.as_ref()?.as_ref().ok()?;
        Some(RenderError::new(file.locate(error.range().map_or(0, |it| it.start)), message(error)))
    })
}

fn message(error: &Error) -> String {
    if let Some(cause) = error.source().and_then(|it| it.downcast_ref()) {
        return message(cause);
    }
    match (error.kind(), error.detail().unwrap_or("the template fails here")) {
        (ErrorKind::OutOfFuel, _) => Limit::Steps.to_string(),
        (ErrorKind::WriteFailure, _) => Limit::Output.to_string(),
        (ErrorKind::SyntaxError, detail) => {
            format!("this is past a limit of the preview: {detail}")
        }
        (_, "recursion limit exceeded") => Limit::Nesting.to_string(),
        (_, detail) if detail.starts_with("cycle in") => {
            "templates extend each other without limit".to_owned()
        }
        (_, detail) => detail.replace("'v_", "'"),
    }
}
