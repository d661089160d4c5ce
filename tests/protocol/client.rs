//! A small LSP client. Every wait has a time-out that shows what the server said.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{iter, thread};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use crate::project::Project;

/// Far more than any answer needs, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(30);

/// Files are named by their path in the project.
pub(crate) struct Client {
    server: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
    root: PathBuf,
    last_id: u64,
    last_version: u64,
    /// The version of each open file.
    versions: HashMap<String, u64>,
    responses: HashMap<u64, Value>,
    /// The params of every `publishDiagnostics` so far.
    pub(crate) published: Vec<Value>,
    /// Every other message so far that answers none of our requests.
    pub(crate) heard: Vec<Value>,
}

impl Client {
    /// An initialized server, for a modern editor with no workspace folder.
    pub(crate) fn start(project: &Project) -> Client {
        let mut client = Client::spawn(project);
        client.initialize(json!({"capabilities": modern_editor()}));
        client
    }

    /// The same, with the project as the editor's folder.
    pub(crate) fn in_folder(project: &Project) -> Client {
        let mut client = Client::spawn(project);
        let folders = json!([{"uri": client.uri(""), "name": "project"}]);
        client.initialize(json!({"capabilities": modern_editor(), "workspaceFolders": folders}));
        client
    }

    pub(crate) fn spawn(project: &Project) -> Client {
        Client::spawn_with(project, &["--stdio"])
    }

    pub(crate) fn spawn_with(project: &Project, arguments: &[&str]) -> Client {
        let mut command = project.command(arguments);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            iter::from_fn(|| read_message(&mut output)).all(|message| sender.send(message).is_ok())
        });
        Client {
            input: server.stdin.take(),
            server,
            messages,
            root: project.root().to_owned(),
            last_id: 0,
            last_version: 0,
            versions: HashMap::new(),
            responses: HashMap::new(),
            published: Vec::new(),
            heard: Vec::new(),
        }
    }

    /// Gives the server's capabilities.
    pub(crate) fn initialize(&mut self, params: Value) -> Value {
        let mut result = self.request("initialize", params);
        self.notify("initialized", json!({}));
        result["capabilities"].take()
    }

    pub(crate) fn uri(&self, name: &str) -> String {
        Uri::from_file_path(self.root.join(name)).unwrap().as_str().to_owned()
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        let (uri, version) = (self.uri(name), self.next_version(name));
        let document = json!({"uri": uri, "languageId": "", "version": version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Sends one notification with these content changes.
    pub(crate) fn change(&mut self, name: &str, changes: &[Value]) {
        let document = json!({"uri": self.uri(name), "version": self.next_version(name)});
        let params = json!({"textDocument": document, "contentChanges": changes});
        self.notify("textDocument/didChange", params);
    }

    pub(crate) fn edit(&mut self, name: &str, place: [usize; 4], text: &str) {
        self.change(name, &[json!({"range": range(place), "text": text})]);
    }

    pub(crate) fn close(&mut self, name: &str) {
        self.versions.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    /// The params of a request at a cursor.
    pub(crate) fn at(&self, name: &str, line: usize, character: usize) -> Value {
        let position = json!({"line": line, "character": character});
        json!({"textDocument": {"uri": self.uri(name)}, "position": position})
    }

    /// The diagnostics of the newest version of an open file.
    #[track_caller]
    pub(crate) fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let version = self.versions[name];
        self.wait_for(&format!("version {version} of {name}"), |client| {
            let params = client.latest(name).filter(|params| params["version"] == version)?;
            params["diagnostics"].as_array().cloned()
        })
    }

    /// Waits until the file shows findings of just these rules, and gives what was published.
    #[track_caller]
    pub(crate) fn expect_codes(&mut self, name: &str, codes: &[&str]) -> Value {
        self.wait_for(&format!("{codes:?} in {name}"), |client| {
            let params = client.latest(name)?;
            let shown = params["diagnostics"].as_array()?.iter().map(|found| &found["code"]);
            let is_current = params["version"].as_u64() == client.versions.get(name).copied();
            (is_current && shown.eq(codes)).then(|| params.clone())
        })
    }

    /// Gives the result, and fails on an error.
    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let response = self.response(id);
        response.get("result").unwrap_or_else(|| panic!("{method} failed: {response}")).clone()
    }

    /// Sends a request without waiting, and gives its id.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.send(
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string(),
        );
        id
    }

    #[track_caller]
    pub(crate) fn response(&mut self, id: u64) -> Value {
        self.wait_for(&format!("response {id}"), |client| client.responses.get(&id).cloned())
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub(crate) fn send(&mut self, body: impl AsRef<[u8]>) {
        let header = format!("Content-Length: {}\r\n\r\n", body.as_ref().len());
        let message = [header.as_bytes(), body.as_ref()].concat();
        self.input.as_mut().unwrap().write_all(&message).unwrap();
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits for the server to end by itself.
    #[track_caller]
    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        loop {
            match self.messages.recv_timeout(PATIENCE) {
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => return self.server.wait().unwrap().code(),
                Err(RecvTimeoutError::Timeout) => panic!("the server did not exit"),
            }
        }
    }

    #[track_caller]
    pub(crate) fn wait_for<T>(&mut self, what: &str, find: impl Fn(&Client) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(found) = find(self) {
                return found;
            }
            match self.messages.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(message) => self.keep(message),
                Err(error) => {
                    let last: Vec<_> = self.published.iter().rev().take(5).collect();
                    panic!("waited for {what}, but {error}; newest first: {:#}", json!(last));
                }
            }
        }
    }

    fn keep(&mut self, mut message: Value) {
        match (message["method"].as_str(), message["id"].as_u64()) {
            (Some("textDocument/publishDiagnostics"), None) => {
                self.published.push(message["params"].take());
            }
            (None, Some(id)) => assert_eq!(self.responses.insert(id, message), None),
            (Some("window/logMessage" | "window/showMessage"), _) => {
                panic!("the server sent {message}")
            }
            (_, id) => {
                if id.is_some() {
                    self.send(json!({"jsonrpc": "2.0", "id": id, "result": null}).to_string());
                }
                self.heard.push(message);
            }
        }
    }

    /// Waits for a request or notification of the server that has come since this last returned.
    #[track_caller]
    pub(crate) fn expect_message(&mut self, method: &str) -> Value {
        let find = |client: &Client| client.heard.iter().position(|it| it["method"] == method);
        let index = self.wait_for(method, find);
        self.heard.remove(index)
    }

    fn latest(&self, name: &str) -> Option<&Value> {
        let decode = |uri: &str| percent_decode_str(uri).collect::<Vec<u8>>();
        let wanted = decode(&self.uri(name));
        self.published.iter().rfind(|params| decode(params["uri"].as_str().unwrap()) == wanted)
    }

    fn next_version(&mut self, name: &str) -> u64 {
        self.last_version += 1;
        self.versions.insert(name.to_owned(), self.last_version);
        self.last_version
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Both fail only if the server has ended already.
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// The capabilities of an editor that takes every form of answer.
pub(crate) fn modern_editor() -> Value {
    let (formats, refresh) = (json!(["markdown", "plaintext"]), json!({"refreshSupport": true}));
    json!({
        "window": {"workDoneProgress": true},
        "workspace": {
            "workspaceEdit": {"documentChanges": true, "resourceOperations": ["create", "rename"]},
            "codeLens": refresh,
            "inlayHint": refresh,
            "semanticTokens": refresh,
        },
        "textDocument": {
            "hover": {"contentFormat": formats},
            "completion": {"completionItem": {"snippetSupport": true, "documentationFormat": formats}},
            "signatureHelp": {"signatureInformation": {
                "documentationFormat": formats,
                "parameterInformation": {"labelOffsetSupport": true},
            }},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
        },
    })
}

/// Takes the line and column of the start, then of the end.
pub(crate) fn range([a, b, c, d]: [usize; 4]) -> Value {
    json!({"start": {"line": a, "character": b}, "end": {"line": c, "character": d}})
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<String> =
        output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.first()?.strip_prefix("Content-Length: ").expect("a header comes first");
    let mut body = vec![0; length.parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
