//! The output formats of `check`, with one small renderer each.

mod excerpt;
mod github;
pub(super) mod human;
mod json;
mod sarif;

use std::fmt;
use std::io::{self, Write};

use base::finding::Finding;
use base::lines::{Columns, Position};
use base::source::{BOM, Source};
use project::inventory::Listed;

use crate::cli::text::counted;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// Source snippets and a summary
    #[default]
    Human,
    /// One array of findings
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

/// The result of one check.
pub(super) struct Report<'a> {
    pub(super) findings: &'a [Finding],
    pub(super) tally: Tally,
    /// How many findings `--since` has left out, and the name of its revision.
    pub(super) left_out: Option<(usize, &'a str)>,
}

/// How much a check covers.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    pub(super) templates: usize,
    /// How many of those have their names checked.
    pub(super) with_names: usize,
    /// How many more there are, whose engine is not supported.
    pub(super) unsupported: usize,
}

impl Tally {
    pub(super) fn of(templates: &[Listed]) -> Tally {
        let with_names = templates.iter().filter(|it| it.are_names_checked).count();
        Tally { templates: templates.len(), with_names, unsupported: 0 }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.templates > 0).then(|| format!("names checked in {}", self.with_names)),
            (self.unsupported > 0).then(|| format!("{} more not supported", self.unsupported)),
        ];
        let parts = Vec::from_iter(parts.into_iter().flatten());
        f.write_str(&counted(self.templates, "template"))?;
        if parts.is_empty() { Ok(()) } else { write!(f, " ({})", parts.join(", ")) }
    }
}

impl Format {
    pub(super) fn write(self, stdout: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
        match self {
            Format::Human => {
                human::Terminal::new(stdout, human::wants_colour(&io::stdout())).report(report)
            }
            Format::Json => json::write(stdout, report),
            Format::Github => github::write(stdout, report),
            Format::Sarif => sarif::write(stdout, report),
        }
    }
}

/// The line and column of `offset`, from 1 and in characters. As in editors, a BOM takes no column.
pub(super) fn line_and_column(source: &Source, offset: usize) -> (usize, usize) {
    let Position { line, column } = source.lines().position(offset, Columns::Chars);
    let is_after_bom = line == 0 && column > 0 && source.text().starts_with(BOM);
    (line + 1, column + 1 - usize::from(is_after_bom))
}
