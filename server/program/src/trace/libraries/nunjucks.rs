//! Nunjucks.

use super::Library;
use super::registry::{GLOBALS, HELPERS, safe_text};
use crate::code::{Language, Place};
use crate::trace::calls::Call;
use crate::trace::events::{Event, Render};
use crate::trace::report::Engine;
use crate::trace::text::Text;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

pub(super) static LIBRARY: Library = Library {
    languages: &[Language::TypeScript],
    markers: &["nunjucks"],
    modules: &["nunjucks"],
    hot_names: &["nunjucks"],
    global_setter: Some("addGlobal"),
    registers: &["addExtension", "addFilter", "addGlobal", "addTest", "configure"],
    import: |tracer, specifier| LIBRARY.has(specifier).then(|| Value::Handle(module(tracer))),
    method,
    engine,
    ..Library::EMPTY
};

const SWITCHES: [(&str, &str); 3] = [
    ("trimBlocks", "trim-blocks"),
    ("lstripBlocks", "lstrip-blocks"),
    ("throwOnUndefined", "strict"),
];

/// The module is also the environment that its own `configure` and `render` use.
fn module<'a>(tracer: &mut Tracer<'_, 'a>) -> Handle<'a> {
    let module = tracer.shared_engine(&LIBRARY, &[HELPERS, GLOBALS]);
    tracer.set_field(module, "runtime", Value::Handle(module));
    module
}

fn environment<'a>(
    tracer: &mut Tracer<'_, 'a>,
    folders: Value<'a>,
    options: Value<'a>,
    at: Place<'a>,
) -> Handle<'a> {
    let environment = tracer.new_engine(&LIBRARY, at, &[HELPERS, GLOBALS]);
    tracer.set_field(environment, "folders", folders);
    tracer.set_field(environment, "opts", options);
    environment
}

fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    handle: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let (first, second, own) = (call.get(0), call.get(1), tracer.engine_of(handle));
    let template = |tracer: &mut Tracer<'_, 'a>,
                    environment: Value<'a>,
                    source: Value<'a>,
                    name: Value<'a>| {
        let fields = [("environment", environment), ("source", source), ("name", name)];
        tracer.handle_of(&LIBRARY, "template", call.at, fields)
    };
    let render = |tracer: &mut Tracer<'_, 'a>, handle: Handle<'a>, data: Value<'a>| {
        let (source, name) = (tracer.field(handle, "source"), tracer.field(handle, "name"));
        let name = (!matches!(name, Value::Null)).then(|| tracer.texts(&name).remove(0));
        tracer.render(Render { handle, source, name, data, keywords: None, at: call.at })
    };
    match (handle.kind, name) {
        ("template", "render") => return render(tracer, handle, first),
        ("engine", "configure") => {
            let has_path = !matches!(tracer.force(&first), Value::Map(_));
            let (folders, options) = if has_path { (first, second) } else { (Value::Null, first) };
            let made = Value::Handle(environment(tracer, folders, options, call.at));
            tracer.entries.is_fruitful = true;
            tracer.set_field(handle, "environment", made.clone());
            return made;
        }
        ("engine", "Environment") => {
            return Value::Handle(environment(tracer, first, second, call.at));
        }
        ("engine", "FileSystemLoader") => return first,
        ("engine", "SafeString" | "markSafe") => return safe_text(),
        ("engine", "Template" | "compile") => {
            let usual = || Value::Handle(environment(tracer, Value::Null, Value::Null, call.at));
            let environment = call.find(1, "").unwrap_or_else(usual);
            return Value::Handle(template(tracer, environment, first, Value::Null));
        }
        ("engine", "renderString") => {
            let template = template(tracer, Value::Handle(handle), first, Value::Null);
            return render(tracer, template, second);
        }
        ("engine", "getTemplate" | "render") => {
            let (folders, names) = (folders_of(tracer, own), tracer.texts(&first));
            let sources = Vec::from_iter(
                names.iter().map(|it| tracer.load_from(&folders, it, own.at, call.at)),
            );
            let template = template(tracer, Value::Handle(handle), Value::any_of(sources), first);
            return if name == "render" {
                render(tracer, template, second)
            } else {
                Value::Handle(template)
            };
        }
        ("engine", "addFilter" | "addTest") => {
            tracer.register(handle, HELPERS, &first, Value::Null)
        }
        ("engine", "addGlobal") => tracer.register(handle, GLOBALS, &first, second),
        ("engine", "addExtension" | "installJinjaCompat") => {
            tracer.set_field(handle, "is extended", Value::Boolean(true))
        }
        _ => return Value::UNKNOWN,
    }
    Value::Handle(handle)
}

fn folders_of<'a>(tracer: &mut Tracer<'_, 'a>, environment: Handle<'a>) -> Vec<Text<'a>> {
    match tracer.field(environment, "folders") {
        Value::Null => vec![Text::gap(None)],
        list @ Value::List(_) => {
            tracer.turns(&list).0.iter().flat_map(|it| tracer.texts(it)).collect()
        }
        one => tracer.texts(&one),
    }
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    // The module stands for the environment that it was last configured with.
    let given = tracer.engine_of(event.handle);
    let (environment, module) = (tracer.engine_of(given), module(tracer));
    let is_the_module = environment.fields == module.fields;
    let mut engine = Engine::new(
        "nunjucks",
        if is_the_module { event.handle.at } else { environment.at }.location(),
    );
    let options = tracer.field(environment, "opts");
    let options = tracer.keys_of(&options);
    let mut option = |name: &str| {
        options.known.get(name).map(|it| tracer.force(&it.value)).map(|it| tracer.truth(&it))
    };
    engine.setup.switches.extend(
        SWITCHES.iter().filter(|(name, _)| option(name) == Some(Some(true))).map(|it| it.1),
    );
    let is_known = environment.kind == "engine" && options.gaps.is_empty();
    engine
        .setup
        .switches
        .extend(option("autoescape").map_or(is_known, |it| it == Some(true)).then_some("escape"));
    engine.setup.escape_remedy = "pass `{ autoescape: false }`";
    (engine.setup.helpers, engine.setup.has_unknown_helpers) =
        tracer.helpers_in(environment, HELPERS);
    engine.globals = tracer.entries_in(environment, GLOBALS).0;
    if environment.kind != "engine" {
        engine.setup.has_unknown_helpers = true;
        engine.globals.add_gap(None);
    }
    for folder in folders_of(tracer, environment) {
        tracer.note_folder(&mut engine, Some(&folder), environment.at, event);
    }
    if options.known.contains_key("tags")
        || [environment, module].iter().any(|it| tracer.is_on(it, "is extended"))
    {
        engine.unsupported = Some("the program gives it other tags, or Python's methods");
    }
    engine
}
