//! What a schema says about one value, and how such statements combine.
//!
//! A [`Type`](base::types::Type) cannot stand in for this. `{"required": ["a"]}` is no type by
//! itself, and an object is closed only by what all the schemas for it say together.

use std::sync::{Arc, OnceLock};

use base::data::Node;
use base::source::Location;
use ecow::EcoString;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde_json::Value;

use super::kinds::Kinds;

/// Cheap to clone. The default says nothing, as the schema `true` does.
#[derive(Clone, Default)]
pub(super) struct Shape {
    pub(super) kinds: Option<Kinds>,
    pub(super) certainty: Certainty,
    /// The only strings, numbers and booleans that are allowed.
    pub(super) values: Option<Arc<IndexSet<Value>>>,
    pub(super) object: Option<Arc<Object>>,
    pub(super) items: Option<Part>,
    /// Each item, if the list has exactly these. `items` is then the choice between them.
    pub(super) tuple: Option<Arc<[Part]>>,
    pub(super) name: Option<EcoString>,
    pub(super) title: Option<EcoString>,
    pub(super) description: Option<EcoString>,
    pub(super) example: Option<Node>,
}

/// How well `kinds` and `values` are known. A surer statement overrules the others.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    /// Said by a branch that may not apply.
    Possible,
    /// Guessed from keywords such as `properties`.
    Implied,
    #[default]
    Declared,
}

#[derive(Default)]
pub(super) struct Object {
    pub(super) properties: IndexMap<EcoString, Property, FxBuildHasher>,
    pub(super) other_keys: OtherKeys,
}

pub(super) struct Property {
    /// A name that only `required` lists may have none.
    pub(super) schema: Option<Part>,
    pub(super) is_required: bool,
    pub(super) key: Location,
}

#[derive(Clone, Default)]
pub(super) enum OtherKeys {
    #[default]
    Unsaid,
    /// There is a list of properties, which we take to be complete.
    Unlisted,
    Allowed(Part),
    Forbidden,
}

/// The schema of a property or an item.
#[derive(Clone)]
pub(super) enum Part {
    Schema(usize),
    Joined(Arc<Joined>),
}

pub(super) struct Joined {
    parts: Vec<Part>,
    how: fn(&[Shape]) -> Shape,
    /// Kept, or each step into a recursive choice would double the work.
    shape: OnceLock<Shape>,
}

impl Shape {
    pub(super) fn of(kinds: Kinds) -> Shape {
        Shape { kinds: Some(kinds), ..Shape::default() }
    }

    pub(super) fn one_of(nodes: &[Node]) -> Shape {
        let values = nodes.iter().map(Node::to_json);
        let kinds = values.clone().map(|value| Kinds::of(&value)).fold(Kinds::NONE, Kinds::or);
        let scalars = values.filter(|value| Kinds::SCALAR.has(Kinds::of(value)));
        Shape { values: Some(Arc::new(scalars.collect())), ..Shape::of(kinds) }
    }

    /// A schema that we cannot read. It may give an object any key.
    pub(super) fn opaque() -> Shape {
        let object =
            Object { other_keys: OtherKeys::Allowed(Part::anything()), ..Object::default() };
        Shape { object: Some(Arc::new(object)), ..Shape::default() }
    }

    /// Roughly how many properties and values it takes to combine `shapes`.
    pub(super) fn work(shapes: &[Shape]) -> usize {
        let sizes = shapes.iter().map(|shape| {
            shape.object.as_ref().map_or(0, |object| object.properties.len())
                + shape.values.as_ref().map_or(0, |values| values.len())
        });
        // Beside shapes that have none, as at a `$ref`, they are shared and not copied.
        let is_shared = shapes.len() > 1 && sizes.clone().filter(|&size| size > 0).count() == 1;
        if is_shared { 0 } else { sizes.sum() }
    }

    /// The shape of a value that fits all of `shapes`.
    pub(super) fn all(shapes: &[Shape]) -> Shape {
        let typed = shapes.iter().filter(|shape| shape.kinds.is_some());
        let certainty = typed.clone().map(|shape| shape.certainty).max().unwrap_or_default();
        let surest: Vec<&Shape> = typed.filter(|shape| shape.certainty == certainty).collect();
        let kinds = surest.iter().filter_map(|shape| shape.kinds);
        let (kinds, values) = match certainty {
            Certainty::Declared => (kinds.reduce(Kinds::and), common_values(&surest)),
            _ => (kinds.reduce(Kinds::or), all_values(&surest)),
        };
        let items = shapes.iter().filter_map(|shape| shape.items.clone()).collect();
        // A name describes the whole only if nothing else adds properties.
        let mut with_keys = shapes.iter().filter(|shape| shape.object.is_some());
        let name = with_keys.next().filter(|_| with_keys.next().is_none());
        Shape {
            kinds,
            certainty,
            values,
            object: Object::all(shapes, certainty),
            items: Part::join(items, Shape::all),
            tuple: join_tuples(shapes.iter().filter(|shape| shape.tuple.is_some()), Shape::all),
            name: name.and_then(|shape| shape.name.clone()),
            title: shapes.iter().find_map(|shape| shape.title.clone()),
            description: shapes.iter().find_map(|shape| shape.description.clone()),
            example: shapes.iter().find_map(|shape| shape.example.clone()),
        }
    }

    /// The shape of a value that fits one of `shapes`.
    pub(super) fn any(shapes: &[Shape]) -> Shape {
        let allowing = |kinds| -> Vec<&Shape> {
            shapes.iter().filter(|shape| shape.kinds.is_none_or(|own| own.meets(kinds))).collect()
        };
        let kinds = shapes.iter().try_fold(Kinds::NONE, |all, shape| Some(all.or(shape.kinds?)));
        let certainty = shapes.iter().map(|shape| shape.certainty).min().unwrap_or_default();
        if let [only] = allowing(Kinds::NOT_NULL)[..] {
            return Shape { kinds, certainty, ..only.clone() };
        }
        let items = allowing(Kinds::ARRAY).into_iter().map(|shape| shape.items.clone()).collect();
        Shape {
            kinds,
            certainty,
            values: all_values(&allowing(Kinds::SCALAR)),
            object: Object::any(&allowing(Kinds::OBJECT)),
            items: Part::either(items),
            tuple: join_tuples(allowing(Kinds::ARRAY).into_iter(), Shape::any),
            example: shapes.iter().find_map(|shape| shape.example.clone()),
            ..Shape::default()
        }
    }

    /// The shape of a value that may fit one of `shapes`. It adds names, and narrows nothing.
    pub(super) fn possibly(shapes: &[Shape]) -> Shape {
        let shape = Shape::any(shapes);
        let weaken = |part: &Part| Part::joined(vec![part.clone()], Shape::possibly);
        let object = shape.object.as_ref().map(|object| {
            let properties = object.properties.iter().map(|(name, property)| {
                let schema = property.schema.as_ref().map(weaken);
                (name.clone(), Property { schema, is_required: false, key: property.key.clone() })
            });
            Arc::new(Object {
                properties: properties.collect(),
                other_keys: object.other_keys.clone(),
            })
        });
        let items = shape.items.as_ref().map(weaken);
        Shape { certainty: Certainty::Possible, object, items, tuple: None, ..shape }
    }
}

/// Combines the shapes item by item, if all are tuples of one length.
fn join_tuples<'a>(
    shapes: impl Iterator<Item = &'a Shape>,
    how: fn(&[Shape]) -> Shape,
) -> Option<Arc<[Part]>> {
    let tuples: Vec<&[Part]> = shapes.map(|shape| shape.tuple.as_deref()).collect::<Option<_>>()?;
    let length = tuples.first()?.len();
    if tuples.iter().any(|tuple| tuple.len() != length) {
        return None;
    }
    let at = |index: usize| tuples.iter().map(|tuple| tuple[index].clone()).collect();
    (0..length).map(|index| Part::join(at(index), how)).collect()
}

fn common_values(shapes: &[&Shape]) -> Option<Arc<IndexSet<Value>>> {
    let sets = shapes.iter().filter_map(|shape| shape.values.clone());
    sets.reduce(|common, set| Arc::new(common.intersection(&*set).cloned().collect()))
}

/// The values of all the shapes, if each lists its own.
fn all_values(shapes: &[&Shape]) -> Option<Arc<IndexSet<Value>>> {
    let sets: Vec<_> = shapes.iter().map(|shape| shape.values.as_ref()).collect::<Option<_>>()?;
    match sets[..] {
        [] => None,
        [only] => Some(Arc::clone(only)),
        _ => Some(Arc::new(sets.iter().flat_map(|set| set.iter()).cloned().collect())),
    }
}

impl Object {
    fn all(shapes: &[Shape], certainty: Certainty) -> Option<Arc<Object>> {
        // A branch that may not apply cannot close an object that is known apart from it.
        let can_close =
            |shape: &Shape| shape.certainty > Certainty::Possible || shape.certainty == certainty;
        let objects: Vec<(&Arc<Object>, bool)> = shapes
            .iter()
            .filter_map(|shape| Some((shape.object.as_ref()?, can_close(shape))))
            .collect();
        match objects[..] {
            [] => return None,
            [(only, true)] => return Some(Arc::clone(only)),
            _ => {}
        }
        let closing = || {
            objects.iter().filter(|(_, can_close)| *can_close).map(|(object, _)| &object.other_keys)
        };
        let allowed = objects.iter().filter_map(|(object, _)| object.other_keys.part()).collect();
        let other_keys = match Part::join(allowed, Shape::all) {
            _ if closing().any(|keys| matches!(keys, OtherKeys::Forbidden)) => OtherKeys::Forbidden,
            Some(part) => OtherKeys::Allowed(part),
            None if closing().any(OtherKeys::is_said) => OtherKeys::Unlisted,
            None => OtherKeys::Unsaid,
        };
        let properties = merge(objects.iter().map(|(object, _)| &***object), |same| {
            let parts = same.iter().filter_map(|property| property.schema.clone()).collect();
            (Part::join(parts, Shape::all), same.iter().any(|property| property.is_required))
        });
        Some(Arc::new(Object { properties, other_keys }))
    }

    fn any(shapes: &[&Shape]) -> Option<Arc<Object>> {
        let objects: Vec<&Object> =
            shapes.iter().filter_map(|shape| shape.object.as_deref()).collect();
        if objects.is_empty() {
            return None;
        }
        let said = objects.iter().filter(|object| object.other_keys.is_said()).count();
        let allowed = objects.iter().filter_map(|object| object.other_keys.part()).collect();
        let other_keys = match (Part::join(allowed, Shape::any), said == shapes.len()) {
            (Some(part), true) => OtherKeys::Allowed(part),
            (Some(_), false) => OtherKeys::Allowed(Part::anything()),
            (None, true) => OtherKeys::Unlisted,
            (None, false) => OtherKeys::Unsaid,
        };
        let properties = merge(objects.into_iter(), |same| {
            let is_in_all = same.len() == shapes.len();
            let parts = same.iter().map(|property| property.schema.clone());
            let schema = Part::either(parts.chain((!is_in_all).then_some(None)).collect());
            (schema, is_in_all && same.iter().all(|property| property.is_required))
        });
        Some(Arc::new(Object { properties, other_keys }))
    }
}

/// Makes one property of those with the same name. `rule` gives its schema and if it is required.
fn merge<'a>(
    objects: impl Iterator<Item = &'a Object>,
    rule: impl Fn(&[&Property]) -> (Option<Part>, bool),
) -> IndexMap<EcoString, Property, FxBuildHasher> {
    let mut by_name: IndexMap<&EcoString, Vec<&Property>> = IndexMap::new();
    for (name, property) in objects.flat_map(|object| &object.properties) {
        by_name.entry(name).or_default().push(property);
    }
    let merged = by_name.into_iter().map(|(name, same)| {
        let (schema, is_required) = rule(&same);
        let declared = same.iter().find(|property| property.schema.is_some()).unwrap_or(&same[0]);
        (name.clone(), Property { schema, is_required, key: declared.key.clone() })
    });
    merged.collect()
}

impl OtherKeys {
    pub(super) fn is_said(&self) -> bool {
        !matches!(self, OtherKeys::Unsaid)
    }

    pub(super) fn part(&self) -> Option<Part> {
        match self {
            OtherKeys::Allowed(part) => Some(part.clone()),
            _ => None,
        }
    }
}

impl Part {
    pub(super) fn shape<'a>(&'a self, schemas: &'a [Shape]) -> &'a Shape {
        match self {
            Part::Schema(number) => &schemas[*number],
            Part::Joined(joined) => joined.shape.get_or_init(|| {
                let shapes = joined.parts.iter().map(|part| part.shape(schemas).clone());
                (joined.how)(&shapes.collect::<Vec<_>>())
            }),
        }
    }

    pub(super) fn join(mut parts: Vec<Part>, how: fn(&[Shape]) -> Shape) -> Option<Part> {
        if parts.len() > 1 { Some(Part::joined(parts, how)) } else { parts.pop() }
    }

    /// The choice between what some alternatives say, where others may say nothing.
    fn either(parts: Vec<Option<Part>>) -> Option<Part> {
        let alternatives = parts.len();
        let said: Vec<Part> = parts.into_iter().flatten().collect();
        if said.is_empty() || said.len() == alternatives {
            Part::join(said, Shape::any)
        } else {
            Some(Part::joined(said, Shape::possibly))
        }
    }

    fn anything() -> Part {
        Part::joined(Vec::new(), Shape::all)
    }

    fn joined(parts: Vec<Part>, how: fn(&[Shape]) -> Shape) -> Part {
        Part::Joined(Arc::new(Joined { parts, how, shape: OnceLock::new() }))
    }
}
