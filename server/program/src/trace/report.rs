//! What a trace has found, in terms that outlive it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use base::limits::MAX_STEPS_PER_VALUE;
use base::source::{Location, Source, TemplateId};
use base::types::Type;
use ecow::EcoString;
use rustc_hash::{FxHashMap, FxHashSet};
use template::options::Helper;

use super::events::{Event, Target, Values};
use super::heap::Keys;
use super::tracer::Tracer;
use super::value::Value;

#[derive(Default)]
pub struct Trace {
    pub calls: Vec<RenderCall>,
    pub missing: Vec<MissingTemplate>,
    pub lost: Vec<Lost>,
    /// The source files that may have to do with rendering, but could not be read.
    pub skipped: Vec<PathBuf>,
}

pub struct RenderCall {
    pub template: TemplateId,
    /// The template's text, if that is a string in the source.
    pub text: Option<Arc<Source>>,
    /// The calls that lead to the library's own, the outermost first. There is at least one.
    pub chain: Vec<Location>,
    pub setup: Arc<Setup>,
    /// What the template can read, with the engine's globals.
    pub context: Type,
    /// The values that this call names for this template alone.
    pub own_values: Vec<NamedValue>,
    /// Otherwise the call renders some template, and this is one of those that it may be.
    pub is_certain: bool,
    /// Code that could not be read may render the template too.
    pub may_have_unseen_calls: bool,
    /// A function on the way undoes the engine's escaping.
    pub is_unescaped: bool,
}

pub struct NamedValue {
    pub name: EcoString,
    pub at: Location,
}

/// How the program has set up an engine for one template.
#[derive(Clone, PartialEq)]
pub struct Setup {
    /// As `prompt-lsp.toml` spells it.
    pub syntax: EcoString,
    /// Where the engine is made, or given its options.
    pub at: Location,
    /// The options that are on, as `prompt-lsp.toml` spells them.
    pub switches: Vec<&'static str>,
    pub helpers: Vec<Helper>,
    pub has_unknown_helpers: bool,
    /// A helper may read values that the template does not name.
    pub helpers_read_context: bool,
    /// The folders in which a partial is looked for by its path.
    pub folders: Vec<PathBuf>,
    /// The partials that are registered by name, each with its file if it has one.
    pub partials: BTreeMap<String, Option<PathBuf>>,
    pub has_unknown_partials: bool,
    /// How to turn escaping off in this library.
    pub escape_remedy: &'static str,
}

pub struct MissingTemplate {
    pub path: PathBuf,
    /// Where its name is written.
    pub at: Location,
}

/// A call that renders a template which cannot be checked.
pub struct Lost {
    pub chain: Vec<Location>,
    /// The template, if it is known, and why its engine is not.
    pub unsupported: Option<(TemplateId, &'static str)>,
}

/// What a library's model makes of its objects.
pub(super) struct Engine<'a> {
    pub(super) setup: Setup,
    pub(super) globals: Keys<'a>,
    /// Why templates cannot be checked as the usual dialect.
    pub(super) unsupported: Option<&'static str>,
}

impl<'a> Engine<'a> {
    pub(super) fn new(syntax: &str, at: Location) -> Engine<'a> {
        let (switches, helpers, folders, partials, globals) = Default::default();
        let setup = Setup {
            syntax: syntax.into(),
            at,
            switches,
            helpers,
            folders,
            partials,
            has_unknown_helpers: false,
            helpers_read_context: false,
            has_unknown_partials: false,
            escape_remedy: "",
        };
        Engine { setup, globals, unsupported: None }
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
        let has_blind_spots = !trace.skipped.is_empty()
            || !self.entries.unfinished.is_empty()
            || !self.new_leads.is_empty()
            || self.has_hot_damage();
        for event in &events {
            let chain = Vec::from_iter(event.chain.iter().map(|(call, _)| call.location()));
            let Some((template, text)) = identify(&event.target) else {
                match &event.target {
                    Target::Missing(path, at) if event.is_certain => trace
                        .missing
                        .push(MissingTemplate { path: path.clone(), at: at.location() }),
                    _ => trace.lost.push(Lost { chain, unsupported: None }),
                }
                continue;
            };
            let code = event.handle.at.code;
            let Engine { mut setup, globals, unsupported } =
                self.outside_functions(code, |this| (event.handle.library.engine)(this, event));
            if let Some(reason) = unsupported {
                trace.lost.push(Lost { chain, unsupported: Some((template, reason)) });
                continue;
            }
            setup.has_unknown_helpers |= has_blind_spots;
            setup.has_unknown_partials |= has_blind_spots && setup.folders.is_empty();
            let is_own = |at: &crate::code::Place<'a>| {
                !event.is_shared
                    && event.chain[0].1.covers(*at)
                    && served[&at.identity()].len() == 1
                    && !self.heap.read_keys.contains(&at.identity())
            };
            let own_values = match &event.values {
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
            trace.calls.push(RenderCall {
                template,
                text,
                chain,
                setup: Arc::new(setup),
                context: self.outside_functions(event.chain[0].0.code, |this| {
                    this.context_of(&event.values, globals)
                }),
                own_values,
                is_certain: event.is_certain,
                may_have_unseen_calls: has_blind_spots,
                is_unescaped: event.chain.iter().any(|(_, body)| {
                    ["UnescapeString", "unescape", "decode_html_entities"]
                        .iter()
                        .any(|it| body.mentions(it))
                }),
            });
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
        let mut seen = FxHashSet::default();
        events.retain(|event| {
            let chain = calls(event);
            let is_repeated = (1..chain.len()).any(|start| {
                complete.contains(&chain[start..]) && !dependent.contains(&chain[start..])
            });
            let is_refined = event.origins.iter().any(|it| {
                (Some(*it) == event.entry || !event.is_certain) && self.are_callers_known(*it)
            });
            let keys = match &event.values {
                Values::Named(keys) => {
                    Some((Vec::from_iter(keys.known.keys().cloned()), keys.gaps.is_empty()))
                }
                Values::Whole(_) => None,
            };
            let target = match &event.target {
                Target::File(path) | Target::Missing(path, _) => {
                    path.to_string_lossy().into_owned()
                }
                Target::Literal(text) => text.spelled(),
                Target::Lost => String::new(),
            };
            !is_repeated
                && !is_refined
                && self.sources.is_own(event.chain[0].0.code.source.path())
                && seen.insert((chain, target, keys, event.is_certain))
        });
        events.sort_by_key(|event| (event.chain[0].0.code.source.path(), event.chain[0].0.span));
        events
    }

    /// Whether code that touches an engine or a lead could not be parsed.
    fn has_hot_damage(&mut self) -> bool {
        let files =
            Vec::from_iter(self.leads.files.iter().filter_map(|path| self.sources.code(path)));
        files
            .into_iter()
            .any(|code| code.index.damage.iter().any(|span| self.is_hot(code.at(*span))))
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
                // Any caller of a function of TypeScript may pass more than its type asks for, but none that we see does.
                let ty = this.type_of(value, 0);
                if matches!(this.force(value), Value::Text(_)) { Type::UNKNOWN } else { ty }
            }),
        }
    }
}

fn identify(target: &Target<'_>) -> Option<(TemplateId, Option<Arc<Source>>)> {
    match target {
        Target::File(path) => Some((path.as_path().into(), None)),
        Target::Literal(text) => {
            let (first, _) = text.places().next()?;
            let id = TemplateId::inside(first.code.source.path(), &first.code.key_of(first.span));
            Some((id.clone(), Some(Source::decoded(id, text.decoded()?))))
        }
        Target::Missing(..) | Target::Lost => None,
    }
}
