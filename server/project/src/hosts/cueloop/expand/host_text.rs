//! Stand-ins for the text that only CueLoop has.

use base::limits::Limit;

use super::text::Text;
use crate::hosts::cueloop::files::{File, WORKER};
use crate::hosts::cueloop::placeholders::Placeholder;
use crate::hosts::cueloop::settings::Settings;

/// Phase 3 finds the guidance by this.
pub(super) const GUIDANCE_HEADING: &str = "## PROJECT TYPE:";

pub(super) fn guidance(settings: &Settings) -> Result<Text, Limit> {
    let kind = if settings.value("project_type") == Some("Docs") { "docs" } else { "code" };
    let mut text = Text::plain(format!("\n{GUIDANCE_HEADING} {}\n\n", kind.to_uppercase()));
    text.push(&Text::stand_in(format_args!("CueLoop's advice for a {kind} project")))?;
    text.push_str("\n")?;
    Ok(text)
}

pub(super) fn repoprompt(tools: bool, plan: bool) -> Result<Text, Limit> {
    let mut text = Text::default();
    if tools {
        text.push(&Text::stand_in("CueLoop's instructions for the RepoPrompt tools"))?;
    }
    if tools && plan {
        text.push_str("\n\n")?;
    }
    if plan {
        text.push(&Text::stand_in("CueLoop's instructions for planning with RepoPrompt"))?;
    }
    Ok(text)
}

/// The default of a file that the project does not override.
pub(super) fn built_in(file: &File, settings: &Settings) -> Result<Text, Limit> {
    let mut text = Text::stand_in(format_args!("CueLoop's built-in {}", file.name));
    text.push_str("\n")?;
    if file.name == WORKER {
        text.push(&guidance(settings)?)?;
    }
    Ok(text)
}

pub(super) fn unknown(placeholder: &Placeholder) -> Text {
    Text::stand_in(placeholder.carries)
}

/// A value from the data, which in a sample may be the placeholder's stand-in.
pub(super) fn recognize(placeholder: &Placeholder, value: &str) -> Text {
    let stand_in = unknown(placeholder);
    if stand_in.as_str() == value { stand_in } else { Text::plain(value) }
}
