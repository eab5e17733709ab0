//! Finds the files that hold a word. The first search reads them all.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::{FileId, FileStore, ProjectFile, Reading, Unreadable};
use crate::semantic::memo::SharedMemo;
use crate::syntax::{FilterTable, Parsing, WordFilter, is_word_char};

#[derive(Default)]
pub(super) struct WordIndex {
    files: Vec<FileId>,
    table: FilterTable,
    /// The file behind each page of the table.
    owners: Vec<FileId>,
    /// These may hold any word.
    unreadable: Vec<FileId>,
    module_names: SharedMemo<String, bool>,
}

impl FileStore {
    /// Every Python file of the project, and each folder that cannot be listed, in no order.
    pub(in crate::semantic) fn all_files(&self) -> impl Iterator<Item = &ProjectFile> {
        let on_disk = self.words().files.iter().filter(|id| !self.replaced.contains(id));
        on_disk.chain(&self.replaced).map(|&id| &self[id])
    }

    /// The files that may hold `name`, in no order. It may be several words, as `my-script` is.
    pub(in crate::semantic) fn files_with(&self, name: &str) -> Vec<&ProjectFile> {
        let word = name.split(|c| !is_word_char(c)).max_by_key(|word| word.len()).unwrap_or("");
        if word.is_empty() || self.parsing == Parsing::Everything {
            return self.all_files().collect();
        }
        let index = self.words();
        let pages = index.table.pages_with(word);
        let mut ids: Vec<_> = pages.into_iter().map(|page| index.owners[page]).collect();
        ids.dedup();
        ids.extend(&index.unreadable);
        ids.retain(|id| !self.replaced.contains(id));
        ids.iter().chain(&self.replaced).map(|&id| &self[id]).collect()
    }

    /// For a file that has no outline.
    pub(in crate::semantic) fn may_hold(&self, file: &ProjectFile, word: &str) -> bool {
        self.code(file).map_or(true, |code| !code.offsets_of(word, code.whole()).is_empty())
    }

    /// Whether some `sys.path` would make a file or a folder of the project this top-level module.
    pub(super) fn has_module_called(&self, name: &str) -> bool {
        let may_be_it = |path: &Path| {
            path.file_stem().is_some_and(|stem| stem == name)
                && path.parent().is_some_and(|folder| !self.is_package_folder(folder))
        };
        let is_in_it = |file: &ProjectFile| {
            let root = self.files.root_of(&file.path);
            file.path.ancestors().take_while(|path| *path != root).any(may_be_it)
        };
        self.words().module_names.get(name.to_owned(), || self.all_files().any(is_in_it))
    }

    fn words(&self) -> &WordIndex {
        self.words.get_or_init(|| {
            let index = Mutex::default();
            self.files.scan(&|path, reading| self.add_to(&index, path, reading));
            index.into_inner().unwrap_or_else(PoisonError::into_inner)
        })
    }

    fn add_to(&self, index: &Mutex<WordIndex>, path: &Path, reading: Result<Reading, Unreadable>) {
        let file = self.file(path);
        let filter = reading.as_ref().ok().map(|reading| WordFilter::of(&reading.code));
        if reading.as_ref().map_or(true, |reading| reading.is_worth_keeping) {
            file.content.get_or_init(|| reading.map(Into::into));
        }
        let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
        index.files.push(file.id);
        let Some(filter) = filter else { return index.unreadable.push(file.id) };
        index.table.push(&filter);
        let page_count = index.table.page_count();
        index.owners.resize(page_count, file.id);
    }
}
