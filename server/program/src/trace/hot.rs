//! Knows where each file mentions a lead or a live variable, since only such code runs at once.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::leads::address;
use super::tracer::Tracer;
use crate::code::{Code, Name, Place};

pub(super) struct HotPlaces {
    /// Those that have been added since the file was first asked about.
    names: FxHashSet<Name>,
    /// In order.
    offsets: Vec<usize>,
}

impl<'a> Tracer<'_, 'a> {
    /// Whether this code mentions a lead or a variable that is [live](Tracer::is_live).
    pub(super) fn is_hot(&mut self, place: Place<'a>) -> bool {
        let HotPlaces { offsets, .. } = self.hot_places_of(place.code);
        offsets
            .get(offsets.partition_point(|it| *it < place.span.start))
            .is_some_and(|it| *it < place.span.end)
    }

    pub(super) fn make_hot(&mut self, code: &'a Code, name: &str) {
        if self.hot_places_of(code).names.insert(name.into()) {
            self.make_hot_at(code, code.index.mentions.of(name));
        }
    }

    pub(super) fn make_hot_at(&mut self, code: &'a Code, places: &[usize]) {
        if !places.is_empty() {
            let HotPlaces { offsets, .. } = self.hot_places_of(code);
            offsets.extend(places);
            offsets.sort();
        }
    }

    pub(super) fn make_latest_leads_hot(&mut self) {
        let leads = Rc::clone(&self.leads);
        for code in Vec::from_iter(self.modules.values().map(|it| it.code)) {
            let names = leads.latest.iter().flat_map(|(names, _)| names);
            names.for_each(|name| self.make_hot(code, name));
        }
    }

    fn hot_places_of(&mut self, code: &'a Code) -> &mut HotPlaces {
        self.hot_places.entry(address(code)).or_insert_with(|| {
            let mut offsets = Vec::from_iter(
                self.leads.names.iter().flat_map(|it| code.index.mentions.of(it)).copied(),
            );
            offsets.sort_unstable();
            HotPlaces { names: FxHashSet::default(), offsets }
        })
    }
}
