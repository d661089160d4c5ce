//! The types of the builtins, of the standard library and of Pydantic.

use base::types::{LibraryClass, Record, Type};
use ruff_python_ast::Expr;

use super::super::reader::Reader;
use super::super::shape::Shape;
use super::{Site, one_of};

pub(super) const MODULES: &[&str] = &[
    "abc",
    "attr",
    "attrs",
    "builtins",
    "collections",
    "dataclasses",
    "datetime",
    "decimal",
    "enum",
    "functools",
    "pathlib",
    "pydantic",
    "pydantic_settings",
    "typing",
    "typing_extensions",
    "uuid",
];

impl Site<'_> {
    pub(super) fn library(
        &self,
        reader: &mut Reader<'_>,
        name: &str,
        given: &[Expr],
    ) -> Option<Shape> {
        let mut argument = |index: usize| self.ty(reader, given.get(index));
        Some(match name {
            "str" | "LiteralString" | "StrictStr" | "EmailStr" => Type::STRING.into(),
            "int" | "StrictInt" | "PositiveInt" | "NonNegativeInt" => Type::INTEGER.into(),
            "float" | "StrictFloat" | "PositiveFloat" | "NonNegativeFloat" => Type::NUMBER.into(),
            "bool" | "StrictBool" => Type::BOOLEAN.into(),
            "datetime" | "AwareDatetime" | "NaiveDatetime" => Type::TIME.named("datetime").into(),
            "date" => Type::TIME.named("date").into(),
            "timedelta" => LibraryClass::Duration.ty().into(),
            "Decimal" => LibraryClass::Decimal.ty().into(),
            "SecretStr" => LibraryClass::Secret.ty().into(),
            "UUID" | "UUID1" | "UUID3" | "UUID4" | "UUID5" | "UUID7" => {
                LibraryClass::Uuid.ty().into()
            }
            "Path" | "PosixPath" | "FilePath" | "DirectoryPath" | "NewPath" => {
                LibraryClass::Path.ty().into()
            }
            "Any" | "object" | "Callable" | "Self" | "JsonValue" => Shape::UNKNOWN,
            "Optional" | "Annotated" | "ClassVar" | "Final" | "Required" | "NotRequired"
            | "ReadOnly" => argument(0),
            "list" | "List" | "Sequence" | "MutableSequence" | "Iterable" | "Iterator"
            | "Collection" | "deque" | "Deque" => Shape::list(argument(0)),
            "set" | "Set" | "AbstractSet" | "MutableSet" => {
                Shape::derived([argument(0)], |item| Type::set(item[0].clone()))
            }
            "frozenset" | "FrozenSet" => Shape::derived([argument(0)], |item| {
                Type::set(item[0].clone()).named(&format!("frozenset<{}>", item[0]))
            }),
            "dict" | "Dict" | "Mapping" | "MutableMapping" | "OrderedDict" | "defaultdict"
            | "DefaultDict" => {
                Shape::derived([Shape::map(argument(0)), Shape::map(argument(1))], keyed)
            }
            "tuple" | "Tuple" => match given {
                [] => Shape::derived([Shape::UNKNOWN], tuple_of_any_length),
                [_, Expr::EllipsisLiteral(_)] => Shape::derived([argument(0)], tuple_of_any_length),
                // With `*Ts` or `()` the number of items is not that of the arguments.
                _ if given.iter().any(|it| matches!(it, Expr::Starred(_) | Expr::Tuple(_))) => {
                    Shape::derived([Shape::UNKNOWN], tuple_of_any_length)
                }
                _ => Shape::derived(Vec::from_iter((0..given.len()).map(argument)), |parts| {
                    Type::tuple(parts.iter().cloned())
                }),
            },
            "Union" => self.any_of(reader, given),
            "Literal" => one_of(given),
            _ => return None,
        })
    }
}

/// Takes a map of the keys and one of the values, which keeps both from being unfolded at once.
fn keyed(maps: &[Type]) -> Type {
    let inside = |index: usize| maps[index].as_record().and_then(|it| it.rest.clone());
    Record { key: inside(0), ..Record::new([], inside(1)) }.into()
}

fn tuple_of_any_length(item: &[Type]) -> Type {
    Type::list(item[0].clone()).named(&format!("tuple<{}, …>", item[0]))
}
