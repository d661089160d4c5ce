//! What instances inherit from Pydantic's `BaseModel` and from `NamedTuple`.

use base::types::{Class, ClassKind, Role};

use super::arguments::{Arguments, flag, given};
use super::instance::Instance;
use super::value::{
    self, Callable, Dict, Py, Shape, Value, dict, expected, first_stand_in, py, sequence, stand_in,
};
use super::{Outcome, State, compare, data, descend, operators, print, sets};

/// These change nothing for the classes whose dumps we can make.
const IDLE_OPTIONS: [&str; 5] =
    ["context", "fallback", "round_trip", "serialize_as_any", "warnings"];

/// Whether instances of `class` get the attribute `name` from the library.
pub(super) fn is_inherited(class: &Class, name: &str) -> bool {
    let (methods, values) = class.kind.inherited();
    (methods.contains(&name) || values.contains(&name))
        && !class.defines(name)
        && class.fields().all(|it| it.name != name)
}

/// The attribute `name`, which `is_inherited`. `this` is the value that holds `instance`.
pub(super) fn attribute(instance: &Instance, this: &Value, name: &str) -> Value {
    let class = &instance.class;
    let described = |role| {
        let declared = class.attributes.iter().filter(|it| it.role == role);
        Dict::of(declared.map(|it| (&*it.name, stand_in(format!("{name}.{}", it.name))))).into()
    };
    match name {
        "_fields" => sequence(Shape::Tuple, class.fields().map(|it| (*it.name).into()).collect()),
        "model_fields" => described(Role::Field),
        "model_computed_fields" => described(Role::Computed),
        "model_fields_set" => {
            let fields = class.fields().map(|it| &it.name).filter(|it| instance.given.contains(it));
            sets::of(Shape::Set, fields.chain(&instance.extras).map(|it| (**it).into()).collect())
        }
        "model_extra" if instance.extras.is_empty() => Value::None,
        "model_extra" => {
            let extras = instance.extras.iter();
            Dict::of(extras.filter_map(|it| Some((&**it, instance.attributes.field(it)?)))).into()
        }
        "model_config" | "model_json_schema" | "schema" | "schema_json" => stand_in(name),
        _ => Callable::Method(this.clone(), name.to_owned()).into(),
    }
}

/// The instance in `owner`, if it gets the attribute `name` from the library.
pub(crate) fn heir_of<'a>(owner: &'a Value, name: &str) -> Option<&'a Instance> {
    owner.as_instance().filter(|it| is_inherited(&it.class, name))
}

pub(crate) fn method(
    vm: &State,
    owner: &Value,
    instance: &Instance,
    name: &str,
    arguments: Arguments,
) -> Outcome {
    match name {
        _ if let Some(it) = first_stand_in(arguments.values()) => Ok(it),
        "_asdict" | "_replace" => instance.tuple_method(vm, name, arguments),
        "model_copy" | "copy" => copy(vm, instance, arguments),
        _ => dump(vm, owner, name, arguments),
    }
}

fn copy(vm: &State, instance: &Instance, mut arguments: Arguments) -> Outcome {
    arguments.take_named("deep");
    let update = given(arguments.take_named("update"));
    arguments.finish()?;
    match update.as_ref().map(|it| (it, py(it))) {
        None => instance.with(vm, Vec::new()),
        Some((_, Py::Dict(changes))) => instance.with(vm, changes.pairs(vm)?),
        Some((other, _)) => Err(expected("a dict", other)),
    }
}

fn dump(vm: &State, owner: &Value, name: &str, mut arguments: Arguments) -> Outcome {
    let makes_text = name.ends_with("json");
    let mut take = |option: &str, is_offered: bool| {
        given(is_offered.then(|| arguments.take_named(option)).flatten())
    };
    // `dict` and `json` are the names from version 1, and take fewer options.
    let is_current = name.starts_with("model_");
    let mode = take("mode", name == "model_dump");
    let indent = take("indent", makes_text);
    let is_ascii = flag(take("ensure_ascii", makes_text), false)?;
    let selection = Selection { include: take("include", true), exclude: take("exclude", true) };
    let dumper = Dumper {
        vm,
        is_json: makes_text || mode.is_some_and(|it| it.as_str() == Some("json")),
        by_alias: flag(take("by_alias", true), false)?,
        drops_unset: flag(take("exclude_unset", true), false)?,
        drops_defaults: flag(take("exclude_defaults", true), false)?,
        drops_none: flag(take("exclude_none", true), false)?,
        drops_computed: flag(take("exclude_computed_fields", is_current), false)?,
    };
    IDLE_OPTIONS.iter().for_each(|it| drop(take(it, is_current)));
    arguments.finish()?;
    let dumped = dumper.value(owner, &selection, 0)?;
    if !makes_text || first_stand_in([&dumped]).is_some() {
        return Ok(dumped);
    }
    let indent = indent.map(|it| operators::repeated(vm, " ", value::count(&it)?)).transpose()?;
    print::model_json(vm, &dumped, indent.as_deref(), is_ascii).map(Value::from)
}

struct Dumper<'a> {
    vm: &'a State,
    /// The result holds only what JSON can.
    is_json: bool,
    by_alias: bool,
    drops_unset: bool,
    drops_defaults: bool,
    drops_none: bool,
    drops_computed: bool,
}

impl Dumper<'_> {
    fn value(&self, value: &Value, selection: &Selection, depth: usize) -> Outcome {
        let (vm, depth) = (self.vm, descend(self.vm, depth)?);
        if let Some(instance) = value.as_instance() {
            match (&instance.member, instance.class.kind) {
                _ if let Some(text) = &instance.json_text => {
                    return Ok(if self.is_json { text.as_str().into() } else { value.clone() });
                }
                (Some(member), _) if self.is_json => return Ok(member.value.clone()),
                (None, ClassKind::Model | ClassKind::Dataclass) => {
                    return self.instance(instance, selection, depth);
                }
                (None, ClassKind::NamedTuple) => {}
                _ => return Ok(value.clone()),
            }
        }
        match py(value) {
            Py::Time(time) if self.is_json => Ok(time.as_json().into()),
            Py::Dict(entries) => {
                let whole = Selection { include: None, exclude: None };
                let entries = self.selected(entries.pairs(vm)?, selection, depth)?.into_iter();
                let entries = entries.map(|(key, it)| Ok((self.value(&key, &whole, depth)?, it)));
                dict(vm, entries.collect::<Outcome<_>>()?, false)
            }
            Py::Sequence(shape, _) => {
                let numbered = value::items(vm, value)?.into_iter().enumerate();
                let numbered = numbered.map(|(at, item)| (at.into(), item)).collect();
                let items =
                    self.selected(numbered, selection, depth)?.into_iter().map(|(_, it)| it);
                Ok(sequence(if self.is_json { Shape::List } else { shape }, items.collect()))
            }
            _ => Ok(value.clone()),
        }
    }

    fn instance(&self, instance: &Instance, selection: &Selection, depth: usize) -> Outcome {
        let class = &instance.class;
        if class.defines(Class::SERIALIZER) || (self.by_alias && class.defines(Class::ALIASES)) {
            return Ok(stand_in(format!("{}.model_dump()", class.name)));
        }
        if class.defines(Class::ROOT_MODEL)
            && let Some(root) = instance.attributes.field(Class::ROOT_FIELD)
        {
            return self.value(&root, selection, depth);
        }
        let declared =
            |name: &Value| class.attributes.iter().find(|it| name.as_str() == Some(&it.name));
        let mut fields = instance.fields(|it| match it.role {
            Role::Computed => !self.drops_computed,
            _ => it.is_dumped && (!self.drops_unset || instance.given.contains(&it.name)),
        });
        fields.retain(|(_, value)| !(self.drops_none && value.is_none()));
        let mut kept = Vec::new();
        for (name, value) in fields {
            let field = declared(&name).filter(|it| self.drops_defaults && it.role == Role::Field);
            match field.and_then(data::initial) {
                Some(default) if compare::equal(self.vm, &default, &value)? => {}
                _ => kept.push((name, value)),
            }
        }
        let renamed = self.selected(kept, selection, depth)?.into_iter().map(|(name, value)| {
            let alias =
                declared(&name).and_then(|it| it.alias.as_deref()).filter(|_| self.by_alias);
            (alias.map_or(name, Value::from), value)
        });
        dict(self.vm, renamed.collect(), false)
    }

    /// Dumps the values of the entries that `selection` keeps.
    fn selected(
        &self,
        entries: Vec<(Value, Value)>,
        selection: &Selection,
        depth: usize,
    ) -> Outcome<Vec<(Value, Value)>> {
        let mut dumped = Vec::new();
        for (key, value) in entries {
            if let Some(inner) = selection.under(self.vm, &key)? {
                dumped.push((key, self.value(&value, &inner, depth)?));
            }
        }
        Ok(dumped)
    }
}

/// The arguments `include` and `exclude`. Each is a collection of keys, or a dict that has `true`
/// or a further selection under each key.
struct Selection {
    include: Option<Value>,
    exclude: Option<Value>,
}

impl Selection {
    /// What is selected of the value under `key`, or nothing if that is left out.
    fn under(&self, vm: &State, key: &Value) -> Outcome<Option<Selection>> {
        let entry = |keys: &Value| match py(keys) {
            Py::Dict(keys) => keys.get(vm, key).map(|it| it.or_else(|| keys.field("__all__"))),
            _ => compare::holds(vm, key, "in", keys).map(|it| it.then_some(Value::Bool(true))),
        };
        let entry = |keys: &Option<Value>| -> Outcome<Option<Value>> {
            let entry = keys.as_ref().map_or(Ok(None), entry)?;
            Ok(entry.filter(|it| !matches!(it, Value::Bool(false))))
        };
        let is_whole = |it: &Value| matches!(it, Value::Bool(true));
        let (include, exclude) = (entry(&self.include)?, entry(&self.exclude)?);
        let is_kept =
            include.is_some() == self.include.is_some() && !exclude.as_ref().is_some_and(is_whole);
        Ok(is_kept.then(|| Selection { include: include.filter(|it| !is_whole(it)), exclude }))
    }
}
