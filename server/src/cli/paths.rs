//! Paths as the user types and reads them.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, bail};
use base::finding::Note;
use base::source::{Location, TemplateId};
use db::Snapshot;
use project::claims::{bindings_of, templates_in};

use super::format::line_and_column;
use super::text::harmless;
use crate::disk::absolute;

/// The absolute form of a path from the command line. A link that leads nowhere counts as there.
pub(super) fn existing(path: &Path) -> anyhow::Result<PathBuf> {
    path.symlink_metadata().with_context(|| format!("cannot open {}", quoted(path)))?;
    Ok(absolute(path))
}

/// The file that `FILE` or `FILE#KEY` names, and the key. A file whose own name has a `#` comes first.
pub(super) fn file_and_key(given: &Path) -> anyhow::Result<TemplateId> {
    let text = given.to_str().filter(|_| given.symlink_metadata().is_err()).unwrap_or_default();
    let mut splits =
        text.match_indices('#').map(|(at, _)| (Path::new(&text[..at]), &text[at + 1..]));
    Ok(match splits.rfind(|(file, _)| file.is_file()) {
        Some((file, key)) => TemplateId::inside(&absolute(file), key),
        None => existing(given)?.into(),
    })
}

/// The template that `given` names. A file that holds several needs a key.
pub(super) fn template(snapshot: &Snapshot, given: &Path) -> anyhow::Result<TemplateId> {
    let (named, folder) = (file_and_key(given)?, WorkingFolder::current());
    let inside = templates_in(snapshot, &named.file);
    let list = || {
        String::from_iter(inside.iter().map(|it| format!("    {}\n", harmless(&folder.name(it)))))
    };
    let file = quoted(folder.relative(&named.file).as_ref());
    match (&named.key, &inside[..]) {
        _ if inside.contains(&named) => Ok(named),
        (Some(_), _) if !bindings_of(snapshot, &named).is_empty() => Ok(named),
        (None, []) => Ok(named),
        (None, [only]) => Ok(only.clone()),
        (None, _) => bail!("{file} holds several templates; name one of these\n\n{}", list()),
        (Some(key), []) => bail!("{file} holds no template, so it has no `{}`", harmless(key)),
        (Some(_), [whole]) if whole.key.is_none() => {
            bail!("{file} is one template, so it takes no key")
        }
        (Some(key), _) => {
            bail!("{file} has no template `{}`; name one of these\n\n{}", harmless(key), list())
        }
    }
}

/// A path for the middle of a message.
pub(super) fn quoted(path: &Path) -> String {
    format!("`{}`", harmless(&path.to_string_lossy()))
}

/// The folder that paths in the output start from.
pub(super) struct WorkingFolder(PathBuf);

impl WorkingFolder {
    pub(super) fn current() -> WorkingFolder {
        WorkingFolder(absolute(Path::new(".")))
    }

    pub(super) fn at(folder: &Path) -> WorkingFolder {
        WorkingFolder(folder.to_owned())
    }

    /// `file:line:column`
    pub(super) fn place(&self, location: &Location) -> String {
        let (line, column) = line_and_column(&location.source, location.span.start);
        format!("{}:{line}:{column}", self.relative(location.path()))
    }

    /// The text, with its place between parentheses.
    pub(super) fn note(&self, Note { text, location }: &Note) -> String {
        let place = location.as_ref().map(|it| format!(" ({})", self.place(it)));
        format!("{text}{}", place.unwrap_or_default())
    }

    /// `FILE` or `FILE#KEY`.
    pub(super) fn name(&self, template: &TemplateId) -> String {
        template.spelled_with(self.relative(&template.file))
    }

    /// The way to `path`, with `/` on every system.
    pub(super) fn relative(&self, path: &Path) -> String {
        let pairs = self.0.components().zip(path.components());
        let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
        // No way leads to another drive, or to the name of a stand-in.
        if shared == 0 {
            return path.to_string_lossy().into_owned();
        }
        let up = self.0.components().skip(shared).map(|_| Component::ParentDir);
        let steps = up.chain(path.components().skip(shared));
        steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}
