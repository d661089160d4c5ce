//! Asks the `minijinja` crate itself for its verdict and its bytes.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use base::finding::Finding;
use base::limits::{Limit, MAX_PARTIAL_DEPTH, MAX_STEPS, with_stack};
use base::panics::caught_quietly;
use base::rule::Rule;
use base::source::{Source, Span};
use minijinja::value::Rest;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};
use template::output::{RenderError, Rendered, stand_in};
use template::parse::Template;
use template::syntax::Job;

use super::Jinja;

/// No partial can have this name.
const OUTERMOST: &str = "/";

/// Makes our findings agree with the crate's verdict. Where both refuse a text, ours explain it better.
pub(super) fn judge(source: &Arc<Source>, errors: &mut Vec<Finding>) {
    if errors.iter().any(|it| it.rule == Rule::LimitExceeded) {
        return;
    }
    match with_stack(|| Environment::empty().template_from_str(source.text()).err()) {
        None => errors.clear(),
        Some(error) if errors.is_empty() => {
            errors.push(Finding::new(
                Rule::SyntaxError,
                source.at(span_of(&error, source)),
                describe(&error),
            ));
        }
        Some(_) => {}
    }
}

/// The crate keeps no source map. Our own evaluator gives one, which holds if it prints the same.
pub(super) fn render(
    engine: &Jinja,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    template.compiled()?;
    let own = super::render::render(engine, template, job);
    // The crate bounds its steps, but not the size of its values.
    let is_past_a_limit = |error: &RenderError| {
        [Limit::Output, Limit::Steps].iter().any(|it| it.to_string() == error.message)
    };
    if job.watch.is_some() || own.as_ref().is_err_and(is_past_a_limit) {
        return own;
    }
    let mut sources = HashMap::from([(OUTERMOST.to_owned(), Some(Arc::clone(&template.source)))]);
    let Some(outcome) = with_stack(|| caught_quietly(|| run(engine, job, &mut sources))) else {
        return Err(RenderError::new(
            template.start(),
            "the `minijinja` crate panics on this template",
        ));
    };
    let error = match outcome {
        Ok(theirs) => return Ok(own.ok().filter(|it| it.bytes == theirs.bytes).unwrap_or(theirs)),
        Err(error) => error,
    };
    let lacks_a_helper = matches!(
        error.kind(),
        ErrorKind::UnknownFilter | ErrorKind::UnknownFunction | ErrorKind::UnknownTest
    );
    if lacks_a_helper && engine.declared.is_open {
        return own;
    }
    let causes =
        std::iter::successors(Some(&error), |&it| std::error::Error::source(it)?.downcast_ref());
    let cause = causes.last().unwrap_or(&error);
    let source = cause.name().and_then(|it| sources.get(it)?.as_ref()).unwrap_or(&template.source);
    Err(RenderError::new(source.at(span_of(cause, source)), describe(cause)))
}

/// The crate's loader cannot borrow, so a render that has asked for a new file is run again with that.
fn run(
    engine: &Jinja,
    job: &Job<'_>,
    sources: &mut HashMap<String, Option<Arc<Source>>>,
) -> Result<Rendered, Error> {
    let (mut environment, wanted) =
        (environment(engine), Arc::new(Mutex::new(Vec::<String>::new())));
    for _ in 0..MAX_PARTIAL_DEPTH {
        let (known, asked) = (sources.clone(), Arc::clone(&wanted));
        environment.set_loader(move |name| {
            if let (None, Ok(mut asked)) = (known.get(name), asked.lock()) {
                asked.push(name.to_owned());
            }
            Ok(known.get(name).and_then(|it| Some(it.as_ref()?.text().to_owned())))
        });
        let mut out = Bounded::default();
        let result =
            environment.get_template(OUTERMOST)?.render_captured_to(job.data, &mut out).map(drop);
        let names = wanted.lock().map(|mut it| std::mem::take(&mut *it)).unwrap_or_default();
        if names.is_empty() {
            return result.map(|()| out.0);
        }
        for name in names {
            let source = job.partials.get(&name).map(|it| Arc::clone(&it.source));
            sources.insert(name, source);
        }
    }
    Err(Error::new(ErrorKind::InvalidOperation, Limit::PartialDepth.to_string()))
}

fn environment(engine: &Jinja) -> Environment<'static> {
    let (mut environment, options) = (Environment::new(), engine.options);
    environment.set_debug(true);
    environment.set_fuel(Some(MAX_STEPS as u64));
    environment.set_trim_blocks(options.trim_blocks);
    environment.set_lstrip_blocks(options.lstrip_blocks);
    environment.set_keep_trailing_newline(options.keep_trailing_newline);
    environment.set_auto_escape_callback(move |_| {
        if options.escape { AutoEscape::Html } else { AutoEscape::None }
    });
    environment.set_undefined_behavior(match options {
        _ if options.strict => UndefinedBehavior::Strict,
        _ if options.semi_strict => UndefinedBehavior::SemiStrict,
        _ if options.chainable => UndefinedBehavior::Chainable,
        _ => UndefinedBehavior::Lenient,
    });
    if options.python_methods {
        environment
            .set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    }
    for name in engine.declared.names() {
        let result = Value::from_safe_string(stand_in(name));
        let helper = move |_: Rest<Value>| result.clone();
        environment.add_filter(name.to_owned(), helper.clone());
        environment.add_function(name.to_owned(), helper);
        environment.add_test(name.to_owned(), |_: Rest<Value>| true);
    }
    environment
}

fn span_of(error: &Error, source: &Source) -> Span {
    error
        .range()
        .filter(|it| source.text().get(it.clone()).is_some())
        .map(Span::from)
        .unwrap_or_default()
}

fn describe(error: &Error) -> String {
    let (kind, detail) = (error.kind(), error.detail());
    match std::error::Error::source(error) {
        _ if kind == ErrorKind::OutOfFuel => Limit::Steps.to_string(),
        Some(cause) if kind == ErrorKind::WriteFailure => cause.to_string(),
        _ => detail.map_or_else(|| kind.to_string(), |detail| format!("{kind}: {detail:.300}")),
    }
}

/// Stops at the limit on output.
#[derive(Default)]
struct Bounded(Rendered);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .write(bytes)
            .map(|()| bytes.len())
            .map_err(|limit| io::Error::other(limit.to_string()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
