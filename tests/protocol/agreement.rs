//! After any edits, the editor shows what `--check` prints.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::PROMPT;
use crate::client::{Client, range};
use crate::generate::{cueloop, dotprompt, go, handlebars, jinja, plain};
use crate::project::Project;

const PARTIAL: &str = "partials/first.hbs";
const CONFIG: &str = r#"
[[templates]]
files = ["prompts/*.hbs"]
variables = ["a", "n", "xs"]
partials = ["partials"]
helpers = ["upper"]
"#;

/// Makes a template that may call these partials and helpers.
type Generate = fn(&mut Rng, &[&str], &[&str]) -> String;

#[test]
fn the_findings_of_the_server_are_those_of_check() {
    check("handlebars", handlebars::template);
}

#[test]
fn so_are_those_for_go() {
    check("go", |rng, _, helpers| go::template(rng, helpers));
}

#[test]
fn so_are_those_for_jinja() {
    let names = [PROMPT, "partials/first.txt"];
    let config = format!("{CONFIG}syntax = \"jinja\"\n");
    check_files(&config, names, |rng, partials, _| jinja::template(rng, partials));
}

#[test]
fn so_are_those_for_plain_placeholders() {
    check("plain", |rng, _, _| plain::template(rng));
}

#[test]
fn so_are_those_for_cueloop() {
    let names = [cueloop::FILE, ".cueloop/prompts/worker.md"];
    check_files("", names, |rng, _, _| cueloop::template(rng));
}

#[test]
fn so_are_those_for_dotprompt() {
    let config = "[[templates]]\nfiles = ['prompts/*']\nhost = 'dotprompt'";
    let names = ["prompts/a.prompt", "prompts/_first.prompt"];
    check_files(config, names, |rng, partials, _| dotprompt::file(rng, partials));
}

/// The texts that each file of a small project can have. `NAME` stands for a random variable.
#[rustfmt::skip]
const VERSIONS: &[(&str, &[&str])] = &[
    ("prompt-lsp.toml", &[
        "[[templates]]\nfiles = ['prompts/*.hbs']\nsyntax = 'handlebars'\nschema = 'context.json'\npartials = ['partials']",
        "[[templates]]\nfiles = ['prompts/*.hbs']\nsyntax = 'handlebars'\nvariables = ['NAME']\npartials = ['partials']",
        "[[templates]]\nfiles = ['prompts/*.hbs']\nNAME = 1",
    ]),
    ("context.json", &[r#"{"properties": {"NAME": {}}}"#, r#"{"properties": {"NAME": {}, "xs": {}}}"#, "{"]),
    ("prompts/a.hbs", &["{{NAME}}\n{{> first}}", "{{#if NAME}}", "{{> first NAME=1}}"]),
    ("prompts/b.hbs", &["{{> first}} {{NAME}}", "{{> NAME}}"]),
    (PARTIAL, &["{{NAME}}", "{{#if NAME}}{{NAME}}{{/if}}"]),
    ("prompts/c.j2", &["{{ NAME }}\n{% include 'sub/d.j2' %}", "{{ NAME }} {{ NAME }}"]),
    ("prompts/sub/d.j2", &["{{ NAME }}", "{% if NAME %}"]),
    ("app.py", &[
        "import jinja2\nenv = jinja2.Environment(loader=jinja2.FileSystemLoader('prompts'))\nenv.get_template('c.j2').render(NAME=1)",
        "from texts import PROMPT\nPROMPT.format(NAME=1)",
    ]),
    ("texts.py", &["PROMPT = 'You are a helpful assistant. Answer {NAME}.'"]),
];

#[test]
fn so_are_those_of_the_whole_project_whichever_files_are_open() {
    let compared: usize = (0..4).map(work_and_compare).sum();
    assert!(compared > 40, "only {compared} findings were compared");
}

/// Opens, edits, closes, writes and deletes files. Gives the number of findings that it compared.
fn work_and_compare(seed: u64) -> usize {
    let mut rng = Rng::with_seed(seed);
    let version = |rng: &mut Rng, versions: &[&str]| {
        let pieces = rng.choice(versions).unwrap().split("NAME").map(str::to_owned);
        pieces
            .reduce(|text, piece| text + rng.choice(["task", "goal", "user"]).unwrap() + &piece)
            .unwrap()
    };
    // The project that `--check` reads has the text of each open buffer on disk.
    let (edited, checked) = (Project::new(&[]), Project::new(&[]));
    for (name, versions) in VERSIONS {
        edited.write(name, version(&mut rng, &versions[..1]));
    }
    let (mut client, mut open, mut compared) = (Client::in_folder(&edited), BTreeMap::new(), 0);
    for round in 0..8 {
        for _ in 0..3 {
            let (name, versions) = *rng.choice(VERSIONS).unwrap();
            let text = version(&mut rng, versions);
            match (rng.u8(..7), open.contains_key(name)) {
                (0, _) => _ = fs::remove_file(edited.path(name)),
                (1..=3, _) => edited.write(name, text),
                (4, true) => {
                    open.remove(name);
                    client.close(name);
                }
                (_, is_open) => {
                    match is_open {
                        true => client.change(name, &[json!({"text": text})]),
                        false => client.open(name, &text),
                    }
                    open.insert(name, text);
                }
            }
        }
        for (name, _) in VERSIONS {
            match open.get(name).cloned().or_else(|| fs::read_to_string(edited.path(name)).ok()) {
                Some(text) => checked.write(name, text),
                None => _ = fs::remove_file(checked.path(name)),
            }
        }
        // With nothing to check, it prints nothing.
        let outcome = checked.run(&["--check", "--format", "json"]);
        let printed = if outcome.stdout.is_empty() { Vec::new() } else { outcome.findings() };
        let mut printed = Vec::from_iter(printed.iter().map(|it| {
            json!([it["file"], it["line"], it["column"], it["code"], it["message"]]).to_string()
        }));
        printed.sort();
        let what = format!("{printed:#?} with seed {seed}, round {round} and {open:#?}");
        client.wait_for(&what, |client| {
            (everything_shown(client, &printed) == printed).then_some(())
        });
        compared += printed.len();
    }
    compared
}

/// The newest findings of every file, sorted. The texts are ASCII, so columns need no conversion.
fn everything_shown(client: &Client, printed: &[String]) -> Vec<String> {
    let newest =
        client.published.iter().map(|it| (it["uri"].as_str().unwrap(), &it["diagnostics"]));
    let mut rows = Vec::new();
    for (uri, diagnostics) in BTreeMap::from_iter(newest) {
        let file = uri.rsplit_once("/project/").unwrap().1;
        for found in diagnostics.as_array().unwrap() {
            let [line, column] =
                ["line", "character"].map(|key| found["range"]["start"][key].as_u64().unwrap() + 1);
            let row = json!([file, line, column, found["code"], found["message"]]).to_string();
            // An editor repeats a finding at its open calls, while `--check` reports it once.
            let is_at_call = found["relatedInformation"][0]["message"] == "read here";
            rows.extend((!is_at_call || printed.contains(&row)).then_some(row));
        }
    }
    rows.sort();
    rows
}

fn check(syntax: &str, template: Generate) {
    check_files(&format!("{CONFIG}syntax = \"{syntax}\"\n"), [PROMPT, PARTIAL], template);
}

fn check_files(config: &str, names: [&'static str; 2], template: Generate) {
    let compared: usize = (0..12).map(|seed| edit_and_compare(config, names, template, seed)).sum();
    assert!(compared > 100, "only {compared} findings were compared");
}

/// Gives the number of findings that it compared.
fn edit_and_compare(
    config: &str,
    [prompt, partial]: [&'static str; 2],
    template: Generate,
    seed: u64,
) -> usize {
    let mut rng = Rng::with_seed(seed);
    let mut buffers = [
        Buffer { name: prompt, text: template(&mut rng, &["first"], &["upper"]) },
        Buffer { name: partial, text: template(&mut rng, &[], &["upper"]) },
    ];
    // The server and `--check` get a project each, so the server sees the texts only as edits.
    let files = [("prompt-lsp.toml", config), (prompt, ""), (partial, "")];
    let (edited, checked) = (Project::new(&files), Project::new(&files));
    let mut client = Client::start(&edited);
    for buffer in &buffers {
        client.open(buffer.name, &buffer.text);
    }

    let mut compared = 0;
    for round in 0..8 {
        for buffer in &mut buffers {
            let changes: Vec<_> =
                (0..rng.u8(..3)).map(|_| buffer.edit(&mut rng, template)).collect();
            client.change(buffer.name, &changes);
            checked.write(buffer.name, &buffer.text);
        }
        // Once the partial's change has been published, the next check has seen all the edits.
        client.diagnostics(partial);
        client.change(prompt, &[]);
        let shown: Vec<Value> = (buffers.iter())
            .flat_map(|buffer| {
                client.diagnostics(buffer.name).into_iter().map(|found| buffer.row(&found))
            })
            .collect();

        let mut printed = checked.run(&["--check", "--format", "json", prompt, partial]).findings();
        printed.sort_by_key(|row| row["file"] != prompt);
        assert_eq!(shown, printed, "seed {seed}, round {round}: {buffers:#?}");
        compared += shown.len();
    }
    compared
}

/// The editor's side of a file. It counts lines and columns without the server's code.
#[derive(Debug)]
struct Buffer {
    name: &'static str,
    text: String,
}

/// A place where a cursor can be. The counts are from 0.
#[derive(Clone, Copy, Default)]
struct Place {
    offset: usize,
    line: usize,
    utf16: usize,
    chars: usize,
}

impl Buffer {
    /// Makes a random change, and gives it in the protocol's form.
    fn edit(&mut self, rng: &mut Rng, template: Generate) -> Value {
        let places = self.places();
        let first = rng.usize(..places.len());
        let length = if rng.u8(..3) == 0 { rng.usize(..8) } else { 0 };
        let (start, end) = (places[first], places[(first + length).min(places.len() - 1)]);
        let keys = ["", "x", "🙂", "é", "\n", "\r\n", "\r", "\u{2028}", "{{", "}}", " ", "."];
        let text = match rng.u8(..4) {
            0 => template(rng, &[], &[]),
            _ => keys[rng.usize(..keys.len())].to_owned(),
        };
        self.text.replace_range(start.offset..end.offset, &text);
        json!({"range": range([start.line, start.utf16, end.line, end.utf16]), "text": text})
    }

    /// A diagnostic as `--format json` prints it.
    fn row(&self, diagnostic: &Value) -> Value {
        let places = self.places();
        let [start, end] = ["start", "end"].map(|side| {
            let at = &diagnostic["range"][side];
            let found = places.iter().find(|p| at["line"] == p.line && at["character"] == p.utf16);
            found.unwrap_or_else(|| panic!("{diagnostic} is at no place in {self:?}"))
        });
        let severities = ["error", "warning", "information", "hint"];
        json!({
            "file": self.name,
            "line": start.line + 1,
            "column": start.chars + 1,
            "endLine": end.line + 1,
            "endColumn": end.chars + 1,
            "severity": severities[diagnostic["severity"].as_u64().unwrap() as usize - 1],
            "code": diagnostic["code"],
            "message": diagnostic["message"],
        })
    }

    fn places(&self) -> Vec<Place> {
        let mut places = vec![Place::default()];
        for (at, character) in self.text.char_indices() {
            let Place { line, utf16, chars, .. } = places[places.len() - 1];
            let offset = at + character.len_utf8();
            places.push(match character {
                '\r' if self.text[offset..].starts_with('\n') => continue,
                '\r' | '\n' => Place { offset, line: line + 1, utf16: 0, chars: 0 },
                // `--check` gives a byte order mark no column.
                '\u{feff}' if at == 0 => Place { offset, line, utf16: 1, chars },
                _ => Place { offset, line, utf16: utf16 + character.len_utf16(), chars: chars + 1 },
            });
        }
        places
    }
}
