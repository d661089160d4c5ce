//! Reads Zod schemas, from the expressions that build them.

mod builders;
mod methods;

use std::sync::Arc;

use base::types::Type;

use super::modules::{self, Item, Meaning};
use super::outline::{NAMESPACE, Outline};
use super::{Scope, code_in, declaration, parts, scalar, shape, unquoted};
use crate::tree::Node;
use crate::types::file::File;
use crate::types::reader::Reader;
use crate::types::shape::Shape;

/// A default or a transformation makes what a schema gives differ from what it takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Input,
    Output,
}

/// Where a schema is written, and which of its types is wanted.
#[derive(Clone, Copy)]
struct Site<'a> {
    file: &'a Arc<File>,
    side: Side,
}

/// The type of the schema that the expression at `node` gives.
pub(super) fn schema(
    reader: &mut Reader<'_>,
    file: &Arc<File>,
    node: Node<'_>,
    side: Side,
) -> Shape {
    Site { file, side }.schema(reader, Some(node))
}

/// The type of the schema in a constant.
pub(super) fn declared(reader: &mut Reader<'_>, item: &Item, side: Side) -> Shape {
    let file = &item.file;
    let Some(node) = item.nodes().next().filter(|it| !it.has_error()) else {
        return Shape::UNKNOWN;
    };
    reader.declare(file.path(), &format!("{} {side:?}", item.key()), |reader| {
        // A recursive schema has to state its type, as in `z.ZodType<Tree>`.
        let stated = node.child_by_field_name("type").and_then(|it| code_in(it).pop());
        let site = Site { file, side };
        if let Some(stated) = stated
            && matches!(
                site.library_name(file.text_of(stated, "name")),
                Some("ZodType" | "ZodSchema" | "Schema")
            )
            && let Some(&output) =
                parts(stated, "type_arguments").first().filter(|_| side == Side::Output)
        {
            return shape(reader, Scope { file, generics: &[] }, output);
        }
        site.schema(reader, node.child_by_field_name("value"))
    })
}

/// The type that `name` and its arguments mean, if they are like `z.infer<typeof Schema>`.
pub(super) fn inferred(
    reader: &mut Reader<'_>,
    file: &Arc<File>,
    name: Node<'_>,
    arguments: &[Node<'_>],
) -> Option<Shape> {
    let query = arguments.first().filter(|it| it.kind() == "type_query")?;
    let side = match (Site { file, side: Side::Output }).library_name(file.text(name))? {
        "infer" | "output" | "TypeOf" => Side::Output,
        "input" => Side::Input,
        _ => return None,
    };
    Some(schema(reader, file, code_in(*query).pop()?, side))
}

impl<'a> Site<'a> {
    fn schema(self, reader: &mut Reader<'_>, node: Option<Node<'_>>) -> Shape {
        let Some(node) = node.map(bare) else { return Shape::UNKNOWN };
        let read = |reader: &mut Reader<'_>| match node.kind() {
            "call_expression" => self.call(reader, node),
            _ => match self.constant(reader, node) {
                Some(item) => Some(declared(reader, &item, self.side)),
                None => self.part(reader, node),
            },
        };
        reader.nested(read).flatten().unwrap_or_else(|| reader.unresolved(self.file.at(node)))
    }

    fn call(self, reader: &mut Reader<'_>, node: Node<'_>) -> Option<Shape> {
        let (function, arguments) =
            (node.child_by_field_name("function")?, parts(node, "arguments"));
        if let Some(name) = self.library_name(self.file.text(function)) {
            return self.build(reader, name, &arguments);
        }
        let receiver = function.child_by_field_name("object")?;
        self.method(reader, receiver, self.file.text_of(function, "property"), &arguments)
    }

    /// What a dotted name is called in Zod, such as `coerce.date` for `z.coerce.date`.
    fn library_name(self, written: &str) -> Option<&str> {
        let is_name = |it: char| it.is_alphanumeric() || it.is_whitespace() || "._$".contains(it);
        written.chars().all(is_name).then_some(())?;
        let (first, rest) = written.split_once('.').unwrap_or((written, ""));
        let outline = Outline::of(self.file);
        let import = outline.imports.get(first.trim())?;
        let module = import.from.as_deref()?;
        let package = module.trim_start_matches("npm:").split(['/', '@']).next();
        match import.name.as_str() {
            // Frameworks export Zod's `z` as their own.
            "z" => Some(rest.trim()),
            _ if package != Some("zod") => None,
            NAMESPACE | "default" => Some(rest.trim().trim_start_matches("z.")),
            name => (name == written).then_some(written),
        }
    }

    /// The constant or the enum that a name means.
    fn constant(self, reader: &Reader<'_>, node: Node<'_>) -> Option<Item> {
        modules::resolve(reader, self.file, node, self.file.text(node), Meaning::Value)
    }

    /// Reads a literal that is written at `node`, or in the constant that `node` names.
    fn literal<T>(
        self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        read: impl FnOnce(&mut Reader<'_>, Site<'_>, Node<'_>) -> Option<T>,
    ) -> Option<T> {
        let Some(item) = self.constant(reader, bare(node)) else {
            return read(reader, self, bare(node));
        };
        let value = item.nodes().next()?.child_by_field_name("value")?;
        reader.nested(|reader| read(reader, Site { file: &item.file, ..self }, bare(value)))?
    }

    /// The values of `z.enum`, from an array or from one of TypeScript's enums.
    fn choices(self, reader: &mut Reader<'_>, node: Node<'_>) -> Option<Shape> {
        let is_enum = |item: &Item| item.nodes().any(|it| it.kind() == "enum_declaration");
        if let Some(item) = self.constant(reader, node).filter(is_enum) {
            return Some(declaration(reader, &item, Vec::new()));
        }
        self.literal(reader, node, |_, site, node| {
            let items = if node.kind() == "array" { code_in(node) } else { vec![node] };
            Some(Type::any_of(items.into_iter().map(|it| site.value(it))).into())
        })
    }

    fn value(self, node: Node<'_>) -> Type {
        match node.kind() {
            "string" | "number" | "true" | "false" | "null" | "undefined" => {
                scalar(self.file, node)
            }
            _ => Type::UNKNOWN,
        }
    }

    /// The name of a property, unless it is computed.
    fn key(self, node: Node<'_>) -> Option<&'a str> {
        match node.kind() {
            "string" => unquoted(self.file.text(node)),
            "computed_property_name" => None,
            _ => Some(self.file.text(node)),
        }
    }
}

/// The expression without what only the compiler reads.
fn bare(mut node: Node<'_>) -> Node<'_> {
    while matches!(
        node.kind(),
        "parenthesized_expression" | "satisfies_expression" | "as_expression"
    ) && let Some(&inner) = code_in(node).first()
    {
        node = inner;
    }
    node
}
