//! Runs the checker from one outermost template, and remembers the result.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::checker::{self, Facts, Purpose, Reference, Use};
use crate::finding::Finding;
use crate::rules::Rule;
use crate::setup::Setup;
use crate::source::Location;
use crate::suppression::Seen;
use crate::syntax::Template;
use crate::workspace::{Snapshot, file_finding};

/// What a check keeps of one outermost template.
pub(super) struct Run {
    pub(super) root: PathBuf,
    pub(super) findings: Vec<Finding>,
    pub(super) doubts: Vec<Finding>,
    pub(super) provided: Vec<Location>,
    pub(super) reached: Vec<PathBuf>,
    pub(super) suppressions: Seen,
}

/// What the editor features keep of one.
struct Names {
    references: Arc<Vec<Reference>>,
    uses: Arc<Vec<Use>>,
}

/// A large entry has shown its names long before this many files.
const MOST_FILES_FOR_USES: usize = 200;

impl Snapshot {
    pub(super) fn run(&self, root: &Path) -> Arc<Run> {
        self.remember(root.to_owned(), || {
            let Facts { findings, doubts, provided, reached, suppressions, .. } =
                contained(root, || self.facts(root, Purpose::Findings))
                    .unwrap_or_else(|it| Facts { findings: vec![it], ..Facts::default() });
            Run { root: root.to_owned(), findings, doubts, provided, reached, suppressions }
        })
    }

    /// The references in `root` and in the partials that it calls.
    pub(super) fn references_from(&self, root: &Path) -> Arc<Vec<Reference>> {
        Arc::clone(&self.names_from(root).references)
    }

    /// The references in the template at `path`, as the first of its callers sees them.
    pub(super) fn references_in(&self, path: &Path) -> Vec<Reference> {
        let Some(root) = self.roots_of(path).into_iter().next() else { return Vec::new() };
        let references = self.references_from(&root);
        references.iter().filter(|it| it.location.path() == path).cloned().collect()
    }

    /// The file as a template, or else the templates inside it.
    pub(super) fn templates_in(&self, path: &Path) -> Vec<(Setup, Arc<Template>)> {
        let embedded = self.embedded_in(path).map(|source| source.path().to_owned());
        let parse = |path: PathBuf| {
            let mut setup = Setup::clone(&*self.setup_by_path(&path)?);
            let template = self.template(&setup, &path).ok()?;
            setup.add_front_matter(&template);
            Some((setup, template))
        };
        embedded.chain([path.to_owned()]).filter_map(parse).collect()
    }

    pub(crate) fn uses_from(&self, root: &Path) -> Arc<Vec<Use>> {
        Arc::clone(&self.names_from(root).uses)
    }

    fn names_from(&self, root: &Path) -> Arc<Names> {
        self.remember(root.to_owned(), || {
            let Facts { references, uses, .. } = self.facts(root, Purpose::References);
            Names { references: references.into(), uses: uses.into() }
        })
    }

    /// What the other templates of the entry that claims `path` read of the context.
    pub(crate) fn uses_in_entry(&self, setup: &Setup, path: &Path) -> Vec<Use> {
        let Some(config) = self.config_for(path) else { return Vec::new() };
        let is_peer = |peer: &&PathBuf| {
            *peer != path && config.entry_for(peer).map(|(index, _)| index) == setup.entry
        };
        let templates = self.templates_below(&config.root);
        let peers = templates.iter().filter(is_peer).take(MOST_FILES_FOR_USES);
        peers.flat_map(|peer| Vec::clone(&self.uses_from(peer))).collect()
    }

    pub(super) fn facts(&self, root: &Path, purpose: Purpose<'_>) -> Facts {
        let Some(mut setup) = self.setup_by_path(root) else { return Facts::default() };
        let template = match purpose {
            Purpose::Completion(probe) if probe.template.source.path() == root => {
                Ok(Arc::clone(&probe.template))
            }
            _ => self.template(&setup, root),
        };
        let mut facts = match template {
            Ok(template) => {
                if template.front_matter.is_some() {
                    Arc::make_mut(&mut setup).add_front_matter(&template);
                }
                checker::check(self, &setup, &template, purpose)
            }
            Err(unreadable) => Facts {
                findings: Vec::from_iter(setup.levels.apply(unreadable)),
                ..Facts::default()
            },
        };
        facts.findings.extend(setup.problems.iter().cloned());
        facts
    }
}

/// Turns a panic into a finding of the file at `path`, so that the other files are still checked.
pub(super) fn contained<T>(path: &Path, work: impl FnOnce() -> T) -> Result<T, Finding> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| {
        let message = "a bug in prompt-lsp stopped the check of this file; please report it";
        file_finding(Rule::UnreadableFile, path, message)
    })
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;
    use crate::{Disk, Entry, Ignored, Listing, Workspace};

    struct FaultyDisk;

    impl Disk for FaultyDisk {
        fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
            Ok(match path.file_name().and_then(|name| name.to_str()) {
                Some("prompt-lsp.toml") => "[[templates]]\nfiles = ['*']\nsyntax = 'go'".into(),
                Some("a") => panic!("a bug"),
                _ => "{{end}}".into(),
            })
        }

        fn entry(&self, _: &Path) -> Entry {
            Entry::File
        }

        fn walk(&self, _: &Path, _: Ignored) -> Listing {
            Listing::default()
        }

        fn env(&self, _: &str) -> Option<String> {
            None
        }
    }

    #[test]
    fn a_panic_is_a_finding_of_its_file() {
        let snapshot = Workspace::new(Arc::new(FaultyDisk)).snapshot();
        let findings = snapshot.check(&["/a".into(), "/b".into()]);
        let found: Vec<_> = findings.iter().map(|it| (it.location.path(), it.rule)).collect();
        let (a, b) = (Path::new("/a"), Path::new("/b"));
        assert_eq!(found, [(a, Rule::UnreadableFile), (b, Rule::SyntaxError)]);
    }
}
