//! An editor for the tests. It counts positions in its own way, and never with the server's code.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::Project;

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub const SAFE_SEVERITY: u64 = 2;
pub const UNSAFE_SEVERITY: u64 = 3;

pub struct Editor {
    server: Child,
    incoming: Receiver<Message>,
    root: PathBuf,
    last_id: i32,
    is_utf_8: bool,
    /// The version and the text of each open document, by its URI.
    buffers: BTreeMap<String, (i32, String)>,
    /// The last that were published, by URI.
    published: BTreeMap<String, Value>,
    pub shown: Vec<String>,
    pub logged: Vec<String>,
    /// The methods of the server's requests.
    pub asked: Vec<String>,
}

pub fn uri_of(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.');
    let text = path.to_str().unwrap().replace('\\', "/");
    format!("file:///{}", utf8_percent_encode(text.trim_start_matches('/'), ESCAPED))
}

impl Editor {
    /// With the project as its one folder.
    pub fn new(project: &Project) -> Self {
        Self::with(project, "", json!({"rootUri": uri_of(&project.root), "capabilities": {}}))
    }

    pub fn with(project: &Project, flags: &str, initialize: Value) -> Self {
        let mut editor = Self::before_handshake(project, flags);
        let reply = editor.request("initialize", initialize).unwrap();
        editor.is_utf_8 = reply["capabilities"]["positionEncoding"] == "utf-8";
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn counting_in(encoding: &str, project: &Project) -> Self {
        let capabilities = json!({"general": {"positionEncodings": [encoding]}});
        let initialize = json!({"rootUri": uri_of(&project.root), "capabilities": capabilities});
        let editor = Self::with(project, "", initialize);
        assert_eq!(editor.is_utf_8, encoding == "utf-8");
        editor
    }

    pub fn before_handshake(project: &Project, flags: &str) -> Self {
        let mut server = project.start(&format!("--server {flags}"));
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(message) = Message::read(&mut output).unwrap() {
                _ = sender.send(message);
            }
        });
        let (buffers, published, shown, logged, asked) = Default::default();
        let (root, last_id, is_utf_8) = (project.root.clone(), 0, false);
        Self { server, incoming, root, last_id, is_utf_8, buffers, published, shown, logged, asked }
    }

    /// `name` is a path from the project, or else a URI.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.to_owned() } else { uri_of(&self.root.join(name)) }
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params));
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.last_id += 1;
        self.send(Request::new(self.last_id.into(), method.to_owned(), params));
        loop {
            if let Some(response) = self.receive() {
                assert_eq!(response.id, self.last_id.into());
                return response.response_result;
            }
        }
    }

    fn receive(&mut self) -> Option<lsp_server::Response> {
        match self.incoming.recv_timeout(PATIENCE).expect("the server is silent") {
            Message::Response(response) => return Some(response),
            Message::Request(request) => self.asked.push(request.method),
            Message::Notification(Notification { method, params }) => {
                let text = |key: &str| params[key].as_str().unwrap().to_owned();
                match method.as_str() {
                    "window/showMessage" => self.shown.push(text("message")),
                    "window/logMessage" => self.logged.push(text("message")),
                    "textDocument/publishDiagnostics" => {
                        _ = self.published.insert(text("uri"), params)
                    }
                    other => panic!("unexpected {other}"),
                }
            }
        }
        None
    }

    /// The server publishes all that is due before it answers a request.
    pub fn sync(&mut self) {
        self.request("test/sync", Value::Null).unwrap_err();
    }

    /// Waits until the server has stopped reading the disk. It reads a folder once more if that was
    /// written just before it was watched.
    pub fn settle(&mut self) {
        self.sync();
        self.sync();
    }

    /// Closes the server's input, and returns its exit status.
    pub fn leave(mut self) -> i32 {
        self.server.wait().unwrap().code().unwrap()
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let uri = self.uri(name);
        self.buffers.insert(uri.clone(), (1, text.to_owned()));
        let document = json!({"uri": uri, "languageId": "python", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(&self.uri(name));
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    pub fn text(&self, name: &str) -> &str {
        &self.buffers[&self.uri(name)].1
    }

    pub fn set_text(&mut self, name: &str, text: &str) {
        self.change(name, text.to_owned(), json!({"text": text}));
    }

    /// Sends just the change.
    pub fn splice(&mut self, name: &str, place: std::ops::Range<usize>, new: &str) {
        let mut text = self.text(name).to_owned();
        let change = json!({"range": self.range(&text, place.clone()), "text": new});
        text.replace_range(place, new);
        self.change(name, text, change);
    }

    fn change(&mut self, name: &str, text: String, change: Value) {
        let uri = self.uri(name);
        let version = self.buffers[&uri].0 + 1;
        self.buffers.insert(uri.clone(), (version, text));
        let document = json!({"uri": uri, "version": version});
        let params = json!({"textDocument": document, "contentChanges": [change]});
        self.notify("textDocument/didChange", params);
    }

    fn position(&self, before: &str) -> Value {
        let line = before.rsplit('\n').next().unwrap();
        let character = if self.is_utf_8 { line.len() } else { line.encode_utf16().count() };
        json!({"line": before.matches('\n').count(), "character": character})
    }

    fn range(&self, text: &str, place: std::ops::Range<usize>) -> Value {
        json!({"start": self.position(&text[..place.start]), "end": self.position(&text[..place.end])})
    }

    /// A position must be between two characters, and not inside a CRLF.
    pub fn offset(&self, text: &str, position: &Value) -> usize {
        let earlier_lines =
            text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        let start: usize = earlier_lines.map(str::len).sum();
        let end = start + text[start..].lines().next().map_or(0, str::len);
        let mut offsets = (start..=end).filter(|&offset| text.is_char_boundary(offset));
        offsets.find(|&offset| self.position(&text[..offset]) == *position).expect("a bad position")
    }

    /// Those of the buffer's current version.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.sync();
        let uri = self.uri(name);
        let Some(published) = self.published.get(&uri) else { return Vec::new() };
        if let Some((version, _)) = self.buffers.get(&uri) {
            assert_eq!(published["version"], *version);
        }
        published["diagnostics"].as_array().unwrap().clone()
    }

    pub fn severities(&mut self, name: &str) -> Vec<u64> {
        severities(&self.diagnostics(name))
    }

    /// Sends nothing, so it is the server that must notice a change.
    pub fn wait_for_severities(&mut self, name: &str, wanted: &[u64]) {
        let uri = self.uri(name);
        while severities(self.published[&uri]["diagnostics"].as_array().unwrap()) != wanted {
            self.receive();
        }
    }

    /// The code that each diagnostic is on.
    pub fn marked(&mut self, name: &str) -> Vec<String> {
        let diagnostics = self.diagnostics(name);
        let text = self.text(name);
        let offset = |diagnostic: &Value, end: &str| self.offset(text, &diagnostic["range"][end]);
        diagnostics
            .iter()
            .map(|it| text[offset(it, "start")..offset(it, "end")].to_owned())
            .collect()
    }

    /// With the cursor at the start of `code`.
    pub fn actions(&mut self, name: &str, code: &str, context: Value) -> Vec<Value> {
        let text = self.text(name);
        let at = text.find(code).unwrap();
        let mut params = json!({
            "textDocument": {"uri": self.uri(name)},
            "range": self.range(text, at..at),
            "context": context,
        });
        params["context"]["diagnostics"] = json!([]);
        self.request("textDocument/codeAction", params).unwrap().as_array().unwrap().clone()
    }

    pub fn quick_fixes(&mut self, name: &str, code: &str) -> Vec<Value> {
        self.actions(name, code, json!({"only": ["quickfix"]}))
    }

    /// The text that saving would leave.
    pub fn fix_all(&mut self, name: &str) -> String {
        let context = json!({"only": ["source.fixAll"], "triggerKind": 2});
        match &self.actions(name, "", context)[..] {
            [] => self.text(name).to_owned(),
            [action] => self.after(name, action),
            several => panic!("{several:?}"),
        }
    }

    /// The text that an action would leave. It must be for the buffer's current version.
    pub fn after(&self, name: &str, action: &Value) -> String {
        let uri = self.uri(name);
        let (version, old) = &self.buffers[&uri];
        let [change] = &action["edit"]["documentChanges"].as_array().unwrap()[..] else {
            panic!("{action}");
        };
        assert_eq!(change["textDocument"], json!({"version": version, "uri": uri}));
        let mut text = old.clone();
        for edit in change["edits"].as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|end| self.offset(old, &edit["range"][end]));
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        text
    }

    /// With the cursor at the start of `code`.
    pub fn hover(&mut self, name: &str, code: &str) -> Option<String> {
        let text = self.text(name);
        let position = self.position(&text[..text.find(code).unwrap()]);
        let params = json!({"textDocument": {"uri": self.uri(name)}, "position": position});
        let hover = self.request("textDocument/hover", params).unwrap();
        hover["contents"]["value"].as_str().map(str::to_owned)
    }
}

fn severities(diagnostics: &[Value]) -> Vec<u64> {
    diagnostics.iter().map(|diagnostic| diagnostic["severity"].as_u64().unwrap()).collect()
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
