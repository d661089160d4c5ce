//! Finds Go packages through `go.mod` and `go.work`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::paths::normalize;
use db::Snapshot;

use super::{is_folder, text_of};

/// The folder of the package that the file `from` imports as `import`.
pub(crate) fn find(snapshot: &Snapshot, from: &Path, import: &str) -> Option<PathBuf> {
    let modules = visible_modules(snapshot, from.parent()?);
    modules.iter().find_map(|(name, root)| {
        let inside = Path::new(import).strip_prefix(name).ok()?;
        Some(normalize(&root.join(inside))).filter(|folder| is_folder(snapshot, folder))
    })
}

/// The name and the folder of each module that is on disk. The one that wins comes first.
fn visible_modules(snapshot: &Snapshot, folder: &Path) -> Arc<Vec<(String, PathBuf)>> {
    snapshot.remember_with_cutoff(folder, |snapshot, folder| {
        let nearest =
            |name| folder.ancestors().find_map(|it| Some((it, text_of(snapshot, &it.join(name))?)));
        let (workspace, own) = (nearest("go.work"), nearest("go.mod"));
        let mut roots = Vec::from_iter(own.iter().map(|(root, _)| root.to_path_buf()));
        if let Some((root, text)) = &workspace {
            roots.extend(directives(text, "use").iter().map(|it| normalize(&root.join(it[0]))));
        }
        let name_of = |root: PathBuf| {
            let text = text_of(snapshot, &root.join("go.mod"))?;
            Some((directives(&text, "module").first()?[0].to_owned(), root))
        };
        let mut modules = Vec::from_iter(roots.into_iter().filter_map(name_of));
        for (root, text) in workspace.iter().chain(&own) {
            for words in directives(text, "replace") {
                if let [name, .., "=>", path] = words[..] {
                    modules.push((name.to_owned(), normalize(&root.join(path))));
                }
            }
        }
        // A module may lie inside the path of another.
        modules.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        modules
    })
}

/// The words after each `keyword`, or on each line of its block. No list is empty.
fn directives<'t>(text: &'t str, keyword: &str) -> Vec<Vec<&'t str>> {
    let (mut found, mut block) = (Vec::new(), None);
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or_default().trim();
        let words = Vec::from_iter(code.split_whitespace().map(|it| it.trim_matches(['"', '`'])));
        match (block, &words[..]) {
            (_, []) => {}
            (Some(_), [")"]) => block = None,
            (Some(name), _) if name == keyword => found.push(words),
            (None, _) if code.ends_with('(') => block = Some(code.trim_end_matches('(').trim()),
            (None, [name, _, ..]) if *name == keyword => found.push(words[1..].to_vec()),
            _ => {}
        }
    }
    found
}
