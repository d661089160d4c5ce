//! What the walk knows about a value, beyond its type.

use std::rc::Rc;

use base::limits::{MAX_FORECAST_BYTES, MAX_GUARDS_OF_CONDITION, MAX_LITERAL_DEPTH};
use base::source::Location;
use base::types::{Kind, Type};
use ecow::EcoString;
use template::checker::{Checker, Sort};
use template::operand::{DataPath, Guards, Operand, Step};

use super::builtins::Builtin;
use super::escaping;
use super::forecast::Forecast;
use super::macros::Routine;
use super::scopes::ScopeId;

/// The default is a value of which nothing is known.
#[derive(Clone, Default)]
pub(super) struct Value<'r> {
    pub(super) operand: Operand,
    pub(super) form: Form<'r>,
    /// Whether it is true, if that does not depend on the data.
    pub(super) truth: Option<bool>,
    pub(super) forecast: Forecast,
    /// For a comparison: the place that it reads, and what that place can hold when it is false.
    pub(super) remainder: Option<Rc<(DataPath, Forecast)>>,
    /// What its truth shows to be there, besides the value itself.
    pub(super) guards: Guards,
    /// It can be looped over, but has no length and does not print its items.
    pub(super) is_generator: bool,
    /// `autoescape` leaves it alone, or only the user's program knows whether it does.
    pub(super) is_verbatim: bool,
    /// How deep lists and tuples nest in `form`.
    depth: usize,
}

#[derive(Clone, Default)]
pub(super) enum Form<'r> {
    #[default]
    Data,
    Text(EcoString),
    /// A computed list, whose item keeps its place in the context.
    List(Rc<Value<'r>>),
    Tuple(Rc<[Value<'r>]>),
    /// A function of the engine, or a method with its receiver.
    Builtin(&'static Builtin, Rc<Value<'r>>),
    /// A macro, or the body of a `call`.
    Macro(Rc<Routine<'r>>),
    /// The definition of a block that is this many steps from the one that is shown.
    Block {
        name: EcoString,
        level: usize,
    },
    /// The `loop` of a loop that is not recursive.
    FlatLoop,
    /// While guessing, `a - b`. Only its use tells whether they are numbers, dates or sets.
    Difference(Rc<[Operand; 2]>),
    /// `self`
    Blocks,
    Module(ScopeId),
    Namespace(ScopeId),
    /// A parameter that the call leaves out, and the number of conditions around the macro's body.
    Omitted {
        call: Location,
        conditions: usize,
    },
}

impl<'r> Value<'r> {
    pub(super) fn new(ty: Type, form: Form<'r>) -> Value<'r> {
        Value { form, ..ty.into() }
    }

    pub(super) fn constant(ty: Type, forecast: Forecast) -> Value<'r> {
        Value { truth: forecast.truth, forecast, ..ty.into() }
    }

    pub(super) fn text(text: &EcoString) -> Value<'r> {
        let forecast = match text.len() {
            ..=MAX_FORECAST_BYTES => Forecast::exactly(&**text),
            _ => Forecast::of_truth(Some(true)),
        };
        let constant = Self::constant(Type::STRING, forecast);
        Value {
            form: Form::Text(text.clone()),
            is_verbatim: escaping::is_harmless(text),
            ..constant
        }
    }

    pub(super) fn condition(
        truth: Option<bool>,
        mut if_true: Vec<Operand>,
        mut if_false: Vec<Operand>,
    ) -> Value<'r> {
        if_true.truncate(MAX_GUARDS_OF_CONDITION);
        if_false.truncate(MAX_GUARDS_OF_CONDITION);
        let forecast = Forecast::of_answer(truth);
        Value { truth, forecast, guards: Guards { if_true, if_false }, ..Type::BOOLEAN.into() }
    }

    pub(super) fn foreseen(self, forecast: Forecast) -> Value<'r> {
        Value { forecast, ..self }
    }

    /// A condition whose answer the context may settle, where the template alone does not.
    pub(super) fn answered(self, answer: Option<bool>) -> Value<'r> {
        let forecast = Forecast::of_answer(self.truth.or(answer));
        self.foreseen(forecast)
    }

    pub(super) fn list(item: Value<'r>) -> Value<'r> {
        if item.depth >= MAX_LITERAL_DEPTH {
            return Value::default();
        }
        let (depth, ty) = (item.depth + 1, Type::list(item.ty().clone()));
        Value { depth, ..Value::new(ty, Form::List(Rc::new(item))) }
    }

    pub(super) fn tuple(parts: Vec<Value<'r>>) -> Value<'r> {
        let depth = parts.iter().map(|part| part.depth).max().unwrap_or(0) + 1;
        if depth > MAX_LITERAL_DEPTH {
            return Value::default();
        }
        let ty = Type::tuple(parts.iter().map(|part| part.ty().clone()));
        let forecast = Forecast::of_list(parts.iter().map(|part| &part.forecast));
        Value { depth, forecast, ..Value::new(ty, Form::Tuple(parts.into())) }
    }

    pub(super) fn ty(&self) -> &Type {
        &self.operand.ty
    }

    pub(super) fn typed(self, operand: Operand) -> Value<'r> {
        Value { operand, ..self }
    }

    pub(super) fn generated(self, is_generator: bool) -> Value<'r> {
        Value { is_generator, ..self }
    }

    pub(super) fn guarding(self, present: Vec<Operand>) -> Value<'r> {
        Value { guards: Guards { if_true: present, ..self.guards }, ..self }
    }

    /// All that must be there if the value is true.
    pub(super) fn shown_if_true(&self) -> Vec<Operand> {
        let own = self.operand.path.is_some().then_some(&self.operand);
        self.guards.if_true.iter().chain(own).cloned().collect()
    }

    /// Whether it can be true with only the data that the context declares.
    pub(super) fn needs_only_known(&self) -> bool {
        let guards = self.shown_if_true();
        !guards.is_empty() && guards.iter().all(|it| !it.ty.is_unknown())
    }

    pub(super) fn negated(&self) -> Value<'r> {
        Value::condition(
            self.truth.map(|truth| !truth),
            self.guards.if_false.clone(),
            self.shown_if_true(),
        )
        .answered(self.forecast.truth.map(|truth| !truth))
    }

    /// The same value, where it may not be what its type says.
    pub(super) fn untyped(self) -> Value<'r> {
        let is_verbatim = !self.may_be_escaped();
        match self.form {
            Form::Data | Form::Text(_) | Form::List(_) | Form::Tuple(_) => {
                Value::from(self.operand.untyped())
                    .guarding(self.guards.if_true)
                    .verbatim_if(is_verbatim)
            }
            _ => self,
        }
    }

    /// What a loop over it gives.
    pub(super) fn item(&self, checker: &mut Checker<'_>) -> Value<'r> {
        match (&self.form, &self.ty().kind) {
            (Form::List(item), _) => Value::clone(item),
            (Form::Tuple(_), _) if checker.is_guessing() => {
                let list = checker.computed(self.ty().clone());
                self.becomes(checker, &list);
                checker.iterate(&list).into()
            }
            (Form::Difference(operands), _) => {
                self.need_operands(checker, Sort::Set);
                checker.iterate(&operands[0]).into()
            }
            _ if is_text(self.ty()) => Type::STRING.into(),
            _ if self.ty().is_unknown() || self.ty().list_item().is_some() => {
                checker.iterate(&self.operand).into()
            }
            // The keys of a dict may be numbers in the program, although JSON spells them as text.
            _ => Value::default(),
        }
    }

    /// The item at a fixed place, which counts from the end if it is negative.
    pub(super) fn item_at(&self, checker: &mut Checker<'_>, index: i128) -> Value<'r> {
        fn at<T>(parts: &[T], index: i128) -> Option<&T> {
            let from_start = if index < 0 { index + parts.len() as i128 } else { index };
            parts.get(usize::try_from(from_start).ok()?)
        }
        let mut item = match (&self.form, self.ty().tuple_parts()) {
            (Form::Tuple(parts), _) => return at(parts, index).cloned().unwrap_or_default(),
            (_, Some(parts)) => {
                let ty = at(parts, index).map(|part| part.get().clone()).unwrap_or_default();
                Operand { ty, ..checker.iterate(&self.operand) }.into()
            }
            _ => self.item(checker),
        };
        if checker.is_guessing() && self.operand.path.is_some() {
            let from_either_end = usize::try_from(if index < 0 { !index } else { index });
            let step = Step::Position(from_either_end.unwrap_or(usize::MAX));
            let placed = self.operand.step(step, item.ty().clone());
            checker.use_whole(&placed);
            if index >= 0 {
                item.operand = placed;
            }
        }
        item
    }

    pub(super) fn is_tuple(&self) -> bool {
        matches!(self.form, Form::Tuple(_)) || self.ty().tuple_parts().is_some()
    }

    fn is_empty_list(&self) -> bool {
        self.forecast.only().and_then(|it| it.as_array()).is_some_and(Vec::is_empty)
    }

    /// A value that is one of the two.
    pub(super) fn or(self, other: Value<'r>, checker: &mut Checker<'_>) -> Value<'r> {
        // Two signatures do not merge into one.
        let ty = match self.is_function() || other.is_function() {
            true => Type::UNKNOWN,
            // An empty list adds no kind of item.
            false if other.is_empty_list() && self.ty().list_item().is_some() => self.ty().clone(),
            false if self.is_empty_list() && other.ty().list_item().is_some() => other.ty().clone(),
            false => Type::any_of([self.ty().clone(), other.ty().clone()]),
        };
        let forecast = self.forecast.or(&other.forecast);
        let is_verbatim = !self.may_be_escaped() && !other.may_be_escaped();
        if self.operand.path.is_some() && self.operand.path == other.operand.path {
            return Value::from(Operand { ty, ..self.operand })
                .foreseen(forecast)
                .verbatim_if(is_verbatim);
        }
        let either = checker.either(&self.operand, ty);
        self.becomes(checker, &either);
        other.becomes(checker, &either);
        // What is read from it can no longer be traced.
        self.use_whole(checker);
        other.use_whole(checker);
        Value::from(either).foreseen(forecast).verbatim_if(is_verbatim)
    }

    /// Notes that all of it may reach the prompt.
    pub(super) fn use_whole(&self, checker: &mut Checker<'_>) {
        match &self.form {
            Form::List(item) => item.use_whole(checker),
            Form::Tuple(parts) => parts.iter().for_each(|part| checker.use_whole(&part.operand)),
            _ => checker.use_whole(&self.operand),
        }
    }

    pub(super) fn is_function(&self) -> bool {
        matches!(self.form, Form::Block { .. }) || matches!(self.ty().kind, Kind::Function(_))
    }
}

pub(super) fn is_text(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Enum(values) => values.iter().all(|value| value.is_string()),
        kind => matches!(kind, Kind::String),
    }
}

pub(super) fn is_number(ty: &Type) -> bool {
    matches!(ty.kind, Kind::Integer | Kind::Number)
}

impl From<Operand> for Value<'_> {
    fn from(operand: Operand) -> Self {
        Value { operand, ..Value::default() }
    }
}

impl From<Type> for Value<'_> {
    fn from(ty: Type) -> Self {
        Operand::from(ty).into()
    }
}
