//! Jinja2.

mod loaders;
mod setup;

use self::loaders::load;
use self::setup::{engine, extension_name};

use crate::code::Language;
use crate::trace::calls::Call;
use crate::trace::events::Render;
use crate::trace::heap::Keys;
use crate::trace::libraries::Library;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Object, Value};

pub(super) const LIBRARY: Library = Library {
    languages: &[Language::Python],
    markers: &["jinja2"],
    modules: &["jinja2"],
    exports: &[
        "ChoiceLoader",
        "DictLoader",
        "Environment",
        "FileSystemLoader",
        "PackageLoader",
        "StrictUndefined",
        "Template",
        "select_autoescape",
    ],
    global_setter: Some("globals"),
    registers: &["filters", "globals", "tests"],
    function,
    method,
    engine,
    ..Library::EMPTY
};

fn function<'a>(tracer: &mut Tracer<'_, 'a>, path: &str, call: &Call<'a>) -> Value<'a> {
    let (kind, parameters): (_, &[&str]) = match path.rsplit('.').next().unwrap_or_default() {
        name if name.ends_with("Environment") => return Value::Handle(environment(tracer, call)),
        "Template" => {
            let environment = environment(tracer, call);
            return template(tracer, environment, call.find(0, "source"), None, call);
        }
        "FileSystemLoader" => {
            let path =
                tracer.new_list(vec![call.find(0, "searchpath").unwrap_or(Value::Null)], false);
            return Value::Handle(tracer.handle_of(
                &LIBRARY,
                "folders",
                call.at,
                [("searchpath", path)],
            ));
        }
        "PackageLoader" => ("package", &["package_name", "package_path"]),
        "ChoiceLoader" => ("loaders", &["loaders"]),
        "DictLoader" => ("table", &["mapping"]),
        "select_autoescape" => (
            "by extension",
            &["enabled_extensions", "disabled_extensions", "default_for_string", "default"],
        ),
        // A decorator gives its function back.
        name if name.starts_with("pass_") => return call.get(0),
        _ => return Value::UNKNOWN,
    };
    let handle = tracer.new_handle(&LIBRARY, kind, call.at, Keys::default());
    for (index, name) in parameters.iter().enumerate() {
        tracer.set_field(handle, name, call.find(index, name).unwrap_or(Value::Null));
    }
    Value::Handle(handle)
}

fn environment<'a>(tracer: &mut Tracer<'_, 'a>, call: &Call<'a>) -> Handle<'a> {
    let environment =
        tracer.new_engine(&LIBRARY, call.at, &["filters", "tests", "globals", "added extensions"]);
    call.named
        .known
        .iter()
        .for_each(|(name, slot)| tracer.set_field(environment, name, slot.value.clone()));
    if !call.named.gaps.is_empty() {
        tracer.set_field(environment, "unknown options", Value::Boolean(true));
    }
    environment
}

fn template<'a>(
    tracer: &mut Tracer<'_, 'a>,
    environment: Handle<'a>,
    source: Option<Value<'a>>,
    name: Option<Value<'a>>,
    call: &Call<'a>,
) -> Value<'a> {
    let template = tracer.new_engine(&LIBRARY, call.at, &["globals"]);
    tracer.set_field(template, "environment", Value::Handle(environment));
    tracer.set_field(template, "source", source.unwrap_or(Value::UNKNOWN));
    tracer.set_field(template, "name", name.clone().unwrap_or(Value::Null));
    if let Some(globals) = call.find(if name.is_some() { 2 } else { 1 }, "globals") {
        tracer.register_all(template, "globals", &globals);
    }
    Value::Handle(tracer.sources.keep(Object { kind: "template", ..*template }))
}

fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    handle: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    match (handle.kind, name) {
        ("engine", "from_string") => template(tracer, handle, call.find(0, "source"), None, call),
        ("engine", "get_template" | "select_template" | "get_or_select_template") => {
            let given = call.find(0, "name").unwrap_or(Value::UNKNOWN);
            let is_list = matches!(tracer.force(&given), Value::List(_));
            let names = if is_list { Value::any_of(tracer.turns(&given).0) } else { given };
            let sources = Vec::from_iter(
                tracer.texts(&names).iter().map(|name| load(tracer, handle, name, call)),
            );
            template(tracer, handle, Some(Value::any_of(sources)), Some(names), call)
        }
        ("engine", "overlay") => {
            let mut fields = tracer.keys(handle.fields);
            fields.update(Keys { gaps: Vec::new(), ..call.named.clone() }, true);
            Value::Handle(tracer.new_handle(&LIBRARY, "engine", call.at, fields))
        }
        ("engine", "add_extension") => {
            let name = extension_name(tracer, &call.get(0));
            tracer.register(handle, "added extensions", &Value::text(&name), Value::Null);
            Value::Null
        }
        ("template", "render" | "render_async" | "generate" | "generate_async" | "stream") => {
            let (data, keywords) = (call.get(0), Some(call.named.clone()));
            let (source, name) = (tracer.field(handle, "source"), tracer.field(handle, "name"));
            let name = (!matches!(name, Value::Null)).then(|| tracer.texts(&name).remove(0));
            tracer.render(Render { handle, source, name, data, keywords, at: call.at })
        }
        _ => Value::UNKNOWN,
    }
}
