//! Guesses the undeclared parts of a context from how templates use them.
//!
//! The guess serves completion and previews. It never decides a finding.

mod places;

use std::sync::Arc;

use base::limits::{MAX_GENERATED_ITEMS, MAX_GUESSED_DEPTH};
use base::types::{DATETIME_KEY, Field, Kind, LibraryClass, Record, SET_KEY, Type};
use ecow::EcoString;
use indexmap::IndexSet;
use serde_json::{Value, json};

use self::places::{Place, Places};
use super::generate::{map_keys, time};
use crate::checker::{Demand, Need, Sort};
use crate::operand::Step;

/// `declared`, with each unknown part replaced by the shape that `needs` give it.
pub fn fill_in(declared: &Type, needs: Vec<Need>) -> Type {
    let places = Places::new(needs);
    let root = places.root();
    Filler { places, outer: Vec::new(), most_examples: 0 }.fill(declared, root)
}

struct Filler {
    places: Places,
    /// The places around the one that is being filled. Meeting one again is recursion.
    outer: Vec<Place>,
    /// The innermost list needs this many items to show each example.
    most_examples: usize,
}

impl Filler {
    fn fill(&mut self, declared: &Type, place: Place) -> Type {
        if place.is_unused() || self.outer.len() > MAX_GUESSED_DEPTH {
            return declared.clone();
        }
        let sort = match declared.kind {
            Kind::Unknown if LibraryClass::of(declared).is_some() => return declared.clone(),
            Kind::Unknown => self.places.sort(&place),
            Kind::Integer | Kind::Number | Kind::String | Kind::List(_) | Kind::Record(_) => {
                Sort::of(declared)
            }
            _ => return declared.clone(),
        };
        let ends_recursion = self.outer.contains(&place)
            || self.places.demands(&place).any(|(demand, _)| matches!(demand, Demand::Empty));
        if ends_recursion && !sort.is_some_and(Sort::is_number) {
            return match (&declared.kind, sort) {
                (Kind::Unknown, Some(Sort::Mapping)) => Type::one_of([json!({})]),
                (Kind::Unknown, Some(Sort::Text)) => Type::one_of([""]),
                (Kind::Unknown, _) => Type::one_of([json!([])]),
                _ => declared.clone(),
            };
        }
        self.outer.push(place.clone());
        let filled = match sort {
            Some(Sort::List) => self.list(declared, &place),
            Some(Sort::Mapping) => self.record(declared, &place).into(),
            Some(Sort::Time) => Type::one_of([1, 2].map(|day| json!({DATETIME_KEY: time(day)}))),
            Some(Sort::Set) => Type::record([Field::new(SET_KEY, self.list(declared, &place))]),
            _ => self.scalar(declared, &place, sort),
        };
        self.outer.pop();
        Type { name: declared.name.clone(), nullable: declared.nullable, ..filled }
    }

    fn scalar(&mut self, declared: &Type, place: &Place, sort: Option<Sort>) -> Type {
        let examples = |are_firm| self.places.examples(place, sort.unwrap_or(Sort::Text), are_firm);
        // A field takes a single example itself, so that the second item of a list differs.
        let examples = Some(examples(true))
            .filter(|firm| !firm.is_empty())
            .or_else(|| Some(examples(false)).filter(|it| it.len() > 1));
        match (examples, sort) {
            (Some(examples), _) => {
                self.most_examples = self.most_examples.max(examples.len());
                Type::one_of(examples)
            }
            (None, Some(Sort::Boolean)) => Type::BOOLEAN,
            (None, Some(Sort::Integer)) => Type::INTEGER,
            (None, Some(Sort::Fraction)) => Type::NUMBER,
            _ => declared.clone(),
        }
    }

    fn list(&mut self, declared: &Type, place: &Place) -> Type {
        let declared_item = &declared.list_item().cloned().unwrap_or_default();
        let outer_examples = std::mem::take(&mut self.most_examples);
        let items = self.places.inside(place, &[Step::Item]);
        let item = self.fill(declared_item, items);
        let examples = std::mem::replace(&mut self.most_examples, outer_examples);

        let unpacked = self.places.demands(place).find_map(|(demand, _)| match demand {
            Demand::Length(length) => Some(*length),
            _ => None,
        });
        let steps = self.places.steps(place);
        let indexed = steps.iter().filter_map(|step| match step {
            Step::Position(index) => Some(index.saturating_add(1)),
            _ => None,
        });
        let sliced = self.places.demands(place).filter_map(|(demand, _)| match demand {
            Demand::AtLeast(length) => Some(*length),
            _ => None,
        });
        let least = indexed.chain(sliced).chain((examples > 2).then_some(examples)).max();
        let parts = declared.tuple_parts();
        let Some(length) = parts.map(<[_]>::len).or(unpacked).or(least.map(|it| it.max(2))) else {
            return Type::list(item);
        };
        Type::tuple(Vec::from_iter((0..length.min(MAX_GENERATED_ITEMS)).map(|index| {
            if parts.is_none() && !steps.contains(&Step::Position(index)) {
                return item.clone();
            }
            let place = self.places.inside(place, &[Step::Position(index), Step::Item]);
            self.fill(parts.map_or(declared_item, |parts| parts[index].get()), place)
        })))
    }

    fn record(&mut self, declared: &Type, place: &Place) -> Record {
        let open = Record::new([], Some(Type::UNKNOWN.into()));
        let record = declared.as_record().unwrap_or(&open);
        let steps = self.places.steps(place);
        let mut keys: IndexSet<EcoString> = (steps.iter())
            .filter_map(|step| if let Step::Key(key) = step { Some(key.clone()) } else { None })
            .collect();
        if !keys.is_empty() {
            keys.extend(self.places.demands(place).filter_map(|(demand, _)| match demand {
                Demand::Method(name) => Some(name.clone()),
                _ => None,
            }));
        }
        for step in steps.iter().filter(|_| record.has_integer_keys()) {
            if let Step::Position(number) = step {
                keys.extend(map_keys(record).map(EcoString::from));
                keys.insert(number.to_string().into());
            }
        }
        let mut filled = record.clone();
        if steps.contains(&Step::Item) {
            let has_fields = !keys.is_empty() || !record.fields.is_empty();
            if has_fields && self.places.asks_for(place, Sort::Mapping) {
                keys.extend(map_keys(record).map(EcoString::from));
            }
            keys.extend(record.fields.keys().cloned());
            let values = self.places.inside(place, &[Step::Item]);
            filled.rest = record.rest.as_ref().map(|rest| self.fill(rest.get(), values).into());
        }
        for key in keys {
            let Some(ty) = record.type_of(&key) else { continue };
            let place = self.places.inside(place, &[Step::Key(key.clone()), Step::Item]);
            let field = record.fields.get(&key).map(|field| Field::clone(field));
            let field = self.field(field.unwrap_or_else(|| Field::new(&key, ty.clone())), place);
            filled.fields.insert(key, Arc::new(field));
        }
        filled
    }

    fn field(&mut self, declared: Field, place: Place) -> Field {
        let ty = self.fill(declared.ty.get(), place.clone());
        let example = match (&declared.ty.get().kind, &ty.kind) {
            (Kind::Enum(_), _) => declared.example,
            (_, Kind::Enum(_)) => None,
            _ => declared.example.or_else(|| self.example(&ty, &place)),
        };
        Field { ty: ty.into(), example, ..declared }
    }

    fn example(&self, ty: &Type, place: &Place) -> Option<Value> {
        let sort = if ty.is_unknown() { Sort::Text } else { Sort::of(ty)? };
        let examples = self.places.examples(place, sort, false);
        examples.into_iter().next().filter(|_| !matches!(ty.kind, Kind::Time))
    }
}
