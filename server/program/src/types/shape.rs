//! A type as source code declares it, in terms that the four languages share.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use base::source::{Location, Span};
use base::types::{Class, Function, Type};
use ecow::EcoString;
use rustc_hash::FxHashMap;

/// Nothing here is nullable: the program may always set a pointer or an optional.
#[derive(Clone)]
pub(super) enum Shape {
    Known(Type),
    /// An index into the declarations, which lets shapes be recursive.
    Declared(usize),
    /// A declaration that is a fragment of its own.
    Linked(Link),
    List(Arc<Shape>),
    Map(Arc<Shape>),
    AnyOf(Arc<[Shape]>),
    Object(Arc<Object>),
    /// An instance of a Python class, which holds only what that class itself declares.
    Instance(Arc<Object>, Arc<Class>),
    Method(Arc<Method>),
    /// What a function makes of the types of other shapes, such as TypeScript's `Pick`.
    Derived(Arc<[Shape]>, fn(&[Type]) -> Type),
}

/// A type, as far as it is read in one go.
pub(super) struct Fragment {
    pub(super) shape: Shape,
    pub(super) declarations: Vec<Declaration>,
    /// The other fragments to which it leads directly.
    pub(super) links: Vec<Link>,
}

pub(super) type Fragments = Arc<FxHashMap<Link, Arc<Fragment>>>;

/// The place of a declaration's name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Link {
    pub(super) file: Arc<OsStr>,
    pub(super) span: Span,
}

pub(super) struct Declaration {
    pub(super) name: EcoString,
    pub(super) shape: Shape,
}

#[derive(Clone, Default)]
pub(super) struct Object {
    pub(super) members: Vec<Member>,
    /// Objects whose members it has too, unless it or an earlier base has that name. An unknown one opens it.
    pub(super) bases: Vec<Shape>,
    /// The shape of every other key.
    pub(super) rest: Option<Shape>,
    /// A struct or an instance of a class, as opposed to a map with known keys.
    pub(super) is_struct: bool,
}

#[derive(Clone)]
pub(super) struct Member {
    /// As a template spells it.
    pub(super) name: EcoString,
    pub(super) shape: Shape,
    pub(super) declared_at: Location,
    pub(super) doc: Option<EcoString>,
    /// The key may be absent.
    pub(super) optional: bool,
    pub(super) is_pointer: bool,
}

pub(super) struct Method {
    /// All but the result.
    pub(super) signature: Function,
    pub(super) returns: Shape,
}

impl Shape {
    pub(super) const UNKNOWN: Shape = Shape::Known(Type::UNKNOWN);

    pub(super) fn list(item: Shape) -> Shape {
        Shape::List(Arc::new(item))
    }

    pub(super) fn derived(operands: impl Into<Arc<[Shape]>>, make: fn(&[Type]) -> Type) -> Shape {
        Shape::Derived(operands.into(), make)
    }

    pub(super) fn map(value: Shape) -> Shape {
        Shape::Map(Arc::new(value))
    }
}

impl Link {
    pub(super) fn new(file: &Path, span: Span) -> Link {
        Link { file: file.as_os_str().into(), span }
    }
}

impl Default for Fragment {
    fn default() -> Fragment {
        Fragment { shape: Shape::UNKNOWN, declarations: Vec::new(), links: Vec::new() }
    }
}

impl From<Type> for Shape {
    fn from(ty: Type) -> Shape {
        Shape::Known(ty)
    }
}

impl From<Object> for Shape {
    fn from(object: Object) -> Shape {
        Shape::Object(Arc::new(object))
    }
}

impl Member {
    pub(super) fn new(name: &str, shape: Shape, declared_at: Location) -> Member {
        Member {
            name: name.into(),
            shape,
            declared_at,
            doc: None,
            optional: false,
            is_pointer: false,
        }
    }
}
