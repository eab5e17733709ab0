//! Takes in the editor's messages and the disk's events, and keeps track of the buffers to check.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use lsp_types::{
    CodeAction, CodeActionParams, DidChangeTextDocumentParams, DidChangeWatchedFilesParams,
    DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Hover,
    HoverParams, RegistrationRequest, Uri, WorkspaceFolder,
};
use serde_json::{Value, from_value, json};

use super::actions::{Wanted, actions};
use super::buffer::Buffer;
use super::client::Client;
use super::handshake::{Handshake, request_to_watch};
use super::hover::hover;
use super::input::Input;
use super::plan::Invocation;
use super::reports::Reports;
use super::snapshot::Purpose;
use super::uri::path_of;
use super::watcher::Watcher;
use super::workspace::Workspace;
use crate::engine;
use crate::text::Fault;

/// A switch of branch changes many files, and is given this long to finish.
const SETTLING_TIME: Duration = Duration::from_millis(100);

pub struct Session<'a> {
    client: &'a Client,
    handshake: Handshake,
    workspace: Workspace<'a>,
    reports: Reports,
    watcher: Watcher,
    /// The buffers to check, with the one that was edited last at the front.
    stale: VecDeque<Uri>,
    /// When to check them all, for a change on disk.
    recheck_at: Option<Instant>,
    /// It may well come again at each keystroke.
    last_panic: Option<String>,
}

impl<'a> Session<'a> {
    pub fn new(
        invocation: &'a Invocation<'a>,
        handshake: Handshake,
        client: &'a Client,
        watcher: Watcher,
    ) -> Self {
        let mut workspace = Workspace::new(invocation);
        workspace.change_folders(&handshake.folders, &[]);
        let (reports, stale, recheck_at, last_panic) = Default::default();
        Self { client, handshake, workspace, reports, watcher, stale, recheck_at, last_panic }
    }

    /// When [`Self::work`] is due. `None` if there is nothing to do.
    pub fn next_work(&self) -> Option<Instant> {
        if self.stale.is_empty() { self.recheck_at } else { Some(Instant::now()) }
    }

    /// Checks one buffer, so that an edit never waits for all of them.
    pub fn work(&mut self) {
        if self.stale.is_empty() {
            self.recheck_all(None);
        }
        let Some(uri) = self.stale.pop_front() else { return };
        self.contain(None, |session| {
            session.reports.refresh(&uri, &mut session.workspace, session.client);
            session.watch_what_was_read();
        });
    }

    pub fn take_in(&mut self, input: Input) {
        match input {
            Input::Message(Message::Request(request)) => {
                // The editor then has the diagnostics that the answer goes with.
                self.catch_up();
                self.contain(Some(request.id.clone()), |session| session.answer(request));
            }
            Input::Message(Message::Notification(Notification { method, params })) => {
                self.contain(None, |session| {
                    if let Err(error) = session.follow(&method, params) {
                        session.client.tell_of_bad_message(&format!("{method}: {error}"));
                    }
                });
            }
            Input::Unreadable(cause) => self.client.tell_of_bad_message(&cause),
            Input::Disk(event) if self.watcher.take_in(&event) => self.note_change_on_disk(),
            Input::Disk(_) | Input::Message(Message::Response(_)) | Input::End => {}
        }
    }

    /// A panic fails only the step that it happens in.
    fn contain(&mut self, request: Option<RequestId>, step: impl FnOnce(&mut Self)) {
        let Err(panic) = engine::contain(|| step(self)) else { return };
        self.workspace.forget_disk();
        let message = Fault::from(panic).message;
        match request {
            Some(id) => self.client.refuse(id, ErrorCode::InternalError, &message),
            None if self.last_panic.as_ref() == Some(&message) => {}
            None => self.client.show_error(self.last_panic.insert(message)),
        }
    }

    fn catch_up(&mut self) {
        if self.recheck_at.is_some() {
            self.recheck_all(None);
        }
        while !self.stale.is_empty() {
            self.work();
        }
    }

    /// Any buffer may bear on any other.
    fn recheck_all(&mut self, first: Option<&Uri>) {
        let open = self.workspace.buffers();
        self.stale.retain(|uri| open.contains_key(uri) && Some(uri) != first);
        if let Some(first) = first {
            self.stale.push_front(first.clone());
        }
        let others: Vec<_> = open.keys().filter(|uri| !self.stale.contains(uri)).cloned().collect();
        self.stale.extend(others);
        self.recheck_at = None;
    }

    fn note_change_on_disk(&mut self) {
        self.workspace.forget_disk();
        self.recheck_at.get_or_insert_with(|| Instant::now() + SETTLING_TIME);
    }

    fn watch_what_was_read(&mut self) {
        let Some(snapshot) = self.workspace.snapshot() else { return };
        match self.watcher.cover(snapshot) {
            Ok(true) => self.note_change_on_disk(),
            Ok(false) => {}
            Err(error) => self.client.show_error(&format!(
                "cannot watch for changes on disk ({error}); they are noticed when you save a file"
            )),
        }
    }

    fn follow(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        match method {
            "initialized" if self.handshake.can_watch => {
                self.client.ask::<RegistrationRequest>(request_to_watch());
            }
            "textDocument/didOpen" => self.open(from_value(params)?),
            "textDocument/didChange" => self.change(from_value(params)?),
            "textDocument/didClose" => self.close(from_value(params)?),
            // A network disk sends no events, and this is the time to look at it.
            "textDocument/didSave" | "workspace/didChangeConfiguration" => {
                self.note_change_on_disk();
            }
            "workspace/didChangeWatchedFiles" => self.change_files(from_value(params)?),
            "workspace/didChangeWorkspaceFolders" => self.change_folders(from_value(params)?),
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, params: DidOpenTextDocumentParams) {
        let uri = params.text_document.uri.clone();
        if let Some(buffer) = Buffer::open(params.text_document, self.handshake.encoding) {
            self.workspace.open(uri.clone(), buffer);
            self.recheck_all(Some(&uri));
        }
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) {
        let uri = params.text_document.text_document_identifier.uri;
        if !self.workspace.buffers().contains_key(&uri) {
            return;
        }
        // If the new text is half typed, its findings come from this one.
        if !self.reports.has_checked(&uri) {
            self.recheck_all(Some(&uri));
            self.work();
        }
        self.workspace.change(&uri, params.text_document.version, params.content_changes);
        self.recheck_all(Some(&uri));
    }

    fn close(&mut self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        if !self.workspace.buffers().contains_key(&uri) {
            return;
        }
        self.workspace.close(&uri);
        self.reports.remove(&uri, self.client);
        if self.workspace.buffers().is_empty() {
            self.watcher.stop();
        }
        self.recheck_all(None);
    }

    fn change_files(&mut self, params: DidChangeWatchedFilesParams) {
        let mut paths = params.changes.iter().filter_map(|change| path_of(&change.uri));
        if paths.any(|path| self.watcher.may_be_read(&path)) {
            self.note_change_on_disk();
        }
    }

    fn change_folders(&mut self, params: DidChangeWorkspaceFoldersParams) {
        let paths = |folders: &[WorkspaceFolder]| {
            Vec::from_iter(folders.iter().filter_map(|folder| path_of(&folder.uri)))
        };
        self.workspace.change_folders(&paths(&params.event.added), &paths(&params.event.removed));
        self.recheck_all(None);
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        let result = match method.as_str() {
            "textDocument/codeAction" => from_value(params).map(|it| json!(self.actions(&it))),
            "textDocument/hover" => from_value(params).map(|it| json!(self.hover(&it))),
            _ => {
                let message = format!("pathfix does not answer `{method}`");
                return self.client.refuse(id, ErrorCode::MethodNotFound, &message);
            }
        };
        match result {
            Ok(result) => self.client.answer(id, result),
            Err(error) => {
                self.client.refuse(id, ErrorCode::InvalidParams, &format!("{method}: {error}"));
            }
        }
    }

    fn hover(&self, params: &HoverParams) -> Option<Hover> {
        let place = &params.text_document_position_params;
        let uri = &place.text_document.uri;
        hover(self.workspace.buffers().get(uri)?, self.reports.marks(uri), place.position)
    }

    fn actions(&mut self, params: &CodeActionParams) -> Vec<CodeAction> {
        let uri = &params.text_document.uri;
        let Some(buffer) = self.workspace.buffers().get(uri) else { return Vec::new() };
        let selection = buffer.positions().span(params.range);
        let marks = self.reports.marks(uri);
        let Some(wanted) = Wanted::new(&params.context, selection, buffer.code(), marks) else {
            return Vec::new();
        };
        if buffer.is_half_typed() {
            return Vec::new();
        }
        // An event may be late or lost, and a fix must not rest on what the disk used to hold.
        self.workspace.forget_disk();
        self.recheck_all(Some(uri));
        let found = self
            .workspace
            .examine(uri, Purpose::Actions, |file, buffer| actions(&file, uri, buffer, &wanted));
        found.unwrap_or_else(|obstacle| {
            self.reports.explain_lack_of_actions(&obstacle, self.client);
            Vec::new()
        })
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::config::{self, Options, Sources};
    use crate::syntax::Parsing;

    #[test]
    fn a_panic_gives_one_message_and_the_next_edit_is_checked() {
        let folder = tempfile::tempdir().unwrap();
        let is_faulty = Cell::new(true);
        let flags = || {
            assert!(!is_faulty.get(), "a fault of ours");
            let (flags, overrides) = (Options::default(), Vec::new());
            Ok(config::Request { flags, overrides, sources: Sources::None, is_review: false })
        };
        let invocation =
            Invocation { cwd: folder.path(), flags: &flags, parsing: Parsing::OnDemand };
        let output = tempfile::NamedTempFile::new().unwrap();
        let client = Client::new(output.reopen().unwrap());
        let watcher = Watcher::new(std::sync::mpsc::channel().0);
        let mut session = Session::new(&invocation, Handshake::read(&json!({})), &client, watcher);
        let mut type_in = |text: &str| {
            let document =
                json!({"uri": "untitled:1", "languageId": "python", "version": 1, "text": text});
            let opening =
                Notification::new("textDocument/didOpen".into(), json!({"textDocument": document}));
            session.take_in(Input::Message(opening.into()));
            session.catch_up();
            std::fs::read_to_string(output.path()).unwrap()
        };

        type_in("'%r' % (a,)");
        let sent = type_in("'%r' % (ab,)");
        assert_eq!(sent.matches("internal error (a fault of ours)").count(), 1, "{sent}");
        assert!(!sent.contains("percent-format"));
        is_faulty.set(false);
        assert!(type_in("'%r' % (abc,)").contains("percent-format"));
    }
}
