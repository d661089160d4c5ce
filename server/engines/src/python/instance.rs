//! Instances of the classes that the program declares.

use std::rc::Rc;
use std::sync::Arc;

use base::types::{Attribute, Class, ClassKind, Initial, Role, Type};
use ecow::EcoString;
use template::output;

use super::arguments::Arguments;
use super::value::{Callable, Dict, Py, Shape, Value, dict, py, sequence, stand_in};
use super::{Outcome, State, data, fail, models, print};

/// The methods by which a class acts as a container.
const CONTAINER_METHODS: [&str; 4] = ["__iter__", "__len__", "__getitem__", "__contains__"];

pub(crate) struct Instance {
    pub class: Arc<Class>,
    pub attributes: Rc<Dict>,
    /// The attributes that were given, as opposed to those that have their defaults.
    pub(super) given: Vec<EcoString>,
    /// The attributes that the class takes without declaring them.
    pub(super) extras: Vec<EcoString>,
    /// The class has a base or a decorator that we cannot see.
    is_open: bool,
    /// The built-in value that it also is, such as the tuple of a `NamedTuple`.
    pub(super) base: Option<Value>,
    pub(super) member: Option<Member>,
    /// What an instance of a library's class, such as a `UUID`, is in JSON.
    pub(super) json_text: Option<String>,
}

/// A member of an enum.
pub(crate) struct Member {
    pub(super) name: EcoString,
    pub(super) value: Value,
}

/// What `str` or `repr` makes of an instance.
pub(super) enum Spelling {
    /// What only the program can tell.
    StandIn(String),
    Text(String),
    /// What that value's own `str` gives.
    Like(Value),
    /// Named values, with text before, between and after them.
    Fields {
        start: String,
        separator: &'static str,
        end: &'static str,
    },
    /// `<Level.LOW: 1>`, with the name and the value.
    Member(String, Value),
}

impl Member {
    pub(super) fn of(declared: &Attribute) -> Member {
        let name = declared.name.clone();
        let value = match &declared.initial {
            Initial::Literal(json) => data::from_json(json, &Type::UNKNOWN),
            _ => stand_in(format!("{name}.value")),
        };
        Member { name, value }
    }
}

impl Instance {
    pub(super) fn new(
        class: &Arc<Class>,
        attributes: Rc<Dict>,
        given: Vec<EcoString>,
        extras: Vec<EcoString>,
        is_open: bool,
    ) -> Instance {
        // We cannot run a container's own methods, so its data is the best guess at its contents.
        let is_container = (is_open && class.kind == ClassKind::Plain)
            || CONTAINER_METHODS.iter().any(|it| class.defines(it));
        let base = if class.kind == ClassKind::NamedTuple {
            let values = class.fields().filter_map(|it| attributes.field(&it.name));
            Some(sequence(Shape::Tuple, values.collect()))
        } else if class.defines(Class::ROOT_MODEL) {
            attributes.field(Class::ROOT_FIELD).filter(|_| is_container)
        } else {
            is_container.then(|| Value::Dict(Rc::clone(&attributes)))
        };
        Instance {
            class: Arc::clone(class),
            attributes,
            given,
            extras,
            is_open,
            base,
            member: None,
            json_text: None,
        }
    }

    pub(super) fn of_enum(class: &Arc<Class>, member: Member, attributes: Dict) -> Instance {
        let base = (class.kind != ClassKind::Enum).then(|| member.value.clone());
        let instance = Instance::new(class, Rc::new(attributes), Vec::new(), Vec::new(), false);
        Instance { base, member: Some(member), ..instance }
    }

    pub(super) fn of_library(
        class: &Arc<Class>,
        attributes: Rc<Dict>,
        base: Option<Value>,
        json_text: String,
    ) -> Instance {
        let instance = Instance::new(class, attributes, Vec::new(), Vec::new(), false);
        Instance { base, json_text: Some(json_text), ..instance }
    }

    /// The fields that `is_wanted`, in the order in which Python prints them.
    pub(super) fn fields(&self, is_wanted: impl Fn(&Attribute) -> bool) -> Vec<(Value, Value)> {
        let is_wanted = &is_wanted;
        let of_role = |role| {
            let declared = self.class.attributes.iter();
            declared.filter(move |it| it.role == role && is_wanted(it)).map(|it| &it.name)
        };
        let names = of_role(Role::Field).chain(&self.extras).chain(of_role(Role::Computed));
        names.filter_map(|name| Some(((**name).into(), self.attributes.field(name)?))).collect()
    }

    /// The fields that the instance holds, which leaves out the computed ones.
    pub(super) fn stored_fields(&self) -> Vec<(Value, Value)> {
        self.fields(|it| it.role == Role::Field)
    }

    /// `this` is the value that holds `self`.
    pub(super) fn attribute(&self, this: &Value, name: &str) -> Option<Value> {
        let class = &self.class;
        if let Some(member) = &self.member {
            match name {
                "name" => return Some((*member.name).into()),
                "value" => return Some(member.value.clone()),
                _ if let Some(other) = class.attributes.iter().find(|it| it.name == name) => {
                    return Some(
                        Instance::of_enum(class, Member::of(other), Dict::default()).into(),
                    );
                }
                _ => {}
            }
        }
        if models::is_inherited(class, name) {
            return Some(models::attribute(self, this, name));
        }
        // A property or a decorated method is in the type as a plain field, and the data may lack it.
        let is_code = class.defines(name)
            || self.json_text.is_some()
            || matches!(name, "__class__" | "__dict__");
        self.attributes.field(name).or_else(|| is_code.then(|| stand_in(name)))
    }

    pub(super) fn spelling(&self, is_repr: bool) -> Spelling {
        let Class { name, kind, .. } = &*self.class;
        let own = |method: &str| match self.attributes.field(method).as_ref().map(py) {
            Some(Py::Callable(Callable::Given(_, result))) => Spelling::Like(result.clone()),
            Some(Py::Str(text)) => Spelling::Text(text.to_owned()),
            _ => Spelling::StandIn(format!("{name}.{method}()")),
        };
        let is_object_str =
            matches!(kind, ClassKind::Plain | ClassKind::Dataclass | ClassKind::NamedTuple);
        match (&self.member, kind) {
            _ if !is_repr && self.class.defines("__str__") => own("__str__"),
            _ if (is_repr || is_object_str) && self.class.defines("__repr__") => own("__repr__"),
            (Some(member), _) if is_repr => {
                Spelling::Member(format!("{name}.{}", member.name), member.value.clone())
            }
            (Some(member), ClassKind::ValueEnum) => Spelling::Like(member.value.clone()),
            (Some(member), _) => Spelling::Text(format!("{name}.{}", member.name)),
            (_, ClassKind::Plain) if self.is_open => {
                own(if is_repr { "__repr__" } else { "__str__" })
            }
            (_, ClassKind::Plain) => {
                let [module, address] = ["module", "memory address"].map(output::stand_in);
                Spelling::Text(format!("<{module}.{name} object at {address}>"))
            }
            (_, ClassKind::Model) if !is_repr => {
                Spelling::Fields { start: String::new(), separator: " ", end: "" }
            }
            _ => Spelling::Fields { start: format!("{name}("), separator: ", ", end: ")" },
        }
    }

    /// A copy in which the attributes named in `changes` have other values.
    pub(super) fn with(&self, vm: &State, changes: Vec<(Value, Value)>) -> Outcome {
        let mut given = self.given.clone();
        given.extend(changes.iter().filter_map(|(name, _)| name.as_str()).map(EcoString::from));
        let mut attributes = Dict::default();
        attributes.methods.clone_from(&self.attributes.methods);
        attributes.origin.clone_from(&self.attributes.origin);
        for (name, value) in self.attributes.pairs(vm)?.into_iter().chain(changes) {
            attributes.insert(vm, name, value)?;
        }
        let extras = self.extras.clone();
        Ok(Instance::new(&self.class, Rc::new(attributes), given, extras, self.is_open).into())
    }

    /// The methods that every `NamedTuple` has.
    pub(super) fn tuple_method(&self, vm: &State, name: &str, mut arguments: Arguments) -> Outcome {
        if name == "_asdict" {
            return arguments.finish().and_then(|()| dict(vm, self.stored_fields(), false));
        }
        let changes = std::mem::take(&mut arguments.named);
        arguments.finish()?;
        let is_field = |name: &Value| self.class.fields().any(|it| name.as_str() == Some(&it.name));
        match changes.iter().find(|(name, _)| !is_field(name)) {
            Some((name, _)) => fail(format!("the tuple has no field {}", print::repr(vm, name)?)),
            None => self.with(vm, changes),
        }
    }
}
