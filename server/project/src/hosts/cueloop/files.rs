//! The 19 files that CueLoop reads from `.cueloop/prompts/`, and what each one accepts.

use std::path::Path;

use self::Need::{Enforced, Guide, Optional};
use super::placeholders::*;

/// One prompt that a project can override.
#[derive(Debug, PartialEq)]
pub(super) struct File {
    pub(super) name: &'static str,
    /// All that it accepts, in the order in which CueLoop replaces them.
    pub(super) slots: &'static [Slot],
}

/// A placeholder in one file.
#[derive(Debug, PartialEq)]
pub(super) struct Slot {
    pub(super) placeholder: &'static Placeholder,
    pub(super) need: Need,
    /// The name of the sibling file that fills it.
    pub(super) sibling: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Need {
    /// CueLoop fails without it.
    Enforced,
    /// CueLoop's guide requires it, but nothing fails.
    Guide,
    Optional,
}

impl File {
    pub(super) fn named(name: &str) -> Option<&'static File> {
        FILES.iter().find(|file| file.name == name)
    }

    pub(super) fn at(path: &Path) -> Option<&'static File> {
        File::named(path.file_name()?.to_str()?)
    }

    pub(super) fn slot(&self, name: &str) -> Option<&'static Slot> {
        self.slots.iter().find(|slot| slot.placeholder.name == name)
    }

    /// Whether it is the prompt of a phase, which wraps `worker.md`.
    pub(super) fn is_wrapper(&self) -> bool {
        self.slot(BASE_WORKER_PROMPT.name).is_some()
    }
}

pub(super) const WORKER: &str = "worker.md";
pub(super) const PHASE_1: &str = "worker_phase1.md";
pub(super) const CODE_REVIEW: &str = "code_review.md";
pub(super) const MERGE_CONFLICTS: &str = "merge_conflicts.md";
const COMPLETION: &str = "completion_checklist.md";
const HANDOFF: &str = "phase2_handoff_checklist.md";

/// The one file for all scans, which earlier versions read.
pub(super) const RETIRED_SCAN: &str = "scan.md";

pub(super) const FILES: &[File] = &[
    File {
        name: WORKER,
        slots: &[
            slot(PROJECT_TYPE_GUIDANCE, Guide),
            slot(INTERACTIVE_INSTRUCTIONS, Optional),
            slot(TASK_ID, Optional),
        ],
    },
    File {
        name: PHASE_1,
        slots: &[
            slot(ITERATION_CONTEXT, Optional),
            slot(TASK_REFRESH_INSTRUCTION, Optional),
            slot(TASK_ID, Guide),
            slot(TOTAL_PHASES, Guide),
            slot(PLAN_PATH, Guide),
            composed(BASE_WORKER_PROMPT, Guide, WORKER),
            slot(REPOPROMPT_BLOCK, Optional),
        ],
    },
    File { name: "worker_phase2.md", slots: &phase_2(COMPLETION) },
    File { name: "worker_phase2_handoff.md", slots: &phase_2(HANDOFF) },
    File {
        name: "worker_phase3.md",
        slots: &[
            composed(CODE_REVIEW_BODY, Guide, CODE_REVIEW),
            composed(COMPLETION_CHECKLIST, Guide, COMPLETION),
            slot(ITERATION_CONTEXT, Optional),
            slot(ITERATION_COMPLETION_BLOCK, Optional),
            slot(PHASE3_COMPLETION_GUIDANCE, Optional),
            slot(PHASE2_FINAL_RESPONSE, Optional),
            composed(BASE_WORKER_PROMPT, Optional, WORKER),
            slot(TOTAL_PHASES, Optional),
            slot(TASK_ID, Guide),
            slot(REPOPROMPT_BLOCK, Optional),
        ],
    },
    File {
        name: "worker_single_phase.md",
        slots: &[
            slot(TASK_ID, Guide),
            composed(CHECKLIST, Guide, COMPLETION),
            slot(ITERATION_CONTEXT, Optional),
            slot(ITERATION_COMPLETION_BLOCK, Optional),
            composed(BASE_WORKER_PROMPT, Guide, WORKER),
            slot(REPOPROMPT_BLOCK, Optional),
        ],
    },
    File {
        name: "task_builder.md",
        slots: &[
            slot(PROJECT_TYPE_GUIDANCE, Optional),
            slot(USER_REQUEST, Enforced),
            slot(HINT_TAGS, Enforced),
            slot(HINT_SCOPE, Enforced),
            slot(INTERACTIVE_INSTRUCTIONS, Optional),
        ],
    },
    File { name: "task_updater.md", slots: ABOUT_A_TASK },
    File { name: CODE_REVIEW, slots: ABOUT_A_TASK },
    File {
        name: "task_decompose.md",
        slots: &[
            slot(PROJECT_TYPE_GUIDANCE, Optional),
            slot(SOURCE_MODE, Enforced),
            slot(SOURCE_REQUEST, Enforced),
            slot(SOURCE_TASK_JSON, Enforced),
            slot(ATTACH_TARGET_JSON, Enforced),
            slot(MAX_DEPTH, Enforced),
            slot(MAX_CHILDREN, Enforced),
            slot(MAX_NODES, Enforced),
            slot(CHILD_POLICY, Enforced),
            slot(WITH_DEPENDENCIES, Enforced),
        ],
    },
    File { name: "scan_general_v2.md", slots: SCAN },
    File { name: "scan_maintenance_v1.md", slots: SCAN },
    File { name: "scan_maintenance_v2.md", slots: SCAN },
    File { name: "scan_innovation_v1.md", slots: SCAN },
    File { name: "scan_innovation_v2.md", slots: SCAN },
    File { name: MERGE_CONFLICTS, slots: &[slot(CONFLICT_FILES, Enforced)] },
    File { name: COMPLETION, slots: &[slot(TASK_ID, Guide), slot(RUN_MODE, Optional)] },
    File { name: HANDOFF, slots: &[slot(TASK_ID, Optional)] },
    File { name: "iteration_checklist.md", slots: &[slot(TASK_ID, Optional)] },
];

const ABOUT_A_TASK: &[Slot] = &[slot(PROJECT_TYPE_GUIDANCE, Optional), slot(TASK_ID, Enforced)];
const SCAN: &[Slot] = &[slot(PROJECT_TYPE_GUIDANCE, Enforced), slot(USER_FOCUS, Enforced)];

const fn phase_2(checklist: &'static str) -> [Slot; 8] {
    [
        slot(PLAN_TEXT, Guide),
        composed(CHECKLIST, Guide, checklist),
        slot(ITERATION_CONTEXT, Optional),
        slot(ITERATION_COMPLETION_BLOCK, Optional),
        slot(TOTAL_PHASES, Optional),
        slot(TASK_ID, Guide),
        composed(BASE_WORKER_PROMPT, Optional, WORKER),
        slot(REPOPROMPT_BLOCK, Optional),
    ]
}

const fn slot(placeholder: &'static Placeholder, need: Need) -> Slot {
    Slot { placeholder, need, sibling: None }
}

const fn composed(placeholder: &'static Placeholder, need: Need, sibling: &'static str) -> Slot {
    Slot { placeholder, need, sibling: Some(sibling) }
}
