//! The editor's folders and buffers, and the snapshot that is kept for them between edits.

use std::path::PathBuf;

use lsp_types::{TextDocumentContentChangeEvent, Uri};

use super::buffer::Buffer;
use super::obstacle::Obstacle;
use super::plan::Invocation;
use super::snapshot::{Buffers, File, Purpose, Snapshot};
use crate::engine::Refusal;
use crate::system::{absolute, real};

pub struct Workspace<'a> {
    invocation: &'a Invocation<'a>,
    /// Real paths.
    folders: Vec<PathBuf>,
    buffers: Buffers,
    /// `None` until the first question about an open file.
    snapshot: Option<Snapshot>,
    /// The disk or the set of open files has changed since the snapshot was taken.
    is_outdated: bool,
}

impl<'a> Workspace<'a> {
    pub fn new(invocation: &'a Invocation<'a>) -> Self {
        Self {
            invocation,
            folders: Vec::new(),
            buffers: Buffers::default(),
            snapshot: None,
            is_outdated: false,
        }
    }

    pub fn change_folders(&mut self, added: &[PathBuf], removed: &[PathBuf]) {
        let cwd = self.invocation.cwd;
        let identity = |folder: &PathBuf| real(&absolute(cwd, folder));
        let removed: Vec<_> = removed.iter().map(identity).collect();
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added.iter().map(identity));
        self.forget_disk();
    }

    pub fn buffers(&self) -> &Buffers {
        &self.buffers
    }

    pub fn open(&mut self, uri: Uri, buffer: Buffer) {
        self.buffers.insert(uri, buffer);
        self.forget_disk();
    }

    pub fn close(&mut self, uri: &Uri) {
        self.buffers.remove(uri);
        self.forget_disk();
    }

    pub fn change(
        &mut self,
        uri: &Uri,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) {
        if let Some(buffer) = self.buffers.get_mut(uri) {
            buffer.change(version, changes);
        }
    }

    pub fn forget_disk(&mut self) {
        self.is_outdated = true;
        if self.buffers.is_empty() {
            self.snapshot = None;
        }
    }

    pub fn examine<T>(
        &mut self,
        uri: &Uri,
        purpose: Purpose,
        then: impl FnOnce(File, &Buffer) -> Result<T, Refusal>,
    ) -> Result<T, Obstacle> {
        let snapshot = match self.snapshot.take() {
            Some(current) if !self.is_outdated => current,
            earlier => self.take_snapshot(earlier),
        };
        self.is_outdated = false;
        let snapshot = self.snapshot.insert(snapshot);
        let buffer = &self.buffers[uri];
        snapshot.examine(&self.buffers, uri, purpose, |file| then(file, buffer))
    }

    fn take_snapshot(&self, earlier: Option<Snapshot>) -> Snapshot {
        let mut snapshot = Snapshot::take(self.invocation, &self.folders, &self.buffers);
        if let Some(earlier) = earlier {
            snapshot.inherit_from(earlier);
        }
        snapshot
    }

    /// The one that the last question was answered from.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }
}
