//! A first check that leaves out the trace, and so all that the calls could still excuse.

use std::path::PathBuf;

use base::finding::Finding;
use base::rule::Rule;
use db::Snapshot;

use super::check;
use crate::claims::is_template;
use crate::config::config_for;

/// Those of `paths` that a config or a host claims, and the findings in them that need no trace.
pub fn check_draft(snapshot: &Snapshot, paths: &[PathBuf]) -> (Vec<PathBuf>, Vec<Finding>) {
    let draft = snapshot.draft();
    let claimed = Vec::from_iter(paths.iter().filter(|it| is_template(&draft, it)).cloned());
    let mut findings = check(&draft, &claimed);
    findings.retain(|it| {
        claimed.iter().any(|path| path == it.location.path()) && !may_be_excused(&draft, it)
    });
    (claimed, findings)
}

fn may_be_excused(draft: &Snapshot, finding: &Finding) -> bool {
    match finding.rule {
        // The calls may supply a helper, a partial with all that it reads, or an entry's syntax.
        Rule::UnknownHelper
        | Rule::UnknownPartial
        | Rule::MissingRequired
        | Rule::MaxTokens
        | Rule::UnusedSuppression
        | Rule::InvalidConfig => true,
        // They also add to `variables`. A name that is close to a listed one is a slip all the same.
        Rule::UnknownVariable if finding.fixes.is_empty() => {
            let path = finding.location.path();
            config_for(draft, path).is_some_and(|config| {
                config
                    .entry_for(path)
                    .is_some_and(|(index, _)| config.entries[index].has_only_variables())
            })
        }
        _ => false,
    }
}
