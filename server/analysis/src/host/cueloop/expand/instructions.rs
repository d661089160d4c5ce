//! The files of `agent.instruction_files`, laid out as they stand in front of a prompt.

use std::path::Path;

use super::text::Text;
use crate::host::cueloop::settings::{InstructionFile, Settings};
use crate::limits::Limit;
use crate::output::{RegionKind, RenderError};
use crate::paths::normalize;
use crate::workspace::Snapshot;

const LARGEST_KIB: usize = 128;

/// Files outside `root` are read only if the environment may be shown. A `.env` file never is.
pub(super) fn read(
    snapshot: &Snapshot,
    root: &Path,
    settings: &Settings,
    reveals_environment: bool,
) -> Result<Text, RenderError> {
    let mut text = Text::default();
    for file in &settings.instruction_files {
        let path = normalize(&file.path);
        let real = snapshot.disk().real_path(&path);
        let is_inside = real.starts_with(snapshot.disk().real_path(root));
        let section =
            if !is_dotenv(&path) && !is_dotenv(&real) && (reveals_environment || is_inside) {
                section(snapshot, file, &path)?
            } else {
                Text::stand_in(format_args!("the instruction file {}", file.entry.text()))
            };
        append(&mut text, &section.marked(RegionKind::Partial, Some(file.entry.clone())))
            .map_err(|limit| RenderError::new(file.entry.clone(), limit))?;
    }
    Ok(text)
}

fn is_dotenv(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name == ".env" || name.starts_with(".env.")
}

fn append(text: &mut Text, section: &Text) -> Result<(), Limit> {
    if text.as_str().is_empty() {
        text.push(&Text::stand_in("CueLoop's heading for instruction files"))?;
        text.push_str("\n\n")?;
    }
    text.push(section)?;
    text.push_str("\n\n---\n\n")
}

fn section(snapshot: &Snapshot, file: &InstructionFile, path: &Path) -> Result<Text, RenderError> {
    let refusal = |cause: &str| {
        let message =
            format!("CueLoop refuses the instruction file {}: {cause}", file.entry.text());
        RenderError::new(file.entry.clone(), message)
    };
    let source = snapshot.source(path).map_err(|finding| refusal(&finding.message))?;
    if source.text().len() > LARGEST_KIB << 10 {
        return Err(refusal(&format!("it is over the host's limit of {LARGEST_KIB} KiB")));
    }
    match source.text().trim() {
        "" => Err(refusal("it is blank")),
        content => Ok(Text::plain(format!("### Source: {}\n\n{content}", file.path.display()))),
    }
}
