//! Finds a word in all the files of a project. The first search reads them all.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Content, Project, ProjectFile, Reading, Unreadable};
use crate::syntax::{Word, WordFilter};

/// A file of the search, and the words that it may hold. An unreadable file may hold any.
pub(super) struct Indexed {
    path: PathBuf,
    words: Option<Arc<WordFilter>>,
}

/// Names a file of the search in tables that all threads share.
#[derive(Clone, Copy)]
pub(in crate::semantic) struct Listed(usize);

/// A file that a search has nominated.
pub(in crate::semantic) struct Hit {
    pub file: Listed,
    /// Where the word stands. `None` if the file cannot be read.
    pub offsets: Option<Vec<usize>>,
}

impl Project {
    /// The files in which `word` stands between a text before and a text after that `is_promising`, in
    /// path order. Those that lack the word `also` may be left out.
    pub(in crate::semantic) fn search(
        &self,
        word: &str,
        also: Option<&str>,
        is_promising: fn(&str, &str) -> bool,
    ) -> Vec<Hit> {
        let (length, word, also) = (word.len(), Word::new(word), also.map(Word::new));
        let may_hold_both = |filter: &WordFilter| {
            also.as_ref().is_none_or(|also| also.may_be_in(filter)) && word.may_be_in(filter)
        };
        let mut hits = Vec::new();
        for (position, indexed) in self.index().iter().enumerate() {
            if !indexed.words.as_deref().is_none_or(may_hold_both) {
                continue;
            }
            let file = Listed(position);
            let Some(code) = self.code(self.listed(file)) else {
                hits.push(Hit { file, offsets: None });
                continue;
            };
            if let Some(filter) = &indexed.words {
                code.adopt(filter);
            }
            let (text, mut offsets) = (code.text(), code.offsets_of(&word));
            offsets.retain(|&at| is_promising(&text[..at], &text[at + length..]));
            if !offsets.is_empty() {
                hits.push(Hit { file, offsets: Some(offsets) });
            }
        }
        hits
    }

    pub(in crate::semantic) fn listed(&self, file: Listed) -> &ProjectFile {
        self.file(&self.index()[file.0].path)
    }

    fn index(&self) -> &[Indexed] {
        self.index.get_or_init(|| {
            let index = Mutex::new(Vec::new());
            self.files.scan(&self.root, &|path, reading| {
                let indexed = self.index_file(path, reading);
                index.lock().unwrap_or_else(PoisonError::into_inner).push(indexed);
            });
            let mut index = index.into_inner().unwrap_or_else(PoisonError::into_inner);
            index.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
            index
        })
    }

    fn index_file(&self, path: &Path, reading: Result<Reading, Unreadable>) -> Indexed {
        let filter_of = |reading: Reading| {
            let filter = Arc::new(WordFilter::of(reading.code));
            if reading.is_worth_keeping {
                let keep = || Some(Content::from(&reading));
                if let Some(content) = self.file(path).content.get_or_init(keep) {
                    content.code.adopt(&filter);
                }
            }
            filter
        };
        Indexed { path: path.to_owned(), words: reading.ok().map(filter_of) }
    }
}
