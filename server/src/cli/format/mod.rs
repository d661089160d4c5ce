//! The output formats of `check`, with one small renderer each.

mod excerpt;
mod github;
pub(super) mod human;
mod json;
mod sarif;

use std::io::{self, Write};

use base::finding::Finding;
use base::lines::{Columns, Position};
use base::source::Source;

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
    /// How many templates were checked.
    pub(super) templates: usize,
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

const BOM: char = '\u{feff}';

/// The line and column of `offset`, from 1 and in characters. As in editors, a BOM takes no column.
pub(super) fn line_and_column(source: &Source, offset: usize) -> (usize, usize) {
    let Position { line, column } = source.lines().position(offset, Columns::Chars);
    let is_after_bom = line == 0 && column > 0 && source.text().starts_with(BOM);
    (line + 1, column + 1 - usize::from(is_after_bom))
}
