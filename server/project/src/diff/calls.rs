//! What the program itself settles about a prompt: its engine's set-up, and the values that it passes.
//!
//! Both sides get the same data, but for this. A constant that a call passes is part of the prompt.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::limits::{MAX_COMPARED_CALLS, MAX_CONSTANT_DEPTH};
use base::source::Location;
use base::types::{Constant, Type};
use ecow::EcoString;
use program::trace::{Alternatives, RenderCall, Setup};
use serde_json::Value;

use super::Sides;
use crate::binding::Binding;

type Keys = Vec<EcoString>;

/// How one call differs between the sides.
#[derive(Default)]
pub(super) struct CallChange {
    pub(super) values: Vec<ChangedValue>,
}

pub(super) struct ChangedValue {
    keys: Keys,
    given: Sides<Given>,
    /// The files in which the change is written.
    pub(super) files: Vec<PathBuf>,
}

#[derive(Clone, PartialEq)]
enum Given {
    Nothing,
    /// Only the running program knows it, so the sample stands in.
    Something,
    Constant(Value),
}

/// What one call passes, or what front matter gives by default.
struct Passed {
    file: PathBuf,
    /// Each name, and each constant below one, with the strings that spell it.
    values: BTreeMap<Keys, (Given, Vec<Location>)>,
    alternatives: Arc<Alternatives>,
    is_closed: bool,
}

/// Whether the calls set up the engine in the same way, and pass the same.
pub(super) fn are_alike(bindings: Sides<&Binding>) -> bool {
    have_one_setup(bindings) && changes(bindings).iter().all(|it| it.values.is_empty())
}

pub(super) fn have_one_setup(bindings: Sides<&Binding>) -> bool {
    let setups = bindings.map(|it| it.calls.as_ref().map(|calls| &*calls.setup));
    match setups.transpose() {
        Some(Sides { before, after }) => *after == Setup { at: after.at.clone(), ..before.clone() },
        None => !setups.differ(),
    }
}

/// The ways to render the prompt. There is at least one, which may change nothing.
pub(super) fn changes(bindings: Sides<&Binding>) -> Vec<CallChange> {
    let mut calls = bindings.map(passed_to);
    let has_several = calls.as_ref().both().iter().any(|it| it.len() > 1);
    let pairs = calls.take_best(|before, after| {
        let is_kept = |(keys, (given, _)): &(&Keys, &(Given, _))| before.given(keys) == *given;
        let kept = after.values.iter().filter(is_kept).count();
        let is_same = kept == before.values.len() && kept == after.values.len();
        Some((is_same, before.file == after.file, kept))
    });
    let changes = pairs.iter().map(|it| CallChange::of(it.as_ref()));
    let changes = changes.filter(|it| !it.values.is_empty()).take(MAX_COMPARED_CALLS);
    let mut changes = Vec::from_iter(changes);
    if changes.is_empty() || has_several {
        changes.push(CallChange::default());
    }
    changes
}

/// On each side, the names that a call passes on the other side only.
pub(super) fn withheld(bindings: Sides<&Binding>) -> Sides<Vec<EcoString>> {
    let mut names = Sides::<Vec<EcoString>>::default();
    for ChangedValue { keys, given, .. } in changes(bindings).into_iter().flat_map(|it| it.values) {
        match given.both() {
            [Given::Nothing, _] => names.before.extend(keys),
            [_, Given::Nothing] => names.after.extend(keys),
            _ => {}
        }
    }
    names
}

fn passed_to(binding: &Binding) -> Vec<Passed> {
    let of_calls = binding.calls.iter().flat_map(|calls| {
        let can_be_closed = calls.give_context && calls.added.is_unknown();
        calls.own().filter(|it| it.is_certain).map(move |it| Passed::by(it, can_be_closed))
    });
    let defaults = binding.defaults.iter().filter_map(|it| it.as_object()).map(|defaults| {
        let given = |value: &Value| (Given::Constant(value.clone()), Vec::new());
        let values = defaults.iter().map(|(key, value)| (vec![key.into()], given(value))).collect();
        Passed {
            file: binding.template.file.to_path_buf(),
            values,
            alternatives: Arc::default(),
            is_closed: false,
        }
    });
    of_calls.chain(defaults).collect()
}

impl Passed {
    fn by(call: &Arc<RenderCall>, can_be_closed: bool) -> Passed {
        let is_closed = can_be_closed && call.context.is_closed();
        let file = call.site().path().to_owned();
        let mut passed = Passed {
            file,
            values: BTreeMap::new(),
            alternatives: Arc::clone(&call.alternatives),
            is_closed,
        };
        passed.add_fields(&call.context, &[]);
        passed
    }

    fn add_fields(&mut self, owner: &Type, above: &[EcoString]) {
        let fields = owner.as_record().into_iter().flat_map(|it| it.fields.values());
        for field in fields.filter(|_| above.len() < MAX_CONSTANT_DEPTH) {
            let keys = [above, std::slice::from_ref(&field.name)].concat();
            self.add_fields(field.ty.get(), &keys);
            let constant = field.constant.as_deref();
            let value = constant.map(|it| &it.value).or(field.example.as_ref());
            let given = value.cloned().map_or(Given::Something, Given::Constant);
            if above.is_empty() || given != Given::Something {
                self.values.insert(
                    keys,
                    (given, constant.map(|it| it.strings.clone()).unwrap_or_default()),
                );
            }
        }
    }

    fn given(&self, keys: &Keys) -> Given {
        match self.values.get(keys) {
            Some((given, _)) => given.clone(),
            None if self.is_closed && keys.len() == 1 => Given::Nothing,
            None => Given::Something,
        }
    }

    fn strings(&self, keys: &Keys) -> &[Location] {
        self.values.get(keys).map_or(&[], |(_, strings)| strings)
    }
}

impl CallChange {
    fn of(call: Sides<&Passed>) -> CallChange {
        let dropped = call.before.values.keys().filter(|it| !call.after.values.contains_key(*it));
        let change = |keys: &Keys| {
            let given = call.map(|it| it.given(keys));
            // What tracing cannot see may well be what the other side shows.
            let is_sure = match given.as_ref().both() {
                [Given::Something, other] | [other, Given::Something] => *other == Given::Nothing,
                [before, after] => before != after,
            };
            let files = || edited(call.map(|it| it.strings(keys)), &call.after.file);
            is_sure.then(|| ChangedValue { keys: keys.clone(), given, files: files() })
        };
        let changed = call.after.values.keys().chain(dropped).filter_map(change);
        let replaced =
            call.after.alternatives.keys().filter_map(|it| ChangedValue::among(call, it));
        CallChange { values: changed.chain(replaced).collect() }
    }

    /// The data of each side. A value that `sample` has set apart from the `first` one stays.
    pub(super) fn apply(&self, data: &mut Sides<Value>, sample: &Value, first: &Value) {
        for ChangedValue { keys, given, .. } in &self.values {
            let [own, usual] =
                [sample, first].map(|all| keys.iter().try_fold(all, |it, key| it.get(&**key)));
            let is_given =
                own.is_some_and(|it| given.as_ref().both().contains(&&Given::Constant(it.clone())));
            for (data, given) in
                [(&mut data.before, &given.before), (&mut data.after, &given.after)]
            {
                match given {
                    Given::Constant(it) if own == usual || is_given => set(data, keys, Some(it)),
                    Given::Nothing => set(data, keys, None),
                    Given::Constant(_) | Given::Something => {}
                }
            }
        }
    }
}

impl ChangedValue {
    /// The alternative of a value that has given way to another, as an edited default has.
    fn among(call: Sides<&Passed>, name: &EcoString) -> Option<ChangedValue> {
        let all = call.map(|it| it.alternatives.get(name)).transpose()?;
        let lone = all.facing().map(|(own, other)| {
            own.iter().find(|it| other.iter().all(|other| other.value != it.value))
        });
        let lone: Sides<&Arc<Constant>> = lone.transpose()?;
        Some(ChangedValue {
            keys: vec![name.clone()],
            given: lone.map(|it| Given::Constant(it.value.clone())),
            files: edited(lone.map(|it| &*it.strings), &call.after.file),
        })
    }

    /// The data of the after side, had this value not changed.
    pub(super) fn undone(&self, data: Sides<&Value>) -> Value {
        let mut undone = data.after.clone();
        let before = self.keys.iter().try_fold(data.before, |it, key| it.get(&**key));
        set(&mut undone, &self.keys, before);
        undone
    }
}

/// The files of the strings that a constant has on one side only, and that of the call.
fn edited(strings: Sides<&[Location]>, call: &Path) -> Vec<PathBuf> {
    let own = strings.facing().map(|(own, other)| {
        let lone = own.iter().filter(|it| other.iter().all(|other| other.text() != it.text()));
        Vec::from_iter(lone.map(|it| it.path().to_owned()))
    });
    // Where the same file has the old string and the new, the call has had no part in it.
    let is_rewritten = own.before.iter().any(|it| own.after.contains(it));
    let mut files = own.both().concat();
    files.extend((!is_rewritten).then(|| call.to_owned()));
    files
}

fn set(data: &mut Value, keys: &[EcoString], value: Option<&Value>) {
    let Some((last, above)) = keys.split_last() else { return };
    let owner = above.iter().try_fold(data, |it, key| it.get_mut(&**key));
    let Some(owner) = owner.and_then(Value::as_object_mut) else { return };
    match value {
        Some(value) => owner.insert(last.to_string(), value.clone()),
        None => owner.shift_remove(&**last),
    };
}
