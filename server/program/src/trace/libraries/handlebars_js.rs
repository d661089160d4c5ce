//! Handlebars.js.

use template::options::{Helper, HelperKind};

use super::Library;
use super::registry::{HELPERS, PARTIALS, safe_text};
use crate::code::{Expr, Function, Item, Kind, Language, Place};
use crate::trace::calls::Call;
use crate::trace::events::{Event, Render};
use crate::trace::report::Engine;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

pub(super) const LIBRARY: Library = Library {
    languages: &[Language::TypeScript],
    markers: &["handlebars", "Handlebars"],
    modules: &["handlebars"],
    registers: &["helpers", "partials", "registerHelper", "registerPartial"],
    import,
    method,
    engine,
    ..Library::EMPTY
};

fn import<'a>(tracer: &mut Tracer<'_, 'a>, specifier: &str) -> Option<Value<'a>> {
    if !specifier.contains("handlebars") || specifier.contains("express") {
        return None;
    }
    let at = tracer.frame().body;
    let shared =
        tracer.singletons.get("handlebars").copied().unwrap_or_else(|| instance(tracer, at));
    tracer.singletons.insert("handlebars", shared);
    if LIBRARY.has(specifier) {
        return Some(Value::Handle(shared));
    }
    // A package such as `handlebars-helpers` registers its helpers with the shared instance.
    tracer.register(shared, HELPERS, &Value::UNKNOWN, Value::Null);
    None
}

fn instance<'a>(tracer: &mut Tracer<'_, 'a>, at: Place<'a>) -> Handle<'a> {
    let instance = tracer.new_engine(&LIBRARY, at, &[HELPERS, PARTIALS]);
    // Programs turn escaping off by assigning to `Utils.escapeExpression`.
    tracer.set_field(instance, "Utils", Value::Handle(instance));
    instance
}

fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    handle: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    match (handle.kind, name) {
        ("engine", "SafeString") => safe_text(),
        ("engine", "create") => Value::Handle(instance(tracer, call.at)),
        ("engine", "registerHelper" | "registerPartial") => {
            let table = if name == "registerHelper" { HELPERS } else { PARTIALS };
            match call.find(1, "") {
                Some(value) => tracer.register(handle, table, &call.get(0), value),
                None => tracer.register_all(handle, table, &call.get(0)),
            }
            Value::Null
        }
        ("engine", "compile") => {
            let options = tracer.keys_of(&call.get(1));
            tracer.follow(options.gaps.iter().copied().flatten().next());
            let template = tracer.new_handle(&LIBRARY, "template", call.at, options);
            tracer.set_field(template, "environment", Value::Handle(handle));
            tracer.set_field(template, "source", call.get(0));
            Value::Handle(template)
        }
        ("template", "") => {
            // The helpers and partials of one call count for all the calls of the engine.
            let (instance, options) = (tracer.engine_of(handle), tracer.keys_of(&call.get(1)));
            if options.known.contains_key("data") {
                tracer.set_field(instance, "has own data", Value::Boolean(true));
            }
            for table in [HELPERS, PARTIALS] {
                let unknown = || (!options.gaps.is_empty()).then_some(Value::UNKNOWN);
                if let Some(entries) =
                    options.known.get(table).map(|it| it.value.clone()).or_else(unknown)
                {
                    tracer.register_all(instance, table, &entries);
                }
            }
            let (source, data) = (tracer.field(handle, "source"), call.get(0));
            tracer.render(Render { handle, source, name: None, data, keywords: None, at: call.at })
        }
        _ => Value::UNKNOWN,
    }
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let (template, instance) = (event.handle, tracer.engine_of(event.handle));
    let mut engine = Engine::new("handlebars", template.at.location());
    let setup = &mut engine.setup;
    setup.escape_remedy = "compile with `{ noEscape: true }`, or use three braces";
    let escapes = matches!(tracer.field(template, "noEscape"), Value::Null | Value::Boolean(false))
        && matches!(tracer.field(instance, "escapeExpression"), Value::Null)
        && tracer.heap[template.fields].keys.gaps.is_empty();
    setup.switches.extend(escapes.then_some("escape"));
    setup.switches.extend(tracer.is_on(template, "strict").then_some("strict"));
    (setup.partials, setup.partial_texts, setup.has_unknown_partials) =
        tracer.partials_of(instance);

    setup.helpers_read_context = tracer.is_on(instance, "has own data");
    let helpers;
    (helpers, setup.has_unknown_helpers) = tracer.entries_in(instance, HELPERS);
    for (name, slot) in helpers.known {
        let function = tracer.definition_of(&slot.value);
        let kind = function.map_or(HelperKind::Unknown, |it| kind_of(it.function));
        setup.helpers_read_context |= function.is_none_or(|it| reads_context(it.function));
        if function.is_some_and(|it| it.place().mentions("root") && changes_an_object(it.function))
        {
            engine.globals.add_gap(None);
        }
        setup.has_unknown_helpers |= name == "helperMissing";
        setup.helpers.push(Helper { name: name.to_string(), kind });
    }
    if tracer.is_on(template, "compat") {
        engine.unsupported =
            Some("it is compiled with `compat`, which looks names up as Mustache does");
    }
    engine
}

fn reads_context(helper: &Function) -> bool {
    let mut is_read = false;
    helper.body.walk(&mut |it| match &it.kind {
        Kind::Member(owner, name) => is_read |= name == "root" || is_named(owner, "this"),
        Kind::Index(parts) => is_read |= is_named(&parts[0], "this"),
        _ => {}
    });
    is_read
}

/// Tells from what a helper gives to `options.fn` with which context its block runs.
fn kind_of(helper: &Function) -> HelperKind {
    let name_at = |index: usize| {
        helper.parameters.get(index).and_then(|it| it.target.last_name()).map_or("", |it| it)
    };
    let (subject, options) = (name_at(0), name_at(helper.parameters.len().saturating_sub(1)));
    let (mut contexts, mut items, mut is_passed_on) = (Vec::new(), Vec::new(), false);
    helper.body.walk(&mut |it| match &it.kind {
        Kind::Call(callee, arguments) => match (&callee.kind, &arguments[..]) {
            (Kind::Member(_, name), [Item::Plain(context), ..]) if name == "fn" => {
                contexts.push(context)
            }
            (Kind::Member(list, name), [Item::Plain(callback)])
                if is_named(list, subject) && (name == "map" || name == "forEach") =>
            {
                items.extend(
                    callback.as_function().and_then(|it| it.parameters.first()?.target.last_name()),
                );
            }
            _ if options.starts_with("opt") => {
                is_passed_on |= arguments
                    .iter()
                    .any(|it| matches!(it, Item::Plain(it) if is_named(it, options)))
            }
            _ => {}
        },
        Kind::For(parts) if is_named(&parts[1], subject) => items.extend(parts[0].last_name()),
        _ => {}
    });
    let kind = |context: &&Expr| match &context.kind {
        Kind::Name(name) if name == "this" && helper.receiver.is_some() => HelperKind::If,
        Kind::Name(name) if items.contains(&name) => HelperKind::Each,
        Kind::Name(name) if name == subject => HelperKind::With,
        Kind::Index(parts)
            if is_named(&parts[0], subject) && !matches!(parts[1].kind, Kind::Integer(_)) =>
        {
            HelperKind::Each
        }
        _ => HelperKind::Unknown,
    };
    let mut mentions_block = false;
    helper.body.walk(&mut |it| {
        mentions_block |= it.last_name().is_some_and(|name| name == "fn" || name == "arguments")
    });
    match contexts.first().map(kind) {
        _ if changes_an_object(helper) && !contexts.is_empty() => HelperKind::Unknown,
        Some(first) if contexts.iter().all(|it| kind(it) == first) => first,
        None if !mentions_block
            && !is_passed_on
            && helper.parameters.iter().all(|it| it.target.last_name().is_some()) =>
        {
            HelperKind::Value
        }
        _ => HelperKind::Unknown,
    }
}

fn changes_an_object(helper: &Function) -> bool {
    let mut is_changed = false;
    helper.body.walk(&mut |it| {
        if let Kind::Assign(it) = &it.kind {
            is_changed |= matches!(it.target.kind, Kind::Member(..) | Kind::Index(_));
        }
    });
    is_changed
}

fn is_named(expr: &Expr, name: &str) -> bool {
    matches!(&expr.kind, Kind::Name(own) if own == name)
}
