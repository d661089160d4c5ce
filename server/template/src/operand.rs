//! What the checker knows about a value.

use std::fmt;
use std::sync::Arc;

use base::limits::MAX_PATH_STEPS;
use base::types::Type;
use ecow::EcoString;
use serde_json::Value;

/// The default is a value of which nothing is known.
#[derive(Clone, Default)]
pub struct Operand {
    pub ty: Type,
    /// Where it is in the context. A computed value is nowhere.
    pub path: Option<DataPath>,
}

/// The values that a condition shows to be there, for each of its two outcomes.
#[derive(Clone, Default)]
pub struct Guards {
    pub if_true: Vec<Operand>,
    pub if_false: Vec<Operand>,
}

/// The way from the root of the context to a value, however a template spells it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DataPath(Arc<[Step]>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(EcoString),
    /// Any item of a list, or any value of a map.
    Item,
    /// The item at this index. Only the walk that gathers needs tells it from the others.
    Position(usize),
    /// The first step to a value that the template computes. Only the walk that gathers needs has it.
    Computed(usize),
}

/// A place in the context that a template reads.
#[derive(Clone)]
pub struct Use {
    pub path: DataPath,
    /// All that is below it may reach the prompt too, as when it is passed to a helper.
    pub is_whole: bool,
}

type Values<'p, 'v> = Box<dyn Iterator<Item = &'v Value> + 'p>;

impl Guards {
    /// A condition that shows these values when it has that `truth`, and nothing otherwise.
    pub fn only(truth: bool, present: Vec<Operand>) -> Guards {
        Guards::by_outcome(truth, present, Vec::new())
    }

    /// A condition that shows `present` when it has that `truth`, and else `otherwise`.
    pub fn by_outcome(truth: bool, present: Vec<Operand>, otherwise: Vec<Operand>) -> Guards {
        let guards = Guards { if_true: present, if_false: otherwise };
        if truth { guards } else { guards.negated() }
    }

    pub fn when(&self, truth: bool) -> &[Operand] {
        if truth { &self.if_true } else { &self.if_false }
    }

    pub fn negated(self) -> Guards {
        Guards { if_true: self.if_false, if_false: self.if_true }
    }
}

impl Operand {
    pub fn root(ty: Type) -> Operand {
        Operand { ty, path: Some(DataPath::default()) }
    }

    pub fn is_root(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.0.is_empty())
    }

    pub fn is_computed(&self) -> bool {
        self.path.as_ref().is_none_or(|path| matches!(path.0.first(), Some(Step::Computed(_))))
    }

    /// The value that is one step further.
    pub fn step(&self, step: Step, ty: Type) -> Operand {
        let path = self.path.as_ref().filter(|path| path.0.len() < MAX_PATH_STEPS);
        Operand {
            ty,
            path: path.map(|path| DataPath(path.0.iter().cloned().chain([step]).collect())),
        }
    }

    /// Any item of a list or value of an object.
    pub fn item(&self) -> Operand {
        let ty = self.ty.list_item().cloned().or_else(|| {
            let record = self.ty.as_record()?;
            let fields = record.fields.values().map(|field| &field.ty);
            Some(Type::any_of(fields.chain(&record.rest).map(|ty| ty.get().clone())))
        });
        self.step(Step::Item, ty.unwrap_or_default())
    }

    /// The same value, where it may not be what its type says.
    pub fn untyped(&self) -> Operand {
        Operand { ty: Type::UNKNOWN, path: self.path.clone() }
    }
}

impl From<Type> for Operand {
    fn from(ty: Type) -> Operand {
        Operand { ty, path: None }
    }
}

impl DataPath {
    pub(super) fn computed(number: usize) -> DataPath {
        DataPath([Step::Computed(number)].into())
    }

    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| match step {
            Step::Key(key) => Some(&**key),
            _ => None,
        })
    }

    /// The name in the context at which the path starts.
    pub fn first_key(&self) -> Option<&str> {
        match self.steps().first()? {
            Step::Key(name) => Some(name),
            _ => None,
        }
    }

    pub fn parent(&self) -> DataPath {
        DataPath(self.0.split_last().map(|(_, parent)| parent.into()).unwrap_or_default())
    }

    /// The value in `data`. Of a list, the first item that has one.
    pub fn find_in<'v>(&self, data: &'v Value) -> Option<&'v Value> {
        self.all_in(data).next()
    }

    /// The value in `data`. Of a list, that of each item.
    pub fn all_in<'p, 'v: 'p>(&'p self, data: &'v Value) -> Values<'p, 'v> {
        self.0.iter().fold(Box::new(std::iter::once(data)), |values, step| {
            Box::new(values.flat_map(move |value| -> Values<'p, 'v> {
                match (step, value) {
                    (Step::Key(key), _) => Box::new(value.get(&**key).into_iter()),
                    (_, Value::Object(map)) => Box::new(map.values()),
                    _ => Box::new(value.as_array().into_iter().flatten()),
                }
            }))
        })
    }

    /// The type that `root` declares here.
    pub fn type_in(&self, root: &Type) -> Option<Type> {
        self.0.iter().try_fold(root.clone(), |ty, step| match step {
            Step::Key(key) => ty.as_record()?.type_of(key).cloned(),
            _ => Some(Operand::from(ty).item().ty),
        })
    }
}

impl fmt::Display for DataPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) if index == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
                _ => f.write_str("[]")?,
            }
        }
        Ok(())
    }
}
