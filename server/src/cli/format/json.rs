//! `--format json`. Users' scripts depend on these names.

use std::io::{self, Write};

use base::finding::Finding;
use base::source::Location;
use serde::Serialize;

use super::{Report, line_and_column};
use crate::cli::paths::WorkingFolder;
use crate::cli::write_json;

pub(super) fn write(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let folder = WorkingFolder::current();
    let rows: Vec<_> = report.findings.iter().map(|finding| Row::new(finding, &folder)).collect();
    write_json(out, &rows)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    /// Just past the last character.
    end_column: usize,
    severity: &'static str,
    code: &'static str,
    message: &'a str,
}

impl<'a> Row<'a> {
    fn new(finding: &'a Finding, folder: &WorkingFolder) -> Row<'a> {
        let Location { source, span } = &finding.location;
        let (line, column) = line_and_column(source, span.start);
        let (end_line, end_column) = line_and_column(source, span.end);
        Row {
            file: folder.relative(source.path()),
            line,
            column,
            end_line,
            end_column,
            severity: finding.severity.name(),
            code: finding.rule.name(),
            message: &finding.message,
        }
    }
}
