//! A full and a sparse sample for each kind, cut from two that have every field.

use std::sync::Arc;

use super::kinds::Situation;
use crate::binding::Sample;

pub(super) const FULL: &str = "full";

pub(super) fn samples(situation: &Situation) -> Vec<Sample> {
    let mut samples = vec![
        Sample::bundled(FULL, include_str!("samples/full.json")),
        Sample::bundled("sparse", include_str!("samples/sparse.json")),
    ];
    for Sample { name, data } in &mut samples {
        let lacks_pr = &**name != FULL && situation.may_lack_pr();
        let Some(fields) = Arc::make_mut(data).as_object_mut() else { continue };
        fields.retain(|field, _| situation.fills(field) && !(lacks_pr && field == "PR"));
        if let Some(item) = fields["Item"].as_object_mut().filter(|_| situation.lacks_comments) {
            item.shift_remove("Comments");
        }
    }
    samples
}
