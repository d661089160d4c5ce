//! Works out the type of a value: from annotations where there are some, and else from the value itself.

use std::rc::Rc;
use std::sync::Arc;

use base::limits::{MAX_STEPS_PER_TYPE, MAX_STEPS_PER_VALUE, MAX_VALUE_DEPTH};
use base::secrets::looks_secret;
use base::source::Span;
use base::types::{Field, Kind, LazyType, Record, Type};

use super::heap::{Keys, Slot};
use super::leads::Lead;
use super::results::MARKUP;
use super::results::{Carrier, Exposure};
use super::thunks::Recipe;
use super::tracer::Tracer;
use super::value::{Instance, Origin, Value};
use crate::code::{Code, Language};
use crate::types;

impl<'a> Tracer<'_, 'a> {
    /// The field that a template sees for a passed value.
    pub(super) fn field_of(&mut self, name: &str, slot: &Slot<'a>, depth: usize) -> Field {
        let describe = |this: &mut Self| {
            let ty = this.type_of(&slot.value, depth);
            // No secret may reach a preview.
            let is_secret = looks_secret(name) || this.is_secret(&slot.value);
            let ty = if is_secret { without_examples(&ty) } else { ty };
            let is_shown = ty.is_scalar() && !is_secret;
            (
                ty,
                is_shown
                    .then(|| {
                        this.within(MAX_STEPS_PER_VALUE / 10, |this| this.constant_of(&slot.value))
                    })
                    .flatten(),
            )
        };
        let (ty, example) =
            if depth == 0 { self.apart(MAX_STEPS_PER_TYPE, describe) } else { describe(self) };
        let constant = if looks_secret(name) { None } else { self.constant_in(&slot.value) };
        let declared_at = slot.at.map(|it| it.location());
        let choices = match self.peek(&slot.value) {
            Value::Any(all) if !looks_secret(name) && !self.is_secret(&slot.value) => {
                all.iter().filter_map(|it| self.example_of(it)).collect()
            }
            _ => Vec::new(),
        };
        Field { declared_at, example, constant, choices, ..Field::new(name, ty) }
    }

    /// The type of a struct, in which each field that holds a constant has that as its example.
    pub(super) fn with_constants(&mut self, ty: Type, instance: Instance<'a>) -> Type {
        let Kind::Record(record) = &ty.kind else { return ty };
        let mut record = Record::clone(record);
        for (name, slot) in self.keys(instance.fields).known {
            let example = self
                .within(MAX_STEPS_PER_VALUE / 10, |this| this.constant_of(&slot.value))
                .filter(|_| !looks_secret(&name));
            record
                .fields
                .get_mut(&name)
                .into_iter()
                .for_each(|field| Arc::make_mut(field).example = example.clone());
        }
        Type { kind: Kind::Record(Arc::new(record)), ..ty }
    }

    /// The type of an object that holds the values, with each of an engine's globals that it does not hide.
    pub(super) fn with_globals(&mut self, ty: Type, globals: &Keys<'a>) -> Type {
        let mut record = match &ty.kind {
            _ if globals.known.is_empty() => return ty,
            Kind::Record(record) => Record::clone(record),
            _ => return Type::UNKNOWN,
        };
        for (name, slot) in &globals.known {
            record
                .fields
                .entry(name.clone())
                .or_insert_with(|| self.field_of(name, slot, 0).into());
        }
        Type { kind: Kind::Record(Arc::new(record)), ..ty }
    }

    fn constant_of(&mut self, value: &Value<'a>) -> Option<serde_json::Value> {
        let forced = self.force(value);
        self.example_of(&forced).filter(|_| !self.is_secret(value))
    }

    pub(super) fn record_of(&mut self, keys: &Keys<'a>, depth: usize) -> Type {
        let fields =
            Vec::from_iter(keys.known.iter().map(|(name, slot)| self.field_of(name, slot, depth)));
        if depth > 0 {
            self.inner_exposure = self.inner_exposure.max(keys.carrier.exposure);
        }
        // An empty map is a default, for which other callers give a full one.
        let is_open = !keys.gaps.is_empty() || depth > 0 && fields.is_empty();
        Record::new(fields, is_open.then(|| Type::UNKNOWN.into())).into()
    }

    pub(super) fn type_of(&mut self, value: &Value<'a>, depth: usize) -> Type {
        let declared = self.declared_type(value).unwrap_or_default();
        if is_informative(&declared) || depth > MAX_VALUE_DEPTH {
            return declared;
        }
        let alternatives = match self.peek(value) {
            Value::Any(alternatives) => alternatives,
            _ => self.force(value).alternatives().into(),
        };
        let is_empty = |this: &Self, it: &Value<'a>| match this.peek(it) {
            Value::List(list) => {
                this.heap[list].items.is_empty() && this.heap[list].effects.is_empty()
            }
            other => matches!(other, Value::Null),
        };
        let telling = Vec::from_iter(alternatives.iter().filter(|it| !is_empty(self, it)));
        let types = Vec::from_iter(
            telling
                .into_iter()
                .map(|it| self.deeper(|this| this.type_of_one(it, depth)).unwrap_or_default()),
        );
        // Alternatives of different kinds would make every use of the value look wrong for one of them.
        match merged(types) {
            ty if self.steps > 0 && !matches!(ty.kind, Kind::Unknown | Kind::Union(_)) => ty,
            _ => declared,
        }
    }

    fn type_of_one(&mut self, value: &Value<'a>, depth: usize) -> Type {
        match value {
            Value::Thunk(_) => {
                // The alternatives of a thunk may have that thunk among them.
                let declared = self.declared_type(value).filter(is_informative);
                let forced = self.force(value);
                declared.unwrap_or_else(|| self.type_of(&forced, depth))
            }
            Value::Boolean(_) => Type::BOOLEAN,
            Value::Integer(_) => Type::INTEGER,
            // An empty text often holds the place of a value of any type, which other code puts there.
            Value::Text(text) if text.len() == 0 => Type::UNKNOWN,
            Value::Text(_) | Value::Filled(_) => Type::STRING,
            Value::Map(map) => {
                let keys = self.keys(*map);
                self.record_of(&keys, depth + 1)
            }
            Value::List(list) => {
                let items = Value::any_of(self.items(*list).0);
                Type::list(self.type_of(&items, depth + 1))
            }
            _ => self.declared_type(value).unwrap_or_default(),
        }
    }

    /// The type that annotations give the value. Nothing runs for this, but names are looked up.
    pub(super) fn declared_type(&mut self, value: &Value<'a>) -> Option<Type> {
        let thunk = match value {
            Value::OfType(ty) => return Some(Type::clone(ty)),
            Value::Declared(_, code, annotation) => return self.written(code, annotation.span),
            Value::Instance(it) => return self.written(it.class.code, it.class.class.span),
            Value::Thunk(thunk) => *thunk,
            _ => return None,
        };
        self.deeper(|this| {
            let own = match &this.heap[thunk].recipe.clone() {
                Recipe::Declared(inner, code, annotation) => {
                    // What is passed may be of a subclass, or have more keys than an interface asks for.
                    let inner = this
                        .declared_type(inner)
                        .filter(|it| it.as_record().is_some() && is_informative(it));
                    return inner.or_else(|| this.written(code, annotation.span));
                }
                Recipe::Member(owner, name) => this
                    .declared_type(owner)
                    .and_then(|it| Some(it.as_record()?.fields.get(*name)?.ty.get().clone())),
                Recipe::Item(list) => {
                    this.declared_type(list).and_then(|it| it.list_item().cloned())
                }
                Recipe::Call(callee, _) => match this.force(callee) {
                    Value::Function(it) => it
                        .definition
                        .function
                        .returns
                        .as_ref()
                        .and_then(|ty| this.written(it.definition.code, ty.span)),
                    Value::Class(it) => this.written(it.code, it.class.span),
                    _ => None,
                },
                Recipe::Global(_) | Recipe::Expression(_) | Recipe::Struct(..) => {
                    let next = this.step(thunk);
                    this.declared_type(&next)
                }
                Recipe::Joined(_) => Some(Type::STRING),
                _ => None,
            };
            own.filter(|it| !matches!(it.kind, Kind::Function(_))).or_else(|| {
                let next = this.result_of(thunk)?;
                this.declared_type(&next)
            })
        })?
    }

    fn written(&self, code: &Code, span: Span) -> Option<Type> {
        let (path, word) = (code.source.path(), &code.source.text()[span.range()]);
        let builtin = types::builtin(path, word)
            .filter(|_| code.index.assigned_variables.of(word).is_empty());
        let ty = builtin.unwrap_or_else(|| types::written_at(self.sources.snapshot, path, span));
        (!matches!(ty.kind, Kind::Unknown | Kind::Null)).then_some(ty)
    }

    /// An item of a list of which only the type may be known.
    pub(super) fn unknown_item(&mut self, list: &Value<'a>, origin: Origin<'a>) -> Value<'a> {
        let at = self.frame().body;
        let item = self.defer(at, Recipe::Item(list.clone()));
        self.resolve(item, Value::Unknown(origin));
        Value::Thunk(item)
    }

    /// The fields of an object as the keys of a map.
    pub(super) fn keys_of_type(&mut self, object: &Value<'a>, origin: Origin<'a>) -> Keys<'a> {
        // An instance of a subclass would have more.
        if let Value::Instance(Instance { class, is_generic: true, .. }) = self.force(object) {
            self.consult(Lead::class(class.code, class.class));
        }
        let ty = self.declared_type(object).unwrap_or_default();
        let Kind::Record(record) = as_data(&ty).kind else { return Keys::open(origin) };
        let slot = |field: &Field| Slot {
            is_sure: !field.optional,
            ..Slot::new(Value::OfType(Rc::new(field.ty.get().clone())))
        };
        let known = record.fields.iter().map(|(name, field)| (name.clone(), slot(field))).collect();
        // An object of TypeScript may have more keys than its type, which only its callers can tell.
        let may_have_more = record.rest.is_some()
            || origin.is_some() && self.code().language == Language::TypeScript;
        // The class may have a serializer of its own.
        let carrier =
            Carrier { class: ty.name.clone(), exposure: Exposure::Returned, ..Carrier::default() };
        Keys { known, gaps: Vec::from_iter(may_have_more.then_some(origin)), carrier }
    }
}

/// Whether it says more than that the value is some list or map.
fn is_informative(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Unknown => false,
        Kind::List(item) => !item.get().is_unknown(),
        Kind::Record(record) => {
            !record.fields.is_empty()
                || record.rest.as_ref().is_some_and(|it| !it.get().is_unknown())
        }
        _ => true,
    }
}

/// The type of the plain maps and lists that an object is dumped to.
fn as_data(ty: &Type) -> Type {
    let later = |ty: &LazyType| {
        let ty = ty.clone();
        LazyType::new(move || as_data(ty.get()))
    };
    match &ty.kind {
        Kind::List(item) => Type::list(later(item)),
        Kind::Record(record) => {
            // Pydantic's own attributes are no part of a dump.
            let is_own = |it: &Field| it.declared_at.is_some() || !it.name.starts_with("model_");
            let fields = record.fields.values().filter(|it| !it.is_method() && is_own(it));
            let fields = fields.map(|it| Field { ty: later(&it.ty), ..Field::clone(it) });
            Kind::Record(Arc::new(Record::new(fields, record.rest.as_ref().map(later)))).into()
        }
        _ => ty.clone(),
    }
}

/// The type of a value whose name makes a secret of all that it holds.
fn without_examples(ty: &Type) -> Type {
    let later = |ty: &LazyType| {
        let ty = ty.clone();
        LazyType::new(move || without_examples(ty.get()))
    };
    let kind = match &ty.kind {
        Kind::List(item) => Kind::List(later(item)),
        Kind::Record(record) => {
            let mut record = Record::clone(record);
            for field in record.fields.values_mut().map(Arc::make_mut) {
                (field.ty, field.example, field.choices) = (later(&field.ty), None, Vec::new());
                field.constant = None;
            }
            Kind::Record(Arc::new(record))
        }
        other => other.clone(),
    };
    Type { kind, ..ty.clone() }
}

/// A field's example stands for all its values, so it is the least plain of them, or none if one is unknown.
fn merged(types: Vec<Type>) -> Type {
    let mut merged = Type::any_of(types.iter().cloned());
    let Kind::Record(record) = &mut merged.kind else { return merged };
    for (name, field) in Arc::make_mut(record).fields.iter_mut().filter(|_| types.len() > 1) {
        let examples = types
            .iter()
            .filter_map(|it| it.as_record()?.fields.get(name))
            .map(|it| it.example.as_ref());
        let has_markup =
            |it: &&serde_json::Value| it.as_str().is_some_and(|it| it.contains(MARKUP));
        let examples: Vec<_> = examples.collect::<Option<_>>().unwrap_or_default();
        let example =
            examples.iter().copied().find(has_markup).or(examples.first().copied()).cloned();
        Arc::make_mut(field).example = example;
    }
    merged
}
