//! Zod's functions that make a schema, such as `z.object`.

use base::types::Type;

use super::super::{code_in, finished, operators};
use super::{Side, Site, bare};
use crate::tree::Node;
use crate::types::reader::Reader;
use crate::types::shape::{Member, Object, Shape};
use crate::types::tuple;

impl Site<'_> {
    pub(super) fn build(
        self,
        reader: &mut Reader<'_>,
        name: &str,
        arguments: &[Node<'_>],
    ) -> Option<Shape> {
        let mut argument = |index: usize| self.schema(reader, arguments.get(index).copied());
        let first = arguments.first().copied();
        Some(match name {
            "any" | "unknown" | "json" | "function" => Shape::UNKNOWN,
            _ if self.side == Side::Input && name.starts_with("coerce.") => Shape::UNKNOWN,
            "string" | "coerce.string" | "email" | "url" | "uuid" | "cuid" | "cuid2" | "ulid"
            | "nanoid" | "base64" | "ipv4" | "ipv6" | "iso.date" | "iso.time" | "iso.datetime"
            | "iso.duration" | "templateLiteral" => Type::STRING.into(),
            "number" | "coerce.number" | "float32" | "float64" => Type::NUMBER.into(),
            "int" | "int32" | "bigint" | "coerce.bigint" => Type::INTEGER.into(),
            "boolean" | "coerce.boolean" => Type::BOOLEAN.into(),
            "date" | "coerce.date" => Type::TIME.into(),
            "null" | "undefined" | "void" | "never" => Type::NULL.into(),
            "literal" | "enum" | "nativeEnum" => self.choices(reader, first?)?,
            "optional" | "nullable" | "nullish" | "readonly" => argument(0),
            "preprocess" if self.side == Side::Output => argument(1),
            "array" => Shape::list(argument(0)),
            "record" if arguments.len() == 1 => Shape::map(argument(0)),
            "record" | "partialRecord" => Shape::map(argument(1)),
            "intersection" => Shape::derived([argument(0), argument(1)], operators::intersection),
            "union" => Shape::AnyOf(self.schemas(reader, first?)?.into()),
            "discriminatedUnion" => Shape::AnyOf(self.schemas(reader, *arguments.get(1)?)?.into()),
            "tuple" if arguments.len() == 1 => tuple(self.schemas(reader, first?)?),
            "lazy" => self.schema(reader, Some(result(first?)?)),
            "object" | "strictObject" => finished(self.object(reader, first?)?),
            "looseObject" => {
                Object { rest: Some(Shape::UNKNOWN), ..self.object(reader, first?)? }.into()
            }
            _ => return None,
        })
    }

    /// The fields in an object of schemas, which may be a constant or another schema's `shape`.
    pub(super) fn object(self, reader: &mut Reader<'_>, node: Node<'_>) -> Option<Object> {
        if self.file.text_of(node, "property") == "shape" {
            let owner = self.schema(reader, node.child_by_field_name("object"));
            let base = Shape::derived([owner], operators::base);
            return Some(Object { bases: vec![base], ..Object::default() });
        }
        self.literal(reader, node, |reader, site, node| {
            let entries = (node.kind() == "object").then(|| code_in(node))?;
            let (mut object, mut bases) = (Object::default(), Vec::new());
            for entry in entries {
                if entry.kind() != "spread_element" {
                    match site.member(reader, entry) {
                        Some(member) => object.members.push(member),
                        None => object.rest = Some(reader.unresolved(site.file.at(entry))),
                    }
                    continue;
                }
                // What comes later wins, so the fields so far become a base behind the spread.
                bases.push(std::mem::take(&mut object).into());
                bases.push(site.spread(reader, entry));
            }
            bases.reverse();
            Some(Object { bases, ..object })
        })
    }

    /// It is declared, so that one which spreads itself is not read without end.
    fn spread(self, reader: &mut Reader<'_>, node: Node<'_>) -> Shape {
        reader.declare(
            self.file.path(),
            &format!("\0{} {:?}", node.start_byte(), self.side),
            |reader| {
                let object = code_in(node).pop().and_then(|it| self.object(reader, it));
                object.map_or_else(|| reader.unresolved(self.file.at(node)), Shape::from)
            },
        )
    }

    fn member(self, reader: &mut Reader<'_>, entry: Node<'_>) -> Option<Member> {
        let (key, value) = match entry.kind() {
            "pair" => (entry.child_by_field_name("key")?, entry.child_by_field_name("value")),
            "shorthand_property_identifier" => (entry, Some(entry)),
            _ => (entry.child_by_field_name("name")?, None),
        };
        let member = Member::new(self.key(key)?, self.schema(reader, value), self.file.at(key));
        let (optional, doc) = value.map(|it| self.remarks(reader, it)).unwrap_or_default();
        Some(Member { optional: optional.unwrap_or(false), doc, ..member })
    }

    /// The schemas in an array.
    fn schemas(self, reader: &mut Reader<'_>, node: Node<'_>) -> Option<Vec<Shape>> {
        let node = Some(bare(node)).filter(|it| it.kind() == "array")?;
        let item =
            |it: Node<'_>| (it.kind() != "spread_element").then(|| self.schema(reader, Some(it)));
        code_in(node).into_iter().map(item).collect()
    }
}

/// What an arrow function with no block gives.
fn result(function: Node<'_>) -> Option<Node<'_>> {
    function.child_by_field_name("body").filter(|it| it.kind() != "statement_block")
}
