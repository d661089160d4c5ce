//! Evaluates pipelines, variables and fields.

use base::source::Span;
use base::types::Kind;
use template::output::RenderError;
use template::parse::Name;

use super::super::{callable, lacks_receiver};
use super::calls::{Arguments, Callee};
use super::value::{ANY, Slot, Value};
use super::{BYTES_PER_STEP, Evaluator, Outcome, time};
use crate::go::MissingKey;
use crate::go::ast::{Command, Constant, NumberKind, Operand, Pipeline, Term};

impl<'a> Evaluator<'a> {
    pub(super) fn pipeline(&mut self, pipeline: &'a Pipeline, dot: &Slot) -> Outcome<Value> {
        let value = self.commands(&pipeline.commands, dot)?;
        for name in &pipeline.variables {
            if pipeline.is_assignment {
                self.assign(name, value.clone().into())?;
            } else {
                self.variables.push((&name.text, value.clone().into()));
            }
        }
        Ok(value)
    }

    pub(super) fn commands(&mut self, commands: &'a [Command], dot: &Slot) -> Outcome<Value> {
        let mut piped = None;
        for command in commands {
            if let Term::Constant(Constant::Nil) = command.head.term {
                return Err(self.error(command.head.span, "`nil` can only be an argument"));
            }
            let span =
                if piped.is_some() { commands[0].span.to(command.span) } else { command.span };
            let arguments = Arguments { written: &command.arguments, piped, span };
            piped = Some(self.operand(&command.head, arguments, dot)?.value);
        }
        Ok(piped.unwrap_or(Value::Nil))
    }

    pub(super) fn assign(&mut self, name: &Name, slot: Slot) -> Outcome<()> {
        *self.variable(name)? = slot;
        Ok(())
    }

    fn variable(&mut self, name: &Name) -> Outcome<&mut Slot> {
        let Some(at) = self.variables.iter().rposition(|(known, _)| **known == *name.text) else {
            return Err(
                self.error(name.span, format!("`{}` has not been declared here", name.text))
            );
        };
        let passed = self.variables.len() - at;
        self.spend(passed / 8 + passed * name.text.len() / (8 * BYTES_PER_STEP), name.span)?;
        Ok(&mut self.variables[at].1)
    }

    /// The arguments go to the last field, or else to the term.
    pub(super) fn operand(
        &mut self,
        operand: &'a Operand,
        arguments: Arguments<'a>,
        dot: &Slot,
    ) -> Outcome<Slot> {
        self.spend(1 + operand.fields.len(), operand.span)?;
        let Some((last, before)) = operand.fields.split_last() else {
            return self.term(operand, arguments, dot);
        };
        let up_to = |end: usize| Arguments::none(Span::new(operand.span.start, end));
        let term_end = operand.fields[0].span.start.saturating_sub(1).max(operand.span.start);
        let mut owner = self.term(operand, up_to(term_end), dot)?;
        for name in before {
            owner = self.field(&owner, name, up_to(name.span.end), dot)?;
        }
        self.field(&owner, last, arguments, dot)
    }

    fn term(
        &mut self,
        operand: &'a Operand,
        arguments: Arguments<'a>,
        dot: &Slot,
    ) -> Outcome<Slot> {
        Ok(match &operand.term {
            Term::Function(name) => self.call(self.function(name), name, arguments, dot)?.into(),
            _ if arguments.count() > 0 => return Err(self.not_callable(operand.span)),
            Term::Dot => dot.clone(),
            Term::Variable(name) => self.variable(name)?.clone(),
            Term::Pipeline(pipeline) => self.pipeline(pipeline, dot)?.into(),
            Term::Constant(constant) => self.constant(constant, operand.span)?.into(),
        })
    }

    /// The value of a constant where any type will do.
    fn constant(&mut self, constant: &Constant, span: Span) -> Outcome<Value> {
        let number = match constant {
            Constant::Nil => return Ok(Value::Nil),
            Constant::Bool(truth) => return Ok(Value::Bool(*truth)),
            Constant::String(bytes) => {
                self.spend(bytes.len() / BYTES_PER_STEP, span)?;
                return Ok(Value::string(bytes));
            }
            Constant::Number(number) => number,
        };
        let value = match number.kind {
            NumberKind::Int | NumberKind::Uint => number.int.map(Value::int),
            NumberKind::Float => number.float.map(Value::Float),
            NumberKind::Complex => {
                number.complex.map(|(real, imaginary)| Value::Complex(real, imaginary))
            }
        };
        value.ok_or_else(|| self.error(span, "this number is too large for an `int`"))
    }

    fn field(
        &mut self,
        owner: &Slot,
        name: &Name,
        arguments: Arguments<'a>,
        dot: &Slot,
    ) -> Outcome<Slot> {
        let (key, target) = (&*name.text, owner.value.target());
        self.spend(key.len() / BYTES_PER_STEP, name.span)?;
        if let Value::Named(named) = owner.value.pointee()
            && let Some(Kind::Function(method)) =
                callable(&named.ty, key).map(|it| &it.ty.get().kind)
        {
            return self.call(Callee::Foreign(Some(method)), name, arguments, dot).map(Slot::from);
        }
        let found = match target {
            Value::Nil if !owner.is_any && self.engine.missing_key != MissingKey::Error => {
                return Ok(Value::Nil.into());
            }
            Value::StandIn(_) => {
                return self.call(Callee::Foreign(None), name, arguments, dot).map(Slot::from);
            }
            Value::Map(map) => {
                let is_any = &*map.item_type == ANY;
                Some(match (map.entries.get(key.as_bytes()), self.engine.missing_key) {
                    (Some(value), _) => Slot { value: value.clone(), is_any },
                    (None, MissingKey::Zero) => Slot { value: map.zero.clone(), is_any },
                    (None, MissingKey::NoValue) => Value::Nil.into(),
                    (None, MissingKey::Error) => {
                        return Err(self.error(name.span, format!("the map has no key `{key}`")));
                    }
                })
            }
            Value::Struct(object) => {
                let field = object.record.fields.get(key).filter(|it| !lacks_receiver(it));
                match field.map(|field| field.ty.get()) {
                    Some(ty) => match &ty.kind {
                        Kind::Function(signature) => {
                            let mut methods = self.engine.methods.iter();
                            let callee = match methods
                                .find(|it| *it.owner == *object.name && it.name == key)
                            {
                                Some(method) => Callee::Code(signature, method.run, Some(target)),
                                None => Callee::Foreign(Some(signature)),
                            };
                            return self.call(callee, name, arguments, dot).map(Slot::from);
                        }
                        _ => {
                            Some(Slot { value: target.field(key).clone(), is_any: ty.is_unknown() })
                        }
                    },
                    // Only the program knows the rest of an open struct.
                    None if object.record.rest.is_some() => {
                        return self
                            .call(Callee::Foreign(None), name, arguments, dot)
                            .map(Slot::from);
                    }
                    None => None,
                }
            }
            _ => match time::method(target, key) {
                Some(method) => {
                    let callee = Callee::Code(&method.signature, method.run, Some(target));
                    return self.call(callee, name, arguments, dot).map(Slot::from);
                }
                None => None,
            },
        };
        match found {
            Some(_) if arguments.count() > 0 => Err(self.not_callable(name.span)),
            Some(slot) => Ok(slot),
            None => {
                Err(self.error(name.span, format!("cannot read `{key}` of {}", target.describe())))
            }
        }
    }

    fn not_callable(&self, span: Span) -> Box<RenderError> {
        self.error(
            span,
            format!("`{}` is not a function, so it takes no arguments", self.code(span)),
        )
    }
}
