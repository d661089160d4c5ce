//! CueLoop, which lets a project override its prompts with files in `.cueloop/prompts/`.

mod expand;
mod files;
mod placeholders;
mod settings;

use std::path::Path;

/// The project whose `.cueloop/prompts/` holds `path`, at any depth.
fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|folder| folder.ends_with(".cueloop/prompts"))?.parent()?.parent()
}
