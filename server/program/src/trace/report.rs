//! Turns the events of the last round into the results of the trace.

use std::path::PathBuf;
use std::sync::Arc;

use base::limits::MAX_STEPS_PER_VALUE;
use base::source::{Location, Source, TemplateId};
use base::types::{Field, Record, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::events::{Event, Target, Values};
use super::heap::Keys;
use super::results::{Lost, MissingTemplate, NamedValue, RenderCall, Setup, Trace};
use super::tracer::Tracer;
use super::value::Value;
use crate::code::Place;

/// What a library's model makes of its objects.
pub(super) struct Engine<'a> {
    pub(super) setup: Setup,
    pub(super) globals: Keys<'a>,
    /// Why templates cannot be checked as the usual dialect.
    pub(super) unsupported: Option<&'static str>,
    /// Only the names of the values are checked.
    pub(super) ignores_types: bool,
}

impl<'a> Engine<'a> {
    pub(super) fn new(syntax: &str, at: Location) -> Engine<'a> {
        let (switches, choices, delimiters, helpers, folders, partials, globals) =
            Default::default();
        let setup = Setup {
            syntax: syntax.into(),
            at,
            switches,
            choices,
            delimiters,
            helpers,
            folders,
            partials,
            has_unknown_helpers: false,
            helpers_read_context: false,
            has_unknown_partials: false,
            escape_remedy: "",
        };
        Engine { setup, globals, unsupported: None, ignores_types: false }
    }
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn report(&mut self) -> Trace {
        self.is_typing = true;
        let events = self.telling_events();
        let mut served: FxHashMap<_, Vec<&Target<'a>>> = FxHashMap::default();
        for event in &events {
            let Values::Named(keys) = &event.values else { continue };
            for at in keys.known.values().filter_map(|slot| slot.at) {
                let targets = served.entry(at.identity()).or_default();
                targets.extend((!targets.contains(&&event.target)).then_some(&event.target));
            }
        }
        let mut trace = Trace { skipped: self.sources.skipped.clone(), ..Trace::default() };
        let (unread, mut texts) = (self.unread_code(), FxHashMap::default());
        let has_blind_spots =
            !trace.skipped.is_empty() || !unread.is_empty() || !self.new_leads.is_empty();
        for event in &events {
            let chain = Vec::from_iter(event.chain.iter().map(|(call, _)| call.location()));
            let templates = identify(&event.target, &mut texts);
            if templates.is_empty() {
                match &event.target {
                    Target::Missing(path, at) if event.is_certain => trace
                        .missing
                        .push(MissingTemplate { path: path.clone(), at: at.location() }),
                    _ => trace.lost.push(Lost { chain, unsupported: None }),
                }
                continue;
            }
            let code = event.handle.at.code;
            let Engine { mut setup, globals, unsupported, ignores_types } =
                self.outside_functions(code, |this| (event.handle.library.engine)(this, event));
            if let Some(reason) = unsupported {
                let lost = |(template, _)| Lost {
                    chain: chain.clone(),
                    unsupported: Some((template, reason)),
                };
                trace.lost.extend(templates.into_iter().filter(|_| event.is_certain).map(lost));
                continue;
            }
            let registers = |place: &Place<'a>| {
                event.handle.library.registers.iter().any(|it| place.mentions(it))
            };
            let may_register_more = !trace.skipped.is_empty() || unread.iter().any(registers);
            setup.has_unknown_helpers |= may_register_more;
            setup.has_unknown_partials |= may_register_more && setup.folders.is_empty();
            let is_own = |at: &Place<'a>| {
                !event.is_shared
                    && event.chain[0].1.covers(*at)
                    && served[&at.identity()].len() == 1
                    && !self.heap.read_keys.contains(&at.identity())
            };
            let own_values: Vec<NamedValue> = match &event.values {
                Values::Named(keys) => keys
                    .known
                    .iter()
                    .filter_map(|(name, slot)| {
                        Some(NamedValue {
                            name: name.clone(),
                            at: slot.at.filter(is_own)?.location(),
                        })
                    })
                    .collect(),
                Values::Whole(_) => Vec::new(),
            };
            let context = self.outside_functions(event.chain[0].0.code, |this| {
                if ignores_types {
                    names_of(&event.values)
                } else {
                    this.context_of(&event.values, globals)
                }
            });
            let undoes_escaping = |body: &Place<'a>| {
                ["UnescapeString", "unescape", "decode_html_entities"]
                    .iter()
                    .any(|it| body.mentions(it))
            };
            let setup = Arc::new(setup);
            trace.calls.extend(templates.into_iter().map(|(template, text)| RenderCall {
                template,
                text,
                chain: chain.clone(),
                setup: Arc::clone(&setup),
                context: context.clone(),
                own_values: own_values.clone(),
                is_certain: event.is_certain,
                may_have_unseen_calls: has_blind_spots,
                is_unescaped: event.chain.iter().any(|(_, body)| undoes_escaping(body)),
            }));
        }
        trace
    }

    /// The events but for those of which another says the same or more.
    fn telling_events(&mut self) -> Vec<Event<'a>> {
        let mut events = std::mem::take(&mut self.events);
        let calls =
            |event: &Event<'a>| Vec::from_iter(event.chain.iter().map(|(call, _)| call.identity()));
        // What a function renders whoever calls it is that function's own call.
        let complete: FxHashSet<_> =
            events.iter().filter(|it| it.origins.is_empty()).map(calls).collect();
        let dependent: FxHashSet<_> =
            events.iter().filter(|it| !it.origins.is_empty()).map(calls).collect();
        events.retain(|event| {
            let chain = calls(event);
            let is_repeated = (1..chain.len()).any(|start| {
                complete.contains(&chain[start..]) && !dependent.contains(&chain[start..])
            });
            let is_refined = event.origins.iter().any(|it| {
                (Some(*it) == event.entry || !event.is_certain) && self.are_callers_known(*it)
            });
            !is_repeated && !is_refined && self.sources.is_own(event.chain[0].0.code.source.path())
        });
        events.sort_by_key(|event| (event.chain[0].0.code.source.path(), event.chain[0].0.span));
        events.chunk_by(|a, b| a.chain[0].0 == b.chain[0].0).flat_map(merged).collect()
    }

    /// The code that touches an engine or a lead, but could not be parsed or was not evaluated to its end.
    fn unread_code(&mut self) -> Vec<Place<'a>> {
        let files =
            Vec::from_iter(self.leads.files.iter().filter_map(|path| self.sources.code(path)));
        let damage =
            files.into_iter().flat_map(|code| code.index.damage.iter().map(|span| code.at(*span)));
        let mut unread = Vec::from_iter(damage.filter(|it| self.is_hot(*it)));
        unread.extend(self.entries.unfinished.iter().map(|it| it.place()));
        unread
    }

    fn context_of(&mut self, values: &Values<'a>, mut globals: Keys<'a>) -> Type {
        match values {
            Values::Named(keys) => {
                keys.gaps.iter().for_each(|origin| globals.add_gap(*origin));
                keys.known.iter().for_each(|(name, slot)| globals.set(name.clone(), slot.clone()));
                self.record_of(&globals, 0)
            }
            Values::Whole(_) if !globals.gaps.is_empty() => Type::UNKNOWN,
            Values::Whole(value) => self.apart(MAX_STEPS_PER_VALUE, |this| {
                let ty = this.type_of(value, 0);
                match this.force(value) {
                    Value::Instance(instance) => this.with_constants(ty, instance),
                    _ => ty,
                }
            }),
        }
    }
}

/// A context that has the names of the values, and nothing of their types.
fn names_of(values: &Values<'_>) -> Type {
    let Values::Named(keys) = values else { return Type::UNKNOWN };
    let fields = keys.known.iter().map(|(name, slot)| Field {
        declared_at: slot.at.map(Place::location),
        ..Field::new(name, Type::UNKNOWN)
    });
    Record::new(fields, (!keys.gaps.is_empty()).then(|| Type::UNKNOWN.into())).into()
}

/// A wrapper may render its template in several ways, of which one runs. They count as one call with all their values.
fn merged<'a>(events_of_one_call: &[Event<'a>]) -> Vec<Event<'a>> {
    let mut merged: Vec<Event<'a>> = Vec::new();
    for event in events_of_one_call {
        let is_alike =
            |it: &&mut Event<'a>| it.target == event.target && it.is_certain == event.is_certain;
        let Some(earlier) = merged.iter_mut().find(is_alike) else {
            merged.push(event.clone());
            continue;
        };
        earlier.values = match (
            std::mem::replace(&mut earlier.values, Values::Whole(Value::UNKNOWN)),
            &event.values,
        ) {
            (Values::Named(mut keys), Values::Named(more)) => {
                keys.update(more.clone(), false);
                Values::Named(keys)
            }
            (Values::Whole(value), Values::Whole(other)) => Values::Whole(value.or(other.clone())),
            _ => Values::Whole(Value::UNKNOWN),
        };
    }
    merged
}

/// Each template that the target stands for, with its text if that is a string.
///
/// `texts` has the strings so far under their keys. Several may be made from one, and are then numbered.
fn identify(
    target: &Target<'_>,
    texts: &mut FxHashMap<TemplateId, Vec<String>>,
) -> Vec<(TemplateId, Option<Arc<Source>>)> {
    let file = |path: &PathBuf| (path.as_path().into(), None);
    let text = match target {
        Target::File(path) => return vec![file(path)],
        Target::Several(paths) => return paths.iter().map(file).collect(),
        Target::Literal(text) => text,
        Target::Missing(..) | Target::Lost => return Vec::new(),
    };
    // The last string with a tag in it is the likeliest to be this text's own, and not a shared opening.
    let own = text.places().rfind(|(_, piece)| piece.contains('{')).or(text.places().next());
    let Some(((own, _), decoded)) = own.zip(text.decoded()) else { return Vec::new() };
    let (file, key) = (own.code.source.path(), own.code.key_of(own.span));
    let namesakes = texts.entry(TemplateId::inside(file, &key)).or_default();
    let index = namesakes.iter().position(|it| *it == decoded.text).unwrap_or_else(|| {
        namesakes.push(decoded.text.clone());
        namesakes.len() - 1
    });
    let id =
        TemplateId::inside(file, &if index == 0 { key } else { format!("{key}~{}", index + 1) });
    vec![(id.clone(), Some(Source::decoded(id, decoded)))]
}
