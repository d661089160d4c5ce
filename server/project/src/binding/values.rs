//! The strings of a data file, by their keys.

use std::path::Path;
use std::sync::Arc;

use base::data::{self, Node};
use base::finding::Finding;
use base::source::{Source, TemplateId};
use db::Snapshot;
use ecow::EcoString;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub(crate) struct Values {
    pub(crate) file: Arc<Source>,
    /// In the order of the file. A key is the path to the string, with dots between its steps.
    pub(crate) strings: IndexMap<EcoString, (Vec<EcoString>, Node), FxBuildHasher>,
}

/// The strings of the YAML, JSON or TOML file at `path`, or why it cannot be read.
pub(crate) fn values_of(snapshot: &Snapshot, path: &Path) -> Arc<Result<Values, Finding>> {
    snapshot.remember(path.as_os_str(), |snapshot, path| {
        let file = snapshot.source(path.as_ref())?;
        let root = data::parse(&file)?;
        let keyed = root
            .strings()
            .into_iter()
            .map(|(path, it)| (path.join(".").into(), (path, it.clone())));
        Ok(Values { strings: keyed.collect(), file })
    })
}

/// The text of the string that the template's key names in its data file.
pub(crate) fn value_in(snapshot: &Snapshot, template: &TemplateId) -> Option<Arc<Source>> {
    let key = template.key.as_ref()?;
    let values = values_of(snapshot, &template.file);
    let Values { file, strings } = (*values).as_ref().ok()?;
    Some(Source::decoded(template.clone(), strings.get(key)?.1.decode(file)?))
}
