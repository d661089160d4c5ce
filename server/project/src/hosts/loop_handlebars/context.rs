//! What Loop 0.2.0 gives a template. Fields are in the order that `json` and `each` show them.

use base::types::{Field, Type};

pub(super) fn context() -> Type {
    let issue = issue();
    let issues = Type::list(issue.clone());
    let related = Type::list(related_issue());
    Type::record([
        field("issue", issue.clone(), "The issue that the agent has claimed."),
        field("parent", issue.or_null(), "The issue that this one is part of, if any."),
        field("siblings", issues.clone(), "The parent's other children. Empty without a parent."),
        field("children", issues, "The issues under this one. Always empty if it has a parent."),
        field("project", project().or_null(), "The issue's project, if any."),
        field(
            "goal",
            goal().or_null(),
            "The project's first goal, active or not, despite Loop's guide.",
        ),
        field("labels", Type::list(label()), "The issue's labels."),
        field("blocking", related.clone(), "The issues that wait for this one."),
        field(
            "blockedBy",
            related,
            "The issues that this one had to wait for. None is still open, despite Loop's guide.",
        ),
        field(
            "previousSessions",
            Type::list(session()),
            "The last attempt, if it left a summary. There is at most one, despite Loop's guide.",
        ),
        field("loopUrl", Type::STRING, "The address of Loop's API, from `LOOP_URL`."),
        field("loopToken", Type::STRING, "The API key, from `LOOP_API_KEY`. Previews make one up."),
        field("meta", meta(), "The template and version that are being rendered."),
    ])
}

fn issue() -> Type {
    let types = Type::one_of(["signal", "hypothesis", "plan", "task", "monitor"]);
    let (commits, pull_requests) = (Type::list(commit()), Type::list(pull_request()));
    let payload = Type::map(Type::UNKNOWN);
    let fields = [
        field("id", Type::STRING, "The issue's id in the API."),
        field("number", Type::INTEGER, "The serial number that people know the issue by."),
        field("title", Type::STRING, "The issue in one line."),
        nullable("description", Type::STRING, "The issue in full."),
        field("type", types, "What kind of work this is."),
        field("status", issue_status(), "How far the work is. A claimed issue is `in_progress`."),
        field(
            "priority",
            Type::INTEGER,
            "From 1, urgent, to 4, low. 0 is none, and false in `if`.",
        ),
        nullable("parentId", Type::STRING, "The id of the parent issue."),
        nullable("projectId", Type::STRING, "The id of the issue's project."),
        nullable(
            "signalSource",
            Type::STRING,
            "Who sent the signal, such as `github` or `sentry`.",
        ),
        nullable(
            "signalPayload",
            payload,
            "The signal's data, with any keys. Print it with `json`.",
        ),
        nullable("hypothesis", hypothesis(), "The belief that the issue tests."),
        nullable("agentSessionId", Type::STRING, "The id of the agent's session on the issue."),
        nullable("agentSummary", Type::STRING, "An agent's account of its work on the issue."),
        nullable("commits", commits, "The commits made for the issue."),
        nullable("pullRequests", pull_requests, "The pull requests opened for the issue."),
        nullable("completedAt", Type::TIME, "When the work ended."),
    ];
    row("Issue", fields)
}

fn issue_status() -> Type {
    Type::one_of(["triage", "backlog", "todo", "in_progress", "done", "canceled"])
}

fn project() -> Type {
    let statuses =
        Type::one_of(["backlog", "planned", "active", "paused", "completed", "canceled"]);
    let healths = Type::one_of(["on_track", "at_risk", "off_track"]);
    let fields = [
        field("id", Type::STRING, "The project's id in the API."),
        field("name", Type::STRING, "What the project is called."),
        nullable("description", Type::STRING, "What the project is for."),
        field("status", statuses, "How far the project is."),
        field("health", healths, "How well the project is going."),
        nullable("goalId", Type::STRING, "The id of the goal that the project serves."),
    ];
    row("Project", fields)
}

fn goal() -> Type {
    let statuses = Type::one_of(["active", "achieved", "abandoned"]);
    let fields = [
        field("id", Type::STRING, "The goal's id in the API."),
        field("title", Type::STRING, "The goal in one line."),
        nullable("description", Type::STRING, "The goal in full."),
        nullable("metric", Type::STRING, "What is measured."),
        nullable("targetValue", Type::NUMBER, "The value that the metric should reach."),
        nullable("currentValue", Type::NUMBER, "The value that the metric has now."),
        nullable("unit", Type::STRING, "The unit of both values, such as `%`."),
        field("status", statuses, "Whether the goal is still pursued."),
        nullable("projectId", Type::STRING, "The id of the goal's project."),
    ];
    row("Goal", fields)
}

// Postgres stores the next three as JSONB, which puts shorter keys first.

fn hypothesis() -> Type {
    let fields = [
        field("evidence", Type::list(Type::STRING), "The observations that support it."),
        field("statement", Type::STRING, "What is believed."),
        field("confidence", Type::NUMBER, "How likely it is, from 0 to 1."),
        field("prediction", Type::STRING, "What will happen if it is true.").optional(),
        field("validationCriteria", Type::STRING, "The result that would confirm it."),
    ];
    Type::record(fields).named("Hypothesis")
}

fn commit() -> Type {
    let fields = [
        field("sha", Type::STRING, "The commit's hash."),
        field("url", Type::STRING, "A link to the commit.").optional(),
        field("author", Type::STRING, "Who made the commit.").optional(),
        field("message", Type::STRING, "The commit message."),
        field("timestamp", Type::STRING, "When the commit was made, as text.").optional(),
    ];
    Type::record(fields).named("Commit")
}

fn pull_request() -> Type {
    let fields = [
        field("url", Type::STRING, "A link to the pull request.").optional(),
        field("state", Type::STRING, "Its state, such as `open` or `merged`.").optional(),
        field("title", Type::STRING, "The pull request in one line."),
        field("number", Type::NUMBER, "Its number in the repository."),
        field("mergedAt", Type::STRING, "When it was merged, as text.").optional(),
    ];
    Type::record(fields).named("PullRequest")
}

fn label() -> Type {
    let fields = [
        field("name", Type::STRING, "The label's text."),
        field("color", Type::STRING, "The label's colour in the dashboard."),
    ];
    Type::record(fields).named("Label")
}

fn related_issue() -> Type {
    let fields = [
        field("id", Type::STRING, "The other issue's id in the API."),
        field("number", Type::INTEGER, "The other issue's serial number."),
        field("title", Type::STRING, "The other issue in one line."),
    ];
    Type::record(fields).named("RelatedIssue")
}

fn session() -> Type {
    let fields = [
        field("status", issue_status(), "The issue's status now, not when the attempt ended."),
        field("agentSummary", Type::STRING, "The agent's account of the attempt."),
    ];
    Type::record(fields).named("Session")
}

fn meta() -> Type {
    let fields = [
        field("templateId", Type::STRING, "The template's id in the API."),
        field("templateSlug", Type::STRING, "The template's short name, such as `signal-triage`."),
        field("versionId", Type::STRING, "The version's id, which a review refers to."),
        field("versionNumber", Type::INTEGER, "The version's number, from 1."),
    ];
    Type::record(fields).named("Meta")
}

/// A row of Loop's database. All of them end with the same three dates.
fn row(name: &str, fields: impl IntoIterator<Item = Field>) -> Type {
    let dates = [
        field("createdAt", Type::TIME, "When it was created."),
        field("updatedAt", Type::TIME, "When it last changed."),
        nullable("deletedAt", Type::TIME, "When it was deleted."),
    ];
    Type::record(fields.into_iter().chain(dates)).named(name)
}

fn field(name: &str, ty: Type, doc: &str) -> Field {
    Field::new(name, ty).doc(doc)
}

fn nullable(name: &str, ty: Type, doc: &str) -> Field {
    field(name, ty.or_null(), doc)
}
