//! OpenAPI's inheritance: a base stands for any of its variants, and each variant extends the base.

use base::data::Node;

use super::Loader;
use super::references::{Schema, definitions};
use super::shape::Shape;

impl Loader<'_> {
    /// Reads one of the `allOf` of `schema`. A variant gets none of the other variants from its base.
    pub(super) fn extended(&mut self, schema: &Schema, member: &Node) -> Shape {
        let member = self.resources.child(schema, member);
        match self.referent(&member).filter(|base| self.is_variant(schema, base)) {
            Some(base) => self.shape(&Schema { is_base: true, ..base }, 0),
            None => self.shape(&member, 0),
        }
    }

    /// What the variants add to a base that has a `discriminator` and does not list them.
    pub(super) fn unlisted_variants(&mut self, base: &Schema) -> Option<Shape> {
        if !has_unlisted_variants(&base.node) {
            return None;
        }
        let document = self.resources.root(base);
        let mut shapes = Vec::new();
        for definition in definitions(&document.node) {
            let variant = self.resources.child(&document, definition.node);
            if self.refers_to(&variant, "allOf", base) {
                shapes.push(self.shape(&variant, 0));
            }
        }
        (!shapes.is_empty()).then(|| self.combine(base, &shapes, Shape::possibly))
    }

    fn is_variant(&mut self, schema: &Schema, base: &Schema) -> bool {
        if has_unlisted_variants(&base.node) {
            let document = self.resources.root(schema);
            return definitions(&document.node).any(|it| it.node.span == schema.node.span);
        }
        self.refers_to(base, "oneOf", schema) || self.refers_to(base, "anyOf", schema)
    }

    /// Whether the list under `keyword` has a reference to `target`.
    fn refers_to(&mut self, schema: &Schema, keyword: &str, target: &Schema) -> bool {
        schema.node.get(keyword).and_then(Node::items).unwrap_or_default().iter().any(|member| {
            let referent = self.referent(&self.resources.child(schema, member));
            referent.is_some_and(|it| it.place() == target.place())
        })
    }

    /// The schema that the `$ref` of `schema` names. A wrong one is reported when it is read.
    fn referent(&mut self, schema: &Schema) -> Option<Schema> {
        self.resources.resolve(schema, schema.node.get("$ref")?).ok()?
    }
}

fn has_unlisted_variants(base: &Node) -> bool {
    base.get("discriminator").is_some() && base.get("oneOf").or(base.get("anyOf")).is_none()
}
