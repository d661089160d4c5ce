//! The names through which other code can reach a render call, and the files that mention them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::limits::{MAX_FILES_PER_COMMON_LEAD, MAX_FILES_PER_LEAD, MAX_LONG_SHOTS, MAX_NAMESAKES};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::late_keys::LateKeys;
use super::sources::{Hit, Search, Sources};
use super::value::Definition;
use crate::code::{Class, Code, Function, Kind, Language, Name, Place, Role};
use crate::readers::language_of;

/// The method that makes an instance of a Python class callable.
pub(super) const CALL: &str = "__call__";

#[derive(Clone, Default)]
pub(super) struct Leads {
    known: FxHashSet<Lead>,
    pub(super) names: FxHashSet<Name>,
    /// The addresses of the functions and classes among them.
    subjects: FxHashSet<usize>,
    /// The files in which functions are evaluated.
    pub(super) files: BTreeSet<PathBuf>,
    /// The newest leads, and the files that mention them. A pass looks only at those, unless there are none.
    pub(super) latest: Option<(Vec<Name>, BTreeSet<PathBuf>)>,
    /// The names that too many files mention, so that some of their uses stay unseen.
    pub(super) abandoned: FxHashSet<Name>,
    pub(super) late_keys: LateKeys,
    has_dropped_long_shots: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Lead {
    name: Name,
    /// The address of the function or class, or zero for a variable.
    subject: usize,
    /// It passes on to another wrapper a text of which nothing is known.
    is_long_shot: bool,
    /// The class of which it is a method.
    owner: Option<Name>,
    /// The file that declares it. Its folder is always searched.
    file: PathBuf,
    /// The words by which another file names its module or its class.
    qualifiers: Vec<Name>,
    /// A file may use it with none of those, as when an instance has been passed to it.
    travels: bool,
}

impl Lead {
    /// A global, which another file can use only by naming its module.
    pub(super) fn global(code: &Code, name: &str) -> Lead {
        let file = code.source.path().to_owned();
        Lead {
            name: name.into(),
            subject: 0,
            is_long_shot: false,
            owner: None,
            qualifiers: module_words(&file),
            travels: false,
            file,
        }
    }

    pub(super) fn field(code: &Code, class: Option<&Class>, name: &str) -> Lead {
        let mut lead = Lead::global(code, name);
        lead.qualifiers.extend(class.map(|it| it.name.clone()));
        lead
    }

    pub(super) fn class(code: &Code, class: &Class) -> Lead {
        // Go spells the package before each name from it.
        let travels = code.language != Language::Go;
        Lead { subject: address(class), travels, ..Lead::global(code, &class.name) }
    }

    pub(super) fn function(&Definition { code, function, class }: &Definition<'_>) -> Option<Lead> {
        let name = match (function.role, class) {
            (Role::Constructor, Some(class)) => &class.class.name,
            (_, Some(class)) if function.name == CALL => &class.class.name,
            _ => &function.name,
        };
        let owner = class.filter(|_| function.role == Role::Method).map(|it| it.class.name.clone());
        let travels = function.role != Role::Plain;
        let lead = Lead::field(code, class.map(|it| it.class), name);
        (!name.is_empty()).then_some(Lead { subject: address(function), owner, travels, ..lead })
    }

    /// The same function, looked for only in the files that name its class or module.
    pub(super) fn nearby(definition: &Definition<'_>, is_long_shot: bool) -> Option<Lead> {
        let lead = Lead::function(definition)?;
        Some(Lead { travels: false, owner: None, is_long_shot, ..lead })
    }

    /// The files among `hits` that may use it, and whether those are all. `words` were searched for.
    fn users<'h>(&self, words: &IndexSet<&str>, hits: &'h [Hit]) -> (Vec<&'h Hit>, bool) {
        let has = |found: &[usize], word: &Name| {
            words.get_index_of(word.as_str()).is_some_and(|it| found.binary_search(&it).is_ok())
        };
        let folder = self.file.parent().map(Path::as_os_str);
        let is_beside = |hit: &&Hit| hit.path.parent().map(Path::as_os_str) == folder;
        let is_near =
            |hit: &&Hit| self.qualifiers.iter().any(|it| has(&hit.mentioned, it)) || is_beside(hit);
        let mut users = Vec::from_iter(hits.iter().filter(|it| has(&it.mentioned, &self.name)));
        let is_common = users.len() > MAX_FILES_PER_COMMON_LEAD
            && !self.qualifiers.is_empty()
            && users.iter().filter(|it| has(&it.declared, &self.name)).count() > MAX_NAMESAKES;
        if !self.travels {
            users.retain(is_near);
        }
        let all = users.len();
        if is_common {
            users.retain(is_near);
        }
        if users.len() > MAX_FILES_PER_LEAD {
            users.retain(is_beside);
        }
        let are_all = users.len() == all;
        (users, are_all)
    }
}

impl Leads {
    /// Finds the files that mention a template library, or a declared renderer.
    pub(super) fn start(sources: &mut Sources<'_>, language: Language) -> Leads {
        let mut leads = Leads::default();
        let hits = sources.search(language, &Search::Libraries);
        leads.add_files(hits.into_iter().map(|it| it.path).collect(), sources);
        let renderers = sources.project.renderers.iter().filter_map(|renderer| {
            let name = renderer.name.rsplit('.').next()?.into();
            let file = renderer.file.clone();
            (language_of(&file) == Some(language)).then_some(Lead {
                name,
                subject: 0,
                is_long_shot: false,
                owner: None,
                file,
                qualifiers: Vec::new(),
                travels: true,
            })
        });
        leads.follow(renderers.collect(), sources);
        leads.for_all_files()
    }

    /// The same leads for a pass that looks at every file.
    pub(super) fn for_all_files(&self) -> Leads {
        Leads { latest: None, ..self.clone() }
    }

    /// The same leads for a trace of `files` alone, of which the `renewed` ones have been edited.
    pub(super) fn narrowed<'a>(
        &self,
        files: &BTreeSet<&Path>,
        renewed: impl Iterator<Item = &'a Code>,
    ) -> Leads {
        let mut subjects = self.subjects.clone();
        for code in renewed {
            let own =
                self.known.iter().filter(|it| it.subject != 0 && it.file == code.source.path());
            let own = Vec::from_iter(own);
            code.walk_near(&Vec::from_iter(own.iter().map(|it| &*it.name)), &mut |expr| {
                let (name, subject) = match &expr.kind {
                    Kind::Function(it) => (&it.name, address(&**it)),
                    Kind::Class(it) => (&it.name, address(&**it)),
                    _ => return,
                };
                subjects.extend(own.iter().any(|it| it.name == *name).then_some(subject));
            });
        }
        let files = files.iter().filter(|it| self.files.contains(**it)).map(|it| it.to_path_buf());
        Leads {
            known: self.known.clone(),
            names: self.names.clone(),
            subjects,
            files: files.collect(),
            abandoned: self.abandoned.clone(),
            late_keys: self.late_keys.clone(),
            ..Leads::default()
        }
    }

    pub(super) fn has(&self, lead: &Lead) -> bool {
        self.known.contains(lead)
    }

    pub(super) fn is_latest(&self, name: &Name) -> bool {
        self.latest.as_ref().is_some_and(|(names, _)| names.contains(name))
    }

    pub(super) fn has_latest_in(&self, place: Place<'_>) -> bool {
        self.latest.iter().flat_map(|(names, _)| names).any(|name| place.mentions(name))
    }

    /// The file and the name of each class whose method of this name renders a known template.
    pub(super) fn owners_of(&self, method: &str) -> Vec<(&Path, &Name)> {
        let leads = self.known.iter().filter(|it| it.name == method);
        let mut owners =
            Vec::from_iter(leads.filter_map(|it| Some((&*it.file, it.owner.as_ref()?))));
        owners.sort();
        owners
    }

    /// Notes a function that renders, and that no search by its name would find, since another gives it out.
    pub(super) fn add_wrapper(&mut self, function: &Function) {
        self.subjects.insert(address(function));
    }

    pub(super) fn has_subject<T>(&self, subject: &T) -> bool {
        self.subjects.contains(&address(subject))
    }

    /// Whether following these would change anything.
    pub(super) fn would_follow(&self, leads: &IndexSet<Lead>) -> bool {
        leads.iter().any(|it| !it.is_long_shot) || !leads.is_empty() && self.takes_long_shots(leads)
    }

    /// A program with many of those renders its users' texts, and not its own prompts.
    fn takes_long_shots(&self, more: &IndexSet<Lead>) -> bool {
        let long_shots = self.known.iter().chain(more).filter(|it| it.is_long_shot);
        !self.has_dropped_long_shots && long_shots.count() <= MAX_LONG_SHOTS
    }

    pub(super) fn follow(&mut self, mut leads: IndexSet<Lead>, sources: &mut Sources<'_>) {
        self.has_dropped_long_shots = !self.takes_long_shots(&leads);
        leads.retain(|it| !it.is_long_shot || !self.has_dropped_long_shots);
        let Some(language) = leads.first().and_then(|it| language_of(&it.file)) else { return };
        let words = leads.iter().flat_map(|it| it.qualifiers.iter().chain([&it.name]));
        let words: IndexSet<&str> = words.map(Name::as_str).collect();
        let hits = sources.search(language, &Search::of(words.iter().copied()));
        // Many leads of one name share their users.
        let (mut files, mut seen) = (Vec::new(), FxHashSet::default());
        for lead in &leads {
            let (users, are_all) = lead.users(&words, &hits);
            self.abandoned.extend((!are_all).then(|| lead.name.clone()));
            files.extend(
                users.into_iter().filter(|it| seen.insert(address(*it))).map(|it| it.path.clone()),
            );
        }
        let names = Vec::from_iter(leads.iter().map(|it| it.name.clone()));
        self.latest = Some((names, files.iter().cloned().collect()));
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
