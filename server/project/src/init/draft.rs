//! One entry of the config to be, and its text.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::candidates::Candidate;
use super::engines::Engine;
use super::globs::{self, Globs};
use super::link::Link;
use super::partials::Roots;
use super::{Choice, Project, relative};

pub(super) struct Draft<'a> {
    pub(super) engine: Engine,
    templates: Vec<&'a Path>,
    roots: Roots,
    pub(super) helpers: BTreeSet<String>,
    /// The program names partials in a way that no folder can tell.
    pub(super) has_partials_in_code: bool,
    pub(super) links: Vec<Link>,
}

const LINE_WIDTH: usize = 100;

pub(super) fn config(project: &Project<'_>, drafts: &[&Draft<'_>]) -> String {
    let mut text = "# `prompt-lsp doctor FILE` says what applies to a file, and why.\n".to_owned();
    for draft in drafts {
        text += &draft.entries(project);
    }
    text
}

impl<'a> Draft<'a> {
    pub(super) fn new(engine: Engine, templates: &[&'a Candidate], roots: Roots) -> Draft<'a> {
        Draft {
            engine,
            templates: templates.iter().map(|it| it.path()).collect(),
            roots,
            helpers: BTreeSet::new(),
            has_partials_in_code: false,
            links: Vec::new(),
        }
    }

    pub(super) fn paths(&self) -> Vec<PathBuf> {
        self.templates.iter().map(|path| path.to_path_buf()).collect()
    }

    /// Whether one entry can serve both. Two sets of folders could give one name two meanings.
    pub(super) fn can_take(&self, other: &Draft<'_>) -> bool {
        let (ours, theirs) = (&self.roots, &other.roots);
        let has_same_partials =
            (&ours.folders, ours.keeps_extension) == (&theirs.folders, theirs.keeps_extension);
        let one_calls_none = ours.extensions.is_empty() || theirs.extensions.is_empty();
        (self.engine.syntax, &self.engine.options) == (other.engine.syntax, &other.engine.options)
            && self.has_partials_in_code == other.has_partials_in_code
            && (has_same_partials || one_calls_none)
    }

    pub(super) fn take(&mut self, other: Draft<'a>) {
        self.templates.extend(other.templates);
        self.helpers.extend(other.helpers);
        self.roots.folders.extend(other.roots.folders);
        self.roots.extensions.extend(other.roots.extensions);
        self.roots.keeps_extension = self.roots.keeps_extension.or(other.roots.keeps_extension);
    }

    pub(super) fn choice(&self, project: &Project<'_>) -> Choice {
        let Engine { syntax, reason, options, stated_in, .. } = &self.engine;
        let origin = stated_in.as_ref().map(|file| format!(", as in {file}")).unwrap_or_default();
        let remarked = |items: String, remark: &str| match items.is_empty() {
            true => items,
            false => items + remark,
        };
        let helpers = Vec::from_iter(self.helpers.iter().cloned()).join(", ");
        let mut reasons = vec![
            ("files", Globs::covering(project, &self.templates).files.join(", ")),
            ("syntax", format!("{syntax}, since {reason}")),
            (
                "partials",
                remarked(self.folders(project).join(", "), ", where the called files are"),
            ),
            ("helpers", remarked(helpers, ", which the source registers")),
            ("options", remarked(options.join(", "), &origin)),
        ];
        reasons.retain(|(_, text)| !text.is_empty());
        for (link, context) in self.linked() {
            reasons.push(("context", format!("{context} for {}", subject(project, link))));
        }
        Choice { templates: self.templates.len(), has_context: self.is_all_linked(), reasons }
    }

    /// The general entry, and then one for each type that is linked.
    fn entries(&self, project: &Project<'_>) -> String {
        let mut globs = Globs::covering(project, &self.templates);
        let mut shut_out = Globs::default();
        let templates: HashSet<&Path> = self.templates.iter().copied().collect();
        let is_wanted = |path: &Path| templates.contains(path) || self.roots.holds(project, path);
        for folder in &self.roots.folders {
            shut_out.shut_out(project, folder, is_wanted);
        }
        globs.exclude.extend(shut_out.exclude.iter().cloned());
        let mut text = match self.is_all_linked() && self.roots.folders.is_empty() {
            true => String::new(),
            false => self.entry(project, &globs) + &self.advice(project),
        };
        for (link, context) in self.linked() {
            let files = link.templates.iter().map(|it| globs::literal(project, it)).collect();
            text += &self.entry(project, &Globs { files, exclude: shut_out.exclude.clone() });
            text += &format!("context = {}\n", quoted(context));
        }
        text
    }

    fn entry(&self, project: &Project<'_>, globs: &Globs) -> String {
        let mut text = "\n[[templates]]\n".to_owned();
        text += &list("files", &globs.files);
        text += &list("exclude", &globs.exclude);
        text += &format!("syntax = {}\n", quoted(self.engine.syntax));
        text += &list("partials", &self.folders(project));
        text += &list("helpers", &self.helpers);
        let mut options = self.engine.options.clone();
        if self.roots.keeps_extension == Some(true) {
            options.push("partial-extension = true");
        }
        if !options.is_empty() {
            text += &format!("options = {{ {} }}\n", options.join(", "));
        }
        if self.has_partials_in_code {
            text += "# The program gives partials names of its own.\n";
            text += "rules = { unknown-partial = \"off\" }\n";
        }
        text
    }

    /// Comments on how to declare the context.
    fn advice(&self, project: &Project<'_>) -> String {
        let mut text = String::new();
        let open = self.links.iter().filter(|it| it.context.is_none() && !it.candidates.is_empty());
        for link in open {
            text += &format!("# The context of {} may be:\n", subject(project, link));
            text.extend(link.candidates.iter().map(|it| format!("# context = {}\n", quoted(it))));
        }
        if text.is_empty() && self.linked().next().is_none() {
            text += "# To have names checked, add `context = \"path#Type\"`, `schema` or `variables`.\n";
        }
        text
    }

    fn is_all_linked(&self) -> bool {
        self.linked().map(|(link, _)| link.templates.len()).sum::<usize>() == self.templates.len()
    }

    fn linked(&self) -> impl Iterator<Item = (&Link, &str)> {
        self.links.iter().filter_map(|link| Some((link, link.context.as_deref()?)))
    }

    fn folders(&self, project: &Project<'_>) -> Vec<String> {
        let folders = self.roots.folders.iter().map(|folder| relative(project.root, folder));
        folders.map(|folder| if folder.is_empty() { ".".to_owned() } else { folder }).collect()
    }
}

/// Names the templates of a link in a few words.
fn subject(project: &Project<'_>, link: &Link) -> String {
    let first = link.templates.first().map(|path| quoted(&relative(project.root, path)));
    match link.templates.len() {
        count @ 2.. => format!("{} and {} more", first.unwrap_or_default(), count - 1),
        _ => first.unwrap_or_default(),
    }
}

/// A key and its list, or nothing for an empty one.
fn list<'a>(key: &str, items: impl IntoIterator<Item = &'a String>) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| quoted(item)));
    let line = format!("{key} = [{}]\n", items.join(", "));
    match items.len() {
        0 => String::new(),
        2.. if line.len() > LINE_WIDTH => format!("{key} = [\n  {},\n]\n", items.join(",\n  ")),
        _ => line,
    }
}

/// A TOML string on one line, so that it can stand in a comment too. JSON's differs only in DEL.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}
