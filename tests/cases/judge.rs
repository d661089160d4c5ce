//! Compares what the program does with what a case expects.

use serde_json::Value;

use crate::case::{Case, Verdict};
use crate::project::Outcome;

pub(crate) fn faults(case: &Case) -> Vec<String> {
    let project = case.project();
    let output = case.output.as_ref().map(|it| output(&case.render(&project), it.as_deref()));
    let verdict = case.verdict.map(|it| verdict(&case.check(&project), it, case.line));
    [output, verdict].into_iter().flatten().filter_map(Result::err).collect()
}

/// With no `expected` text, the render must fail.
pub(crate) fn output(render: &Outcome, expected: Option<&str>) -> Result<(), String> {
    match expected {
        Some(text) if render.code == Some(0) && render.stdout == text => Ok(()),
        Some(text) => Err(format!("expected the output {text:?}, got {render:?}")),
        None if render.code == Some(1) && !render.stderr.is_empty() => Ok(()),
        None => Err(format!("expected a failure with a message, got {render:?}")),
    }
}

pub(crate) fn findings(check: &Outcome) -> Result<Vec<Value>, String> {
    serde_json::from_str(&check.stdout).map_err(|_| format!("expected JSON, got {check:?}"))
}

fn verdict(check: &Outcome, expected: Verdict, line: Option<u64>) -> Result<(), String> {
    let findings = findings(check)?;
    let lines_of = |severity: &str| -> Vec<Option<u64>> {
        let matching = findings.iter().filter(|finding| finding["severity"] == severity);
        matching.map(|finding| finding["line"].as_u64()).collect()
    };
    let (verdict, lines) = match (lines_of("error"), lines_of("warning")) {
        (errors, _) if !errors.is_empty() => (Verdict::Error, errors),
        (_, warnings) if !warnings.is_empty() => (Verdict::Warning, warnings),
        _ => (Verdict::Clean, Vec::new()),
    };

    let is_clean = verdict == Verdict::Clean;
    let fault =
        if verdict != expected && (expected != Verdict::Accepted || verdict == Verdict::Error) {
            format!("expected the verdict {expected:?}, got {verdict:?}")
        } else if check.code != Some(i32::from(!is_clean)) {
            format!("the verdict is {verdict:?}, but the exit code is {:?}", check.code)
        } else if let Some(line) = line.filter(|_| !is_clean && !lines.contains(&line)) {
            format!("expected the {verdict:?} on line {line}")
        } else {
            return Ok(());
        };
    Err(format!("{fault}: {}", Value::Array(findings)))
}
