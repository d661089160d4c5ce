//! Plays an editor with one open file. It builds each message before its clock starts.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use crate::corpus::{Project, VARIABLE};
use crate::measure::first_number;
use crate::tool::Tool;

pub(crate) struct Editor {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    is_incremental: bool,
    last_id: u64,
    uri: String,
    /// All ASCII, so columns count bytes.
    pub(crate) text: String,
    version: u64,
    /// The end of a variable in the middle of the file.
    pub(crate) cursor: usize,
    has_typo: bool,
    /// How many findings the server last published for the file.
    shown: Option<usize>,
    pub(crate) shown_without_typo: usize,
}

impl Editor {
    /// Opens the project's first prompt, and tells how long its first diagnostics took.
    pub(crate) fn start(tool: &Tool, project: &Project) -> (Editor, Duration) {
        Editor::start_in(tool, project.root(), &project.prompt(0))
    }

    pub(crate) fn start_in(tool: &Tool, folder: &Path, path: &Path) -> (Editor, Duration) {
        let (root, text) = (uri_of(folder), fs::read_to_string(path).unwrap());
        let middle = text.len() / 2;
        let cursor = middle + text[middle..].find(VARIABLE).unwrap() + VARIABLE.len();

        let started = Instant::now();
        let mut server = tool.server(folder).spawn().unwrap();
        let mut editor = Editor {
            input: server.stdin.take().unwrap(),
            output: BufReader::new(server.stdout.take().unwrap()),
            server,
            is_incremental: false,
            last_id: 0,
            uri: uri_of(path),
            text,
            version: 1,
            cursor,
            has_typo: false,
            shown: None,
            shown_without_typo: 0,
        };
        let folders = [json!({"uri": root, "name": "project"})];
        let params = json!({"capabilities": {}, "rootUri": root, "workspaceFolders": folders});
        let sync = &editor.request("initialize", params).0["capabilities"]["textDocumentSync"];
        editor.is_incremental = *sync == 2 || sync["change"] == 2;
        editor.send(&frame(json!({"method": "initialized", "params": {}})));
        editor.open(path);
        editor.read_until(|editor, _| editor.shown.is_some());
        editor.shown_without_typo = editor.shown.unwrap();
        (editor, started.elapsed())
    }

    pub(crate) fn process_id(&self) -> u32 {
        self.server.id()
    }

    /// The server's resident bytes.
    pub(crate) fn memory(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process_id())).unwrap();
        first_number(status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap()) << 10
    }

    pub(crate) fn open(&mut self, path: &Path) {
        let text = fs::read_to_string(path).unwrap();
        let item = json!({"uri": uri_of(path), "languageId": "jinja", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) -> Instant {
        self.send(&frame(json!({"method": method, "params": params})))
    }

    /// Misspells the variable or mends it, and tells how long the diagnostics took to follow.
    pub(crate) fn key_to_diagnostics(&mut self) -> Duration {
        let started = self.press_key();
        self.await_diagnostics();
        started.elapsed()
    }

    pub(crate) fn press_key(&mut self) -> Instant {
        let (removed, typed) = if self.has_typo { (1, "") } else { (0, "x") };
        let (start, end) = (self.cursor, self.cursor + removed);
        let range = json!({"start": self.position(start), "end": self.position(end)});
        self.text.replace_range(start..end, typed);
        (self.has_typo, self.version) = (!self.has_typo, self.version + 1);
        let change = match self.is_incremental {
            true => json!({"range": range, "text": typed}),
            false => json!({"text": self.text}),
        };
        let document = json!({"uri": self.uri, "version": self.version});
        let params = json!({"textDocument": document, "contentChanges": [change]});
        self.notify("textDocument/didChange", params)
    }

    pub(crate) fn await_diagnostics(&mut self) {
        self.await_findings(self.has_typo);
    }

    /// Waits until the file shows more findings than at the start, or no more.
    pub(crate) fn await_findings(&mut self, has_more: bool) {
        let is_current = |it: &Editor| (it.shown > Some(it.shown_without_typo)) == has_more;
        if !is_current(self) {
            self.read_until(|editor, _| is_current(editor));
        }
    }

    /// The params of a request about the open file.
    pub(crate) fn at(&self, offset: usize) -> Value {
        json!({"textDocument": {"uri": self.uri}, "position": self.position(offset)})
    }

    /// The result, and how long it took.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> (Value, Duration) {
        let started = self.ask(method, params);
        let mut response = self.read_until(|editor, message| {
            message["id"] == editor.last_id && message["method"].is_null()
        });
        (response["result"].take(), started.elapsed())
    }

    /// Sends a request, and does not wait for its answer.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Instant {
        self.last_id += 1;
        self.send(&frame(json!({"id": self.last_id, "method": method, "params": params})))
    }

    fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let column = offset - before.rfind('\n').map_or(0, |at| at + 1);
        json!({"line": before.matches('\n').count(), "character": column})
    }

    fn send(&mut self, frame: &str) -> Instant {
        let started = Instant::now();
        self.input.write_all(frame.as_bytes()).unwrap();
        started
    }

    fn read_until(&mut self, is_done: impl Fn(&Editor, &Value) -> bool) -> Value {
        loop {
            let message = self.read();
            let params = &message["params"];
            if message["method"] == "textDocument/publishDiagnostics" && params["uri"] == self.uri {
                self.shown = params["diagnostics"].as_array().map(Vec::len);
            } else if message["method"].is_string() && !message["id"].is_null() {
                self.send(&frame(json!({"id": message["id"], "result": null})));
            }
            if is_done(self, &message) {
                return message;
            }
        }
    }

    fn read(&mut self) -> Value {
        let lines = (&mut self.output).lines().map(Result::unwrap);
        let header = lines.take_while(|line| !line.is_empty());
        let length = header.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
        let mut body = vec![0; length.max().expect("the server has ended")];
        self.output.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

pub(crate) fn uri_of(path: &Path) -> String {
    Uri::from_file_path(path).unwrap().as_str().to_owned()
}

fn frame(mut message: Value) -> String {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}
