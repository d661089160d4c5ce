//! `--format sarif`: SARIF 2.1.0, for code scanning services.

use std::io::{self, Write};

use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Location;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, line_and_column};
use crate::cli::paths::WorkingFolder;
use crate::cli::{explain, write_json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ENCODED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn write(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let folder = WorkingFolder::current();
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(Rule::ALL.iter().copied().map(descriptor)),
            }},
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(report.findings.iter().map(|it| result(it, &folder))),
        }],
    });
    write_json(out, &log)
}

fn descriptor(rule: Rule) -> Value {
    let why = rule.explanation().lines().next().unwrap_or_default();
    json!({
        "id": rule.name(),
        "shortDescription": {"text": literal(rule.summary())},
        "fullDescription": {"text": literal(why)},
        "help": {"text": literal(why), "markdown": literal(&explain::page(rule))},
        "defaultConfiguration": {"level": level(rule.default_severity())},
    })
}

fn result(finding: &Finding, folder: &WorkingFolder) -> Value {
    let mut result = json!({
        "ruleId": finding.rule.name(),
        "ruleIndex": Rule::ALL.iter().position(|rule| *rule == finding.rule),
        "level": level(finding.severity),
        "message": {"text": literal(&without_links(&finding.message))},
        "locations": [{"physicalLocation": physical_location(&finding.location, folder)}],
    });
    // A stand-in has no file to point at.
    let callers = finding.callers.iter().rev().filter(|caller| !caller.source.is_stand_in());
    let places = callers.map(|it| (it.clone(), "called from here")).chain(finding.related_places());
    let related = Vec::from_iter(places.enumerate().map(|(id, (place, text))| {
        json!({
            "id": id,
            "message": {"text": text},
            "physicalLocation": physical_location(&place, folder),
        })
    }));
    if !related.is_empty() {
        result["relatedLocations"] = related.into();
    }
    result
}

fn physical_location(Location { source, span }: &Location, folder: &WorkingFolder) -> Value {
    let (line, column) = line_and_column(source, span.start);
    let (end_line, end_column) = line_and_column(source, span.end);
    let uri = utf8_percent_encode(&folder.relative(source.path()), ENCODED_IN_PATHS).to_string();
    json!({
        "artifactLocation": {"uri": uri},
        "region": {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column},
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}

/// A single brace would start a placeholder (§3.11.5).
fn literal(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

/// `[text](target)` is a link even in plain text (§3.11.6). Other brackets, as in `docs[]`, are safe.
fn without_links(text: &str) -> String {
    match text.contains("](") {
        true => text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]"),
        false => text.to_owned(),
    }
}
