//! What `#[derive(Serialize)]` makes of a struct or an enum.

use base::limits::MAX_CFG_OPTIONS;
use base::types::Type;
use indexmap::{IndexMap, IndexSet};

use super::super::file::{File, children};
use super::super::generics::{Argument, Arguments, instance_name};
use super::super::reader::Reader;
use super::super::shape::{Member, Object, Shape};
use super::super::{Cause, tuple};
use super::Site;
use super::attributes::{Attributes, attributed};
use super::conditions::Build;
use super::index::{Item, plain};
use super::paths::Module;
use crate::tree::Node;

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
    if let Some(shape) = given.is_empty().then(|| reader.cached(&file, node)).flatten() {
        return shape;
    }
    let name = instance_name(file.text_of(node, "name"), node.start_byte(), given);
    reader.declare(file.path(), &name, |reader| {
        let this = reader.declare(file.path(), &name, |_| Shape::UNKNOWN);
        let arguments = Arguments::bind(type_parameters(&file, node), given);
        let mut site = Site { file: &file, module, arguments, this, build: Build::default() };
        if node.kind() == "type_item" {
            return site.ty(reader, node.child_by_field_name("type"));
        }
        let name = file.at(node.child_by_field_name("name").unwrap_or(node));
        let options = Vec::from_iter(serde_options(&file, node, &item.attributes));
        if options.len() > MAX_CFG_OPTIONS {
            return reader.unresolved(name);
        }
        // The source does not say which features are on, so the type has what any build gives it.
        let mut shapes = Vec::new();
        for build in Build::all(&options) {
            let attributes = item.attributes.in_build(&build);
            site.build = build;
            shapes.push(match node.kind() {
                _ if !attributes.derives_serialize() => continue,
                _ if attributes.is_custom() => reader.unresolved(name.clone()),
                "enum_item" if item.is_broken => Shape::UNKNOWN,
                "enum_item" => site.enumeration(reader, node, &attributes),
                _ => site.structure(reader, node, &attributes, item.is_broken),
            });
        }
        match shapes.len() {
            // Without the derive, the `impl` is written by hand.
            0 => reader.give_up(name, Cause::NoDerive),
            1 => shapes.remove(0),
            _ => Shape::AnyOf(shapes.into()),
        }
    })
}

pub(super) fn type_parameters(file: &File, item: Node<'_>) -> impl Iterator<Item = String> {
    let listed = item.child_by_field_name("type_parameters").into_iter().flat_map(children);
    let types = listed.filter(|it| matches!(it.kind(), "type_parameter" | "const_parameter"));
    types.map(|it| file.text_of(it, "name").to_owned())
}

/// The options that decide serde's attributes on `node`, and on its variants and fields.
fn serde_options(file: &File, node: Node<'_>, attributes: &Attributes) -> IndexSet<String> {
    let body = node.child_by_field_name("body").filter(|body| body.kind().ends_with("_list"));
    let parts = body.into_iter().flat_map(|body| attributed(file, body));
    let inner = parts.flat_map(|(part, attributes)| serde_options(file, part, &attributes));
    attributes.serde_options().into_iter().chain(inner).collect()
}

impl Site<'_> {
    /// The fields or variants in `body` that the compiler may keep.
    fn compiled<'t>(&self, body: Node<'t>) -> Vec<(Node<'t>, Attributes)> {
        let parts = attributed(self.file, body).into_iter();
        let parts = parts.map(|(part, attributes)| (part, attributes.in_build(&self.build)));
        parts.filter(|(_, attributes)| attributes.is_compiled != Some(false)).collect()
    }

    fn structure(
        &self,
        reader: &mut Reader<'_>,
        node: Node<'_>,
        attributes: &Attributes,
        is_broken: bool,
    ) -> Shape {
        let Some(body) = node.child_by_field_name("body") else { return Shape::UNKNOWN };
        if body.kind() == "ordered_field_declaration_list" {
            return match is_broken {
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
        object.rest = is_broken.then_some(Shape::UNKNOWN);
        object.into()
    }

    fn fields(&self, reader: &mut Reader<'_>, body: Node<'_>, case: Option<&str>) -> Object {
        let (mut members, mut bases) = (IndexMap::<_, Member>::new(), Vec::new());
        for (field, attributes) in self.compiled(body) {
            if field.kind() != "field_declaration" || attributes.is_skipped() {
                continue;
            }
            let ty = field.child_by_field_name("type").filter(|_| !field.has_error());
            let shape = self.value(reader, ty, &attributes);
            if attributes.has("flatten") {
                bases.push(shape);
                continue;
            }
            let name = field_name(plain(self.file.text_of(field, "name")), case);
            let mut member = Member {
                doc: attributes.doc(),
                optional: attributes.has("skip_serializing_if") || attributes.is_compiled.is_none(),
                ..self.member(attributes.value("rename").unwrap_or(&name), shape, field)
            };
            // `cfg` picks one of the fields that have the same name.
            if let Some(other) = members.get(&member.name) {
                member.shape = Shape::AnyOf([other.shape.clone(), member.shape].into());
            }
            members.insert(member.name.clone(), member);
        }
        Object { members: members.into_values().collect(), bases, ..Object::default() }
    }

    /// One field stands for itself, and several are a list.
    fn tuple(&self, reader: &mut Reader<'_>, body: Node<'_>, is_transparent: bool) -> Shape {
        let fields = self.compiled(body);
        let kept = fields.iter().filter(|(_, attributes)| !attributes.is_skipped());
        let parts = Vec::from_iter(kept.map(|(ty, it)| self.value(reader, Some(*ty), it)));
        let may_lack_one =
            fields.iter().any(|(_, it)| it.is_compiled.is_none() || it.has("skip_serializing_if"));
        match may_lack_one {
            _ if is_transparent || fields.len() == 1 => Shape::AnyOf(parts.into()),
            true => Shape::list(Shape::AnyOf(parts.into())),
            false => tuple(parts),
        }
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
        let variants = node.child_by_field_name("body").map(|body| self.compiled(body));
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
