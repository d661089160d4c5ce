//! The engines that programs make themselves: chains and loops of `replace`, and regular expressions.
//!
//! The first step that is applied to a template starts a [`Filling`], and each later one joins it. So a
//! step that only some runs take counts as taken, which can only hide a finding.

mod callbacks;
mod calls;
mod hazards;
mod markers;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use base::limits::{MAX_RECENT_EVENTS, MAX_STEPS_PER_VALUE, MAX_UNROLLED_ITEMS};
use template::options::{Insertion, Replacement};

pub(super) use self::calls::function;
pub(in crate::trace) use self::calls::may_replace;
use self::calls::{METHODS, Request, is_loop_of_a_wrapper, may_fill, request};
pub(in crate::trace) use self::hazards::Hazard;
use super::{Library, texts};
use crate::code::{Language, Place};
use crate::trace::calls::Call;
use crate::trace::events::{Event, Render, Target, Values};
use crate::trace::heap::{Keys, Slot};
use crate::trace::report::Engine;
use crate::trace::signs::{calls_any, has_replaced_placeholder};
use crate::trace::text::{GAP, Text};
use crate::trace::thunks::Recipe;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

pub(super) const LIBRARY: Library = Library {
    languages: &[Language::Python, Language::TypeScript, Language::Go, Language::Rust],
    markers: METHODS,
    sign: Some(|text| calls_any(text, METHODS) && has_replaced_placeholder(text)),
    may_fill,
    engine,
    ..Library::EMPTY
};

/// A template, and the steps that have been applied to it so far.
pub(in crate::trace) struct Filling<'a> {
    pub(in crate::trace) template: Value<'a>,
    /// Its fields are the values.
    handle: Handle<'a>,
    steps: RefCell<Vec<Step<'a>>>,
    trims: Cell<[bool; 2]>,
}

#[derive(Clone, PartialEq)]
struct Step<'a> {
    replacement: Replacement,
    /// The call.
    at: Place<'a>,
    /// Where its name is written.
    sought: Option<Place<'a>>,
}

/// The steps of one event.
#[derive(Clone)]
pub(in crate::trace) struct AppliedSteps<'a> {
    steps: Vec<Step<'a>>,
    /// How many of them other code had applied before.
    inherited: usize,
    filling: Rc<Filling<'a>>,
}

impl<'a> AppliedSteps<'a> {
    pub(in crate::trace) fn is_continuation(&self) -> bool {
        self.inherited > 0
    }

    pub(in crate::trace) fn absorb(&mut self, other: &AppliedSteps<'a>) {
        let more =
            Vec::from_iter(other.steps.iter().filter(|it| !self.steps.contains(it)).cloned());
        self.steps.extend(more);
    }
}

/// Whether `later` goes on from where `event` ends, and so tells all about both.
pub(in crate::trace) fn is_continued_by<'a>(event: &Event<'a>, later: &Event<'a>) -> bool {
    let (Some(first), Some(second)) = (&event.stage, &later.stage) else { return false };
    second.steps.len() > first.steps.len()
        && second.steps[..second.inherited].starts_with(&first.steps)
        && event.target == later.target
}

/// Makes the call, if it fills placeholders or goes on with a text in which some are filled.
pub(in crate::trace) fn replace<'a>(
    tracer: &mut Tracer<'_, 'a>,
    owner: &Value<'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let request = request(tracer, owner, name, call)?;
    let (mut steps, mut values, mut has_other_search) = (Vec::new(), Keys::default(), false);
    for (sought, value) in &request.pairs {
        for sought in tracer.force(sought).alternatives() {
            match read_step(tracer, &request, sought, value, &mut values, call.at) {
                Some(step) => steps.push(step),
                None if may_be_a_tag(sought) => values
                    .add_gap(sought.origin().filter(|_| is_loop_of_a_wrapper(tracer, call.at))),
                None => has_other_search = true,
            }
        }
    }
    let is_wrapper = values.gaps.iter().any(Option::is_some);
    if steps.is_empty() && !is_wrapper && !matches!(tracer.force(&request.text), Value::Filled(_)) {
        return None;
    }
    let text = tracer.resolving(|tracer| tracer.force(&request.text));
    let is_distinctive =
        is_wrapper || steps.iter().any(|it| markers::is_distinctive(&it.replacement));
    let Some(fillings) = fillings_of(tracer, &text, is_distinctive, call.at) else {
        tracer.note_read_by_short_text(&text, &values);
        return None;
    };
    for filling in &fillings {
        let inherited = filling.steps.borrow().len();
        filling.add(&steps);
        let keys = &mut tracer.heap[filling.handle.fields].keys;
        keys.known.extend(values.known.clone());
        values.gaps.iter().for_each(|origin| keys.add_gap(*origin));
        if !has_other_search || !steps.is_empty() {
            tracer.resolving(|tracer| record(tracer, filling, inherited, call.at));
        }
    }
    let is_known = |it: &Value<'a>| matches!(it, Value::Text(_) | Value::Content(_));
    let has_template = fillings.iter().any(|it| it.template.alternatives().iter().any(is_known));
    if request.reads_value && has_template && !tracer.now.is_muted {
        values.known.iter().for_each(|(name, slot)| tracer.note_hazard(name, &slot.value, call.at));
    }
    Some(Value::any_of(fillings.into_iter().map(Value::Filled)))
}

/// Reads what one search replaces, and adds what it inserts to `values`.
fn read_step<'a>(
    tracer: &mut Tracer<'_, 'a>,
    request: &Request<'a>,
    sought: &Value<'a>,
    value: &Value<'a>,
    values: &mut Keys<'a>,
    at: Place<'a>,
) -> Option<Step<'a>> {
    let is_javascript = at.code.language == Language::TypeScript;
    let (text, mut replacement, is_global) = match sought {
        Value::Text(text) => (text, markers::of_text(&text.spelled())?, false),
        Value::Pattern(text, is_global) => {
            (text, markers::of_pattern(&text.spelled())?, *is_global)
        }
        _ => return None,
    };
    replacement.is_first_only = request.is_first_only && !(is_javascript && is_global);
    let is_spelled_pattern = matches!(sought, Value::Pattern(..)) && !text.has_gaps();
    let callback = match if is_spelled_pattern && replacement.name.is_none() {
        tracer.force(value)
    } else {
        tracer.peek(value)
    } {
        Value::Function(closure) => Some(closure),
        _ => None,
    };
    let sought = replacement.name.as_ref().and_then(|name| {
        let start = text.spelled().find(name)?;
        text.slice(start..start + name.len()).place()
    });
    match (&replacement.name, &callback) {
        // Its name has many spellings, so it is taken to fill any name.
        (Some(_), _) if text.spelled().starts_with(markers::IGNORE_CASE) => {
            replacement.name = None;
            values.add_gap(None);
        }
        (Some(name), _) => {
            let value = match &callback {
                Some(it) if it.definition.function.parameters.is_empty() => {
                    Value::Thunk(tracer.defer(at, Recipe::Call(value.clone(), Default::default())))
                }
                Some(_) => Value::UNKNOWN,
                None => value.clone(),
            };
            values.set(name.into(), Slot { at: sought, ..Slot::new(value) });
        }
        (None, Some(callback)) if is_spelled_pattern => {
            let keys;
            (keys, replacement.is_strict) =
                tracer.resolving(|it| callbacks::values_of(it, callback));
            values.update(keys, true);
        }
        (None, _) => values.add_gap(text.origin()),
    }
    replacement.insertion = match callback {
        None if is_javascript && request.reads_value => Insertion::JavaScriptPatterns,
        _ if is_javascript && replacement.name.is_some() => Insertion::JavaScript,
        _ => Insertion::Text,
    };
    Some(Step { replacement, at, sought })
}

/// Whether a search that we cannot read may still be for placeholders, or for blocks around them.
fn may_be_a_tag(sought: &Value<'_>) -> bool {
    match sought {
        Value::Text(text) | Value::Pattern(text, _) => {
            let spelled = text.spelled();
            spelled.contains([GAP, '<', '$'])
                || ["{{", r"\{", r"\["].iter().any(|it| spelled.contains(it))
                || spelled.starts_with('{')
        }
        _ => true,
    }
}

/// The fillings that `text` may be. What is not one yet starts a new one, if it may be a template.
fn fillings_of<'a>(
    tracer: &mut Tracer<'_, 'a>,
    text: &Value<'a>,
    is_distinctive: bool,
    at: Place<'a>,
) -> Option<Vec<Rc<Filling<'a>>>> {
    let (mut fillings, mut templates) = (Vec::new(), Vec::new());
    for alternative in text.alternatives() {
        match alternative {
            Value::Filled(filling) => fillings.push(Rc::clone(filling)),
            Value::Text(text) if !text.may_be_prompt() && !text.has_gaps() => {}
            Value::Text(text) if text.may_be_prompt() => templates.push(alternative.clone()),
            Value::Content(_) => templates.push(alternative.clone()),
            // A loop makes any variable that it assigns look as if it might be unknown.
            Value::Unknown(None) if text.alternatives().len() > 1 => {}
            Value::Text(_) if is_distinctive => templates.push(alternative.clone()),
            other if other.is_unknown() && is_distinctive => templates.push(other.clone()),
            _ => {}
        }
    }
    if !templates.is_empty() {
        let handle = tracer.new_handle(&LIBRARY, "engine", at, Keys::default());
        let (steps, trims) = Default::default();
        fillings.push(Rc::new(Filling {
            template: Value::any_of(templates),
            handle,
            steps,
            trims,
        }));
    }
    (!fillings.is_empty()).then_some(fillings)
}

impl<'a> Filling<'a> {
    /// A loop is run twice, and so is a function that fills a global, but each step counts once.
    fn add(&self, steps: &[Step<'a>]) {
        let mut known = self.steps.borrow_mut();
        for step in steps {
            if known.len() < MAX_UNROLLED_ITEMS && !known.contains(step) {
                known.push(step.clone());
            }
        }
    }
}

/// Records the filling as one render, or brings the record that the running function has of it up to date.
fn record<'a>(
    tracer: &mut Tracer<'_, 'a>,
    filling: &Rc<Filling<'a>>,
    inherited: usize,
    at: Place<'a>,
) {
    if tracer.now.is_muted {
        return;
    }
    let (handle, entry) = (filling.handle, tracer.entries.current);
    let keys = tracer.heap[handle.fields].keys.clone();
    let is_own = |it: &Event<'a>| it.handle.fields == handle.fields && it.entry == entry;
    let recent = tracer.events.len().saturating_sub(MAX_RECENT_EVENTS);
    if !tracer.events[recent..].iter().any(is_own) {
        let (source, keywords) = (filling.template.clone(), Some(keys.clone()));
        tracer.render(Render { handle, source, name: None, data: Value::Null, keywords, at });
    }
    let (steps, mut origins) = (filling.steps.borrow().clone(), Vec::new());
    // A search for any name may be there only for what its callback does.
    let takes_any_name = steps.last().is_some_and(|it| it.replacement.name.is_none());
    let discarded = (tracer.is_discarded(at) && !takes_any_name).then_some(at);
    for event in tracer.events[recent..].iter_mut().filter(|it| is_own(it)) {
        let inherited = event.stage.as_ref().map_or(inherited, |it| it.inherited);
        event.stage =
            Some(AppliedSteps { steps: steps.clone(), inherited, filling: Rc::clone(filling) });
        (event.values, event.discarded) =
            (Values::Named(keys.clone()), event.discarded.or(discarded));
        let unknown = keys.gaps.iter().flatten().filter(|it| !event.origins.contains(it));
        let unknown = Vec::from_iter(unknown.copied().filter(|_| event.target != Target::Lost));
        event.origins.extend(&unknown);
        origins.extend(unknown);
    }
    origins.into_iter().for_each(|it| tracer.follow(Some(it)));
}

/// Any other method of a text in which some placeholders are filled.
pub(super) fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    filling: &Rc<Filling<'a>>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let own = Value::Filled(Rc::clone(filling));
    match (texts::trimming(name), name) {
        (Some((start, end)), _) => filling.trims.update(|it| [it[0] || start, it[1] || end]),
        (_, "dedent" | "toString" | "to_string") => {}
        _ => {
            let texts = tracer.texts(&own);
            return Value::any_of(Vec::from_iter(
                texts.iter().map(|it| texts::method(tracer, it, name, call)),
            ));
        }
    }
    own
}

impl<'a> Tracer<'_, 'a> {
    /// What the steps make of the template, with a gap for each value. A later stage reads this.
    pub(in crate::trace) fn texts_of_filled(&mut self, filling: &Filling<'a>) -> Vec<Text<'a>> {
        let is_open = !self.heap[filling.handle.fields].keys.gaps.is_empty();
        let steps = filling.steps.borrow();
        let apply = |text: Text<'a>, Step { replacement: step, .. }: &Step<'a>| {
            let sought =
                [&*step.open, step.name.as_ref().filter(|_| !step.allows_spaces)?, &step.close]
                    .concat();
            let pieces =
                texts::split(&text, &sought, if step.is_first_only { 1 } else { usize::MAX })?;
            Some(texts::interleave(pieces, &Text::gap(None)))
        };
        let filled = |text| {
            steps.iter().try_fold(text, apply).filter(|_| !is_open).unwrap_or(Text::gap(None))
        };
        let templates = filling.template.alternatives().iter();
        _ = self.spend(steps.len());
        templates
            .map(
                |it| {
                    if let Value::Text(text) = it { filled(text.clone()) } else { Text::gap(None) }
                },
            )
            .collect()
    }
}

/// A value may bring a placeholder of its own, which a later step fills. That step is then of use.
fn note_steps_for_values<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) {
    let (Some(AppliedSteps { steps, .. }), Values::Named(keys)) = (&event.stage, &event.values)
    else {
        return;
    };
    let (mut inserted, mut has_file) = (String::new(), false);
    for Step { replacement: Replacement { open, name, .. }, .. } in steps {
        let Some((name, slot)) = name.as_deref().and_then(|it| keys.known.get_key_value(it)) else {
            continue;
        };
        let is_opened = |(at, _)| inserted[..at].trim_end().ends_with(open.trim());
        if has_file || inserted.match_indices(name.as_str()).any(is_opened) {
            tracer.heap.read_keys.extend(slot.at.map(Place::identity));
        }
        tracer.apart(MAX_STEPS_PER_VALUE, |tracer| {
            let value = tracer.force(&slot.value);
            has_file |= value.alternatives().iter().any(|it| matches!(it, Value::Content(_)));
            inserted.extend(tracer.texts(&value).iter().map(Text::spelled));
        });
    }
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    note_steps_for_values(tracer, event);
    let mut engine = Engine::new("replace", event.handle.at.location());
    if let Some(AppliedSteps { steps, filling, .. }) = &event.stage {
        engine.setup.replacements = steps.iter().map(|it| it.replacement.clone()).collect();
        engine.setup.trims = filling.trims.get();
    }
    Engine { leaves_names: true, ..engine }
}
