//! The `handlebars` crate.

use super::Library;
use super::registry::{HELPERS, PARTIALS};
use crate::code::Language;
use crate::trace::calls::Call;
use crate::trace::events::{Event, Render};
use crate::trace::report::Engine;
use crate::trace::text::Text;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

pub(super) const LIBRARY: Library = Library {
    languages: &[Language::Rust],
    markers: &["handlebars"],
    modules: &["handlebars"],
    exports: &["Handlebars", "no_escape"],
    hot_names: &["handlebars"],
    registers: &[
        "register_helper",
        "register_partial",
        "register_template_file",
        "register_template_string",
    ],
    function,
    method,
    engine,
    ..Library::EMPTY
};

fn function<'a>(tracer: &mut Tracer<'_, 'a>, path: &str, call: &Call<'a>) -> Value<'a> {
    match path {
        "handlebars.Handlebars.new" | "handlebars.Handlebars.default" => {
            Value::Handle(tracer.new_engine(&LIBRARY, call.at, &[HELPERS, PARTIALS]))
        }
        "handlebars.to_json" => call.get(0),
        _ => Value::UNKNOWN,
    }
}

fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    registry: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let first = call.get(0);
    match name {
        // These take a lock around the registry.
        "read" | "write" => return Value::Handle(registry),
        "set_strict_mode" => tracer.set_field(registry, "strict", first),
        "register_escape_fn" => {
            let escape = tracer.force(&first);
            let is_usual = matches!(escape, Value::External(it) if it.ends_with("html_escape"));
            tracer.set_field(registry, "has own escape", Value::Boolean(!is_usual));
        }
        "register_helper" | "register_script_helper" | "register_script_helper_file" => {
            tracer.register(registry, HELPERS, &first, Value::Null)
        }
        "register_template_string" | "register_partial" | "register_template" => {
            tracer.register(registry, PARTIALS, &first, call.get(1))
        }
        "register_template_file" => {
            let source = tracer.read_file(&call.get(1), call.at);
            tracer.register(registry, PARTIALS, &first, source);
        }
        "register_templates_directory" => register_folder(tracer, registry, call),
        _ if name.starts_with("register_embed") => {
            tracer.register(registry, PARTIALS, &Value::UNKNOWN, Value::UNKNOWN)
        }
        "render" | "render_to_write" | "render_template" | "render_template_to_write" => {
            let source = match name.contains("template") {
                true => first,
                false => Value::any_of(Vec::from_iter(tracer.texts(&first).iter().map(|it| {
                    // A call of a partial fails for an unknown name just as this call does.
                    let as_partial = || {
                        Value::Text(Text::join([Text::new("{{> "), it.clone(), Text::new("}}")]))
                    };
                    tracer.registered(registry, it, call.at).unwrap_or_else(as_partial)
                }))),
            };
            let data = call.get(1);
            return tracer.render(Render {
                handle: registry,
                source,
                name: None,
                data,
                keywords: None,
                at: call.at,
            });
        }
        _ => {}
    }
    Value::UNKNOWN
}

/// Before version 5 the extension comes first. Since then it is an option, `.hbs` by default.
fn register_folder<'a>(tracer: &mut Tracer<'_, 'a>, registry: Handle<'a>, call: &Call<'a>) {
    let extension = tracer
        .exact(&call.get(0))
        .filter(|it| it.starts_with('.') && !it.contains('/') && it.len() > 1);
    let folder = tracer.texts(&call.get(usize::from(extension.is_some()))).remove(0);
    let is_sure = extension.is_some() || !call.at.code.mentions("tpl_extension");
    let extension = extension.unwrap_or(".hbs".into());
    let Some(files) =
        tracer.glob(&folder, &format!("**/*{extension}"), call.at.code).filter(|_| is_sure)
    else {
        return tracer.register(
            registry,
            PARTIALS,
            &Value::Unknown(folder.origin()),
            Value::UNKNOWN,
        );
    };
    for file in files {
        let source = tracer.read_file(&Value::Text(folder.slash(&Text::new(&file))), call.at);
        tracer.register(
            registry,
            PARTIALS,
            &Value::text(file.strip_suffix(&extension).unwrap_or(&file)),
            source,
        );
    }
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let registry = event.handle;
    let mut engine = Engine::new("handlebars-rust", registry.at.location());
    let setup = &mut engine.setup;
    setup.escape_remedy = "call `register_escape_fn(handlebars::no_escape)`, or use three braces";
    let is_set_up_elsewhere = !tracer.heap[registry.fields].keys.gaps.is_empty();
    setup.switches.extend(
        (!tracer.is_on(registry, "has own escape") && !is_set_up_elsewhere).then_some("escape"),
    );
    setup.switches.extend(tracer.is_on(registry, "strict").then_some("strict"));
    (setup.helpers, setup.has_unknown_helpers) = tracer.helpers_in(registry, HELPERS);
    (setup.partials, setup.partial_texts, setup.has_unknown_partials) =
        tracer.partials_of(registry);
    engine
}
