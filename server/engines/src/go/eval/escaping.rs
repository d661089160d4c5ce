//! Prints texts and values as `html/template` does.

use base::source::Span;

use super::calls::Arguments;
use super::print::print;
use super::text::{escape_html, escape_query};
use super::value::{Slot, Value};
use super::{CHARACTERS_PER_STEP, Evaluator, Outcome};
use crate::go::ast::{Action, Command, Operand};
use crate::go::html::{Escaper, Reading, escaper_in};

impl<'a> Evaluator<'a> {
    pub(super) fn reading(&self) -> Option<&'a Reading> {
        self.html.map(|(plan, index)| &plan.readings[index])
    }

    /// Writes the template's own text, with the changes that Go makes to it.
    pub(super) fn text(&mut self, span: Span) -> Outcome<()> {
        let text = self.file.source.text().as_bytes();
        let changes = self.reading().and_then(|it| it.changes.get(&span.start));
        let mut start = span.start;
        for (old, new) in changes.into_iter().flatten() {
            self.write(&text[start..old.start], span)?;
            self.write(new.as_bytes(), span)?;
            start = old.end;
        }
        self.write(&text[start..span.end], span)
    }

    /// The value of an action after `steps`, which is a text or a stand-in.
    pub(super) fn escaped(
        &mut self,
        action: &'a Action,
        steps: &[Escaper],
        dot: &Slot,
    ) -> Outcome<Value> {
        let (pipeline, span) = (&action.pipeline, action.span);
        // If the pipeline ends in `html` or `urlquery`, Go runs that in place of a step of its own kind.
        let last = pipeline.commands.last().and_then(escaper_in).map(|name| &*name.text);
        let function = last.filter(|it| !self.engine.declared.has(it));
        let replaces = |step: &Escaper| function.is_some_and(|it| step.yields_to(it));
        let is_moved = steps.iter().any(replaces);
        let escape = if function == Some("html") { escape_html } else { escape_query };
        let value = match &pipeline.commands[..] {
            [Command { arguments, .. }] if function.is_some() && !arguments.is_empty() => {
                match self.joined(arguments, span, dot)? {
                    Value::String(text) if !is_moved => Value::string(escape(&text)),
                    value => value,
                }
            }
            [before @ .., _] if is_moved && !before.is_empty() => self.commands(before, dot)?,
            _ => self.pipeline(pipeline, dot)?,
        };

        let mut text = match value {
            _ if steps.contains(&Escaper::Nothing) => Vec::new(),
            Value::StandIn(_) => return Ok(value),
            _ if steps.contains(&Escaper::Code) => {
                return Ok(Value::StandIn(self.code(pipeline.span).into()));
            }
            Value::Nil if !steps.first().is_some_and(replaces) => Vec::new(),
            _ => self.text_of(&value, span)?,
        };
        for step in steps {
            self.spend(text.len() / (8 * CHARACTERS_PER_STEP), span)?;
            text = if replaces(step) { escape(&text) } else { step.apply(&text) };
        }
        Ok(Value::string(text))
    }

    /// The arguments as `print` joins them.
    fn joined(&mut self, arguments: &'a [Operand], span: Span, dot: &Slot) -> Outcome<Value> {
        let mut values = Vec::new();
        for argument in arguments {
            values.push(
                self.operand(argument, Arguments::none(argument.span), dot)?.value.target().clone(),
            );
        }
        if let Some(stand_in) = values.iter().find(|it| matches!(it, Value::StandIn(_))) {
            return Ok(stand_in.clone());
        }
        print(&values, &mut self.budget).map(Value::string).map_err(|limit| self.error(span, limit))
    }
}
