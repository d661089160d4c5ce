//! Runs the conformance cases through the built program. `README.md` has their format.

mod case;
mod handlebars_rust;
mod judge;
#[path = "../support/project.rs"]
mod project;

macro_rules! case_files {
    ($($test:ident: $file:literal,)*) => {$(
        #[test]
        fn $test() {
            case::check_all($file, judge::faults);
        }
    )*};
}

case_files! {
    aliases: "aliases.jsonl",
    calls: "calls.jsonl",
    cueloop: "cueloop.jsonl",
    dotprompt: "dotprompt.jsonl",
    engines: "engines.jsonl",
    frameworks: "frameworks.jsonl",
    go: "go.jsonl",
    libraries: "libraries.jsonl",
    faults: "faults.jsonl",
    filling: "filling.jsonl",
    field: "field.jsonl",
    handlebars: "handlebars.jsonl",
    jinja: "jinja.jsonl",
    loop_handlebars: "loop-handlebars.jsonl",
    programs: "programs.jsonl",
    reports: "reports.jsonl",
    strings: "strings.jsonl",
    loop_go: "loop-go.jsonl",
}
