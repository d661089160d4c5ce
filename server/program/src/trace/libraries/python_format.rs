//! Python's own ways to fill a text: `str.format`, `%` with a mapping, and `string.Template`.

use super::{Library, speaks_of_templates};
use crate::code::{Expr, Item, Kind, Language, Operator, Place};
use crate::trace::calls::{Argument, Call};
use crate::trace::events::{Event, Render};
use crate::trace::heap::{Keys, Slot};
use crate::trace::report::Engine;
use crate::trace::signs::has_percent_with_mapping;
use crate::trace::text::Text;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Object, Value};

pub(super) const FORMAT: Library = Library {
    languages: &[Language::Python],
    markers: &[".format(", ".format_map("],
    may_fill: |code, expr| match expr.as_method_call() {
        Some((Expr { kind: Kind::Text(text), .. }, "format", _)) => {
            Text::written(code, text).may_be_prompt()
        }
        Some((text, "format", arguments)) => {
            arguments.iter().any(|it| matches!(it, Item::Keyed(..) | Item::SpreadKeys(_)))
                || matches!(text.kind, Kind::Joined(_))
                || speaks_of_templates(code.at(text.span))
        }
        other => other.is_some_and(|(_, name, _)| name == "format_map"),
    },
    engine,
    ..Library::EMPTY
};

pub(super) const PERCENT: Library = Library {
    languages: &[Language::Python],
    markers: &[" % "],
    sign: Some(has_percent_with_mapping),
    may_fill: |code, expr| match &expr.kind {
        Kind::Binary(Operator::Remainder, parts) => {
            let [text, values] = &**parts;
            code.at(text.span).location().text().contains("%(")
                || matches!(values.kind, Kind::Map(_))
                || ["dict", "locals", "vars"].iter().any(|it| code.at(values.span).mentions(it))
                || text.last_name().is_some() && speaks_of_templates(code.at(text.span))
        }
        _ => false,
    },
    engine,
    ..Library::EMPTY
};

pub(super) static TEMPLATE: Library = Library {
    languages: &[Language::Python],
    markers: &[".substitute(", ".safe_substitute("],
    modules: &["string.Template"],
    hot_names: &["substitute", "safe_substitute"],
    function: |tracer, _, call| {
        let template = tracer.new_handle(&TEMPLATE, "template", call.at, Keys::default());
        tracer.set_field(template, "template", call.find(0, "template").unwrap_or(Value::UNKNOWN));
        Value::Handle(template)
    },
    method: substitute,
    engine,
    ..Library::EMPTY
};

/// Records a call of the method `name`, if that is one of those that format a text.
///
/// The call itself can wait, since working out its result would need every value.
pub(in crate::trace) fn record_formatting<'a>(
    tracer: &mut Tracer<'_, 'a>,
    text: &Value<'a>,
    name: &str,
    arguments: &[Argument<'a>],
    at: Place<'a>,
) {
    if at.code.language != Language::Python {
        return;
    }
    let is_by_name = name == "format_map"
        || arguments.iter().any(|it| !matches!(it, Argument::Plain(_) | Argument::Spread(_)));
    if !matches!(name, "format" | "format_map") {
        return;
    }
    if !may_be_prompt(tracer, text, is_by_name) {
        if is_by_name {
            let call = tracer.gather(arguments, at);
            let keys = if name == "format" { call.named } else { tracer.keys_of(&call.get(0)) };
            tracer.note_read_by_short_text(text, &keys);
        }
        return;
    }
    let call = tracer.gather(arguments, at);
    if name == "format_map" {
        let data = as_mapping(tracer, &call.get(0));
        return record(tracer, &FORMAT, "python-format", text, data, Keys::default(), at);
    }
    let mut keys = call.named;
    for (index, value) in call.positional.into_iter().enumerate() {
        keys.set(index.to_string().into(), Slot::new(value));
    }
    call.more.iter().for_each(|_| keys.add_gap(None));
    record(tracer, &FORMAT, "python-format", text, Value::Null, keys, at);
}

/// Whether the method `name` must be called at once, since its owner is a `string.Template`.
pub(in crate::trace) fn may_substitute<'a>(
    tracer: &mut Tracer<'_, 'a>,
    owner: &Value<'a>,
    name: &str,
) -> bool {
    let owner = TEMPLATE.hot_names.contains(&name).then(|| tracer.resolving(|it| it.force(owner)));
    owner.is_some_and(|it| tracer.is_live(&it))
}

pub(in crate::trace) fn record_percent<'a>(
    tracer: &mut Tracer<'_, 'a>,
    text: &Value<'a>,
    values: &Value<'a>,
    at: Place<'a>,
) {
    let is_map = matches!(tracer.peek(values), Value::Map(_));
    let is_other = matches!(tracer.peek(values), Value::List(_)) || tracer.peek(values).is_scalar();
    if at.code.language != Language::Python || tracer.now.is_muted || is_other {
        return;
    }
    let has_keys = |it: &Value<'a>| match it {
        Value::Text(text) => text.spelled().contains("%("),
        Value::Content(_) => true,
        _ => is_map,
    };
    let forced = tracer.force(text);
    let is_file = forced.alternatives().iter().any(|it| matches!(it, Value::Content(_)));
    if forced.alternatives().iter().any(has_keys)
        && (!is_file || matches!(tracer.force(values), Value::Map(_)))
        && may_be_prompt(tracer, text, true)
    {
        let data = as_mapping(tracer, values);
        record(tracer, &PERCENT, "python-percent", text, data, Keys::default(), at);
    } else if is_map {
        let keys = tracer.keys_of(values);
        tracer.note_read_by_short_text(text, &keys);
    }
}

/// Most calls format a log line or a name. A text that is not known is worth a search only if it is filled by name.
fn may_be_prompt<'a>(tracer: &mut Tracer<'_, 'a>, text: &Value<'a>, is_by_name: bool) -> bool {
    tracer.resolving(|tracer| tracer.force(text)).alternatives().iter().any(|it| match it {
        Value::Text(text) => text.may_be_prompt() || text.has_gaps() && is_by_name,
        Value::Content(_) | Value::Filled(_) => true,
        _ => is_by_name && it.is_unknown(),
    })
}

/// Any object but a plain map may have `__missing__`, and so any key.
fn as_mapping<'a>(tracer: &mut Tracer<'_, 'a>, value: &Value<'a>) -> Value<'a> {
    let keep_maps = |_: &mut Tracer<'_, 'a>, it: &Value<'a>| match it {
        Value::Map(_) | Value::Null => it.clone(),
        _ => Value::Unknown(it.origin()),
    };
    tracer.resolving(|tracer| tracer.each(value, keep_maps))
}

fn record<'a>(
    tracer: &mut Tracer<'_, 'a>,
    library: &'static Library,
    kind: &'static str,
    text: &Value<'a>,
    data: Value<'a>,
    mut keywords: Keys<'a>,
    at: Place<'a>,
) {
    if tracer.now.is_forgiving && is_tried_again(at, tracer.frame().body) {
        keywords.add_gap(None);
    }
    let (handle, first) =
        (tracer.new_handle(library, kind, at, Keys::default()), tracer.events.len());
    let (source, keywords) = (text.clone(), Some(keywords));
    tracer.resolving(|it| it.render(Render { handle, source, name: None, data, keywords, at }));
    let discarded = tracer.is_discarded(at).then_some(at);
    let own = tracer.events[first..].iter_mut().filter(|it| it.handle.fields == handle.fields);
    own.for_each(|event| event.discarded = discarded);
}

/// Whether the program expects the call to lack a name, and then fills the text in another way.
fn is_tried_again(call: Place<'_>, body: Place<'_>) -> bool {
    let mut is_found = false;
    call.code.walk_within(body.span, &mut |expr| {
        let Kind::Try(_, handlers) = &expr.kind else { return };
        let fills_again = |handler: &Expr| {
            let mut methods = ["format", "format_map", "substitute", "safe_substitute"].iter();
            call.span.end <= handler.span.start
                && call.code.source.text()[call.span.end..handler.span.start].contains("KeyError")
                && methods.any(|it| call.code.at(handler.span).mentions(it))
        };
        is_found |= expr.span.covers(call.span) && handlers.iter().any(fills_again);
    });
    is_found
}

fn engine<'a>(_: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let Object { kind, at, .. } = *event.handle;
    let mut engine = Engine::new(
        if kind.ends_with("substitute") { "python-template" } else { kind },
        at.location(),
    );
    engine.setup.switches.extend((kind == "substitute").then_some("strict"));
    Engine { leaves_names: kind == "safe_substitute", ..engine }
}

fn substitute<'a>(
    tracer: &mut Tracer<'_, 'a>,
    template: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let Some(kind) = TEMPLATE.hot_names.iter().find(|it| **it == name) else {
        return Value::UNKNOWN;
    };
    let (text, data) = (tracer.field(template, "template"), as_mapping(tracer, &call.get(0)));
    if !tracer.now.is_muted {
        record(tracer, &TEMPLATE, kind, &text, data.clone(), call.named.clone(), call.at);
    }
    let mut keys = tracer.keys_of(&data);
    keys.update(call.named.clone(), true);
    tracer.each(&text, |_, text| match text {
        Value::Text(text) if keys.gaps.is_empty() => substituted(text, &keys),
        _ => Value::Text(Text::gap(None)),
    })
}

/// What `safe_substitute` leaves for a later stage. No value is worked out for it.
fn substituted<'a>(text: &Text<'a>, keys: &Keys<'a>) -> Value<'a> {
    let (spelled, mut parts, mut start, mut next) = (text.spelled(), Vec::new(), 0, 0);
    while let Some(dollar) = spelled[next..].find('$').map(|at| next + at) {
        let rest = &spelled[dollar + 1..];
        let inside = rest.strip_prefix('{').unwrap_or(rest);
        let name = inside
            .split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
            .next()
            .unwrap_or_default();
        let is_braced = inside.len() < rest.len();
        next = dollar + 1;
        if rest.starts_with('$') {
            parts.push(text.slice(start..next));
            (start, next) = (next + 1, next + 1);
        } else if keys.known.contains_key(name)
            && (!is_braced || inside[name.len()..].starts_with('}'))
        {
            parts.extend([text.slice(start..dollar), Text::gap(None)]);
            next += name.len() + 2 * usize::from(is_braced);
            start = next;
        }
    }
    Value::Text(Text::join(parts.into_iter().chain([text.slice(start..spelled.len())])))
}

/// The result of `format` or `format_map`. A field with more than a name gives a gap.
pub(super) fn formatted<'a>(
    tracer: &mut Tracer<'_, 'a>,
    text: &Text<'a>,
    method: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let call = match method {
        "format_map" => {
            Call { named: tracer.keys_of(&call.get(0)), ..Call::new(call.at, Vec::new()) }
        }
        _ => call.clone(),
    };
    let (spelled, mut parts, mut start, mut next) = (text.spelled(), Vec::new(), 0, 0..);
    while let Some(open) = spelled[start..].find(['{', '}']).map(|at| start + at) {
        if matches!(spelled.get(open..open + 2), Some("{{" | "}}")) {
            parts.push(Value::Text(text.slice(start..open + 1)));
            start = open + 2;
            continue;
        }
        let mut depth = 0;
        let closes = |it: char| {
            depth += i32::from(it == '{') - i32::from(it == '}');
            depth <= 0
        };
        let close = open + spelled[open..].find(closes).filter(|length| *length > 0)?;
        let field = &spelled[open + 1..close];
        let is_next = field.is_empty() || field.starts_with([':', '!', '.', '[']);
        let index =
            if is_next { next.next().filter(|_| field.is_empty()) } else { field.parse().ok() };
        let value = call.find(index.unwrap_or(usize::MAX), field).unwrap_or(Value::UNKNOWN);
        parts.extend([Value::Text(text.slice(start..open)), value]);
        start = close + 1;
    }
    parts.push(Value::Text(text.slice(start..spelled.len())));
    Some(tracer.concatenate(&parts))
}
