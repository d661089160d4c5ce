//! The value of `loop`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::arguments::Arguments;
use super::value::{Sequence, Shape, Value, items, list};
use super::{Outcome, State, compare, fail};

pub(super) const METHODS: &str = "changed cycle";

pub(crate) struct Loop {
    /// The items that have passed the filter. With no filter this is the very list that the loop
    /// runs over, so the loop sees what its body appends.
    admitted: Rc<Sequence>,
    /// The items that the filter has yet to see, with the next one last.
    waiting: Sequence,
    index: Cell<usize>,
    last_changed: RefCell<Option<Value>>,
    /// Where the evaluator keeps the code of a loop that has a filter or is recursive.
    pub closure: Option<usize>,
    /// The number of recursive calls that have led here.
    pub depth: usize,
}

impl Loop {
    pub(crate) fn new(
        vm: &State,
        source: &Value,
        has_filter: bool,
        closure: Option<usize>,
        depth: usize,
    ) -> Outcome<Loop> {
        let mut waiting = Vec::new();
        let admitted = match source {
            _ if has_filter => {
                waiting.extend(items(vm, source)?.into_iter().rev());
                Rc::new(Sequence::new(Shape::List, Vec::new()))
            }
            Value::Sequence(it) if it.shape == Shape::List => Rc::clone(it),
            _ => Rc::new(Sequence::new(Shape::List, items(vm, source)?)),
        };
        let (waiting, last_changed) = (Sequence::new(Shape::List, waiting), RefCell::default());
        Ok(Loop { admitted, waiting, index: Cell::new(0), last_changed, closure, depth })
    }

    /// Makes the item at `index` the current one, if there is such an item.
    pub(crate) fn move_to(&self, index: usize) -> Option<Value> {
        self.item(index).inspect(|_| self.index.set(index))
    }

    pub(crate) fn has_waiting(&self) -> bool {
        !self.waiting.items().is_empty()
    }

    /// The next item for the filter, unless `count` items have passed it.
    pub(crate) fn next_waiting(&self, count: usize) -> Option<Value> {
        if self.length() < count { self.waiting.items().pop() } else { None }
    }

    pub(crate) fn admit(&self, item: Value) {
        self.admitted.items().push(item);
    }

    /// How many items must have passed the filter before the field `name` is known.
    pub(crate) fn items_needed_for(&self, name: &str) -> usize {
        match name {
            "length" | "revindex" | "revindex0" => usize::MAX,
            "last" | "nextitem" => self.number() + 1,
            _ => 0,
        }
    }

    pub(crate) fn length(&self) -> usize {
        self.admitted.items().len()
    }

    /// The place of the current item, from 1.
    pub(super) fn number(&self) -> usize {
        self.index.get() + 1
    }

    fn item(&self, index: usize) -> Option<Value> {
        self.admitted.items().get(index).cloned()
    }

    pub(super) fn field(&self, name: &str) -> Option<Value> {
        let (index, length) = (self.index.get(), self.length());
        Some(match name {
            "index" => self.number().into(),
            "index0" => index.into(),
            "revindex" => length.saturating_sub(index).into(),
            "revindex0" => length.saturating_sub(index + 1).into(),
            "first" => (index == 0).into(),
            "last" => (index + 1 >= length).into(),
            "length" => length.into(),
            "depth" => (self.depth + 1).into(),
            "depth0" => self.depth.into(),
            "previtem" => self.item(index.checked_sub(1)?)?,
            "nextitem" => self.item(index + 1)?,
            _ => return None,
        })
    }

    pub(crate) fn method(&self, vm: &State, name: &str, mut arguments: Arguments) -> Outcome {
        let mut values = std::mem::take(&mut arguments.positional);
        arguments.finish()?;
        if name == "changed" {
            let values = list(values);
            let before = self.last_changed.replace(Some(values.clone()));
            let is_same = before.map_or(Ok(false), |it| compare::equal(vm, &it, &values))?;
            return Ok((!is_same).into());
        }
        match self.index.get().checked_rem(values.len()) {
            Some(at) => Ok(values.swap_remove(at)),
            None => fail("`loop.cycle` needs values"),
        }
    }
}
