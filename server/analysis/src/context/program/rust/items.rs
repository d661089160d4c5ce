//! What `#[derive(Serialize)]` makes of a struct or an enum.

use tree_sitter::Node;

use super::super::generics::{Argument, Arguments, instance_name};
use super::super::reader::{Reader, children};
use super::super::shape::{Member, Object, Shape};
use super::Site;
use super::attributes::{Attributes, attributed};
use super::index::{Item, plain};
use super::paths::Module;
use crate::types::Type;

pub(super) fn read(
    reader: &mut Reader<'_>,
    module: &Module,
    item: &Item,
    given: &[Argument],
) -> Shape {
    let Some(file) = reader.file(&module.path) else { return Shape::UNKNOWN };
    let Some(node) = file.root().named_descendant_for_byte_range(item.range.start, item.range.end)
    else {
        return Shape::UNKNOWN;
    };
    let name = instance_name(file.text_of(node, "name"), node, given);
    reader.declare(&file, &name, |reader| {
        let parameters = node.child_by_field_name("type_parameters").map(children);
        let parameters = (parameters.into_iter().flatten())
            .filter(|it| matches!(it.kind(), "type_parameter" | "const_parameter"))
            .map(|it| file.text_of(it, "name").to_owned());
        let this = reader.declare(&file, &name, |_| Shape::UNKNOWN);
        let site =
            Site { file: &file, module, arguments: Arguments::bind(parameters, given), this };
        let attributes = &item.attributes;
        match node.kind() {
            "type_item" => site.ty(reader, node.child_by_field_name("type")),
            // Without the derive, the `impl` is written by hand.
            _ if !attributes.derives_serialize() || attributes.is_custom() => {
                reader.unresolved(file.at(node.child_by_field_name("name").unwrap_or(node)))
            }
            "enum_item" if item.is_broken => Shape::UNKNOWN,
            "enum_item" => site.enumeration(reader, node, attributes),
            _ => site.structure(reader, node, item),
        }
    })
}

impl Site<'_> {
    fn structure(&self, reader: &mut Reader<'_>, node: Node<'_>, item: &Item) -> Shape {
        let Some(body) = node.child_by_field_name("body") else { return Shape::UNKNOWN };
        let attributes = &item.attributes;
        if body.kind() == "ordered_field_declaration_list" {
            return match item.is_broken {
                true => Shape::UNKNOWN,
                false => self.tuple(reader, body, attributes.has("transparent")),
            };
        }
        let mut object = self.fields(reader, body, attributes.value("rename_all"));
        if attributes.has("transparent") {
            return Shape::AnyOf(object.members.into_iter().map(|it| it.shape).collect());
        }
        if let Some(tag) = attributes.value("tag") {
            object.members.insert(0, self.member(tag, Type::STRING.into(), node));
        }
        object.rest = item.is_broken.then_some(Shape::UNKNOWN);
        object.into()
    }

    fn fields(&self, reader: &mut Reader<'_>, body: Node<'_>, case: Option<&str>) -> Object {
        let mut object = Object::default();
        for (field, attributes) in attributed(self.file, body) {
            if field.kind() != "field_declaration" || attributes.is_skipped() {
                continue;
            }
            let ty = field.child_by_field_name("type").filter(|_| !field.has_error());
            let shape = self.value(reader, ty, &attributes);
            if attributes.has("flatten") {
                object.bases.push(shape);
                continue;
            }
            let name = field_name(plain(self.file.text_of(field, "name")), case);
            object.members.push(Member {
                doc: attributes.doc(),
                optional: attributes.has("skip_serializing_if"),
                ..self.member(attributes.value("rename").unwrap_or(&name), shape, field)
            });
        }
        object
    }

    /// One field stands for itself, and several are a list.
    fn tuple(&self, reader: &mut Reader<'_>, body: Node<'_>, is_transparent: bool) -> Shape {
        let fields = attributed(self.file, body);
        let kept = fields.iter().filter(|(_, attributes)| !attributes.is_skipped());
        let any = Shape::AnyOf(kept.map(|(ty, it)| self.value(reader, Some(*ty), it)).collect());
        if is_transparent || fields.len() == 1 { any } else { Shape::list(any) }
    }

    fn value(
        &self,
        reader: &mut Reader<'_>,
        ty: Option<Node<'_>>,
        attributes: &Attributes,
    ) -> Shape {
        match ty {
            Some(ty) if attributes.is_custom() => reader.unresolved(self.file.at(ty)),
            _ => self.ty(reader, ty),
        }
    }

    fn enumeration(&self, reader: &mut Reader<'_>, node: Node<'_>, outer: &Attributes) -> Shape {
        let variants = node.child_by_field_name("body").map(|body| attributed(self.file, body));
        let kept = variants.into_iter().flatten().filter(|(_, own)| !own.is_skipped());
        Shape::AnyOf(kept.map(|(node, own)| self.variant(reader, node, &own, outer)).collect())
    }

    fn variant(
        &self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        own: &Attributes,
        outer: &Attributes,
    ) -> Shape {
        let name = variant_name(plain(self.file.text_of(node, "name")), outer.value("rename_all"));
        let name = own.value("rename").unwrap_or(&name);
        let content = match node.child_by_field_name("body") {
            _ if own.is_custom() => Some(reader.unresolved(self.file.at(node))),
            Some(body) if body.kind() == "field_declaration_list" => {
                let case = own.value("rename_all").or(outer.value("rename_all_fields"));
                Some(self.fields(reader, body, case).into())
            }
            body => body.map(|body| self.tuple(reader, body, false)),
        };
        if own.has("untagged") || outer.has("untagged") {
            return content.unwrap_or(Type::NULL.into());
        }
        let label = Shape::from(Type::one_of([name]));
        let member = |key, shape| Member { doc: own.doc(), ..self.member(key, shape, node) };
        let (members, base) = match (outer.value("tag"), outer.value("content"), content) {
            (None, _, None) => return label,
            (None, _, Some(content)) => (vec![member(name, content)], None),
            (Some(tag), Some(key), Some(content)) => {
                (vec![member(tag, label), member(key, content)], None)
            }
            (Some(tag), _, content) => (vec![member(tag, label)], content),
        };
        Object { members, bases: Vec::from_iter(base), ..Object::default() }.into()
    }

    fn member(&self, key: &str, shape: Shape, declaration: Node<'_>) -> Member {
        let name = declaration.child_by_field_name("name").unwrap_or(declaration);
        Member::new(key, shape, self.file.at(name))
    }
}

/// Applies `rename_all` to a name in snake case.
fn field_name(name: &str, case: Option<&str>) -> String {
    let pascal =
        || name.split('_').map(|it| with_first(it, char::to_ascii_uppercase)).collect::<String>();
    match case {
        Some("UPPERCASE" | "SCREAMING_SNAKE_CASE") => name.to_ascii_uppercase(),
        Some("PascalCase") => pascal(),
        Some("camelCase") => with_first(&pascal(), char::to_ascii_lowercase),
        Some("kebab-case") => name.replace('_', "-"),
        Some("SCREAMING-KEBAB-CASE") => name.replace('_', "-").to_ascii_uppercase(),
        _ => name.to_owned(),
    }
}

/// Applies `rename_all` to a name in Pascal case, where each capital starts a word.
fn variant_name(name: &str, case: Option<&str>) -> String {
    match case {
        None | Some("PascalCase") => name.to_owned(),
        Some("lowercase") => name.to_ascii_lowercase(),
        Some("UPPERCASE") => name.to_ascii_uppercase(),
        Some("camelCase") => with_first(name, char::to_ascii_lowercase),
        _ => {
            let letters = name.char_indices().flat_map(|(at, letter)| {
                let gap = (at > 0 && letter.is_uppercase()).then_some('_');
                gap.into_iter().chain([letter.to_ascii_lowercase()])
            });
            field_name(&letters.collect::<String>(), case)
        }
    }
}

fn with_first(word: &str, change: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    letters.next().iter().map(change).chain(letters).collect()
}
