//! `--format github`: the workflow commands that GitHub Actions shows as annotations.

use std::io::{self, Write};

use base::finding::{Finding, Severity};
use base::source::Location;

use super::human::{harmless, summary};
use super::{Report, line_and_column};
use crate::cli::paths::WorkingFolder;

pub(super) fn write(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let folder = WorkingFolder::current();
    for finding in report.findings {
        writeln!(out, "{}", command(finding, &folder))?;
    }
    writeln!(out, "{}", summary(report))
}

fn command(finding: &Finding, folder: &WorkingFolder) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    };
    let Location { source, span } = &finding.location;
    let (line, column) = line_and_column(source, span.start);
    let (end_line, end_column) = line_and_column(source, span.end);
    let file = property(&folder.relative(source.path()));
    let mut properties = format!("file={file},line={line},endLine={end_line}");
    // GitHub takes columns only within one line.
    if line == end_line {
        properties += &format!(",col={column},endColumn={end_column}");
    }

    // The log shows the message alone, so that names the place too.
    let mut message = format!("{}: {}", folder.place(&finding.location), finding.message);
    message = data(&harmless(&message));
    for caller in finding.callers.iter().rev() {
        message += &format!("%0Acalled from {}", data(&harmless(&folder.place(caller))));
    }
    for (place, text) in finding.related_places() {
        message += &format!("%0A{}", data(&harmless(&format!("{text}: {}", folder.place(&place)))));
    }
    format!("::{level} {properties},title={}::{message}", finding.rule.name())
}

fn data(text: &str) -> String {
    harmless(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
