//! Compares what the program does with what a case expects.

use serde_json::Value;

use crate::case::{Case, Verdict};
use crate::project::Outcome;

pub(crate) fn faults(case: &Case) -> Vec<String> {
    let project = case.project();
    let output = case.output.as_ref().map(|it| output(&case.render(&project), it.as_deref()));
    let verdict = case.verdict.map(|it| verdict(&case.check(&project), it, case));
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

fn verdict(check: &Outcome, expected: Verdict, case: &Case) -> Result<(), String> {
    let has_nothing_to_check = check.code == Some(2) && check.stdout.is_empty();
    if has_nothing_to_check && case.whole && expected == Verdict::Clean {
        return Ok(());
    }
    let findings = findings(check)?;
    let of_level =
        |level: &str| Vec::from_iter(findings.iter().filter(|it| it["severity"] == level));
    let (verdict, worst) = match (of_level("error"), of_level("warning")) {
        (errors, _) if !errors.is_empty() => (Verdict::Error, errors),
        (_, warnings) if !warnings.is_empty() => (Verdict::Warning, warnings),
        _ => (Verdict::Clean, Vec::new()),
    };

    let is_clean = verdict == Verdict::Clean;
    let fits = match expected {
        Verdict::Accepted => verdict != Verdict::Error,
        Verdict::Found => !is_clean,
        _ => verdict == expected,
    };
    let is_config_refused = expected == Verdict::Found && check.code == Some(2);
    let is_at = |(file, line): &(String, u64)| {
        worst.iter().any(|it| it["file"] == **file && it["line"] == *line)
    };
    let fault = if !fits {
        format!("expected the verdict {expected:?}, got {verdict:?}")
    } else if check.code != Some(i32::from(!is_clean)) && !is_config_refused {
        format!("the verdict is {verdict:?}, but the exit code is {:?}", check.code)
    } else if let Some(line) =
        case.line.filter(|line| !is_clean && worst.iter().all(|it| it["line"] != *line))
    {
        format!("expected the {verdict:?} on line {line}")
    } else if !case.at.is_empty() && !case.at.iter().any(is_at) {
        format!("expected the {verdict:?} at one of {:?}", case.at)
    } else {
        return Ok(());
    };
    Err(format!("{fault}: {}", Value::Array(findings)))
}
