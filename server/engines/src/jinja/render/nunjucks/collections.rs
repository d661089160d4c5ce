//! The filters that read arrays and objects.

use std::cmp::Ordering;

use indexmap::IndexMap;

use super::{Call, test};
use crate::javascript::{self as js, operators};
use crate::python::arguments::Arguments;
use crate::python::value::{self, Py, list, py};
use crate::python::{Outcome, Value, spend};

impl Call<'_> {
    /// The items of an array or a text. Any other value has none, but for a null one.
    fn items(&self) -> Outcome<Vec<Value>> {
        match js::items(self.vm, self.input)? {
            None if js::is_nullish(self.input) => Err(value::expected("an array", self.input)),
            items => Ok(items.unwrap_or_default()),
        }
    }

    /// The items of an array, or the field `name` of each if that is given.
    fn fields(&self, name: &Value) -> Outcome<Vec<Value>> {
        let Value::Sequence(_) = self.input else {
            return Err(value::expected("an array", self.input));
        };
        let field = |item: Value| match js::is_nullish(&item) {
            _ if !js::truth(name) => Ok(item),
            true => Err(value::expected("an object", &item)),
            false => self.follow(item, [&*js::text(self.vm, name)?]),
        };
        self.items()?.into_iter().map(field).collect()
    }

    fn follow<'k>(&self, item: Value, path: impl IntoIterator<Item = &'k str>) -> Outcome {
        let step = |owner: Value, key| {
            Ok(js::member(self.vm, &owner, key)?.unwrap_or_else(|| js::undefined(self.vm)))
        };
        path.into_iter().try_fold(item, step)
    }

    fn at_path(&self, item: &Value, path: &Value) -> Outcome {
        if js::truth(path) {
            self.follow(item.clone(), js::text(self.vm, path)?.split('.'))
        } else {
            Ok(item.clone())
        }
    }

    pub(super) fn on_collection(&self, name: &str) -> Outcome<Option<Value>> {
        let (vm, input, first) = (self.vm, self.input, self.get(0));
        let or_undefined = |item: Option<Value>| item.unwrap_or_else(|| js::undefined(vm));
        Ok(Some(match name {
            "length" => match py(input) {
                Py::None | Py::Undefined(_) | Py::Bool(false) => Value::Int(0),
                Py::Dict(object) => object.entries().len().into(),
                _ => or_undefined(js::member(vm, input, "length")?),
            },
            "first" => or_undefined(self.items()?.into_iter().next()),
            "last" => or_undefined(self.items()?.pop()),
            "join" => {
                let separator =
                    if js::truth(&first) { js::text(vm, &first)? } else { String::new() };
                js::join(vm, &self.fields(&self.get(1))?, &separator, 0)?.into()
            }
            "sum" => {
                let sum = self
                    .fields(&first)?
                    .iter()
                    .try_fold(Value::Int(0), |sum, it| operators::binary(vm, &sum, "+", it))?;
                let start =
                    if value::is_undefined(&self.get(1)) { Value::Int(0) } else { self.get(1) };
                operators::binary(vm, &start, "+", &sum)?
            }
            "list" => match py(input) {
                Py::Dict(_) => {
                    let entry = |(key, value)| {
                        value::dict(vm, vec![("key".into(), key), ("value".into(), value)], false)
                    };
                    list(js::entries(vm, input)?.into_iter().map(entry).collect::<Outcome<_>>()?)
                }
                _ => list(
                    js::items(vm, input)?
                        .ok_or_else(|| value::expected("something to loop over", input))?,
                ),
            },
            "reverse" => {
                let items = Vec::from_iter(js::items(vm, input)?.into_iter().flatten().rev());
                if let Value::Str(_) = input {
                    js::join(vm, &items, "", 0)?.into()
                } else {
                    list(items)
                }
            }
            "selectattr" | "rejectattr" => {
                let pairs = self.items()?.into_iter().zip(self.fields(&first)?);
                list(
                    pairs
                        .filter(|(_, it)| js::truth(it) == (name == "selectattr"))
                        .map(|(item, _)| item)
                        .collect(),
                )
            }
            "select" | "reject" => {
                let (mut kept, arguments) =
                    (Vec::new(), Arguments { positional: vec![self.get(1)], named: Vec::new() });
                for item in self.items()? {
                    let passes =
                        test(vm, first.as_str().unwrap_or("truthy"), &item, arguments.clone())?;
                    kept.extend((passes.is_true() == (name == "select")).then_some(item));
                }
                list(kept)
            }
            "sort" => {
                let (items, path) =
                    (js::items(vm, input)?.unwrap_or_default(), self.find(2, "attribute"));
                let keyed = items
                    .into_iter()
                    .map(|it| Ok((self.at_path(&it, &path)?, it)))
                    .collect::<Outcome<_>>()?;
                self.sorted(
                    keyed,
                    js::truth(&self.find(1, "case_sensitive")),
                    js::truth(&self.find(0, "reverse")),
                )?
            }
            "dictsort" if !matches!(input, Value::Dict(_)) => {
                return Err(value::expected("an object", input));
            }
            "dictsort" => {
                let is_by_value = self.get(1).as_str() == Some("value");
                let keyed = |(key, value): (Value, Value)| {
                    (if is_by_value { &value } else { &key }.clone(), list(vec![key, value]))
                };
                self.sorted(
                    js::entries(vm, input)?.into_iter().map(keyed).collect(),
                    js::truth(&first),
                    false,
                )?
            }
            "groupby" => {
                let mut groups: IndexMap<String, Vec<Value>> = IndexMap::new();
                for item in self.items()? {
                    groups
                        .entry(js::text(vm, &self.at_path(&item, &first)?)?)
                        .or_default()
                        .push(item);
                }
                value::dict(
                    vm,
                    groups.into_iter().map(|(key, items)| (key.into(), list(items))).collect(),
                    false,
                )?
            }
            "batch" | "slice" => self.cut(name == "batch")?,
            _ => return Ok(None),
        }))
    }

    fn sorted(
        &self,
        mut keyed: Vec<(Value, Value)>,
        minds_case: bool,
        is_reversed: bool,
    ) -> Outcome {
        for (key, _) in keyed.iter_mut().filter(|_| !minds_case) {
            *key = key.as_str().map_or_else(|| key.clone(), |it| it.to_lowercase().into());
        }
        // JavaScript's order is not total, which the standard library's sort may answer with a panic.
        let mut sorted: Vec<(Value, Value)> = Vec::new();
        let before = if is_reversed { Ordering::Greater } else { Ordering::Less };
        for (key, item) in keyed {
            spend(self.vm, 1 + sorted.len() / 64)?;
            let place = sorted.partition_point(|(other, _)| {
                operators::order(self.vm, &key, other) != Ok(Some(before))
            });
            sorted.insert(place, (key, item));
        }
        Ok(list(sorted.into_iter().map(|(_, item)| item).collect()))
    }

    /// Cuts the items into lists of one size, or into a number of lists.
    fn cut(&self, is_by_size: bool) -> Outcome {
        let (items, count, filler) = (self.items()?, self.number_or(0, 0.0)? as usize, self.get(1));
        spend(self.vm, count)?;
        let (mut parts, mut rest) = (Vec::new(), &items[..]);
        while if is_by_size { !rest.is_empty() } else { parts.len() < count } {
            let (size, full) = match count {
                0 => (rest.len(), 0),
                _ if is_by_size => (count.min(rest.len()), count),
                _ => (
                    items.len() / count + usize::from(parts.len() < items.len() % count),
                    items.len() / count + 1,
                ),
            };
            let mut part = rest[..size].to_vec();
            part.resize(if js::truth(&filler) { full.max(size) } else { size }, filler.clone());
            rest = &rest[size..];
            parts.push(list(part));
        }
        Ok(list(parts))
    }
}
