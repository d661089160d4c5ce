//! What the models of the template libraries share: objects with fields, and tables of names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use base::types::Type;
use db::FileKind;
use rustc_hash::FxHashSet;
use template::options::{Helper, HelperKind};

use super::Library;
use crate::code::{Name, Place};
use crate::registrations::PartialText;
use crate::trace::events::{Event, Target};
use crate::trace::files::Located;
use crate::trace::heap::{Keys, MapId, Slot};
use crate::trace::report::Engine;
use crate::trace::text::{GAP, Text};
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Object, Origin, Value};
use crate::trace::{Delimiters, SAFE_TEXT};

/// The table of an engine's helpers, functions or filters.
pub(super) const HELPERS: &str = "helpers";
/// The table of the templates that an engine knows by name.
pub(super) const PARTIALS: &str = "partials";
/// The table of the values that every template of an engine can read.
pub(super) const GLOBALS: &str = "globals";

/// A text that the program has marked, so that no engine escapes it.
pub(super) fn safe_text<'a>() -> Value<'a> {
    Value::OfType(Rc::new(Type::STRING.named(SAFE_TEXT)))
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn new_handle(
        &mut self,
        library: &'static Library,
        kind: &'static str,
        at: Place<'a>,
        fields: Keys<'a>,
    ) -> Handle<'a> {
        let (fields, made_in) = (self.new_map(fields), (self.entries.current, self.journal.now()));
        self.sources.keep(Object { library, kind, fields, at, made_in })
    }

    /// A new object of the library, with these fields.
    pub(super) fn handle_of<const N: usize>(
        &mut self,
        library: &'static Library,
        kind: &'static str,
        at: Place<'a>,
        fields: [(&str, Value<'a>); N],
    ) -> Handle<'a> {
        self.new_handle(library, kind, at, Keys::of(fields))
    }

    /// An engine with empty tables of these names.
    pub(super) fn new_engine(
        &mut self,
        library: &'static Library,
        at: Place<'a>,
        tables: &[&str],
    ) -> Handle<'a> {
        let engine = self.new_handle(library, "engine", at, Keys::default());
        for name in tables {
            let table = self.new_map(Keys::default());
            self.heap[table].is_live = true;
            self.set_field(engine, name, Value::Map(table));
            self.tables.push((engine, table));
        }
        engine
    }

    /// The names in the tables of all engines. An engine that renders nothing is left out if one from
    /// the same place does, since a cache or a closure may make them one.
    pub(in crate::trace) fn registered_names(&self, events: &[Event<'a>]) -> BTreeSet<Name> {
        let with_engine = |handle: Handle<'a>| {
            let engine = self.heap[handle.fields].keys.known.get("environment");
            match engine.map(|it| self.peeked(&it.value)) {
                Some(Value::Handle(engine)) => [handle, *engine],
                _ => [handle; 2],
            }
        };
        let (rendering, places): (FxHashSet<_>, FxHashSet<_>) = events
            .iter()
            .flat_map(|it| with_engine(it.handle))
            .map(|it| (it.fields, it.at.identity()))
            .unzip();
        let tables = self.tables.iter().filter(|(engine, _)| {
            rendering.contains(&engine.fields) || !places.contains(&engine.at.identity())
        });
        tables.flat_map(|(_, table)| self.heap[*table].keys.known.keys().cloned()).collect()
    }

    /// The one engine that all who import the library share.
    pub(super) fn shared_engine(
        &mut self,
        library: &'static Library,
        tables: &[&str],
    ) -> Handle<'a> {
        let (name, at) = (library.modules[0], self.frame().body);
        let shared = self
            .singletons
            .get(name)
            .copied()
            .unwrap_or_else(|| self.new_engine(library, at, tables));
        self.singletons.insert(name, shared);
        shared
    }

    /// The template of this name in the first of a loader's `folders` that has one.
    pub(super) fn load_from(
        &mut self,
        folders: &[Text<'a>],
        name: &Text<'a>,
        loader: Place<'a>,
        at: Place<'a>,
    ) -> Value<'a> {
        let mut doubtful = Vec::new();
        for path in folders.iter().map(|it| it.slash(name)) {
            let source = self.read_file(&Value::Text(path.clone()), at);
            if path.exact().is_some() && matches!(self.locate(&path, loader.code), Located::File(_))
            {
                return source;
            }
            doubtful.push(source);
        }
        Value::any_of(doubtful)
    }

    /// Notes a folder in which a loader looks for the partials of the event's template.
    pub(super) fn note_folder(
        &mut self,
        engine: &mut Engine<'a>,
        folder: Option<&Text<'a>>,
        loader: Place<'a>,
        event: &Event<'a>,
    ) {
        let known = folder.and_then(|it| self.existing(it, loader.code, FileKind::Folder));
        // The file and its name tell the folder.
        let found = || {
            let (Target::File(file), name) = (&event.target, event.name.as_ref()?.exact()?) else {
                return None;
            };
            file.ancestors().nth(name.split('/').count()).map(ToOwned::to_owned)
        };
        engine.setup.has_unknown_partials |= known.is_none();
        engine.setup.folders.extend(known.or_else(found));
    }

    pub(super) fn set_field(&mut self, handle: Handle<'a>, name: &str, value: Value<'a>) {
        self.heap[handle.fields].keys.set(name.into(), Slot::new(value));
    }

    /// It is null if the object lacks it.
    pub(super) fn field(&mut self, handle: Handle<'a>, name: &str) -> Value<'a> {
        self.slot(handle.fields, name).map_or(Value::Null, |slot| self.force(&slot.value))
    }

    /// Whether the program throws the result of this call away. Inside `try`, the call is a test.
    pub(super) fn is_discarded(&self, call: Place<'a>) -> bool {
        call.is_discarded() && !self.now.is_forgiving
    }

    /// Whether the field is sure to be true.
    pub(super) fn is_on(&mut self, handle: Handle<'a>, name: &str) -> bool {
        let value = self.field(handle, name);
        self.truth(&value) == Some(true)
    }

    /// The engine of a template, or else the engine itself.
    pub(super) fn engine_of(&mut self, handle: Handle<'a>) -> Handle<'a> {
        if let Value::Handle(engine) = self.field(handle, "environment") { engine } else { handle }
    }

    /// A table of an engine. If the program has put another in its place, that is merged with it.
    pub(super) fn table(&mut self, engine: Handle<'a>, name: &str) -> MapId {
        match self.field(engine, name) {
            Value::Map(table) => table,
            other => {
                let keys = self.keys_of(&other);
                let table = self.new_map(keys);
                self.heap[table].is_live = true;
                self.set_field(engine, name, Value::Map(table));
                table
            }
        }
    }

    pub(super) fn register(
        &mut self,
        engine: Handle<'a>,
        table: &str,
        name: &Value<'a>,
        value: Value<'a>,
    ) {
        let table = self.table(engine, table);
        self.entries.is_fruitful = true;
        self.follow(self.peek(&value).origin().filter(|_| self.heap[table].is_live));
        self.put_under(table, name, value, None);
    }

    pub(super) fn register_all(&mut self, engine: Handle<'a>, table: &str, entries: &Value<'a>) {
        let (table, entries) = (self.table(engine, table), self.keys_to_register(entries));
        self.put_all(table, entries);
    }

    /// The keys of a map that is copied into one of an engine's tables.
    pub(super) fn keys_to_register(&mut self, entries: &Value<'a>) -> Keys<'a> {
        self.entries.is_fruitful = true;
        let mut keys = self.resolving(|this| this.keys_of(entries));
        let scope = self.frame().scope;
        // An empty global is there to be filled, by code such as a decorator that is not followed.
        if let (Value::Map(map), true) = (self.peek(entries), keys.known.is_empty())
            && (self.heap[map].is_filled_elsewhere || self.heap[scope].outer.is_none())
        {
            keys.add_gap(None);
        }
        keys
    }

    /// The entries of a table, and whether it may have others.
    pub(super) fn entries_in(&mut self, engine: Handle<'a>, table: &str) -> (Keys<'a>, bool) {
        let table = self.table(engine, table);
        let mut keys = self.keys(table);
        // Where all the callers of a function are known, they have told what it registers.
        let is_unknown = |origin: &Origin<'a>| origin.is_none_or(|it| !self.are_callers_known(it));
        keys.gaps.retain(is_unknown);
        if !self.heap[engine.fields].keys.gaps.is_empty() {
            keys.add_gap(None);
        }
        let is_open = !keys.gaps.is_empty();
        (keys, is_open)
    }

    pub(super) fn helpers_in(&mut self, engine: Handle<'a>, table: &str) -> (Vec<Helper>, bool) {
        let (keys, is_open) = self.entries_in(engine, table);
        (
            keys.known
                .keys()
                .map(|name| Helper { name: name.to_string(), kind: HelperKind::Unknown })
                .collect(),
            is_open,
        )
    }

    /// Notes the delimiters of one kind of tag. One that is null or empty is the usual one.
    pub(super) fn note_delimiters(
        &mut self,
        engine: &mut Engine<'a>,
        own: [Value<'a>; 2],
        usual: [&'static str; 2],
    ) {
        let mut read = |side: usize| match &own[side] {
            Value::Null => Some(usual[side].to_owned()),
            given => {
                self.exact(given).map(|it| if it.is_empty() { usual[side].to_owned() } else { it })
            }
        };
        match (read(0), read(1)) {
            (Some(start), Some(end)) => {
                engine.setup.delimiters.push(Delimiters { own: [start, end], usual })
            }
            _ => engine.unsupported = Some("its delimiters are chosen when the program runs"),
        }
    }

    /// The templates that an engine knows by name, each with its file or its text, and whether it may have more.
    pub(super) fn partials_of(
        &mut self,
        engine: Handle<'a>,
    ) -> (BTreeMap<String, Option<PathBuf>>, BTreeMap<String, PartialText>, bool) {
        let (keys, is_open) = self.entries_in(engine, PARTIALS);
        (
            keys.known
                .iter()
                .map(|(name, slot)| (name.to_string(), self.file_of(&slot.value)))
                .collect(),
            self.partial_texts(&keys),
            is_open,
        )
    }

    /// The templates of a table that are written as strings.
    pub(super) fn partial_texts(&mut self, table: &Keys<'a>) -> BTreeMap<String, PartialText> {
        let texts = table.known.iter().filter_map(|(name, slot)| {
            let Value::Text(text) = self.uncompiled(&slot.value) else { return None };
            let files = text.places().map(|(at, _)| at.code.source.path().to_owned()).collect();
            let text = text.spelled().replace(GAP, "…");
            Some((name.to_string(), PartialText { text, files }))
        });
        texts.collect()
    }

    fn uncompiled(&mut self, template: &Value<'a>) -> Value<'a> {
        self.each(template, |this, it| match it {
            Value::Handle(compiled) => this.field(compiled, "source"),
            other => other.clone(),
        })
    }

    fn file_of(&mut self, source: &Value<'a>) -> Option<PathBuf> {
        let source = self.uncompiled(source);
        let mut files = source.alternatives().iter().filter_map(|it| match it {
            Value::Content(content) if content.keys.is_none() => {
                match self.locate(&content.path, content.at.code) {
                    Located::File(file) => Some(file),
                    _ => None,
                }
            }
            _ => None,
        });
        files.next().filter(|first| files.all(|it| it == *first))
    }

    /// The template that an engine knows as `name`. Where its table is not all known, a file of that name will do.
    pub(super) fn registered(
        &mut self,
        engine: Handle<'a>,
        name: &Text<'a>,
        at: Place<'a>,
    ) -> Option<Value<'a>> {
        let table = self.table(engine, PARTIALS);
        let Some(exact) = name.exact() else { return Some(self.lookup(table, name)) };
        if let Some(slot) = self.slot(table, &exact) {
            return Some(slot.value);
        }
        let is_open = !self.heap[table].keys.gaps.is_empty()
            || !self.heap[engine.fields].keys.gaps.is_empty();
        // A program that asks whether there is such a template does without it.
        let is_optional =
            ["Lookup", "has_template"].iter().any(|it| self.frame().body.mentions(it));
        let by_file =
            is_open.then(|| self.read_file(&Value::Text(Text::gap(None).slash(name)), at));
        by_file.or(is_optional.then_some(Value::UNKNOWN))
    }
}
