//! Finds a repository, and the commits that a user names in it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};

use super::command::{line, output, records};

const HOW_TO_DEEPEN: &str =
    "Run `git fetch --unshallow`. In GitHub Actions, give `actions/checkout` `fetch-depth: 0`.\n";

/// A working tree, with the history behind it.
pub(crate) struct Repository {
    root: PathBuf,
    /// Git's `core` settings, by their full names in lower case.
    settings: HashMap<String, String>,
}

/// The two sides of a comparison.
pub(crate) struct Range {
    pub(crate) before: Commit,
    /// `None` stands for the working tree.
    pub(crate) after: Option<Commit>,
}

pub(crate) struct Commit {
    pub(crate) id: String,
    /// What to call it in a message.
    pub(crate) name: String,
}

impl Repository {
    /// The repository that holds a file or folder. As in the analysis, links keep their names.
    pub(crate) fn around(path: &Path) -> anyhow::Result<Repository> {
        let real = path.canonicalize().unwrap_or_default();
        let mut folders = path.ancestors().chain(real.ancestors().filter(|it| it.is_absolute()));
        let Some(root) = folders.find(|it| it.join(".git").exists()) else {
            bail!("`{}` is not in a Git repository, so it has no revisions", path.display());
        };
        let unreadable = || format!("cannot read the Git repository at `{}`", root.display());
        // Git passes over a `.git` that is damaged, and would answer for a repository above it.
        let way_up = line(root, &["rev-parse", "--show-cdup"]).with_context(unreadable)?;
        if !way_up.is_empty() {
            return Err(anyhow!("its `.git` is not valid").context(unreadable()));
        }
        let listed = output(root, &["config", "-z", "--get-regexp", r"^core\."]);
        let setting = |record: &[u8]| {
            let record = String::from_utf8_lossy(record).to_lowercase();
            let (name, value) = record.split_once('\n').unwrap_or((&record, "true"));
            (name.to_owned(), value.to_owned())
        };
        let settings = records(&listed.unwrap_or_default()).map(setting).collect();
        Ok(Repository { root: root.to_owned(), settings })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Reads `REV`, `A..B` or `A...B` as `git diff` does.
    pub(crate) fn range(&self, spelled: &str) -> anyhow::Result<Range> {
        let single = || Ok(Range { before: self.commit(spelled)?, after: None });
        match spelled.split_once("..") {
            None => single(),
            // The dots may be part of a search, as in `:/wait...`.
            Some((left, right)) => self.between(left, right).or_else(|it| single().or(Err(it))),
        }
    }

    pub(super) fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(String::as_str)
    }

    pub(super) fn flag(&self, name: &str) -> Option<bool> {
        self.setting(name).map(|value| !matches!(value, "false" | "no" | "off" | "0" | ""))
    }

    /// `right` starts with the third dot, if there is one.
    fn between(&self, left: &str, right: &str) -> anyhow::Result<Range> {
        let side = |name: &str| self.commit(if name.is_empty() { "HEAD" } else { name });
        let (left, after) = (side(left)?, side(right.strip_prefix('.').unwrap_or(right))?);
        let before = if right.starts_with('.') { self.merge_base(&left, &after)? } else { left };
        Ok(Range { before, after: Some(after) })
    }

    fn merge_base(&self, a: &Commit, b: &Commit) -> anyhow::Result<Commit> {
        let both = format!("`{}` and `{}`", a.name, b.name);
        match line(&self.root, &["merge-base", &a.id, &b.id]) {
            Ok(id) => {
                Ok(Commit { id, name: format!("the merge base of {} and {}", a.name, b.name) })
            }
            Err(_) if self.is_shallow() => {
                bail!("this clone is shallow, and lacks the merge base of {both}\n{HOW_TO_DEEPEN}")
            }
            Err(_) => bail!("{both} have no commit in common"),
        }
    }

    fn commit(&self, spelled: &str) -> anyhow::Result<Commit> {
        let name = spelled.replace(char::is_control, "\u{fffd}");
        // A search such as `:/text` would take the suffix for more text, so this takes two steps.
        let object = self.object(spelled);
        if let Some(id) = object.and_then(|it| self.object(&format!("{it}^{{commit}}"))) {
            return Ok(Commit { id, name });
        }
        if self.is_shallow() {
            bail!("this clone is shallow, and has no revision `{name}`\n{HOW_TO_DEEPEN}");
        }
        if line(&self.root, &["rev-list", "-1", "--all"]).is_ok_and(|it| it.is_empty()) {
            bail!("this repository has no commit yet, so it has no revision `{name}`");
        }
        let remote = format!("origin/{name}");
        match self.object(&remote) {
            Some(_) => bail!("unknown revision `{name}`; did you mean `{remote}`?"),
            None => bail!("unknown revision `{name}`: it names no commit in this repository"),
        }
    }

    fn object(&self, name: &str) -> Option<String> {
        // Git would take the one for an option, and the other for a commit to leave out.
        if name.starts_with(['-', '^']) {
            return None;
        }
        line(&self.root, &["rev-parse", "--quiet", "--verify", name]).ok()
    }

    fn is_shallow(&self) -> bool {
        line(&self.root, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|it| it == "true")
    }
}
