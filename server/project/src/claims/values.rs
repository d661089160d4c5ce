//! The strings inside files that entries claim with `FILE#KEY`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::advice::Advice;
use base::data::Format;
use base::finding::{Finding, Severity};
use base::source::{Decoded, Source, Span, TemplateId};
use db::Snapshot;
use ecow::EcoString;

use super::traced::traced_around;
use crate::binding::{value_in, values_of};
use crate::config::file::inside_quotes;
use crate::config::keys::split_key;
use crate::config::patterns::Pattern;
use crate::config::{Config, config_for};
use crate::hosts::HOSTS;

/// Whether an entry looks for templates inside the file.
pub(super) fn is_searched(snapshot: &Snapshot, path: &Path) -> bool {
    config_for(snapshot, path).is_some_and(|it| it.looks_into(path))
        && !HOSTS.iter().any(|host| host.reserves(path))
}

/// The templates that entries claim inside the file, each with the index of its entry.
pub(super) fn claimed_in(snapshot: &Snapshot, path: &Path) -> Arc<BTreeMap<TemplateId, usize>> {
    if !is_searched(snapshot, path) {
        return Arc::default();
    }
    snapshot.remember_with_cutoff(path, |snapshot, path| {
        let config = config_for(snapshot, path);
        let claim = |steps: Vec<EcoString>| {
            let mut entries = config.as_ref()?.entries_near(path);
            let (index, _) = entries.find(|(_, entry)| entry.lists_value(path, &steps))?;
            Some((TemplateId::inside(path, &steps.join(".")), index))
        };
        keys_in(snapshot, path).into_iter().filter_map(claim).collect()
    })
}

/// The index of the entry that claims a string.
pub(super) fn entry_of(snapshot: &Snapshot, template: &TemplateId) -> Option<usize> {
    claimed_in(snapshot, &template.file).get(template).copied()
}

/// All the strings that the entries of `config` claim, each with the index of its entry.
pub(crate) fn claimed_by(snapshot: &Snapshot, config: &Config) -> Vec<(TemplateId, usize)> {
    let files = searched_files(snapshot, config);
    files.iter().flat_map(|path| BTreeMap::clone(&claimed_in(snapshot, path))).collect()
}

/// Why the strings of a data file that an entry looks into cannot be read.
pub(crate) fn problem(snapshot: &Snapshot, path: &Path) -> Option<Finding> {
    let is_data = Format::of(path).is_some() && is_searched(snapshot, path);
    (*is_data.then(|| values_of(snapshot, path))?).as_ref().err().cloned()
}

/// The text of a string. In source that is the text which its calls render, if any do.
pub(super) fn text_of(snapshot: &Snapshot, template: &TemplateId) -> Option<Arc<Source>> {
    if Format::of(&template.file).is_some() {
        return value_in(snapshot, template);
    }
    let traced = traced_around(snapshot, &template.file).unwrap_or_default();
    let rendered = traced.calls.get(template).into_iter().flatten().find_map(|it| it.text.clone());
    rendered.or_else(|| {
        let text = constants_in(snapshot, &template.file).get(template.key.as_deref()?)?.clone();
        Some(Source::decoded(template.clone(), text))
    })
}

/// Reports a pattern whose files are there, but give its entry no string.
pub(super) fn idle_pattern(
    snapshot: &Snapshot,
    config: &Config,
    index: usize,
    pattern: &Pattern,
) -> Option<Finding> {
    let (written, mut files) = (&pattern.written, searched_files(snapshot, config));
    files.retain(|path| pattern.matches(path));
    let (mut others, mut is_overruled) = (Vec::new(), false);
    for path in &files {
        // A file that cannot be read has a finding of its own.
        if problem(snapshot, path).is_some() {
            return None;
        }
        for steps in keys_in(snapshot, path) {
            let key = steps.join(".");
            if !pattern.matches_value(path, &steps) {
                others.push(key);
            } else if entry_of(snapshot, &TemplateId::inside(path, &key)) == Some(index) {
                return None;
            } else {
                is_overruled = true;
            }
        }
    }
    let (_, key) = split_key(written.get_ref())?;
    let end = inside_quotes(&config.source, written.span()).end;
    let span = Span::new(end.saturating_sub(key.len()), end);
    let advice = match (others.first(), &files[..]) {
        _ if is_overruled => Advice::new("`exclude` or a later entry takes all its strings"),
        (_, []) => {
            Advice::new("its files are excluded, samples or schemas, or a later entry takes them")
        }
        (None, _) => Advice::new("a key names a string in YAML, JSON, TOML or source code"),
        (Some(first), _) => Advice::nearest(key, span, others.iter().map(String::as_str))
            .filter(|_| config.source.text().get(span.range()) == Some(key))
            .unwrap_or_else(|| Advice::new(format!("the keys there are like `{first}`"))),
    };
    let idle = config.problem(written, format!("`{written}` matches no template"));
    Some(idle.with_severity(Severity::Warning).advised(advice))
}

fn searched_files(snapshot: &Snapshot, config: &Config) -> Vec<PathBuf> {
    if config.entries.iter().all(|it| it.values.iter().next().is_none()) {
        return Vec::new();
    }
    let mut files = config.visible_files(snapshot);
    files.retain(|path| {
        config.looks_into(path)
            && config_for(snapshot, path).is_some_and(|it| it.root == config.root)
    });

    files
}

/// The steps that lead to each string of a file.
fn keys_in(snapshot: &Snapshot, path: &Path) -> Vec<Vec<EcoString>> {
    if Format::of(path).is_some() {
        let values = values_of(snapshot, path);
        return values.iter().flat_map(|it| it.strings.values()).map(|it| it.0.clone()).collect();
    }
    let (traced, constants) = (traced_around(snapshot, path), constants_in(snapshot, path));
    let rendered = traced.iter().flat_map(|it| it.calls.keys()).filter(|it| *it.file == *path);
    let keys = rendered.filter_map(|it| it.key.as_deref()).chain(constants.keys().map(|it| &**it));
    keys.map(|key| key.split('.').map(EcoString::from).collect()).collect()
}

fn constants_in(snapshot: &Snapshot, path: &Path) -> Arc<BTreeMap<String, Decoded>> {
    snapshot.remember(path, program::constants)
}
