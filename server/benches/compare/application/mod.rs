//! The tables about whole repositories with no config: a generated one, and any that the user names.

mod generate;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use self::generate::{application, source_file};
use crate::corpus::{Project, VARIABLE};
use crate::editor::{Editor, uri_of};
use crate::measure::{self, in_turns, median, percentile, timed};
use crate::tool::{Tool, ruff};
use crate::{heading, megabytes, ms, row, target};

const FILES: usize = 5000;
const KEYS: usize = 1000;
const SWITCHES: usize = 100;
/// The source files that differ between two branches.
const SWITCHED_FILES: usize = 200;

pub(crate) fn beside_ruff(folders: &[PathBuf]) {
    heading(&["A check of", "ruff", "prompt-lsp", "Times as long", "Target", "Peak memory"]);
    let generated = application(FILES);
    assert_all_are_checked(&generated, FILES);
    let named = folders.iter().map(|it| (it.file_name().unwrap().to_string_lossy(), &**it));
    for (name, folder) in
        [("5,000 generated files".into(), generated.root())].into_iter().chain(named)
    {
        let [theirs, ours] = in_turns([&|| time_of(ruff(folder)), &|| time_of(check(folder))]);
        let (ratio, memory) = (ours.div_duration_f64(theirs), measure::peak_memory(check(folder)));
        let (shown, target) = (format!("{ratio:.1}"), target("1, at most 2", ratio <= 2.0));
        row(&[&name, &ms(theirs), &ms(ours), &shown, &target, &megabytes(memory)]);
    }
}

pub(crate) fn in_an_editor() {
    heading(&["In 5,000 generated files", "Figure", "Target"]);
    let (large, small) = (application(FILES), application(FILES / 10));
    let [more, less] =
        in_turns([&|| time_of(check(large.root())), &|| time_of(check(small.root()))]);
    let growth = more.div_duration_f64(less);
    row(&["A check, against 500 files", &format!("{growth:.1}×"), &target("12×", growth <= 12.0)]);
    let within = |work: &str, time: Duration, limit: u64| {
        row(&[
            work,
            &ms(time),
            &target(&format!("{limit} ms"), time < Duration::from_millis(limit)),
        ]);
    };
    within("Start to first diagnostics", measure::start(&Tool::ours(), &large), 500);
    for (place, path) in [
        ("a prompt", large.prompt(0)),
        ("a call in Python", source_file(&large, 0)),
        ("a call in TypeScript", source_file(&large, 20)),
    ] {
        let (mut editor, _) = Editor::start_in(&Tool::ours(), large.root(), &path);
        let times = Vec::from_iter((0..KEYS).map(|_| editor.key_to_diagnostics()));
        within(&format!("A key in {place}, median"), percentile(50, times.clone()), 10);
        within("The same, 99th percentile", percentile(99, times), 50);
    }
    let (mut editor, _) = Editor::start_in(&Tool::ours(), large.root(), &source_file(&large, 0));
    for (edits, all) in [(10_000, "10,000"), (90_000, "100,000")] {
        (0..edits).for_each(|_| _ = editor.key_to_diagnostics());
        row(&[&format!("Memory after {all} edits of a call"), &megabytes(editor.memory()), "flat"]);
    }
    let (mut editor, _) = Editor::start(&Tool::ours(), &large);
    for switch in 1..=SWITCHES {
        switch_branch(&large, &mut editor, switch % 2 == 1);
        if switch % (SWITCHES / 2) == 0 {
            let work = format!("Memory after {switch} switches of a branch");
            row(&[&work, &megabytes(editor.memory()), "flat"]);
        }
    }
}

/// The faulty branch misspells a value in the call of the open prompt.
fn switch_branch(project: &Project, editor: &mut Editor, is_faulty: bool) {
    let (mut from, mut to) =
        ([format!("{VARIABLE}="), "100".into()], [format!("{VARIABLE}x="), "200".into()]);
    if !is_faulty {
        std::mem::swap(&mut from, &mut to);
    }
    let mut changes = Vec::new();
    for index in (0..SWITCHED_FILES).rev() {
        let (path, kind) = (source_file(project, index), usize::from(index > 0));
        project
            .write(&path, &fs::read_to_string(&path).unwrap().replacen(&from[kind], &to[kind], 1));
        changes.push(json!({"uri": uri_of(&path), "type": 2}));
    }
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    editor.await_findings(is_faulty);
}

fn assert_all_are_checked(project: &Project, files: usize) {
    let output = Tool::ours().command(project.root(), &["list", "--format", "json"]).output();
    let listed: Vec<Value> = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    assert_eq!(listed.iter().filter(|it| it["namesChecked"] == true).count(), files / 10);
}

fn check(folder: &Path) -> Command {
    Tool::ours().command(folder, &["--check"])
}

/// Both tools exit with 1 for a finding, and with more if they could not do their work.
fn time_of(mut command: Command) -> Duration {
    median(|| {
        let (output, time) = timed(|| command.output().unwrap());
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        time
    })
}
