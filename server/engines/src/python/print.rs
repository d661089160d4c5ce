//! Values as text: `str`, `repr`, `pprint`, JSON and HTML.

use std::fmt::Write;

use template::output::stand_in;
use unicode_general_category::{GeneralCategory as Category, get_general_category};

use super::compare::{is_same_object, sorted};
use super::instance::{Instance, Spelling};
use super::value::{Callable, Py, Shape, expected, items, py, usable};
use super::{Outcome, State, Value, descend, fits, reserve, spend};

pub(crate) fn text(vm: &State, value: &Value) -> Outcome<String> {
    if let Some(instance) = value.as_instance() {
        let mut printer = Printer::new(vm, Style::Repr, None);
        return printer.instance(value, instance, false).map(|()| printer.out);
    }
    match usable(value)? {
        Py::Undefined(_) => Ok(String::new()),
        Py::Str(text) => reserve(vm, text.len()).map(|()| text.to_owned()),
        // An imported template prints as its output.
        Py::Module(it) => reserve(vm, it.text.len()).map(|()| it.text.clone()),
        Py::Time(it) => Ok(it.iso(" ")),
        _ => repr(vm, value),
    }
}

/// Whether only the user's program can tell the text of `value`.
pub(crate) fn is_stand_in(value: &Value) -> bool {
    match value.as_instance() {
        Some(instance) => matches!(instance.spelling(false), Spelling::StandIn(_)),
        None => matches!(value, Value::StandIn(_)),
    }
}

/// The text of `value`, escaped unless it is marked as safe.
pub(crate) fn html(vm: &State, value: &Value) -> Outcome<String> {
    let text = text(vm, value)?;
    let is_safe = value.is_safe() || matches!(value, Value::Module(_) | Value::StandIn(_));
    if is_safe { Ok(text) } else { escape(&text) }
}

pub(crate) fn escape(text: &str) -> Outcome<String> {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("'", "&#39;"), ("\"", "&#34;")];
    with_entities(text, &entities)
}

/// The ampersand must be the first of the `entities`.
pub(crate) fn with_entities(text: &str, entities: &[(&str, &str)]) -> Outcome<String> {
    entities.iter().try_fold(text.to_owned(), |text, (from, to)| {
        fits(text.len() + text.matches(from).count() * (to.len() - 1))?;
        Ok(text.replace(from, to))
    })
}

/// If it `minds_safety`, one safe part makes the result safe, and the others are escaped.
pub(crate) fn join(vm: &State, parts: &[Value], separator: &Value, minds_safety: bool) -> Outcome {
    let is_safe = minds_safety && parts.iter().chain([separator]).any(Value::is_safe);
    let print = if is_safe { html } else { text };
    let (separator, mut out) = (print(vm, separator)?, String::new());
    for (at, part) in parts.iter().enumerate() {
        out.push_str(if at > 0 { &separator } else { "" });
        out.push_str(&print(vm, part)?);
        fits(out.len())?;
    }
    Ok(if is_safe { Value::from_safe_string(out) } else { out.into() })
}

pub(crate) fn repr(vm: &State, value: &Value) -> Outcome<String> {
    Printer::new(vm, Style::Repr, None).run(value)
}

/// As [`repr`], with an escape for all that is not ASCII.
pub(crate) fn ascii(vm: &State, value: &Value) -> Outcome<String> {
    let mut out = String::new();
    for letter in repr(vm, value)?.chars() {
        _ = if letter.is_ascii() { out.write_char(letter) } else { write_escape(&mut out, letter) };
    }
    reserve(vm, out.len()).map(|()| out)
}

fn write_escape(out: &mut String, letter: char) -> std::fmt::Result {
    match u32::from(letter) {
        code @ ..0x100 => write!(out, "\\x{code:02x}"),
        code @ ..0x10000 => write!(out, "\\u{code:04x}"),
        code => write!(out, "\\U{code:08x}"),
    }
}

/// As [`repr`], with sorted keys.
pub(crate) fn sorted_repr(vm: &State, value: &Value) -> Outcome<String> {
    Printer::new(vm, Style::Sorted, None).run(value)
}

pub(crate) fn json(vm: &State, value: &Value, indent: Option<&str>) -> Outcome<String> {
    Printer::new(vm, Style::Json, indent).run(value)
}

/// The options of `json.dumps`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Dumps {
    pub is_ascii: bool,
    pub sorts_keys: bool,
}

pub(crate) fn dumps<'a>(
    vm: &'a State,
    value: &Value,
    style: Dumps,
    indent: Option<&'a str>,
    separators: [&'a str; 2],
) -> Outcome<String> {
    Printer { separators, ..Printer::new(vm, Style::Dumps(style), indent) }.run(value)
}

/// JSON as Pydantic writes it: compact, and with its keys in their own order.
pub(super) fn model_json(
    vm: &State,
    value: &Value,
    indent: Option<&str>,
    is_ascii: bool,
) -> Outcome<String> {
    Printer::new(vm, Style::ModelJson { is_ascii }, indent).run(value)
}

pub(crate) fn float(number: f64) -> String {
    // Rust switches to exponents where Python does, but spells them another way.
    let shortest = format!("{number:?}").to_lowercase();
    // If two last digits are equally near, Python takes the even one, as a fixed precision does.
    let fraction = shortest.split(['.', 'e']).nth(1).filter(|_| shortest.contains('.'));
    let decimals = fraction.map_or(0, str::len);
    let even = match shortest.contains('e') {
        true => format!("{number:.decimals$e}"),
        false => format!("{number:.decimals$}"),
    };
    two_digit_exponent(if even.parse() == Ok(number) { even } else { shortest })
}

pub(crate) fn two_digit_exponent(number: String) -> String {
    match number.split_once('e').and_then(|(digits, it)| Some((digits, it.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => number,
    }
}

pub(crate) fn is_printable(letter: char) -> bool {
    use Category::*;
    letter == ' '
        || !matches!(
            get_general_category(letter),
            Control
                | Format
                | PrivateUse
                | Unassigned
                | LineSeparator
                | ParagraphSeparator
                | SpaceSeparator
        )
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Repr,
    Sorted,
    Json,
    Dumps(Dumps),
    ModelJson { is_ascii: bool },
}

struct Printer<'a> {
    vm: &'a State,
    style: Style,
    indent: Option<&'a str>,
    /// What follows an item, and what follows a key.
    separators: [&'a str; 2],
    /// The containers that are being printed.
    open: Vec<Value>,
    out: String,
}

impl<'a> Printer<'a> {
    fn new(vm: &'a State, style: Style, indent: Option<&'a str>) -> Self {
        let separators = match (indent, &style) {
            (Some(_), _) => [",", ": "],
            (None, Style::ModelJson { .. }) => [",", ":"],
            (None, _) => [", ", ": "],
        };
        Printer { vm, style, indent, separators, open: Vec::new(), out: String::new() }
    }

    fn run(mut self, value: &Value) -> Outcome<String> {
        self.value(value).map(|()| self.out)
    }

    fn value(&mut self, value: &Value) -> Outcome<()> {
        descend(self.vm, self.open.len())?;
        let is_json = self.is_json();
        if let Some(instance) = value.as_instance().filter(|_| !is_json) {
            return self.instance(value, instance, true);
        }
        let word = match py(value) {
            Py::Int(it) => it.to_string(),
            Py::StandIn(what) => stand_in(what),
            Py::None if is_json => "null".to_owned(),
            Py::Bool(it) if is_json => it.to_string(),
            Py::Float(it) if self.is_model_json() => serde_json::Value::from(it).to_string(),
            Py::Float(it) if is_json => float(it).replace("nan", "NaN").replace("inf", "Infinity"),
            Py::Str(text) if is_json => return self.json_string(text),
            Py::Dict(dict) => {
                let mut pairs = dict.pairs(self.vm)?;
                if self.sorts_keys() {
                    pairs = sorted(self.vm, pairs, false)?;
                }
                let entries = pairs.into_iter().map(|(key, value)| (Some(key), value));
                return self.container(value, "{", entries.collect(), "}");
            }
            Py::Sequence(Shape::List, _) => return self.sequence(value, "[", "]"),
            Py::Sequence(Shape::Tuple | Shape::Group, it) => {
                let is_single = it.items().len() == 1;
                let (start, end) =
                    if is_json { ("[", "]") } else { ("(", if is_single { ",)" } else { ")" }) };
                return self.sequence(value, start, end);
            }
            _ if is_json => return Err(expected("a value that JSON can hold", value)),
            Py::Sequence(Shape::View(name), _) => {
                return self.sequence(value, &format!("{name}(["), "])");
            }
            Py::Sequence(shape @ (Shape::Set | Shape::FrozenSet), it) => {
                let is_empty = it.items().is_empty();
                return match (shape, is_empty) {
                    (Shape::Set, true) => self.write("set()"),
                    (Shape::Set, false) => self.sequence(value, "{", "}"),
                    (_, true) => self.write("frozenset()"),
                    (_, false) => self.sequence(value, "frozenset({", "})"),
                };
            }
            Py::Instance(it) => return self.instance(value, it, true),
            Py::Time(it) => it.repr(),
            Py::Namespace(dict) => {
                let entries = dict.pairs(self.vm)?.into_iter().map(|(key, it)| (Some(key), it));
                return self.container(value, "<Namespace {", entries.collect(), "}>");
            }
            Py::Str(text) if value.is_safe() => return self.string("Markup(", text, ")"),
            Py::Str(text) => return self.string("", text, ""),
            Py::Undefined(_) => "Undefined".to_owned(),
            Py::None => "None".to_owned(),
            Py::Bool(it) => if it { "True" } else { "False" }.to_owned(),
            Py::Float(it) => float(it),
            Py::Sequence(Shape::Range(start, stop, 1), _) => format!("range({start}, {stop})"),
            Py::Sequence(Shape::Range(start, stop, step), _) => {
                format!("range({start}, {stop}, {step})")
            }
            Py::Sequence(Shape::Generator, _) => {
                format!("<generator object at {}>", stand_in("memory address"))
            }
            Py::Callable(Callable::Macro { name: None, .. }) => "<Macro anonymous>".to_owned(),
            Py::Callable(Callable::Macro { name: Some(name), .. }) => format!("<Macro '{name}'>"),
            Py::Callable(Callable::Given(name, _)) => stand_in(name),
            Py::Callable(Callable::Joiner(..) | Callable::Cycler(..) | Callable::Block(_)) => {
                stand_in("an object")
            }
            Py::Callable(Callable::Function(name)) => format!("<class '{name}'>"),
            Py::Callable(Callable::Method(owner, name)) => {
                let class = match py(owner) {
                    Py::Str(_) => "str",
                    Py::Dict(_) => "dict",
                    Py::Sequence(Shape::List, _) => "list",
                    _ => return self.write(&stand_in(name)),
                };
                format!(
                    "<built-in method {name} of {class} object at {}>",
                    stand_in("memory address")
                )
            }
            Py::Module(_) => stand_in("an imported template"),
            Py::Loop(it) => format!("<LoopContext {}/{}>", it.number(), it.length()),
        };
        self.write(&word)
    }

    fn instance(&mut self, value: &Value, instance: &Instance, is_repr: bool) -> Outcome<()> {
        match instance.spelling(is_repr) {
            Spelling::StandIn(what) => self.write(&stand_in(what)),
            Spelling::Text(text) => self.write(&text),
            Spelling::Like(other) => self.write(&text(self.vm, &other)?),
            Spelling::Member(name, value) => {
                self.write(&format!("<{name}: "))?;
                self.value(&value)?;
                self.write(">")
            }
            Spelling::Fields { start, separator, end } => {
                self.write(&start)?;
                self.open.push(value.clone());
                for (at, (name, field)) in instance.fields(|it| it.is_shown).iter().enumerate() {
                    let separator = if at > 0 { separator } else { "" };
                    self.write(&format!("{separator}{}=", name.as_str().unwrap_or_default()))?;
                    self.value(field)?;
                }
                self.open.pop();
                self.write(end)
            }
        }
    }

    fn is_json(&self) -> bool {
        !matches!(self.style, Style::Repr | Style::Sorted)
    }

    fn is_model_json(&self) -> bool {
        matches!(self.style, Style::ModelJson { .. })
    }

    /// `pprint` leaves the containers that it does not know to `repr`.
    fn sorts_keys(&self) -> bool {
        let is_unknown = |it: &Value| {
            it.as_instance().is_some()
                || matches!(
                    py(it),
                    Py::Sequence(Shape::Group | Shape::View(_), _) | Py::Namespace(_)
                )
        };
        matches!(self.style, Style::Json | Style::Dumps(Dumps { sorts_keys: true, .. }))
            || (self.style == Style::Sorted && !self.open.iter().any(is_unknown))
    }

    fn write(&mut self, text: &str) -> Outcome<()> {
        fits(self.out.len() + text.len())?;
        self.out.push_str(text);
        reserve(self.vm, text.len())
    }

    fn sequence(&mut self, value: &Value, start: &str, end: &str) -> Outcome<()> {
        let entries = items(self.vm, value)?.into_iter().map(|it| (None, it)).collect();
        self.container(value, start, entries, end)
    }

    fn container(
        &mut self,
        value: &Value,
        start: &str,
        entries: Vec<(Option<Value>, Value)>,
        end: &str,
    ) -> Outcome<()> {
        spend(self.vm, 2 + self.open.len())?;
        if !self.is_json() && self.open.iter().any(|it| is_same_object(it, value)) {
            return self.write(&format!("{start}...{end}"));
        }
        self.write(start)?;
        self.open.push(value.clone());
        for (at, (key, item)) in entries.iter().enumerate() {
            if at > 0 {
                self.write(self.separators[0])?;
            }
            self.new_line()?;
            if let Some(key) = key {
                self.key(key)?;
                self.write(self.separators[1])?;
            }
            self.value(item)?;
        }
        self.open.pop();
        if !entries.is_empty() {
            self.new_line()?;
        }
        self.write(end)
    }

    fn key(&mut self, key: &Value) -> Outcome<()> {
        match py(key) {
            _ if !self.is_json() => self.value(key),
            Py::Str(text) => self.json_string(text),
            Py::Sequence(..) => Err(expected("a key that JSON can hold", key)),
            _ => self.json_string(&json(self.vm, key, None)?),
        }
    }

    fn new_line(&mut self) -> Outcome<()> {
        let Some(indent) = self.indent else { return Ok(()) };
        self.write("\n")?;
        (0..self.open.len()).try_for_each(|_| self.write(indent))
    }

    fn string(&mut self, before: &str, text: &str, after: &str) -> Outcome<()> {
        spend(self.vm, text.len() / 4)?;
        let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
        let out = &mut self.out;
        _ = write!(out, "{before}{quote}");
        for letter in text.chars() {
            _ = match letter {
                '\n' | '\r' | '\t' | '\\' => write!(out, "{}", letter.escape_default()),
                _ if letter == quote => write!(out, "\\{quote}"),
                _ if is_printable(letter) => out.write_char(letter),
                _ => write_escape(out, letter),
            };
            fits(out.len())?;
        }
        self.write(&format!("{quote}{after}"))
    }

    /// Jinja2 escapes all that means something in HTML, and all that is not ASCII.
    fn json_string(&mut self, text: &str) -> Outcome<()> {
        spend(self.vm, text.len() / 4)?;
        let is_kept = |letter: char| match self.style {
            Style::ModelJson { is_ascii } | Style::Dumps(Dumps { is_ascii, .. }) => {
                letter >= ' ' && (letter.is_ascii() || !is_ascii)
            }
            _ => matches!(letter, ' '..='~') && !matches!(letter, '<' | '>' | '&' | '\''),
        };
        let out = &mut self.out;
        out.push('"');
        for letter in text.chars() {
            _ = match letter {
                '\n' | '\r' | '\t' | '\\' | '"' => write!(out, "{}", letter.escape_default()),
                '\u{8}' => out.write_str("\\b"),
                '\u{c}' => out.write_str("\\f"),
                _ if is_kept(letter) => out.write_char(letter),
                _ => letter
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .try_for_each(|it| write!(out, "\\u{it:04x}")),
            };
            fits(out.len())?;
        }
        self.write("\"")
    }
}
