//! Finds and reads a `promptfooconfig.yaml`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::data::{self, Format, Node};
use base::finding::Finding;
use base::paths;
use base::source::{Location, TemplateId};
use db::{Ignored, Snapshot};
use engines::jinja::Jinja;
use template::options::{Helper, HelperKind, Settings};
use template::syntax::Syntax;

use super::prompts;
use super::vars::Tests;

pub(super) const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
const STEM: &str = "promptfooconfig";

pub(super) struct Suite {
    /// The key `prompts`.
    pub(super) at: Location,
    pub(super) prompts: Vec<TemplateId>,
    pub(super) tests: Tests,
    pub(super) engine: Arc<dyn Syntax>,
    pub(super) findings: Vec<Finding>,
}

impl Suite {
    /// The nearest suite that holds or names `template`.
    pub(super) fn naming(snapshot: &Snapshot, template: &TemplateId) -> Option<Arc<Suite>> {
        let (own, above) = (
            Suite::read(snapshot, &template.file),
            Suite::above(snapshot, template.file.parent()?),
        );
        own.iter().chain(&*above).find(|it| it.prompts.contains(template)).cloned()
    }

    /// The suites that promptfoo finds by itself, in `folder` and those above it.
    pub(super) fn above(snapshot: &Snapshot, folder: &Path) -> Arc<Vec<Arc<Suite>>> {
        snapshot.remember(folder, |snapshot, folder| {
            let own = ["yaml", "yml", "json"]
                .iter()
                .filter_map(|it| Suite::read(snapshot, &folder.join(STEM).with_extension(it)));
            let further = folder.parent().map(|it| Suite::above(snapshot, it)).unwrap_or_default();
            own.chain(further.iter().cloned()).collect()
        })
    }

    pub(super) fn read(snapshot: &Snapshot, path: &Path) -> Option<Arc<Suite>> {
        if !is_config(path) || !snapshot.has_file(path) {
            return None;
        }
        Option::clone(&snapshot.remember(path, |snapshot, path| {
            let source = snapshot.source(path).ok()?;
            let config = data::parse(&source).ok()?;
            let listed = config.entries()?.get("prompts")?;
            let (prompts, findings) = prompts::read(snapshot, &source, &listed.value);
            let filters = config
                .get("nunjucksFilters")
                .and_then(Node::entries)
                .into_iter()
                .flat_map(|it| it.keys());
            let helpers = filters
                .map(|it| Helper { name: it.to_string(), kind: HelperKind::Value })
                .collect();
            let engine = engine(Settings { helpers, ..Settings::default() });
            let tests = Tests::read(snapshot, &source, &config);
            Some(Arc::new(Suite {
                at: source.at(listed.key_span),
                prompts,
                tests,
                engine,
                findings,
            }))
        }))
    }
}

pub(super) fn is_config(path: &Path) -> bool {
    path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(STEM.as_bytes()))
        && Format::of(path).is_some()
}

pub(super) fn engine(mut settings: Settings) -> Arc<dyn Syntax> {
    settings.helpers.push(Helper { name: "load".to_owned(), kind: HelperKind::Value });
    Arc::new(Jinja::nunjucks_without_escaping(settings.declared()))
}

/// The files that a reference such as `file://tests/*.yaml` in `config` names.
pub(super) fn files_of(snapshot: &Snapshot, config: &Path, reference: &str) -> Vec<PathBuf> {
    let folder = config.parent().unwrap_or(config);
    let written = reference.trim_start_matches("file://");
    let Some(wildcard) = written.find(WILDCARDS) else {
        return Vec::from_iter(
            Some(paths::normalize(&folder.join(written))).filter(|it| snapshot.has_file(it)),
        );
    };
    let (fixed, pattern) = written.split_at(written[..wildcard].rfind('/').map_or(0, |at| at + 1));
    let Ok(glob) = globset::GlobBuilder::new(pattern).literal_separator(true).build() else {
        return Vec::new();
    };
    let (base, glob) = (paths::normalize(&folder.join(fixed)), glob.compile_matcher());
    let files = snapshot.files_below(&base, Ignored::Skip);
    files
        .iter()
        .filter(|it| it.strip_prefix(&base).is_ok_and(|it| glob.is_match(it)))
        .cloned()
        .collect()
}
