//! Finds the folders from which templates name their partials.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::candidates::Candidate;
use super::marks::Family;
use super::{Project, extension_of, folder_of, nearness, pattern};

/// Each call costs a search, and a file has shown its folders long before this many.
const MOST_CALLS: usize = 500;

#[derive(Default)]
pub(super) struct Roots {
    pub(super) folders: BTreeSet<PathBuf>,
    /// Whether names have the extension, where the syntax leaves that open.
    pub(super) keeps_extension: Option<bool>,
    /// The extensions of the files that are called.
    pub(super) extensions: BTreeSet<String>,
}

impl Roots {
    /// Follows the calls in `templates`, and in the files that they lead to.
    pub(super) fn find(
        project: &Project<'_>,
        family: Family,
        templates: &[&Candidate],
        prompts: &[&Candidate],
    ) -> Roots {
        let mut roots = Roots::default();
        let Some(home) = templates.first().map(|it| folder_of(it.path())) else { return roots };
        let mut files = Vec::from_iter(templates.iter().map(|it| it.path()));
        let mut seen = BTreeSet::new();
        while let Some(caller) = files.pop() {
            let Ok(source) = project.snapshot.source(caller) else { continue };
            let own: BTreeSet<&str> = definitions(source.text()).collect();
            for name in calls(family, source.text()).take(MOST_CALLS) {
                if own.contains(name) || !seen.insert(name.to_owned()) {
                    continue;
                }
                if let Some(found) = locate(project, family, caller, name) {
                    roots.folders.insert(found.folder.to_owned());
                    roots.keeps_extension = Some(found.has_extension);
                    roots.extensions.insert(extension_of(found.file).to_owned());
                    files.push(found.file);
                } else if let Some(file) = definer(prompts, home, name) {
                    roots.folders.insert(folder_of(file).to_owned());
                    roots.extensions.insert(extension_of(file).to_owned());
                    files.push(file);
                }
            }
        }
        if family == Family::Jinja {
            roots.keeps_extension = None;
            if roots.folders.iter().all(|folder| folder == home) {
                roots.folders.clear();
            }
        }
        roots
    }

    /// Whether this file of a folder is meant as a partial. A config takes every file for one.
    pub(super) fn holds(&self, project: &Project<'_>, path: &Path) -> bool {
        self.extensions.contains(extension_of(path)) && !project.left_out.contains(path)
    }
}

struct Found<'a> {
    file: &'a Path,
    folder: &'a Path,
    has_extension: bool,
}

/// The file nearest to `caller` whose path ends in `name`.
fn locate<'a>(
    project: &Project<'a>,
    family: Family,
    caller: &Path,
    name: &str,
) -> Option<Found<'a>> {
    let name = Path::new(name.trim_start_matches("./").trim_start_matches('/'));
    let last = name.file_name()?;
    let found = project.files.iter().filter_map(|file| {
        let has_extension = file.file_name() == Some(last) && file.ends_with(name);
        let lacks_it = family != Family::Jinja
            && file.file_stem() == Some(last)
            && (extension_of(file) == extension_of(caller)
                || Family::of_extension(extension_of(file)) == Some(family))
            && file.with_extension("").ends_with(name);
        let folder =
            (has_extension || lacks_it).then(|| file.ancestors().nth(name.iter().count()))??;
        folder.starts_with(project.root).then_some(Found { file, folder, has_extension })
    });
    let found = found.filter(|it| it.file != caller || family != Family::Go);
    found.max_by_key(|it| (nearness(it.folder, caller), Reverse(it.folder.iter().count())))
}

/// The Go template nearest to `home` that has a `define` of this name.
fn definer<'a>(prompts: &[&'a Candidate], home: &Path, name: &str) -> Option<&'a Path> {
    let defines = |text| definitions(text).any(|defined| defined == name);
    let definers = prompts.iter().filter(|it| defines(it.text())).map(|it| it.path());
    definers.max_by_key(|path| nearness(path, home))
}

fn calls(family: Family, text: &str) -> impl Iterator<Item = &str> {
    let call = match family {
        Family::Handlebars => Some(pattern!(r#"\{\{~?#?>\s*["']?([^\s"'~}(@]+)"#)),
        Family::Jinja => {
            Some(pattern!(r#"\{%[-+]?\s*(?:include|extends|import|from)[\s\[]*["']([^"'\n]+)"#))
        }
        Family::Go => Some(pattern!(r#"\{\{-?\s*template\s+"([^"\n]+)"#)),
        Family::Plain => None,
    };
    call.into_iter().flat_map(|call| call.captures_iter(text)).map(|it| it.extract::<1>().1[0])
}

fn definitions(text: &str) -> impl Iterator<Item = &str> {
    let definition = pattern!(r#"(?:define|block|inline) "([^"\n]+)""#);
    definition.captures_iter(text).map(|it| it.extract::<1>().1[0])
}
