//! Turns the events of a trace into its results.

use std::sync::Arc;

use base::limits::MAX_STEPS_PER_VALUE;
use base::source::{Location, Source, TemplateId};
use base::types::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::events::{Event, Target, Values};
use super::heap::Keys;
use super::libraries::{MADE, is_continued_by, is_sent_to_a_model};
use super::naming::{identify, name_strings};
use super::results::{
    Carrier, Exposure, Lost, MissingTemplate, NamedValue, PassedKey, RenderCall, Required, Setup,
    Trace,
};
use super::stages::filled_later;
use super::tracer::{Site, Tracer};
use super::unrendered::Identity;
use super::value::Value;
use crate::code::Place;

/// What a library's model makes of its objects.
pub(super) struct Engine<'a> {
    pub(super) setup: Setup,
    pub(super) globals: Keys<'a>,
    /// Why templates cannot be checked as the usual dialect.
    pub(super) unsupported: Option<&'static str>,
    /// It leaves a name that it lacks as it stands, so that a later stage can fill that.
    pub(super) leaves_names: bool,
}

impl<'a> Engine<'a> {
    pub(super) fn new(syntax: &str, at: Location) -> Engine<'a> {
        let (switches, replacements, delimiters, helpers, folders, partials, globals) =
            Default::default();
        let setup = Setup {
            syntax: syntax.into(),
            at,
            switches,
            replacements,
            trims: [false; 2],
            delimiters,
            helpers,
            folders,
            partials,
            partial_texts: Default::default(),
            has_unknown_helpers: false,
            helpers_read_context: false,
            has_unknown_partials: false,
            is_for_prompts: false,
            role: None,
            required: Required::None,
            allowed_names: None,
            escape_remedy: "",
        };
        Engine { setup, globals, unsupported: None, leaves_names: false }
    }
}

/// What the report of one event needs to know of all the others.
struct Overview<'e, 'a> {
    events: &'e [Event<'a>],
    served: TargetsByKey<'e, 'a>,
    unread: Vec<Place<'a>>,
}

/// The templates that each key is passed to, by its place.
type TargetsByKey<'e, 'a> = FxHashMap<Identity, Vec<&'e Target<'a>>>;

impl<'a> Tracer<'_, 'a> {
    pub(super) fn report(&mut self) -> Trace {
        self.lose_templates_filled_in_place();
        self.is_typing = true;
        let events = self.telling_events();
        let mut trace = Trace {
            skipped: self.sources.skipped.clone(),
            faults: std::mem::take(&mut self.faults),
            registered: self.registered_names(&events),
            ..Trace::default()
        };
        let whole = Overview {
            events: &events,
            served: targets_by_key(&events),
            unread: self.unread_code(),
        };
        let mut texts = name_strings(&events);
        for event in &events {
            let templates = identify(&event.target, &mut texts);
            match &event.target {
                Target::Missing(path, at) if event.is_certain => {
                    trace.missing.push(MissingTemplate { path: path.clone(), at: at.location() })
                }
                _ if templates.is_empty() => {
                    trace.lost.push(Lost { chain: event.locations(), unsupported: None })
                }
                _ => self.report_event(event, templates, &whole, &mut trace),
            }
        }
        Trace { data_files: std::mem::take(&mut self.data_files), ..trace }
    }

    /// Adds a call for each of the `templates` that the event may render.
    fn report_event(
        &mut self,
        event: &Event<'a>,
        templates: Vec<(TemplateId, Option<Arc<Source>>)>,
        whole: &Overview<'_, 'a>,
        trace: &mut Trace,
    ) {
        let Engine { setup, mut globals, unsupported, leaves_names } =
            self.engine_for(event, &whole.unread);
        if let Some(reason) = unsupported {
            let lost = |(template, _)| Lost {
                chain: event.locations(),
                unsupported: Some((template, reason)),
            };
            return trace.lost.extend(templates.into_iter().filter(|_| event.is_certain).map(lost));
        }
        let (filled_later, is_open) =
            if leaves_names { filled_later(event, whole.events) } else { Default::default() };
        if is_open || leaves_names && event.discarded.is_some() {
            globals.add_gap(None);
        }
        let keys = passed_keys(&event.values, |at| {
            self.heap.read_keys.contains(&at.identity())
                || whole.served[&at.identity()].contains(&&Target::Lost)
        });
        let own_values = self.own_values_of(event, whole);
        self.typed_calls = event.chain.iter().map(|it| it.call).collect();
        let Site { call, body } = event.site();
        let context =
            self.outside_functions(call.code, |this| this.context_of(&event.values, globals));
        let inner_exposure = std::mem::take(&mut self.inner_exposure);
        let carrier = Carrier { inner_exposure, ..carrier_of(event) };
        let alternatives =
            self.outside_functions(call.code, |this| this.alternatives_in(&event.values));
        let has_blind_spots = !trace.skipped.is_empty()
            || !whole.unread.is_empty()
            || self.leads.would_follow(&self.new_leads);
        let is_sent_to_a_model = is_sent_to_a_model(call, body);
        let (setup, filled_later, hazards) =
            (Arc::new(setup), Arc::new(filled_later), self.hazards_of(event));
        let calls = templates.into_iter().map(|(template, text)| RenderCall {
            template,
            text,
            chain: event.locations(),
            setup: Arc::clone(&setup),
            context: context.clone(),
            carrier: carrier.clone(),
            alternatives: Arc::clone(&alternatives),
            own_values: own_values.clone(),
            keys: Arc::clone(&keys),
            is_certain: event.is_certain,
            may_have_unseen_calls: has_blind_spots,
            is_sent_to_a_model,
            is_unescaped: event.chain.iter().any(|it| undoes_escaping(it.body)),
            filled_later: Arc::clone(&filled_later),
            discarded: event.discarded.map(Place::location),
            hazards: hazards.clone(),
        });
        trace.calls.extend(calls.map(Arc::new));
    }

    /// It is open to what the code that could not be read may add.
    fn engine_for(&mut self, event: &Event<'a>, unread: &[Place<'a>]) -> Engine<'a> {
        let library = event.handle.library;
        let mut engine =
            self.outside_functions(event.handle.at.code, |this| (library.engine)(this, event));
        let is_in_unread = |word: &str| unread.iter().any(|place| place.mentions(word));
        let may_register_more =
            !self.sources.skipped.is_empty() || library.registers.iter().any(|it| is_in_unread(it));
        if library
            .global_setter
            .is_some_and(|it| is_in_unread(it) || self.sources.is_in_skipped_file(it))
        {
            engine.globals.add_gap(None);
        }
        let setup = &mut engine.setup;
        setup.has_unknown_helpers |= may_register_more;
        setup.has_unknown_partials |= may_register_more && setup.folders.is_empty();
        setup.is_for_prompts = library.takes_prompts;
        setup.trims = [0, 1].map(|side| setup.trims[side] || event.trims[side]);
        engine
    }

    fn own_values_of(&self, event: &Event<'a>, whole: &Overview<'_, 'a>) -> Vec<NamedValue> {
        // What is not known of a text may read any value.
        let has_gaps = matches!(&event.target, Target::Literal(text) if text.has_gaps());
        let (Values::Named(keys), false) = (&event.values, event.is_shared || has_gaps) else {
            return Vec::new();
        };
        let is_own = |at: &Place<'a>| {
            event.site().body.covers(*at)
                && whole.served[&at.identity()].len() == 1
                && !self.heap.read_keys.contains(&at.identity())
        };
        let own = keys
            .known
            .iter()
            .filter_map(|(name, slot)| Some((name.clone(), slot.at.filter(is_own)?)));
        own.map(|(name, at)| NamedValue { name, at: at.location() }).collect()
    }

    /// The events but for those of which another says the same or more.
    fn telling_events(&mut self) -> Vec<Event<'a>> {
        let mut events = std::mem::take(&mut self.events);
        let calls =
            |event: &Event<'a>| Vec::from_iter(event.chain.iter().map(|it| it.call.identity()));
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
                (Some(*it) == event.entry || !event.is_certain) && self.are_callers_known(it)
            });
            !is_repeated && !is_refined && self.sources.is_own(event.site().call.code.source.path())
        });
        let all = events.clone();
        events.retain(|event| !all.iter().any(|later| is_continued_by(event, later)));
        let is_rendered = |target: &Target<'a>| {
            all.iter().any(|it| it.handle.kind != MADE && it.target == *target)
        };
        events.retain(|it| {
            it.handle.kind != MADE || it.target != Target::Lost && !is_rendered(&it.target)
        });
        events.sort_by_key(|event| (event.site().call.code.source.path(), event.site().call.span));
        events.chunk_by(|a, b| a.site().call == b.site().call).flat_map(merged).collect()
    }

    /// The code that touches an engine or a lead, but could not be parsed or was not evaluated to its end.
    fn unread_code(&mut self) -> Vec<Place<'a>> {
        let files =
            Vec::from_iter(self.leads.files.iter().filter_map(|path| self.sources.code(path)));
        let mut unread = Vec::from_iter(
            files.into_iter().flat_map(|code| code.damage(|it| self.is_hot(code.at(it.span)))),
        );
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
                let ty = match this.force(value) {
                    Value::Instance(instance) => this.with_constants(ty, instance),
                    _ => ty,
                };
                this.with_globals(ty, &globals)
            }),
        }
    }
}

fn targets_by_key<'e, 'a>(events: &'e [Event<'a>]) -> TargetsByKey<'e, 'a> {
    let mut served = TargetsByKey::default();
    for event in events {
        let Values::Named(keys) = &event.values else { continue };
        for at in keys.known.values().filter_map(|slot| slot.at) {
            let targets = served.entry(at.identity()).or_default();
            targets.extend((!targets.contains(&&event.target)).then_some(&event.target));
        }
    }
    served
}

fn carrier_of(event: &Event<'_>) -> Carrier {
    match &event.values {
        Values::Named(keys) => keys.carrier.clone(),
        // This makes a map of a Rust struct.
        _ if event.chain.iter().any(|it| it.body.mentions("to_value")) => {
            Carrier { exposure: Exposure::Shared, ..Carrier::default() }
        }
        Values::Whole(_) => Carrier::default(),
    }
}

fn undoes_escaping(body: Place<'_>) -> bool {
    ["UnescapeString", "unescape", "decode_html_entities"].iter().any(|it| body.mentions(it))
}

fn passed_keys<'a>(
    values: &Values<'a>,
    has_other_readers: impl Fn(Place<'a>) -> bool,
) -> Arc<[PassedKey]> {
    let Values::Named(keys) = values else { return Arc::default() };
    let spelled = keys.known.iter().filter_map(|(name, slot)| Some((name.clone(), slot.at?)));
    let passed = spelled.map(|(name, at)| PassedKey {
        value: NamedValue { name, at: at.location() },
        has_other_readers: has_other_readers(at),
    });
    passed.collect()
}

/// A wrapper may render its template in several ways, of which one runs. They count as one call with all their values.
fn merged<'a>(events_of_one_call: &[Event<'a>]) -> Vec<Event<'a>> {
    let mut merged: Vec<Event<'a>> = Vec::new();
    for event in events_of_one_call {
        let is_alike = |it: &&mut Event<'a>| {
            it.target == event.target
                && it.is_certain == event.is_certain
                && it.stage.is_some() == event.stage.is_some()
        };
        let Some(earlier) = merged.iter_mut().find(is_alike) else {
            merged.push(event.clone());
            continue;
        };
        if let (Some(earlier), Some(later)) = (&mut earlier.stage, &event.stage) {
            earlier.absorb(later);
        }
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
