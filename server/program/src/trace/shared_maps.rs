//! Finds the maps that all code can reach, through a global or a class.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::heap::MapId;
use super::leads::{Lead, address};
use super::tracer::Tracer;
use super::value::Value;
use crate::code::{Class, Code};

/// The global or the field that code has to name in order to change a map.
#[derive(Clone, Copy)]
pub(super) struct Holder<'h> {
    code: &'h Code,
    class: Option<&'h Class>,
    pub(super) name: &'h str,
}

pub(super) type SharedMaps<'h> = IndexMap<MapId, Holder<'h>, FxBuildHasher>;

impl Holder<'_> {
    pub(super) fn lead(self) -> Lead {
        Lead::field(self.code, self.class, self.name)
    }
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn shared_maps(&self) -> SharedMaps<'_> {
        let mut codes = Vec::from_iter(self.modules.values().map(|it| it.code));
        codes.sort_by_key(|code| code.source.path().as_os_str());
        let attributes = self.classes.defined.iter().filter_map(|it| {
            let fields = self.classes.states.get(&address(it.class))?.fields;
            Some(self.heap[fields].keys.known.iter().map(|(name, slot)| {
                (&slot.value, Holder { code: it.code, class: Some(it.class), name })
            }))
        });
        let globals = codes.into_iter().flat_map(|code| self.globals_of(code));
        self.maps_below(globals.chain(attributes.flatten()).collect())
    }

    pub(super) fn maps_of_module(&self, code: &'a Code) -> SharedMaps<'_> {
        self.maps_below(self.globals_of(code).collect())
    }

    /// What a module imports is left to the module that declares it.
    fn globals_of(&self, code: &'a Code) -> impl Iterator<Item = (&Value<'a>, Holder<'_>)> {
        let variables = self.heap[self.modules[&address(code)].scope].variables.iter();
        let own = variables.filter(|(_, value)| self.as_member(value).is_none());
        own.map(move |(name, value)| (value, Holder { code, class: None, name }))
    }

    /// The maps that the values are known to be or to hold, at any depth.
    fn maps_below<'h>(&'h self, mut waiting: Vec<(&'h Value<'a>, Holder<'h>)>) -> SharedMaps<'h> {
        let mut maps = SharedMaps::default();
        while let Some((value, holder)) = waiting.pop() {
            for alternative in self.peeked(value).alternatives() {
                let (map, has_fields) = match self.peeked(alternative) {
                    Value::Map(map) => (*map, false),
                    Value::Instance(instance) => (instance.fields, true),
                    _ => continue,
                };
                if maps.contains_key(&map) {
                    continue;
                }
                maps.insert(map, holder);
                waiting.extend(self.heap[map].keys.known.iter().map(|(key, slot)| {
                    (&slot.value, if has_fields { Holder { name: key, ..holder } } else { holder })
                }));
            }
        }
        maps
    }
}
