//! What each keyword says about a value. Those that only narrow a range, as `minimum` does, say
//! nothing that a template needs.

use std::slice;
use std::sync::Arc;

use base::data::{Content, MapEntry, Node};
use base::limits::MAX_EXAMPLE_BYTES;
use base::source::Location;
use base::suggest::did_you_mean;
use ecow::EcoString;

use super::kinds::Kinds;
use super::references::Schema;
use super::shape::{Certainty, Object, OtherKeys, Part, Property, Shape};
use super::{Loader, spelling};

impl Loader<'_> {
    pub(super) fn read(&mut self, schema: &Schema, hops: usize) -> Shape {
        let node = &schema.node;
        let entries = match &node.content {
            Content::Map(entries) => entries,
            Content::Boolean(true) => return Shape::default(),
            Content::Boolean(false) => return Shape::of(Kinds::NONE),
            _ => {
                let message =
                    format!("a schema is an object or a boolean, not {}", node.describe());
                self.report(schema, node, message);
                return Shape::default();
            }
        };
        for (key, entry) in entries.iter().filter(|(key, _)| !spelling::is_keyword(key)) {
            let location = self.resources.locate(schema, entry.key_span);
            self.misspellings.extend(spelling::check(node, key, location));
        }
        if let Some((key, span)) = spelling::unwrapped_property(node) {
            let location = self.resources.locate(schema, span);
            self.misspellings.push(spelling::lacks_properties(key, location));
        }
        // Zod spells `undefined` and `never` this way.
        if node.get("not").is_some_and(allows_all) {
            return Shape::of(Kinds::NONE);
        }
        for keyword in ["$defs", "definitions"] {
            for (_, entry) in self.entries(schema, keyword) {
                self.part(schema, &entry.value);
            }
        }

        let mut shapes = vec![self.structure(schema)];
        shapes.extend(self.declared_type(schema));
        shapes.extend(node.get("const").map(|value| Shape::one_of(slice::from_ref(value))));
        shapes.extend(node.get("enum").map(|_| Shape::one_of(self.items(schema, "enum"))));
        for keyword in ["$ref", "$dynamicRef", "$recursiveRef"] {
            shapes.extend(node.get(keyword).map(|target| self.reference(schema, target, hops)));
        }
        for member in self.items(schema, "allOf") {
            shapes.push(self.extended(schema, member));
        }
        if !schema.is_base {
            for keyword in ["anyOf", "oneOf"] {
                let branches = self.branches(schema, keyword);
                shapes.extend(
                    (!branches.is_empty()).then(|| self.combine(schema, &branches, Shape::any)),
                );
            }
            shapes.extend(self.unlisted_variants(schema));
        }
        shapes.extend(self.conditions(schema));

        let mut shape = self.combine(schema, &shapes, Shape::all);
        let nullable = node.get("nullable").or(node.get("x-nullable"));
        if nullable.and_then(Node::as_bool) == Some(true) {
            shape.kinds = shape.kinds.map(|kinds| kinds.or(Kinds::NULL));
        }
        shape.title = node.get("title").and_then(Node::as_str).map(EcoString::from).or(shape.title);
        shape
    }

    /// What the schema itself says about keys and items, with its notes.
    fn structure(&mut self, schema: &Schema) -> Shape {
        let node = &schema.node;
        let (object, (items, tuple)) = (self.object(schema), self.list_items(schema));
        let kinds = [(object.other_keys.is_said(), Kinds::OBJECT), (items.is_some(), Kinds::ARRAY)];
        let example = node
            .get("examples")
            .and_then(|examples| examples.items()?.first())
            .or_else(|| node.get("example"))
            .or_else(|| node.get("default"))
            .filter(|example| example.span.len() <= MAX_EXAMPLE_BYTES);
        Shape {
            kinds: kinds.into_iter().filter_map(|(is, kind)| is.then_some(kind)).reduce(Kinds::or),
            certainty: Certainty::Implied,
            object: (object.other_keys.is_said() || !object.properties.is_empty())
                .then(|| Arc::new(object)),
            items,
            tuple,
            description: node.get("description").and_then(Node::as_str).map(EcoString::from),
            example: example.cloned(),
            ..Shape::default()
        }
    }

    fn declared_type(&mut self, schema: &Schema) -> Option<Shape> {
        let declared = schema.node.get("type")?;
        let mut kinds = Kinds::NONE;
        for node in declared.items().unwrap_or(slice::from_ref(declared)) {
            // YAML reads the name `null` as a value unless it is quoted.
            let is_null = matches!(node.content, Content::Null);
            let Some(name) = node.as_str().or(is_null.then_some("null")) else {
                let message = format!("`type` takes the name of a type, not {}", node.describe());
                self.report(schema, node, message);
                continue;
            };
            match Kinds::NAMED.iter().find(|(known, _)| *known == name) {
                Some(&(_, kind)) => kinds = kinds.or(kind),
                None => self.report(schema, node, unknown_type(name)),
            }
        }
        Some(Shape::of(kinds))
    }

    fn object(&mut self, schema: &Schema) -> Object {
        let mut object = Object { other_keys: self.other_keys(schema), ..Object::default() };
        for (name, entry) in self.entries(schema, "properties") {
            let property = Property {
                schema: Some(self.part(schema, &entry.value)),
                is_required: false,
                key: self.resources.locate(schema, entry.key_span),
            };
            object.properties.insert(name.clone(), property);
        }
        // Which pattern a name fits is not worked out, so patterns leave its schema unknown.
        let has_patterns = schema.node.get("patternProperties").is_some();
        let of_unlisted = object.other_keys.part().filter(|_| !has_patterns);
        // With no key required it stays a map, whose values keep their type under a computed key.
        let is_map = of_unlisted.is_some() && schema.node.get("required").is_none();
        if let Some((names, key)) = self.allowed_names(schema).filter(|_| !is_map) {
            for name in names {
                let schema = of_unlisted.clone();
                let property = Property { schema, is_required: false, key: key.clone() };
                object.properties.entry(name).or_insert(property);
            }
            object.other_keys = OtherKeys::Forbidden;
        }
        for node in self.items(schema, "required") {
            let Some(name) = node.as_str() else {
                self.report(
                    schema,
                    node,
                    format!("`required` lists names, not {}", node.describe()),
                );
                continue;
            };
            let key = self.resources.locate(schema, node.span);
            let unlisted = Property { schema: of_unlisted.clone(), is_required: true, key };
            object.properties.entry(name.into()).or_insert(unlisted).is_required = true;
        }
        object
    }

    /// The only keys that the object may have, if `propertyNames` lists them, and where it does.
    fn allowed_names(&mut self, schema: &Schema) -> Option<(Vec<EcoString>, Location)> {
        let node = schema.node.get("propertyNames")?;
        let shape = self.branch(schema, node);
        let values = shape.values.filter(|_| shape.certainty == Certainty::Declared)?;
        let names = values.iter().map(|name| name.as_str().map(EcoString::from));
        Some((names.collect::<Option<_>>()?, self.resources.locate(schema, node.span)))
    }

    fn other_keys(&mut self, schema: &Schema) -> OtherKeys {
        let node = &schema.node;
        let additional = node.get("additionalProperties").or(node.get("unevaluatedProperties"));
        let patterns = self.entries(schema, "patternProperties").map(|(_, entry)| &entry.value);
        match self.any_part(schema, patterns.chain(additional)) {
            Some(part) => OtherKeys::Allowed(part),
            None if additional.is_some() => OtherKeys::Forbidden,
            None if self.entries(schema, "properties").next().is_some() => OtherKeys::Unlisted,
            None => OtherKeys::Unsaid,
        }
    }

    /// The schema of any item, and those of each if the list is a tuple.
    fn list_items(&mut self, schema: &Schema) -> (Option<Part>, Option<Arc<[Part]>>) {
        let node = &schema.node;
        // Before 2020-12, a list under `items` did what `prefixItems` does.
        let (prefix, rest) = match node.get("items").and_then(Node::items) {
            Some(prefix) => (prefix, node.get("additionalItems")),
            None => (self.items(schema, "prefixItems"), node.get("items")),
        };
        let bound = |keyword| node.get(keyword).and_then(|bound| bound.to_json().as_u64());
        let (length, fewest, most) = (prefix.len() as u64, bound("minItems"), bound("maxItems"));
        let rest = rest.filter(|rest| !allows_nothing(rest) && most != Some(length));
        let is_tuple = length > 0
            && rest.is_none()
            && [fewest, most].into_iter().flatten().all(|bound| bound == length);
        let tuple = is_tuple.then(|| prefix.iter().map(|item| self.part(schema, item)).collect());
        (self.any_part(schema, prefix.iter().chain(rest)), tuple)
    }

    fn reference(&mut self, schema: &Schema, reference: &Node, hops: usize) -> Shape {
        match self.resources.resolve(schema, reference) {
            Ok(Some(target)) => {
                let shape = self.shape(&target, hops + 1);
                let name = reference.as_str().and_then(definition_name).map(EcoString::from);
                return Shape { name: name.or(shape.name.clone()), ..shape };
            }
            Ok(None) => self.has_url = true,
            Err(finding) => self.findings.push(finding),
        }
        Shape::opaque()
    }

    /// The schemas that apply to some values only.
    fn conditions(&mut self, schema: &Schema) -> Vec<Shape> {
        let [test, then, otherwise] = ["if", "then", "else"]
            .map(|keyword| schema.node.get(keyword).map(|node| self.branch(schema, node)));
        let mut possible = Vec::from_iter(test);
        let mut shapes = Vec::new();
        match (then, otherwise) {
            (Some(then), Some(otherwise)) => {
                shapes.push(self.combine(schema, &[then, otherwise], Shape::any));
            }
            (then, otherwise) => possible.extend(then.or(otherwise)),
        }
        for keyword in ["dependentSchemas", "dependencies"] {
            for (_, entry) in self.entries(schema, keyword) {
                // A list here names required keys.
                if entry.value.items().is_none() {
                    possible.push(self.branch(schema, &entry.value));
                }
            }
        }
        for shape in possible.chunks(1) {
            shapes.push(self.combine(schema, shape, Shape::possibly));
        }
        shapes
    }

    fn branches(&mut self, schema: &Schema, keyword: &str) -> Vec<Shape> {
        self.items(schema, keyword).iter().map(|node| self.branch(schema, node)).collect()
    }

    /// Reads a schema for the same value as its parent.
    fn branch(&mut self, parent: &Schema, node: &Node) -> Shape {
        self.shape(&self.resources.child(parent, node), 0)
    }

    /// Notes a schema for a value inside that of its parent, to be read later.
    fn part(&mut self, parent: &Schema, node: &Node) -> Part {
        Part::Schema(self.number(&self.resources.child(parent, node)))
    }

    /// The choice between these schemas, unless none of them allows a value.
    fn any_part<'n>(
        &mut self,
        parent: &Schema,
        nodes: impl Iterator<Item = &'n Node>,
    ) -> Option<Part> {
        let allowed = nodes.filter(|node| !allows_nothing(node));
        Part::join(allowed.map(|node| self.part(parent, node)).collect(), Shape::any)
    }

    fn items<'s>(&mut self, schema: &'s Schema, keyword: &str) -> &'s [Node] {
        self.expect(schema, keyword, "a list", Node::items).unwrap_or_default()
    }

    fn entries<'s>(
        &mut self,
        schema: &'s Schema,
        keyword: &str,
    ) -> impl Iterator<Item = (&'s EcoString, &'s MapEntry)> + use<'s> {
        self.expect(schema, keyword, "an object", Node::entries).into_iter().flatten()
    }

    fn expect<'s, T>(
        &mut self,
        schema: &'s Schema,
        keyword: &str,
        expected: &str,
        view: fn(&'s Node) -> Option<T>,
    ) -> Option<T> {
        let node = schema.node.get(keyword)?;
        let value = view(node);
        if value.is_none() {
            let message = format!("`{keyword}` takes {expected}, not {}", node.describe());
            self.report(schema, node, message);
        }
        value
    }
}

fn allows_all(schema: &Node) -> bool {
    schema.as_bool().unwrap_or_else(|| schema.entries().is_some_and(|it| it.is_empty()))
}

fn allows_nothing(schema: &Node) -> bool {
    schema.as_bool() == Some(false) || schema.get("not").is_some_and(allows_all)
}

fn unknown_type(name: &str) -> String {
    let hint = match name {
        "str" | "text" => "; did you mean `string`?".to_owned(),
        "int" => "; did you mean `integer`?".to_owned(),
        "float" | "double" => "; did you mean `number`?".to_owned(),
        "list" => "; did you mean `array`?".to_owned(),
        "dict" | "map" => "; did you mean `object`?".to_owned(),
        _ => did_you_mean(name, Kinds::NAMED.map(|(known, _)| known)),
    };
    format!("JSON Schema has no type `{name}`{hint}")
}

/// The `User` of `#/$defs/User`.
fn definition_name(reference: &str) -> Option<&str> {
    let (parent, name) = reference.rsplit_once('/')?;
    let is_definition =
        ["/$defs", "/definitions", "/schemas"].iter().any(|end| parent.ends_with(end));
    (is_definition && name.chars().all(|c| c.is_alphanumeric() || c == '_')).then_some(name)
}
