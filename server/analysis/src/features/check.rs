//! Gathers the findings of a set of files.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::run::contained;
use crate::config::CONFIG_NAME;
use crate::finding::Finding;
use crate::limits::{Limit, MAX_FINDINGS};
use crate::rules::Rule;
use crate::source::Span;
use crate::suppression::Suppressions;
use crate::workspace::{Snapshot, in_parallel};

impl Snapshot {
    /// The findings of these files, of the partials they call, and of the config, schemas and samples
    /// they rest on, sorted by file and place. Any file may be given.
    pub fn check(&self, paths: &[PathBuf]) -> Vec<Finding> {
        let (mut templates, mut findings) = (Vec::new(), Vec::new());
        let gathered = in_parallel(paths, |path| contained(path, || self.gather(path)));
        for outcome in gathered {
            let (more_templates, more) = outcome.unwrap_or_else(|it| (Vec::new(), vec![it]));
            templates.extend(more_templates);
            findings.extend(more);
        }
        let beside = in_parallel(&templates, |template| {
            let beside = contained(template, || self.findings_beside(template).unwrap_or_default());
            beside.unwrap_or_else(|failure| vec![failure])
        });
        findings.extend(beside.into_iter().flatten());
        findings.extend(self.template_findings(&templates).into_iter().map(Finding::in_file));
        let order = |it: &Finding| (it.location.span, it.rule, Reverse(it.severity));
        findings.sort_by(|a, b| (a.location.path(), order(a)).cmp(&(b.location.path(), order(b))));
        findings.dedup_by(|later, first| {
            let repeats = later.repeats(first);
            if repeats {
                // A fix is certain only if every caller asks for it.
                for fix in &mut first.fixes {
                    fix.is_certain &=
                        later.fixes.iter().any(|it| it.is_certain && it.edits == fix.edits);
                }
            }
            repeats
        });
        cut_at_limit(&mut findings);
        findings
    }

    /// The templates that `path` stands for, and the findings that need no template.
    fn gather(&self, path: &Path) -> (Vec<PathBuf>, Vec<Finding>) {
        let mut findings = self.config_findings(path);
        if self.setup_by_path(path).is_some() {
            return (vec![path.to_owned()], findings);
        }
        let Some(companion) = self.companion(path) else {
            findings.extend(self.unlistable_folder(path));
            return (Vec::new(), findings);
        };
        // Otherwise its findings come with its template.
        if companion.templates.first().and_then(|it| self.companion_of(it)).is_none() {
            let levels = self.config_for(path).map(|it| it.levels.clone()).unwrap_or_default();
            findings.extend(companion.findings.into_iter().filter_map(|it| levels.apply(it)));
        }
        (companion.templates, findings)
    }

    /// The findings of the template's own companion, at the template's levels.
    fn findings_beside(&self, template: &Path) -> Option<Vec<Finding>> {
        let findings = self.companion(&self.companion_of(template)?)?.findings;
        let levels = self.setup(template)?.levels;
        Some(findings.into_iter().filter_map(|it| levels.apply(it)).collect())
    }

    fn template_findings(&self, templates: &[PathBuf]) -> Vec<Finding> {
        let wanted: HashSet<&Path> = templates.iter().map(PathBuf::as_path).collect();
        let mut runs = self.outermost_runs(templates);
        // Whether a doubt is a mistake depends on the other callers of its partial too.
        // So does whether a fix is certain.
        let doubts = runs
            .iter()
            .flat_map(|run| run.doubts.iter().chain(run.findings.iter().filter(is_shared_fix)));
        let doubted = doubts.map(|it| it.location.path()).filter(|path| !wanted.contains(path));
        let doubted: Vec<PathBuf> = doubted.map(Path::to_owned).collect();
        if !doubted.is_empty() {
            runs = self.outermost_runs(&[templates, &doubted].concat());
        }

        let has_doubts = runs
            .iter()
            .any(|run| !run.doubts.is_empty() || run.findings.iter().any(|it| is_shared_fix(&it)));
        let provided = runs.iter().filter(|_| has_doubts).flat_map(|run| &run.provided);
        let provided: HashSet<(&Path, Span)> = provided.map(|it| (it.path(), it.span)).collect();
        let is_mistake =
            |it: &&Finding| !provided.contains(&(it.location.path(), it.location.span));
        let is_wanted = |finding: &Finding| {
            let mut places = finding.callers.iter().chain([&finding.location]);
            places.any(|place| wanted.contains(place.path()))
        };
        let suppressions = Suppressions::new(runs.iter().map(|run| &run.suppressions));
        let raised = runs
            .iter()
            .flat_map(|run| run.findings.iter().chain(run.doubts.iter().filter(is_mistake)));
        // Only of a wanted file are all callers known.
        let mut findings = suppressions.unused(raised, &wanted);
        for run in &runs {
            let all = run.findings.iter().chain(run.doubts.iter().filter(is_mistake));
            let all = all.filter(|it| !suppressions.silences(it));
            findings.extend(all.filter(|it| wanted.contains(&*run.root) || is_wanted(it)).cloned());
        }
        // A name that another caller provides is no slip of the fingers.
        for finding in findings.iter_mut().filter(|it| !is_mistake(&&**it)) {
            finding.fixes.iter_mut().for_each(|fix| fix.is_certain = false);
        }
        findings
    }

    /// The config's mistakes, which concern every file below it, and those of its inputs that concern `path`.
    pub(super) fn config_findings(&self, path: &Path) -> Vec<Finding> {
        let Some(config) = self.config_for(path) else { return Vec::new() };
        let mut findings = config.problems.clone();
        let is_config = path.ends_with(CONFIG_NAME);
        if is_config {
            findings.extend(config.gaps(self));
        }
        for (index, entry) in config.entries.iter().enumerate() {
            if is_config || entry.is_input(path) {
                findings.extend(self.entry_setup(&config, index).problems.iter().cloned());
            }
        }
        findings
    }
}

/// Ends each file's list at the limit. The checker stops there by itself, but data files do not.
fn cut_at_limit(sorted: &mut Vec<Finding>) {
    for file in sorted.chunk_by_mut(|a, b| a.location.path() == b.location.path()) {
        if let Some(first_over) = file.get_mut(MAX_FINDINGS) {
            let location = first_over.location.clone();
            *first_over = Finding::new(Rule::LimitExceeded, location, Limit::Findings);
        }
    }
    let mut count = 0;
    sorted.dedup_by(|later, kept| {
        count = if later.location.path() == kept.location.path() { count + 1 } else { 0 };
        count > MAX_FINDINGS
    });
}

/// Whether the finding would have a partial changed unasked.
fn is_shared_fix(finding: &&Finding) -> bool {
    !finding.callers.is_empty() && finding.fixes.iter().any(|fix| fix.is_certain)
}

impl Finding {
    /// Two callers may word one mistake differently, but two required names are two mistakes.
    fn repeats(&self, other: &Finding) -> bool {
        let is_in_partial = !self.callers.is_empty() || !other.callers.is_empty();
        (self.rule, &self.location) == (other.rule, &other.location)
            && (is_in_partial || self.message == other.message)
    }
}
