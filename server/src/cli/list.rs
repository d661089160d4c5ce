//! `prompt-lsp list`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use base::finding::Finding;
use project::check::check_with_keyed;
use project::inventory::{inventory, unsupported};
use serde::Serialize;

use super::format::Tally;
use super::paths::WorkingFolder;
use super::selection::Selection;
use super::text::harmless;
use super::{CANNOT_RUN, HOW_TO_CLAIM, findings_to_stderr, snapshot_for, to_stdout, write_json};

#[derive(clap::Args)]
pub(crate) struct List {
    /// The files and folders to look in, or FILE#KEY for one template inside a file
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A table and a summary
    #[default]
    Human,
    /// One array of templates
    Json,
}

/// Users' scripts depend on these names.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    template: String,
    /// An engine that is not supported has no name.
    syntax: Option<&'static str>,
    names_checked: bool,
    partial: bool,
    context: Vec<String>,
    /// Why the template is not checked at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl List {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        let (snapshot, folder) = (snapshot_for(&self.paths), WorkingFolder::current());
        let Selection { whole, files, keyed } = Selection::of(&snapshot, &self.paths)?;
        let mut mistakes = check_with_keyed(&snapshot, &files, &keyed);
        mistakes.retain(Finding::is_config_error);
        let (listed, unsupported) =
            (inventory(&snapshot, &files, &keyed), unsupported(&snapshot, &whole));
        let tally = Tally { unsupported: unsupported.len(), ..Tally::of(&listed) };

        let checked = listed.iter().map(|it| Row {
            template: folder.name(&it.template),
            syntax: Some(it.engine),
            names_checked: it.are_names_checked,
            partial: it.is_partial,
            context: it.context(&snapshot).iter().map(|note| folder.note(note)).collect(),
            reason: None,
        });
        let unchecked = unsupported.iter().map(|(template, reason)| Row {
            template: folder.name(template),
            syntax: None,
            names_checked: false,
            partial: false,
            context: Vec::new(),
            reason: Some(folder.note(reason)),
        });
        let mut rows = Vec::from_iter(checked.chain(unchecked));
        rows.sort_by(|a, b| a.template.cmp(&b.template));
        to_stdout(|out| match self.format {
            Format::Json => write_json(out, &rows),
            Format::Human if rows.is_empty() && mistakes.is_empty() => {
                write!(out, "Found no template.\n\n{HOW_TO_CLAIM}")
            }
            Format::Human => table(out, &rows).and_then(|()| writeln!(out, "Found {tally}")),
        })?;
        // A mistake in the config may hide templates, so the list must not pass for complete.
        findings_to_stderr(&mistakes);
        Ok(if mistakes.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(CANNOT_RUN) })
    }
}

fn table(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    let names = rows.iter().map(|it| it.template.chars().count()).max().unwrap_or_default();
    let syntaxes = rows.iter().map(|it| it.syntax.map_or(1, str::len)).max().unwrap_or_default();
    for row in rows {
        let (verdict, why) = match (&row.reason, row.names_checked) {
            (Some(reason), _) => ("not checked", reason.clone()),
            (None, true) => ("names checked", row.context.join(", ")),
            (None, false) => ("names unchecked", row.context.join(", ")),
        };
        let (name, syntax) = (&row.template, row.syntax.unwrap_or("-"));
        let line = format!("{name:names$}  {syntax:syntaxes$}  {verdict:15}  {why}");
        writeln!(out, "{}", harmless(&line))?;
    }
    Ok(())
}
