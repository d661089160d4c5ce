//! The names through which other code can reach a render call, and the files that mention them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::limits::{MAX_FILES_PER_LEAD, MAX_LONG_SHOTS};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::libraries::LIBRARIES;
use super::sources::{Search, Sources};
use super::value::Definition;
use crate::code::{Class, Code, Language, Name, Role};
use crate::readers::language_of;

/// The method that makes an instance of a Python class callable.
pub(super) const CALL: &str = "__call__";

#[derive(Default)]
pub(super) struct Leads {
    known: FxHashSet<Lead>,
    pub(super) names: FxHashSet<Name>,
    /// The addresses of the functions and classes among them.
    subjects: FxHashSet<usize>,
    /// The files in which functions are evaluated.
    pub(super) files: BTreeSet<PathBuf>,
    /// The newest leads, and the files that mention them. A round looks only at those, unless there are none.
    pub(super) latest: Option<(Vec<Name>, BTreeSet<PathBuf>)>,
    /// The names that too many files mention, so that some of their uses stay unseen.
    pub(super) abandoned: FxHashSet<Name>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Lead {
    name: Name,
    language: Language,
    /// The address of the function or class, or zero for a variable.
    subject: usize,
    /// It passes on to another wrapper a text of which nothing is known.
    is_long_shot: bool,
    /// The class of which it is a method.
    owner: Option<Name>,
    /// The file that declares it. Its folder is always searched.
    file: PathBuf,
    /// Any other file must also have one of these words, unless there are none.
    qualifiers: Vec<Name>,
}

impl Lead {
    /// A global, which another file can use only by naming its module.
    pub(super) fn global(code: &Code, name: &str) -> Lead {
        let file = code.source.path().to_owned();
        Lead {
            name: name.into(),
            language: code.language,
            subject: 0,
            is_long_shot: false,
            owner: None,
            qualifiers: module_words(&file),
            file,
        }
    }

    pub(super) fn field(code: &Code, class: Option<&Class>, name: &str) -> Lead {
        let mut lead = Lead::global(code, name);
        lead.qualifiers.extend(class.map(|it| it.name.clone()));
        lead
    }

    pub(super) fn class(code: &Code, class: &Class) -> Lead {
        Lead { subject: address(class), qualifiers: Vec::new(), ..Lead::global(code, &class.name) }
    }

    pub(super) fn function(Definition { code, function, class }: Definition<'_>) -> Option<Lead> {
        let name = match (function.role, class) {
            (Role::Constructor, Some(class)) => &class.class.name,
            (_, Some(class)) if function.name == CALL => &class.class.name,
            _ => &function.name,
        };
        let lead = Lead { subject: address(function), ..Lead::global(code, name) };
        let owner = class.filter(|_| function.role == Role::Method).map(|it| it.class.name.clone());
        // An instance may reach a file that names neither its class nor its module.
        let qualifiers = match (function.role, class) {
            (Role::Plain, None) => lead.qualifiers,
            (Role::Plain, Some(class)) => vec![class.class.name.clone()],
            _ => Vec::new(),
        };
        (!name.is_empty()).then_some(Lead { qualifiers, owner, ..lead })
    }

    /// The same function, looked for only in the files that name its class or module.
    pub(super) fn nearby(definition: Definition<'_>, is_long_shot: bool) -> Option<Lead> {
        let near = Lead::field(definition.code, definition.class.map(|it| it.class), "");
        Lead::function(definition).map(|lead| Lead {
            qualifiers: near.qualifiers,
            owner: None,
            is_long_shot,
            ..lead
        })
    }
}

impl Leads {
    /// Finds the files that mention a template library, or a declared renderer.
    pub(super) fn start(sources: &mut Sources<'_>) -> Leads {
        let mut leads = Leads::default();
        for library in LIBRARIES {
            for &language in library.languages {
                let search =
                    Search::new(language, library.markers.iter().map(|it| Name::from(*it)));
                let hits = sources.search(&search.with_sign(library.sign));
                leads.add_files(hits.into_iter().map(|(path, _)| path).collect(), sources);
            }
        }
        let renderers = sources.project.renderers.iter().filter_map(|renderer| {
            let name = renderer.name.rsplit('.').next()?.into();
            let (file, language) = (renderer.file.clone(), language_of(&renderer.file)?);
            Some(Lead {
                name,
                language,
                subject: 0,
                is_long_shot: false,
                owner: None,
                file,
                qualifiers: Vec::new(),
            })
        });
        leads.follow(renderers.collect(), sources);
        Leads { latest: None, ..leads }
    }

    pub(super) fn has(&self, lead: &Lead) -> bool {
        self.known.contains(lead)
    }

    /// The file and the name of each class whose method of this name renders a known template.
    pub(super) fn owners_of(&self, method: &str) -> Vec<(&Path, &Name)> {
        let leads = self.known.iter().filter(|it| it.name == method);
        let mut owners =
            Vec::from_iter(leads.filter_map(|it| Some((&*it.file, it.owner.as_ref()?))));
        owners.sort();
        owners
    }

    pub(super) fn has_subject<T>(&self, subject: &T) -> bool {
        self.subjects.contains(&address(subject))
    }

    pub(super) fn follow(&mut self, mut leads: IndexSet<Lead>, sources: &mut Sources<'_>) {
        // A program with many of those renders its users' texts, and not its own prompts.
        let long_shots = self.known.iter().chain(&leads).filter(|it| it.is_long_shot).count();
        if long_shots > MAX_LONG_SHOTS {
            self.known.extend(leads.extract_if(.., |it| it.is_long_shot));
        }
        let mut files = Vec::new();
        for language in IndexSet::<Language>::from_iter(leads.iter().map(|it| it.language)) {
            let leads = Vec::from_iter(leads.iter().filter(|it| it.language == language));
            let words: IndexSet<&Name> =
                leads.iter().flat_map(|it| it.qualifiers.iter().chain([&it.name])).collect();
            let hits = sources.search(&Search::new(language, words.iter().copied().cloned()));
            for lead in leads {
                let has = |found: &[usize], word| {
                    words.get_index_of(word).is_some_and(|it| found.contains(&it))
                };
                let may_use = |path: &Path, found: &[usize]| {
                    lead.qualifiers.is_empty()
                        || path.parent() == lead.file.parent()
                        || lead.qualifiers.iter().any(|it| has(found, it))
                };
                let users = hits
                    .iter()
                    .filter(|(path, found)| has(found, &lead.name) && may_use(path, found));
                let mut users: Vec<&PathBuf> = users.map(|(path, _)| path).collect();
                if users.len() > MAX_FILES_PER_LEAD {
                    users.retain(|path| path.parent() == lead.file.parent());
                    self.abandoned.insert(lead.name.clone());
                }
                files.extend(users.into_iter().cloned());
            }
        }
        let names = Vec::from_iter(leads.iter().map(|it| it.name.clone()));
        self.latest = (!leads.is_empty()).then(|| (names, files.iter().cloned().collect()));
        self.add_files(files, sources);
        self.names.extend(leads.iter().map(|it| it.name.clone()));
        self.subjects.extend(leads.iter().map(|it| it.subject));
        self.known.extend(leads);
    }

    fn add_files(&mut self, mut files: Vec<PathBuf>, sources: &mut Sources<'_>) {
        files.retain(|path| self.files.insert(path.clone()));
        let unreadable = sources.parse(&files);
        sources.skipped.extend(unreadable);
    }
}

/// The words of which an import of `file` has at least one: its own name, or that of a package that may export it.
fn module_words(file: &Path) -> Vec<Name> {
    let is_filler = |word: &&str| matches!(*word, "__init__" | "index" | "lib" | "mod" | "src");
    let folders = file.ancestors().skip(1).filter_map(Path::file_name);
    let names = file.file_stem().into_iter().chain(folders).filter_map(|it| it.to_str());
    names
        .filter(|it| !is_filler(it))
        .take(2)
        .flat_map(|it| [it.into(), it.replace('-', "_").into()])
        .collect()
}

pub(super) fn address<T>(subject: &T) -> usize {
    std::ptr::from_ref(subject).addr()
}
