//! Reads the options of an environment.

use super::loaders::find_folders;
use crate::trace::events::Event;
use crate::trace::report::Engine;
use crate::trace::text::Text;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

const SWITCHES: [(&str, &str); 3] = [
    ("trim_blocks", "trim-blocks"),
    ("lstrip_blocks", "lstrip-blocks"),
    ("keep_trailing_newline", "keep-trailing-newline"),
];
/// Each kind of tag, as the options `variable_start_string` and so on name it.
const DELIMITERS: [(&str, [&str; 2]); 3] =
    [("variable", ["{{", "}}"]), ("block", ["{%", "%}"]), ("comment", ["{#", "#}"])];

pub(super) fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let environment = tracer.engine_of(event.handle);
    let mut engine = Engine::new("jinja", environment.at.location());
    let setup = &mut engine.setup;
    setup.escape_remedy = "pass `autoescape=False`";
    setup.switches.extend(
        SWITCHES
            .iter()
            .filter(|(name, _)| tracer.is_on(environment, name))
            .map(|(_, switch)| switch),
    );
    setup.switches.extend(escapes(tracer, environment, event.name.as_ref()).then_some("escape"));
    for table in ["filters", "tests", "globals"] {
        let (helpers, is_open) = tracer.helpers_in(environment, table);
        setup.helpers.extend(helpers.into_iter().filter(|_| table != "globals"));
        setup.has_unknown_helpers |= is_open;
    }
    let functions = ["filters", "globals"]
        .map(|it| tracer.entries_in(environment, it).0.known)
        .into_iter()
        .flatten();
    setup.helpers_read_context = functions.into_iter().any(|(_, slot)| {
        let Some(function) = tracer.definition_of(&slot.value) else { return false };
        ["pass_context", "contextfunction", "contextfilter"]
            .iter()
            .any(|it| function.code.mentions(it))
    });
    find_folders(tracer, environment, event, &mut engine);

    engine.globals = tracer.entries_in(environment, "globals").0;
    let own_globals = tracer.table(event.handle, "globals");
    engine.globals.update(tracer.keys(own_globals), true);
    match tracer.field(environment, "undefined") {
        Value::External(name) if name.ends_with(".StrictUndefined") => {
            engine.setup.switches.push("strict")
        }
        Value::Null => {}
        Value::External(name) if name.ends_with(".Undefined") => {}
        // Any other class is chosen by a program that leaves names out on purpose.
        _ => engine.globals.add_gap(None),
    }
    if tracer.is_on(environment, "unknown options") {
        engine.setup.has_unknown_helpers = true;
    }
    read_extensions(tracer, environment, &mut engine);
    for (tag, usual) in DELIMITERS {
        let own =
            ["start", "end"].map(|side| tracer.field(environment, &format!("{tag}_{side}_string")));
        tracer.note_delimiters(&mut engine, own, usual);
    }
    if ["line_statement_prefix", "line_comment_prefix"]
        .iter()
        .any(|it| !matches!(tracer.field(environment, it), Value::Null))
    {
        engine.unsupported = Some("its environment reads whole lines as tags");
    }
    engine
}

fn escapes<'a>(
    tracer: &mut Tracer<'_, 'a>,
    environment: Handle<'a>,
    name: Option<&Text<'a>>,
) -> bool {
    let Value::Handle(rule) = tracer.field(environment, "autoescape") else {
        return matches!(tracer.field(environment, "autoescape"), Value::Boolean(true));
    };
    let Some(name) = name.map(|it| it.spelled().to_lowercase()) else {
        return matches!(
            tracer.field(rule, "default_for_string"),
            Value::Null | Value::Boolean(true)
        );
    };
    let mut lists_it = |field: &str, usual: &[&str]| {
        let extensions = match tracer.field(rule, field) {
            Value::Null => Vec::from_iter(usual.iter().map(|it| it.to_string())),
            list => tracer.turns(&list).0.iter().filter_map(|it| tracer.exact(it)).collect(),
        };
        extensions
            .iter()
            .any(|it| name.ends_with(&format!(".{}", it.trim_start_matches('.').to_lowercase())))
    };
    lists_it("enabled_extensions", &["html", "htm", "xml"])
        || !lists_it("disabled_extensions", &[]) && tracer.is_on(rule, "default")
}

fn read_extensions<'a>(
    tracer: &mut Tracer<'_, 'a>,
    environment: Handle<'a>,
    engine: &mut Engine<'a>,
) {
    let listed = tracer.field(environment, "extensions");
    let mut names =
        Vec::from_iter(tracer.turns(&listed).0.iter().map(|it| extension_name(tracer, it)));
    names.extend(
        tracer.entries_in(environment, "added extensions").0.known.keys().map(|it| it.to_string()),
    );
    for name in names {
        match name.strip_prefix("jinja2.ext.") {
            Some("do" | "ExprStmtExtension") => engine.setup.switches.push("do"),
            Some("loopcontrols" | "LoopControlExtension") => {
                engine.setup.switches.push("loop-controls")
            }
            Some("autoescape" | "with_") => {}
            _ => engine.unsupported = Some("its environment has an extension, which may add tags"),
        }
    }
}

pub(super) fn extension_name<'a>(tracer: &mut Tracer<'_, 'a>, extension: &Value<'a>) -> String {
    match tracer.force(extension) {
        Value::External(name) => name.to_string(),
        other => tracer.exact(&other).unwrap_or_default(),
    }
}
