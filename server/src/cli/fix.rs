//! `prompt-lsp check --fix`

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use prompt_lsp_analysis::{Edit, Finding, Fix, Span, Target};

use super::format::human::harmless;
use super::paths::WorkingFolder;
use super::{atomic, snapshot_of_disk, to_stdout};
use crate::disk::absolute;

/// One fix can uncover another, but two must not undo each other for ever.
const MOST_ROUNDS: usize = 10;

/// Applies the certain fixes of `files`, and writes only at or below the paths that were `asked` for.
pub(super) fn run(files: &[PathBuf], asked: &[PathBuf], is_for_human: bool) -> anyhow::Result<()> {
    let asked: Vec<PathBuf> = asked.iter().map(|path| absolute(path)).collect();
    let folder = WorkingFolder::current();
    let (mut log, mut refused) = (String::new(), HashSet::new());
    for _ in 0..MOST_ROUNDS {
        let findings = snapshot_of_disk().check(files);
        let mut written = HashSet::new();
        for findings in findings.chunk_by(|a, b| a.location.path() == b.location.path()) {
            let source = &findings[0].location.source;
            let (path, chosen) = (source.path(), choose(findings));
            let is_asked = asked.iter().any(|asked| path.starts_with(asked));
            if chosen.is_empty() || !is_asked || refused.contains(path) {
                continue;
            }
            // Two links may lead to one file. The next round sees it afresh.
            if !written.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
                continue;
            }
            let name = folder.relative(path);
            let edits: Vec<Edit> = chosen.iter().flat_map(|(_, fix)| fix.edits.clone()).collect();
            let fixed = source.edited(&edits);
            if let Err(cause) = atomic::replace(path, source.text().as_bytes(), &fixed) {
                _ = writeln!(io::stderr(), "{}", harmless(&format!("cannot fix {name}: {cause}")));
                refused.insert(path.to_owned());
                continue;
            }
            for (Finding { location, rule, .. }, Fix { title, .. }) in chosen {
                let line = format!("fixed {name}:{} {}: {title}", location.line(), rule.name());
                log.extend([&*harmless(&line), "\n"]);
            }
        }
        if written.is_empty() {
            break;
        }
    }
    if is_for_human {
        return to_stdout(|out| out.write_all(log.as_bytes()));
    }
    _ = io::stderr().write_all(log.as_bytes());
    Ok(())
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
