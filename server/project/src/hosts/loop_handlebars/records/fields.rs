//! The keys of a record, with what Loop 0.2.0 accepts for each.

pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) shape: Shape,
    /// Markdown.
    pub(super) doc: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Slug,
    Name,
    Text,
    Conditions,
    Specificity,
    IssueType,
    SignalSource,
    Labels,
    Flag,
    Confidence,
}

pub(super) const ISSUE_TYPES: [&str; 5] = ["signal", "hypothesis", "plan", "task", "monitor"];

pub(super) const RECORD: &[Field] = &[
    field("slug", Shape::Slug, "The template's short name. It is unique, and cannot change later."),
    field("name", Shape::Name, "What the dashboard calls the template."),
    field("description", Shape::Text, "What the template is for."),
    field(
        "conditions",
        Shape::Conditions,
        "What an issue must be like to get this template. All must hold, so `{}` matches every issue.",
    ),
    field(
        "specificity",
        Shape::Specificity,
        "Of the templates that match, the highest wins. The default is 10, however many conditions there are.",
    ),
    field(
        "projectId",
        Shape::Text,
        "For this project's issues, the template ranks above all others, whatever their specificity. \
         Other issues can still get it: `conditions.projectId` keeps them out.",
    ),
];

pub(super) const CONDITIONS: &[Field] = &[
    field("type", Shape::IssueType, "The issue has this type."),
    field(
        "signalSource",
        Shape::SignalSource,
        "The issue's signal came from this source. Loop's webhooks write `github`, `sentry` and `posthog`.",
    ),
    field("labels", Shape::Labels, "The issue has every one of these labels. Case matters."),
    field("projectId", Shape::Text, "The issue is in this project. This does not raise the rank."),
    field(
        "hasFailedSessions",
        Shape::Flag,
        "Whether an issue with the same parent is `canceled` and has an `agentSummary`.",
    ),
    field(
        "hypothesisConfidence",
        Shape::Confidence,
        "The issue's own hypothesis has at least this confidence. An issue without one never matches, even for 0.",
    ),
];

const fn field(name: &'static str, shape: Shape, doc: &'static str) -> Field {
    Field { name, shape, doc }
}

pub(super) fn find(fields: &'static [Field], name: &str) -> Option<&'static Field> {
    fields.iter().find(|field| field.name == name)
}

impl Shape {
    pub(super) fn description(self) -> &'static str {
        match self {
            Shape::Slug => {
                "1 to 200 lowercase letters and digits, with single hyphens between them"
            }
            Shape::Name => "a string of 1 to 500 characters",
            Shape::Text | Shape::SignalSource => "a string",
            Shape::Conditions => "an object",
            Shape::Specificity => "a whole number from 0 to 100",
            Shape::IssueType => "an issue type",
            Shape::Labels => "a list of strings",
            Shape::Flag => "true or false",
            Shape::Confidence => "a number from 0 to 1",
        }
    }
}
