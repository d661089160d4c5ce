//! Instances of `Decimal`, `timedelta`, `Path`, `SecretStr` and `UUID`.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use base::types::{Attribute, Class, ClassKind, Initial, LibraryClass, Role, Type};
use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde_json::Value as Json;

use super::instance::Instance;
use super::value::{Callable, Dict, Value};

const MICROSECONDS_PER_SECOND: i128 = 1_000_000;
const SECONDS_PER_DAY: i128 = 24 * 60 * 60;
/// The field by which two instances are compared.
const IDENTITY: &str = "__identity__";

/// What an instance is made of. Any attribute that it lacks is a stand-in.
struct Parts {
    text: String,
    repr: String,
    /// As Pydantic dumps it.
    json: String,
    identity: Value,
    attributes: Vec<(&'static str, Value)>,
}

/// The instance that `json` spells, if it spells one.
pub(super) fn from_json(class: LibraryClass, json: &Json) -> Option<Value> {
    let text = match json {
        Json::String(text) => text.clone(),
        Json::Number(number) => number.to_string(),
        _ => return None,
    };
    let parts = match class {
        LibraryClass::Decimal => {
            Parts { identity: text.parse::<f64>().ok()?.into(), ..Parts::quoted("Decimal", &text) }
        }
        LibraryClass::Duration => return Some(duration(microseconds(&text)?)),
        LibraryClass::Path => path(&text),
        LibraryClass::Secret => Parts {
            attributes: vec![method("get_secret_value", text.as_str().into())],
            identity: text.as_str().into(),
            ..Parts::quoted("SecretStr", if text.is_empty() { "" } else { "**********" })
        },
        LibraryClass::Uuid => uuid(&text)?,
    };
    Some(parts.instance(class))
}

/// Reads a number of seconds, or a duration of ISO 8601.
fn microseconds(text: &str) -> Option<i128> {
    if let Ok(seconds) = text.parse::<f64>() {
        return Some((seconds * 1e6).round() as i64 as i128);
    }
    // Pydantic counts a year as 365 days, and a month as 30.
    let span: Span = text.parse().ok()?;
    let days = i64::from(span.get_years()) * 365 + i64::from(span.get_months()) * 30;
    let rest = span.years(0).months(0).to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    Some((rest + SignedDuration::from_hours(days * 24)).as_micros())
}

pub(super) fn duration(total: i128) -> Value {
    let (days, seconds, microseconds) = split(total);
    let clock = format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    let fraction = if microseconds == 0 { String::new() } else { format!(".{microseconds:06}") };
    let text = match days {
        0 => format!("{clock}{fraction}"),
        1 | -1 => format!("{days} day, {clock}{fraction}"),
        _ => format!("{days} days, {clock}{fraction}"),
    };
    let fields = [("days", days), ("seconds", seconds), ("microseconds", microseconds)];
    let shown = fields.iter().filter(|it| it.1 != 0).map(|(name, it)| format!("{name}={it}"));
    let shown = if total == 0 { "0".to_owned() } else { Vec::from_iter(shown).join(", ") };
    let mut attributes = Vec::from(fields.map(|(name, it)| (name, it.into())));
    attributes.push(method("total_seconds", (total as f64 / 1e6).into()));
    let (repr, json) = (format!("datetime.timedelta({shown})"), iso_duration(total));
    Parts { text, repr, json, identity: total.into(), attributes }.instance(LibraryClass::Duration)
}

/// Days, seconds and microseconds, of which only the first can be negative.
fn split(microseconds: i128) -> (i128, i128, i128) {
    let seconds = microseconds.div_euclid(MICROSECONDS_PER_SECOND);
    let rest = microseconds.rem_euclid(MICROSECONDS_PER_SECOND);
    (seconds.div_euclid(SECONDS_PER_DAY), seconds.rem_euclid(SECONDS_PER_DAY), rest)
}

fn iso_duration(total: i128) -> String {
    let (days, seconds, microseconds) = split(total.abs());
    let part =
        |count: i128, unit| if count == 0 { String::new() } else { format!("{count}{unit}") };
    let mut time = part(seconds / 3600, 'H') + &part(seconds / 60 % 60, 'M');
    if seconds % 60 != 0 || microseconds != 0 || total == 0 {
        let fraction = format!(".{microseconds:06}");
        time += &format!("{}{}S", seconds % 60, fraction.trim_end_matches(['0', '.']));
    }
    let (sign, mark) = (if total < 0 { "-" } else { "" }, if time.is_empty() { "" } else { "T" });
    format!("{sign}P{}{}{mark}{time}", part(days / 365, 'Y'), part(days % 365, 'D'))
}

fn path(written: &str) -> Parts {
    let steps = Vec::from_iter(written.split('/').filter(|it| !matches!(*it, "" | ".")));
    let text = match (written.starts_with('/'), steps.join("/")) {
        (true, rest) => format!("/{rest}"),
        (false, rest) if rest.is_empty() => ".".to_owned(),
        (false, rest) => rest,
    };
    let name = steps.last().copied().unwrap_or_default();
    let suffix = Path::new(name).extension().filter(|it| !it.is_empty());
    let (stem, suffix) = name.split_at(name.len() - suffix.map_or(0, |it| it.len() + 1));
    let attributes = vec![
        ("name", name.into()),
        ("stem", stem.into()),
        ("suffix", suffix.into()),
        method("as_posix", text.as_str().into()),
    ];
    Parts { attributes, ..Parts::quoted("PosixPath", &text) }
}

fn uuid(written: &str) -> Option<Parts> {
    let hex = written.replace('-', "").to_ascii_lowercase();
    if hex.len() != 32 || !hex.bytes().all(|it| it.is_ascii_hexdigit()) {
        return None;
    }
    let text = [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-");
    Some(Parts { attributes: vec![("hex", hex.into())], ..Parts::quoted("UUID", &text) })
}

fn method(name: &'static str, result: Value) -> (&'static str, Value) {
    (name, Callable::Given(name.into(), result).into())
}

impl Parts {
    /// Of a class whose `repr` is a call with its text.
    fn quoted(class: &str, text: &str) -> Parts {
        let escaped = text.replace('\\', r"\\");
        let repr = match (text.contains('\''), text.contains('"')) {
            (true, false) => format!("{class}(\"{escaped}\")"),
            _ => format!("{class}('{}')", escaped.replace('\'', r"\'")),
        };
        let (json, identity) = (text.to_owned(), text.into());
        Parts { text: text.to_owned(), repr, json, identity, attributes: Vec::new() }
    }

    /// An ordered dataclass with one field compares as these classes do.
    fn instance(self, library: LibraryClass) -> Value {
        let field = Attribute {
            name: IDENTITY.into(),
            ty: Type::UNKNOWN.into(),
            role: Role::Field,
            initial: Initial::Required,
            alias: None,
            is_shown: false,
            is_dumped: false,
        };
        let class = Arc::new(Class {
            name: library.name().into(),
            kind: ClassKind::Dataclass,
            attributes: vec![field],
            definitions: ["__str__", "__repr__", "__lt__"].map(Into::into).into(),
        });
        let base = (library == LibraryClass::Decimal).then(|| self.identity.clone());
        let own = [
            ("__str__", self.text.into()),
            ("__repr__", self.repr.into()),
            (IDENTITY, self.identity),
        ];
        let attributes = Dict::of(own.into_iter().chain(self.attributes));
        Instance::of_library(&class, Rc::new(attributes), base, self.json).into()
    }
}

/// Whether `value` is an instance of one of these classes.
pub(super) fn is_instance(value: &Value) -> bool {
    value.as_instance().is_some_and(|it| it.json_text.is_some())
}
