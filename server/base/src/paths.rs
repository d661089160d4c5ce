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
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Vim counts down from `.swp` when a file has several swap files.
    let is_swap = name
        .rsplit_once(".sw")
        .is_some_and(|(_, last)| matches!(last.as_bytes(), [b'g'..=b'p' | b'x']));
    let is_emacs_autosave = name.starts_with('#') && name.ends_with('#');
    is_swap
        || is_emacs_autosave
        || NAMES.contains(&&*name)
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || path.iter().any(|step| FOLDERS.iter().any(|folder| step == *folder))
        // Whole projects lie further down in this one, as the editor's extensions.
        || path.parent().is_some_and(|folder| folder.ends_with(".vscode"))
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
    let rank = |byte: &u8| if is_separator(char::from(*byte)) { 0 } else { *byte };
    a.get(shared).map(rank).cmp(&b.get(shared).map(rank))
}
