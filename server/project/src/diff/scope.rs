//! Picks the prompts that are worth rendering: those that read something which differs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use base::finding::Finding;
use base::rule::Rule;
use base::source::TemplateId;
use db::{Contrast, FileKind, Snapshot, in_parallel};
use template::checker::Role;

use super::{Change, Sides, calls};
use crate::check::{config_findings, outermost_runs, run_of};
use crate::claims::{bindings_of, discover, values};
use crate::config::config_for;
use crate::inventory::templates_for;

/// What some paths stand for on one side.
pub(super) struct Scope {
    pub(super) templates: Vec<TemplateId>,
    /// The errors in configs, schemas, samples and claimed data files, which may hide templates.
    pub(super) mistakes: Vec<Finding>,
}

impl Scope {
    pub(super) fn of(snapshot: &Snapshot, paths: &[TemplateId]) -> Scope {
        let (mut files, mut templates) = (Vec::new(), Vec::new());
        for path in paths {
            match snapshot.kind(&path.file) {
                FileKind::File if path.key.is_some() => templates.push(path.clone()),
                FileKind::File => files.push(path.file.to_path_buf()),
                FileKind::Folder => files.extend(discover(snapshot, &path.file)),
                FileKind::Missing | FileKind::BrokenLink => {}
            }
        }
        templates.extend(in_parallel(&files, |it| templates_for(snapshot, it)).concat());

        let places = files.iter().map(PathBuf::as_path).chain(paths.iter().map(|it| &*it.file));
        let configs = places.filter_map(|it| config_for(snapshot, it));
        let configs = BTreeSet::from_iter(configs.map(|it| it.source.path().to_owned()));
        let mut mistakes =
            Vec::from_iter(configs.iter().flat_map(|it| config_findings(snapshot, it)));
        mistakes
            .extend(in_parallel(&files, |it| values::problem(snapshot, it)).into_iter().flatten());
        mistakes.retain(Finding::is_config_error);
        Scope { templates, mistakes }
    }
}

/// The prompts of each side that are `named` and may differ. A partial stands for its callers.
pub(super) fn prompts_to_compare(
    snapshots: Sides<&Snapshot>,
    contrast: &Contrast<'_>,
    named: Sides<&[TemplateId]>,
) -> Sides<Vec<TemplateId>> {
    let named = BTreeSet::from_iter(named.both().concat());
    let all = Vec::from_iter(named.iter().cloned());
    let verdicts = in_parallel(&all, |template| may_differ(snapshots, contrast, template));
    let suspects = all.iter().zip(verdicts).filter_map(|(it, verdict)| verdict.then_some(it));
    let suspects = BTreeSet::from_iter(suspects);

    let prompts = snapshots.map(|snapshot| {
        let own = existing(snapshot, suspects.iter().copied());
        let runs = outermost_runs(snapshot, &own);
        let runs = runs.iter().filter(|run| match named.contains(&run.root) {
            true => suspects.contains(&run.root),
            false => run.reached.iter().any(|it| suspects.contains(it)),
        });
        let is_prompt = |root: &TemplateId| {
            bindings_of(snapshot, root).iter().any(|it| it.role == Role::Template)
        };
        Vec::from_iter(runs.map(|run| run.root.clone()).filter(is_prompt))
    });
    // A prompt that has gained a caller is not removed.
    let prompts = BTreeSet::from_iter(prompts.both().concat());
    snapshots.map(|snapshot| existing(snapshot, &prompts))
}

/// On each side, the source files that may hide a prompt of the other side behind a syntax error.
pub(super) fn broken_sources(
    snapshots: Sides<&Snapshot>,
    changes: &[Change],
) -> Sides<Vec<Finding>> {
    let names = changes.iter().map(|it| it.names.as_ref().facing());
    let missing = Sides {
        before: Vec::from_iter(names.clone().map(|it| it.before)),
        after: Vec::from_iter(names.map(|it| it.after)),
    };
    snapshots.facing().zip(missing).map(|((own, other), names)| {
        let mut files = BTreeSet::new();
        for name in
            names.into_iter().filter_map(|(here, there)| there.as_ref().filter(|_| here.is_none()))
        {
            files.insert(name.file.to_path_buf());
            for calls in bindings_of(other, name).iter().filter_map(|it| it.calls.as_ref()) {
                let places = calls.all.iter().flat_map(|it| &it.chain).chain([&calls.setup.at]);
                files.extend(places.map(|it| it.path().to_owned()));
            }
        }
        let broken = files.iter().filter(|it| program::has_reader(it)).filter_map(|file| {
            let damage = program::damage_in(own, file);
            // What both sides have may be syntax that is only unknown to us.
            let is_new = damage.len() > program::damage_in(other, file).len();
            let message = "this file could not be read, since it has a syntax error here";
            is_new.then(|| Finding::new(Rule::InvalidConfig, damage[0].clone(), message))
        });
        broken.collect()
    })
}

/// An entry claims a path whether or not there is a file.
pub(super) fn exists(snapshot: &Snapshot, template: &TemplateId) -> bool {
    !bindings_of(snapshot, template).is_empty() && snapshot.has_file(&template.file)
}

fn existing<'a>(
    snapshot: &Snapshot,
    templates: impl IntoIterator<Item = &'a TemplateId>,
) -> Vec<TemplateId> {
    templates.into_iter().filter(|it| exists(snapshot, it)).cloned().collect()
}

/// A check reads what a render reads, with the few exceptions that are asked for here.
fn may_differ(snapshots: Sides<&Snapshot>, contrast: &Contrast<'_>, template: &TemplateId) -> bool {
    let bindings = snapshots.map(|snapshot| bindings_of(snapshot, template));
    if bindings.as_ref().map(|it| it.len()).differ() {
        return true;
    }
    let mut pairs = bindings.before.iter().zip(bindings.after.iter());
    let (run, differing) = contrast.during(|snapshot| run_of(snapshot, template));
    !differing.is_empty()
        || run.may_reach_more()
        || pairs.any(|(before, after)| {
            let pair = Sides { before: &**before, after: &**after };
            after.host.is_some_and(|it| it.reads_more_to_render())
                || pair
                    .map(|it| (it.engine, it.role, it.container.value().map(|it| it.text())))
                    .differ()
                || !calls::are_alike(pair)
        })
}
