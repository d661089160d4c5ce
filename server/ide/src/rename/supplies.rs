//! Finds where a value is named outside the templates: in calls, samples, a schema and the config.

use std::sync::Arc;

use base::data::{self, Node};
use base::source::{Location, Source, Span};
use base::types::Type;
use db::Snapshot;
use program::editing::{Key, key_to_rename};
use program::trace::RenderCall;
use project::binding::Binding;
use project::claims::traced::{root_around, traced_around};
use project::claims::{bindings_of, sample_files};
use project::config::{Config, config_for};
use template::operand::{DataPath, Operand, Step};

use super::short_name;
use crate::values::{Lookup, arguments, look_up};

/// One place that spells the name of a value.
pub(super) struct Supply {
    /// The name alone, without quotes or delimiters.
    pub(super) name: Location,
    pub(super) key: Key,
}

/// A value of one binding's context. Each error is the reason why it cannot be renamed.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub(super) binding: &'a Binding,
    pub(super) path: &'a DataPath,
    pub(super) name: &'a str,
}

impl Supply {
    pub(super) fn is_shorthand(&self) -> bool {
        self.key == Key::Shorthand
    }
}

impl Value<'_> {
    pub(super) fn supplies(self, snapshot: &Snapshot) -> Result<Vec<Supply>, String> {
        let mut supplies = Vec::new();
        for call in self.binding.calls.iter().flat_map(|it| &it.all) {
            supplies.extend(self.in_call(snapshot, call)?);
        }
        let mut places = self.in_samples(snapshot)?;
        places.extend(self.in_declaration(snapshot)?);
        for place in places {
            supplies.push(Supply { name: self.name_in(&place)?, key: Key::Quoted });
        }
        supplies.extend(self.in_config(snapshot).map(|name| Supply { name, key: Key::Quoted }));
        Ok(supplies)
    }

    /// The keys in calls and samples, whether they can be changed or not.
    pub(super) fn keys(self, snapshot: &Snapshot) -> Vec<Location> {
        [arguments(self.binding, self.path), self.in_samples(snapshot).unwrap_or_default()].concat()
    }

    fn in_call(self, snapshot: &Snapshot, call: &RenderCall) -> Result<Option<Supply>, String> {
        let site = call.site();
        if call.may_have_unseen_calls {
            return Err("some source could not be read, and may pass it too".to_owned());
        }
        if call.setup.helpers_read_context {
            return Err(at_line(&call.setup.at, "sets up an engine whose helpers may read it"));
        }
        let at = match look_up(&call.context, self.path.steps()) {
            Lookup::Absent => return Ok(None),
            Lookup::Found { field, is_open: false } => field.declared_at.clone(),
            _ => return Err(at_line(site, "passes values whose names cannot all be seen")),
        };
        let at = at.ok_or_else(|| at_line(site, "passes it without spelling it as a key"))?;
        let root = root_around(snapshot, site.path()).unwrap_or_default();
        let key =
            key_to_rename(snapshot, &root, call, self.name, &at).map_err(|it| at_line(&at, it))?;
        let trace = traced_around(snapshot, site.path());
        let mut others = trace.iter().flat_map(|it| it.calls.values()).flatten();
        let is_unchecked_reader = |other: &&Arc<RenderCall>| {
            other.keys.iter().any(|it| it.value.at == at)
                && bindings_of(snapshot, &other.template).is_empty()
        };
        if let Some(other) = others.find(is_unchecked_reader) {
            let file = short_name(&other.template.file);
            return Err(at_line(
                &at,
                &format!("also passes it to a template in {file}, which is not checked"),
            ));
        }
        Ok(Some(Supply { name: self.name_in(&at)?, key }))
    }

    fn entry(self, snapshot: &Snapshot) -> Option<(Arc<Config>, usize)> {
        config_for(snapshot, &self.binding.template.file).zip(self.binding.entry())
    }

    fn declared_at(self) -> Option<Location> {
        match look_up(&self.binding.context, self.path.steps()) {
            Lookup::Found { field, .. } => field.declared_at.clone(),
            _ => None,
        }
    }

    fn in_samples(self, snapshot: &Snapshot) -> Result<Vec<Location>, String> {
        let Some((config, index)) = self.entry(snapshot) else { return Ok(Vec::new()) };
        let samples = sample_files(snapshot, &config, &config.entries[index])
            .map_err(|it| at_line(&it.location, "keeps a sample from being read"))?;
        let mut search = SampleSearch { declared_at: self.declared_at(), found: Vec::new() };
        for (source, node) in &samples {
            search.visit(source, node, &self.binding.context, Some(self.path.steps()));
        }
        Ok(search.found)
    }

    /// The property in a schema, and its mention in the `required` beside it.
    fn in_declaration(self, snapshot: &Snapshot) -> Result<Vec<Location>, String> {
        let Some((config, index)) = self.entry(snapshot) else { return Ok(Vec::new()) };
        let entry = &config.entries[index];
        let declared = self.declared_at().filter(|it| it.path() != config.source.path());
        let Some(declared) =
            declared.filter(|_| entry.schema.is_some() || entry.written.context.is_some())
        else {
            return Ok(Vec::new());
        };
        let schema = data::parse(&declared.source).ok().filter(|_| entry.schema.is_some());
        let owner = schema.as_ref().and_then(|it| owner_of_property(it, declared.span));
        let owner = owner.ok_or_else(|| {
            at_line(&declared, "declares it in your program, where other code may use it")
        })?;
        let required = owner.get("required").and_then(Node::items).unwrap_or_default().iter();
        let required = required.filter(|it| it.as_str() == Some(self.name));
        Ok(required.map(|it| declared.source.at(it.span)).chain([declared.clone()]).collect())
    }

    /// The steps of the paths in the entry's `variables` and `required` that are this value.
    fn in_config(self, snapshot: &Snapshot) -> impl Iterator<Item = Location> {
        let places = self.entry(snapshot).and_then(|(config, index)| {
            let root = data::parse(&config.source).ok()?;
            let entry = root.get("templates")?.items()?.get(index)?;
            let lists =
                ["variables", "required"].into_iter().filter_map(|it| entry.get(it)?.items());
            let dotted = Vec::from_iter(self.path.keys()).join(".");
            let place = |path: &Node| {
                let rest = path.as_str()?.strip_prefix(&dotted)?;
                let written = config.source.at(path.span);
                let end = written.span.start + written.text().find(&dotted)? + dotted.len();
                (rest.is_empty() || rest.starts_with('.'))
                    .then(|| config.source.at(Span::new(end - self.name.len(), end)))
            };
            Some(Vec::from_iter(lists.flatten().filter_map(place)))
        });
        places.into_iter().flatten()
    }

    fn name_in(self, key: &Location) -> Result<Location, String> {
        let mut starts = key.text().match_indices(self.name).map(|(it, _)| key.span.start + it);
        match (starts.next(), starts.next()) {
            (Some(start), None) => Ok(key.source.at(Span::new(start, start + self.name.len()))),
            _ => Err(at_line(key, "does not spell it plainly")),
        }
    }
}

/// Finds a value's keys by its path, and by its declaration, which a schema may use in several places.
struct SampleSearch {
    declared_at: Option<Location>,
    found: Vec<Location>,
}

impl SampleSearch {
    /// `steps` lead from `node` to the value, if it is on the way there.
    fn visit(&mut self, source: &Arc<Source>, node: &Node, ty: &Type, steps: Option<&[Step]>) {
        let rest_after = |key: Option<&str>| match steps?.split_first()? {
            (Step::Key(wanted), _) if Some(&**wanted) != key => None,
            (_, rest) => Some(rest),
        };
        if let Some(items) = node.items() {
            let ty = Operand::from(ty.clone()).item().ty;
            items.iter().for_each(|item| self.visit(source, item, &ty, rest_after(None)));
        }
        let record = ty.as_record();
        for (key, entry) in node.entries().into_iter().flatten() {
            let declared = record.and_then(|it| it.fields.get(key)?.declared_at.as_ref());
            let rest = rest_after(Some(key));
            if rest.is_some_and(<[Step]>::is_empty)
                || declared.is_some() && declared == self.declared_at.as_ref()
            {
                self.found.push(source.at(entry.key_span));
            }
            let ty = record.and_then(|it| it.type_of(key)).cloned().unwrap_or_default();
            self.visit(source, &entry.value, &ty, rest);
        }
    }
}

/// The schema that has a key at `span` among its `properties`.
fn owner_of_property(node: &Node, span: Span) -> Option<&Node> {
    let properties = node.get("properties").and_then(Node::entries);
    if properties.is_some_and(|it| it.values().any(|it| it.key_span == span)) {
        return Some(node);
    }
    let values = node.entries().into_iter().flat_map(|it| it.values()).map(|it| &it.value);
    values.chain(node.items().unwrap_or_default()).find_map(|it| owner_of_property(it, span))
}

pub(super) fn at_line(place: &Location, deed: &str) -> String {
    format!("line {} of {} {deed}", place.line(), short_name(place.path()))
}
