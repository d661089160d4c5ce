//! The names that code which the trace has not followed may supply.

use std::sync::Arc;

use base::finding::Finding;
use base::rule::Rule;
use ecow::EcoString;
use program::trace::{Addition, Exposure, RenderCall, additions_of, may_gain_field};
use template::checker::{Absent, Facts};
use template::operand::Step;

use super::Review;
use crate::claims::traced::{project_at, traced_at};

impl Review<'_> {
    /// Drops the findings about helpers and partials that some code registers, if the trace cannot say where.
    pub(super) fn excuse_registrations(&self, facts: &mut Facts) {
        let is_excused = |finding: &mut Finding| {
            let name = finding.location.text().trim_matches(['"', '\'']);
            matches!(finding.rule, Rule::UnknownHelper | Rule::UnknownPartial)
                && self.additions(name).iter().any(|it| it.may_register)
        };
        for excused in facts.findings.extract_if(.., is_excused) {
            facts.has_unread_partials |= excused.rule == Rule::UnknownPartial;
        }
    }

    /// Whether the owner of the name may be of a class that has it.
    pub(super) fn may_be_field(
        &self,
        Absent { name, owner, .. }: &Absent,
        call: &RenderCall,
    ) -> bool {
        let dumped = call.carrier.class.as_ref().filter(|_| owner.is_root());
        let mut classes = owner.ty.name.iter().chain(dumped);
        owner.ty.as_record().is_some() && classes.any(|class| self.may_gain_field(class, name))
    }

    /// Whether some code may add the name to the values of the `call`.
    pub(super) fn may_be_added(&self, absent: &Absent, call: &RenderCall) -> bool {
        let (owner, carrier) = (&absent.owner, &call.carrier);
        let mut steps = owner.path.iter().flat_map(|it| it.steps());
        let exposure = match &owner.ty.name {
            // The search reads many files, which a mere hint is not worth.
            _ if absent.is_guarded || owner.ty.as_record().is_none() => return false,
            _ if owner.is_root() => carrier.exposure,
            Some(_) => return false,
            // The items of a list are changed through slices and sorted copies too.
            None if steps.any(|it| !matches!(it, Step::Key(_))) => Exposure::Shared,
            None => carrier.exposure.max(carrier.inner_exposure),
        };
        self.additions(&absent.name).iter().any(|it| it.reach <= exposure)
    }

    /// Where an annotation names a class, the value may be of a subclass, or be given the field later.
    fn may_gain_field(&self, class: &Arc<str>, field: &EcoString) -> bool {
        let key = (self.root.clone(), Arc::clone(class), field.clone());
        *self.snapshot.remember_with_cutoff(&key, |snapshot, (root, class, field)| {
            may_gain_field(snapshot, &project_at(snapshot, root), class, field)
        })
    }

    /// The code that adds `name` to something, of which the trace does not know what it is.
    fn additions(&self, name: &str) -> Arc<Vec<Addition>> {
        let Some(near) = self.calls.own().next() else { return Arc::default() };
        let key = (self.root.clone(), EcoString::from(name), near.site().path().to_owned());
        self.snapshot.remember_with_cutoff(&key, |snapshot, (root, name, near)| {
            let mut additions = additions_of(snapshot, &project_at(snapshot, root), name, near);
            if additions.is_empty() {
                return additions;
            }
            let traced = traced_at(snapshot, root);
            if traced.whole.registered.contains(name) {
                return Vec::new();
            }
            let keys = traced.calls.values().flatten().flat_map(|call| call.keys.iter());
            let passed = Vec::from_iter(keys.map(|it| &it.value).filter(|it| it.name == *name));
            additions.retain(|Addition { at, .. }| {
                !passed.iter().any(|it| it.at.path() == at.path() && at.span.covers(it.at.span))
            });
            additions
        })
    }
}
