//! Paths, without asking the disk.

use std::cmp::Ordering;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf, is_separator};

/// Removes `.` and `..`.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}

/// The way from `root` down to `path`, with `/` on every system. A path outside `root` stays whole.
pub fn relative(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Whether an editor, a merge or a file manager has left this file behind. It is never a template.
pub fn is_litter(path: &Path) -> bool {
    const NAMES: &[&str] = &[
        ".DS_Store",
        "Thumbs.db",
        "desktop.ini",
        ".gitkeep",
        ".keep",
        ".gitignore",
        ".gitattributes",
        // Vim writes this file to learn whether it may write in a folder.
        "4913",
    ];
    const STARTS: &[&str] =
        &[".#", "._", "~$", ".~lock.", ".nfs", ".fuse_hidden", ".goutputstream-"];
    const ENDS: &[&str] = &[
        "~",
        ".orig",
        ".rej",
        ".bak",
        ".tmp",
        ".crswap",
        ".kate-swp",
        "___jb_tmp___",
        "___jb_old___",
    ];
    const FOLDERS: &[&str] = &[".idea", ".vs", ".ipynb_checkpoints", "__pycache__", "__MACOSX"];
    let mut steps = trimmed(path).rsplit(is_separator_byte);
    let name = String::from_utf8_lossy(steps.next().unwrap_or_default());
    // Vim counts down from `.swp` when a file has several swap files.
    let is_swap = matches!(name.as_bytes(), [.., b'.', b's', b'w', b'g'..=b'p' | b'x']);
    let is_emacs_autosave = name.starts_with('#') && name.ends_with('#');
    let is_folder_of_litter = |step: &[u8]| FOLDERS.iter().any(|it| it.as_bytes() == step);
    is_swap
        || is_emacs_autosave
        || NAMES.contains(&&*name)
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || steps.clone().chain([name.as_bytes()]).any(is_folder_of_litter)
        // Whole projects lie further down in this one, as the editor's extensions.
        || steps.next() == Some(b".vscode")
}

/// Whether the name is that of a file of environment variables, which often holds secrets.
pub fn is_dotenv(path: &Path) -> bool {
    const STAGES: &str = "local dev development test testing ci qa uat stage staging preview prod \
        production live docker secret secrets private default defaults example sample dist bak backup";
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    // Every file that is read is asked about, and nearly none has such a name.
    if !name.starts_with(b".") && !name.windows(3).any(|it| it.eq_ignore_ascii_case(b"env")) {
        return false;
    }
    let name = String::from_utf8_lossy(name).to_ascii_lowercase();
    // Only a stage may follow, since `env.j2` and `env_notes.md` are templates.
    let is_stage = |word: &str| STAGES.split(' ').any(|stage| stage == word);
    let stages = ["env.", "env-", "env_"].iter().find_map(|start| name.strip_prefix(start));
    let stages = stages.or_else(|| Some(name.split_once(".env.")?.1));
    name.ends_with(".env")
        || stages.is_some_and(|it| it.split(['.', '-', '_']).all(is_stage))
        || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_', '~']))
        || matches!(&*name, ".envrc" | ".flaskenv" | ".dev.vars" | "dotenv")
}

/// Whether a config or a host may take the file for one of its own.
pub fn is_claimable(path: &Path) -> bool {
    !is_litter(path) && !is_dotenv(path)
}

/// Whether the file is passed over where a whole folder is read, as for partials and samples.
pub fn is_clutter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b".") || !is_claimable(path)
}

/// Orders normal paths as `Path` does, but far sooner, since it need not split them.
pub fn order(a: &Path, b: &Path) -> Ordering {
    let [a, b] = [a, b].map(|path| path.as_os_str().as_encoded_bytes());
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let rank = |byte: &u8| if is_separator_byte(byte) { 0 } else { *byte };
    a.get(shared).map(rank).cmp(&b.get(shared).map(rank))
}

/// Like [`Path::strip_prefix`] for normal paths, but far sooner.
pub fn bytes_below<'p>(folder: &Path, path: &'p Path) -> Option<&'p [u8]> {
    match trimmed(path).strip_prefix(trimmed(folder))? {
        [] => Some(&[]),
        [first, below @ ..] => is_separator_byte(first).then_some(below),
    }
}

/// Like [`Path::ancestors`] for a normal path, but far sooner. None ends in a separator.
pub fn bytes_of_ancestors(path: &Path) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(trimmed(path)), |it| {
        Some(&it[..it.iter().rposition(is_separator_byte)?])
    })
}

/// The bytes of the path, without the separator at the end of a root or a folder.
pub fn trimmed(path: &Path) -> &[u8] {
    match path.as_os_str().as_encoded_bytes() {
        [start @ .., last] if is_separator_byte(last) => start,
        whole => whole,
    }
}

fn is_separator_byte(byte: &u8) -> bool {
    is_separator(char::from(*byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_forms_agree_with_those_of_path() {
        let all = ["/", "/a", "/a/", "/ab", "/a.b", "/a/b", "/a/b/", "/a/b/é"].map(Path::new);
        for path in all {
            let ancestors = Vec::from_iter(path.ancestors().map(trimmed));
            assert_eq!(Vec::from_iter(bytes_of_ancestors(path)), ancestors);
            for folder in all {
                assert_eq!(bytes_below(folder, path), path.strip_prefix(folder).ok().map(trimmed));
            }
        }
    }
}
