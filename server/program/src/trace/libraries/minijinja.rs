//! The `minijinja` crate.

use super::Library;
use super::registry::{GLOBALS, HELPERS, PARTIALS};
use crate::code::Language;
use crate::trace::calls::Call;
use crate::trace::events::{Event, Render};
use crate::trace::report::Engine;
use crate::trace::text::Text;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

pub(super) static LIBRARY: Library = Library {
    languages: &[Language::Rust],
    markers: &["minijinja"],
    modules: &["minijinja", "minijinja_contrib"],
    exports: &["Environment", "UndefinedBehavior", "Value", "path_loader"],
    hot_names: &["minijinja"],
    global_setter: Some("add_global"),
    registers: &[
        "add_filter",
        "add_function",
        "add_global",
        "add_template",
        "add_template_owned",
        "add_test",
    ],
    function,
    method,
    engine,
    ..Library::EMPTY
};

const SWITCHES: [(&str, &str); 3] = [
    ("set_trim_blocks", "trim-blocks"),
    ("set_lstrip_blocks", "lstrip-blocks"),
    ("set_keep_trailing_newline", "keep-trailing-newline"),
];

fn function<'a>(tracer: &mut Tracer<'_, 'a>, path: &str, call: &Call<'a>) -> Value<'a> {
    match path.rsplit('.').next().unwrap_or_default() {
        "new" | "default" if path.contains("Environment") => {
            Value::Handle(tracer.new_engine(&LIBRARY, call.at, &[HELPERS, PARTIALS, GLOBALS]))
        }
        "from" | "from_serializable" | "from_serialize" | "path_loader" => call.get(0),
        "add_to_environment" => {
            if let Value::Handle(environment) = tracer.force(&call.get(0)) {
                tracer.register(environment, HELPERS, &Value::UNKNOWN, Value::Null);
            }
            Value::Null
        }
        _ => Value::UNKNOWN,
    }
}

fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    handle: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let (first, second) = (call.get(0), call.get(1));
    let template = |tracer: &mut Tracer<'_, 'a>, name: Value<'a>, source: Value<'a>| {
        let fields = [("environment", Value::Handle(handle)), ("name", name), ("source", source)];
        tracer.handle_of(handle.library, "template", handle.at, fields)
    };
    let (template, data) = match name {
        // These take a lock around the environment.
        "read" | "write" => return Value::Handle(handle),
        "template_from_str" => return Value::Handle(template(tracer, Value::Null, first)),
        "template_from_named_str" => return Value::Handle(template(tracer, first, second)),
        "get_template" => {
            let sources = Vec::from_iter(
                tracer.texts(&first).iter().map(|it| load(tracer, handle, it, call)),
            );
            return Value::Handle(template(tracer, first, Value::any_of(sources)));
        }
        "render_str" => (template(tracer, Value::Null, first), second),
        "render_named_str" => (template(tracer, first, second), call.get(2)),
        _ if handle.kind == "template" && name.starts_with("render") => (handle, first),
        _ => {
            match name {
                "add_template" | "add_template_owned" => {
                    tracer.register(handle, PARTIALS, &first, second)
                }
                "add_filter" | "add_function" | "add_test" => {
                    tracer.register(handle, HELPERS, &first, Value::Null)
                }
                "add_global" => tracer.register(handle, GLOBALS, &first, second),
                _ if name.starts_with("set_") => tracer.set_field(handle, name, first),
                _ => {}
            }
            return Value::UNKNOWN;
        }
    };
    let (source, name) = (tracer.field(template, "source"), tracer.field(template, "name"));
    let name = (!matches!(name, Value::Null)).then(|| tracer.texts(&name).remove(0));
    tracer.render(Render { handle: template, source, name, data, keywords: None, at: call.at })
}

fn load<'a>(
    tracer: &mut Tracer<'_, 'a>,
    environment: Handle<'a>,
    name: &Text<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let registered = tracer.registered(environment, name, call.at);
    let folders = loaded_from(tracer, environment).unwrap_or_else(|| vec![Text::gap(None)]);
    registered.unwrap_or_else(|| tracer.load_from(&folders, name, environment.at, call.at))
}

fn loaded_from<'a>(tracer: &mut Tracer<'_, 'a>, environment: Handle<'a>) -> Option<Vec<Text<'a>>> {
    let loader = tracer.slot(environment.fields, "set_loader")?.value;
    Some(tracer.texts(&loader))
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let environment = tracer.engine_of(event.handle);
    let mut engine = Engine::new("minijinja", environment.at.location());
    let (setup, calls) = (&mut engine.setup, tracer.keys(environment.fields));
    let may_have_called = |name: &str| calls.known.contains_key(name) || !calls.gaps.is_empty();
    setup
        .switches
        .extend(SWITCHES.iter().filter(|(name, _)| tracer.is_on(environment, name)).map(|it| it.1));
    if let Value::External(behavior) = tracer.field(environment, "set_undefined_behavior") {
        let switches =
            [(".Strict", "strict"), (".SemiStrict", "semi-strict"), (".Chainable", "chainable")];
        setup
            .switches
            .extend(switches.iter().filter(|(name, _)| behavior.ends_with(name)).map(|it| it.1));
    }
    let has_objects = [event.site().call, environment.at]
        .iter()
        .any(|it| it.code.source.text().contains("from_object"));
    setup.switches.extend(
        (has_objects || may_have_called("set_unknown_method_callback")).then_some("python-methods"),
    );
    let name = event.name.as_ref().map(|it| it.spelled()).unwrap_or_default();
    let stem =
        [".j2", ".jinja2", ".jinja"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(&name);
    let is_html = [".html", ".htm", ".xml"].iter().any(|it| stem.ends_with(it));
    let escapes = is_html
        && !may_have_called("set_auto_escape_callback")
        && !may_have_called("set_formatter");
    setup.switches.extend(escapes.then_some("escape"));
    setup.escape_remedy = "give the template a name that does not end in `.html` or `.xml`";
    (setup.helpers, setup.has_unknown_helpers) = tracer.helpers_in(environment, HELPERS);
    (setup.partials, setup.partial_texts, setup.has_unknown_partials) =
        tracer.partials_of(environment);
    engine.globals = tracer.entries_in(environment, GLOBALS).0;
    for folder in loaded_from(tracer, environment).unwrap_or_default() {
        tracer.note_folder(&mut engine, Some(&folder), environment.at, event);
    }
    if calls.known.contains_key("set_syntax") {
        engine.unsupported = Some("the program gives it delimiters of its own");
    }
    engine
}
