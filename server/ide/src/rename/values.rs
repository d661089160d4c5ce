//! What a rename must see to when the name is that of a value in the context.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use base::finding::Finding;
use base::source::{Location, Span};
use base::types::Type;
use db::Snapshot;
use program::editing::{Key, is_parameter_on_the_way};
use project::binding::Binding;
use project::check::{run_of, uses_from};
use project::claims::binding_of;
use template::checker::Role;
use template::operand::{Step, Use};
use template::symbol::{Meaning, Reference};

use super::supplies::{Supply, Value, at_line};
use super::{Occurrence, Rename, Walk, occurrences, short_name};
use crate::values::{Lookup, look_up, path_of};

/// The values among the things that one rename changes, each once for each outermost template.
pub(super) struct Values<'a>(Vec<(&'a Walk, Value<'a>)>);

impl<'a> Values<'a> {
    pub(super) fn of(found: &[Occurrence<'a>]) -> Values<'a> {
        let mut seen = HashSet::new();
        let values = found.iter().filter_map(|&Occurrence { walk, reference }| {
            let (path, name) = (path_of(&reference.symbol)?, &*reference.symbol.name);
            seen.insert((&walk.root, path))
                .then(|| (walk, Value { binding: &walk.binding, path, name }))
        });
        Values(values.collect())
    }

    /// The reads, in any of `walks`, of a value that has a key in common with one of these.
    pub(super) fn sharing_a_supply(
        &self,
        snapshot: &Snapshot,
        walks: &'a [Walk],
    ) -> Vec<Occurrence<'a>> {
        let Some((_, Value { name, .. })) = self.0.first() else { return Vec::new() };
        let keys_of = |value: Value<'_>| {
            value.keys(snapshot).into_iter().map(|it| (it.id().clone(), it.span))
        };
        let own: HashSet<_> = self.0.iter().flat_map(|(_, value)| keys_of(*value)).collect();
        let mut namesakes =
            Vec::from_iter(occurrences::all(walks).filter(|it| it.reference.symbol.name == *name));
        let Values(mut sharing) = Values::of(&namesakes);
        sharing.retain(|(_, value)| keys_of(*value).any(|it| own.contains(&it)));
        let sharing: HashSet<_> = sharing.iter().map(|(walk, it)| (&walk.root, it.path)).collect();
        namesakes.retain(|it| {
            path_of(&it.reference.symbol)
                .is_some_and(|path| sharing.contains(&(&it.walk.root, path)))
        });
        namesakes
    }

    pub(super) fn supplies(&self, snapshot: &Snapshot) -> Result<Vec<Supply>, String> {
        let mut supplies = Vec::new();
        let has_calls = self.0.iter().any(|(walk, _)| walk.binding.calls.is_some());
        for (walk, value) in &self.0 {
            if has_calls && walk.binding.calls.is_none() && walk.binding.role == Role::Template {
                let file = short_name(&walk.root.file);
                return self.refuse(format!("{file} reads it too, and its call was not found"));
            }
            supplies.extend(value.supplies(snapshot).or_else(|reason| self.refuse(reason))?);
        }
        match supplies.is_empty() && !self.0.is_empty() {
            true => self.refuse("it is not known what puts it into the context".to_owned()),
            false => Ok(supplies),
        }
    }

    pub(super) fn check_name(
        &self,
        snapshot: &Snapshot,
        supplies: &[Supply],
        name: &str,
    ) -> Result<(), String> {
        if let Some(supply) = supplies.iter().find(|it| !it.key.accepts(name)) {
            return Err(at_line(&supply.name, &format!("cannot have `{name}` as a key")));
        }
        let mut calls =
            self.0.iter().flat_map(|(walk, _)| &walk.binding.calls).flat_map(|it| &it.all);
        let has_keywords = supplies.iter().any(|it| it.key == Key::Bare { is_python: true });
        if let Some(call) =
            calls.find(|it| has_keywords && is_parameter_on_the_way(snapshot, it, name))
        {
            return Err(at_line(
                call.site(),
                &format!("calls a function that has a parameter `{name}`"),
            ));
        }
        let is_taken = self
            .0
            .iter()
            .any(|(_, value)| contexts_of(value.binding).any(|it| has(it, value, name)));
        if is_taken { Err(format!("there is already a value `{name}`")) } else { Ok(()) }
    }

    /// Fails unless, `after` the rename, all that had the old name has the new one in its place, and
    /// no finding is new.
    pub(super) fn check_outcome(
        &self,
        before: &Snapshot,
        after: &Snapshot,
        rename: &Rename,
    ) -> Result<(), String> {
        for (walk, value) in &self.0 {
            let binding = binding_of(after, &walk.root);
            let renamed = Vec::from_iter(binding.iter().flat_map(|it| contexts_of(it)));
            if renamed.iter().any(|it| has(it, value, value.name)) {
                return self.refuse(
                    "it is declared or passed in more places than can be followed".to_owned(),
                );
            }
            let had_it = contexts_of(value.binding).map(|it| has(it, value, value.name));
            if !had_it.eq(renamed.iter().map(|it| has(it, value, &rename.name))) {
                return Err(format!(
                    "`{}` would not reach {}",
                    rename.name,
                    short_name(&walk.root.file)
                ));
            }
        }
        let roots: BTreeSet<PathBuf> =
            self.0.iter().map(|(it, _)| it.root.file.to_path_buf()).collect();
        let roots = Vec::from_iter(roots);
        let [old, new] = [before, after].map(|it| project::check(it, &roots));
        let count =
            |all: &[Finding], like: &Finding| all.iter().filter(|it| it.rule == like.rule).count();
        match new.iter().find(|it| count(&new, it) > count(&old, it)) {
            Some(finding) => {
                self.refuse(format!("that would cause a finding: {}", finding.message))
            }
            None => Ok(()),
        }
    }

    /// Fails if a template may read the value in a way that the check does not follow.
    pub(super) fn check_hidden_reads(&self, snapshot: &Snapshot) -> Result<(), String> {
        for (walk, value) in &self.0 {
            let (steps, owner) = (value.path.steps(), value.path.parent());
            let sees_the_key = |it: &Use| {
                it.is_whole && it.path != *value.path && steps.starts_with(it.path.steps())
                    || it.path.steps().split_last() == Some((&Step::Item, owner.steps()))
            };
            if uses_from(snapshot, &walk.root).iter().any(sees_the_key) {
                let file = short_name(&walk.root.file);
                return self.refuse(format!("{file} uses the whole object that holds it"));
            }
            if let Some(place) = unexplained_mention(snapshot, walk, value.name) {
                return self
                    .refuse(at_line(&place, "may read it in a way that cannot be followed"));
            }
        }
        Ok(())
    }

    fn refuse<T>(&self, reason: String) -> Result<T, String> {
        Err(format!("`{}` cannot be renamed: {reason}", self.0[0].1.name))
    }
}

/// The binding's own context, and that of each of its calls.
fn contexts_of(binding: &Binding) -> impl Iterator<Item = &Type> {
    let calls = binding.calls.iter().flat_map(|it| &it.all);
    [&binding.context].into_iter().chain(calls.map(|it| &it.context))
}

/// Whether in `context` the owner of the value has a field of this name.
fn has(context: &Type, value: &Value<'_>, name: &str) -> bool {
    let steps = [value.path.parent().steps(), &[Step::Key(name.into())]].concat();
    matches!(look_up(context, &steps), Lookup::Found { .. })
}

/// A place in a tag that has the name, and of which the walk cannot tell what it stands for.
fn unexplained_mention(snapshot: &Snapshot, walk: &Walk, name: &str) -> Option<Location> {
    let is_vague =
        |it: &Reference| matches!(&it.symbol.meaning, Meaning::Field(it) if it.is_computed());
    let references =
        Vec::from_iter(walk.references.iter().filter(|it| it.location.text().contains(name)));
    if let Some(vague) = references.iter().find(|it| is_vague(it) && it.symbol.name == name) {
        return Some(vague.location.clone());
    }
    let run = run_of(snapshot, &walk.root);
    [&walk.root].into_iter().chain(&run.reached).find_map(|id| {
        let template = walk.binding.parse_any(snapshot, id).ok()?;
        let outline = &template.outline;
        let is_unexplained = |word: &Span| {
            outline
                .tag_at(word.start)
                .is_some_and(|tag| outline.blocks.iter().all(|it| it.close != Some(tag)))
                && !references
                    .iter()
                    .any(|it| it.location.id() == id && it.location.span.covers(*word))
        };
        let word = occurrences::words(template.source.text(), name).find(is_unexplained)?;
        Some(template.source.at(word))
    })
}
