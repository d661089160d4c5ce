//! Calls functions and methods, with Go's strict rules for the count and types of arguments.

use base::source::Span;
use base::types::{Function, Kind, Type};
use template::parse::Name;

use super::builtins::{Builtin, Code, builtin};
use super::function::{Fault, Run, check_size};
use super::value::{ANY, IntegerType, List, Slot, Value, type_name};
use super::{BYTES_PER_STEP, CHARACTERS_PER_STEP, Evaluator, Outcome};
use crate::go::ast::{Constant, Number, Operand, Term};

/// What a call costs besides its arguments.
const CALL_STEPS: usize = 2;

pub(super) struct Arguments<'a> {
    pub(super) written: &'a [Operand],
    /// It comes after the written ones.
    pub(super) piped: Option<Value>,
    /// All the code that leads to the result.
    pub(super) span: Span,
}

#[derive(Clone, Copy)]
pub(super) enum Callee<'c> {
    Builtin(&'static Builtin),
    /// A method has its receiver too.
    Code(&'c Function, Run, Option<&'c Value>),
    /// Only the user's program can run it.
    Foreign(Option<&'c Function>),
}

impl Arguments<'_> {
    pub(super) fn none(span: Span) -> Self {
        Arguments { written: &[], piped: None, span }
    }

    pub(super) fn count(&self) -> usize {
        self.written.len() + usize::from(self.piped.is_some())
    }
}

impl<'a> Evaluator<'a> {
    /// A function of the program hides a builtin with its name.
    pub(super) fn function(&self, name: &Name) -> Callee<'a> {
        let engine = self.engine;
        match engine.functions.iter().find(|function| function.signature.name == name.text) {
            Some(function) => Callee::Code(&function.signature, function.run, None),
            None if engine.declared.has(&name.text) => Callee::Foreign(None),
            None => builtin(&name.text).map_or(Callee::Foreign(None), Callee::Builtin),
        }
    }

    pub(super) fn call(
        &mut self,
        callee: Callee<'_>,
        name: &Name,
        arguments: Arguments<'a>,
        dot: &Slot,
    ) -> Outcome<Value> {
        let span = arguments.span;
        self.spend(CALL_STEPS, name.span)?;
        let slots = self.arguments(callee, name, arguments, dot)?;
        let result = match self.run(callee, slots) {
            Ok(Some(result)) => result,
            Ok(None) => {
                self.spend(span.len() / BYTES_PER_STEP, name.span)?;
                Value::StandIn(self.code(span).into())
            }
            Err(fault) => return Err(self.error(name.span, fault.within(&name.text))),
        };
        if self.job.watch.is_some_and(|watch| {
            name.span.covers(watch.span) && watch.id() == self.file.source.id()
        }) {
            let text = self.text_of(&result, name.span)?;
            self.out.watched.push(String::from_utf8_lossy(&text).into_owned());
        }
        Ok(result)
    }

    /// Gives nothing if the result is up to the user's program.
    fn run(&mut self, callee: Callee<'_>, mut slots: Vec<Slot>) -> Result<Option<Value>, Fault> {
        let result = match callee {
            Callee::Builtin(Builtin { code: Code::FirstThatIs(_), .. }) => {
                return Ok(slots.pop().map(|slot| slot.value));
            }
            Callee::Foreign(_) => return Ok(None),
            _ if slots.iter().any(|slot| matches!(slot.value, Value::StandIn(_))) => {
                return Ok(None);
            }
            Callee::Builtin(Builtin { code: Code::OnSlots(run), .. }) => run(&slots)?,
            Callee::Builtin(Builtin { code: Code::OnValues(run), .. }) => run(
                &slots.into_iter().map(|slot| slot.value).collect::<Vec<_>>(),
                &mut self.budget,
            )?,
            Callee::Code(_, run, receiver) => {
                let values =
                    receiver.cloned().into_iter().chain(slots.into_iter().map(|slot| slot.value));
                let values: Vec<Value> = values.collect();
                for value in &values {
                    self.budget
                        .spend(value.bytes().len() / CHARACTERS_PER_STEP + value.items().len())?;
                }
                run(&values)?
            }
        };
        check_size(result.bytes().len())?;
        self.budget.spend(result.bytes().len() / (4 * BYTES_PER_STEP))?;
        Ok(Some(result))
    }

    /// For `and` and `or`, the arguments end with the one that decides.
    fn arguments(
        &mut self,
        callee: Callee<'_>,
        name: &Name,
        arguments: Arguments<'a>,
        dot: &Slot,
    ) -> Outcome<Vec<Slot>> {
        let (signature, deciding) = match callee {
            Callee::Builtin(Builtin { signature, code: Code::FirstThatIs(truth) }) => {
                (Some(signature), Some(*truth))
            }
            Callee::Builtin(Builtin { signature, .. }) | Callee::Code(signature, ..) => {
                (Some(signature), None)
            }
            Callee::Foreign(signature) => (signature, None),
        };
        if let Some(message) = signature.and_then(|it| wrong_count(it, arguments.count())) {
            return Err(self.error(name.span, message));
        }
        let type_at =
            |at| signature?.parameter_for(at).map(|it| &it.ty).filter(|ty| type_name(ty) != ANY);
        let count = arguments.count();
        let mut slots = Vec::with_capacity(count);
        for operand in arguments.written {
            let slot = match (&operand.term, type_at(slots.len())) {
                (Term::Constant(Constant::Number(number)), Some(ty))
                    if let Some(value) = typed_number(number, ty) =>
                {
                    value.into()
                }
                (_, ty) => {
                    let slot = self.operand(operand, Arguments::none(operand.span), dot)?;
                    self.pass(slot, ty, operand.span)?
                }
            };
            let decides = deciding.is_some_and(|truth| truth == slot.value.is_true());
            if deciding.is_some() && slots.len() + 1 < count {
                self.job.note_operand(&self.file.source, operand.span, slot.value.is_true());
            }
            slots.push(slot);
            if decides {
                return Ok(slots);
            }
        }
        if let Some(piped) = arguments.piped {
            slots.push(self.pass(piped.into(), type_at(slots.len()), name.span)?);
        }
        Ok(slots)
    }

    /// Gives `slot` to a parameter. One with no type takes anything.
    fn pass(&self, slot: Slot, parameter: Option<&Type>, span: Span) -> Outcome<Slot> {
        let Some(parameter) = parameter else { return Ok(slot) };
        let (wanted, value) = (type_name(parameter), slot.value.target());
        match (value, &parameter.kind) {
            (Value::StandIn(_), _) => Ok(slot),
            _ if value.type_name() == wanted => Ok(value.clone().into()),
            (Value::Nil, Kind::List(item)) if !slot.is_any => {
                let empty = List::new(type_name(item.get()).into(), [].into());
                Ok(Value::List(List { is_nil: true, ..empty }).into())
            }
            // The model does not say whether a parameter is a struct or a pointer to one.
            (_, Kind::Record(_)) if value.is_nil() => Ok(slot),
            _ => Err(self.error(
                span,
                format!("this needs the type `{wanted}`, but gets {}", value.describe()),
            )),
        }
    }
}

fn wrong_count(signature: &Function, count: usize) -> Option<String> {
    let (least, most) = (signature.required_count(), signature.parameters.len());
    let wanted = match count {
        _ if count < least && least < most => format!("at least {least}"),
        _ if count < least => least.to_string(),
        _ if count > most && !signature.variadic => most.to_string(),
        _ => return None,
    };
    Some(format!(
        "`{}` has the wrong number of arguments: it takes {wanted}, but gets {count}",
        signature.name
    ))
}

/// A constant takes the type of its parameter, if it can.
fn typed_number(number: &Number, ty: &Type) -> Option<Value> {
    match ty.kind {
        Kind::Integer => {
            let ty = IntegerType::of(ty);
            let value = if ty.is_unsigned() { number.uint?.into() } else { number.int?.into() };
            Some(Value::Integer(value, ty))
        }
        Kind::Number if type_name(ty) == "float32" => Some(Value::Float32(number.float? as f32)),
        Kind::Number => number.float.map(Value::Float),
        _ => None,
    }
}
