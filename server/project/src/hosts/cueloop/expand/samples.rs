//! The data of previews. What follows from the config or from other files is left out of it.

use serde_json::Value;

use super::host_text;
use crate::binding::Sample;
use crate::hosts::cueloop::files::File;
use crate::hosts::cueloop::placeholders::*;

const VALUES: &[(&Placeholder, &str)] = &[
    (ATTACH_TARGET_JSON, "{\n  \"id\": \"RQ-0040\",\n  \"title\": \"Make uploads reliable\"\n}"),
    (CHILD_POLICY, "append"),
    (CONFLICT_FILES, "- src/upload.rs\n- Cargo.lock"),
    (HINT_SCOPE, "src/upload.rs"),
    (HINT_TAGS, "uploads,bug"),
    (ITERATION_COMPLETION_BLOCK, ""),
    (ITERATION_CONTEXT, ""),
    (MAX_CHILDREN, "5"),
    (MAX_DEPTH, "3"),
    (MAX_NODES, "20"),
    (PHASE2_FINAL_RESPONSE, "Uploads now retry three times. The new tests pass."),
    (
        PLAN_TEXT,
        "1. Retry a failed upload, with a growing delay.\n2. Test a timeout and a refusal.",
    ),
    (RUN_MODE, "normal"),
    (SOURCE_MODE, "existing_task"),
    (SOURCE_REQUEST, "Retry uploads that time out"),
    (
        SOURCE_TASK_JSON,
        "{\n  \"id\": \"RQ-0042\",\n  \"title\": \"Retry uploads that time out\"\n}",
    ),
    (TASK_ID, "RQ-0042"),
    (USER_FOCUS, "error handling in the uploader"),
    (USER_REQUEST, "Retry uploads that time out"),
    (WITH_DEPENDENCIES, "true"),
];

/// These have text only in an iteration that is neither the first nor the last.
const BETWEEN_ITERATIONS: &[&Placeholder] = &[ITERATION_CONTEXT, ITERATION_COMPLETION_BLOCK];

pub(in crate::hosts::cueloop) fn samples(file: &File) -> Vec<Sample> {
    let accepts = |placeholder: &Placeholder| file.slot(placeholder.name).is_some();
    let values = VALUES.iter().filter(|(placeholder, _)| accepts(placeholder));
    let first: serde_json::Map<String, Value> =
        values.map(|(placeholder, value)| (placeholder.name.to_owned(), (*value).into())).collect();
    if !file.is_wrapper() {
        return vec![Sample::new("example", first.into())];
    }
    let mut later = first.clone();
    for placeholder in BETWEEN_ITERATIONS.iter().filter(|placeholder| accepts(placeholder)) {
        later.insert(placeholder.name.to_owned(), host_text::unknown(placeholder).as_str().into());
    }
    vec![Sample::new("first-iteration", first.into()), Sample::new("later-iteration", later.into())]
}
