//! `prompt-lsp diff`

mod excerpt;
mod human;
mod json;
mod markdown;
mod wording;

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use base::source::TemplateId;
use db::{FileKind, Snapshot};
use project::claims::bindings_of;
use project::diff::{Comparison, Sides, compare};

use super::format::human::wants_colour;
use super::paths::{self, WorkingFolder};
use super::{CANNOT_RUN, FAULT_FOUND, findings_to_stderr, snapshot_for, to_stdout};
use crate::cli::text::harmless;
use crate::disk::absolute;
use crate::git::{Range, Repository, RevisionDisk};

#[derive(clap::Args)]
#[command(override_usage = "prompt-lsp diff [OPTIONS] [REV] [--] [PATH]...")]
pub(crate) struct Diff {
    /// What to compare the working tree with, or A..B, or A...B for B and its merge base with A [default: HEAD]
    #[arg(value_name = "REV")]
    revision: Option<PathBuf>,

    /// The files and folders to look in, or FILE#KEY for one template inside a file [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// What follows `--` is never taken for a revision.
    #[arg(last = true, hide = true)]
    sure_paths: Vec<PathBuf>,

    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Exit with 1 if any prompt differs
    #[arg(long)]
    exit_code: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// The changed words, and a summary
    #[default]
    Human,
    /// The same for a job summary or a comment on GitHub
    Markdown,
    /// One array of prompts
    Json,
}

/// What each format prints.
struct Report<'a> {
    comparison: &'a Comparison,
    /// What the user calls the before side.
    base: &'a str,
    folder: WorkingFolder,
}

impl Diff {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        let repository = Repository::around(&absolute(Path::new(".")))?;
        let (range, paths) = self.range_and_paths(&repository)?;
        let now = snapshot_for(&paths);
        let commits = Sides { before: Some(&range.before), after: range.after.as_ref() };
        let Sides { before, after } =
            commits.map(|commit| commit.map(|it| RevisionDisk::open(&repository, it)).transpose());
        let disks = Sides { before: before?, after: after? };
        let snapshots = disks
            .as_ref()
            .map(|disk| disk.as_ref().map_or_else(|| now.clone(), |it| it.snapshot_like(&now)));
        // The process ends next, and frees them at once.
        let snapshots = ManuallyDrop::new(snapshots);
        let snapshots = Sides::as_ref(&snapshots);

        let named = paths.iter().map(|path| on_either_side(snapshots, path, &repository));
        let comparison = compare(snapshots, &named.collect::<anyhow::Result<Vec<_>>>()?);
        disks.both().iter().flatten().try_for_each(|disk| disk.ensure_complete())?;
        // Every prompt that a broken file hides would pass for removed.
        if !comparison.mistakes.after.is_empty() {
            findings_to_stderr(&comparison.mistakes.after);
            return Ok(ExitCode::from(CANNOT_RUN));
        }

        let folder = WorkingFolder::current();
        let report = Report { comparison: &comparison, base: &range.before.name, folder };
        to_stdout(|out| match self.format {
            Format::Human => human::write(out, &report, wants_colour(&io::stdout())),
            Format::Markdown => out.write_all(markdown::page(&report).as_bytes()),
            Format::Json => json::write(out, &report),
        })?;
        // The Markdown page has these, since its reader sees no log.
        if !matches!(self.format, Format::Markdown) {
            let notes = wording::Wording::plain(&report).caveats();
            notes.iter().for_each(|note| _ = writeln!(io::stderr(), "note: {note}"));
        }
        let has_failed = self.exit_code && !comparison.changes.is_empty();
        Ok(if has_failed { ExitCode::from(FAULT_FOUND) } else { ExitCode::SUCCESS })
    }

    /// As in Git, the first argument may be a path if it is no revision, and `A B` means `A..B`.
    fn range_and_paths(&self, repository: &Repository) -> anyhow::Result<(Range, Vec<PathBuf>)> {
        let mut paths = [&self.paths[..], &self.sure_paths].concat();
        let first = self.revision.as_deref().unwrap_or(Path::new("HEAD"));
        let is_path = self.sure_paths.is_empty() && paths::file_and_key(first).is_ok();
        // Git would read `..` as HEAD against itself.
        let is_parent = first == Path::new("..");
        let range = match repository.range(&first.to_string_lossy()) {
            Ok(range) if !is_parent => range,
            Err(error) if !is_path || self.revision.is_none() => return Err(error),
            _ => {
                paths.insert(0, first.to_owned());
                repository.range("HEAD")?
            }
        };
        let second = self
            .paths
            .first()
            .filter(|it| paths.first() == Some(it) && paths::file_and_key(it).is_err());
        let both = second.and_then(|it| {
            repository.range(&format!("{}..{}", first.display(), it.display())).ok()
        });
        paths.drain(..usize::from(both.is_some()));
        paths.extend(paths.is_empty().then(|| ".".into()));
        Ok((both.unwrap_or(range), paths))
    }
}

/// The file, folder or template that `given` names, which may have been removed.
fn on_either_side(
    snapshots: Sides<&Snapshot>,
    given: &Path,
    repository: &Repository,
) -> anyhow::Result<TemplateId> {
    let text = given.to_str().unwrap_or_default();
    let keyed = text
        .rmatch_indices('#')
        .map(|(at, _)| TemplateId::inside(&absolute(Path::new(&text[..at])), &text[at + 1..]));
    let is_there = |named: &TemplateId| {
        snapshots.both().iter().any(|snapshot| {
            snapshot.kind(&named.file) != FileKind::Missing
                && (named.key.is_none() || !bindings_of(snapshot, named).is_empty())
        })
    };
    let Some(named) = [absolute(given).into()].into_iter().chain(keyed).find(is_there) else {
        bail!("neither side has a file, a folder or a template {}", paths::quoted(given));
    };
    if !snapshots.after.real_path(&named.file).starts_with(repository.root())
        && !named.file.starts_with(repository.root())
    {
        let root = harmless(&repository.root().to_string_lossy());
        bail!("{} is outside the repository at `{root}`", paths::quoted(given));
    }
    Ok(named)
}
