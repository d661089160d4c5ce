//! What the code outside a project does: the template libraries, and the parts of each language's
//! own library through which names, paths and maps pass.
//!
//! A new template library is one file here and one line in [`LIBRARIES`].

mod clients;
mod collections;
mod declared;
mod frameworks;
mod go_templates;
mod handlebars_js;
mod handlebars_rust;
mod indentation;
mod jinja2;
mod minijinja;
mod mustache;
mod nunjucks;
mod paths;
mod python_format;
mod registry;
mod replace;
mod standard;
mod texts;

use std::rc::Rc;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashSet;

pub(super) use self::clients::{is_call_of_a_model, is_sent_to_a_model};
pub(super) use self::collections::{
    gives_parts_of_its_operands, is_method_of_maps, keeps_its_argument,
};
pub(super) use self::frameworks::{MADE, member_of_a_crew};
pub(super) use self::python_format::{may_substitute, record_formatting, record_percent};
pub(super) use self::replace::{
    AppliedSteps, Filling, Hazard, is_continued_by, may_replace, replace,
};
pub(super) use self::standard::{
    builtin, call_that_reads_the_frame, changes_nothing, is_test_to_make, unknown_method,
};
pub(super) use self::texts::{print_format, suffix, tidied};
use super::calls::Call;
use super::events::Event;
use super::report::Engine;
use super::tracer::Tracer;
use super::value::{Handle, Value};
use crate::code::{Code, Expr, Kind, Language, Operator, Place};

pub(super) const LIBRARIES: &[&Library] = &[
    &jinja2::LIBRARY,
    &handlebars_js::LIBRARY,
    &go_templates::LIBRARY,
    &handlebars_rust::LIBRARY,
    &minijinja::LIBRARY,
    &mustache::CHEVRON,
    &mustache::JAVASCRIPT,
    &nunjucks::LIBRARY,
    &python_format::FORMAT,
    &python_format::PERCENT,
    &python_format::TEMPLATE,
    &replace::LIBRARY,
    &frameworks::adk::LIBRARY,
    &frameworks::crewai::LIBRARY,
    &frameworks::haystack::LIBRARY,
    &frameworks::langchain::LIBRARY,
    &frameworks::llama_index::LIBRARY,
];

pub(super) struct Library {
    pub(super) languages: &'static [Language],
    /// A file that uses the library has one of these words.
    pub(super) markers: &'static [&'static str],
    /// A further test of such a file, where the words are too common.
    pub(super) sign: Option<fn(&str) -> bool>,
    /// The names by which it is imported.
    modules: &'static [&'static str],
    /// The names that matter among those which importing all of it brings.
    exports: &'static [&'static str],
    /// The names through which code uses it with no import.
    pub(super) hot_names: &'static [&'static str],
    /// Whether an expression may use it with no import. A function that has none such is not evaluated for it.
    may_fill: fn(&Code, &Expr) -> bool,
    /// Code that adds helpers or partials to an engine has one of these names.
    pub(super) registers: &'static [&'static str],
    /// Code that gives a value to all of an engine's templates has this name.
    pub(super) global_setter: Option<&'static str>,
    /// What importing it gives, unless that is just its name.
    import: for<'a> fn(&mut Tracer<'_, 'a>, &str) -> Option<Value<'a>>,
    /// Calls one of its functions, given by its dotted name.
    function: for<'a> fn(&mut Tracer<'_, 'a>, &str, &Call<'a>) -> Value<'a>,
    /// Calls a method of one of its objects. The object itself is called by the empty name.
    method: for<'a> fn(&mut Tracer<'_, 'a>, Handle<'a>, &str, &Call<'a>) -> Value<'a>,
    /// Applies an operator of which one operand is an object of the library.
    operator: for<'a> fn(&mut Tracer<'_, 'a>, Operator, &[Value<'a>; 2]) -> Option<Value<'a>>,
    /// Code that we cannot see gets one of its objects, by this keyword or as an early argument of a method of this name.
    is_handed_over: for<'a> fn(&mut Tracer<'_, 'a>, Handle<'a>, &str, &Call<'a>),
    /// Whatever it renders is a prompt.
    pub(super) takes_prompts: bool,
    /// How a template is rendered. This is asked last, when all that sets an engine up has been seen.
    pub(super) engine: for<'a> fn(&mut Tracer<'_, 'a>, &Event<'a>) -> Engine<'a>,
}

impl Library {
    /// A library that does nothing, for the fields that a model leaves out.
    const EMPTY: Library = Library {
        languages: &[],
        markers: &[],
        sign: None,
        modules: &[],
        exports: &[],
        hot_names: &[],
        may_fill: |_, _| false,
        registers: &[],
        global_setter: None,
        import: |_, _| None,
        function: |_, _, _| Value::UNKNOWN,
        method: |_, _, _, _| Value::UNKNOWN,
        operator: |_, _, _| None,
        is_handed_over: |_, _, _, _| (),
        takes_prompts: false,
        engine: |_, event| Engine::new("", event.handle.at.location()),
    };

    fn has(&self, name: &str) -> bool {
        self.modules.iter().any(|module| {
            name.strip_prefix(module)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
        })
    }
}

pub(super) fn of(language: Language) -> impl Iterator<Item = &'static Library> {
    LIBRARIES.iter().copied().filter(move |library| library.languages.contains(&language))
}

pub(super) fn fillings_in(code: &Code, libraries: &[&Library]) -> Vec<usize> {
    let mut offsets = Vec::new();
    if libraries.is_empty() {
        return offsets;
    }
    let markers = Vec::from_iter(libraries.iter().flat_map(|it| it.markers).copied());
    code.walk_near(&markers, &mut |expr| {
        let is_candidate = matches!(expr.kind, Kind::Call(..) | Kind::Binary(..));
        if is_candidate && libraries.iter().any(|library| (library.may_fill)(code, expr)) {
            offsets.push(expr.span.start);
        }
    });
    offsets
}

/// Whether the code has a word in it that programs use for templates.
fn speaks_of_templates(code: Place<'_>) -> bool {
    let written = code.text().to_lowercase();
    ["prompt", "templ", "tpl", "placeholder", "instruction"].iter().any(|it| written.contains(it))
}

/// The template library to which a dotted name belongs.
pub(super) fn owner_of(name: &str) -> Option<&'static Library> {
    // Nearly every name of a program is asked about, and nearly none starts as a library's does.
    static STARTS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        LIBRARIES.iter().flat_map(|it| it.modules).map(|it| start_of(it)).collect()
    });
    STARTS.contains(start_of(name)).then(|| LIBRARIES.iter().copied().find(|it| it.has(name)))?
}

fn start_of(name: &str) -> &str {
    &name[..name.bytes().position(|it| matches!(it, b'.' | b'/')).unwrap_or(name.len())]
}

/// Whether an import brings in a template library, or a plug-in for one.
pub(super) fn is_imported_by(language: Language, specifier: &str) -> bool {
    static MODULES: LazyLock<[AhoCorasick; Language::ALL.len()]> = LazyLock::new(|| {
        let modules = |language| of(language).flat_map(|library| library.modules);
        Language::ALL.map(|it| AhoCorasick::new(modules(it)).expect("the names are few"))
    });
    Language::ALL
        .iter()
        .zip(&*MODULES)
        .any(|(it, names)| *it == language && names.is_match(specifier))
}

/// Whether a path starts with the name of a template library, as it may in Rust with no import.
pub(super) fn is_named_by(path: &Expr) -> bool {
    match &path.kind {
        Kind::Member(owner, _) => is_named_by(owner),
        Kind::Name(name) => owner_of(name).is_some(),
        _ => false,
    }
}

/// The names that importing all of a library brings.
pub(super) fn exports_of(name: &str) -> impl Iterator<Item = &'static str> {
    LIBRARIES
        .iter()
        .filter(move |library| library.has(name))
        .flat_map(|library| library.exports)
        .copied()
}

/// Whether `name` may be one that a library gives, from a module that also has much else.
pub(super) fn may_export(module: &str, name: &str) -> bool {
    let may_have = |it: &Library| it.modules.iter().any(|it| it.starts_with(start_of(module)));
    LIBRARIES
        .iter()
        .any(|it| may_have(it) && it.exports.contains(&name) && it.has(&format!("{module}.{name}")))
}

pub(super) fn operate<'a>(
    tracer: &mut Tracer<'_, 'a>,
    operator: Operator,
    operands: &[Value<'a>; 2],
) -> Option<Value<'a>> {
    if !matches!(operator, Operator::Add | Operator::Union) {
        return None;
    }
    let library = operands.iter().find_map(|it| {
        tracer
            .force(it)
            .alternatives()
            .iter()
            .find_map(|it| if let Value::Handle(it) = it { Some(it.library) } else { None })
    })?;
    (library.operator)(tracer, operator, operands)
}

/// Tells each library whose object is given to code that we cannot see. That may be the library's own.
pub(super) fn hand_over<'a>(tracer: &mut Tracer<'_, 'a>, method: &str, call: &Call<'a>) {
    let named = call.named.known.iter().map(|(name, slot)| (&**name, &slot.value));
    for (name, value) in named.chain(call.positional.iter().take(2).map(|it| (method, it))) {
        if let Value::Handle(handle) = tracer.peek(value) {
            tracer.resolving(|it| (handle.library.is_handed_over)(it, handle, name, call));
        }
    }
}

pub(super) fn import<'a>(tracer: &mut Tracer<'_, 'a>, specifier: &str) -> Value<'a> {
    of(tracer.code().language)
        .find_map(|library| (library.import)(tracer, specifier))
        .unwrap_or_else(|| Value::External(specifier.into()))
}

/// A member of a value that is not the program's own.
pub(super) fn member<'a>(tracer: &mut Tracer<'_, 'a>, owner: &Value<'a>, name: &str) -> Value<'a> {
    let known = match owner {
        // A module of CommonJS is its own default export.
        Value::External(_) | Value::Handle(_) | Value::Content(_)
            if name == "default" && tracer.code().language == Language::TypeScript =>
        {
            Some(owner.clone())
        }
        Value::External(path) => Some(standard::constant(&format!("{path}.{name}"))),
        Value::Handle(handle) => tracer.slot(handle.fields, name).map(|slot| slot.value),
        Value::Path(path) => paths::member(tracer, path, name),
        _ => None,
    };
    known.unwrap_or_else(|| Value::Method(Rc::new((owner.clone(), name.into()))))
}

/// Calls what is not the program's own. It gives nothing if we do not know what that does.
pub(super) fn call<'a>(
    tracer: &mut Tracer<'_, 'a>,
    callee: &Value<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let language = tracer.code().language;
    match callee {
        Value::External(name) => match of(language).find(|it| it.has(name)) {
            Some(library) => Some(tracer.resolving(|it| (library.function)(it, name, call))),
            None => standard::function(tracer, name, call),
        },
        Value::Handle(handle) => {
            Some(tracer.resolving(|it| (handle.library.method)(it, handle, "", call)))
        }
        Value::Content(member) => tracer.call_on_data(member, call),
        Value::Method(method) => {
            let (receiver, name) = &**method;
            standard::method_of_anything(tracer, receiver, name, call).or_else(|| match receiver {
                Value::Handle(handle) => {
                    Some(tracer.resolving(|it| (handle.library.method)(it, handle, name, call)))
                }
                Value::Text(text) => Some(texts::method(tracer, text, name, call)),
                Value::Path(path) => Some(paths::method(tracer, path, name, call)),
                Value::Content(content) => texts::tidied(tracer, content, name, call),
                Value::Filled(filling) => Some(replace::method(tracer, filling, name, call)),
                Value::Map(map) => Some(collections::map_method(tracer, *map, name, call)),
                Value::List(list) => collections::list_method(tracer, *list, name, call),
                Value::Class(class) => {
                    let data = tracer.data_in(&call.get(0));
                    Some(tracer.construct(*class, &Call { data, ..Call::unknown(call.at, None) }))
                }
                _ => None,
            })
        }
        _ => None,
    }
}
