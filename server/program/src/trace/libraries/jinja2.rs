//! Jinja2.

use db::FileKind;

use super::super::calls::Call;
use super::super::events::{Event, Render, Target};
use super::super::files::Located;
use super::super::heap::{Keys, MapId};
use super::super::report::Engine;
use super::super::text::Text;
use super::super::tracer::Tracer;
use super::super::value::{Handle, Value};
use super::Library;
use super::paths::package_folder;
use crate::code::Language;

pub(super) const LIBRARY: Library = Library {
    language: Language::Python,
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
    registers: &["filters", "globals", "tests"],
    import: |_, _| None,
    function,
    method,
    engine,
};

const SWITCHES: [(&str, &str); 3] = [
    ("trim_blocks", "trim-blocks"),
    ("lstrip_blocks", "lstrip-blocks"),
    ("keep_trailing_newline", "keep-trailing-newline"),
];
/// Each kind of tag, as the options `variable_start_string` and so on name it.
const DELIMITERS: [(&str, [&str; 2]); 3] =
    [("variable", ["{{", "}}"]), ("block", ["{%", "%}"]), ("comment", ["{#", "#}"])];

/// Where a loader looks for a name.
enum Shelf<'a> {
    Folder(Text<'a>),
    Table(MapId),
}

fn function<'a>(tracer: &mut Tracer<'_, 'a>, path: &str, call: &Call<'a>) -> Value<'a> {
    let (kind, parameters): (_, &[&str]) = match path.rsplit('.').next().unwrap_or_default() {
        name if name.ends_with("Environment") => return Value::Handle(environment(tracer, call)),
        "Template" => {
            let environment = environment(tracer, call);
            return template(tracer, environment, call.find(0, "source"), None, call);
        }
        "FileSystemLoader" => ("folders", &["searchpath"]),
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
    Value::Handle(Handle { kind: "template", ..template })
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

/// The first template of this name that the environment's loader has.
fn load<'a>(
    tracer: &mut Tracer<'_, 'a>,
    environment: Handle<'a>,
    name: &Text<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let (loader, name) =
        (tracer.field(environment, "loader"), name.part(|it| it.trim_start_matches('/')));
    let mut doubtful = Vec::new();
    for shelf in shelves(tracer, &loader) {
        let path = match shelf {
            Shelf::Table(table) => return tracer.lookup(table, &name),
            Shelf::Folder(folder) => folder.slash(&name),
        };
        let source = tracer.read_file(&Value::Text(path.clone()), call.at);
        if path.exact().is_some()
            && matches!(tracer.locate(&path, environment.at.code), Located::File(_))
        {
            return source;
        }
        doubtful.push(source);
    }
    Value::any_of(doubtful)
}

fn shelves<'a>(tracer: &mut Tracer<'_, 'a>, loader: &Value<'a>) -> Vec<Shelf<'a>> {
    let loader = tracer.force(loader);
    let of_one = |loader: &Value<'a>| {
        let &Value::Handle(loader) = loader else {
            return vec![Shelf::Folder(Text::gap(loader.origin()))];
        };
        match loader.kind {
            "folders" => {
                let folders = tracer.field(loader, "searchpath");
                let folders = if matches!(folders, Value::List(_)) {
                    tracer.turns(&folders).0
                } else {
                    vec![folders]
                };
                folders.iter().flat_map(|it| tracer.texts(it)).map(Shelf::Folder).collect()
            }
            "package" => {
                let [package, inside] =
                    ["package_name", "package_path"].map(|it| tracer.field(loader, it));
                let inside = if matches!(inside, Value::Null) {
                    Text::new("templates")
                } else {
                    tracer.texts(&inside).remove(0)
                };
                vec![Shelf::Folder(package_folder(tracer, &package, loader.at.code).slash(&inside))]
            }
            "loaders" => {
                let loaders = tracer.field(loader, "loaders");
                tracer
                    .turns(&loaders)
                    .0
                    .iter()
                    .flat_map(|it| tracer.deeper(|tracer| shelves(tracer, it)).unwrap_or_default())
                    .collect()
            }
            _ => {
                let table = tracer.table(loader, "mapping");
                vec![Shelf::Table(table)]
            }
        }
    };
    loader.alternatives().iter().flat_map(of_one).collect()
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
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
        let Value::Function(closure) = tracer.force(&slot.value) else { return false };
        let mentions = &closure.definition.code.index.mentions;
        ["pass_context", "contextfunction", "contextfilter"]
            .iter()
            .any(|it| !mentions.of(it).is_empty())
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

fn find_folders<'a>(
    tracer: &mut Tracer<'_, 'a>,
    environment: Handle<'a>,
    event: &Event<'a>,
    engine: &mut Engine<'a>,
) {
    let loader = tracer.field(environment, "loader");
    for shelf in shelves(tracer, &loader) {
        let known = match shelf {
            Shelf::Folder(folder) => {
                tracer.existing(&folder, environment.at.code, FileKind::Folder)
            }
            Shelf::Table(_) => None,
        };
        // The file and its name tell the folder.
        let found = || {
            let (Target::File(file), name) = (&event.target, event.name.as_ref()?.exact()?) else {
                return None;
            };
            file.ancestors().nth(name.split('/').count()).map(ToOwned::to_owned)
        };
        engine.setup.has_unknown_partials |= known.is_none();
        engine.setup.folders.extend(known.or_else(found));
    }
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

fn extension_name<'a>(tracer: &mut Tracer<'_, 'a>, extension: &Value<'a>) -> String {
    match tracer.force(extension) {
        Value::External(name) => name.to_string(),
        other => tracer.exact(&other).unwrap_or_default(),
    }
}
