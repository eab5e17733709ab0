//! The editor's folders and buffers, and the snapshot that is kept for them between edits.

use std::path::{Path, PathBuf};

use lsp_types::{TextDocumentContentChangeEvent, Uri};

use super::buffer::Buffer;
use super::snapshot::{Buffers, File, Invocation, Obstacle, Purpose, Snapshot};
use crate::engine::Refusal;
use crate::system::{absolute, real};

pub struct Workspace<'a> {
    invocation: &'a Invocation<'a>,
    /// Real paths.
    folders: Vec<PathBuf>,
    buffers: Buffers,
    /// `None` from a change on disk, or in the set of open files, until the next question.
    snapshot: Option<Snapshot>,
}

impl<'a> Workspace<'a> {
    pub fn new(invocation: &'a Invocation<'a>) -> Self {
        Self { invocation, folders: Vec::new(), buffers: Buffers::default(), snapshot: None }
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
        self.snapshot = None;
    }

    pub fn examine<T>(
        &mut self,
        uri: &Uri,
        purpose: Purpose,
        then: impl FnOnce(File, &Buffer) -> Result<T, Refusal>,
    ) -> Result<T, Obstacle> {
        let take = || Snapshot::take(self.invocation, &self.folders, &self.buffers);
        let snapshot = self.snapshot.get_or_insert_with(take);
        let buffer = &self.buffers[uri];
        snapshot.examine(&self.buffers, uri, purpose, |file| then(file, buffer))
    }

    pub fn take_folders_read(&self) -> Vec<PathBuf> {
        self.snapshot.as_ref().map(Snapshot::take_folders_read).unwrap_or_default()
    }

    /// The settings files and baselines that the snapshot rests on.
    pub fn named_files(&self) -> impl Iterator<Item = &Path> {
        self.snapshot.iter().flat_map(|snapshot| &snapshot.named_files).map(PathBuf::as_path)
    }
}
