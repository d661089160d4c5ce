//! Prints what each runtime prints.

use std::sync::Arc;

use base::limits::{Limit, MAX_PARTIAL_DEPTH, with_stack};
use base::source::{Source, Span};
use template::output::{RegionKind, RenderError, Rendered};
use template::parse::{Name, Template};
use template::syntax::Job;

use super::{Indent, Mustache, Node, Runtime, Section};
use crate::javascript as js;
use crate::python::value::{self, Py, py};
use crate::python::{Outcome, State, Value, access, data, error, fail, print, reserve, spend};

/// What it costs to look for a partial.
const STEPS_PER_CALL: usize = 50;

pub(super) fn render(
    engine: &Mustache,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    let contexts = vec![data::from_json(job.data, job.context)];
    let mut renderer =
        Renderer { engine, job, vm: State::new(job.context), contexts, out: Rendered::default() };
    template.compiled()?;
    let place = Place {
        source: &template.source,
        indent: "",
        indents_first_line: false,
        start: 0,
        depth: 0,
    };
    renderer.nodes(template.tree::<Vec<Node>>(), place)?;
    Ok(renderer.out)
}

struct Renderer<'r> {
    engine: &'r Mustache,
    job: &'r Job<'r>,
    vm: State,
    /// The data, and then the value of each section that is running.
    contexts: Vec<Value>,
    out: Rendered,
}

#[derive(Clone, Copy)]
struct Place<'p> {
    source: &'p Arc<Source>,
    indent: &'p str,
    indents_first_line: bool,
    /// Where the output of this partial or turn of a loop starts. chevron sees no further back.
    start: usize,
    depth: usize,
}

impl Renderer<'_> {
    fn is_js(&self) -> bool {
        self.engine.runtime == Runtime::JavaScript
    }

    fn nodes(&mut self, nodes: &[Node], place: Place<'_>) -> Result<(), RenderError> {
        for node in nodes {
            let fail_at = |span: Span| move |cause| RenderError::new(place.source.at(span), cause);
            match node {
                Node::LineStart { is_first: true } if !place.indents_first_line => {}
                Node::LineStart { .. } => {
                    self.write(place.indent).map_err(fail_at(Span::default()))?
                }
                Node::Text(span) => {
                    for line in place.source.text()[span.range()].split_inclusive('\n') {
                        let indent =
                            if line.ends_with('\n') && !self.is_js() { place.indent } else { "" };
                        self.write(line)
                            .and_then(|()| self.write(indent))
                            .map_err(fail_at(*span))?;
                    }
                }
                Node::Value { span, name, is_escaped, .. } => {
                    let region = self.out.open(RegionKind::Value, place.source.at(*span));
                    self.print(&name.text, *is_escaped).map_err(fail_at(*span))?;
                    self.out.close(region);
                }
                Node::Section(section) => {
                    let region = self.out.open(RegionKind::Block, place.source.at(section.span));
                    let (turns, is_loop) =
                        self.turns(section).map_err(fail_at(section.name.span))?;
                    self.job.note_branch(place.source, section.name.span, !turns.is_empty());
                    for context in turns {
                        let (outer, start) = (
                            self.contexts.len(),
                            if is_loop { self.out.bytes.len() } else { place.start },
                        );
                        self.contexts.extend(context);
                        self.nodes(&section.body, Place { start, ..place })?;
                        self.contexts.truncate(outer);
                    }
                    self.out.close(region);
                }
                Node::Partial { span, name, indent } => {
                    let within_limit = if place.depth < MAX_PARTIAL_DEPTH {
                        Ok(())
                    } else {
                        fail(Limit::PartialDepth)
                    };
                    within_limit
                        .and_then(|()| spend(&self.vm, STEPS_PER_CALL))
                        .map_err(fail_at(*span))?;
                    with_stack(|| self.partial(name, *span, *indent, place))?;
                }
            }
        }
        Ok(())
    }

    fn write(&mut self, text: &str) -> Outcome<()> {
        spend(&self.vm, 1).and_then(|()| reserve(&self.vm, text.len()))?;
        self.out.write(text).map_err(error)
    }

    fn print(&mut self, name: &str, is_escaped: bool) -> Outcome<()> {
        let text = match (self.lookup(name)?, &self.contexts[..]) {
            (Some(value), _) if self.is_js() && !js::is_nullish(&value) => {
                js::text(&self.vm, &value)?
            }
            // An inverted section has `True` for its context, which chevron looks past.
            (Some(Value::Bool(true)), [.., outer, _]) if name == "." && is_escaped => {
                print::text(&self.vm, outer)?
            }
            (Some(value), _)
                if !self.is_js() && (value.is_true() || py(&value).float().is_some()) =>
            {
                print::text(&self.vm, &value)?
            }
            _ => String::new(),
        };
        let entities =
            if is_escaped && self.engine.escapes { self.engine.runtime.entities() } else { &[] };
        self.write(&print::with_entities(&text, entities)?)
    }

    /// The context that each run of the body adds, and whether they are the items of a list.
    fn turns(&self, section: &Section) -> Outcome<(Vec<Option<Value>>, bool)> {
        let value = self.lookup(&section.name.text)?.unwrap_or_default();
        let is_list = matches!(py(&value), Py::Sequence(..));
        let is_true = if self.is_js() && !is_list { js::truth(&value) } else { value.is_true() };
        Ok(match value {
            _ if is_true == section.is_inverted => (Vec::new(), false),
            _ if section.is_inverted => (vec![(!self.is_js()).then_some(Value::Bool(true))], false),
            _ if is_list => {
                let items = value::items(&self.vm, &value)?.into_iter();
                (items.filter(|it| self.is_js() || it.is_true()).map(Some).collect(), true)
            }
            Value::Bool(_) if self.is_js() => (vec![None], false),
            _ => (vec![Some(value)], false),
        })
    }

    /// The innermost context that has the whole path gives its value.
    fn lookup(&self, name: &str) -> Outcome<Option<Value>> {
        if name == "." {
            return Ok(self.contexts.last().cloned());
        }
        let is_path = !self.is_js() || name.find('.').is_some_and(|at| at > 0);
        'contexts: for context in self.contexts.iter().rev() {
            spend(&self.vm, 1 + name.len() / 16)?;
            if self.is_js() && !is_path && js::is_nullish(context) {
                return fail(format!("an item is null, so reading `{name:.100}` fails"));
            }
            // Only a path with a dot reads the `length` of a text.
            if !is_path && context.as_str().is_some() {
                continue;
            }
            let mut value = context.clone();
            for key in name.splitn(if is_path { usize::MAX } else { 1 }, '.') {
                let Some(member) = self.member(&value, key)? else { continue 'contexts };
                value = member;
            }
            return Ok(Some(value));
        }
        Ok(None)
    }

    fn member(&self, owner: &Value, key: &str) -> Outcome<Option<Value>> {
        let at_index = || {
            key.trim()
                .parse()
                .map_or(Ok(None), |at| access::own_item(&self.vm, owner, &Value::Int(at)))
        };
        match (self.engine.runtime, py(owner)) {
            (Runtime::JavaScript, _) => Ok(match js::member(&self.vm, owner, key)? {
                Some(Value::Callable(_))
                    if !matches!(owner, Value::Sequence(_) | Value::Dict(_)) =>
                {
                    None
                }
                // mustache.js calls it.
                Some(Value::Callable(_)) => Some(value::stand_in(key)),
                found => found,
            }),
            (_, Py::Dict(dict)) => Ok(dict.field(key)),
            (Runtime::LangChain, Py::Sequence(..)) => at_index(),
            (Runtime::LangChain, other) => Ok((other.float() == Some(0.0)).then(|| owner.clone())),
            (Runtime::Chevron, Py::None | Py::Bool(_) | Py::Int(_) | Py::Float(_))
                if key.parse::<i64>().is_ok() =>
            {
                Err(value::expected("a list", owner))
            }
            (Runtime::Chevron, _) => {
                access::attribute(owner, key).map_or_else(at_index, |it| Ok(Some(it)))
            }
        }
    }

    fn partial(
        &mut self,
        name: &Name,
        tag: Span,
        indent: Option<Indent>,
        place: Place<'_>,
    ) -> Result<(), RenderError> {
        let region = self.out.open(RegionKind::Partial, place.source.at(tag));
        let start = self.out.bytes.len();
        let (indent, indents_first_line) = match indent {
            Some(Indent { before, is_on_first_line }) => {
                let before = &place.source.text()[before.range()];
                let own = before.chars().filter(|it| *it != '\r').flat_map(|it| {
                    std::iter::repeat_n(if it == '\t' { it } else { ' ' }, it.len_utf16())
                });
                let outer =
                    if is_on_first_line && !place.indents_first_line { "" } else { place.indent };
                (outer.chars().chain(own).collect(), before.trim().is_empty())
            }
            None if self.is_js() => (String::new(), false),
            None => {
                let printed = &self.out.bytes[place.start..];
                let blanks = printed.iter().rev().take_while(|it| b" \t\r".contains(it)).count();
                let (above, own) = printed.split_at(printed.len() - blanks);
                let own = if above.last().is_none_or(|it| *it == b'\n') { own } else { &[] };
                (place.indent.to_owned() + &String::from_utf8_lossy(own), !own.is_empty())
            }
        };
        if let Some(partial) = self.job.partials.get(&name.text) {
            partial.compiled()?;
            let inner = Place {
                source: &partial.source,
                indent: &indent,
                indents_first_line,
                start,
                depth: place.depth + 1,
            };
            self.nodes(partial.tree::<Vec<Node>>(), inner)?;
        }
        // chevron takes back the indent that it has put after the partial's last line.
        if indents_first_line && !self.is_js() {
            let end = self.out.bytes.len();
            let blanks =
                self.out.bytes[start..].iter().rev().take_while(|it| b" \t".contains(it)).count();
            self.out.remove(Span::new(end - blanks, end));
        }
        self.out.close(region);
        Ok(())
    }
}
