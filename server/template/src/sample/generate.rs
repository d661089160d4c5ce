//! Makes up readable data of a type, for previews without a sample.

use base::limits::{MAX_GENERATED_BYTES, MAX_GENERATED_DEPTH};
use base::source::Location;
use base::types::{Field, Kind, LibraryClass, Record, SET_KEY, Type};
use serde_json::{Map, Value};

/// The keys that a map gets.
pub(super) const MAP_KEYS: [&str; 2] = ["key1", "key2"];

const BYTES_PER_VALUE: usize = 16;

/// A context in which everything optional is present, so that a preview shows the most text.
pub fn sample(ty: &Type) -> Value {
    let fill = |depth, room| Generator { room, path: Vec::new() }.value(ty, ROOT, depth);
    (2..=MAX_GENERATED_DEPTH)
        .rev()
        .find_map(|depth| fill(depth, MAX_GENERATED_BYTES))
        .or_else(|| fill(1, usize::MAX))
        .filter(|_| !ty.is_unknown())
        .unwrap_or_else(|| Map::new().into())
}

const ROOT: Place<'static> = Place { name: "value", number: None };

/// What a value is called, and which item of a list it belongs to, from 1.
#[derive(Clone, Copy)]
struct Place<'a> {
    name: &'a str,
    number: Option<usize>,
}

struct Generator<'a> {
    room: usize,
    /// The declarations of the fields that lead here. Meeting one again is recursion.
    path: Vec<&'a Location>,
}

impl<'a> Generator<'a> {
    /// Gives nothing once the sample is too large.
    fn value(&mut self, ty: &'a Type, place: Place<'_>, depth: usize) -> Option<Value> {
        self.room = self.room.checked_sub(BYTES_PER_VALUE + place.name.len())?;
        let index = place.number.map_or(0, |number| number - 1);
        Some(match &ty.kind {
            Kind::Null | Kind::Function(_) => Value::Null,
            Kind::Boolean => (index == 0).into(),
            Kind::Integer => (index + 1).into(),
            Kind::Number => (index as f64 + 1.5).into(),
            Kind::Unknown if let Some(class) = LibraryClass::of(ty) => match class {
                LibraryClass::Decimal => format!("{}.50", index + 1).into(),
                LibraryClass::Duration => (90 * (index + 1)).into(),
                LibraryClass::Path => format!("{}.txt", text(place).replace(' ', "/")).into(),
                LibraryClass::Secret => text(place).into(),
                LibraryClass::Uuid => format!("00000000-0000-4000-8000-{:012}", index + 1).into(),
            },
            Kind::String | Kind::Unknown => text(place).into(),
            Kind::Time => time(index + 1).into(),
            Kind::Enum(values) => {
                self.copy(values.iter().cycle().nth(index).unwrap_or(&Value::Null))?
            }
            Kind::Union(members) => {
                // A record has the most to show.
                let record = members.iter().find(|member| member.as_record().is_some());
                self.value(record.or(members.first())?, place, depth)?
            }
            Kind::List(_) if let Some(parts) = ty.tuple_parts().filter(|_| depth > 0) => {
                let numbered = parts.iter().zip(index * parts.len() + 1..);
                numbered
                    .map(|(part, number)| (part.get(), Place { number: Some(number), ..place }))
                    .map(|(part, place)| self.value(part, place, depth - 1))
                    .collect::<Option<_>>()?
            }
            Kind::List(_) if depth == 0 => Value::Array(Vec::new()),
            Kind::List(item) => (1..=2)
                .map(|number| Place { number: Some(number), ..place })
                .map(|place| self.value(item.get(), place, depth - 1))
                .collect::<Option<_>>()?,
            Kind::Record(_) if depth == 0 && ty.nullable => Value::Null,
            Kind::Record(_) if depth == 0 => Map::new().into(),
            Kind::Record(record) => self.record(record, place, depth - 1)?.into(),
        })
    }

    fn record(
        &mut self,
        record: &'a Record,
        place: Place<'_>,
        depth: usize,
    ) -> Option<Map<String, Value>> {
        let mut object = Map::new();
        for field in record.fields.values().filter(|field| !field.is_method()) {
            let is_repeat = field.declared_at.as_ref().is_some_and(|at| self.path.contains(&at));
            let depth = if is_repeat { 0 } else { depth };
            if depth == 0 && field.optional && field.ty.get().as_record().is_some() {
                continue;
            }
            let outer = self.path.len();
            self.path.extend(&field.declared_at);
            let value = match &*field.name {
                SET_KEY => self.value(field.ty.get(), place, depth)?,
                _ => self.field(field, place.number, depth)?,
            };
            object.insert(field.name.to_string(), value);
            self.path.truncate(outer);
        }
        if let Some(rest) = record.rest.as_ref().filter(|_| record.fields.is_empty()) {
            for (key, number) in map_keys(record).into_iter().zip(1..) {
                let place = Place { number: Some(number), ..place };
                object.insert(key.to_owned(), self.value(rest.get(), place, depth)?);
            }
        }
        Some(object)
    }

    fn field(&mut self, field: &'a Field, number: Option<usize>, depth: usize) -> Option<Value> {
        // Only the first item of a list takes the example, so that the second differs from it.
        match field.example.as_ref().filter(|example| number < Some(2) && !is_blank(example)) {
            Some(example) => self.copy(example),
            None => self.value(field.ty.get(), Place { name: &field.name, number }, depth),
        }
    }

    fn copy(&mut self, value: &Value) -> Option<Value> {
        self.room = self.room.checked_sub(BYTES_PER_VALUE + value.to_string().len())?;
        Some(value.clone())
    }
}

pub(super) fn map_keys(map: &Record) -> [&'static str; 2] {
    if map.has_integer_keys() { ["1", "2"] } else { MAP_KEYS }
}

/// Such a value is a common default, and shows nothing in a preview.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The text that a field with this name gets when it has no example.
pub(super) fn text_for(name: &str) -> String {
    text(Place { name, number: None })
}

fn text(place: Place<'_>) -> String {
    let words = words(place.name);
    let number = place.number.unwrap_or(1);
    match words.rsplit_once(' ').map_or(&*words, |(_, last)| last) {
        "email" | "emails" => format!("user{number}@example.com"),
        "url" | "urls" | "uri" | "link" | "links" => format!("https://example.com/{number}"),
        "at" | "timestamp" => time(number),
        "date" => date(number),
        // Hosts that split a prompt into messages take only one word as a role.
        "role" if words == "role" => if number == 1 { "user" } else { "assistant" }.to_owned(),
        _ if place.number.is_some() => format!("sample {words} {number}"),
        _ => format!("sample {words}"),
    }
}

fn date(day: usize) -> String {
    format!("2026-01-{:02}", (day - 1) % 31 + 1)
}

pub(super) fn time(day: usize) -> String {
    format!("{}T09:30:00.000Z", date(day))
}

/// Turns `firstName` and `first_name` into `first name`.
fn words(name: &str) -> String {
    let mut words = String::new();
    let mut follows_lowercase = false;
    for character in name.chars() {
        if follows_lowercase && character.is_uppercase() {
            words.push(' ');
        }
        follows_lowercase = character.is_lowercase();
        match character {
            '_' | '-' => words.push(' '),
            _ => words.extend(character.to_lowercase()),
        }
    }
    words.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use base::types::LazyType;

    use super::*;

    #[test]
    fn a_wide_endless_type_gives_a_small_sample_with_every_field() {
        fn wide() -> Type {
            Type::record((0..30).map(|index| Field::new(&format!("f{index}"), LazyType::new(wide))))
        }
        let value = sample(&wide());
        assert!(value["f29"]["f29"].is_object());
        assert!(value.to_string().len() < MAX_GENERATED_BYTES);
    }
}
