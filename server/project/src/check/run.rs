//! Runs the checker from one outermost template, and remembers the result.

use std::collections::HashSet;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;

use base::finding::Finding;
use base::rule::Rule;
use base::source::{Location, TemplateId};
use db::Snapshot;
use ecow::EcoString;
use template::checker::{ComputedCall, Facts, Purpose};
use template::operand::Use;
use template::parse::Template;
use template::suppression::Seen;
use template::symbol::Reference;

use crate::binding::Binding;
use crate::claims::bindings_of;

/// What a check keeps of one outermost template, over all its bindings.
pub struct Run {
    pub root: TemplateId,
    pub findings: Vec<Finding>,
    pub(super) doubts: Vec<Finding>,
    pub(super) provided: Vec<Location>,
    pub reached: Vec<TemplateId>,
    pub are_names_checked: bool,
    pub(super) computed_calls: Vec<ComputedCall>,
    /// The names that a finding or a doubt misses in the outermost context, each with its place.
    pub(super) missing_names: Vec<(Location, EcoString)>,
    pub(super) suppressions: Vec<Seen>,
}

impl Run {
    fn of(root: &TemplateId, walks: Vec<Facts>) -> Run {
        let mut run = Run {
            root: root.clone(),
            findings: Vec::new(),
            doubts: Vec::new(),
            provided: Vec::new(),
            reached: Vec::new(),
            are_names_checked: false,
            computed_calls: Vec::new(),
            missing_names: Vec::new(),
            suppressions: Vec::new(),
        };
        for facts in walks {
            run.missing_names.extend(missing_names_in(&facts));
            run.findings.extend(facts.findings);
            run.doubts.extend(facts.doubts);
            run.provided.extend(facts.provided);
            run.reached.extend(facts.reached);
            run.are_names_checked |= facts.are_names_checked;
            run.computed_calls.extend(facts.computed_calls);
            run.suppressions.push(facts.suppressions);
        }
        run
    }

    /// Whether a render may call partials that the check has not reached.
    pub(crate) fn may_reach_more(&self) -> bool {
        !self.computed_calls.is_empty()
            || self.findings.iter().any(|it| it.rule == Rule::LimitExceeded)
    }
}

/// What the editor features keep of one.
struct Names {
    references: Arc<Vec<Reference>>,
    uses: Arc<Vec<Use>>,
}

pub fn run_of(snapshot: &Snapshot, root: &TemplateId) -> Arc<Run> {
    snapshot.remember_update(root, |snapshot, root, earlier: Option<&Arc<Run>>| {
        // Each key in an open partial checks its callers again, so their parses are worth keeping.
        let calls_open_file =
            earlier.is_some_and(|run| run.reached.iter().any(|it| snapshot.is_open(&it.file)));
        let parse = if calls_open_file { Binding::parse_and_keep } else { Binding::parse };
        let walks = contained(&root.file, || {
            let findings = |it: &Arc<Binding>| walk(snapshot, it, Purpose::Findings, parse);
            bindings_of(snapshot, root).iter().map(findings).collect()
        });
        let walks =
            walks.unwrap_or_else(|it| vec![Facts { findings: vec![it], ..Facts::default() }]);
        Arc::new(Run::of(root, walks))
    })
}

fn missing_names_in(facts: &Facts) -> Vec<(Location, EcoString)> {
    let raised = facts.findings.iter().chain(&facts.doubts);
    let raised: HashSet<_> = raised.map(|it| (it.location.id(), it.location.span)).collect();
    let at_root = facts.absences.iter().filter(|it| it.owner.is_root());
    let reported = at_root.filter(|it| raised.contains(&(it.location.id(), it.location.span)));
    reported.map(|it| (it.location.clone(), it.name.clone())).collect()
}

/// The references in `root` and in the partials that it calls.
pub fn references_from(snapshot: &Snapshot, root: &TemplateId) -> Arc<Vec<Reference>> {
    Arc::clone(&names_from(snapshot, root).references)
}

/// What `root` and the partials that it calls read of the context.
pub fn uses_from(snapshot: &Snapshot, root: &TemplateId) -> Arc<Vec<Use>> {
    Arc::clone(&names_from(snapshot, root).uses)
}

fn names_from(snapshot: &Snapshot, root: &TemplateId) -> Arc<Names> {
    snapshot.remember(root, |snapshot, root| {
        let first = bindings_of(snapshot, root).first().cloned();
        let facts =
            first.map(|binding| walk(snapshot, &binding, Purpose::References, Binding::parse));
        let Facts { references, uses, .. } = facts.unwrap_or_default();
        Names { references: references.into(), uses: uses.into() }
    })
}

/// What a walk from `root` finds, for each of its bindings.
pub fn facts_of(snapshot: &Snapshot, root: &TemplateId, purpose: Purpose<'_>) -> Vec<Facts> {
    bindings_of(snapshot, root)
        .iter()
        .map(|it| walk(snapshot, it, purpose, Binding::parse))
        .collect()
}

fn walk(
    snapshot: &Snapshot,
    binding: &Arc<Binding>,
    purpose: Purpose<'_>,
    parse: fn(&Binding, &Snapshot) -> Result<Arc<Template>, Finding>,
) -> Facts {
    let template = match purpose {
        Purpose::Completion(probe) if *probe.template.source.id() == binding.template => {
            Ok(Arc::clone(&probe.template))
        }
        _ => parse(binding, snapshot),
    };
    let problems = Arc::clone(&binding.problems);
    let mut facts = match template {
        Ok(template) => {
            let binding = Arc::clone(binding).with_front_matter(&template);
            let mut facts = binding.check(snapshot, &template, purpose);
            facts.are_names_checked = binding.checks_names();
            if matches!(purpose, Purpose::Findings) {
                super::calls::review(snapshot, &binding, &template, &mut facts);
            }
            facts
        }
        Err(unreadable) => {
            Facts { findings: Vec::from_iter(binding.levels.apply(unreadable)), ..Facts::default() }
        }
    };
    facts.findings.extend(problems.iter().cloned());
    facts
}

/// Turns a panic into a finding of the file at `path`, so that the other files are still checked.
pub(super) fn contained<T>(path: &Path, work: impl FnOnce() -> T) -> Result<T, Finding> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| {
        let message = "a bug in prompt-lsp stopped the check of this file; please report it";
        Finding::of_file(Rule::UnreadableFile, path, message)
    })
}

#[cfg(test)]
mod tests {
    use std::io;

    use db::{Child, Disk, FileKind, Workspace};

    use super::*;

    struct FaultyDisk;

    impl Disk for FaultyDisk {
        fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
            Ok(match path.file_name().and_then(|name| name.to_str()) {
                Some("prompt-lsp.toml") => "[[templates]]\nfiles = ['*']\nsyntax = 'go'".into(),
                Some("a") => panic!("a bug"),
                _ => "{{end}}".into(),
            })
        }

        fn kind(&self, _: &Path) -> FileKind {
            FileKind::File
        }

        fn list(&self, _: &Path) -> io::Result<Vec<Child>> {
            Ok(Vec::new())
        }

        fn env(&self, _: &str) -> Option<String> {
            None
        }
    }

    #[test]
    fn a_panic_is_a_finding_of_its_file() {
        let snapshot = Workspace::new(Arc::new(FaultyDisk)).snapshot();
        let findings = crate::check(&snapshot, &["/a".into(), "/b".into()]);
        let found: Vec<_> = findings.iter().map(|it| (it.location.path(), it.rule)).collect();
        let (a, b) = (Path::new("/a"), Path::new("/b"));
        assert_eq!(found, [(a, Rule::UnreadableFile), (b, Rule::SyntaxError)]);
    }
}
