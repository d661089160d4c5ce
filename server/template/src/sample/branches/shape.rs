//! What may stand at a place in the data, so that each sample is one that the program could pass.

use base::secrets::looks_secret;
use base::types::{Initial, Kind, LibraryClass, Record, Type};
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::change::{Change, Place, Wording, value_at};
use super::variations::{Offer, Variations, has_type, plain, worded};
use crate::operand::{Operand, Step};
use crate::sample::generate::{self, is_blank};

pub struct Shape<'a> {
    pub context: &'a Type,
    /// The context comes from samples or calls, which need not show that a value can be left out.
    pub is_inferred: bool,
    /// What each render call passes, with its literals.
    pub passed: Vec<&'a Type>,
    /// Data in which all that the template reads is there.
    pub made_up: &'a Value,
}

/// One place, with what it holds and what it may hold.
pub(super) struct Slot<'s> {
    place: &'s Place,
    ty: Type,
    is_optional: bool,
    /// Nothing says that it can be left out, but nothing rules that out.
    may_be_optional: bool,
    /// What the program or its schema has for it.
    known: Vec<Value>,
    current: Option<&'s Value>,
    made_up: Option<&'s Value>,
}

impl Shape<'_> {
    /// `None` if the context has no such place.
    pub(super) fn slot<'s>(&'s self, place: &'s Place, data: &'s Value) -> Option<Slot<'s>> {
        let (last, way) = place.split_last()?;
        let owner = type_at(self.context, way)?;
        let (record, ty) = (owner.as_record(), type_at(&owner, std::slice::from_ref(last))?);
        let mut slot = Slot {
            place,
            is_optional: false,
            may_be_optional: false,
            known: Vec::new(),
            current: value_at(data, place),
            made_up: value_at(self.made_up, place),
            ty,
        };
        let Step::Key(key) = last else { return Some(slot) };
        let field = record.and_then(|it| it.fields.get(key));
        slot.ty.nullable |= field.is_some_and(|it| it.is_pointer);
        // An instance that lacks a field shows its default.
        if place.iter().any(|it| matches!(it, Step::Key(key) if looks_secret(key))) {
            if record.is_some_and(|it| !it.classes.is_empty()) {
                return Some(slot);
            }
        } else {
            let owners =
                self.passed.iter().filter_map(|it| type_at(it, way)).chain([owner.clone()]);
            slot.known = owners.flat_map(|it| known_values(it.as_record(), key)).collect();
        }
        slot.is_optional = field.is_some_and(|it| it.optional);
        slot.may_be_optional = field.is_none()
            || slot.ty.is_unknown()
            || self.is_inferred && record.is_some_and(|it| !it.is_struct);
        Some(slot)
    }
}

fn type_at(root: &Type, place: &[Step]) -> Option<Type> {
    place.iter().try_fold(root.clone(), |owner, step| match step {
        _ if owner.is_unknown() => Some(Type::UNKNOWN),
        Step::Key(key) => owner.as_record()?.type_of(key).cloned(),
        Step::Position(index) if let Some(parts) = owner.tuple_parts() => {
            Some(parts.get(*index)?.get().clone())
        }
        _ if owner.is_scalar() => None,
        _ => Some(Operand::from(owner).item().ty),
    })
}

/// The literals of a field, and its default in each class that the record may be.
fn known_values(record: Option<&Record>, key: &str) -> Vec<Value> {
    let Some(record) = record else { return Vec::new() };
    let attributes = record.classes.iter().flat_map(|it| it.fields()).filter(|it| it.name == key);
    let defaults = attributes.filter_map(|it| match &it.initial {
        Initial::Literal(value) => Some(value.clone()),
        _ => None,
    });
    let literals =
        record.fields.get(key).into_iter().flat_map(|it| it.example.iter().chain(&it.choices));
    literals.cloned().chain(defaults).collect()
}

impl Slot<'_> {
    /// The changes that keep the value the sort of thing that it is, the most natural first.
    pub(super) fn changes(&self, literals: &IndexSet<Value>) -> Vec<Change> {
        let mut offers = Vec::from_iter(self.known.iter().filter(|it| self.fits(it)).map(plain));
        let filled = self.made_up.filter(|it| !is_blank(it) && !it.is_boolean());
        let shown = self.current.filter(|it| !is_blank(it));
        let (text, is_loose) = (&self.own_text(), self.may_be_optional);
        if shown.is_none() {
            offers.extend(filled.map(|it| worded(it.clone(), "with")));
        }
        for ty in self.ty.alternatives() {
            let model = shown.or(filled).filter(|it| has_type(it, ty)).cloned();
            let is_new = model.is_none();
            let model = model.unwrap_or_else(|| match ty.kind {
                Kind::String | Kind::Unknown => text.as_str().into(),
                _ => generate::sample(ty),
            });
            if is_new && (!ty.is_scalar() || matches!(ty.kind, Kind::String)) {
                offers.push(worded(model.clone(), if shown.is_some() { "other" } else { "with" }));
            }
            offers.extend(Variations { ty, literals, text, is_loose }.of(&model));
        }
        // A program that can leave a value out does that sooner than pass an empty text.
        let empty = offers.iter().position(|(it, _)| it.as_ref().is_some_and(|it| *it == ""));
        let declared = [(self.ty.nullable, Some(Value::Null)), (self.is_optional, None)];
        let declared = declared.into_iter().filter(|it| it.0).map(|it| (it.1, Wording::Plain));
        let at = empty.unwrap_or(offers.len());
        offers.splice(at..at, declared);
        if self.may_be_optional || self.ty.is_unknown() {
            offers.extend(self.may_be_optional.then_some((None, Wording::Plain)));
            offers.push(plain(&Value::Null));
        }
        self.as_changes(offers)
    }

    /// For a value of unknown type, one of each other sort.
    pub(super) fn changes_of_sort(&self, literals: &IndexSet<Value>) -> Vec<Change> {
        if !self.ty.is_unknown() || LibraryClass::of(&self.ty).is_some() {
            return Vec::new();
        }
        let text = &self.own_text();
        let variations = Variations { ty: &Type::UNKNOWN, literals, text, is_loose: true };
        let mut offers = Vec::from_iter(literals.iter().map(plain));
        for model in [json!(true), json!(1), json!([text]), json!({"key1": text})] {
            offers.extend(variations.of(&model));
        }
        offers.extend(
            [json!(1.5), json!(text), json!(""), json!([1, 2]), json!({"key1": text})]
                .iter()
                .map(plain),
        );
        self.as_changes(offers)
    }

    fn own_text(&self) -> String {
        let mut keys = self
            .place
            .iter()
            .filter_map(|it| if let Step::Key(key) = it { Some(&**key) } else { None });
        generate::text_for(keys.next_back().unwrap_or("value"))
    }

    fn fits(&self, value: &Value) -> bool {
        value.is_null() && self.ty.nullable || has_type(value, &self.ty)
    }

    fn as_changes(&self, offers: Vec<Offer>) -> Vec<Change> {
        // Under a list, the other items may hold something else than the first.
        let is_single = !self.place.contains(&Step::Item);
        let mut seen: IndexSet<_> = is_single.then(|| self.current.cloned()).into_iter().collect();
        let new = offers.into_iter().filter(|(value, _)| seen.insert(value.clone()));
        new.map(|(value, wording)| Change { place: self.place.clone(), value, wording }).collect()
    }
}
