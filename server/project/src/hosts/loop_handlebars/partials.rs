//! Stand-ins for the five partials that Loop registers.
//!
//! The words are ours. The fields that they read, their headings and their endings are Loop's: the
//! first two end in a code fence with no newline after it.

use crate::binding::StandIn;

pub(super) const PARTIALS: &[StandIn] = &[
    StandIn {
        name: "api_reference",
        doc: "Shows the agent how to create, update, comment on and relate issues. \
              It ends in a code fence with no newline, so leave a blank line after it.",
        text: include_str!("partials/api_reference.hbs"),
    },
    StandIn {
        name: "review_instructions",
        doc: "Asks the agent to rate this prompt when it is done. \
              It ends in a code fence with no newline, so leave a blank line after it.",
        text: include_str!("partials/review_instructions.hbs"),
    },
    StandIn {
        name: "parent_context",
        doc: "The parent issue, with its description and hypothesis. Empty without a parent.",
        text: include_str!("partials/parent_context.hbs"),
    },
    StandIn {
        name: "sibling_context",
        doc: "A bullet for each sibling issue. Empty without siblings.",
        text: include_str!("partials/sibling_context.hbs"),
    },
    StandIn {
        name: "project_and_goal_context",
        doc: "The project, and the progress of its goal. Empty without a project.",
        text: include_str!("partials/project_and_goal_context.hbs"),
    },
];
