//! What is in `.cueloop/prompts/` but is no prompt to CueLoop.

use std::path::Path;

use base::finding::Finding;
use base::rule::Rule;
use base::source::{Location, Source, Span};
use base::suggest;
use db::{FileKind, Snapshot};

use super::files::{FILES, File, RETIRED_SCAN};

pub(super) const PROMPTS: &str = ".cueloop/prompts";

/// The prompts folder that holds `path`, at any depth.
pub(super) fn holding(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|folder| folder.ends_with(PROMPTS))
}

/// Whether CueLoop reads `path` in place of a built-in prompt.
pub(super) fn is_override(snapshot: &Snapshot, path: &Path) -> bool {
    File::at(path).is_some()
        && path.parent().is_some_and(|folder| folder.ends_with(PROMPTS))
        && (snapshot.is_open(path) || snapshot.kind(path) != FileKind::BrokenLink)
}

/// Judges a file below `folder` that is no override.
pub(super) fn stray(snapshot: &Snapshot, folder: &Path, path: &Path) -> Option<Finding> {
    let top = path.ancestors().find(|it| it.parent() == Some(folder))?;
    let message = match File::at(path) {
        _ if top != path && File::at(top).is_some() => return Some(not_a_file(top)),
        Some(_) if top == path => {
            "this link leads nowhere, so CueLoop uses its built-in prompt; a relative link starts from `.cueloop/prompts/`, so the `ln -s` commands in CueLoop's guide are wrong"
        }
        Some(_) => "CueLoop ignores subfolders; move this file up to `.cueloop/prompts/`",
        None => return misnamed(path, || start_of(snapshot, path)),
    };
    Some(Finding::new(Rule::IgnoredFile, start_of(snapshot, path), message))
}

/// The folders that have the name of a prompt. A walk does not list the empty ones.
pub(super) fn folders_in_the_way(snapshot: &Snapshot, folder: &Path) -> Vec<Finding> {
    let paths = FILES.iter().map(|file| folder.join(file.name));
    paths.filter(|it| snapshot.kind(it) == FileKind::Folder).map(|it| not_a_file(&it)).collect()
}

/// Reports a name that was meant to be that of a prompt. Notes and backups are left alone.
pub(super) fn misnamed(path: &Path, at: impl FnOnce() -> Location) -> Option<Finding> {
    let name = path.file_name()?.to_str()?;
    let advice = if name == RETIRED_SCAN {
        "each mode of scan has its own file now, such as `scan_general_v2.md`".to_owned()
    } else {
        let stem = path.file_stem()?.to_str()?;
        let is_backup = [".bak", ".orig", ".old", ".swp", "~"].iter().any(|it| name.ends_with(it));
        let stems = FILES.iter().map(|file| file.name.trim_end_matches(".md"));
        let exact = stems.clone().find(|known| *known == stem);
        let near = exact.or_else(|| Some(suggest::nearest(stem, stems)?.name));
        format!("did you mean `{}.md`?", near.filter(|_| !is_backup)?)
    };
    let message = format!("CueLoop never reads a file named `{name}`; {advice}");
    Some(Finding::new(Rule::IgnoredFile, at(), message))
}

fn not_a_file(path: &Path) -> Finding {
    let message = "this is a folder, and CueLoop fails when it reads it as a prompt";
    Finding::new(Rule::UnreadableFile, Source::new(path, "").at(Span::default()), message)
}

fn start_of(snapshot: &Snapshot, path: &Path) -> Location {
    snapshot.source(path).unwrap_or_else(|_| Source::new(path, "")).at(Span::default())
}
