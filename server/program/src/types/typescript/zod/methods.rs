//! The methods that make one Zod schema of another, such as `optional` and `extend`.

use base::types::Type;
use ecow::EcoString;

use super::super::{code_in, operators, parts, unquoted};
use super::{Side, Site, bare};
use crate::tree::Node;
use crate::types::reader::Reader;
use crate::types::shape::{Object, Shape};

/// These check a value or say something about it, and leave its type as it is.
const KEEP_THE_TYPE: &str = "\
    optional nullable nullish default prefault catch describe meta openapi brand readonly refine \
    superRefine check min max length size nonempty gt gte lt lte int positive negative \
    nonnegative nonpositive multipleOf step finite safe regex includes startsWith endsWith email \
    url uuid cuid cuid2 ulid nanoid emoji base64 ip datetime date time duration trim toLowerCase \
    toUpperCase nonoptional";

impl Site<'_> {
    pub(super) fn method(
        self,
        reader: &mut Reader<'_>,
        receiver: Node<'_>,
        name: &str,
        arguments: &[Node<'_>],
    ) -> Option<Shape> {
        let (own, first) = (self.schema(reader, Some(receiver)), arguments.first().copied());
        let extended = |added: Shape| {
            let bases = [added, own.clone()].map(|it| Shape::derived([it], operators::base));
            Shape::from(Object { bases: bases.into(), ..Object::default() })
        };
        Some(match name {
            _ if KEEP_THE_TYPE.split(' ').any(|it| it == name) => own,
            "transform" | "pipe" if self.side == Side::Input => own,
            "pipe" => self.schema(reader, first),
            "array" => Shape::list(own),
            "or" => Shape::AnyOf([own, self.schema(reader, first)].into()),
            "and" => Shape::derived([own, self.schema(reader, first)], operators::intersection),
            "extend" | "safeExtend" => extended(self.object(reader, first?)?.into()),
            "merge" => extended(self.schema(reader, first)),
            // An open object may have fields that we cannot see, so these do not close it.
            "strict" | "strip" => own,
            "passthrough" | "loose" => extended(Shape::map(Shape::UNKNOWN)),
            "catchall" => extended(Shape::map(self.schema(reader, first))),
            "pick" => operators::global("Pick", vec![own, self.mask(first?)?])?,
            "omit" => operators::global("Omit", vec![own, self.mask(first?)?])?,
            "partial" | "required" => {
                let operator = if name == "partial" { "Partial" } else { "Required" };
                let Some(mask) = first else { return operators::global(operator, vec![own]) };
                let some = operators::global("Pick", vec![own.clone(), self.mask(mask)?])?;
                extended(operators::global(operator, vec![some])?)
            }
            _ => return None,
        })
    }

    /// The schema of one field, as in `User.shape.name`.
    pub(super) fn part(self, reader: &mut Reader<'_>, node: Node<'_>) -> Option<Shape> {
        let shape = node.child_by_field_name("object")?;
        (self.file.text_of(shape, "property") == "shape").then_some(())?;
        let key = Type::one_of([self.file.text_of(node, "property")]).into();
        let owner = self.schema(reader, shape.child_by_field_name("object"));
        let only = operators::global("Pick", vec![owner, key])?;
        Some(Shape::derived([only], |only| {
            let field = only[0].as_record().and_then(|it| it.fields.values().next());
            field.map(|it| it.ty.get().clone()).unwrap_or_default()
        }))
    }

    /// Whether a field with the schema at `node` may be absent, if that is said, and its description.
    pub(super) fn remarks(
        self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
    ) -> (Option<bool>, Option<EcoString>) {
        let read = |reader: &mut Reader<'_>, site: Site<'_>, node: Node<'_>| {
            let function = node.child_by_field_name("function")?;
            let inner = function.child_by_field_name("object");
            let inner = inner.and_then(|it| reader.nested(|reader| site.remarks(reader, it)));
            let (optional, doc) = inner.unwrap_or_default();
            Some(match site.file.text_of(function, "property") {
                "optional" | "nullish" => (Some(true), doc),
                "default" | "prefault" => (Some(site.side == Side::Input), doc),
                "array" | "nonoptional" => (None, doc),
                "describe" => {
                    let text =
                        parts(node, "arguments").pop().and_then(|it| unquoted(site.file.text(it)));
                    (optional, text.map(EcoString::from))
                }
                _ => (optional, doc),
            })
        };
        self.literal(reader, node, read).unwrap_or_default()
    }

    /// The keys in `{ a: true }`.
    fn mask(self, node: Node<'_>) -> Option<Shape> {
        let entries = Some(bare(node)).filter(|it| it.kind() == "object").map(code_in)?;
        let key = |entry: Node<'_>| {
            self.key(entry.child_by_field_name("key")?)
                .filter(|_| self.file.text_of(entry, "value") == "true")
        };
        Some(Type::one_of(entries.into_iter().map(key).collect::<Option<Vec<_>>>()?).into())
    }
}
