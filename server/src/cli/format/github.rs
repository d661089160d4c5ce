//! `--format github`: the workflow commands that GitHub Actions shows as annotations.

use std::cmp::Reverse;
use std::io::{self, Write};

use base::finding::{Finding, Severity};
use base::source::Location;

use super::human::summary;
use super::{Report, line_and_column};
use crate::cli::paths::WorkingFolder;
use crate::cli::text::{counted, harmless};

/// How many annotations of each level GitHub shows for one step. Its log has them all.
const SHOWN_PER_LEVEL: usize = 10;

pub(super) fn write(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let folder = WorkingFolder::current();
    let mut findings = Vec::from_iter(report.findings);
    findings.sort_by_key(|it| Reverse(it.severity));
    for finding in &findings {
        writeln!(out, "{}", command(finding, &folder))?;
    }
    let levels = findings.chunk_by(|a, b| a.severity == b.severity);
    let hidden = Vec::from_iter(levels.filter(|it| it.len() > SHOWN_PER_LEVEL).map(|level| {
        counted(level.len() - SHOWN_PER_LEVEL, &format!("more {}", level[0].severity.name()))
    }));
    if !hidden.is_empty() {
        let hidden = hidden.join(", ");
        writeln!(out, "GitHub annotates {SHOWN_PER_LEVEL} of each level. This log has {hidden}.")?;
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
