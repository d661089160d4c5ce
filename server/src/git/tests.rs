use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use base::limits::MAX_FILE_BYTES;
use db::{Disk, FileKind};
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::{Repository, RevisionDisk};
use crate::disk::RealDisk;

/// A folder for repositories. Commands run in its subfolder `repo`.
struct Scratch(TempDir);

impl Scratch {
    /// A repository with these files in its one commit.
    fn new(files: &[(&str, &str)]) -> Scratch {
        let scratch = Scratch(TempDir::new().unwrap());
        fs::create_dir(scratch.path("")).unwrap();
        scratch.git("init --initial-branch=main");
        scratch.commit(files);
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        base::paths::normalize(&self.0.path().canonicalize().unwrap().join("repo").join(name))
    }

    /// A text that starts with `-> ` makes a link.
    fn write(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            let path = self.path(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            _ = fs::remove_file(&path);
            match text.strip_prefix("-> ") {
                Some(target) => symlink(target, path).unwrap(),
                None => fs::write(path, text).unwrap(),
            }
        }
    }

    fn commit(&self, files: &[(&str, &str)]) {
        self.write(files);
        self.git("add --all");
        self.git("commit --allow-empty --message=wait...");
    }

    fn git(&self, arguments: &str) -> String {
        let mut command = Command::new("git");
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.args(
            "-c user.name=A -c user.email=a@example.com -c protocol.file.allow=always".split(' '),
        );
        let output =
            command.args(arguments.split(' ')).current_dir(self.path("")).output().unwrap();
        assert!(output.status.success(), "git {arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// Clones the repository to `../clone`.
    fn clone_with(&self, options: &str) {
        self.git("config uploadpack.allowFilter true");
        self.git(&format!("clone {options} file://{} ../clone", self.path("").display()));
    }

    fn disk(&self, folder: &str, revision: &str) -> Arc<RevisionDisk> {
        let repository = Repository::around(&self.path(folder)).unwrap();
        RevisionDisk::open(&repository, &repository.range(revision).unwrap().before).unwrap()
    }

    fn text(&self, disk: &RevisionDisk, name: &str) -> Option<String> {
        disk.read(&self.path(name)).ok().map(|it| String::from_utf8(it).unwrap())
    }

    fn refusal(&self, folder: &str, revision: &str) -> String {
        let range = Repository::around(&self.path(folder)).and_then(|it| it.range(revision));
        range.err().unwrap().to_string().lines().next().unwrap().to_owned()
    }
}

/// Every answer of a disk about `path` and what is below it, up to a depth that links may pass.
fn survey(disk: &dyn Disk, path: &Path, depth: usize) -> Vec<String> {
    let text = disk.read(path).map(|it| it.escape_ascii().to_string()).ok();
    let mut lines =
        vec![format!("{path:?} {:?} {:?} {text:?}", disk.kind(path), disk.real_path(path))];
    for child in disk.list(path).unwrap_or_default() {
        lines.push(format!("{child:?}"));
        if depth > 0 && child.name != ".git" {
            lines.extend(survey(disk, &path.join(child.name), depth - 1));
        }
    }
    lines
}

#[test]
fn a_revision_answers_as_its_checkout_did() {
    let scratch = Scratch::new(&[
        ("../outside/a", "outside"),
        ("../entrance", "-> repo/a"),
        (".env", "KEY=secret"),
        ("a/b/c", "deep"),
        ("a.b", ""),
        ("a-b", "no line break"),
        ("提示/é \"x\"\n\t.j2", "名\r\n"),
        ("links/file", "-> ../a/b/c"),
        ("links/folder", "-> ../a/b/"),
        ("links/after", "-> folder/../b/./c"),
        ("links/dangling", "-> nowhere"),
        ("links/itself", "-> itself"),
        ("links/out", "-> ../../outside"),
        ("links/out-dangling", "-> ../../nowhere"),
        ("links/out-and-in", "-> ../../repo/a-b"),
        ("links/root", "-> .."),
        ("links/secret", "-> ../.env"),
    ]);
    // macOS refuses a name that is not UTF-8.
    _ = fs::write(scratch.path("a").join(std::ffi::OsStr::from_bytes(b"\xff")), b"\xfe\0");
    scratch.commit(&[]);
    let starts = [scratch.path(""), scratch.path("../entrance")];
    let surveys = |disk: &dyn Disk| starts.each_ref().map(|it| survey(disk, it, 4));
    let expected = surveys(&RealDisk);
    assert_eq!(surveys(&*scratch.disk("a/b", "HEAD")), expected);

    scratch.git("rm -r links 提示 a/b");
    scratch.commit(&[("a/b", "a file now"), ("a-b", "-> a.b"), ("a.b", "changed"), ("new", "")]);
    scratch.write(&[("untracked/a", "")]);
    let disk = scratch.disk("", "HEAD~");
    (0..8).into_par_iter().for_each(|_| assert_eq!(surveys(&*disk), expected));
    disk.ensure_complete().unwrap();
}

#[test]
fn ignored_files_are_those_of_the_working_tree() {
    let scratch = Scratch::new(&[(".gitignore", "built/\n*.gen\n"), ("src/a", "")]);
    scratch.write(&[
        (".git/info/exclude", "mine"),
        (".gitignore", "built/\n*.gen\nlater\n"),
        ("built/a", "1"),
        ("src/a.gen", "2"),
        ("mine", "3"),
        ("later", "4"),
        ("untracked", "5"),
    ]);
    let disk = scratch.disk("", "HEAD");
    let texts =
        ["built/a", "src/a.gen", "mine", "later", "untracked"].map(|it| scratch.text(&disk, it));
    assert_eq!(texts.map(Option::unwrap_or_default), ["1", "2", "3", "", ""]);
    assert_eq!(
        disk.list(&scratch.path("src")).unwrap(),
        RealDisk.list(&scratch.path("src")).unwrap()
    );
}

#[test]
fn line_ends_differ_only_where_git_keeps_them() {
    const LF: &str = "a\nb\n";
    const CRLF: &str = "a\r\nb\r\n";
    for (autocrlf, attributes, working, expected) in [
        ("true", "", Some(CRLF), CRLF),
        ("true", "", Some("a\r\nb\n"), "a\r\nb\n"),
        ("true", "", Some("changed\r\n"), CRLF),
        ("true", "", Some("changed\n"), LF),
        ("true", "", None, CRLF),
        ("true", "* -text", Some(CRLF), LF),
        ("input", "", Some("changed\r\n"), CRLF),
        ("input", "", None, LF),
        ("false", "", Some(CRLF), LF),
        ("false", "* text=auto", Some(CRLF), CRLF),
        ("false", "* eol=crlf", None, CRLF),
    ] {
        let scratch = Scratch::new(&[("é/a", LF), (".gitattributes", attributes)]);
        scratch.git(&format!("config core.autocrlf {autocrlf}"));
        match working {
            Some(text) => scratch.write(&[("é/a", text)]),
            None => fs::remove_dir_all(scratch.path("é")).unwrap(),
        }
        let text = scratch.text(&scratch.disk("", "HEAD"), "é/a");
        assert_eq!(text.unwrap(), expected, "{autocrlf} {attributes:?} {working:?}");
    }
}

#[test]
fn lfs_pointers_lead_to_their_content() {
    let hash = format!("{:x}", Sha256::digest("old"));
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize 3\n");
    let scratch = Scratch::new(&[("a", &pointer)]);
    let read_beside = |working| {
        scratch.write(&[("a", working)]);
        let disk = scratch.disk("", "HEAD");
        (scratch.text(&disk, "a"), disk.ensure_complete().is_ok())
    };
    assert_eq!(read_beside(&pointer), (Some(pointer.clone()), true));
    assert_eq!(read_beside("old"), (Some("old".into()), true));
    assert_eq!(read_beside("new"), (None, false));
    scratch.write(&[(&format!(".git/lfs/objects/{}/{}/{hash}", &hash[..2], &hash[2..4]), "old")]);
    assert_eq!(read_beside("new"), (Some("old".into()), true));
}

#[test]
fn a_submodule_is_read_at_its_own_commit() {
    let scratch = Scratch::new(&[("a", "old")]);
    scratch.git(&format!("submodule add {} inner", scratch.path("").display()));
    scratch.commit(&[]);
    scratch.write(&[("inner/a", "new")]);
    scratch.git("-C inner commit --all --message=new");
    let disk = scratch.disk("", "HEAD");
    assert_eq!(scratch.text(&disk, "inner/a").unwrap(), "old");
    assert_eq!(disk.kind(&scratch.path("inner/.git")), FileKind::File);

    scratch.git("submodule deinit --force inner");
    assert_eq!(scratch.disk("", "HEAD").list(&scratch.path("inner")).unwrap(), []);
}

#[test]
fn a_worktree_has_its_own_head() {
    let scratch = Scratch::new(&[("in/a", "first")]);
    scratch.git("worktree add ../other");
    scratch.commit(&[("in/a", "second"), ("../other/in/a", "edited")]);
    assert_eq!(
        scratch.text(&scratch.disk("../other/in", "HEAD"), "../other/in/a").unwrap(),
        "first"
    );
    assert_eq!(
        scratch.text(&scratch.disk("../other/in", "main"), "../other/in/a").unwrap(),
        "second"
    );
}

#[test]
fn a_sparse_checkout_has_deleted_nothing() {
    let scratch = Scratch::new(&[("in/a", ""), ("out/deep/a", "")]);
    scratch.git("sparse-checkout set in");
    let root = scratch.path("");
    assert_eq!(survey(&*scratch.disk("", "HEAD"), &root, 3), survey(&RealDisk, &root, 3));
}

#[test]
fn reading_stops_just_past_the_limit() {
    let scratch = Scratch::new(&[("large", &"x".repeat(MAX_FILE_BYTES + 9)), ("small", "old")]);
    scratch.write(&[("small", "new")]);
    let disk = scratch.disk("", "HEAD");
    assert_eq!(scratch.text(&disk, "large").unwrap().len(), MAX_FILE_BYTES + 1);
    assert_eq!(scratch.text(&disk, "small").unwrap(), "old");
}

#[test]
fn no_program_of_the_repository_runs_and_the_index_stays() {
    let scratch = Scratch::new(&[(".gitattributes", "* text filter=spy diff=spy"), ("a", "old\n")]);
    let spy = scratch.path(".git/hooks/post-index-change");
    scratch.write(&[
        (".git/hooks/post-index-change", "#!/bin/sh\ntouch \"$0.ran\"\n"),
        ("a", "new\r\n"),
    ]);
    fs::set_permissions(&spy, PermissionsExt::from_mode(0o755)).unwrap();
    for setting in [
        "core.fsmonitor",
        "core.pager",
        "diff.spy.textconv",
        "filter.spy.clean",
        "filter.spy.smudge",
    ] {
        scratch.git(&format!("config {setting} {}", spy.display()));
    }
    let index = || fs::read(scratch.path(".git/index")).unwrap();
    let before = index();
    assert_eq!(scratch.text(&scratch.disk("", "HEAD"), "a").unwrap(), "old\r\n");
    assert!(!spy.with_extension("ran").exists() && index() == before);
    scratch.git("status");
    assert!(spy.with_extension("ran").exists());
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let scratch = Scratch::new(&[("changed", "old"), ("same", "same")]);
    scratch.commit(&[("changed", "new")]);
    scratch.clone_with("--filter=blob:none");
    let disk = scratch.disk("../clone", "HEAD~");
    assert_eq!(scratch.text(&disk, "../clone/same").unwrap(), "same");
    disk.ensure_complete().unwrap();
    assert_eq!(scratch.text(&disk, "../clone/changed"), None);
    let gap = disk.ensure_complete().unwrap_err().to_string();
    assert!(gap.starts_with("cannot read \"changed\" at HEAD~: this clone lacks"), "{gap}");

    scratch.git("-C ../clone diff HEAD~");
    assert_eq!(
        scratch.text(&scratch.disk("../clone", "HEAD~"), "../clone/changed").unwrap(),
        "old"
    );
}

#[test]
fn ranges_are_read_as_git_diff_reads_them() {
    let scratch = Scratch::new(&[]);
    scratch.git("tag --annotate --message=base base");
    scratch.commit(&[("a", "")]);
    scratch.git("checkout -b topic base");
    scratch.commit(&[("b", "")]);
    let repository = Repository::around(&scratch.path("")).unwrap();
    let id = |name: &str| scratch.git(&format!("rev-parse {name}^{{commit}}"));
    for (spelled, before, after) in [
        ("base", "base", None),
        ("main..topic", "main", Some("topic")),
        ("..main", "topic", Some("main")),
        ("main...topic", "base", Some("topic")),
        ("main...", "base", Some("topic")),
        ("main^{/wait...}", "main", None),
    ] {
        let range = repository.range(spelled).unwrap();
        assert_eq!(
            (range.before.id, range.after.map(|it| it.id)),
            (id(before), after.map(id)),
            "{spelled}"
        );
    }
}

#[test]
fn each_refusal_names_its_cause() {
    let scratch = Scratch::new(&[]);
    scratch.git("branch first");
    scratch.commit(&[]);
    scratch.clone_with("--depth=1 --no-single-branch");
    scratch.git("clone . ../whole");
    scratch.git("init ../empty");
    scratch.git("checkout --orphan apart");
    scratch.commit(&[("a", "")]);
    for (folder, revision, expected) in [
        ("", "nope", "unknown revision `nope`: it names no commit"),
        ("", "main...nope", "unknown revision `nope`"),
        ("", "--all", "unknown revision `--all`"),
        ("", "HEAD:a", "unknown revision `HEAD:a`"),
        ("", "main...", "`main` and `HEAD` have no commit in common"),
        ("../whole", "first", "did you mean `origin/first`?"),
        ("../clone", "HEAD~", "this clone is shallow, and has no revision `HEAD~`"),
        ("../clone", "origin/first...", "this clone is shallow, and lacks the merge base"),
        ("../empty", "HEAD", "this repository has no commit yet"),
        ("..", "HEAD", "is not in a Git repository"),
    ] {
        let refusal = scratch.refusal(folder, revision);
        assert!(refusal.contains(expected), "{refusal}");
    }
}
