//! Makes Python's values from data. The declared type tells what JSON cannot: which objects are
//! instances, which arrays are sets or tuples, and which keys stand for the results of methods.

use std::rc::Rc;
use std::sync::Arc;

use base::data::{self, Content};
use base::limits::{MAX_NESTING, MAX_VALUES};
use base::types::{
    Attribute, Class, ClassKind, DATETIME_KEY, Initial, Kind, LibraryClass, Role, SET_KEY, Type,
};
use serde_json::{Map, Value as Json};

use super::instance::{Instance, Member};
use super::time::Time;
use super::value::{Callable, Dict, Shape, Value, list, sequence, stand_in};
use super::{library, models, sets};

type Object = Map<String, Json>;

static UNKNOWN: Type = Type::UNKNOWN;

pub(crate) fn from_json(json: &Json, ty: &Type) -> Value {
    Converter { depth: 0, made_by_default: 0, is_in_model: false, keeps_enum_values: false }
        .value(json, ty)
}

/// What a name means in the root of the data.
pub(crate) fn member(root: &Value, name: &str) -> Option<Value> {
    match root {
        Value::Dict(dict) => dict.field(name),
        Value::Instance(it) => it.attributes.field(name).or_else(|| {
            let is_wrapper = it.class.defines(Class::ROOT_MODEL);
            member(&it.attributes.field(Class::ROOT_FIELD).filter(|_| is_wrapper)?, name)
        }),
        _ => None,
    }
}

/// The date or the date and time that `value` spells, if it is such a text.
pub(crate) fn spelled_time(value: &Value) -> Option<Value> {
    Time::parse(value.as_str()?, "datetime").map(Value::from)
}

/// Whether the context is only what samples show, which cannot tell a field from a method.
///
/// A sample declares the context's fields with its own outermost keys. A schema never does.
pub(super) fn is_from_samples(context: &Type) -> bool {
    let first = context.as_record().and_then(|it| it.fields.first()?.1.declared_at.as_ref());
    first.is_some_and(|key| {
        data::parse(&key.source).is_ok_and(|root| match &root.content {
            Content::Map(entries) => entries.values().any(|it| it.key_span == key.span),
            _ => false,
        })
    })
}

struct Converter {
    depth: usize,
    /// The instances that a `default_factory` has made. Classes may make each other without end.
    made_by_default: usize,
    /// Pydantic turns a whole number into a float where the type says so.
    is_in_model: bool,
    keeps_enum_values: bool,
}

impl Converter {
    fn value(&mut self, json: &Json, ty: &Type) -> Value {
        if let Some(instance) = self.instance(json, ty) {
            return instance;
        }
        if let Some(value) = LibraryClass::of(ty).and_then(|it| library::from_json(it, json)) {
            return value;
        }
        match json {
            Json::Null => Value::None,
            Json::Bool(it) => (*it).into(),
            Json::Number(it) => match it.as_i128() {
                Some(it) if !(self.is_in_model && matches!(ty.kind, Kind::Number)) => it.into(),
                _ => it.as_f64().unwrap_or(f64::NAN).into(),
            },
            Json::String(text) => (ty.alternatives().iter())
                .filter(|it| matches!(it.kind, Kind::Time))
                .find_map(|it| Time::parse(text, python_name(it)?))
                .map_or_else(|| text.as_str().into(), Value::from),
            Json::Array(items) => {
                let ty = ty.alternatives().iter().find(|it| it.list_item().is_some());
                self.collection(items, ty.unwrap_or(&UNKNOWN))
            }
            Json::Object(object) => {
                self.marked(object).unwrap_or_else(|| self.dict(object, ty, |_| true).into())
            }
        }
    }

    /// The date or set that an object stands for by its only key.
    fn marked(&mut self, object: &Object) -> Option<Value> {
        match object.iter().next().filter(|_| object.len() == 1)? {
            (key, Json::String(text)) if key == DATETIME_KEY => {
                Time::parse(text, "datetime").map(Value::from)
            }
            (key, Json::Array(items)) if key == SET_KEY => {
                Some(self.collection(items, &Type::set(Type::UNKNOWN)))
            }
            _ => None,
        }
    }

    /// The key of a dict, which data can spell only as a text.
    fn key(&mut self, text: &str, ty: &Type) -> Value {
        let takes = |is_it: fn(&Kind) -> bool| ty.alternatives().iter().any(|it| is_it(&it.kind));
        let is_scalar = takes(|it| matches!(it, Kind::Integer | Kind::Number | Kind::Boolean))
            && !takes(|it| matches!(it, Kind::String));
        let scalar = is_scalar.then(|| text.parse::<Json>().ok()).flatten();
        let scalar = scalar.filter(|it| it.is_number() || it.is_boolean());
        self.value(&scalar.unwrap_or_else(|| text.into()), ty)
    }

    fn collection(&mut self, items: &[Json], ty: &Type) -> Value {
        let items = items.iter().enumerate().map(|(at, item)| {
            let part = ty.tuple_parts().and_then(|parts| parts.get(at)).map(|it| it.get());
            self.value(item, part.or(ty.list_item()).unwrap_or(&UNKNOWN))
        });
        let items = items.collect();
        match python_name(ty) {
            Some("frozenset") => sets::of(Shape::FrozenSet, items),
            _ if ty.is_set() => sets::of(Shape::Set, items),
            name if name == Some("tuple") || ty.tuple_parts().is_some() => {
                sequence(Shape::Tuple, items)
            }
            _ => list(items),
        }
    }

    /// A dict of the keys and methods that `is_wanted`.
    fn dict(&mut self, object: &Object, ty: &Type, is_wanted: impl Fn(&str) -> bool) -> Dict {
        let (mut dict, record) = (Dict::default(), ty.as_record());
        dict.origin = Some(ty.clone());
        for (key, json) in object.iter().filter(|(key, _)| is_wanted(key)) {
            let ty = record.and_then(|it| it.type_of(key)).unwrap_or(&UNKNOWN);
            if matches!(ty.kind, Kind::Function(_)) {
                continue;
            }
            let value = self.value(json, ty);
            let key = match record.and_then(|it| it.key.as_ref()) {
                Some(ty) => self.key(key, ty.get()),
                None => key.as_str().into(),
            };
            dict.entries().insert(key, value);
        }
        for field in record.iter().flat_map(|it| it.fields.values()) {
            if let Kind::Function(function) = &field.ty.get().kind
                && is_wanted(&field.name)
            {
                let result = object.get(&*field.name).map(|it| self.value(it, &function.returns));
                let method = result.map(|it| Callable::Given(field.name.clone(), it).into());
                let method = method.unwrap_or_else(|| stand_in(&*field.name));
                dict.methods.push((field.name.clone(), method));
            }
        }
        dict
    }

    /// The instance that `json` spells, of the class in `ty` that fits it best.
    fn instance(&mut self, json: &Json, ty: &Type) -> Option<Value> {
        let record = ty.as_record()?;
        let mut enums = record.classes.iter().filter(|it| it.is_enum());
        if let Some((class, member)) = enums.find_map(|it| Some((it, member_for(it, json)?))) {
            return Some(self.enum_member(class, member, json, ty));
        }
        if let [class] = &record.classes[..]
            && class.defines(Class::ROOT_MODEL)
            && !json.is_null()
            && self.depth < MAX_NESTING
        {
            let is_own =
                |key: &String| key == Class::ROOT_FIELD || models::is_inherited(class, key);
            let is_wrapped = json.as_object().is_some_and(|it| it.keys().all(is_own));
            let root = json.get(Class::ROOT_FIELD).filter(|_| is_wrapped).unwrap_or(json);
            let object = Object::from_iter([(Class::ROOT_FIELD.to_owned(), root.clone())]);
            return Some(self.of_class(class, &object, ty));
        }
        let mut classes = record.classes.iter();
        match json {
            Json::Array(items) => {
                let class = classes.find(|it| {
                    it.kind == ClassKind::NamedTuple && it.fields().count() >= items.len()
                })?;
                let names = class.fields().map(|it| it.name.to_string());
                Some(self.of_class(class, &names.zip(items.iter().cloned()).collect(), ty))
            }
            Json::Object(object) => {
                let class = classes.min_by_key(|it| misfit(it, object))?;
                if class.is_enum() {
                    return Some(self.enum_member(class, class.attributes.first()?, json, ty));
                }
                // A union of a class and a dict is no struct, and its data may be the dict.
                let is_sure = record.is_struct || record.rest.is_none();
                (is_sure || misfit(class, object).0 == 0).then(|| self.of_class(class, object, ty))
            }
            _ => None,
        }
    }

    fn enum_member(
        &mut self,
        class: &Arc<Class>,
        member: &Attribute,
        json: &Json,
        ty: &Type,
    ) -> Value {
        let member = Member::of(member);
        if self.keeps_enum_values {
            return member.value;
        }
        let is_method = |name: &str| class.defines(name);
        let attributes = self.dict(json.as_object().unwrap_or(&Object::new()), ty, is_method);
        Instance::of_enum(class, member, attributes).into()
    }

    fn of_class(&mut self, class: &Arc<Class>, object: &Object, ty: &Type) -> Value {
        let outer = (self.is_in_model, self.keeps_enum_values);
        self.is_in_model |= class.kind == ClassKind::Model;
        self.keeps_enum_values = class.defines(Class::ENUM_VALUES);
        self.depth += 1;
        let is_other = |name: &str| {
            class.attributes.iter().all(|it| it.name != name && it.alias.as_deref() != Some(name))
                && !models::is_inherited(class, name)
        };
        let attributes = self.dict(object, ty, is_other);
        let open = ty.as_record().filter(|it| it.rest.is_some());
        let extras = Vec::from_iter(attributes.entries().keys().filter_map(|key| {
            let name = key.as_str()?;
            (!open?.fields.contains_key(name)).then(|| name.into())
        }));
        let mut given = Vec::new();
        for attribute in &class.attributes {
            let (name, ty) = (&attribute.name, attribute.ty.get());
            let json = attribute.find_in(object);
            given.extend(json.map(|_| name.clone()));
            let value = json.map(|it| self.value(it, ty)).or_else(|| self.initial(attribute));
            attributes.entries().extend(value.map(|it| ((**name).into(), it)));
        }
        self.depth -= 1;
        (self.is_in_model, self.keeps_enum_values) = outer;
        Instance::new(class, Rc::new(attributes), given, extras, open.is_some()).into()
    }

    fn initial(&mut self, attribute: &Attribute) -> Option<Value> {
        let ty = attribute.ty.get();
        let known = match &attribute.initial {
            Initial::Required if attribute.role == Role::Computed => None,
            Initial::Required => return None,
            // Pydantic leaves a default as it is written, so `0` does not become `0.0`.
            Initial::Literal(json) => Some(from_json(json, ty)),
            Initial::Named(name) => self.named(name, ty),
            Initial::Computed => None,
        };
        Some(known.unwrap_or_else(|| stand_in(&*attribute.name)))
    }

    /// The member of an enum that is called `name`, or a new instance of the class of that name.
    fn named(&mut self, name: &str, ty: &Type) -> Option<Value> {
        ty.as_record()?.classes.iter().find_map(|class| {
            if class.is_enum() {
                let member = class.attributes.iter().find(|it| it.name == name)?;
                return Some(Instance::of_enum(class, Member::of(member), Dict::default()).into());
            }
            self.made_by_default += 1;
            let has_room = self.depth < MAX_NESTING && self.made_by_default < MAX_VALUES;
            (has_room && class.name == name).then(|| self.of_class(class, &Object::new(), ty))
        })
    }
}

/// The value that a field has if nothing is given for it.
pub(super) fn initial(attribute: &Attribute) -> Option<Value> {
    Converter { depth: 0, made_by_default: 0, is_in_model: true, keeps_enum_values: false }
        .initial(attribute)
}

/// The built-in class that a list or a time is, which the reader of Python puts in its name.
fn python_name(ty: &Type) -> Option<&str> {
    ty.name.as_deref()?.split('<').next()
}

/// Data spells a member of an enum as its value or its name, or as an object with one of those.
fn member_for<'a>(class: &'a Class, json: &Json) -> Option<&'a Attribute> {
    let (value, name) = (json.get("value").unwrap_or(json), json.get("name").unwrap_or(json));
    let has_value = |it: &&Attribute| matches!(&it.initial, Initial::Literal(own) if own == value);
    let mut members = class.attributes.iter();
    members.clone().find(has_value).or_else(|| members.find(|it| name.as_str() == Some(&it.name)))
}

/// How many fields of `class` the object lacks or contradicts, and how many other keys it has.
fn misfit(class: &Class, object: &Object) -> (usize, usize) {
    let is_wrong = |field: &&Attribute| match (field.find_in(object), &field.ty.get().kind) {
        (Some(given), Kind::Enum(allowed)) => !given.is_null() && !allowed.contains(given),
        (Some(_), _) => false,
        (None, _) => matches!(field.initial, Initial::Required),
    };
    let known = class.attributes.iter().filter(|it| it.find_in(object).is_some()).count();
    let wrong = if class.is_enum() { usize::MAX } else { class.fields().filter(is_wrong).count() };
    (wrong, object.len().saturating_sub(known))
}
