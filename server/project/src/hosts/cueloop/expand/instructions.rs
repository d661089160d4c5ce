//! The files of `agent.instruction_files`, laid out as they stand in front of a prompt.

use std::path::Path;

use base::limits::Limit;
use db::Snapshot;
use template::output::{RegionKind, RenderError};

use super::text::Text;
use crate::hosts::cueloop::settings::Settings;

/// Files outside `root` are read only if the environment may be shown. A `.env` file never is.
pub(super) fn read(
    snapshot: &Snapshot,
    root: &Path,
    settings: &Settings,
    is_verbatim: bool,
) -> Result<Text, RenderError> {
    let mut text = Text::default();
    for file in &settings.instruction_files {
        let section = match file.read(snapshot, root, is_verbatim)? {
            Some(source) => {
                let (path, content) = (file.path.display(), source.text().trim());
                Text::plain(format!("### Source: {path}\n\n{content}"))
            }
            None => Text::stand_in(format_args!("the instruction file {}", file.entry.text())),
        };
        append(&mut text, &section.marked(RegionKind::Partial, Some(file.entry.clone())))
            .map_err(|limit| RenderError::new(file.entry.clone(), limit))?;
    }
    Ok(text)
}

fn append(text: &mut Text, section: &Text) -> Result<(), Limit> {
    if text.as_str().is_empty() {
        text.push(&Text::stand_in("CueLoop's heading for instruction files"))?;
        text.push_str("\n\n")?;
    }
    text.push(section)?;
    text.push_str("\n\n---\n\n")
}
