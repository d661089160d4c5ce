//! The changes to a sample that are worth a render, for one piece of code.

use base::limits::MAX_CLUES;
use base::source::Location;
use serde_json::{Value, json};

use super::change::{Change, Place, Wording, in_single_items, places_in, value_at};
use super::clues::Clues;
use super::trial::Trials;
use crate::operand::Step;

/// In each list, the most promising are first.
#[derive(Default)]
pub(super) struct Candidates {
    pub(super) natural: Vec<Change>,
    far_fetched: Vec<Change>,
}

impl Candidates {
    /// The changes to `data` that the `code` points to. `texts` are tried as if it had them as literals.
    pub(super) fn of(
        trials: &Trials<'_>,
        code: &Location,
        texts: &[String],
        data: &Value,
    ) -> Candidates {
        let (subject, shape) = (trials.subject, &trials.subject.shape);
        let known = places_in(&[data, shape.made_up]);
        let mut clues = Clues::of(code, subject.references, &trials.trail, &known);
        clues.literals.extend(texts.iter().take(MAX_CLUES / 4).map(|it| it.as_str().into()));
        let is_quoted = |text: &str| clues.literals.contains(&Value::from(text));
        let gives_quoted =
            |it: &Change| it.value.as_ref().and_then(Value::as_str).is_some_and(is_quoted);

        let single_items = clues.places.iter().flat_map(|it| in_single_items(it, data));
        let places = Vec::from_iter(clues.places.iter().cloned().chain(single_items));
        let Candidates { mut natural, mut far_fetched } = Candidates::default();
        for (place, slot) in places.iter().filter_map(|it| Some((it, shape.slot(it, data)?))) {
            natural.extend(slot.changes(&clues.literals));
            let mut of_other_sort = slot.changes_of_sort(&clues.literals);
            // A member of an enum is an object where a template reads its `value`, and yet equals a text.
            if *place == places[0]
                && value_at(data, place).is_some_and(|it| it.get("value").is_some())
            {
                natural.extend(of_other_sort.extract_if(.., |it| gives_quoted(it)));
            }
            let others = [slot.changes(&clues.counterparts(place, data)), of_other_sort].concat();
            far_fetched.extend(others.into_iter().filter(|it| !natural.contains(it)));
        }
        // A filter such as `selectattr("name", "eq", "bash")` quotes both a field and what it must hold.
        let follows_its_key = |it: &Change| {
            let (Some(Step::Key(key)), Some(value)) = (it.place.last(), &it.value) else {
                return false;
            };
            let [key, value] =
                [&Value::from(&**key), value].map(|it| clues.literals.get_index_of(it));
            key.zip(value).is_some_and(|(key, value)| value == key + 2)
        };
        natural.sort_by_key(|it| !(it.place.contains(&Step::Item) && follows_its_key(it)));
        // A context that is a list has no name by which the code could point to it.
        let no_items =
            || Change { place: Place::new(), value: Some(json!([])), wording: Wording::Plain };
        far_fetched.extend(data.is_array().then(no_items));
        Candidates { natural, far_fetched }
    }

    pub(super) fn all(self) -> Vec<Change> {
        [self.natural, self.far_fetched].concat()
    }
}
