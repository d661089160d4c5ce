//! After any edits, the editor shows what `--check` prints.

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
