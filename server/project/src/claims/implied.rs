//! Takes the syntax of an entry that names none from the calls that render its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::finding::Finding;
use base::rule::Rule;
use base::source::TemplateId;
use db::Snapshot;
use template::checker::{Purpose, Role};

use super::traced::traced_around;
use super::{Engine, bindings_of, values};
use crate::config::{Config, config_for, config_in};
use crate::hosts::HOSTS;

/// The engine of a file that the entry at `index` claims in this role.
pub(super) fn engine(
    snapshot: &Snapshot,
    config: &Config,
    (index, role): (usize, Role),
    path: &Path,
) -> Option<Engine> {
    of_own_calls(snapshot, &path.into()).or_else(|| {
        let known = rendered_files(snapshot, config, index);
        // A partial that nothing calls yet is in the language of those who could.
        let of_any = known.values().next().filter(|_| role == Role::Partial);
        Engine::named(known.get(path).or(of_any)?)
    })
}

/// The engines that render the files of the entry at `index`.
pub(super) fn engines(snapshot: &Snapshot, config: &Config, index: usize) -> Vec<Engine> {
    let mut names = Vec::from_iter(rendered_files(snapshot, config, index).values().copied());
    let strings = strings_of(snapshot, config, index);
    names.extend(strings.filter_map(|it| of_own_calls(snapshot, &it)).map(|it| it.name()));
    names.sort_unstable();
    names.dedup();
    names.into_iter().filter_map(Engine::named).collect()
}

/// Reports the files of the entry at `index` whose syntax no call tells.
pub(super) fn problem(snapshot: &Snapshot, config: &Config, index: usize) -> Option<Finding> {
    let mut files = config.visible_files(snapshot);
    files.retain(|path| {
        claim(snapshot, config, index, path)
            .is_some_and(|role| engine(snapshot, config, (index, role), path).is_none())
    });

    let mut files = Vec::from_iter(files.iter().map(|path| config.relative(path)));
    let strings =
        strings_of(snapshot, config, index).filter(|it| of_own_calls(snapshot, it).is_none());
    files.extend(strings.map(|it| it.spelled_with(config.relative(&it.file))));
    let more = match files.len() {
        0 | 1 => String::new(),
        count => format!(" and {} more", count - 1),
    };
    let message = format!(
        "this entry needs `syntax` or `host`, since no call was found that renders `{}`{more}; \
         add one, or narrow `files`",
        files.first()?
    );
    Some(Finding::new(Rule::InvalidConfig, config.entries[index].location.clone(), message))
}

pub(super) fn of_own_calls(snapshot: &Snapshot, template: &TemplateId) -> Option<Engine> {
    let traced = traced_around(snapshot, &template.file)?;
    let calls = traced.calls.get(template)?;
    Engine::named(&calls.iter().find(|it| it.is_certain).or(calls.first())?.setup.syntax)
}

fn strings_of(
    snapshot: &Snapshot,
    config: &Config,
    index: usize,
) -> impl Iterator<Item = TemplateId> {
    let claimed = values::claimed_by(snapshot, config).into_iter();
    claimed.filter_map(move |(template, entry)| (entry == index).then_some(template))
}

/// What the entry at `index` makes of `path`, if that is its file.
fn claim(snapshot: &Snapshot, config: &Config, index: usize, path: &Path) -> Option<Role> {
    let (_, role) = config.entry_for(path).filter(|(winner, _)| *winner == index)?;
    let is_nearest = config_for(snapshot, path).is_some_and(|it| it.root == config.root);
    (is_nearest && !HOSTS.iter().any(|host| host.reserves(path))).then_some(role)
}

/// The name of the engine of each file that a call renders: the entry's own, and their partials.
fn rendered_files(
    snapshot: &Snapshot,
    config: &Config,
    index: usize,
) -> Arc<BTreeMap<PathBuf, &'static str>> {
    snapshot.remember_with_cutoff(&(config.root.to_path_buf(), index), |snapshot, (root, index)| {
        let mut engines = BTreeMap::new();
        let Some(config) = config_in(snapshot, root) else { return engines };
        let traced = traced_around(snapshot, config.source.path());
        for template in traced.iter().flat_map(|it| it.calls.keys()) {
            // Only a file with calls of its own is bound here, since any other would ask again.
            let is_ours = |path| {
                claim(snapshot, &config, *index, path).is_some()
                    && of_own_calls(snapshot, &path.into()).is_some()
            };
            if !template.as_file().is_some_and(is_ours) {
                continue;
            }
            for binding in bindings_of(snapshot, template).iter() {
                let parsed = binding.parse(snapshot).ok();
                let facts = parsed.map(|it| binding.check(snapshot, &it, Purpose::References));
                let reached = facts.iter().flat_map(|it| &it.reached).chain([template]);
                engines.extend(reached.map(|it| (it.file.to_path_buf(), binding.engine)));
            }
        }
        engines
    })
}
