//! Every key of `loop.yaml`, with the shape of its value.

use super::kinds::KEYS;

#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// Any scalar, since loop reads a number or a boolean as its text.
    Text,
    Flag,
    Number,
    /// A number that is not negative.
    Amount,
    Duration,
    /// A duration that is not negative.
    Allowance,
    OneOf(&'static [&'static str]),
    /// A source's `comments`.
    Comments,
    List(&'static Shape),
    /// Any keys, each with text.
    Texts,
    Section(&'static [Key]),
    /// A section whose keys are those of the kinds of template, each with this shape.
    Kinds(&'static str, &'static Shape),
}

pub(super) type Key = (&'static str, Shape);

use Shape::*;

const WORDS: Shape = List(&Text);

pub(super) const SOURCE_TYPES: &[&str] = &["markdown", "github", "gitlab", "jira"];

pub(super) const ROOT: Shape = Section(&[
    ("name", Text),
    ("repo", Section(REPO)),
    ("sources", List(&Section(SOURCE))),
    ("prompts", Kinds("prompts", &Text)),
    ("agent", Section(AGENT)),
    ("steps", Kinds("steps", &List(&Section(STEP)))),
    ("pr", Section(PULL_REQUEST)),
    ("workflow", Section(WORKFLOW)),
    ("budget", Section(BUDGET)),
    ("retention", Section(&[("workdirs", Allowance)])),
]);

const REPO: &[Key] = &[
    ("url", Text),
    ("base", Text),
    ("workdir", OneOf(&["worktree", "clone"])),
    ("branch_prefix", Text),
    ("github", Text),
    ("gitlab", Text),
    ("gitlab_url", Text),
    ("fork", Text),
    ("push_url", Text),
];

const SOURCE: &[Key] = &[
    ("name", Text),
    ("type", OneOf(SOURCE_TYPES)),
    ("path", Text),
    ("repo", Text),
    ("url", Text),
    ("jql", Text),
    ("transitions", Texts),
    ("labels", WORDS),
    ("claim", Flag),
    ("claim_label", Text),
    ("comments", Comments),
];

const RUNNERS: &[&str] =
    &["claude", "cursor", "codex", "gemini", "aider", "opencode", "copilot", "amp", "custom"];

const AGENT: &[Key] = &[
    ("runner", OneOf(RUNNERS)),
    ("command", Text),
    ("args", WORDS),
    ("prompt_via", OneOf(&["stdin", "args", "both"])),
    ("session_id", Text),
    ("resume", Text),
    ("model", Text),
    ("permission_mode", Text),
    ("allow", WORDS),
    ("deny", WORDS),
    ("timeout", Duration),
    ("max_turns", Number),
    ("attempts", Number),
    ("skills", WORDS),
    ("env", Texts),
    ("env_passthrough", WORDS),
    ("extra_args", WORDS),
    ("sandbox", Section(SANDBOX)),
];

const SANDBOX: &[Key] = &[
    ("runtime", OneOf(&["podman", "none"])),
    ("image", Text),
    ("home", Text),
    ("mounts", WORDS),
    ("args", WORDS),
];

const STEP: &[Key] = &[
    ("name", Text),
    ("run", Text),
    ("script", Text),
    ("agent", Text),
    ("model", Text),
    ("timeout", Duration),
];

const PULL_REQUEST: &[Key] = &[
    ("draft", Flag),
    ("title", Text),
    ("body", Text),
    ("reviewers", WORDS),
    ("labels", WORDS),
    ("link_issue", Flag),
    ("commit_uncommitted", Flag),
];

const WORKFLOW: &[Key] = &[
    ("poll_interval", Duration),
    ("fix_rounds", Number),
    ("conflict_attempts", Number),
    ("merge", OneOf(&["manual", "when-green", "when-green-and-approved", "auto-merge"])),
    ("merge_method", OneOf(&["squash", "merge", "rebase"])),
    ("delete_branch", Flag),
    ("close_issue_on_merge", Flag),
    ("gates", List(&OneOf(&["before-code", "before-pr", "before-fix", "before-merge"]))),
    ("concurrency", Number),
    ("required_checks", WORDS),
    ("ci_log_lines", Number),
    ("ci_rerun", Flag),
    ("pr_status", Flag),
    ("cleanup", Flag),
    ("pr_commands", Flag),
    ("plan", Flag),
    ("self_review", Flag),
    ("on_human_push", OneOf(&["pause", "continue"])),
];

const BUDGET: &[Key] = &[
    ("run_cost", Amount),
    ("run_time", Allowance),
    ("daily_cost", Amount),
    ("daily_runs", Amount),
];

impl Shape {
    /// Empty for all but a section.
    pub(super) fn keys(self) -> Vec<Key> {
        match self {
            Section(keys) => keys.to_vec(),
            Kinds(section, shape) => {
                KEYS.iter().filter(|it| it.1 == section).map(|it| (it.2, *shape)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Text | OneOf(_) => "text",
            Flag => "`true` or `false`",
            Number => "a number",
            Amount => "a number that is not negative",
            Duration => "a duration with its unit, such as `45m`, `1h30m` or `2d`",
            Allowance => "`0` or a positive duration with its unit, such as `45m` or `2d`",
            Comments => "`all`, `writers` or `none`",
            List(_) => "a list",
            Texts | Section(_) | Kinds(..) => "keys with values",
        }
    }
}
