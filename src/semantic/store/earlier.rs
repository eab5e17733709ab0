//! The server takes a new snapshot at each save. It can use the outlines and trees of the one before,
//! wherever the text is the same, since they depend on nothing else.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::{FileStore, ProjectFile};
use crate::syntax::Source;

#[derive(Default)]
pub(super) struct EarlierSources(FxHashMap<PathBuf, Source>);

impl EarlierSources {
    pub fn with_text(&self, file: &ProjectFile, text: &str) -> Option<&Source> {
        self.0.get(&file.path).filter(|source| source.text() == text)
    }
}

impl FileStore {
    pub fn inherit_from(&mut self, earlier: Self) {
        let mut sources = earlier.earlier.0;
        for file in earlier.by_id.into_vec() {
            if let Some(Ok(source)) = file.source.into_inner() {
                sources.insert(file.path, source);
            }
        }
        self.earlier = EarlierSources(sources);
    }
}
