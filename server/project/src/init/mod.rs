//! Drafts a `prompt-lsp.toml` from what a repository holds.

mod candidates;
mod draft;
mod engines;
mod globs;
mod helpers;
mod link;
mod marks;
mod partials;
mod program;
mod selection;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use base::finding::{Finding, Severity};
use base::source::Source;
use db::{Ignored, Snapshot};

use self::candidates::Candidate;
use self::draft::Draft;
use self::engines::Engine;
use self::partials::Roots;
use self::program::Program;
use self::selection::Selection;
use crate::check::check;
use crate::config::CONFIG_NAME;
use crate::prose::pattern;

/// What `init` makes of a folder.
pub struct Proposal {
    /// The text of the config, if there is a prompt template to claim.
    pub config: Option<String>,
    pub choices: Vec<Choice>,
    /// The files that look like templates and are no prompts, by what they are.
    pub left_out: BTreeMap<&'static str, usize>,
    /// The errors and warnings that a check with this config finds.
    pub faults: usize,
}

/// One entry of the config, in words.
pub struct Choice {
    pub templates: usize,
    pub has_context: bool,
    /// Each key, with its value or the reason for it. They may quote the user's text.
    pub reasons: Vec<(&'static str, String)>,
}

/// The folder that is being adopted.
struct Project<'a> {
    snapshot: &'a Snapshot,
    root: &'a Path,
    /// All that `.gitignore` does not name, sorted.
    files: &'a [PathBuf],
    program: Program,
    /// The templates that are known to be something else than prompts.
    left_out: HashSet<&'a Path>,
}

/// A config for the prompt templates below `root` that nothing claims yet.
pub fn propose(snapshot: &Snapshot, root: &Path) -> Proposal {
    let files = snapshot.files_below(root, Ignored::Skip);
    let candidates = candidates::read(snapshot, root, &files);
    let program = Program::read(snapshot, root, &files, &candidates);
    let Selection { prompts, left_out, counts } = selection::select(&files, &program, &candidates);
    let project = Project { snapshot, root, files: &files, program, left_out };

    let mut drafts = project.drafts(&prompts);
    let mut search = None;
    for draft in &mut drafts {
        let search = search.get_or_insert_with(|| link::Search::new(snapshot, root));
        draft.links = link::link(search, &project.with(&[&*draft]), &draft.paths());
    }
    let drafts = Vec::from_iter(&drafts);
    Proposal {
        config: (!drafts.is_empty()).then(|| draft::config(&project, &drafts)),
        choices: drafts.iter().map(|draft| draft.choice(&project)).collect(),
        left_out: counts,
        faults: project.faults(&drafts).len(),
    }
}

impl<'a> Project<'a> {
    /// One entry for each way in which the program sets up an engine.
    fn drafts(&self, prompts: &[&'a Candidate]) -> Vec<Draft<'a>> {
        let mut drafts: Vec<Draft<'a>> = Vec::new();
        for group in engines::groups(prompts) {
            let engines = engines::plausible(self, &group).into_iter();
            let mut tried =
                Vec::from_iter(engines.map(|it| self.draft(it, &group.templates, prompts)));
            // The sort is stable, and the first has the best evidence.
            tried.sort_by_cached_key(|draft| self.faults(&[draft]).len());
            let Some(draft) = tried.into_iter().next() else { continue };
            match drafts.iter_mut().find(|earlier| earlier.can_take(&draft)) {
                Some(earlier) => earlier.take(draft),
                None => drafts.push(draft),
            }
        }
        drafts
    }

    fn draft(&self, engine: Engine, templates: &[&'a Candidate], all: &[&Candidate]) -> Draft<'a> {
        let roots = Roots::find(self, engine.family, templates, all);
        let mut draft = Draft::new(engine, templates, roots);
        let faults = self.faults(&[&draft]);
        draft.helpers = helpers::in_use(&self.program, draft.engine.family, templates, &faults);
        draft.has_partials_in_code = helpers::registers_partials(&self.program, &faults);
        draft
    }

    fn faults(&self, drafts: &[&Draft<'_>]) -> Vec<Finding> {
        let paths = Vec::from_iter(drafts.iter().flat_map(|draft| draft.paths()));
        let mut findings = check(&self.with(drafts), &paths);
        findings.retain(|finding| finding.severity > Severity::Hint);
        findings
    }

    /// The workspace as it would be with these entries.
    fn with(&self, drafts: &[&Draft<'_>]) -> Snapshot {
        let config = Source::new(self.root.join(CONFIG_NAME), draft::config(self, drafts));
        self.snapshot.with_buffers(vec![config])
    }

    fn files_in(&self, folder: &Path) -> &'a [PathBuf] {
        let rest = &self.files[self.files.partition_point(|path| **path < *folder)..];
        &rest[..rest.partition_point(|path| path.starts_with(folder))]
    }
}

/// The way from `root` to `path`, with `/` on every system.
fn relative(root: &Path, path: &Path) -> String {
    let steps = path.strip_prefix(root).unwrap_or(path).iter().map(|step| step.to_string_lossy());
    Vec::from_iter(steps).join("/")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn extension_of(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// How many folders two paths have in common.
fn nearness(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
