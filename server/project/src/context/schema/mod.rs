//! Reads a JSON Schema, of drafts 4 to 2020-12 or of OpenAPI, as a type.
//!
//! Every schema is read once into a [`Shape`], which names the schemas inside it by number. Types
//! unfold from those shapes on demand. So mistakes are found at once, and recursion costs nothing.

mod keywords;
mod kinds;
mod references;
mod root;
#[cfg(test)]
mod sample_tests;
mod shape;
mod spelling;
#[cfg(test)]
mod tests;
mod unfold;
mod variants;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use base::data::Node;
use base::finding::Finding;
use base::limits::{Budget, Limit, MAX_NESTING};
use base::rule::Rule;
use base::source::{Source, Span};
use base::types::Type;
use rustc_hash::FxHashMap;

use self::references::{Resources, Schema};
pub(crate) use self::root::Named;
use self::shape::{Part, Shape};

/// The context that a config names in `source`, with the findings that leave it usable. `read` gets
/// each file that the schema refers to.
pub(crate) fn load_context(
    source: &Arc<Source>,
    named: &Named<'_>,
    read: &dyn Fn(&Path) -> Result<Arc<Source>, Finding>,
) -> Result<(Type, Vec<Finding>), Vec<Finding>> {
    let mut resources = Resources::new(read);
    let root = resources.add_file(source).and_then(|document| named.pick(&resources, document));
    let root = root.map_err(|finding| vec![finding])?;
    let Loaded { ty, misspellings: mut findings, has_url } = load_root(resources, &root)?;
    // A misspelled keyword, or a property that the root fails to list, is the cause already.
    let unwrapped = spelling::unwrapped_property(&root.node);
    if !findings.iter().any(Finding::is_error) && (unwrapped.is_none() || ty.is_unknown()) {
        findings.extend(named.check_yield(&root.node, &ty, has_url));
    }
    if findings.iter().any(Finding::is_error) { Err(findings) } else { Ok((ty, findings)) }
}

/// The type of any schema, also of one that would not do as a context.
#[cfg(test)]
pub(crate) fn load(
    source: &Arc<Source>,
    read: &dyn Fn(&Path) -> Result<Arc<Source>, Finding>,
) -> Result<Type, Vec<Finding>> {
    let mut resources = Resources::new(read);
    let root = resources.add_file(source).map_err(|finding| vec![finding])?;
    let Loaded { ty, misspellings, .. } = load_root(resources, &root)?;
    if misspellings.is_empty() { Ok(ty) } else { Err(misspellings) }
}

/// The type of a schema that is part of `source`, unless it has a mistake or refers to a file.
pub(crate) fn load_inline(source: &Arc<Source>, node: &Node) -> Option<Type> {
    let refuse = |_: &Path| Err(Finding::new(Rule::InvalidConfig, source.at(node.span), ""));
    let mut resources = Resources::new(&refuse);
    let root = resources.add_root(source, node);
    load_root(resources, &root).ok().map(|loaded| loaded.ty)
}

struct Loaded {
    ty: Type,
    misspellings: Vec<Finding>,
    /// A part of the schema is on the network.
    has_url: bool,
}

fn load_root(resources: Resources<'_>, root: &Schema) -> Result<Loaded, Vec<Finding>> {
    let mut loader = Loader {
        resources,
        numbers: FxHashMap::default(),
        slots: Vec::new(),
        depth: 0,
        budget: Budget::default(),
        findings: Vec::new(),
        misspellings: Vec::new(),
        has_url: false,
    };
    loader.number(root);
    let mut shapes = Vec::new();
    while let Some(slot) = loader.slots.get(shapes.len()) {
        shapes.push(loader.shape(&slot.schema.clone(), 0));
    }
    let Loader { findings, misspellings, has_url, .. } = loader;
    if !findings.is_empty() {
        return Err(in_order([findings, misspellings].concat()));
    }
    let ty = unfold::type_of(&Part::Schema(0), &shapes.into());
    Ok(Loaded { ty, misspellings: in_order(misspellings), has_url })
}

fn in_order(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| (finding.location.path().to_owned(), finding.location.span));
    findings.dedup_by(|a, b| a.location == b.location);
    findings
}

struct Loader<'a> {
    resources: Resources<'a>,
    /// The index in `slots` of the schema at each place, read as a base or not.
    numbers: FxHashMap<((usize, Span), bool), usize>,
    slots: Vec<Slot>,
    /// How many schemas are being read, all of them for the same value.
    depth: usize,
    budget: Budget,
    /// The mistakes that leave the schema without a meaning.
    findings: Vec<Finding>,
    misspellings: Vec<Finding>,
    has_url: bool,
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
        *self.numbers.entry((schema.place(), schema.is_base)).or_insert_with(|| {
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
            // The schema is one of its own parts, which says nothing that we can use.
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
