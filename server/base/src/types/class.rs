//! The Python class behind a record, which tells how an instance prints and what it dumps.

use ecow::EcoString;
use serde_json::{Map, Value};

use super::LazyType;

#[derive(Clone)]
pub struct Class {
    /// As Python prints it.
    pub name: EcoString,
    pub kind: ClassKind,
    /// In Python's order, with the inherited ones first. Those of an enum are its members.
    pub attributes: Vec<Attribute>,
    /// The methods and properties that the program defines for it, and the settings that are on.
    pub definitions: Vec<EcoString>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ClassKind {
    Plain,
    /// From `dataclasses`, `attrs` or `pydantic.dataclasses`.
    Dataclass,
    /// A Pydantic model.
    Model,
    NamedTuple,
    Enum,
    /// An enum with the base `str` or `int`. A member acts as its value, but prints as its name.
    MixedEnum,
    /// `StrEnum` or `IntEnum`. A member prints as its value too.
    ValueEnum,
}

#[derive(Clone)]
pub struct Attribute {
    pub name: EcoString,
    pub ty: LazyType,
    pub role: Role,
    pub initial: Initial,
    pub alias: Option<EcoString>,
    /// `repr` has it.
    pub is_shown: bool,
    /// `model_dump` has it.
    pub is_dumped: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Field,
    /// A `computed_field` of Pydantic.
    Computed,
    /// A class variable or a private attribute, which is neither printed nor dumped.
    Other,
}

/// The value of an attribute that is not given.
#[derive(Clone)]
pub enum Initial {
    Required,
    Literal(Value),
    /// A member of the attribute's enum, or a new instance of its class.
    Named(EcoString),
    /// Only the program can tell.
    Computed,
}

impl Class {
    /// The setting by which a model holds the values of enums in place of their members.
    pub const ENUM_VALUES: &str = "use_enum_values";
    /// The setting by which a model computes its aliases.
    pub const ALIASES: &str = "alias_generator";
    /// Any code of the program that changes what a model dumps.
    pub const SERIALIZER: &str = "model_serializer";
    /// Marks a `RootModel`, which data and dumps spell as its one field.
    pub const ROOT_MODEL: &str = "__pydantic_root_model__";
    pub const ROOT_FIELD: &str = "root";

    pub fn defines(&self, name: &str) -> bool {
        self.definitions.iter().any(|it| it == name)
    }

    pub fn fields(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|it| it.role == Role::Field)
    }

    pub fn is_enum(&self) -> bool {
        matches!(self.kind, ClassKind::Enum | ClassKind::MixedEnum | ClassKind::ValueEnum)
    }

    /// A class is unfolded anew wherever a type mentions it, so its address cannot tell this.
    pub fn is(&self, other: &Class) -> bool {
        let names = self.attributes.iter().map(|it| &it.name);
        self.name == other.name && names.eq(other.attributes.iter().map(|it| &it.name))
    }
}

impl ClassKind {
    /// The methods, and the other attributes, that the library gives every such class.
    pub fn inherited(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            ClassKind::Model => (
                &[
                    "model_dump",
                    "model_dump_json",
                    "model_copy",
                    "model_json_schema",
                    "dict",
                    "json",
                    "copy",
                    "schema",
                    "schema_json",
                ],
                &[
                    "model_fields",
                    "model_fields_set",
                    "model_computed_fields",
                    "model_extra",
                    "model_config",
                ],
            ),
            ClassKind::NamedTuple => (&["_asdict", "_replace"], &["_fields"]),
            _ => (&[], &[]),
        }
    }
}

impl Attribute {
    /// Its value in data, which may spell it by its alias.
    pub fn find_in<'a>(&self, object: &'a Map<String, Value>) -> Option<&'a Value> {
        object.get(&*self.name).or_else(|| object.get(self.alias.as_deref()?))
    }
}
