//! Gathers the findings of a set of files.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::iter::zip;
use std::path::{Path, PathBuf};

use crate::config::CONFIG_NAME;
use crate::finding::Finding;
use crate::source::Span;
use crate::suppression::Suppressions;
use crate::workspace::{Snapshot, in_parallel};

impl Snapshot {
    /// The findings of these files, of the partials they call, and of the config, schemas and samples
    /// they rest on, sorted by file and place. Any file may be given.
    pub fn check(&self, paths: &[PathBuf]) -> Vec<Finding> {
        let (mut templates, mut findings) = (Vec::new(), Vec::new());
        let survey = |path: &Path| (self.config_findings(path), self.setup_by_path(path).is_some());
        for (path, (in_config, is_template)) in zip(paths, in_parallel(paths, |it| survey(it))) {
            findings.extend(in_config);
            if is_template {
                templates.push(path.clone());
            } else if let Some(companion) = self.companion(path) {
                // Otherwise its findings come with its template.
                if companion.templates.first().and_then(|it| self.companion_of(it)).is_none() {
                    let levels =
                        self.config_for(path).map(|it| it.levels.clone()).unwrap_or_default();
                    findings
                        .extend(companion.findings.into_iter().filter_map(|it| levels.apply(it)));
                }
                templates.extend(companion.templates);
            }
        }
        let beside = in_parallel(&templates, |template| self.findings_beside(template));
        findings.extend(beside.into_iter().flatten().flatten());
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
        findings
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
        for (index, entry) in config.entries.iter().enumerate() {
            if is_config || entry.is_input(path) {
                findings.extend(self.entry_setup(&config, index).problems.iter().cloned());
            }
        }
        findings
    }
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
