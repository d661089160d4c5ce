//! Finds the files that a path means, though parts of it may be unknown.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use base::limits::MAX_UNROLLED_ITEMS;
use base::paths::{is_claimable, normalize};
use db::{FileKind, Ignored};
use globset::GlobBuilder;
use regex::Regex;

use super::text::{GAP, Text};
use super::tracer::Tracer;
use crate::code::Code;

#[derive(Clone)]
pub(super) enum Located {
    File(PathBuf),
    /// It may be any of these.
    Several(Rc<[PathBuf]>),
    /// The folder is there, but the file is not.
    Missing(PathBuf),
    Lost,
}

impl<'a> Tracer<'_, 'a> {
    /// The absolute forms that a fully known path may have, the likeliest first.
    ///
    /// A relative one depends on where the program is started, which is some folder above its source.
    fn candidates(&self, path: &Text<'a>, user: &'a Code) -> Vec<PathBuf> {
        let Some(written) = path.exact() else { return Vec::new() };
        let code = path.places().next().map_or(user, |(place, _)| place.code);
        let folders = code
            .source
            .path()
            .ancestors()
            .skip(1)
            .take_while(|it| it.starts_with(&self.sources.project.root));
        let mut paths = Vec::from_iter(folders.map(|folder| normalize(&folder.join(&written))));
        paths.dedup();
        paths
    }

    /// What is at a fully known path.
    pub(super) fn existing(
        &self,
        path: &Text<'a>,
        user: &'a Code,
        kind: FileKind,
    ) -> Option<PathBuf> {
        self.candidates(path, user).into_iter().find(|it| self.sources.kind(it) == kind)
    }

    /// Whether something is at `path`, if that can be told.
    pub(super) fn exists(&mut self, path: &Text<'a>, user: &'a Code) -> Option<bool> {
        let spelled = path.exact()?;
        let is_there = |kind| self.existing(path, user, kind).is_some();
        if is_there(FileKind::File) || is_there(FileKind::Folder) {
            return Some(true);
        }
        // A file that the repository lacks may well be there when the program runs.
        self.optional_files.push(spelled);
        None
    }

    pub(super) fn locate(&self, path: &Text<'a>, user: &'a Code) -> Located {
        if let Some(file) = self.existing(path, user, FileKind::File) {
            return if is_claimable(&file) && self.sources.is_own(&file) {
                Located::File(file)
            } else {
                Located::Lost
            };
        }
        let spelled = path.spelled();
        if spelled.contains(GAP) {
            return self.matching(&spelled);
        }
        // The program may run from a build folder, into which its templates are copied.
        let mut ends = spelled.rmatch_indices('/').map(|(at, _)| &spelled[at..]);
        if let Some(found @ Located::File(_)) =
            ends.nth(1).map(|end| self.matching(&format!("{GAP}{end}")))
        {
            return found;
        }
        let has_folder =
            |it: &PathBuf| it.parent().is_some_and(|it| self.sources.kind(it) == FileKind::Folder);
        self.candidates(path, user)
            .into_iter()
            .find(has_folder)
            .map_or(Located::Lost, Located::Missing)
    }

    fn matching(&self, spelled: &str) -> Located {
        let mut known = self.sources.patterns.borrow_mut();
        known.entry(spelled.to_owned()).or_insert_with(|| self.search_for(spelled)).clone()
    }

    fn search_for(&self, spelled: &str) -> Located {
        let root = &self.sources.project.root;
        let (start, rest) = spelled.split_at(spelled.find(GAP).unwrap_or(0));
        let (folder, start_of_name) = start.rsplit_once('/').unwrap_or(("", start));
        let pattern = match rest.rfind("../") {
            Some(at) => format!("{GAP}/{}", &rest[at + 3..]),
            None => match normalize(Path::new(folder)).strip_prefix(root) {
                Ok(inside) => format!(
                    "{}/{start_of_name}{rest}",
                    Text::of_path(&Path::new("/").join(inside)).spelled()
                ),
                Err(_) => format!("{GAP}/{}{rest}", start.trim_start_matches(['.', '/'])),
            },
        };
        let pattern = pattern.replace("/./", "/").replace("//", "/");
        let (folders, name) = pattern.rsplit_once('/').unwrap_or(("", &pattern));
        // What follows an unknown start is a whole name, as in `folder + "system.j2"`.
        let is_name_known = !name.trim_start_matches(GAP).contains(GAP)
            && !name.trim_start_matches(GAP).starts_with(['.', '_', '-'])
            && name.contains('.');
        if !is_name_known && !folders.split('/').any(|it| !it.is_empty() && !it.contains(GAP)) {
            return Located::Lost;
        }
        let pieces = Vec::from_iter(pattern.split(GAP).map(regex::escape));
        let Ok(regex) = Regex::new(&format!("^{}$", pieces.join(".*"))) else {
            return Located::Lost;
        };
        let end = pattern.rsplit([GAP, '/']).next().unwrap_or_default();
        let files = self.sources.snapshot.files_below(root, Ignored::Skip);
        let found = files
            .iter()
            .filter(|path| path.as_os_str().as_encoded_bytes().ends_with(end.as_bytes()))
            .filter(|path| {
                let inside = Path::new("/").join(path.strip_prefix(root).unwrap_or(path));
                regex.is_match(&Text::of_path(&inside).spelled())
                    && is_claimable(path)
                    && self.sources.is_own(path)
            });
        match Vec::from_iter(found.cloned()) {
            found if found.is_empty() => Located::Lost,
            mut found if found.len() == 1 && !name.contains(GAP) => Located::File(found.remove(0)),
            found => Located::Several(found.into()),
        }
    }

    /// The files in `folder` that a glob matches, each as its path from there. Nothing if that cannot be told.
    pub(super) fn glob(
        &mut self,
        folder: &Text<'a>,
        pattern: &str,
        user: &'a Code,
    ) -> Option<Vec<String>> {
        let fixed = pattern
            .find(['*', '?', '[', '{'])
            .map_or(pattern, |at| &pattern[..at])
            .rfind('/')
            .map_or(0, |at| at + 1);
        let (start, rest) = pattern.split_at(fixed);
        let base = self.existing(&folder.slash(&Text::new(start)), user, FileKind::Folder)?;
        let glob = GlobBuilder::new(rest).literal_separator(true).build().ok()?.compile_matcher();
        let files = match rest.contains('/') {
            true => Vec::clone(&self.sources.snapshot.files_below(&base, Ignored::Skip)),
            false => self.sources.snapshot.files_in(&base, Ignored::Skip),
        };
        self.spend(files.len()).ok()?;
        let inside =
            files.iter().filter(|it| is_claimable(it)).filter_map(|it| it.strip_prefix(&base).ok());
        let found = Vec::from_iter(
            inside
                .filter(|it| glob.is_match(it))
                .map(|it| format!("{start}{}", Text::of_path(it).spelled())),
        );
        (found.len() <= MAX_UNROLLED_ITEMS).then_some(found)
    }
}
