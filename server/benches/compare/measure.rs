//! One function for each figure. Each makes sure that the tool did the work that it is timed for.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{array, fs, thread};

use serde_json::json;
use wait4::Wait4;

use crate::corpus::{Project, Syntax, VARIABLE};
use crate::editor::{Editor, uri_of};
use crate::tool::Tool;

/// Each timing is repeated for this long.
const PATIENCE: Duration = Duration::from_millis(500);
const PAUSE: Duration = Duration::from_millis(25);
const ROUNDS: usize = 5;
const REQUESTS: usize = 1000;

/// The median of each timing. They take turns, so that a busy moment hits all of them.
pub(crate) fn in_turns<const N: usize>(timings: [&dyn Fn() -> Duration; N]) -> [Duration; N] {
    let rounds = [(); ROUNDS].map(|()| timings.map(|timing| timing()));
    array::from_fn(|index| percentile(50, rounds.iter().map(|round| round[index]).collect()))
}

/// The last prompt gets a mistake, which the tool must report.
pub(crate) fn check(tool: &Tool, project: &Project, files: usize) -> Duration {
    let (last, typo) = (project.prompt(files - 1), format!("{VARIABLE}x"));
    let text = fs::read_to_string(&last).unwrap();
    let (before, after) = text.rsplit_once(VARIABLE).unwrap();
    project.write(&last, &[before, &typo, after].concat());
    let time = median(|| {
        let (output, time) = timed(|| tool.check(project).output().unwrap());
        assert!(
            String::from_utf8_lossy(&output.stdout).contains(&typo),
            "{}: {output:?}",
            tool.name
        );
        time
    });
    project.write(&last, &text);
    time
}

pub(crate) fn grep(project: &Project) -> Duration {
    let mut grep = Command::new("grep");
    grep.args(["-rc", "{{", "prompts"]).current_dir(project.root());
    median(|| timed(|| assert!(grep.output().unwrap().status.success())).1)
}

/// The most bytes that a check has resident.
pub(crate) fn peak_memory(mut check: Command) -> u64 {
    let ended = check.stdout(Stdio::null()).spawn().unwrap().wait4().unwrap();
    assert!(matches!(ended.status.code(), Some(0 | 1)));
    ended.rusage.maxrss
}

pub(crate) fn start(tool: &Tool, project: &Project) -> Duration {
    median(|| Editor::start(tool, project).1)
}

pub(crate) fn key(tool: &Tool, project: &Project) -> Duration {
    let (mut editor, _) = Editor::start(tool, project);
    // A tool may still be indexing the project.
    thread::sleep(PATIENCE);
    median(|| editor.key_to_diagnostics())
}

/// What happens to a source file that has nothing to do with the prompt.
#[derive(Clone, Copy)]
pub(crate) enum Disturbance {
    Nothing,
    Open,
    Edit,
    Save,
}

/// Each key follows a disturbance at once, so it also waits for the work that this causes.
pub(crate) fn key_after(project: &Project, disturbance: Disturbance) -> Duration {
    let mut editor = start_clean(project);
    let (edited, mut round) = (project.source_file(0), 1);
    editor.open(&edited);
    editor.key_to_diagnostics();
    median(|| {
        round += 1;
        let (document, other) =
            (json!({"uri": uri_of(&edited), "version": round}), project.source_file(round));
        match disturbance {
            Disturbance::Nothing => {}
            Disturbance::Open => editor.open(&other),
            Disturbance::Edit => {
                let changes = [json!({"text": format!("let round = {round};")})];
                let params = json!({"textDocument": document, "contentChanges": changes});
                editor.notify("textDocument/didChange", params);
            }
            Disturbance::Save => {
                project.append(&edited, "\n");
                editor.notify("textDocument/didSave", json!({"textDocument": document}));
            }
        }
        let time = editor.key_to_diagnostics();
        if matches!(disturbance, Disturbance::Open) {
            editor
                .notify("textDocument/didClose", json!({"textDocument": {"uri": uri_of(&other)}}));
        }
        // This leaves the watcher time to act, as it has between a person's keys.
        thread::sleep(PAUSE);
        time
    })
}

pub(crate) fn key_in_partial(project: &Project) -> Duration {
    let mut editor = start_clean(project);
    median(|| editor.key_to_diagnostics())
}

/// Opens a prompt that is free of findings only if the server has read the rest of the project.
fn start_clean(project: &Project) -> Editor {
    let (editor, _) = Editor::start(&Tool::ours(), project);
    assert_eq!(editor.shown_without_typo, 0);
    thread::sleep(PATIENCE);
    editor
}

/// Each request follows a key at once, as in an editor, so nothing is left from the last one.
pub(crate) fn completion(project: &Project) -> Duration {
    let (mut editor, _) = Editor::start(&Tool::ours(), project);
    percentile(99, (0..REQUESTS).map(|_| complete(&mut editor)).collect())
}

/// Each hover is the first after an edit. They take turns on a variable and on a block.
pub(crate) fn hover(project: &Project) -> Duration {
    let (mut editor, _) = Editor::start(&Tool::ours(), project);
    let mut hover = |index: usize| {
        editor.key_to_diagnostics();
        let after = &editor.text[editor.cursor..];
        let word = if index.is_multiple_of(2) { "if " } else { "name" };
        let tag = after
            .match_indices('{')
            .map(|(at, _)| at)
            .find_map(|at| Some(at + after[at..].split_once('}')?.0.find(word)?));
        let (hover, time) =
            editor.request("textDocument/hover", editor.at(editor.cursor + tag.unwrap()));
        assert!(hover["contents"]["value"].as_str().is_some_and(|it| it.contains("sample")));
        time
    };
    // This one loads the tokenizer.
    hover(0);
    percentile(99, (0..REQUESTS).map(hover).collect())
}

/// The server's resident bytes after a tenth of the edits, and after all of them.
pub(crate) fn memory_over_edits(project: &Project, edits: usize) -> [u64; 2] {
    let (mut editor, _) = Editor::start(&Tool::ours(), project);
    [edits / 10, edits - edits / 10].map(|edits| {
        (0..edits).for_each(|_| _ = editor.key_to_diagnostics());
        editor.memory()
    })
}

/// The processor time that all the server's threads use while nothing happens.
pub(crate) fn work_when_idle(project: &Project, idle: Duration) -> Duration {
    let (mut editor, _) = Editor::start(&Tool::ours(), project);
    editor.key_to_diagnostics();
    let threads = format!("/proc/{}/task", editor.process_id());
    let [before, after] = [PATIENCE, idle].map(|pause| {
        thread::sleep(pause);
        let threads = fs::read_dir(&threads).unwrap().map(|thread| thread.unwrap().path());
        let statistics =
            threads.map(|thread| fs::read_to_string(thread.join("schedstat")).unwrap());
        Duration::from_nanos(statistics.map(|line| first_number(&line)).sum())
    });
    after.saturating_sub(before)
}

/// One slow preview, and then a key and a completion while a queue of such previews is worked off.
pub(crate) fn beside_slow_previews() -> [Duration; 3] {
    let project = Project::generate(Syntax::Jinja, 1, 4);
    let loops = "{% for _ in range(100) %}".repeat(6) + &"{% endfor %}".repeat(6);
    project.write(project.prompt(1), &loops);
    let (mut editor, _) = Editor::start(&Tool::ours(), &project);
    editor.open(&project.prompt(1));
    let arguments = [json!({"uri": uri_of(&project.prompt(1))})];
    let params = json!({"command": "prompt-lsp.preview", "arguments": arguments});
    let (_, preview) = editor.request("workspace/executeCommand", params.clone());

    let (mut keys, mut completions) = (Vec::new(), Vec::new());
    for _ in 0..100 {
        editor.ask("workspace/executeCommand", params.clone());
        keys.push(editor.key_to_diagnostics());
        completions.push(complete(&mut editor));
    }
    [preview, percentile(50, keys), percentile(50, completions)]
}

fn complete(editor: &mut Editor) -> Duration {
    editor.press_key();
    let (items, time) = editor.request("textDocument/completion", editor.at(editor.cursor));
    assert!(items.as_array().is_some_and(|items| items.iter().any(|it| it["label"] == VARIABLE)));
    editor.await_diagnostics();
    time
}

pub(crate) fn median(mut run: impl FnMut() -> Duration) -> Duration {
    let (mut times, started) = (Vec::new(), Instant::now());
    while times.is_empty() || started.elapsed() < PATIENCE {
        times.push(run());
    }
    percentile(50, times)
}

pub(crate) fn percentile(percent: usize, mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() * percent / 100]
}

pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}

pub(crate) fn first_number(text: &str) -> u64 {
    text.split_whitespace().next().unwrap().parse().unwrap()
}
