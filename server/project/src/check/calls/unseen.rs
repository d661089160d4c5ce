//! The names that code which the trace has not followed may supply.

use std::sync::Arc;

use base::finding::Finding;
use base::rule::Rule;
use ecow::EcoString;
use program::trace::{Addition, Carrier, RenderCall, additions_of, may_gain_field};
use template::checker::{Absent, Facts};

use super::Review;
use crate::claims::traced::{project_at, traced_at};

impl Review<'_> {
    /// Drops the findings about helpers and partials that some code registers, if the trace cannot say where.
    pub(super) fn excuse_registrations(&self, facts: &mut Facts) {
        let is_excused = |finding: &mut Finding| {
            let name = EcoString::from(finding.location.text().trim_matches(['"', '\'']));
            matches!(finding.rule, Rule::UnknownHelper | Rule::UnknownPartial)
                && self.calls.own().take(1).any(|call| !self.additions(&name, call).is_empty())
        };
        for excused in facts.findings.extract_if(.., is_excused) {
            facts.has_unread_partials |= excused.rule == Rule::UnknownPartial;
        }
    }

    /// Whether the `call` may pass the name after all.
    pub(super) fn may_be_there(&self, absent: &Absent, call: &RenderCall) -> bool {
        let (name, owner) = (&absent.name, &absent.owner);
        if owner.ty.as_record().is_none() {
            return false;
        }
        let carrier = match &owner.ty.name {
            _ if owner.is_root() => &call.carrier,
            Some(_) => &Carrier::Arguments,
            None => &Carrier::Map,
        };
        let dumped = if let Carrier::Object(class) = carrier { Some(class) } else { None };
        let may_reach = |it: &Addition| {
            *carrier != Carrier::Arguments || it.is_for_all_renders && owner.is_root()
        };
        owner.ty.name.iter().chain(dumped).any(|class| self.may_gain_field(class, name))
            // The search reads many files, which a mere hint is not worth.
            || !absent.is_guarded && self.additions(name, call).iter().any(may_reach)
    }

    /// Where an annotation names a class, the value may be of a subclass, or be given the field later.
    fn may_gain_field(&self, class: &Arc<str>, field: &EcoString) -> bool {
        let key = (self.root.clone(), Arc::clone(class), field.clone());
        *self.snapshot.remember_with_cutoff(&key, |snapshot, (root, class, field)| {
            may_gain_field(snapshot, &project_at(snapshot, root), class, field)
        })
    }

    /// The code that adds `name` to something, of which the trace does not know what it is.
    fn additions(&self, name: &EcoString, near: &RenderCall) -> Arc<Vec<Addition>> {
        let key = (self.root.clone(), name.clone(), near.site().path().to_owned());
        self.snapshot.remember_with_cutoff(&key, |snapshot, (root, name, near)| {
            let mut additions = additions_of(snapshot, &project_at(snapshot, root), name, near);
            if additions.is_empty() {
                return additions;
            }
            let traced = traced_at(snapshot, root);
            let keys = traced.calls.values().flatten().flat_map(|call| call.keys.iter());
            let passed = Vec::from_iter(keys.filter(|it| it.value.name == *name));
            additions.retain(|Addition { at, .. }| {
                let mut places = passed.iter().map(|it| &it.value.at);
                !traced.whole.registered.contains(name)
                    && !places.any(|it| it.path() == at.path() && at.span.covers(it.span))
            });
            additions
        })
    }
}
