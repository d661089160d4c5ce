//! Carries the state of the HTML through branches, loops and calls.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use base::advice::Advice;
use base::finding::Finding;
use base::limits::{Budget, Limit, MAX_PARTIAL_DEPTH, with_stack};
use base::rule::Rule;
use base::source::{Location, Span};
use indexmap::IndexMap;
use template::output::RenderError;
use template::parse::{Name, Template};

use super::state::{Code, Place, Quote, Slash, State};
use super::{Plan, Reading, Stop, escaper_in, escapers, markup};
use crate::go::ast::{Action, Control, Node, TemplateCall, Tree};

/// Reading this much text costs one step.
const BYTES_PER_STEP: usize = 32;

/// Finds the partial that has a name, or else the first that defines it.
type FindPartial<'a> = &'a dyn Fn(&Name) -> Option<Arc<Template>>;

pub(in crate::go) fn plan(
    outermost: &Template,
    find_partial: FindPartial<'_>,
) -> Result<Plan, Stop> {
    let mut walk = Walk {
        outermost,
        find_partial,
        entries: IndexMap::new(),
        opener: outermost.start(),
        jumps: Vec::new(),
        depth: 0,
        budget: Budget::default(),
    };
    let (_, end) = walk.template(
        outermost,
        &outermost.tree::<Tree>().body,
        State::default(),
        &outermost.start(),
    )?;
    if end.place != Place::Text {
        let message = format!(
            "`html/template` takes `{}` for markup, and fails since the template ends in {}",
            walk.opener.text(),
            end.describe()
        );
        return Err(refusal(walk.opener, message));
    }
    Ok(Plan { readings: walk.entries.into_values().map(|it| it.reading).collect() })
}

struct Walk<'a> {
    outermost: &'a Template,
    find_partial: FindPartial<'a>,
    /// By the address of a template's nodes, and the state in which it is called.
    entries: IndexMap<(usize, State), Entry>,
    /// The start of the latest tag or comment.
    opener: Location,
    /// The states at the `break` and `continue` tags of the innermost loop.
    jumps: Vec<State>,
    depth: usize,
    budget: Budget,
}

struct Entry {
    reading: Reading,
    /// Go takes every call but the first to end in the state in which the reading starts.
    start: State,
    is_called_again: bool,
}

/// What the walk is reading.
#[derive(Clone, Copy)]
struct Body<'b> {
    file: &'b Template,
    /// The index of its entry. The second look at the body of a loop has none, and records nothing.
    entry: Option<usize>,
}

/// The state after some nodes. After a `break` or `continue` there is none.
type Outcome = Result<Option<State>, Stop>;

impl Walk<'_> {
    /// Gives the index of the reading, and the state after it.
    fn template(
        &mut self,
        file: &Template,
        nodes: &[Node],
        state: State,
        site: &Location,
    ) -> Result<(usize, State), Stop> {
        let key = (nodes.as_ptr().addr(), state.clone());
        if let Some((index, _, entry)) = self.entries.get_full_mut(&key) {
            entry.is_called_again = true;
            return Ok((index, entry.start.clone()));
        }
        let (index, mut start) = (self.entries.len(), state);
        // A recursive template must end as it starts. Go gives it a second try, from where the first ends.
        for _ in 0..2 {
            self.entries.truncate(index);
            let reading = Reading {
                source: Arc::clone(&file.source),
                changes: HashMap::new(),
                escapers: HashMap::new(),
                calls: HashMap::new(),
            };
            self.entries.insert(
                key.clone(),
                Entry { reading, start: start.clone(), is_called_again: false },
            );
            let end = self
                .nodes(Body { file, entry: Some(index) }, nodes, start.clone())?
                .unwrap_or_default();
            if end == start || !self.entries[index].is_called_again {
                return Ok((index, end));
            }
            start = end;
        }
        let message =
            "`html/template` fails on a template that calls itself and leaves markup open";
        Err(refusal(site.clone(), message.to_owned()))
    }

    fn nodes(&mut self, body: Body<'_>, nodes: &[Node], mut state: State) -> Outcome {
        for node in nodes {
            let span = node.span();
            let steps = 1 + span.len() / BYTES_PER_STEP + state.braces.len();
            self.budget.spend(steps).map_err(|limit| past(limit, body.at(span)))?;
            let next = match node {
                Node::Text(span) => Some(self.text(body, *span, state)?),
                Node::Action(action) => Some(self.action(body, action, state)?),
                Node::Template(call) => Some(self.call(body, call, state)?),
                Node::If(control) | Node::With(control) | Node::Range(control) => {
                    let first = match node {
                        Node::Range(_) => self.rounds(body, control, state.clone())?,
                        _ => self.nodes(body, &control.body, state.clone())?,
                    };
                    let second =
                        self.nodes(body, control.otherwise.as_deref().unwrap_or_default(), state)?;
                    either(first, second, body.at(span))?
                }
                Node::Break(_) | Node::Continue(_) => {
                    self.jumps.push(state);
                    None
                }
            };
            let Some(next) = next else { return Ok(None) };
            state = next;
        }
        Ok(Some(state))
    }

    /// The state after one round of a loop or more.
    fn rounds(&mut self, body: Body<'_>, control: &Control, start: State) -> Outcome {
        let round = |walk: &mut Self, body: Body<'_>, start: State, earlier: Option<State>| {
            let outer = mem::take(&mut walk.jumps);
            let end = walk.nodes(body, &control.body, start)?;
            let jumps = mem::replace(&mut walk.jumps, outer).into_iter().map(Some);
            [end]
                .into_iter()
                .chain(jumps)
                .try_fold(earlier, |all, it| either(all, it, body.at(control.open)))
        };
        let known = self.entries.len();
        let Some(end) = round(self, body, start.clone(), None)? else { return Ok(None) };
        // The second round can differ only by its start, or by a template that is now called again.
        if end == start && self.entries.len() == known {
            return Ok(Some(end));
        }
        let known = self.entries.len();
        let end = round(self, Body { entry: None, ..body }, end.clone(), Some(end));
        self.entries.truncate(known);
        end
    }

    fn text(&mut self, body: Body<'_>, span: Span, mut state: State) -> Result<State, Stop> {
        let text = &body.file.source.text()[span.range()];
        let placed = |it: Range<usize>| Span::new(span.start + it.start, span.start + it.end);
        let scanned = markup::scan(text, &mut state).map_err(|fault| {
            let at = body.at(placed(fault.at..text.ceil_char_boundary(fault.at + 1)));
            refusal(
                at,
                format!("`html/template` takes this for markup, and fails on {}", fault.reason),
            )
        })?;
        if let Some(opener) = scanned.opener {
            self.opener = body.at(placed(opener));
        }
        if let Some(reading) = self.reading(body).filter(|_| !scanned.changes.is_empty()) {
            let changes = scanned.changes.into_iter().map(|(range, new)| (placed(range), new));
            reading.changes.insert(span.start, changes.collect());
        }
        Ok(state)
    }

    fn action(&mut self, body: Body<'_>, action: &Action, state: State) -> Result<State, Stop> {
        let commands = &action.pipeline.commands;
        if !action.pipeline.variables.is_empty() {
            return Ok(state);
        }
        let mut state = state.before_output();
        let is_bare = state.place == Place::Value && state.quote == Some(Quote::Bare);
        for (index, command) in commands.iter().enumerate() {
            let Some(name) = escaper_in(command) else { continue };
            let place = match &*name.text {
                _ if index + 1 < commands.len() => "before the end of a pipeline",
                "html" if is_bare => "in a value that has no quotes",
                _ => continue,
            };
            return Err(refusal(
                body.at(name.span),
                format!("`html/template` fails on `{}` {place}", name.text),
            ));
        }
        let Some(steps) = escapers::for_state(&state) else {
            let message = "`html/template` fails here, since only some branches before it start the query of this address";
            return Err(refusal(body.at(action.span), message.to_owned()));
        };
        if let Some(reading) = self.reading(body) {
            reading.escapers.insert(action.span.start, steps);
        }
        if state.place == Place::Script(Code::Plain) {
            state.slash = Slash::Division;
        }
        Ok(state)
    }

    fn call(&mut self, body: Body<'_>, call: &TemplateCall, state: State) -> Result<State, Stop> {
        let (name, site) = (&call.name, body.at(call.span));
        if self.depth == MAX_PARTIAL_DEPTH {
            return Err(past(Limit::PartialDepth, site));
        }
        let partial;
        let mut near = [self.outermost, body.file].into_iter();
        let file = match near.find(|it| it.tree::<Tree>().definition(&name.text).is_some()) {
            Some(file) => file,
            None => {
                let missing = || {
                    RenderError::new(
                        body.at(name.span),
                        format!("no template is named `{}`", name.text),
                    )
                };
                partial = (self.find_partial)(name).ok_or_else(|| Stop::BadCall(missing()))?;
                partial.compiled().map_err(Stop::BadCall)?;
                &partial
            }
        };
        let nodes = file.tree::<Tree>().body_of(&name.text);
        self.depth += 1;
        let (index, end) = with_stack(|| self.template(file, nodes, state, &site))?;
        self.depth -= 1;
        if let Some(reading) = self.reading(body) {
            reading.calls.insert(call.span.start, index);
        }
        Ok(end)
    }

    fn reading(&mut self, body: Body<'_>) -> Option<&mut Reading> {
        Some(&mut self.entries[body.entry?].reading)
    }
}

impl Body<'_> {
    fn at(self, span: Span) -> Location {
        self.file.source.at(span)
    }
}

/// The state after a block that has two ways through it.
fn either(first: Option<State>, second: Option<State>, block: Location) -> Outcome {
    let (Some(a), Some(b)) = (&first, &second) else { return Ok(first.or(second)) };
    a.either(b).map(Some).ok_or_else(|| {
        let ends = match (a.describe(), b.describe()) {
            (a, b) if a == b => format!("in different parts of {a}"),
            (a, b) => format!("in {a} or in {b}"),
        };
        refusal(block, format!("`html/template` fails on this block, since it can end {ends}"))
    })
}

fn refusal(location: Location, message: String) -> Stop {
    let advice = Advice::new("`text/template` leaves a prompt as it is written");
    Stop::Refused(Box::new(Finding::new(Rule::SyntaxError, location, message).advised(advice)))
}

fn past(limit: Limit, location: Location) -> Stop {
    Stop::Refused(Box::new(Finding::new(Rule::LimitExceeded, location, limit)))
}
