//! Go's `text/template` and `html/template`, in which each template belongs to a set.

use super::Library;
use super::paths::file_name;
use super::registry::{HELPERS, PARTIALS, safe_text};
use crate::code::{Language, Place};
use crate::trace::calls::Call;
use crate::trace::events::{Event, Render};
use crate::trace::heap::Keys;
use crate::trace::report::Engine;
use crate::trace::text::Text;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

pub(super) const LIBRARY: Library = Library {
    languages: &[Language::Go],
    markers: &["text/template", "html/template"],
    modules: &["text/template", "html/template"],
    exports: &["FuncMap", "Must", "New", "ParseFS", "ParseFiles", "ParseGlob"],
    registers: &["Funcs", "Parse", "ParseFS", "ParseFiles", "ParseGlob"],
    function,
    method,
    engine,
    ..Library::EMPTY
};

fn function<'a>(tracer: &mut Tracer<'_, 'a>, path: &str, call: &Call<'a>) -> Value<'a> {
    let name = path.rsplit('.').next().unwrap_or_default();
    if !matches!(name, "New" | "ParseFiles" | "ParseGlob" | "ParseFS") {
        return match name {
            "Must" | "FuncMap" => call.get(0),
            "HTML" => safe_text(),
            _ => Value::UNKNOWN,
        };
    }
    let set = tracer.new_engine(&LIBRARY, call.at, &[HELPERS, PARTIALS]);
    tracer.set_field(set, "escapes", Value::Boolean(path.starts_with("html")));
    if name == "New" {
        return template(tracer, set, call.get(0), call.at);
    }
    // The first file gives the template its name and its text.
    let first = parse_files(tracer, set, name, call).into_iter().next().unwrap_or(Text::gap(None));
    let (template, source) = (
        template(tracer, set, Value::Text(file_name(&first)), call.at),
        tracer.read_file(&Value::Text(first), call.at),
    );
    tracer.store(&template, &Value::text("source"), &source, call.at);
    template
}

fn template<'a>(
    tracer: &mut Tracer<'_, 'a>,
    set: Handle<'a>,
    name: Value<'a>,
    at: Place<'a>,
) -> Value<'a> {
    let fields = [("environment", Value::Handle(set)), ("name", name)];
    Value::Handle(tracer.handle_of(&LIBRARY, "template", at, fields))
}

fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    handle: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let (set, own_name) = (tracer.engine_of(handle), tracer.field(handle, "name"));
    match name {
        "New" | "Lookup" => return template(tracer, set, call.get(0), call.at),
        "Funcs" => tracer.register_all(set, HELPERS, &call.get(0)),
        "Option" => {
            let is_strict =
                call.values().any(|it| tracer.exact(it).is_some_and(|it| it == "missingkey=error"));
            tracer.set_field(set, "strict", Value::Boolean(is_strict));
        }
        "Delims" => {
            tracer.set_field(set, "left", call.get(0));
            tracer.set_field(set, "right", call.get(1));
        }
        "Parse" => {
            // A second text may replace the first, or only add definitions to it.
            let earlier = tracer.field(handle, "source");
            tracer.set_field(handle, "source", earlier.or(call.get(0)));
            let table = tracer.table(set, PARTIALS);
            let name = tracer
                .exact(&own_name)
                .filter(|it| !tracer.heap[table].keys.known.contains_key(&**it));
            let name =
                name.unwrap_or_else(|| format!("text {}", tracer.heap[table].keys.known.len() + 1));
            tracer.register(set, PARTIALS, &Value::text(&name), call.get(0));
        }
        "ParseFiles" | "ParseGlob" | "ParseFS" => drop(parse_files(tracer, set, name, call)),
        "Clone" => {
            let mut fields = tracer.keys(set.fields);
            for table in [HELPERS, PARTIALS] {
                let entries = tracer.keys_of(&fields.known[table].value);
                fields.known[table].value = Value::Map(tracer.new_map(entries));
            }
            let (set, fields) =
                (tracer.new_handle(&LIBRARY, "engine", set.at, fields), tracer.keys(handle.fields));
            let copy = tracer.new_handle(
                &LIBRARY,
                "template",
                call.at,
                Keys { gaps: Vec::new(), ..fields },
            );
            tracer.set_field(copy, "environment", Value::Handle(set));
            return Value::Handle(copy);
        }
        "Execute" | "ExecuteTemplate" => {
            let (source, name, data) = match name {
                "Execute" => (tracer.field(handle, "source"), own_name, call.get(1)),
                _ => (Value::Null, call.get(1), call.get(2)),
            };
            let source = if matches!(source, Value::Null) {
                find(tracer, set, &name, call.at)
            } else {
                source
            };
            tracer.render(Render { handle, source, name: None, data, keywords: None, at: call.at });
            return Value::UNKNOWN;
        }
        _ => return Value::UNKNOWN,
    }
    Value::Handle(handle)
}

/// A name that is no file's may be one that a file defines, so it is reached as a template would reach it.
fn find<'a>(
    tracer: &mut Tracer<'_, 'a>,
    set: Handle<'a>,
    name: &Value<'a>,
    at: Place<'a>,
) -> Value<'a> {
    let by_definition = |name: &Text<'a>| {
        Value::Text(Text::join([Text::new("{{template \""), name.clone(), Text::new("\" .}}")]))
    };
    Value::any_of(Vec::from_iter(
        tracer
            .texts(name)
            .iter()
            .map(|name| tracer.registered(set, name, at).unwrap_or_else(|| by_definition(name))),
    ))
}

/// Adds each file to the set under its base name, and gives their paths.
fn parse_files<'a>(
    tracer: &mut Tracer<'_, 'a>,
    set: Handle<'a>,
    method: &str,
    call: &Call<'a>,
) -> Vec<Text<'a>> {
    let folder =
        if method == "ParseFS" { tracer.texts(&call.get(0)).remove(0) } else { Text::new("") };
    let mut paths = Vec::new();
    for pattern in Vec::from_iter(
        call.values().skip(usize::from(method == "ParseFS")).flat_map(|it| tracer.texts(it)),
    ) {
        let whole = folder.slash(&pattern);
        if !whole.spelled().contains(['*', '?', '[']) {
            paths.push(whole);
            continue;
        }
        match whole.exact().and_then(|it| tracer.glob(&Text::new(""), &it, call.at.code)) {
            Some(found) => paths.extend(found.iter().map(|it| Text::new(it))),
            None => paths.push(Text::gap(whole.origin())),
        }
    }
    for path in &paths {
        let source = tracer.read_file(&Value::Text(path.clone()), call.at);
        tracer.register(set, PARTIALS, &Value::Text(file_name(path)), source);
    }
    paths
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let set = tracer.engine_of(event.handle);
    let mut engine = Engine::new("go", set.at.location());
    let setup = &mut engine.setup;
    setup.escape_remedy = "import `text/template` in place of `html/template`";
    setup.switches.extend(tracer.is_on(set, "escapes").then_some("escape"));
    setup.switches.extend(tracer.is_on(set, "strict").then_some("strict"));
    (setup.helpers, setup.has_unknown_helpers) = tracer.helpers_in(set, HELPERS);
    (setup.partials, setup.partial_texts, setup.has_unknown_partials) = tracer.partials_of(set);
    // Any text of the set may define names for the others.
    setup.has_unknown_partials |=
        setup.partials.len() > 1 && setup.partials.values().any(Option::is_none);
    let own = ["left", "right"].map(|side| tracer.field(set, side));
    tracer.note_delimiters(&mut engine, own, ["{{", "}}"]);
    engine
}
