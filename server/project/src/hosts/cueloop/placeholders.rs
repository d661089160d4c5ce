//! Every name that CueLoop replaces, in any file.

/// A name that is written between double braces.
#[derive(Debug, PartialEq)]
pub(super) struct Placeholder {
    pub(super) name: &'static str,
    pub(super) doc: &'static str,
    /// What the agent goes without when a file leaves the placeholder out.
    pub(super) carries: &'static str,
}

macro_rules! placeholders {
    ($($name:ident $carries:literal $doc:literal,)*) => {
        $(pub(super) const $name: &Placeholder =
            &Placeholder { name: stringify!($name), doc: $doc, carries: $carries };)*
    };
}

placeholders! {
    ATTACH_TARGET_JSON "the task that the new ones go under"
        "The task that the new tasks are attached to, as indented JSON. Empty if there is none.",
    BASE_WORKER_PROMPT "`worker.md`, the task's details or the instruction files"
        "All of `worker.md`, rendered. The instruction files and the task's details come first.",
    CHECKLIST "the checklist that ends the phase"
        "The checklist that ends this phase, rendered and trimmed.",
    CHILD_POLICY "the rule for existing subtasks"
        "What to do if the task has subtasks already: `fail`, `append` or `replace`.",
    CODE_REVIEW_BODY "`code_review.md`"
        "`code_review.md`, rendered and trimmed, less its project-type guidance.",
    COMPLETION_CHECKLIST "the checklist for closing the task"
        "`completion_checklist.md`, rendered and trimmed. Every iteration but the last gets `iteration_checklist.md` instead.",
    CONFLICT_FILES "the list of files in conflict"
        "The files in conflict, each on a line that starts with `- `.",
    HINT_SCOPE "the scope that the user suggested"
        "The scope that the user suggested, as typed. It may be empty.",
    HINT_TAGS "the tags that the user suggested"
        "The tags that the user suggested, as typed, such as `ui,bug`. It may be empty.",
    INTERACTIVE_INSTRUCTIONS "any instructions for a terminal"
        "Always empty in this version of CueLoop.",
    ITERATION_COMPLETION_BLOCK "the order to leave the task open until the last iteration"
        "Tells the agent to leave the task open. Empty in the last iteration.",
    ITERATION_CONTEXT "the notice that it is refining earlier work"
        "Tells the agent that it is refining earlier work. Empty in the first iteration.",
    MAX_CHILDREN "the limit on subtasks" "The most subtasks that one task may get.",
    MAX_DEPTH "the limit on depth" "The most levels that the tree of tasks may have.",
    MAX_NODES "the limit on tasks" "The most tasks that the whole tree may have.",
    PHASE2_FINAL_RESPONSE "the last message of phase 2"
        "The agent's last message in phase 2, trimmed.",
    PHASE3_COMPLETION_GUIDANCE "the advice on whether to close the task"
        "Tells the agent whether to close the task, which it may do only in the last iteration.",
    PLAN_PATH "the path at which phase 2 looks for the plan"
        "Where the agent must save its plan: `.cueloop/cache/plans/<task id>.md`.",
    PLAN_TEXT "the plan from phase 1" "The plan that phase 1 saved, trimmed.",
    PROJECT_TYPE_GUIDANCE "the guidance for the project's type"
        "A section of advice for code or for docs, as `project_type` says. CueLoop appends it to a file that does not place it.",
    REPOPROMPT_BLOCK "the RepoPrompt instructions"
        "Instructions for the RepoPrompt tools. Empty unless the config turns them on.",
    RUN_MODE "the mode of the run" "`normal`, or `parallel-worker` in a parallel run.",
    SOURCE_MODE "the kind of source"
        "What is being split up: `freeform`, `existing_task` or `plan_file`.",
    SOURCE_REQUEST "the request to split up" "The request to split into tasks, as it was given.",
    SOURCE_TASK_JSON "the task to split up"
        "The existing task to split up, as indented JSON. Empty for other sources.",
    TASK_ID "the task's id here" "The id of the task, such as `RQ-0001`.",
    TASK_REFRESH_INSTRUCTION "the instruction to bring the task up to date"
        "Says whether and how to bring the task up to date before planning.",
    TOTAL_PHASES "the number of phases" "How many phases the run has: `2` or `3`.",
    USER_FOCUS "the focus that the user asked for"
        "What the user wants the scan to look at, trimmed, or `(none)`.",
    USER_REQUEST "the user's request" "What the user asked for, trimmed.",
    WITH_DEPENDENCIES "the choice about dependencies"
        "`true` if the new tasks may depend on each other, else `false`.",
}

/// Names that earlier versions replaced, and what became of each.
pub(super) const RETIRED: &[(&str, &str)] = &[
    ("FIELDS_TO_UPDATE", "nothing replaces it"),
    ("GIT_DIFF", "tell the agent to run `git diff`"),
    ("GIT_DIFF_STAGED", "tell the agent to run `git diff --staged`"),
    ("GIT_STATUS", "tell the agent to run `git status`"),
    ("MODE_GUIDANCE", "each mode of scan has its own file now"),
    ("TASK_YAML", "nothing replaces it"),
];
