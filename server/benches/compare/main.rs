//! `cargo bench` times prompt-lsp beside comparable tools, and prints the tables of
//! `docs/reference/performance.md`. Name some of them after `--` to get only those. An argument
//! with a `/` is a further folder for the table `ruff`.

mod application;
mod corpus;
mod diff;
mod editor;
mod measure;
mod tool;

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use crate::corpus::{Project, Syntax};
use crate::measure::Disturbance;
use crate::tool::Tool;

fn main() {
    let arguments = env::args().skip(1).filter(|it| !it.starts_with('-'));
    let (folders, wanted): (Vec<_>, Vec<_>) = arguments.partition(|it| it.contains('/'));
    let folders = Vec::from_iter(folders.into_iter().map(PathBuf::from));
    let tables: [(&str, &dyn Fn()); _] = [
        ("ruff", &|| application::beside_ruff(&folders)),
        ("application", &application::in_an_editor),
        ("rivals", &rivals),
        ("syntaxes", &syntaxes),
        ("server", &server),
        ("scale", &scale),
        ("diff", &diff::table),
    ];
    for (name, table) in tables {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            table();
            println!();
        }
    }
}

fn rivals() {
    heading(&["Work", "Against", "Their time", "Our time", "Times as fast", "Target"]);
    for (rival, syntax) in Tool::rivals() {
        let compare = |work: &str, least: f64, measure: &dyn Fn(&Tool) -> Duration| {
            let [theirs, ours] =
                measure::in_turns([&|| measure(&rival), &|| measure(&Tool::ours())]);
            let ratio = theirs.div_duration_f64(ours);
            let (ratio, target) =
                (format!("{ratio:.1}"), target(&least.to_string(), ratio >= least));
            row(&[work, rival.name, &ms(theirs), &ms(ours), &ratio, &target]);
        };
        let many = Project::generate(syntax, 1000, 4);
        let [small, large] = [4, 100].map(|kilobytes| Project::generate(syntax, 1, kilobytes));
        compare("Check 1,000 files", 20.0, &|tool| measure::check(tool, &many, 1000));
        compare("Key to diagnostics, 4 KB", 4.0, &|tool| measure::key(tool, &small));
        compare("Key to diagnostics, 100 KB", 10.0, &|tool| measure::key(tool, &large));
        compare("Start to first diagnostics, 1,000 files", 1.0, &|tool| {
            measure::start(tool, &many)
        });
    }
}

fn syntaxes() {
    let columns = Syntax::ALL.map(figures_of);
    heading(&[&["Work"], &Syntax::ALL.map(Syntax::name)[..]].concat());
    for (index, (work, _)) in columns[0].iter().enumerate() {
        let figures = columns.iter().map(|column| column[index].1.as_str());
        row(&[*work].into_iter().chain(figures).collect::<Vec<_>>());
    }
}

fn figures_of(syntax: Syntax) -> Vec<(&'static str, String)> {
    let ours = Tool::ours();
    let [many, most, large, largest] = [(1000, 4), (10_000, 4), (1, 100), (1, 1000)]
        .map(|(files, kilobytes)| Project::generate(syntax, files, kilobytes));
    let times = |more: Duration, less: Duration| format!("{:.1}×", more.div_duration_f64(less));
    let [check, check_most, grep, check_large, check_largest, key, key_largest] =
        measure::in_turns([
            &|| measure::check(&ours, &many, 1000),
            &|| measure::check(&ours, &most, 10_000),
            &|| measure::grep(&many),
            &|| measure::check(&ours, &large, 1),
            &|| measure::check(&ours, &largest, 1),
            &|| measure::key(&ours, &large),
            &|| measure::key(&ours, &largest),
        ]);
    vec![
        ("Check 1,000 files", ms(check)),
        ("The same, against `grep -rc`", times(check, grep)),
        ("Check 10,000 files, against 1,000", times(check_most, check)),
        ("Peak memory for 10,000 files", megabytes(measure::peak_memory(ours.check(&most)))),
        ("Check 1 MB, against 100 KB", times(check_largest, check_large)),
        ("Start to first diagnostics, 1,000 files", ms(measure::start(&ours, &many))),
        ("Key to diagnostics, 4 KB among 1,000 files", ms(measure::key(&ours, &many))),
        ("Key to diagnostics, 100 KB", ms(key)),
        ("Key in 1 MB, against 100 KB", times(key_largest, key)),
        ("Completion, 100 KB, 99th percentile", ms(measure::completion(&large))),
        ("Hover, 100 KB, 99th percentile", ms(measure::hover(&large))),
    ]
}

fn server() {
    heading(&["The server, on Jinja", "Figure"]);
    let project = Project::generate(Syntax::Jinja, 1000, 4);
    let [early, late] = measure::memory_over_edits(&project, 100_000);
    row(&["Memory after 10,000 edits", &megabytes(early)]);
    row(&["Memory after 100,000 edits", &megabytes(late)]);
    let work = measure::work_when_idle(&project, Duration::from_secs(5));
    row(&["Processor time in 5 idle seconds", &ms(work)]);
    let [preview, key, completion] = measure::beside_slow_previews();
    row(&["A preview that runs into the step limit", &ms(preview)]);
    row(&["Key to diagnostics, 4 KB, while such previews run", &ms(key)]);
    row(&["Completion, 4 KB, while such previews run", &ms(completion)]);
}

fn scale() {
    heading(&["A key to diagnostics, 4 KB", "Time", "Target"]);
    let project = Project::beside_source_files(5000);
    for (when, disturbance) in [
        ("and nothing else happens", Disturbance::Nothing),
        ("after one is opened", Disturbance::Open),
        ("after one is edited", Disturbance::Edit),
        ("after one is saved", Disturbance::Save),
    ] {
        let time = measure::key_after(&project, disturbance);
        let work = format!("Beside 5,000 source files, {when}");
        row(&[&work, &ms(time), &target("10 ms", time < Duration::from_millis(10))]);
    }
    let time = measure::key_in_partial(&Project::with_callers(1000));
    row(&["In a partial with 1,000 callers", &ms(time), ""]);
}

fn target(text: &str, is_met: bool) -> String {
    if is_met { text.to_owned() } else { format!("{text}, **missed**") }
}

fn heading(cells: &[&str]) {
    row(cells);
    row(&vec!["---"; cells.len()]);
}

fn row(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}

fn ms(time: Duration) -> String {
    let ms = time.as_secs_f64() * 1000.0;
    let decimals = [10.0, 1.0].iter().filter(|&&bound| ms < bound).count();
    format!("{ms:.decimals$} ms")
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
