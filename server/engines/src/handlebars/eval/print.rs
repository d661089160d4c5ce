//! How JavaScript turns values into text.

use std::borrow::Cow;
use std::fmt::{self, Write};

use base::limits::{Budget, Limit, MAX_OUTPUT_BYTES};
use template::output::stand_in;

use super::value::{Text, Value};
use super::{BYTES_PER_STEP, ITEMS_PER_STEP};

/// JavaScript's `String(value)`, on a host whose time zone is UTC.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Undefined => f.write_str("undefined"),
            Value::Null => f.write_str("null"),
            Value::Boolean(boolean) => boolean.fmt(f),
            Value::Number(number) => f.write_str(ryu_js::Buffer::new().format(*number)),
            Value::String(text) => f.write_str(text),
            Value::Date(time) => {
                time.strftime("%a %b %d %Y %H:%M:%S GMT+0000 (Coordinated Universal Time)").fmt(f)
            }
            Value::Array(items, ty) => items.iter().enumerate().try_for_each(|(index, item)| {
                f.write_str(if index == 0 { "" } else { "," })?;
                if item.is_null() { Ok(()) } else { Value::from_json(item, *ty).fmt(f) }
            }),
            Value::Object(..) | Value::Extended(_) => f.write_str("[object Object]"),
            Value::StandIn(what) => f.write_str(&stand_in(what)),
        }
    }
}

impl Value<'_> {
    pub(super) fn text(&self) -> Cow<'_, str> {
        match self {
            Value::String(text) => Cow::Borrowed(text),
            _ => Cow::Owned(self.to_string()),
        }
    }

    /// The text of a value that names a property or a partial.
    pub(super) fn to_key(&self, budget: &mut Budget) -> Result<Cow<'_, str>, Limit> {
        let key = self.text();
        budget.spend(key.len() / ITEMS_PER_STEP)?;
        Ok(key)
    }

    /// Stops at the first difference, so that a loop can compare each item with its whole array.
    pub(super) fn prints_as(&self, text: &str, budget: &mut Budget) -> Result<bool, Limit> {
        let mut comparison = Comparison { rest: text, bytes_read: 0 };
        let is_prefix = write!(comparison, "{self}").is_ok();
        budget.spend(comparison.bytes_read / BYTES_PER_STEP)?;
        Ok(is_prefix && comparison.rest.is_empty())
    }

    /// `JSON.stringify(value, null, indent)`.
    pub(super) fn to_json(&self, indent: &str, budget: &mut Budget) -> Result<Self, Limit> {
        if let Value::Undefined = self {
            return Ok(Value::Undefined);
        }
        let mut writer = JsonWriter { json: String::new(), indent, budget };
        writer.value(self, 0)?;
        Ok(writer.json.into())
    }
}

struct Comparison<'t> {
    rest: &'t str,
    bytes_read: usize,
}

impl Write for Comparison<'_> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.bytes_read += piece.len().min(self.rest.len());
        self.rest = self.rest.strip_prefix(piece).ok_or(fmt::Error)?;
        Ok(())
    }
}

struct JsonWriter<'b> {
    json: String,
    indent: &'b str,
    budget: &'b mut Budget,
}

impl JsonWriter<'_> {
    fn value(&mut self, value: &Value<'_>, depth: usize) -> Result<(), Limit> {
        match value {
            Value::Number(number) if !number.is_finite() => self.write("null"),
            Value::String(_) | Value::StandIn(_) => self.string(&value.text()),
            Value::Date(time) => self.string(&format!("{time:.3}")),
            Value::Array(items, ty) => {
                let items = items.iter().map(|item| (None, Value::from_json(item, *ty)));
                self.members("[", items, "]", depth)
            }
            Value::Object(..) | Value::Extended(_) => {
                let entries = value.entries(self.budget)?.into_iter();
                let defined = entries.filter(|(_, value)| !matches!(value, Value::Undefined));
                self.members("{", defined.map(|(key, value)| (Some(key), value)), "}", depth)
            }
            _ => self.write(&value.text()),
        }
    }

    fn members<'a>(
        &mut self,
        open: &str,
        members: impl Iterator<Item = (Option<Text<'a>>, Value<'a>)>,
        close: &str,
        depth: usize,
    ) -> Result<(), Limit> {
        self.write(open)?;
        let mut separator = "";
        for (key, value) in members {
            self.budget.spend(2)?;
            self.write(separator)?;
            self.new_line(depth + 1)?;
            if let Some(key) = key {
                self.string(&key)?;
                self.write(if self.indent.is_empty() { ":" } else { ": " })?;
            }
            self.value(&value, depth + 1)?;
            separator = ",";
        }
        if !separator.is_empty() {
            self.new_line(depth)?;
        }
        self.write(close)
    }

    fn new_line(&mut self, depth: usize) -> Result<(), Limit> {
        if self.indent.is_empty() {
            return Ok(());
        }
        self.write("\n")?;
        self.write(&self.indent.repeat(depth))
    }

    fn string(&mut self, text: &str) -> Result<(), Limit> {
        self.write(&serde_json::Value::from(text).to_string())
    }

    fn write(&mut self, text: &str) -> Result<(), Limit> {
        if self.json.len() + text.len() > MAX_OUTPUT_BYTES {
            return Err(Limit::Output);
        }
        self.json.push_str(text);
        self.budget.spend(text.len() / BYTES_PER_STEP)
    }
}

pub(super) fn escape_html(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#x27;"),
            '`' => escaped.push_str("&#x60;"),
            '=' => escaped.push_str("&#x3D;"),
            _ => escaped.push(character),
        }
    }
    escaped
}
