//! Gathers the findings of a set of files.

mod callers;
mod calls;
mod computed_callers;
mod draft;
mod merging;
mod outer_comments;
mod run;
mod surroundings;
mod unasked_fixes;
mod unchecked;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::finding::Finding;
use base::source::{Span, TemplateId};
use db::{Snapshot, in_parallel};
use rustc_hash::FxHashSet;
use template::suppression::Suppressions;

pub use self::callers::{outermost_runs, roots_of, templates_below};
pub use self::calls::RENDERED_BY;
pub use self::draft::check_draft;
use self::merging::{cut_at_limit, sort_and_merge};
pub use self::outer_comments::outline_of;
use self::run::contained;
pub use self::run::{Run, facts_of, references_from, run_of, uses_from};
pub use self::surroundings::{Surroundings, surroundings, widest_folder};
use self::unasked_fixes::doubt_real_names;
pub use self::unasked_fixes::{confirm_with_all_callers, obstacles_to_fixing};
pub use self::unchecked::not_checked;
use self::unchecked::{unlistable_folder, waived_requirements};
use crate::claims::{
    bindings_of, companion_of, config_problems, entry_problems, is_template, read_companion,
    templates_of_source, traced, values,
};
use crate::config::{CONFIG_NAME, config_for};

/// The findings of these files, of the partials they call, and of the config, schemas and samples
/// they rest on, sorted by file and place. Any file may be given.
pub fn check(snapshot: &Snapshot, paths: &[PathBuf]) -> Vec<Finding> {
    check_with_keyed(snapshot, paths, &[])
}

/// Like [`check`], and also checks the `keyed` templates, but not the rest of their files.
pub fn check_with_keyed(
    snapshot: &Snapshot,
    paths: &[PathBuf],
    keyed: &[TemplateId],
) -> Vec<Finding> {
    // Several files are gathered in parallel, where each thread would start the same trace.
    if let [_, path, ..] = paths {
        traced::discovering(snapshot, path);
    }
    let mut templates = keyed.to_vec();
    let mut findings =
        Vec::from_iter(keyed.iter().flat_map(|it| config_findings(snapshot, &it.file)));
    let gathered = in_parallel(paths, |path| contained(path, || gather(snapshot, path)));
    for outcome in gathered {
        let (more_templates, more) = outcome.unwrap_or_else(|it| (Vec::new(), vec![it]));
        templates.extend(more_templates);
        findings.extend(more);
    }
    let beside = in_parallel(&templates, |template| {
        let beside =
            contained(&template.file, || findings_beside(snapshot, template).unwrap_or_default());
        beside.unwrap_or_else(|failure| vec![failure])
    });
    findings.extend(beside.into_iter().flatten());
    findings.extend(template_findings(snapshot, &templates).into_iter().map(Finding::in_file));
    outer_comments::apply(snapshot, paths, &mut findings);
    sort_and_merge(&mut findings);
    calls::once_for_each_setup(&mut findings);
    cut_at_limit(&mut findings);
    findings
}

/// The templates that `path` stands for, and the findings that need no template.
fn gather(snapshot: &Snapshot, path: &Path) -> (Vec<TemplateId>, Vec<Finding>) {
    let mut findings = config_findings(snapshot, path);
    if is_template(snapshot, path) {
        return (vec![path.into()], findings);
    }
    let Some(companion) = read_companion(snapshot, path) else {
        findings.extend(unlistable_folder(snapshot, path));
        findings.extend(values::problem(snapshot, path));
        findings.extend(calls::source_findings(snapshot, path));
        return (templates_of_source(snapshot, path), findings);
    };
    // Otherwise its findings come with its template.
    if companion.templates.first().and_then(|it| companion_of(snapshot, it)).is_none() {
        let levels = config_for(snapshot, path).map(|it| it.levels.clone()).unwrap_or_default();
        findings.extend(companion.findings.into_iter().filter_map(|it| levels.apply(it)));
    }
    (companion.templates, findings)
}

/// The findings of the template's own companion, at the template's levels.
fn findings_beside(snapshot: &Snapshot, template: &TemplateId) -> Option<Vec<Finding>> {
    let findings = read_companion(snapshot, &companion_of(snapshot, template)?)?.findings;
    let levels = bindings_of(snapshot, template).first()?.levels.clone();
    Some(findings.into_iter().filter_map(|it| levels.apply(it)).collect())
}

fn template_findings(snapshot: &Snapshot, templates: &[TemplateId]) -> Vec<Finding> {
    let wanted: HashSet<&TemplateId> = templates.iter().collect();
    let mut runs = outermost_runs(snapshot, templates);
    // Whether a doubt is a mistake depends on the other callers of its partial too.
    // So does whether a fix is certain.
    let doubts = runs
        .iter()
        .flat_map(|run| run.doubts.iter().chain(run.findings.iter().filter(is_shared_fix)));
    let doubted = doubts.map(|it| it.location.id()).filter(|id| !wanted.contains(id));
    let doubted: Vec<TemplateId> = doubted.cloned().collect();
    if !doubted.is_empty() {
        runs = outermost_runs(snapshot, &[templates, &doubted].concat());
    }

    let provided = provided_places(&runs);
    let is_mistake = |it: &&Finding| !provided.contains(&(it.location.id(), it.location.span));
    let is_wanted = |finding: &Finding| {
        let mut places = finding.callers.iter().chain([&finding.location]);
        places.any(|place| wanted.contains(place.id()))
    };
    let suppressions = Suppressions::new(runs.iter().flat_map(|run| &run.suppressions));
    let raised =
        runs.iter().flat_map(|run| run.findings.iter().chain(run.doubts.iter().filter(is_mistake)));
    // Only of a wanted file are all callers known.
    let waived = waived_requirements(snapshot, templates, &runs);
    let mut findings = suppressions.unused(raised.chain(&waived), &wanted);
    findings.extend(waived.into_iter().filter(|it| !suppressions.silences(it)));
    for run in &runs {
        let all = run.findings.iter().chain(run.doubts.iter().filter(is_mistake));
        let all = all.filter(|it| !suppressions.silences(it));
        findings.extend(all.filter(|it| wanted.contains(&run.root) || is_wanted(it)).cloned());
    }
    computed_callers::excuse_provided_names(snapshot, &runs, &mut findings);
    // A name that another caller provides is no slip of the fingers.
    findings.iter_mut().filter(|it| !is_mistake(&&**it)).for_each(Finding::doubt_fixes);
    doubt_real_names(snapshot, &mut findings);
    findings
}

/// The places of those doubts and certain fixes at which some caller provides the name.
fn provided_places(runs: &[Arc<Run>]) -> FxHashSet<(&TemplateId, Span)> {
    let fixable = runs.iter().flat_map(|run| &run.findings).filter(|it| it.has_certain_fix());
    let in_question = runs.iter().flat_map(|run| &run.doubts).chain(fixable);
    // Each caller provides every other name of a partial, and a span is far quicker to hash than a path.
    let spans = FxHashSet::from_iter(in_question.map(|it| it.location.span));
    let provided = runs.iter().filter(|_| !spans.is_empty()).flat_map(|run| &run.provided);
    provided.filter(|it| spans.contains(&it.span)).map(|it| (it.id(), it.span)).collect()
}

/// The config's mistakes, which concern every file below it, and those of its inputs that concern `path`.
pub(crate) fn config_findings(snapshot: &Snapshot, path: &Path) -> Vec<Finding> {
    let Some(config) = config_for(snapshot, path) else { return Vec::new() };
    let mut findings = Vec::clone(&config_problems(snapshot, &config));
    let entries: Vec<usize> = if path.ends_with(CONFIG_NAME) {
        findings.extend(config.gaps(snapshot));
        (0..config.entries.len()).collect()
    } else {
        config
            .entries_near(path)
            .filter(|(_, it)| it.is_input(path))
            .map(|(index, _)| index)
            .collect()
    };
    findings.extend(entries.into_iter().flat_map(|index| entry_problems(snapshot, &config, index)));
    findings
}

/// Whether `--fix` would edit a partial, which other callers share.
fn is_shared_fix(finding: &&Finding) -> bool {
    !finding.callers.is_empty() && finding.has_certain_fix()
}
