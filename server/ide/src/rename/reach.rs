//! Finds every template that a rename can affect, whichever config claims it.

use std::path::PathBuf;
use std::sync::Arc;

use db::{Ignored, Snapshot};
use project::binding::Binding;
use project::check::{Surroundings, surroundings, widest_folder};
use project::config::Config;
use template::symbol::Meaning;

use super::{Walk, check_owner, occurrences};
use crate::occurrences::{walks_over, walks_through};

pub(super) struct Reach {
    pub(super) walks: Vec<Walk>,
    /// The configs with a mistake, which may have callers that no walk starts from.
    pub(super) broken_configs: Vec<Arc<Config>>,
}

/// Finds how far a rename of the name at `offset` in the binding's template reaches.
pub(super) fn reach_of_rename(
    snapshot: &Snapshot,
    binding: &Binding,
    offset: usize,
    editor_folders: &[PathBuf],
) -> Reach {
    let (template, file) = (&binding.template, &*binding.template.file);
    let walks = walks_through(snapshot, template);
    let named = occurrences::at(&walks, template, offset);
    // Nothing calls this file, so no other template can see a name that it declares.
    let is_private = !binding.is_callable()
        && named.iter().all(|it| matches!(it.reference.symbol.meaning, Meaning::Local(_)));
    if is_private || named.is_empty() || named.iter().any(|it| check_owner(*it).is_err()) {
        return Reach { walks, broken_configs: Vec::new() };
    }

    // The program renders a template whether Git ignores it or not.
    let Surroundings { files, broken_configs } = surroundings(
        snapshot,
        &widest_folder(snapshot, binding, editor_folders),
        file,
        Ignored::Keep,
    );
    Reach { walks: walks_over(snapshot, files), broken_configs }
}
