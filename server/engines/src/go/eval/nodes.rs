//! Runs text, actions and control structures.

use std::rc::Rc;

use base::limits::with_stack;
use base::source::Span;
use template::output::RegionKind;

use super::print::{print, shown, text_call};
use super::value::{ANY, Slot, Value};
use super::{Evaluator, Outcome};
use crate::go::ast::{Action, Control, Node};

/// How a list of nodes ended.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Done,
    Break,
    Continue,
}

/// The index or key of each round of a `range`, and its element.
type Rounds<'v> = Box<dyn Iterator<Item = (Value, Slot)> + 'v>;

impl<'a> Evaluator<'a> {
    pub(super) fn template(&mut self, body: &'a [Node], dot: Value) -> Outcome<()> {
        let dot = Slot::from(dot);
        self.variables.push(("$", dot.clone()));
        self.nodes(body, &dot).map(drop)
    }

    fn nodes(&mut self, nodes: &'a [Node], dot: &Slot) -> Outcome<Flow> {
        for node in nodes {
            let mut flow = Flow::Done;
            match node {
                Node::Text(span) => self.text(*span)?,
                Node::Action(action) => self.action(action, dot)?,
                Node::Template(call) => with_stack(|| self.call_template(call, dot))?,
                Node::If(control) | Node::With(control) | Node::Range(control) => {
                    flow = self.control(node, control, dot)?;
                }
                Node::Break(_) => flow = Flow::Break,
                Node::Continue(_) => flow = Flow::Continue,
            }
            if flow != Flow::Done {
                return Ok(flow);
            }
        }
        Ok(Flow::Done)
    }

    pub(super) fn write(&mut self, text: &[u8], span: Span) -> Outcome<()> {
        self.spend(1, span)?;
        self.out.write(text).map_err(|limit| self.error(span, limit))
    }

    fn action(&mut self, action: &'a Action, dot: &Slot) -> Outcome<()> {
        let value = match self.reading().and_then(|it| it.escapers.get(&action.span.start)) {
            Some(steps) => self.escaped(action, steps, dot)?,
            None => self.pipeline(&action.pipeline, dot)?,
        };
        if !action.pipeline.variables.is_empty() {
            return Ok(());
        }
        let kind = if matches!(value, Value::StandIn(_)) || text_call(&value, 'v').is_some() {
            RegionKind::StandIn
        } else {
            RegionKind::Value
        };
        let region = self.out.open(kind, self.file.source.at(action.span));
        let text = self.text_of(&value, action.span)?;
        self.write(&text, action.span)?;
        self.out.close(region);
        Ok(())
    }

    pub(super) fn text_of(&mut self, value: &Value, span: Span) -> Outcome<Vec<u8>> {
        print(&[shown(value)], &mut self.budget).map_err(|limit| self.error(span, limit))
    }

    fn control(&mut self, node: &Node, control: &'a Control, dot: &Slot) -> Outcome<Flow> {
        let outer = self.variables.len();
        let region = self.out.open(RegionKind::Block, self.file.source.at(control.span));
        let value = self.pipeline(&control.pipeline, dot)?;
        let otherwise = control.otherwise.as_deref().unwrap_or_default();
        if !matches!(node, Node::Range(_)) {
            self.job.note_branch(&self.file.source, control.pipeline.span, value.is_true());
        }
        let flow = match node {
            Node::Range(_) if self.range(control, value.pointee())? => Flow::Done,
            // A `break` in the `else` of a range ends only that range, but `continue` gets out.
            Node::Range(_) => match self.nodes(otherwise, dot)? {
                Flow::Break => Flow::Done,
                flow => flow,
            },
            _ if !value.is_true() => self.nodes(otherwise, dot)?,
            Node::With(_) => self.nodes(&control.body, &value.into())?,
            _ => self.nodes(&control.body, dot)?,
        };
        self.out.close(region);
        self.variables.truncate(outer);
        Ok(flow)
    }

    /// Tells whether there was any round.
    fn range(&mut self, control: &'a Control, value: &Value) -> Outcome<bool> {
        let names = &control.pipeline.variables;
        let mut rounds = rounds(value, names.len() > 1)
            .map_err(|message| self.error(control.pipeline.span, message))?
            .peekable();
        let (outer, has_run) = (self.variables.len(), rounds.peek().is_some());
        self.job.note_branch(&self.file.source, control.pipeline.span, has_run);
        for (key, element) in rounds {
            self.spend(1, control.open)?;
            match &names[..] {
                [] => {}
                [name] => self.assign(name, element.clone())?,
                [first, second, ..] => {
                    // Both may have one name, and then the second hides the first.
                    self.assign(first, key.into())?;
                    self.assign(second, element.clone())?;
                }
            }
            let flow = self.nodes(&control.body, &element)?;
            self.variables.truncate(outer);
            if flow == Flow::Break {
                break;
            }
        }
        Ok(has_run)
    }
}

fn rounds(value: &Value, needs_keys: bool) -> Result<Rounds<'_>, String> {
    let slot =
        |item: &Value, item_type: &str| Slot { value: item.clone(), is_any: item_type == ANY };
    let (named, value) = (value, value.underlying());
    Ok(match value {
        Value::Nil => Box::new(std::iter::empty()),
        Value::List(list) => {
            let items = value.items().iter().map(move |item| slot(item, &list.item_type));
            Box::new((0..i64::MAX).map(Value::int).zip(items))
        }
        Value::Map(map) => {
            Box::new((map.entries.iter()).map(move |(key, item)| {
                (Value::String(Rc::clone(key)), slot(item, &map.item_type))
            }))
        }
        Value::Integer(..) if needs_keys => {
            return Err("a `range` over a number sets one variable, not two".to_owned());
        }
        Value::Integer(count, ty) => Box::new(
            (0..*count).map(|at| (Value::Nil, named.lend_methods(Value::Integer(at, *ty)).into())),
        ),
        Value::StandIn(_) => Box::new(std::iter::once((value.clone(), value.clone().into()))),
        _ => return Err(format!("`range` cannot go over {}", value.describe())),
    })
}
