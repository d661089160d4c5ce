//! The filters that read or make text.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;

use super::Call;
use crate::javascript as js;
use crate::python::value::{self, Py, py, text_like};
use crate::python::{Outcome, Value, fits, reserve};

/// What `encodeURIComponent` writes as codes.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

macro_rules! pattern {
    ($source:literal) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($source).expect("the pattern is valid"));
        &*PATTERN
    }};
}

pub(crate) fn escape(text: &str) -> Outcome<String> {
    let entities = [
        ("&", "&amp;"),
        ("\"", "&quot;"),
        ("'", "&#39;"),
        ("<", "&lt;"),
        (">", "&gt;"),
        ("\\", "&#92;"),
    ];
    crate::python::print::with_entities(text, &entities)
}

impl Call<'_> {
    /// Most filters take a null or false input as empty, and fail on any other that is no text.
    fn text(&self) -> Outcome<&str> {
        let is_empty = js::is_nullish(self.input) || matches!(self.input, Value::Bool(false));
        let text = if is_empty { "" } else { value::string(self.input)? };
        reserve(self.vm, text.len()).map(|()| text)
    }

    fn printed(&self) -> Outcome<String> {
        if js::is_nullish(self.input) { Ok(String::new()) } else { js::text(self.vm, self.input) }
    }

    fn spaces(&self, count: f64) -> Outcome<String> {
        let count = count.ceil() as usize;
        reserve(self.vm, count).map(|()| " ".repeat(count))
    }

    pub(super) fn on_text(&self, name: &str) -> Outcome<Option<Value>> {
        let (vm, input) = (self.vm, self.input);
        let like_input = |text: String| text_like(input, text);
        Ok(Some(match name {
            "safe" | "escape" | "e" if input.is_safe() => input.clone(),
            "safe" => Value::from_safe_string(self.printed()?),
            "escape" | "e" | "forceescape" => Value::from_safe_string(escape(&self.printed()?)?),
            "string" if js::is_nullish(input) => return Err(value::expected("a value", input)),
            "string" => like_input(self.printed()?),
            "lower" => self.text()?.to_lowercase().into(),
            "upper" => self.text()?.to_uppercase().into(),
            "trim" => like_input(value::string(input)?.trim().to_owned()),
            "capitalize" => like_input(capitalized(self.text()?)),
            "title" => {
                like_input(Vec::from_iter(self.text()?.split(' ').map(capitalized)).join(" "))
            }
            "nl2br" if js::is_nullish(input) => "".into(),
            "nl2br" => {
                like_input(pattern!(r"\r?\n").replace_all(value::string(input)?, "<br />\n").into())
            }
            "wordcount" => match pattern!(r"(?-u:\w)+").find_iter(self.text()?).count() {
                0 => Value::None,
                count => count.into(),
            },
            "center" => {
                let spare =
                    (self.number_or(0, 80.0)? - js::units(vm, self.text()?)?.len() as f64).max(0.0);
                let (before, after) =
                    (self.spaces(spare / 2.0 - spare % 2.0)?, self.spaces(spare / 2.0)?);
                like_input([&before, self.text()?, &after].concat())
            }
            "indent" if self.text()?.is_empty() => "".into(),
            "indent" => {
                let (text, indent) = (self.text()?, self.spaces(self.number_or(0, 4.0)?)?);
                fits(text.split('\n').count().saturating_mul(indent.len()))?;
                let first = if js::truth(&self.get(1)) { &*indent } else { "" };
                like_input(first.to_owned() + &text.replace('\n', &format!("\n{indent}")))
            }
            "truncate" => self.truncate()?,
            "replace" => self.replace()?,
            "striptags" => like_input(self.strip_tags()?),
            "urlencode" => self.encode()?.into(),
            "float" => {
                let text = js::text(vm, input)?;
                let digits = pattern!(
                    r"^[-+]?(?:Infinity|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
                )
                .find(text.trim());
                digits
                    .and_then(|it| it.as_str().parse().ok())
                    .map_or_else(|| self.get(0), Value::Float)
            }
            "int" => {
                let (text, base) =
                    (js::text(vm, input)?, js::number(vm, &self.find(1, "base"))? as u32);
                let (text, base) = (text.trim(), if (2..=36).contains(&base) { base } else { 10 });
                let end = text
                    .char_indices()
                    .find(|(at, it)| !it.is_digit(base) && (*at > 0 || !"+-".contains(*it)));
                let number =
                    i128::from_str_radix(&text[..end.map_or(text.len(), |(at, _)| at)], base);
                number.map_or_else(|_| self.find(0, "default"), Value::Int)
            }
            _ => return Ok(None),
        }))
    }

    fn truncate(&self) -> Outcome {
        let (units, length) =
            (js::units(self.vm, self.text()?)?, self.number_or(0, 255.0)? as usize);
        if units.len() <= length {
            return Ok(text_like(self.input, self.text()?));
        }
        let space = units[..=length].iter().rposition(|it| *it == u16::from(b' '));
        let kept = &units[..space.filter(|_| !js::truth(&self.get(1))).unwrap_or(length)];
        let end = if js::is_nullish(&self.get(2)) {
            "...".to_owned()
        } else {
            js::text(self.vm, &self.get(2))?
        };
        Ok(text_like(self.input, String::from_utf16_lossy(kept) + &end))
    }

    fn replace(&self) -> Outcome {
        let is_text_or_number =
            |it: &Value| matches!(py(it), Py::Str(_) | Py::Int(_) | Py::Float(_));
        if !is_text_or_number(self.input)
            || !is_text_or_number(&self.get(0))
            || self.get(0).is_safe()
        {
            return Ok(self.input.clone());
        }
        let (text, old, new) =
            (self.printed()?, js::text(self.vm, &self.get(0))?, js::text(self.vm, &self.get(1))?);
        let found = text.matches(&old).count();
        let times = match js::number(self.vm, &self.get(2))? {
            most if most >= 0.0 && !old.is_empty() => found.min(most.ceil() as usize),
            _ => found,
        };
        reserve(self.vm, times.saturating_mul(new.len()))?;
        Ok(text_like(self.input, text.replacen(&old, &new, times)))
    }

    fn strip_tags(&self) -> Outcome<String> {
        let bare = pattern!(r"(?is)</?[a-z][a-z0-9]*(?-u:\b)[^>]*>|<!--.*?-->")
            .replace_all(self.text()?, "");
        if !js::truth(&self.get(0)) {
            return Ok(Vec::from_iter(bare.split_whitespace()).join(" "));
        }
        let lines = pattern!(r"(?mR)^ +| +$").replace_all(bare.trim(), "");
        let words = pattern!(" +").replace_all(&lines, " ").replace("\r\n", "\n");
        Ok(pattern!(r"\n{3,}").replace_all(&words, "\n\n").into())
    }

    fn encode(&self) -> Outcome<String> {
        let encode = |it: &Value| {
            js::text(self.vm, it).map(|it| utf8_percent_encode(&it, ENCODED).to_string())
        };
        let pairs = match self.input {
            Value::Str(_) => return encode(self.input),
            Value::Sequence(_) => {
                let part = |pair: &Value, key| -> Outcome {
                    Ok(js::member(self.vm, pair, key)?.unwrap_or_else(|| js::undefined(self.vm)))
                };
                let parts =
                    |pair: &Value| -> Outcome<_> { Ok((part(pair, "0")?, part(pair, "1")?)) };
                value::items(self.vm, self.input)?.iter().map(parts).collect::<Outcome<_>>()?
            }
            other => js::entries(self.vm, other)?,
        };
        let pairs =
            pairs.iter().map(|(key, value)| Ok(format!("{}={}", encode(key)?, encode(value)?)));
        Ok(pairs.collect::<Outcome<Vec<_>>>()?.join("&"))
    }
}

fn capitalized(text: &str) -> String {
    let lower = text.to_lowercase();
    let mut letters = lower.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
