//! What a template's context can hold. Schemas, samples and hosts are ways to fill this model.

mod class;
mod function;
mod library;
mod merge;
mod outline;

use std::fmt;
use std::sync::{Arc, LazyLock};

use ecow::EcoString;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde_json::Value;

pub use self::class::{Attribute, Class, ClassKind, Initial, Role};
pub use self::function::{Function, Parameter, Purpose};
pub use self::library::{DATETIME_KEY, LibraryClass, SET_KEY};
use crate::rule::Rule;
use crate::source::Location;

/// Cheap to clone. The default is the unknown type, which raises no finding.
#[derive(Clone, Default)]
pub struct Type {
    pub kind: Kind,
    /// What the host calls it, such as `Issue`.
    pub name: Option<Arc<str>>,
    pub nullable: bool,
    /// What the program holds if `kind` is a list. Data spells each of these as an array.
    pub collection: Collection,
    /// Those of a Go type that is no struct, as a struct with the type's name.
    pub methods: Option<Arc<Type>>,
}

#[derive(Clone, Default)]
pub enum Collection {
    #[default]
    List,
    /// A set of Python, which has other methods than a list.
    Set,
    /// Exactly these items, in this order.
    Tuple(Arc<Vec<LazyType>>),
}

#[derive(Clone, Default)]
pub enum Kind {
    #[default]
    Unknown,
    Null,
    Boolean,
    Integer,
    Number,
    String,
    /// A date and time, which data spells as RFC 3339 text and the host holds as an object.
    Time,
    /// One of these scalars.
    Enum(Arc<[Value]>),
    List(LazyType),
    Record(Arc<Record>),
    /// A method, which is a field that can be called.
    Function(Arc<Function>),
    /// Two or more alternatives that have no kind in common. Built by [`Type::any_of`].
    Union(Arc<[Type]>),
}

#[derive(Clone, Default)]
pub struct Record {
    pub fields: IndexMap<EcoString, Arc<Field>, FxBuildHasher>,
    /// The type of every other key. A closed record has none, and a map has nothing else.
    pub rest: Option<LazyType>,
    /// What the keys of a map are in the program, though data spells each as a text.
    pub key: Option<LazyType>,
    /// The program holds a struct or an instance of a class, not a map that happens to have these keys.
    pub is_struct: bool,
    /// The Python classes of which a value may be an instance. Only a union has several.
    pub classes: Vec<Arc<Class>>,
}

#[derive(Clone)]
pub struct Field {
    pub name: EcoString,
    pub ty: LazyType,
    /// The key may be absent.
    pub optional: bool,
    /// Plain text.
    pub doc: Option<EcoString>,
    pub declared_at: Option<Location>,
    /// A value to use in generated samples.
    pub example: Option<Value>,
    /// The literals that the program chooses between, where it passes no single one.
    pub choices: Vec<Value>,
    /// What a render call always passes for it, even if that makes a poor example, as `false` does.
    pub constant: Option<Arc<Constant>>,
    /// Absent data leaves it nil. Whether that can really happen is up to [`Type::nullable`].
    pub is_pointer: bool,
    pub unfilled: Option<Unfilled>,
}

pub struct Constant {
    pub value: Value,
    /// The strings that spell it, or its items.
    pub strings: Vec<Location>,
}

/// What to report about a field that exists, but that the host leaves empty for this template.
#[derive(Clone)]
pub struct Unfilled {
    pub rule: Rule,
    pub message: EcoString,
}

/// A type that is worked out when first needed.
///
/// A recursive type thus unfolds as far as a template follows it, with no reference cycle to leak,
/// and code that walks a whole type must bound its own depth.
#[derive(Clone)]
pub struct LazyType(Arc<LazyLock<Type, Box<dyn FnOnce() -> Type + Send>>>);

impl LazyType {
    pub fn new(make: impl FnOnce() -> Type + Send + 'static) -> LazyType {
        LazyType(Arc::new(LazyLock::new(Box::new(make))))
    }

    pub fn get(&self) -> &Type {
        &self.0
    }
}

impl From<Type> for LazyType {
    fn from(ty: Type) -> LazyType {
        LazyType::new(|| ty)
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        Type::plain(kind)
    }
}

impl Type {
    pub const UNKNOWN: Type = Type::plain(Kind::Unknown);
    pub const NULL: Type = Type::plain(Kind::Null);
    pub const BOOLEAN: Type = Type::plain(Kind::Boolean);
    pub const INTEGER: Type = Type::plain(Kind::Integer);
    pub const NUMBER: Type = Type::plain(Kind::Number);
    pub const STRING: Type = Type::plain(Kind::String);
    pub const TIME: Type = Type::plain(Kind::Time);

    const fn plain(kind: Kind) -> Type {
        Type { kind, name: None, nullable: false, collection: Collection::List, methods: None }
    }

    pub fn list(item: impl Into<LazyType>) -> Type {
        Kind::List(item.into()).into()
    }

    /// A list that has exactly these items. A loop over it gives any of them.
    pub fn tuple(parts: impl IntoIterator<Item = impl Into<LazyType>>) -> Type {
        let parts: Vec<LazyType> = parts.into_iter().map(Into::into).collect();
        let list = Type::list(merge::lazily(&parts));
        Type { collection: Collection::Tuple(parts.into()), ..list }
    }

    /// A `set` or `frozenset` of Python.
    pub fn set(item: impl Into<LazyType>) -> Type {
        Type { collection: Collection::Set, ..Type::list(item) }
    }

    /// A record with these fields and no others.
    pub fn record(fields: impl IntoIterator<Item = Field>) -> Type {
        Record::new(fields, None).into()
    }

    pub fn structure(name: &str, fields: impl IntoIterator<Item = Field>) -> Type {
        Type::from(Record { is_struct: true, ..Record::new(fields, None) }).named(name)
    }

    pub fn map(value: impl Into<LazyType>) -> Type {
        Record::new([], Some(value.into())).into()
    }

    pub fn one_of(values: impl IntoIterator<Item = impl Into<Value>>) -> Type {
        Kind::Enum(values.into_iter().map(Into::into).collect()).into()
    }

    pub fn named(self, name: &str) -> Type {
        Type { name: Some(name.into()), ..self }
    }

    pub fn or_null(self) -> Type {
        Type { nullable: true, ..self }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.kind, Kind::Unknown)
    }

    /// Whether all the names at its top are known.
    pub fn is_closed(&self) -> bool {
        !self.is_unknown() && self.as_record().is_none_or(|it| it.rest.is_none())
    }

    /// Whether every value is a string, number, boolean or time.
    pub fn is_scalar(&self) -> bool {
        self.alternatives().iter().all(|ty| {
            matches!(
                ty.kind,
                Kind::Boolean
                    | Kind::Integer
                    | Kind::Number
                    | Kind::String
                    | Kind::Time
                    | Kind::Enum(_)
            )
        })
    }

    /// The members of a union, or else the type itself.
    pub fn alternatives(&self) -> &[Type] {
        match &self.kind {
            Kind::Union(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    /// The record that a value can be.
    pub fn as_record(&self) -> Option<&Record> {
        self.alternatives().iter().find_map(|ty| match &ty.kind {
            Kind::Record(record) => Some(&**record),
            _ => None,
        })
    }

    /// The entries of [`Type::methods`].
    pub fn method_fields(&self) -> impl Iterator<Item = &Field> {
        let record = self.methods.as_deref().and_then(Type::as_record);
        record.into_iter().flat_map(|record| record.fields.values().map(|field| &**field))
    }

    /// The items of the list that a value can be.
    pub fn list_item(&self) -> Option<&Type> {
        self.alternatives().iter().find_map(|ty| match &ty.kind {
            Kind::List(item) => Some(item.get()),
            _ => None,
        })
    }

    /// The items of a value that is sure to be a tuple.
    pub fn tuple_parts(&self) -> Option<&[LazyType]> {
        match &self.collection {
            Collection::Tuple(parts) => Some(parts),
            Collection::List | Collection::Set => None,
        }
    }

    pub fn is_set(&self) -> bool {
        matches!(self.collection, Collection::Set)
    }

    /// The kind of value in a sentence, such as "a list of objects".
    pub fn with_article(&self) -> &'static str {
        match &self.kind {
            Kind::Unknown => "any value",
            Kind::Null => "null",
            Kind::Boolean => "a boolean",
            Kind::Integer => "an integer",
            Kind::Number => "a number",
            Kind::String => "a string",
            Kind::Time => "a date",
            Kind::Enum(values) if values.iter().all(Value::is_string) => "a string",
            Kind::Enum(values) if values.iter().all(Value::is_number) => "a number",
            Kind::List(_) if self.is_set() => "a set",
            Kind::List(_) if self.tuple_parts().is_some() => "a tuple",
            Kind::List(item) if item.get().as_record().is_some() => "a list of objects",
            Kind::List(_) => "a list",
            Kind::Record(_) => "an object",
            Kind::Function(_) => "a method",
            Kind::Union(_) if !self.is_scalar() => "one of several kinds of value",
            Kind::Enum(_) | Kind::Union(_) => "a single value",
        }
    }

    fn describe(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        match (&self.name, &self.kind) {
            (Some(name), _) => f.write_str(name)?,
            (_, Kind::Unknown) => return f.write_str("any"),
            (_, Kind::Null) => return f.write_str("null"),
            (_, Kind::Boolean) => f.write_str("boolean")?,
            (_, Kind::Integer) => f.write_str("integer")?,
            (_, Kind::Number) => f.write_str("number")?,
            (_, Kind::String) => f.write_str("string")?,
            (_, Kind::Time) => f.write_str("date")?,
            (_, Kind::Enum(values)) => {
                let shown: Vec<String> = values.iter().take(8).map(Value::to_string).collect();
                write!(
                    f,
                    "{}{}",
                    shown.join(" | "),
                    if values.len() > shown.len() { " | …" } else { "" }
                )?;
            }
            (_, Kind::List(item)) => {
                let (word, items) = match &self.collection {
                    Collection::List => ("list", std::slice::from_ref(item)),
                    Collection::Set => ("set", std::slice::from_ref(item)),
                    Collection::Tuple(parts) => ("tuple", &parts[..]),
                };
                f.write_str(word)?;
                if depth > 0 && !items.is_empty() {
                    for (index, item) in items.iter().enumerate() {
                        f.write_str(if index == 0 { "<" } else { ", " })?;
                        item.get().describe(f, depth - 1)?;
                    }
                    f.write_str(">")?;
                }
            }
            (_, Kind::Record(record)) => match &record.rest {
                Some(rest) if record.fields.is_empty() && depth > 0 && !rest.get().is_unknown() => {
                    f.write_str("map<")?;
                    rest.get().describe(f, depth - 1)?;
                    f.write_str(">")?;
                }
                _ => f.write_str("object")?,
            },
            (_, Kind::Function(function)) => write!(f, "{function}")?,
            (_, Kind::Union(members)) => {
                for (index, member) in members.iter().enumerate() {
                    f.write_str(if index == 0 { "" } else { " | " })?;
                    member.describe(f, depth)?;
                }
            }
        }
        f.write_str(if self.nullable { " | null" } else { "" })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.describe(f, 3)
    }
}

impl Record {
    pub fn new(fields: impl IntoIterator<Item = Field>, rest: Option<LazyType>) -> Record {
        Record {
            fields: fields.into_iter().map(|field| (field.name.clone(), Arc::new(field))).collect(),
            rest,
            key: None,
            is_struct: false,
            classes: Vec::new(),
        }
    }

    pub fn has_integer_keys(&self) -> bool {
        self.key.as_ref().is_some_and(|key| matches!(key.get().kind, Kind::Integer))
    }

    /// The type of the value under `key`, if the record can have one.
    pub fn type_of(&self, key: &str) -> Option<&Type> {
        self.fields.get(key).map(|field| &field.ty).or(self.rest.as_ref()).map(LazyType::get)
    }
}

impl From<Record> for Type {
    fn from(record: Record) -> Type {
        Kind::Record(Arc::new(record)).into()
    }
}

impl Field {
    pub fn new(name: &str, ty: impl Into<LazyType>) -> Field {
        Field {
            name: name.into(),
            ty: ty.into(),
            optional: false,
            doc: None,
            declared_at: None,
            example: None,
            choices: Vec::new(),
            constant: None,
            is_pointer: false,
            unfilled: None,
        }
    }

    pub fn method(function: Function) -> Field {
        let (name, doc) = (function.name.clone(), function.doc.clone());
        Field::new(&name, Type::from(Kind::Function(Arc::new(function)))).doc(&doc)
    }

    pub fn is_method(&self) -> bool {
        matches!(self.ty.get().kind, Kind::Function(_))
    }

    pub fn doc(self, doc: &str) -> Field {
        Field { doc: Some(doc.into()), ..self }
    }

    pub fn optional(self) -> Field {
        Field { optional: true, ..self }
    }
}
