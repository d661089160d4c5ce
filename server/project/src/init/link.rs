//! Finds the types in a program's source that its templates are rendered with.
//!
//! A type is a candidate if it has everything that a template reads. It is linked only with a second
//! reason, because a wrong link raises false alarms as soon as the template changes.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::source::{Source, TemplateId};
use base::suggest::fold;
use base::types::Type;
use db::{Ignored, Snapshot};
use indexmap::IndexMap;
use memchr::memmem;
use program::types;
use rayon::prelude::*;
use template::operand::{DataPath, Step, Use};

use crate::check::{roots_of, uses_from};

/// Templates with the same verdict.
pub(super) struct Link {
    pub(super) templates: Vec<PathBuf>,
    /// `path#Type`, if the evidence is clear.
    pub(super) context: Option<String>,
    /// Otherwise the types that could be it, the likeliest first.
    pub(super) candidates: Vec<String>,
}

/// One or two common names are in very many files.
const MOST_FILES: usize = 12;
const MOST_CANDIDATES: usize = 3;
const WORDS_FOR_A_CONTEXT: &[&str] =
    &["context", "ctx", "dat", "prompt", "template", "param", "vars", "variables", "input"];

/// `claiming` must claim the templates, with no context.
pub(super) fn link(
    search: &mut Search<'_>,
    claiming: &Snapshot,
    templates: &[PathBuf],
) -> Vec<Link> {
    let outermost = templates.iter().filter(|path| {
        let template = TemplateId::from(path.as_path());
        roots_of(claiming, &template) == [template]
    });
    let found: Vec<Evidence> = outermost
        .map(|path| search.evidence(path, &uses_from(claiming, &path.as_path().into())))
        .collect();

    let mut links: IndexMap<(Option<String>, Vec<String>), Vec<PathBuf>> = IndexMap::new();
    for evidence in &found {
        let context = evidence.clear().or_else(|| evidence.shared_with(&found)).map(str::to_owned);
        let candidates = evidence.fits.iter().filter(|fit| context.is_none() && fit.is_plausible());
        let candidates: Vec<String> =
            candidates.take(MOST_CANDIDATES).map(|fit| fit.name.clone()).collect();
        if context.is_some() || !candidates.is_empty() {
            links.entry((context, candidates)).or_default().push(evidence.template.clone());
        }
    }
    links
        .into_iter()
        .map(|((context, candidates), templates)| Link { templates, context, candidates })
        .collect()
}

struct Evidence {
    template: PathBuf,
    /// How many names of the root it reads.
    names: usize,
    /// The source files that have its file name in them.
    users: Vec<usize>,
    fits: Vec<Fit>,
}

/// A type that has all that a template reads.
struct Fit {
    name: String,
    /// A file that names the template names this type too.
    is_beside_template: bool,
    is_named_like_a_context: bool,
    /// The template reads at least half its fields.
    is_mostly_used: bool,
}

impl Fit {
    fn is_plausible(&self) -> bool {
        self.is_named_like_a_context || self.is_mostly_used
    }
}

impl Evidence {
    fn clear(&self) -> Option<&str> {
        let only = |is_it: &dyn Fn(&Fit) -> bool| {
            let mut fits = self.fits.iter().filter(|fit| is_it(fit));
            fits.next().filter(|_| fits.next().is_none()).map(|fit| fit.name.as_str())
        };
        only(&|fit| {
            fit.is_beside_template
                && fit.is_named_like_a_context
                && (fit.is_mostly_used || self.names > 1)
        })
        .or_else(|| only(&|fit| fit.is_named_like_a_context && self.names >= 3))
        .or_else(|| only(&|fit| fit.is_beside_template && fit.is_mostly_used && self.names >= 3))
    }

    /// The type of another template that the same source file loads.
    fn shared_with<'a>(&self, all: &'a [Evidence]) -> Option<&'a str> {
        let siblings =
            all.iter().filter(|other| other.users.iter().any(|user| self.users.contains(user)));
        let types: BTreeSet<&str> = siblings.filter_map(Evidence::clear).collect();
        types
            .first()
            .copied()
            .filter(|name| types.len() == 1 && self.fits.iter().any(|fit| fit.name == *name))
    }
}

/// The program's source, read once for all templates.
pub(super) struct Search<'a> {
    snapshot: &'a Snapshot,
    root: &'a Path,
    files: Vec<ProgramFile>,
    /// The types of the files that were read so far.
    types: HashMap<usize, Vec<(String, Type)>>,
}

struct ProgramFile {
    source: Arc<Source>,
    /// A serializer may have changed the case of a field's name.
    folded: String,
}

impl<'a> Search<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, root: &'a Path) -> Search<'a> {
        Search { snapshot, root, files: program_files(snapshot, root), types: HashMap::new() }
    }

    fn evidence(&mut self, template: &Path, uses: &[Use]) -> Evidence {
        let paths: Vec<&DataPath> = uses.iter().map(|it| &it.path).collect();
        let names: BTreeSet<&str> = paths.iter().filter_map(|path| path.keys().next()).collect();
        let folded: Vec<String> = names.iter().copied().map(fold).collect();

        let file_name = template.file_name().unwrap_or_default().to_string_lossy();
        let all = 0..self.files.len();
        let users: Vec<usize> =
            all.clone().filter(|&at| has_word(self.files[at].source.text(), &file_name)).collect();
        let has_names = |&at: &usize| {
            !folded.is_empty() && folded.iter().all(|name| self.files[at].folded.contains(name))
        };
        let mut likely: Vec<usize> = all.filter(has_names).collect();
        likely.sort_by_key(|at| {
            let shared = self.files[*at].source.path().components().zip(template.components());
            (!users.contains(at), std::cmp::Reverse(shared.take_while(|(a, b)| a == b).count()))
        });

        let mut fits = Vec::new();
        for at in likely.into_iter().take(MOST_FILES) {
            let source = Arc::clone(&self.files[at].source);
            let file = source
                .path()
                .strip_prefix(self.root)
                .unwrap_or(source.path())
                .to_string_lossy()
                .replace('\\', "/");
            for (name, ty) in
                self.types.entry(at).or_insert_with(|| types_in(self.snapshot, &source))
            {
                let Some(record) = ty.as_record() else { continue };
                if names.iter().all(|name| record.fields.contains_key(*name))
                    && paths.iter().all(|path| has(ty, path))
                {
                    let words = name.to_lowercase();
                    fits.push(Fit {
                        name: format!("{file}#{name}"),
                        is_beside_template: users
                            .iter()
                            .any(|&user| has_word(self.files[user].source.text(), name)),
                        is_named_like_a_context: WORDS_FOR_A_CONTEXT
                            .iter()
                            .any(|word| words.contains(word)),
                        is_mostly_used: names.len() * 2
                            >= record.fields.values().filter(|it| !it.is_method()).count(),
                    });
                }
            }
        }
        fits.sort_by_key(|fit| (!fit.is_beside_template, !fit.is_named_like_a_context));
        Evidence { template: template.to_owned(), names: names.len(), users, fits }
    }
}

fn program_files(snapshot: &Snapshot, root: &Path) -> Vec<ProgramFile> {
    let is_test = |path: &Path| {
        let words = path.strip_prefix(root).unwrap_or(path).to_string_lossy().to_lowercase();
        words
            .split(['/', '\\', '_', '.', '-'])
            .any(|word| matches!(word, "test" | "tests" | "spec" | "vendor" | "modules"))
    };
    let files = snapshot.files_below(root, Ignored::Skip);
    let wanted = files.par_iter().filter(|path| types::is_source(path) && !is_test(path));
    let sources = wanted.filter_map(|path| snapshot.source(path).ok());
    sources.map(|source| ProgramFile { folded: fold(source.text()), source }).collect()
}

fn types_in(snapshot: &Snapshot, source: &Arc<Source>) -> Vec<(String, Type)> {
    let load = |name: String| Some((name.clone(), types::load(snapshot, source.path(), &name)?.ty));
    types::declared_types(source).into_iter().filter_map(load).collect()
}

/// Follows `path` as far as it leads through records. What lists and strings have is up to the engine.
fn has(ty: &Type, path: &DataPath) -> bool {
    let mut ty = ty;
    for step in path.steps() {
        ty = match (step, ty.as_record(), ty.list_item()) {
            (Step::Key(key), Some(record), _) => match record.type_of(key) {
                Some(field) => field,
                None => return false,
            },
            (Step::Item, _, Some(item)) => item,
            (Step::Item, ..) => return !ty.is_scalar(),
            _ => break,
        };
    }
    true
}

fn has_word(text: &str, word: &str) -> bool {
    let is_part = |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
    memmem::find_iter(text.as_bytes(), word)
        .any(|at| !text[..at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part))
}
