//! The types of the builtins, of the standard library and of Pydantic.

use tree_sitter::Node;

use super::super::reader::Reader;
use super::super::shape::Shape;
use super::Site;
use crate::types::Type;

pub(super) const MODULES: &[&str] = &[
    "abc",
    "attr",
    "attrs",
    "builtins",
    "collections",
    "dataclasses",
    "datetime",
    "enum",
    "functools",
    "pydantic",
    "pydantic_settings",
    "typing",
    "typing_extensions",
];

/// What every Pydantic model has, in version 1 or 2.
pub(super) const MODEL_ATTRIBUTES: &[&str] = &[
    "model_dump",
    "model_dump_json",
    "model_copy",
    "model_json_schema",
    "model_fields",
    "model_fields_set",
    "model_computed_fields",
    "model_extra",
    "model_config",
    "dict",
    "json",
    "copy",
    "schema",
    "schema_json",
];

impl Site<'_> {
    pub(super) fn library(
        &self,
        reader: &mut Reader<'_>,
        name: &str,
        given: &[Node<'_>],
    ) -> Option<Shape> {
        let mut argument = |index: usize| self.ty(reader, given.get(index).copied());
        Some(match name {
            "str" | "LiteralString" | "StrictStr" | "EmailStr" => Type::STRING.into(),
            "int" | "StrictInt" | "PositiveInt" | "NonNegativeInt" => Type::INTEGER.into(),
            "float" | "StrictFloat" | "PositiveFloat" | "NonNegativeFloat" => Type::NUMBER.into(),
            "bool" | "StrictBool" => Type::BOOLEAN.into(),
            "datetime" | "date" | "AwareDatetime" | "NaiveDatetime" => Type::TIME.into(),
            "Any" | "object" | "Callable" | "Self" | "JsonValue" => Shape::UNKNOWN,
            "Optional" | "Annotated" | "ClassVar" | "Final" | "Required" | "NotRequired"
            | "ReadOnly" => argument(0),
            "list" | "List" | "Sequence" | "MutableSequence" | "Iterable" | "Iterator"
            | "Collection" => Shape::list(argument(0)),
            // A set has methods that a list lacks, but templates use it as one.
            "set" | "Set" | "frozenset" | "FrozenSet" | "AbstractSet" | "deque" | "Deque" => {
                Shape::list(argument(0))
            }
            "dict" | "Dict" | "Mapping" | "MutableMapping" | "OrderedDict" | "defaultdict"
            | "DefaultDict" => Shape::map(argument(1)),
            "tuple" | "Tuple" => match given {
                [_, more] if self.file.text(*more) == "..." => Shape::list(argument(0)),
                _ => Shape::list(Shape::UNKNOWN),
            },
            "Union" => self.any_of(reader, given),
            "Literal" => self.one_of(given),
            _ => return None,
        })
    }
}
