//! One project as a run sees it: its files, and the answers about them that all threads share.

use std::path::Path;

use super::store::{FileStore, Files, Found, Replacement, Whereabouts};
use super::{formats, hierarchy, index, reflection, resolver};
use crate::syntax::Parsing;

pub struct Project {
    pub store: FileStore,
    pub(super) memos: Memos,
}

/// Any of these may rest on any file.
#[derive(Default)]
pub(super) struct Memos {
    pub resolver: resolver::Shared,
    pub reflection: reflection::Shared,
    pub index: index::Shared,
    pub hierarchy: hierarchy::Shared,
    pub formats: formats::Shared,
}

impl Project {
    pub fn new(files: Box<dyn Files>, parsing: Parsing) -> Self {
        Self { store: FileStore::new(files, parsing), memos: Memos::default() }
    }

    /// The paths of `files` are relative.
    #[cfg(any(test, feature = "fuzzing"))]
    pub fn in_memory(files: Vec<(std::path::PathBuf, String)>, parsing: Parsing) -> Self {
        Self::new(Box::new(super::store::InMemory(files)), parsing)
    }

    /// Puts other code in place of a file's own. No other file is read or parsed again.
    pub fn replace(&mut self, path: &Path, new: Replacement) {
        let id = self.store.locate(path).id;
        if self.store.replace(id, new) {
            self.memos = Memos::default();
        }
    }
}

/// Where a text stands: the path that it has in a project.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub project: &'a Project,
    pub path: &'a Path,
}

impl Location<'_> {
    /// Whether `import name` here gives a module of the project's own.
    pub fn is_own_package(&self, name: &str) -> bool {
        let store = &self.project.store;
        matches!(store.top_module(store.locate(self.path), name), Found::InProject(_))
    }

    /// For a top-level module. This may search the project.
    pub fn whereabouts(&self, name: &str) -> Whereabouts {
        let store = &self.project.store;
        store.whereabouts(store.locate(self.path), name)
    }
}
