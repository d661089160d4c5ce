//! `prompt-lsp check --fix`

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use base::finding::{Finding, Fix, Target};
use base::limits::{MAX_FIX_ROUNDS, MAX_LISTED_OBSTACLES};
use base::source::{Edit, Span};
use db::Ignored;
use project::check::{check_with_keyed, confirm_with_all_callers, obstacles_to_fixing};

use super::paths::WorkingFolder;
use super::selection::Selection;
use super::since::Baseline;
use super::text::{counted, harmless};
use super::{atomic, snapshot_for, to_stdout};

/// Applies the certain fixes of the templates that `arguments` name. It writes only at or below those paths.
pub(super) fn run(
    arguments: &[PathBuf],
    since: Option<&str>,
    is_for_human: bool,
) -> anyhow::Result<()> {
    let mut snapshot = snapshot_for(arguments);
    let selection = Selection::of(&snapshot, arguments)?;
    let baseline = since.map(|it| Baseline::at(it, &snapshot, &selection)).transpose()?;
    let (Selection { files, keyed, .. }, asked) = (&selection, selection.named_paths());
    let folder = WorkingFolder::current();
    let obstacles = obstacles_to_fixing(&snapshot, &selection.involved_files());
    if !obstacles.is_empty() {
        explain(&obstacles, &folder);
        return Ok(());
    }
    let (mut log, mut refused) = (String::new(), HashSet::new());
    for round in 0..MAX_FIX_ROUNDS {
        let mut findings = check_with_keyed(&snapshot, files, keyed);
        if let Some(baseline) = &baseline {
            baseline.remove_old(&snapshot, &mut findings)?;
        }
        let broken_configs = confirm_with_all_callers(&snapshot, &mut findings, &[], Ignored::Keep);
        if let Some(config) = broken_configs.first().filter(|_| round == 0) {
            warn(&format!(
                "no file that others can include was fixed: {} has a mistake, which may hide callers",
                folder.relative(config.source.path())
            ));
        }
        let mut written = HashSet::new();
        for findings in findings.chunk_by(|a, b| a.location.path() == b.location.path()) {
            let source = &findings[0].location.source;
            let (path, chosen) = (source.path(), choose(findings));
            let is_asked = asked.iter().any(|asked| path.starts_with(asked));
            if chosen.is_empty() || !is_asked || refused.contains(path) {
                continue;
            }
            // Two links may lead to one file. The next round sees it afresh.
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            if written.contains(&real) {
                continue;
            }
            let name = folder.relative(path);
            let edits: Vec<Edit> = chosen.iter().flat_map(|(_, fix)| fix.edits.clone()).collect();
            let outcome = match asked.iter().any(|asked| holds(asked, &real)) {
                true => atomic::replace(&real, source.text().as_bytes(), &source.edited(&edits)),
                false => Err(anyhow!("a link leads out of the named paths, to {}", real.display())),
            };
            if let Err(cause) = outcome {
                warn(&format!("cannot fix {name}: {cause:#}"));
                refused.insert(path.to_owned());
                continue;
            }
            written.insert(real);
            for (Finding { location, rule, .. }, Fix { title, .. }) in chosen {
                let line = format!("fixed {name}:{} {}: {title}", location.line(), rule.name());
                log.extend([&*harmless(&line), "\n"]);
            }
        }
        if written.is_empty() {
            break;
        }
        snapshot = snapshot_for(arguments);
    }
    if is_for_human {
        return to_stdout(|out| out.write_all(log.as_bytes()));
    }
    _ = io::stderr().write_all(log.as_bytes());
    Ok(())
}

/// Whether the user has named the file at `real`, a path with no link in it, by naming `asked`.
fn holds(asked: &Path, real: &Path) -> bool {
    let Ok(target) = asked.canonicalize() else { return false };
    if target.is_dir() {
        return real.starts_with(target);
    }
    // A shell's `*` names links too, so a link counts only for a file beside it.
    let folder = asked.parent().and_then(|folder| folder.canonicalize().ok());
    target == real && real.parent() == folder.as_deref()
}

/// The report that follows has only the findings of the named paths, so these are listed here.
fn explain(obstacles: &[Finding], folder: &WorkingFolder) {
    let problems = counted(obstacles.len(), "problem");
    warn(&format!(
        "nothing was fixed: a fix could be wrong while the project has {problems} with its config, contexts or files"
    ));
    for Finding { location, rule, message, .. } in obstacles.iter().take(MAX_LISTED_OBSTACLES) {
        warn(&format!("  {} {}: {message}", folder.place(location), rule.name()));
    }
}

fn warn(line: &str) {
    _ = writeln!(io::stderr(), "{}", harmless(line));
}

/// The certain fixes of one file that do not touch each other. The others wait for the next round.
fn choose(findings: &[Finding]) -> Vec<(&Finding, &Fix)> {
    let text = findings[0].location.source.text();
    let mut certain: Vec<(Span, &Finding, &Fix)> = findings
        .iter()
        .filter(|it| {
            std::ptr::eq(it.location.source.text(), text) || it.location.source.text() == text
        })
        .filter_map(|finding| {
            let is_usable = |fix: &&Fix| fix.is_certain && matches!(fix.target, Target::Own);
            let fix = finding.fixes.iter().find(is_usable)?;
            let spans = fix.edits.iter().map(|edit| edit.span);
            Some((spans.clone().min()?.to(spans.max()?), finding, fix))
        })
        .collect();
    certain.sort_by_key(|(span, ..)| *span);
    certain.dedup_by(|(later, ..), (first, ..)| later.start <= first.end);
    certain.into_iter().map(|(_, finding, fix)| (finding, fix)).collect()
}
