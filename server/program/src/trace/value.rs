//! What is known of a value of the traced program.

use std::path::Path;
use std::rc::Rc;

use base::limits::MAX_ALTERNATIVES;
use base::types::Type;

use super::calls::Call;
use super::heap::{ListId, MapId, ScopeId, ThunkId};
use super::libraries::{Filling, Library};
use super::text::Text;
use crate::code::{Annotation, Class, Code, Function, Name, Place};

/// A trace makes millions of these, so what takes more than three words stands behind a pointer.
#[derive(Clone)]
pub(super) enum Value<'a> {
    Unknown(Origin<'a>),
    /// It is unknown, but for the type that the source gives it.
    Declared(Origin<'a>, &'a Code, &'a Annotation),
    OfType(Rc<Type>),
    Null,
    Boolean(bool),
    Integer(i64),
    Text(Text<'a>),
    /// An object that stands for a path. Its text has forward slashes.
    Path(Text<'a>),
    Content(Rc<Content<'a>>),
    /// A template in which `replace` has filled some placeholders.
    Filled(Rc<Filling<'a>>),
    /// A regular expression, and whether it has JavaScript's flag `g`.
    Pattern(Text<'a>, bool),
    List(ListId),
    Map(MapId),
    Instance(Instance<'a>),
    Class(ClassRef<'a>),
    Function(Rc<Closure<'a>>),
    /// A method of a value that is not the program's own, such as a text.
    Method(Rc<(Value<'a>, Name)>),
    /// An object as the bases of this class see it.
    Super(Rc<(ClassRef<'a>, Value<'a>)>),
    /// A function with some of its arguments.
    Partial(Rc<(Value<'a>, Call<'a>)>),
    /// A file of the project, or a folder that is a package.
    Module(Rc<Path>),
    /// A dotted name outside the project.
    External(Name),
    Handle(Handle<'a>),
    Thunk(ThunkId),
    /// One of these, none of which is such a choice itself. With none, the code is never reached.
    Any(Rc<[Value<'a>]>),
}

/// The function whose callers would tell what an unknown value is.
pub(super) type Origin<'a> = Option<&'a Definition<'a>>;

#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    pub(super) code: &'a Code,
    pub(super) function: &'a Function,
    pub(super) class: Option<ClassRef<'a>>,
}

#[derive(Clone)]
pub(super) struct Closure<'a> {
    pub(super) definition: Definition<'a>,
    pub(super) scope: ScopeId,
    pub(super) receiver: Option<Value<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct ClassRef<'a> {
    pub(super) code: &'a Code,
    pub(super) class: &'a Class,
    pub(super) scope: ScopeId,
}

#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    pub(super) class: ClassRef<'a>,
    pub(super) fields: MapId,
    /// No construction was seen, so it stands for any instance of its class.
    pub(super) is_generic: bool,
}

/// The text of a file, which tracing never reads. It also stands for the open file, and for its data.
#[derive(Clone)]
pub(super) struct Content<'a> {
    pub(super) path: Text<'a>,
    /// The call that reads it.
    pub(super) at: Place<'a>,
    /// The program copes if the file is not there.
    pub(super) is_optional: bool,
    /// If the file is parsed as data, the keys that lead to this part of that.
    pub(super) keys: Option<Vec<Text<'a>>>,
    /// Whether white space is trimmed from its start, and from its end.
    pub(super) trims: [bool; 2],
}

pub(super) type Handle<'a> = &'a Object<'a>;

/// An object of a template library, such as an engine or a compiled template.
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    pub(super) library: &'static Library,
    /// Which of the library's kinds of object it is.
    pub(super) kind: &'static str,
    pub(super) fields: MapId,
    /// The call that makes it.
    pub(super) at: Place<'a>,
    /// The entry whose evaluation has made it, and when that began.
    pub(super) made_in: (Origin<'a>, u32),
}

impl<'a> Value<'a> {
    pub(super) const UNKNOWN: Value<'a> = Value::Unknown(None);

    pub(super) fn never() -> Value<'a> {
        Value::Any(Rc::default())
    }

    pub(super) fn text(text: &str) -> Value<'a> {
        Value::Text(Text::new(text))
    }

    pub(super) fn any_of(values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        let mut values = values.into_iter();
        let Some(first) = values.next() else { return Value::never() };
        let Some(second) = values.next() else { return first };
        let mut distinct = first.alternatives().to_vec();
        for value in [second].into_iter().chain(values) {
            // The alternatives of one value differ from each other already.
            let earlier = distinct.len();
            for alternative in value.alternatives() {
                if !distinct[..earlier].iter().any(|it| it.is_same(alternative)) {
                    distinct.push(alternative.clone());
                }
            }
            if distinct.len() > MAX_ALTERNATIVES {
                return Value::Unknown(distinct.iter().chain([&value]).find_map(Value::origin));
            }
        }
        if distinct.iter().any(|it| matches!(it, Value::Filled(_) | Value::Handle(_))) {
            let all = distinct.clone();
            distinct.retain(|it| !all.iter().any(|later| later.supersedes(it)));
        }
        if distinct.len() == 1 { distinct.remove(0) } else { Value::Any(distinct.into()) }
    }

    /// Whether `earlier` is no alternative beside it.
    fn supersedes(&self, earlier: &Value<'a>) -> bool {
        match (self, earlier) {
            // A step that only some runs take counts as taken.
            (Value::Filled(filling), _) => {
                filling.template.alternatives().iter().any(|it| it.is_same(earlier))
            }
            // An entry is evaluated again because it has missed something.
            (Value::Handle(new), Value::Handle(old)) => {
                let [(entry, now), (old_entry, then)] = [new.made_in, old.made_in];
                (new.at, new.kind, entry) == (old.at, old.kind, old_entry)
                    && entry.is_some()
                    && now > then
            }
            _ => false,
        }
    }

    pub(super) fn or(self, other: Value<'a>) -> Value<'a> {
        if self.is_same(&other) { self } else { Value::any_of([self, other]) }
    }

    pub(super) fn alternatives(&self) -> &[Value<'a>] {
        match self {
            Value::Any(alternatives) => alternatives,
            _ => std::slice::from_ref(self),
        }
    }

    pub(super) fn origin(&self) -> Origin<'a> {
        self.alternatives().iter().find_map(|value| match value {
            Value::Unknown(origin) | Value::Declared(origin, ..) => *origin,
            Value::Text(text) | Value::Path(text) => text.origin(),
            Value::Content(content) => [&content.path]
                .into_iter()
                .chain(content.keys.iter().flatten())
                .find_map(Text::origin),
            _ => None,
        })
    }

    pub(super) fn is_unknown(&self) -> bool {
        matches!(
            self,
            Value::Unknown(_) | Value::Declared(..) | Value::OfType(_) | Value::External(_)
        )
    }

    pub(super) fn may_be_function(&self) -> bool {
        matches!(self, Value::Function(_) | Value::Thunk(_))
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self, Value::Null | Value::Boolean(_) | Value::Integer(_) | Value::Text(_))
    }

    /// Whether one of the two can stand for both. This compares nothing deeply.
    pub(super) fn is_same(&self, other: &Value<'a>) -> bool {
        match (self, other) {
            (Value::Unknown(a), Value::Unknown(b)) => a == b,
            (Value::Declared(a, _, one), Value::Declared(b, _, other)) => {
                a == b && std::ptr::eq(*one, *other)
            }
            (Value::Null, Value::Null) => true,
            (Value::Boolean(a), Value::Boolean(b)) => a == b,
            (Value::Integer(a), Value::Integer(b)) => a == b,
            (Value::Text(a), Value::Text(b)) | (Value::Path(a), Value::Path(b)) => a == b,
            (Value::Content(a), Value::Content(b)) => a.path == b.path && a.keys == b.keys,
            (Value::Filled(a), Value::Filled(b)) => Rc::ptr_eq(a, b),
            (Value::Pattern(a, _), Value::Pattern(b, _)) => a == b,
            (Value::List(a), Value::List(b)) => a == b,
            (Value::Map(a), Value::Map(b)) => a == b,
            (Value::Instance(a), Value::Instance(b)) => a.fields == b.fields,
            (Value::Class(a), Value::Class(b)) => a == b,
            (Value::Handle(a), Value::Handle(b)) => a.fields == b.fields,
            (Value::Module(a), Value::Module(b)) => a == b,
            (Value::External(a), Value::External(b)) => a == b,
            (Value::Thunk(a), Value::Thunk(b)) => a == b,
            (Value::OfType(a), Value::OfType(b)) => Rc::ptr_eq(a, b),
            (Value::Function(a), Value::Function(b)) => Rc::ptr_eq(a, b),
            (Value::Method(a), Value::Method(b)) => Rc::ptr_eq(a, b),
            (Value::Partial(a), Value::Partial(b)) => Rc::ptr_eq(a, b),
            (Value::Any(a), Value::Any(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl<'a> Content<'a> {
    pub(super) fn new(path: Text<'a>, at: Place<'a>) -> Content<'a> {
        Content { path, at, is_optional: false, keys: None, trims: [false; 2] }
    }
}

impl<'a> Definition<'a> {
    pub(super) fn place(self) -> Place<'a> {
        self.code.at(self.function.span)
    }
}

impl PartialEq for Definition<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.function, other.function)
    }
}

impl PartialEq for ClassRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.class, other.class)
    }
}

const _: () = assert!(size_of::<Value<'_>>() <= 32);
