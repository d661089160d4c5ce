//! The filters of lists and dicts.

use indexmap::IndexSet;

use crate::python::arguments::{Arguments, flag, given};
use crate::python::compare::{equal, holds, sorted};
use crate::python::value::{
    self, Py, Shape, count, expected, items, list, pair, py, sequence, truth, undefined,
};
use crate::python::{Outcome, State, Value, access, fail, operators, print, reserve, spend};

pub(super) const NAMES: &str = "batch count dictsort first groupby items join last length list map max \
    min reject rejectattr reverse select selectattr slice sort sum unique";

pub(super) fn filter(vm: &State, name: &str, input: &Value, arguments: Arguments) -> Outcome {
    let empty = || undefined(vm, format!("`{name}` finds no item"));
    Ok(match name {
        "length" | "count" => {
            reserve(vm, input.as_str().map_or(0, str::len))?;
            arguments.finish().and_then(|()| value::length(input))?.into()
        }
        "list" => list(arguments.finish().and_then(|()| items(vm, input))?),
        "first" | "last" => {
            arguments.finish()?;
            match (name, py(input)) {
                ("first", Py::Sequence(Shape::Generator, it)) => {
                    let mut items = it.items();
                    spend(vm, items.len() / 16)?;
                    (!items.is_empty()).then(|| items.remove(0))
                }
                (_, Py::Sequence(Shape::Generator, _)) => return Err(expected("a list", input)),
                ("first", Py::Sequence(_, it)) => it.items().first().cloned(),
                (_, Py::Sequence(_, it)) => it.items().last().cloned(),
                ("first", _) => items(vm, input)?.into_iter().next(),
                (_, Py::Str(_)) => access::own_item(vm, input, &(-1).into())?,
                _ => items(vm, input)?.pop(),
            }
            .unwrap_or_else(empty)
        }
        "reverse" => {
            arguments.finish()?;
            let reversed = || items(vm, input).map(|it| it.into_iter().rev().collect());
            match py(input) {
                Py::Str(_) => {
                    access::slice(vm, input, [&value::none(), &value::none(), &(-1).into()])?
                }
                Py::Sequence(Shape::Generator, _) => list(reversed()?),
                _ => generator(reversed()?),
            }
        }
        "items" => match arguments.finish().map(|()| py(input))? {
            Py::Undefined(_) => generator(Vec::new()),
            _ => generator(entries(vm, input)?.into_iter().map(pair).collect()),
        },
        "join" => {
            let [separator, attribute] = arguments.optional(["d", "attribute"])?;
            let parts = Key::new(attribute).of_all(vm, input)?;
            print::join(vm, &parts, &separator.unwrap_or("".into()), vm.is_escaping)?
        }
        "sum" => {
            let [attribute, start] = arguments.optional(["attribute", "start"])?;
            if start.as_ref().is_some_and(|it| it.as_str().is_some()) {
                return fail("`sum` does not add text; `join` does");
            }
            let terms = Key::new(attribute).of_all(vm, input)?;
            terms.iter().try_fold(start.unwrap_or(0.into()), |sum, it| {
                operators::binary(vm, &sum, "+", it)
            })?
        }
        "min" | "max" => {
            let [minds_case, attribute] = arguments.optional(["case_sensitive", "attribute"])?;
            let mut best: Option<(Value, Value)> = None;
            for next in Key::new(attribute).cased(minds_case)?.pairs(vm, input)? {
                let operator = if name == "min" { "<" } else { ">" };
                if best.as_ref().map_or(Ok(true), |(key, _)| holds(vm, &next.0, operator, key))? {
                    best = Some(next);
                }
            }
            best.map_or_else(empty, |(_, it)| it)
        }
        "unique" => {
            let [minds_case, attribute] = arguments.optional(["case_sensitive", "attribute"])?;
            let (mut seen, mut kept) = (IndexSet::new(), Vec::new());
            for (key, item) in Key::new(attribute).cased(minds_case)?.pairs(vm, input)? {
                value::hashable(vm, &key, 0)?;
                kept.extend(seen.insert(key).then_some(item));
            }
            generator(kept)
        }
        "sort" => sort(vm, input, arguments)?,
        "dictsort" => dictsort(vm, input, arguments)?,
        "groupby" => groupby(vm, input, arguments)?,
        "batch" => batch(vm, input, arguments)?,
        "slice" => columns(vm, input, arguments)?,
        // These take any false value for an empty list.
        _ if !truth(input)? => generator(Vec::new()),
        "map" => generator(map(vm, input, arguments)?),
        _ => generator(select(vm, name, input, arguments)?),
    })
}

fn generator(items: Vec<Value>) -> Value {
    sequence(Shape::Generator, items)
}

fn entries(vm: &State, input: &Value) -> Outcome<Vec<(Value, Value)>> {
    match value::defined(input)? {
        Py::Dict(dict) => dict.pairs(vm),
        _ => Err(expected("a dict", input)),
    }
}

/// What an argument `attribute` takes from each item.
#[derive(Default)]
struct Key {
    path: Vec<Value>,
    default: Option<Value>,
    ignores_case: bool,
}

impl Key {
    fn new(attribute: Option<Value>) -> Key {
        let step = |it: &str| it.parse::<u64>().map_or_else(|_| it.into(), Value::from);
        let path = given(attribute).map(|it| match it.as_str() {
            Some(path) => path.splitn(100, '.').map(step).collect(),
            None => vec![it],
        });
        Key { path: path.unwrap_or_default(), ..Key::default() }
    }

    fn cased(self, minds_case: Option<Value>) -> Outcome<Key> {
        Ok(Key { ignores_case: !flag(minds_case, false)?, ..self })
    }

    fn of(&self, vm: &State, item: &Value) -> Outcome {
        spend(vm, 1 + self.path.len())?;
        let key = self.path.iter().try_fold(item.clone(), |it, step| {
            let it = access::item(vm, &it, step)?;
            Outcome::Ok(self.default.clone().filter(|_| value::is_undefined(&it)).unwrap_or(it))
        })?;
        match key.as_str() {
            Some(text) if self.ignores_case => {
                reserve(vm, text.len()).map(|()| text.to_lowercase().into())
            }
            _ => Ok(key),
        }
    }

    fn of_all(&self, vm: &State, input: &Value) -> Outcome<Vec<Value>> {
        items(vm, input)?.iter().map(|it| self.of(vm, it)).collect()
    }

    fn pairs(&self, vm: &State, input: &Value) -> Outcome<Vec<(Value, Value)>> {
        items(vm, input)?.into_iter().map(|it| Ok((self.of(vm, &it)?, it))).collect()
    }
}

fn in_order(vm: &State, keyed: Vec<(Value, Value)>, reverse: Option<Value>) -> Outcome {
    Ok(list(sorted(vm, keyed, flag(reverse, false)?)?.into_iter().map(|(_, it)| it).collect()))
}

fn sort(vm: &State, input: &Value, arguments: Arguments) -> Outcome {
    let [reverse, minds_case, attribute] =
        arguments.optional(["reverse", "case_sensitive", "attribute"])?;
    let attributes = match attribute.as_ref().and_then(Value::as_str) {
        Some(names) => names.splitn(100, ',').map(|it| Some(it.into())).collect(),
        None => vec![attribute],
    };
    let keys: Vec<Key> = attributes
        .into_iter()
        .map(|it| Key::new(it).cased(minds_case.clone()))
        .collect::<Outcome<_>>()?;
    let keyed = items(vm, input)?.into_iter().map(|item| {
        Ok((list(keys.iter().map(|key| key.of(vm, &item)).collect::<Outcome<_>>()?), item))
    });
    in_order(vm, keyed.collect::<Outcome<_>>()?, reverse)
}

fn dictsort(vm: &State, input: &Value, arguments: Arguments) -> Outcome {
    let [minds_case, by, reverse] = arguments.optional(["case_sensitive", "by", "reverse"])?;
    let index = match by.as_ref().map_or(Some("key"), Value::as_str) {
        Some("key") => 0,
        Some("value") => 1,
        _ => return fail("`dictsort` sorts by `key` or by `value`"),
    };
    let pairs = list(entries(vm, input)?.into_iter().map(pair).collect());
    in_order(vm, Key::new(Some(index.into())).cased(minds_case)?.pairs(vm, &pairs)?, reverse)
}

fn groupby(vm: &State, input: &Value, arguments: Arguments) -> Outcome {
    let ([attribute], [default, minds_case]) =
        arguments.bind(["attribute"], ["default", "case_sensitive"])?;
    let key = Key { default: given(default), ..Key::new(Some(attribute)) }.cased(minds_case)?;
    let mut groups: Vec<(Value, Vec<Value>)> = Vec::new();
    for (key, item) in sorted(vm, key.pairs(vm, input)?, false)? {
        match groups.last_mut() {
            Some((last, items)) if equal(vm, last, &key)? => items.push(item),
            _ => groups.push((key, vec![item])),
        }
    }
    let spelled = Key { ignores_case: false, ..key };
    let groups = groups.into_iter().map(|(_, items)| {
        Ok(sequence(Shape::Group, vec![spelled.of(vm, &items[0])?, list(items)]))
    });
    groups.collect::<Outcome<_>>().map(list)
}

fn batch(vm: &State, input: &Value, arguments: Arguments) -> Outcome {
    let ([size], [fill]) = arguments.bind(["linecount"], ["fill_with"])?;
    let (size, items, fill) = (count(&size)?, items(vm, input)?, given(fill));
    let mut rows = Vec::from_iter((size == 0 && !items.is_empty()).then(|| list(Vec::new())));
    for row in items.chunks(if size == 0 { usize::MAX } else { size }) {
        let mut row = row.to_vec();
        if let Some(fill) = &fill {
            spend(vm, size)?;
            row.resize(size.max(row.len()), fill.clone());
        }
        rows.push(list(row));
    }
    Ok(generator(rows))
}

fn columns(vm: &State, input: &Value, arguments: Arguments) -> Outcome {
    let ([columns], [fill]) = arguments.bind(["slices"], ["fill_with"])?;
    if value::int(&columns)? == 0 {
        return fail("`slice` needs at least one slice");
    }
    let (columns, fill, mut items) = (count(&columns)?, given(fill), items(vm, input)?.into_iter());
    spend(vm, columns.saturating_mul(4))?;
    let length = items.len();
    let column = |at| {
        let is_long = at < length % columns;
        let own = items.by_ref().take(length / columns + usize::from(is_long));
        list(own.chain(fill.clone().filter(|_| !is_long)).collect())
    };
    Ok(generator((0..columns).map(column).collect()))
}

fn map(vm: &State, input: &Value, mut arguments: Arguments) -> Outcome<Vec<Value>> {
    if arguments.positional.is_empty() {
        let ([attribute], [default]) = arguments.bind(["attribute"], ["default"])?;
        return Key { default: given(default), ..Key::new(Some(attribute)) }.of_all(vm, input);
    }
    let name = arguments.take_first("a filter")?;
    let apply = |it| {
        spend(vm, arguments.values().count())?;
        super::filter(vm, value::string(&name)?, it, arguments.clone())
    };
    items(vm, input)?.iter().map(apply).collect()
}

fn select(vm: &State, name: &str, input: &Value, mut arguments: Arguments) -> Outcome<Vec<Value>> {
    let key =
        Key::new(name.ends_with("attr").then(|| arguments.take_first("an attribute")).transpose()?);
    let test = arguments.take_first("a test").ok();
    let mut kept = Vec::new();
    for (key, item) in key.pairs(vm, input)? {
        spend(vm, arguments.values().count())?;
        let verdict = match &test {
            Some(test) => super::test(vm, value::string(test)?, &key, arguments.clone())?,
            None => key,
        };
        kept.extend((truth(&verdict)? == name.starts_with("select")).then_some(item));
    }
    Ok(kept)
}
