//! Every key of `config.jsonc`, and the values that CueLoop takes for it.

use self::Shape::*;

pub(super) enum Shape {
    Anything,
    Boolean,
    Text,
    /// A string that is not blank.
    Word,
    /// A string that is not empty.
    FilePath,
    TextOrBoolean,
    /// A whole number from the first to the second.
    Whole(u64, u64),
    Number,
    NumberBetween(f64, f64),
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// An object whose keys the user chooses.
    Map(&'static Shape),
    /// An object with no keys but these, in the order of the host's fields.
    Table(&'static [(&'static str, Shape)]),
    /// Every other value in a table may be null, which leaves it unset.
    NotNull(&'static Shape),
}

const U8: u64 = u8::MAX as u64;
const U32: u64 = u32::MAX as u64;
pub(super) const UNBOUNDED: u64 = u64::MAX;

pub(super) const CONFIG: Shape = Table(&[
    ("version", Whole(2, 2)),
    ("project_type", OneOf(&["code", "docs"])),
    ("queue", NotNull(&QUEUE)),
    ("agent", NotNull(&AGENT)),
    ("parallel", NotNull(&PARALLEL)),
    ("loop", NotNull(&LOOP)),
    ("plugins", NotNull(&Table(&[("plugins", NotNull(&Map(&PLUGIN)))]))),
    ("profiles", Map(&AGENT)),
]);

const QUEUE: Shape = Table(&[
    ("file", FilePath),
    ("done_file", FilePath),
    ("id_prefix", Word),
    ("id_width", Whole(1, U8)),
    ("size_warning_threshold_kb", Whole(100, 10_000)),
    ("task_count_warning_threshold", Whole(50, 5000)),
    ("max_dependency_depth", Whole(1, 100)),
    ("auto_archive_terminal_after_days", Whole(0, 3650)),
    ("aging_thresholds", AGING_THRESHOLDS),
]);

const AGING_THRESHOLDS: Shape = Table(&[
    ("warning_days", Whole(0, U32)),
    ("stale_days", Whole(0, U32)),
    ("rotten_days", Whole(0, U32)),
]);

const AGENT: Shape = Table(&[
    ("runner", Word),
    ("model", Word),
    ("reasoning_effort", EFFORT),
    ("iterations", Whole(1, U8)),
    ("followup_reasoning_effort", EFFORT),
    ("codex_bin", Word),
    ("opencode_bin", Word),
    ("gemini_bin", Word),
    ("claude_bin", Word),
    ("cursor_sdk_node_bin", Word),
    ("cursor_bin", Text),
    ("cursor", CURSOR),
    ("kimi_bin", Word),
    ("pi_bin", Word),
    ("claude_permission_mode", OneOf(&["accept_edits", "bypass_permissions"])),
    ("runner_cli", Table(&[("defaults", NotNull(&CLI)), ("runners", NotNull(&Map(&CLI)))])),
    ("phase_overrides", Table(&[("phase1", PHASE), ("phase2", PHASE), ("phase3", PHASE)])),
    ("instruction_files", List(&Word)),
    ("repoprompt_plan_required", Boolean),
    ("repoprompt_tool_injection", Boolean),
    ("ci_gate", Table(&[("enabled", Boolean), ("argv", List(&Text))])),
    ("git_revert_mode", OneOf(&["ask", "enabled", "disabled"])),
    ("git_publish_mode", OneOf(&["off", "commit", "commit_and_push"])),
    ("phases", Whole(1, 3)),
    ("notification", NotNull(&NOTIFICATION)),
    ("webhook", NotNull(&WEBHOOK)),
    ("session_timeout_hours", Whole(1, UNBOUNDED)),
    ("scan_prompt_version", OneOf(&["v1", "v2"])),
    ("runner_retry", NotNull(&RETRY)),
]);

const EFFORT: Shape = OneOf(&["low", "medium", "high", "xhigh"]);

const CURSOR: Shape = Table(&[
    ("model_params", Map(&TextOrBoolean)),
    ("setting_sources", List(&OneOf(&["project", "user", "team", "mdm", "plugins", "all"]))),
]);

const CLI: Shape = Table(&[
    ("output_format", OneOf(&["stream_json", "json", "text"])),
    ("verbosity", OneOf(&["quiet", "normal", "verbose"])),
    ("approval_mode", OneOf(&["default", "auto_edits", "yolo", "safe"])),
    ("sandbox", OneOf(&["default", "enabled", "disabled"])),
    ("plan_mode", OneOf(&["default", "enabled", "disabled"])),
    ("unsupported_option_policy", OneOf(&["ignore", "warn", "error"])),
]);

const PHASE: Shape =
    Table(&[("runner", Word), ("model", Word), ("reasoning_effort", EFFORT), ("cursor", CURSOR)]);

const NOTIFICATION: Shape = Table(&[
    ("enabled", Boolean),
    ("notify_on_complete", Boolean),
    ("notify_on_fail", Boolean),
    ("notify_on_loop_complete", Boolean),
    ("notify_on_watch_new_tasks", Boolean),
    ("suppress_when_active", Boolean),
    ("sound_enabled", Boolean),
    ("sound_path", Text),
    ("timeout_ms", Whole(0, U32)),
]);

const WEBHOOK: Shape = Table(&[
    ("enabled", Boolean),
    ("url", Text),
    ("allow_insecure_http", Boolean),
    ("allow_private_targets", Boolean),
    ("secret", Text),
    ("events", List(&EVENT)),
    ("timeout_secs", Whole(1, 300)),
    ("retry_count", Whole(0, 10)),
    ("retry_backoff_ms", Whole(100, 30_000)),
    ("queue_capacity", Whole(10, 10_000)),
    ("parallel_queue_multiplier", NumberBetween(1.0, 10.0)),
    ("queue_policy", OneOf(&["drop_oldest", "drop_new", "block_with_timeout"])),
]);

const EVENT: Shape = OneOf(&[
    "task_created",
    "task_started",
    "task_completed",
    "task_failed",
    "task_status_changed",
    "loop_started",
    "loop_stopped",
    "phase_started",
    "phase_completed",
    "queue_unblocked",
    "*",
]);

const RETRY: Shape = Table(&[
    ("max_attempts", Whole(0, U32)),
    ("base_backoff_ms", Whole(0, U32)),
    ("multiplier", Number),
    ("max_backoff_ms", Whole(0, U32)),
    ("jitter_ratio", Number),
]);

const PARALLEL: Shape = Table(&[
    ("workers", Whole(2, U8)),
    ("workspace_root", FilePath),
    ("max_push_attempts", Whole(0, U8)),
    ("push_backoff_ms", List(&Whole(0, UNBOUNDED))),
    ("workspace_retention_hours", Whole(0, U32)),
    ("ignored_file_allowlist", List(&Word)),
]);

const LOOP: Shape = Table(&[
    ("wait_when_empty", Boolean),
    ("empty_poll_ms", Whole(0, UNBOUNDED)),
    ("wait_when_blocked", Boolean),
    ("wait_poll_ms", Whole(0, UNBOUNDED)),
    ("wait_timeout_seconds", Whole(0, UNBOUNDED)),
    ("notify_when_unblocked", Boolean),
]);

const PLUGIN: Shape = Table(&[("enabled", Boolean), ("config", Anything)]);

impl Shape {
    /// The shape of the value under `key`.
    pub(super) fn get(&self, key: &str) -> Option<&Shape> {
        match self {
            Anything => Some(self),
            Map(value) => Some(value),
            Table(fields) => fields.iter().find(|(name, _)| *name == key).map(|(_, shape)| shape),
            NotNull(shape) => shape.get(key),
            _ => None,
        }
    }
}

/// Whether `path`, such as `agent.phases`, is a setting or a group of them.
pub(in crate::hosts::cueloop) fn is_setting(path: &str) -> bool {
    path.split('.').try_fold(&CONFIG, Shape::get).is_some()
}
