//! Reads a JSON Schema, of drafts 4 to 2020-12 or of OpenAPI, as a type.
//!
//! Every schema is read once into a [`Shape`], which names the schemas inside it by number. Types
//! unfold from those shapes on demand. So mistakes are found at once, and recursion costs nothing.

mod keywords;
mod kinds;
mod references;
mod shape;
#[cfg(test)]
mod tests;
mod unfold;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::references::{Resources, Schema};
use self::shape::{Part, Shape};
use crate::data::Node;
use crate::finding::Finding;
use crate::limits::{Budget, Limit, MAX_NESTING};
use crate::rules::Rule;
use crate::source::{Source, Span};
use crate::types::Type;

/// The type of the values that the schema in `source` allows. `read` gets each file it refers to.
pub(crate) fn load(
    source: &Arc<Source>,
    read: &dyn Fn(&Path) -> Result<Arc<Source>, Finding>,
) -> Result<Type, Vec<Finding>> {
    let mut resources = Resources::new(read);
    let root = resources.add_file(source).map_err(|finding| vec![finding])?;
    load_root(resources, &root)
}

/// The same for a schema that is part of `source`, unless it has a mistake or refers to a file.
pub(crate) fn load_inline(source: &Arc<Source>, node: &Node) -> Option<Type> {
    let refuse = |_: &Path| Err(Finding::new(Rule::InvalidConfig, source.at(node.span), ""));
    let mut resources = Resources::new(&refuse);
    let root = resources.add_root(source, node);
    load_root(resources, &root).ok()
}

fn load_root(resources: Resources<'_>, root: &Schema) -> Result<Type, Vec<Finding>> {
    let mut loader = Loader {
        resources,
        numbers: FxHashMap::default(),
        slots: Vec::new(),
        depth: 0,
        budget: Budget::default(),
        findings: Vec::new(),
    };
    loader.number(root);
    let mut shapes = Vec::new();
    while let Some(slot) = loader.slots.get(shapes.len()) {
        shapes.push(loader.shape(&slot.schema.clone(), 0));
    }
    let mut findings = loader.findings;
    if findings.is_empty() {
        return Ok(unfold::type_of(&Part::Schema(0), &shapes.into()));
    }
    findings.sort_by_key(|finding| (finding.location.path().to_owned(), finding.location.span));
    findings.dedup_by(|a, b| a.location == b.location);
    Err(findings)
}

struct Loader<'a> {
    resources: Resources<'a>,
    /// The index in `slots` of the schema at each place of each resource.
    numbers: FxHashMap<(usize, Span), usize>,
    slots: Vec<Slot>,
    /// How many schemas are being read, all of them for the same value.
    depth: usize,
    budget: Budget,
    findings: Vec<Finding>,
}

struct Slot {
    schema: Schema,
    state: State,
}

enum State {
    Waiting,
    Reading { depth: usize },
    Read(Shape),
}

impl Loader<'_> {
    /// Puts a schema in line to be read, unless it has been already.
    fn number(&mut self, schema: &Schema) -> usize {
        *self.numbers.entry((schema.resource, schema.node.span)).or_insert_with(|| {
            self.slots.push(Slot { schema: schema.clone(), state: State::Waiting });
            self.slots.len() - 1
        })
    }

    /// Reads a schema now. `hops` counts the references that led here one after the other.
    fn shape(&mut self, schema: &Schema, hops: usize) -> Shape {
        let number = self.number(schema);
        match self.slots[number].state {
            State::Read(ref shape) => return shape.clone(),
            State::Reading { depth } if self.depth - depth <= hops => {
                let reference = schema.node.get("$ref").unwrap_or(&schema.node);
                self.report(schema, reference, "this `$ref` leads back to itself, not to a schema");
            }
            // OpenAPI has a base list its variants in `oneOf`, and each variant extend the base.
            State::Reading { .. } => {}
            State::Waiting if self.depth > MAX_NESTING => {
                self.report(schema, &schema.node, Limit::Nesting);
            }
            State::Waiting => {
                self.slots[number].state = State::Reading { depth: self.depth };
                self.depth += 1;
                let shape = self.read(schema, hops);
                self.depth -= 1;
                self.slots[number].state = State::Read(shape.clone());
                return shape;
            }
        }
        Shape::opaque()
    }

    /// Combines shapes, which copies their properties and values, while the budget lasts.
    fn combine(&mut self, schema: &Schema, shapes: &[Shape], how: fn(&[Shape]) -> Shape) -> Shape {
        if self.budget.spend(Shape::work(shapes)).is_ok() {
            return how(shapes);
        }
        if self.findings.is_empty() {
            self.report(
                schema,
                &schema.node,
                "the schema is past the limit on combined properties",
            );
        }
        Shape::default()
    }

    fn report(&mut self, schema: &Schema, node: &Node, message: impl fmt::Display) {
        let location = self.resources.locate(schema, node.span);
        self.findings.push(Finding::new(Rule::InvalidConfig, location, message));
    }
}
