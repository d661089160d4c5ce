//! Turns JSON into the values that a Go program would hold.
//!
//! Inside a struct, the declared type decides. Elsewhere all is `map[string]any` and `[]any`,
//! and a number with no fraction or exponent is an `int`.

use std::rc::Rc;
use std::sync::Arc;

use base::limits::{Budget, Limit, MAX_NESTING};
use base::types::{Field, Kind, Record, Type};
use serde_json::Value as Json;

use super::function::Fault;
use super::time::Time;
use super::value::{
    ANY, IntegerType, List, Map, Named, Pointer, Struct, Value, is_pointer_item, type_name,
};

pub(super) fn read(json: &Json, ty: &Type) -> Result<Value, Fault> {
    DataConverter { any: ANY.into(), budget: Budget::default(), depth: 0 }.loose(json, ty)
}

struct DataConverter {
    any: Rc<str>,
    /// Pays for the fields of structs, which exist whether the data has them or not.
    budget: Budget,
    depth: usize,
}

impl DataConverter {
    /// A value in a place of type `any`. `ty` only tells where the structs and times are.
    fn loose(&mut self, json: &Json, ty: &Type) -> Result<Value, Fault> {
        Ok(match json {
            _ if ty.methods.is_some() => return self.typed(json, ty),
            Json::Null => Value::Nil,
            Json::Bool(truth) => Value::Bool(*truth),
            Json::Number(number) => (number.as_i64())
                .map_or_else(|| Value::Float(number.as_f64().unwrap_or_default()), Value::int),
            Json::String(_) if matches!(ty.kind, Kind::Time) => return self.typed(json, ty),
            Json::String(text) => Value::string(text),
            Json::Array(items) => {
                let unknown = Type::UNKNOWN;
                let ty = ty.list_item().unwrap_or(&unknown);
                let items = items.iter().map(|item| self.loose(item, ty));
                let items = items.collect::<Result<_, _>>()?;
                Value::List(List::new(Rc::clone(&self.any), items))
            }
            Json::Object(entries) => match &ty.kind {
                Kind::Record(record) if record.is_struct => self.structure(json, ty, record)?,
                _ => {
                    let (record, unknown) = (ty.as_record(), Type::UNKNOWN);
                    let entries = entries.iter().map(|(key, json)| {
                        let ty = record.and_then(|record| record.type_of(key)).unwrap_or(&unknown);
                        Ok((key.as_bytes().into(), self.loose(json, ty)?))
                    });
                    let entries = entries.collect::<Result<_, Fault>>()?;
                    let item_type = Rc::clone(&self.any);
                    Value::Map(Rc::new(Map { item_type, entries, zero: Value::Nil, is_nil: false }))
                }
            },
        })
    }

    /// A value of type `ty`. Null gives the type's zero value.
    fn typed(&mut self, json: &Json, ty: &Type) -> Result<Value, Fault> {
        if ty.methods.is_some() {
            let value = self.typed(json, &Type { methods: None, ..ty.clone() })?;
            return Ok(Value::Named(Rc::new(Named { ty: ty.clone(), value })));
        }
        let name = type_name(ty);
        if name == ANY {
            return self.loose(json, ty);
        }
        let is_nil = json.is_null();
        let value = match &ty.kind {
            // An interface, which may hold any kind of value.
            Kind::Record(record) if record.is_struct && record.rest.is_some() && !is_nil => {
                return self.loose(json, ty);
            }
            Kind::Boolean => json.as_bool().or(is_nil.then_some(false)).map(Value::Bool),
            Kind::Integer => (json.as_number().and_then(|number| number.as_i128()))
                .or(is_nil.then_some(0))
                .map(|number| Value::Integer(number, IntegerType::of(ty))),
            Kind::Number => json.as_f64().or(is_nil.then_some(0.0)).map(|number| {
                if name == "float32" { Value::Float32(number as f32) } else { Value::Float(number) }
            }),
            Kind::Time if is_nil => Some(Value::Time(Time::ZERO)),
            Kind::Time => json.as_str().and_then(Time::parse).map(Value::Time),
            Kind::List(item) if is_nil || json.is_array() => {
                let items = json.as_array().into_iter().flatten();
                let items = items.map(|json| self.item(json, item.get()));
                let list = List::new(name["[]".len()..].into(), items.collect::<Result<_, _>>()?);
                Some(Value::List(List { is_nil, ..list }))
            }
            Kind::Record(record) if is_nil || json.is_object() => Some(match &record.rest {
                Some(item) if !record.is_struct => {
                    self.map(json, item.get(), &name["map[string]".len()..])?
                }
                _ => self.structure(json, ty, record)?,
            }),
            Kind::List(_) | Kind::Record(_) => None,
            _ => json.as_str().or(is_nil.then_some("")).map(Value::string),
        };
        value.ok_or_else(|| Fault::from(format!("the data does not fit the type `{name}`")))
    }

    fn map(&mut self, json: &Json, item: &Type, item_type: &str) -> Result<Value, Fault> {
        let entries = (json.as_object().into_iter().flatten())
            .map(|(key, json)| Ok((key.as_bytes().into(), self.item(json, item)?)))
            .collect::<Result<_, Fault>>()?;
        // Zero values end at some depth, since a struct may hold a map of its own kind.
        let is_nil = json.is_null();
        let zero = match item.kind {
            Kind::Record(_) if is_nil && self.depth > 2 => Value::Nil,
            _ => self.deeper(|reader| reader.item(&Json::Null, item))?,
        };
        Ok(Value::Map(Rc::new(Map { item_type: item_type.into(), entries, zero, is_nil })))
    }

    fn item(&mut self, json: &Json, ty: &Type) -> Result<Value, Fault> {
        if is_pointer_item(ty) { self.pointer(json, ty) } else { self.typed(json, ty) }
    }

    fn pointer(&mut self, json: &Json, ty: &Type) -> Result<Value, Fault> {
        let target = if json.is_null() { None } else { Some(self.typed(json, ty)?) };
        Ok(Value::Pointer(Rc::new(Pointer { target_type: type_name(ty).into(), target })))
    }

    fn structure(&mut self, json: &Json, ty: &Type, record: &Arc<Record>) -> Result<Value, Fault> {
        let record = &with_other_keys(record, json);
        self.budget.spend(record.fields.len())?;
        let values = self.deeper(|reader| {
            let values = record.fields.values().map(|field| {
                let (json, ty) = (member(json, &field.name), field.ty.get());
                let value = match ty.kind {
                    Kind::Function(_) => return Ok(None),
                    _ if field.is_pointer => reader.pointer(json, ty),
                    _ => reader.typed(json, ty),
                };
                value.map(Some).map_err(|fault| fault.within(&field.name))
            });
            values.collect()
        })?;
        let (name, record) = (type_name(ty).into(), Arc::clone(record));
        Ok(Value::Struct(Rc::new(Struct { name, record, values })))
    }

    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        if self.depth == MAX_NESTING {
            return Err(Limit::Nesting.into());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

/// An open struct, such as one that embeds an unknown type, has whatever else the data gives it.
fn with_other_keys(record: &Arc<Record>, json: &Json) -> Arc<Record> {
    let (Some(rest), Some(entries)) = (&record.rest, json.as_object()) else {
        return Arc::clone(record);
    };
    let mut record = Record::clone(record);
    for key in entries.keys() {
        let field = || Arc::new(Field::new(key, rest.clone()));
        record.fields.entry(key.as_str().into()).or_insert_with(field);
    }
    Arc::new(record)
}

/// Like `encoding/json`, this takes a key in another case if there is none with the exact name.
fn member<'j>(json: &'j Json, name: &str) -> &'j Json {
    let in_any_case = || json.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    json.get(name).or_else(|| Some(in_any_case()?.1)).unwrap_or(&Json::Null)
}
