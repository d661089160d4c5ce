//! The functions of the languages' own libraries, by their dotted names.

use std::rc::Rc;

use base::limits::MAX_DOTTED_NAME_BYTES;
use base::types::Type;

use super::{collections, paths, replace, texts};
use crate::code::{Code, Expr, Kind, Language, Place};
use crate::trace::calls::{Argument, Call};
use crate::trace::heap::{Keys, Slot};
use crate::trace::text::Text;
use crate::trace::tracer::Tracer;
use crate::trace::value::Value;

/// A library's function of one of these names only looks at its arguments, though the program's own may not.
const OBSERVERS: &[&str] = &[
    "Marshal",
    "MarshalIndent",
    "Sort",
    "Strings",
    "all",
    "any",
    "dump",
    "isArray",
    "log",
    "pformat",
    "safe_dump",
    "trace",
    "type",
];

/// Whether the callee's name tells that it changes neither its receiver nor its arguments.
pub(in crate::trace) fn changes_nothing(code: &Code, callee: &Expr) -> bool {
    // A function that the file defines or imports may do anything, whatever it is called.
    let is_own = |name: &str| {
        matches!(callee.kind, Kind::Name(_)) && !code.index.assigned_variables.of(name).is_empty()
    };
    callee.last_name().is_some_and(|name| only_reads(name) && !is_own(name))
}

fn only_reads(name: &str) -> bool {
    only_looks(name)
        || matches!(
            name,
            "Contains"
                | "Sprintf"
                | "TrimSpace"
                | "copy"
                | "endsWith"
                | "endswith"
                | "get"
                | "has"
                | "includes"
                | "items"
                | "join"
                | "keys"
                | "lower"
                | "split"
                | "splitlines"
                | "startsWith"
                | "startswith"
                | "strip"
                | "trim"
                | "upper"
                | "values"
        )
}

/// Whether a function of this name logs, prints or tests its arguments, and keeps none.
fn only_looks(name: &str) -> bool {
    matches!(
        name,
        "Debug"
            | "Debugf"
            | "Error"
            | "Errorf"
            | "Info"
            | "Infof"
            | "Print"
            | "Printf"
            | "Println"
            | "Warn"
            | "Warnf"
            | "bool"
            | "critical"
            | "debug"
            | "dumps"
            | "error"
            | "exception"
            | "format"
            | "hasattr"
            | "info"
            | "isinstance"
            | "len"
            | "pprint"
            | "print"
            | "repr"
            | "str"
            | "stringify"
            | "warn"
            | "warning"
    )
}

fn is_observer(name: &str) -> bool {
    only_looks(name) || OBSERVERS.contains(&name)
}

/// What a name means that the program does not define.
pub(in crate::trace) fn builtin<'a>(
    tracer: &mut Tracer<'_, 'a>,
    code: &'a Code,
    name: &str,
) -> Value<'a> {
    let file = Text::of_path(code.source.path());
    match name {
        "__file__" | "__filename" => Value::Text(file),
        "__dirname" => Value::Text(paths::parent(&file)),
        "__package__" | "embed.files" => Value::Path(paths::parent(&file)),
        "import.meta" => {
            let (folder, file) = (Value::Text(paths::parent(&file)), Value::Text(file));
            let names = [
                ("url", file.clone()),
                ("filename", file),
                ("dirname", folder.clone()),
                ("dir", folder),
            ];
            Value::Map(tracer.map_of(names))
        }
        _ => Value::External(name.into()),
    }
}

pub(super) fn constant<'a>(name: &str) -> Value<'a> {
    match name {
        "os.sep" | "os.path.sep" | "path.sep" => Value::text("/"),
        "os.pardir" | "os.path.pardir" => Value::text(".."),
        _ if name.len() > MAX_DOTTED_NAME_BYTES => Value::UNKNOWN,
        _ => Value::External(name.into()),
    }
}

/// Whether a call is made at once, since a condition may be about to ask for it. A text is tested only
/// for a particular caller, but it always matters that the program looks whether a file is there.
pub(in crate::trace) fn is_test_to_make(name: &str, is_asked_for: bool) -> bool {
    const OF_FILES: &[&str] = &[
        "Stat",
        "access",
        "accessSync",
        "exists",
        "existsSync",
        "is_file",
        "isfile",
        "stat",
        "statSync",
    ];
    const OTHERS: &[&str] = &[
        "HasPrefix",
        "HasSuffix",
        "IsDir",
        "endsWith",
        "ends_with",
        "endswith",
        "startsWith",
        "starts_with",
        "startswith",
    ];
    OF_FILES.contains(&name) || is_asked_for && OTHERS.contains(&name)
}

/// `locals()` and `super()`, which cannot wait, since they ask about the running function.
pub(in crate::trace) fn call_that_reads_the_frame<'a>(
    tracer: &mut Tracer<'_, 'a>,
    callee: &'a Expr,
    arguments: &[Argument<'a>],
    at: Place<'a>,
) -> Option<Value<'a>> {
    let is_python = at.code.language == Language::Python;
    let name = match &callee.kind {
        Kind::Name(name) if is_python => &**name,
        Kind::Builtin(name) => name,
        _ => return None,
    };
    match name {
        "locals" | "vars" if arguments.is_empty() => {
            let scope = tracer.frame().scope;
            let mut variables = Vec::from_iter(
                tracer.heap[scope].variables.iter().map(|(name, it)| (*name, it.clone())),
            );
            variables.sort_by_key(|(name, _)| *name);
            let known = variables
                .into_iter()
                .map(|(name, value)| (name.into(), Slot::new(value)))
                .collect();
            Some(Value::Map(tracer.new_map(Keys { known, ..Keys::default() })))
        }
        "super" => Some(match (tracer.frame().class, tracer.frame().receiver.clone()) {
            (Some(class), Some(receiver)) => Value::Super(Rc::new((class, receiver))),
            _ => Value::UNKNOWN,
        }),
        _ => None,
    }
}

pub(super) fn function<'a>(
    tracer: &mut Tracer<'_, 'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let (first, last_name) = (call.get(0), name.rsplit('.').next().unwrap_or_default());
    let own = match name {
        "conversion"
        | "Object.freeze"
        | "Promise.resolve"
        | "types.MappingProxyType"
        | "serde_json.to_value"
        | "serde_json.Value.Object" => first,
        "markupsafe.Markup" | "flask.Markup" => super::registry::safe_text(),
        "typing.cast" => call.get(1),
        "len" => match tracer.peek(&first) {
            Value::Text(text) if text.exact().is_some_and(|it| it.is_ascii()) => {
                Value::Integer(text.len() as i64)
            }
            _ => Value::OfType(Rc::new(Type::INTEGER)),
        },
        "getattr" => {
            let found = tracer
                .exact(&call.get(1))
                .map_or(Value::UNKNOWN, |name| tracer.member(&first, &name));
            Value::any_of([found].into_iter().chain(call.find(2, "")))
        }
        "os.getenv" | "os.environ.get" => {
            Value::any_of([Value::UNKNOWN].into_iter().chain(call.find(1, "default")))
        }
        "omegaconf.OmegaConf.load" => {
            let data = tracer.parse_data(last_name, call)?;
            tracer.note_interpolation(&data);
            data
        }
        "functools.partial" => partial(first, call),
        "functools.cache" | "functools.lru_cache" if !call.positional.is_empty() => first,
        "asyncio.to_thread" => tracer.call(&first, &after_first(call)),
        "functools.reduce" => collections::reduce(tracer, &call.get(1), &first, call.get(2), call),
        "cmp.Or" => Value::any_of(call.values().cloned()),
        "dataclasses.asdict" | "attr.asdict" | "attrs.asdict" | "vars" => dump(tracer, &first),
        "dataclasses.field" | "pydantic.Field" => {
            match (call.find(0, "default"), call.named.known.get("default_factory")) {
                (Some(default), _) => default,
                (_, Some(factory)) => tracer.call(&factory.value, &Call::new(call.at, Vec::new())),
                _ => Value::UNKNOWN,
            }
        }
        "sync.OnceValue" | "sync.OnceValues" => first,
        _ if ["Lazy.new", "LazyLock.new"].iter().any(|it| name.ends_with(it)) => {
            tracer.call(&first, &Call::new(call.at, Vec::new()))
        }
        _ if ["Mutex.new", "RwLock.new", "RefCell.new"].iter().any(|it| name.ends_with(it)) => {
            first
        }
        _ => {
            let known = paths::function(tracer, name, call)
                .or_else(|| replace::function(tracer, name, call))
                .or_else(|| texts::function(tracer, name, call))
                .or_else(|| collections::function(tracer, name, call))
                .or_else(|| super::frameworks::message(tracer, name, call))
                .or_else(|| tracer.parse_data(last_name, call));
            return known.or_else(|| is_observer(last_name).then_some(Value::UNKNOWN));
        }
    };
    Some(own)
}

/// The methods that mean the same whatever they are called on.
pub(super) fn method_of_anything<'a>(
    tracer: &mut Tracer<'_, 'a>,
    receiver: &Value<'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let is_callable = matches!(receiver, Value::Function(_) | Value::Handle(_) | Value::Method(_));
    let result_of = |tracer: &mut Tracer<'_, 'a>| {
        tracer.perhaps(|it| it.call(&call.get(0), &Call::new(call.at, Vec::new())))
    };
    Some(match (call.at.code.language, name) {
        (Language::TypeScript, "bind") if is_callable => partial(receiver.clone(), call),
        (Language::TypeScript, "call") if is_callable => tracer.call(receiver, &after_first(call)),
        (Language::TypeScript, "then") => {
            tracer.call(&call.get(0), &Call::new(call.at, vec![receiver.clone()]))
        }
        (Language::Rust, "unwrap_or") => receiver.clone().or(call.get(0)),
        (Language::Rust, "unwrap_or_else") | (Language::TypeScript, "catch") => {
            receiver.clone().or(result_of(tracer))
        }
        (Language::Rust, "get_or_init" | "get_or_try_init") => result_of(tracer),
        _ => return None,
    })
}

/// Calls a method that the program does not define, on an object of which at most the type is known.
pub(in crate::trace) fn unknown_method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    receiver: &Value<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    if let Some(value) = method_of_anything(tracer, receiver, name, call) {
        return value;
    }
    // A parser may be an object, as that of `ruamel.yaml` is.
    if let Some(data) = (name == "load").then(|| tracer.parse_data(name, call)).flatten() {
        return data;
    }
    // Other options may rename the fields, or leave some out.
    let is_plain = call.positional.is_empty()
        && call.named.known.keys().all(|it| it == "mode" || it.starts_with("exclude_"));
    match name {
        "model_dump" | "dict" | "_asdict"
            if is_plain && call.at.code.language == Language::Python =>
        {
            dump(tracer, receiver)
        }
        _ if is_observer(name) => Value::UNKNOWN,
        // The callers of the function that gets the list can tell its items.
        "fold" | "forEach" | "for_each" | "reduce"
            if let origin @ Some(_) = tracer.force(receiver).origin() =>
        {
            let Value::List(items) = tracer.new_list(vec![Value::Unknown(origin)], true) else {
                return Value::UNKNOWN;
            };
            collections::list_method(tracer, items, name, call).unwrap_or(Value::UNKNOWN)
        }
        "read_text" | "read_bytes" => tracer.read_file(receiver, call.at),
        _ => {
            super::hand_over(tracer, name, call);
            tracer.give_up(call);
            Value::Unknown(tracer.force(receiver).origin())
        }
    }
}

/// The fields of an object as a new map.
fn dump<'a>(tracer: &mut Tracer<'_, 'a>, object: &Value<'a>) -> Value<'a> {
    let origin = tracer.force(object).origin();
    let keys = tracer.keys_of_type(object, origin);
    Value::Map(tracer.new_map(keys))
}

fn partial<'a>(function: Value<'a>, call: &Call<'a>) -> Value<'a> {
    Value::Partial(Rc::new((function, after_first(call))))
}

pub(super) fn after_first<'a>(call: &Call<'a>) -> Call<'a> {
    Call { positional: call.positional.iter().skip(1).cloned().collect(), ..call.clone() }
}
