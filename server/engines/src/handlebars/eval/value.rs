//! JavaScript's values, as a view of JSON data.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use base::limits::{Budget, Limit};
use base::types::{Kind, Record, Type};
use ecow::EcoString;
use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::{Map, Value as Json};

use super::BYTES_PER_STEP;

/// Cheap to clone. Arrays and objects carry their declared types, which tell dates from strings.
#[derive(Clone)]
pub enum Value<'a> {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Text<'a>),
    Date(Timestamp),
    /// A slice would not do, because every empty array has an identity of its own.
    Array(&'a Vec<Json>, Option<&'a Type>),
    Object(&'a Map<String, Json>, Option<&'a Record>),
    Extended(Rc<Extended<'a>>),
    /// The result of this piece of the template, which only the user's program can work out.
    StandIn(Arc<str>),
}

/// An object with the entries of another value, and some more.
pub struct Extended<'a> {
    /// Never extended itself.
    base: Value<'a>,
    added: Entries<'a>,
}

pub(super) type Entries<'a> = IndexMap<Text<'a>, Value<'a>>;

/// A string of the data, or one from a template or a helper.
#[derive(Clone)]
pub enum Text<'a> {
    Borrowed(&'a str),
    Shared(EcoString),
}

impl<'a> Value<'a> {
    pub(super) fn from_json(json: &'a Json, ty: Option<&'a Type>) -> Value<'a> {
        match json {
            Json::Null => Value::Null,
            Json::Bool(boolean) => Value::Boolean(*boolean),
            Json::Number(number) => Value::Number(number.as_f64().unwrap_or(f64::NAN)),
            Json::String(text) => ty
                .filter(|ty| ty.alternatives().iter().any(|ty| matches!(ty.kind, Kind::Time)))
                .and_then(|_| text.parse().ok())
                .map_or(Value::String(Text::Borrowed(text)), Value::Date),
            Json::Array(items) => Value::Array(items, ty.and_then(Type::list_item)),
            Json::Object(fields) => Value::Object(fields, ty.and_then(Type::as_record)),
        }
    }

    pub(super) fn empty_object() -> Value<'a> {
        Value::Extended(Rc::new(Extended { base: Value::Undefined, added: Entries::default() }))
    }

    /// A new object with the entries of this value and then those of `hash`.
    pub(super) fn extend(&self, hash: Entries<'a>, budget: &mut Budget) -> Result<Self, Limit> {
        let (base, mut added) = match self {
            Value::Extended(object) => (object.base.clone(), object.added.clone()),
            _ => (self.clone(), Entries::default()),
        };
        added.extend(hash);
        budget.spend(added.len())?;
        Ok(Value::Extended(Rc::new(Extended { base, added })))
    }

    pub(super) fn is_nullish(&self) -> bool {
        matches!(self, Value::Undefined | Value::Null)
    }

    pub(super) fn is_stand_in(&self) -> bool {
        matches!(self, Value::StandIn(_))
    }

    pub(super) fn is_object(&self) -> bool {
        matches!(self, Value::Date(_) | Value::Array(..) | Value::Object(..) | Value::Extended(_))
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Value::Undefined | Value::Null => false,
            Value::Boolean(boolean) => *boolean,
            Value::Number(number) => *number != 0.0,
            Value::String(text) => !text.is_empty(),
            _ => true,
        }
    }

    /// What `with` does not enter: an empty array, and all that is false but zero.
    pub(super) fn is_empty(&self) -> bool {
        match self {
            Value::Number(_) => false,
            Value::Array(items, _) => items.is_empty(),
            _ => !self.is_truthy(),
        }
    }

    /// The value's own property. Handlebars.js hides inherited ones.
    pub(super) fn get(&self, key: &str, budget: &mut Budget) -> Result<Option<Self>, Limit> {
        budget.spend(1 + key.len() / BYTES_PER_STEP)?;
        Ok(match self {
            Value::Object(fields, record) => fields
                .get(key)
                .map(|json| Value::from_json(json, record.and_then(|record| record.type_of(key)))),
            Value::Array(items, _) if key == "length" => Some(items.len().into()),
            Value::Array(items, ty) => {
                as_index(key).and_then(|at| items.get(at)).map(|json| Value::from_json(json, *ty))
            }
            Value::String(text) if key == "length" => Some(units(text, budget)?.count().into()),
            Value::String(text) => match as_index(key) {
                Some(index) => units(text, budget)?.nth(index).map(Value::from_unit),
                None => None,
            },
            Value::Extended(object) => match (object.added.get(key), &object.base) {
                (Some(value), _) => Some(value.clone()),
                (None, Value::Array(..) | Value::String(_)) if key == "length" => None,
                (None, base) => base.get(key, budget)?,
            },
            Value::StandIn(what) => {
                budget.spend(what.len() / BYTES_PER_STEP)?;
                Some(Value::StandIn(format!("{what}.{key}").into()))
            }
            _ => None,
        })
    }

    /// The enumerable properties, in JavaScript's order: indexes ascending, then the rest as added.
    pub(super) fn entries(&self, budget: &mut Budget) -> Result<Vec<(Text<'a>, Self)>, Limit> {
        let numbered = |(index, value): (usize, Self)| (index.to_string().into(), value);
        let mut entries: Vec<(Text<'a>, Self)> = match self {
            Value::Object(fields, record) => fields
                .iter()
                .map(|(key, json)| {
                    let ty = record.and_then(|record| record.type_of(key));
                    (Text::Borrowed(key), Value::from_json(json, ty))
                })
                .collect(),
            Value::Array(items, ty) => {
                budget.spend(items.len())?;
                let items = items.iter().map(|json| Value::from_json(json, *ty));
                items.enumerate().map(numbered).collect()
            }
            Value::String(text) => {
                budget.spend(text.len())?;
                text.encode_utf16().map(Value::from_unit).enumerate().map(numbered).collect()
            }
            Value::Extended(object) => {
                let mut entries: Entries<'a> = object.base.entries(budget)?.into_iter().collect();
                entries.extend(object.added.clone());
                entries.into_iter().collect()
            }
            _ => Vec::new(),
        };
        budget.spend(entries.iter().map(|(key, _)| 1 + key.len() / BYTES_PER_STEP).sum())?;
        entries.sort_by_key(|(key, _)| as_index(key).unwrap_or(usize::MAX));
        Ok(entries)
    }

    /// Half of a surrogate pair becomes U+FFFD, as it does when the host sends it.
    fn from_unit(unit: u16) -> Value<'a> {
        String::from_utf16_lossy(&[unit]).into()
    }

    /// Whether both are the same object.
    pub(super) fn is(&self, other: &Value<'a>) -> bool {
        match (self, other) {
            (Value::Array(a, _), Value::Array(b, _)) => ptr::eq(*a, *b),
            (Value::Object(a, _), Value::Object(b, _)) => ptr::eq(*a, *b),
            (Value::Extended(a), Value::Extended(b)) => Rc::ptr_eq(a, b),
            (Value::StandIn(a), Value::StandIn(b)) => Arc::ptr_eq(a, b),
            (Value::Date(a), Value::Date(b)) => a == b,
            _ => false,
        }
    }

    /// JavaScript's `==`.
    pub(super) fn loosely_equals(&self, other: &Self, budget: &mut Budget) -> Result<bool, Limit> {
        Ok(match (self, other) {
            (a, b) if a.is_nullish() || b.is_nullish() => a.is_nullish() && b.is_nullish(),
            (Value::String(a), Value::String(b)) if ptr::eq::<str>(&**a, &**b) => true,
            (Value::String(text), value) | (value, Value::String(text))
                if !matches!(value, Value::Number(_) | Value::Boolean(_)) =>
            {
                value.prints_as(text, budget)?
            }
            (Value::Number(_) | Value::Boolean(_), _)
            | (_, Value::Number(_) | Value::Boolean(_)) => {
                self.to_number(budget)? == other.to_number(budget)?
            }
            _ => self.is(other),
        })
    }

    fn to_number(&self, budget: &mut Budget) -> Result<f64, Limit> {
        match self {
            Value::Number(number) => Ok(*number),
            Value::Boolean(boolean) => Ok(f64::from(*boolean)),
            Value::Array(items, _) if items.len() > 1 => Ok(f64::NAN),
            Value::String(_) | Value::Array(..) => {
                let text = self.text();
                budget.spend(text.len() / BYTES_PER_STEP)?;
                Ok(parse_number(text.trim()).unwrap_or(f64::NAN))
            }
            _ => Ok(f64::NAN),
        }
    }
}

fn units<'t>(text: &'t str, budget: &mut Budget) -> Result<std::str::EncodeUtf16<'t>, Limit> {
    budget.spend(text.len() / BYTES_PER_STEP)?;
    Ok(text.encode_utf16())
}

/// The array index that `key` spells. `01` and `+1` spell none.
fn as_index(key: &str) -> Option<usize> {
    if key != "0" && !key.starts_with(|first| matches!(first, '1'..='9')) {
        return None;
    }
    key.parse::<u32>().ok().filter(|&index| index < u32::MAX).map(|index| index as usize)
}

fn parse_number(text: &str) -> Option<f64> {
    let radix = match text.get(..2) {
        _ if text.is_empty() => return Some(0.0),
        Some("0x" | "0X") => 16,
        Some("0o" | "0O") => 8,
        Some("0b" | "0B") => 2,
        _ => return text.parse().ok(),
    };
    u64::from_str_radix(&text[2..], radix).ok().map(|number| number as f64)
}

impl From<usize> for Value<'_> {
    fn from(number: usize) -> Self {
        Value::Number(number as f64)
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Value::String(text.into())
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Value::String(Text::Borrowed(text))
    }
}

impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        Text::Shared(text.into())
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Text::Borrowed(text) => text,
            Text::Shared(text) => text,
        }
    }
}

impl Borrow<str> for Text<'_> {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Text<'_> {}

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}
