//! Text for CueLoop's `worker_phase2.md`, with the slips that authors make.

use fastrand::Rng;

pub(crate) const FILE: &str = ".cueloop/prompts/worker_phase2.md";

const PIECES: &[&str] = &[
    "{{TASK_ID}}",
    "{{PLAN_TEXT}}",
    "{{CHECKLIST}}",
    "{{config.agent.runner}}",
    "{{config.queue.id_width}}",
    "{{config.agent.phases}}",
    "{{PLAN_PATH}}",
    "{{ task_id }}",
    "{{{TASK_ID}}}",
    "{TASK_ID}",
    "{{#if é}}",
    "${NO_SUCH_VARIABLE}",
    "$${NO_SUCH_VARIABLE:-é}",
    "${NO_SUCH_VARIABLE:-{{TASK_ID}}}",
    "${NO_SUCH_VARIABLE:-{}",
    "{{",
    "}}",
    "{",
    "}",
    "\\",
    "é ",
    "\n",
];

pub(crate) fn template(rng: &mut Rng) -> String {
    (0..rng.usize(3..9)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}
