//! Values as text: `str`, `repr`, `pprint`, JSON and HTML.

use std::fmt::Write;

use minijinja::{AutoEscape, State, Value};
use unicode_general_category::{GeneralCategory as Category, get_general_category};

use super::compare::{is_same_object, sorted};
use super::value::{Callable, Py, Shape, expected, items, py, usable};
use super::{Outcome, descend, fits, reserve, spend};
use crate::output::stand_in;

pub(crate) fn text(vm: &State, value: &Value) -> Outcome<String> {
    match usable(value)? {
        Py::Undefined(_) => Ok(String::new()),
        Py::Str(text) => reserve(vm, text.len()).map(|()| text.to_owned()),
        // An imported template prints as its output.
        Py::Other if is_module(value) => Ok(value.to_string()),
        _ => repr(vm, value),
    }
}

pub(crate) fn is_module(value: &Value) -> bool {
    matches!(py(value), Py::Other) && value.get_attr("index0").is_ok_and(|it| it.is_undefined())
}

pub(crate) fn is_escaping(vm: &State) -> bool {
    !matches!(vm.auto_escape(), AutoEscape::None)
}

/// The text of `value`, escaped unless it is marked as safe.
pub(crate) fn html(vm: &State, value: &Value) -> Outcome<String> {
    let text = text(vm, value)?;
    let is_safe = value.is_safe() || is_module(value) || matches!(py(value), Py::StandIn(_));
    if is_safe { Ok(text) } else { escape(&text) }
}

pub(crate) fn escape(text: &str) -> Outcome<String> {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("'", "&#39;"), ("\"", "&#34;")];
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

/// As [`repr`], with sorted keys.
pub(crate) fn sorted_repr(vm: &State, value: &Value) -> Outcome<String> {
    Printer::new(vm, Style::Sorted, None).run(value)
}

pub(crate) fn json(vm: &State, value: &Value, indent: Option<&str>) -> Outcome<String> {
    Printer::new(vm, Style::Json, indent).run(value)
}

pub(crate) fn float(number: f64) -> String {
    // Rust switches to exponents where Python does, but spells them another way.
    two_digit_exponent(format!("{number:?}").to_lowercase())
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
}

struct Printer<'a, 't, 'e> {
    vm: &'a State<'t, 'e>,
    style: Style,
    indent: Option<&'a str>,
    /// The containers that are being printed.
    open: Vec<Value>,
    out: String,
}

impl<'a, 't, 'e> Printer<'a, 't, 'e> {
    fn new(vm: &'a State<'t, 'e>, style: Style, indent: Option<&'a str>) -> Self {
        Printer { vm, style, indent, open: Vec::new(), out: String::new() }
    }

    fn run(mut self, value: &Value) -> Outcome<String> {
        self.value(value).map(|()| self.out)
    }

    fn value(&mut self, value: &Value) -> Outcome<()> {
        descend(self.vm, self.open.len())?;
        let is_json = self.style == Style::Json;
        let word = match py(value) {
            Py::Int(it) => it.to_string(),
            Py::StandIn(what) => stand_in(what),
            Py::None if is_json => "null".to_owned(),
            Py::Bool(it) if is_json => it.to_string(),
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
            Py::Callable(Callable::Macro(it)) if it.name.is_none() => {
                "<Macro anonymous>".to_owned()
            }
            Py::Callable(Callable::Macro(it)) => format!("<Macro '{}'>", it.name),
            Py::Callable(Callable::Joiner(..) | Callable::Cycler(..)) => stand_in("an object"),
            Py::Callable(Callable::Function(name)) => format!("<class '{name}'>"),
            Py::Callable(Callable::Method(owner, name)) => {
                let class = match py(owner) {
                    Py::Str(_) => "str",
                    Py::Dict(_) => "dict",
                    _ => "list",
                };
                format!(
                    "<built-in method {name} of {class} object at {}>",
                    stand_in("memory address")
                )
            }
            Py::Other if is_module(value) => stand_in("an imported template"),
            Py::Other => {
                format!("<LoopContext {}/{}>", value.get_attr("index")?, value.get_attr("length")?)
            }
        };
        self.write(&word)
    }

    /// `pprint` leaves the containers that it does not know to `repr`.
    fn sorts_keys(&self) -> bool {
        let is_unknown = |it| {
            matches!(py(it), Py::Sequence(Shape::Group | Shape::View(_), _) | Py::Namespace(_))
        };
        self.style == Style::Json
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
        if self.style != Style::Json && self.open.iter().any(|it| is_same_object(it, value)) {
            return self.write(&format!("{start}...{end}"));
        }
        self.write(start)?;
        self.open.push(value.clone());
        for (at, (key, item)) in entries.iter().enumerate() {
            if at > 0 {
                self.write(if self.indent.is_some() { "," } else { ", " })?;
            }
            self.new_line()?;
            if let Some(key) = key {
                self.key(key)?;
                self.write(": ")?;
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
            _ if self.style != Style::Json => self.value(key),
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
            _ = match (letter, u32::from(letter)) {
                ('\n' | '\r' | '\t' | '\\', _) => write!(out, "{}", letter.escape_default()),
                _ if letter == quote => write!(out, "\\{quote}"),
                _ if is_printable(letter) => out.write_char(letter),
                (_, code @ ..0x100) => write!(out, "\\x{code:02x}"),
                (_, code @ ..0x10000) => write!(out, "\\u{code:04x}"),
                (_, code) => write!(out, "\\U{code:08x}"),
            };
            fits(out.len())?;
        }
        self.write(&format!("{quote}{after}"))
    }

    /// Jinja2 escapes all that means something in HTML, and all that is not ASCII.
    fn json_string(&mut self, text: &str) -> Outcome<()> {
        spend(self.vm, text.len() / 4)?;
        let out = &mut self.out;
        out.push('"');
        for letter in text.chars() {
            _ = match letter {
                '\n' | '\r' | '\t' | '\\' | '"' => write!(out, "{}", letter.escape_default()),
                '\u{8}' => out.write_str("\\b"),
                '\u{c}' => out.write_str("\\f"),
                ' '..='~' if !matches!(letter, '<' | '>' | '&' | '\'') => out.write_char(letter),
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
