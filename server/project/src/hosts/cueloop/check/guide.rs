//! Where CueLoop's guide, `docs/features/prompts.md`, differs from what CueLoop does.
//!
//! Each text continues a message, so that an author who followed the guide learns that it is wrong.

use crate::hosts::cueloop::files::{File, Need, PHASE_1, Slot};
use crate::hosts::cueloop::placeholders::*;

/// The files whose enforced placeholders the guide's table leaves out.
#[rustfmt::skip]
const UNLISTED: &[&str] = &[
    "task_decompose.md", "scan_maintenance_v1.md", "scan_maintenance_v2.md",
    "scan_innovation_v1.md", "scan_innovation_v2.md",
];

/// The guide's table of "standard placeholders", which names no file.
#[rustfmt::skip]
const STANDARD: &[&Placeholder] = &[
    TASK_ID, USER_REQUEST, USER_FOCUS, HINT_TAGS, HINT_SCOPE, PLAN_PATH, PLAN_TEXT, TOTAL_PHASES,
    CONFLICT_FILES,
];

/// What to add about CueLoop's guide when `file` lacks a placeholder.
pub(super) fn on_absence(file: &File, slot: &Slot) -> &'static str {
    let is_not_in_example =
        file.name == PHASE_1 && [TOTAL_PHASES, PLAN_PATH].contains(&slot.placeholder);
    match slot.need {
        Need::Enforced if UNLISTED.contains(&file.name) => {
            ", although its guide lists no required placeholder for this file"
        }
        Need::Enforced => "",
        Need::Guide if is_not_in_example => {
            "; CueLoop's guide requires it but leaves it out of its own example, and CueLoop does not fail as the guide says"
        }
        Need::Guide => "; CueLoop's guide says that this fails, but CueLoop goes on",
        Need::Optional if slot.placeholder == BASE_WORKER_PROMPT => {
            ", although CueLoop's guide does not require it, and says that instruction files head every prompt"
        }
        Need::Optional => ", although CueLoop's guide says that the setting alone adds them",
    }
}

/// What to add about CueLoop's guide when a placeholder is one that only other files accept.
pub(super) fn on_foreign(name: &str) -> &'static str {
    let is_standard = STANDARD.iter().any(|placeholder| placeholder.name == name);
    if is_standard { ", although its guide lists it as a standard placeholder" } else { "" }
}
