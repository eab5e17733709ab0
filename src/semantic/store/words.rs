//! Finds the files that hold a word. The first search reads them all.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use memchr::memmem;

use super::{FileId, FileStore, ProjectFile, Reading, Unreadable};
use crate::syntax::{Code, Filter, FilterTable, Parsing, WordFilter, is_word_char};

#[derive(Default)]
pub(super) struct WordIndex<Table = Arc<FilterTable>> {
    files: Vec<FileId>,
    table: Table,
    /// The file behind each page of the table.
    owners: Vec<FileId>,
    /// These may hold any word.
    unreadable: Vec<FileId>,
}

/// An index while the files are being read.
#[derive(Default)]
struct Draft {
    index: WordIndex<FilterTable>,
    /// The very texts that were filtered, if the store has them, each with its first page.
    kept: Vec<(Arc<Code>, usize)>,
}

impl FileStore {
    /// Every Python file of the project, and each folder that cannot be listed, in no order.
    pub(in crate::semantic) fn all_files(&self) -> impl Iterator<Item = &ProjectFile> {
        self.words().files.iter().map(|&id| &self[id])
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
        ids.retain(|&id| !self.is_false_alarm(&self[id], word));
        ids.extend(&index.unreadable);
        // The filters are those of the text on disk.
        ids.retain(|id| !self.replaced.contains(id));
        let is_searched = |id: &&FileId| self[**id].is_searched.load(Ordering::Relaxed);
        ids.extend(self.replaced.iter().filter(is_searched));
        ids.into_iter().map(|id| &self[id]).collect()
    }

    /// A filter may name a file in error. If such files were kept, each new word that is typed in an
    /// editor would add some, until the whole project was in memory.
    fn is_false_alarm(&self, file: &ProjectFile, word: &str) -> bool {
        if file.content.get().is_some() {
            return false;
        }
        let Ok(reading) = self.files.read(&file.path) else { return false };
        if memmem::find(reading.code.as_bytes(), word.as_bytes()).is_none() {
            return true;
        }
        file.content.get_or_init(|| Ok(self.content_from(file, reading)));
        false
    }

    /// The other modules that links make of a file. A fix changes them all.
    pub(in crate::semantic) fn twins_of<'p>(
        &'p self,
        file: &'p ProjectFile,
    ) -> impl Iterator<Item = &'p ProjectFile> {
        // It is the search that finds the links.
        self.words();
        let find =
            || self.files.other_names(&file.path).iter().map(|it| self.file(it).id).collect();
        file.twins.get_or_init(find).iter().map(|&id| &self[id])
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
        self.module_names.get(name.to_owned(), || self.all_files().any(is_in_it))
    }

    fn words(&self) -> &WordIndex {
        self.words.get_or_init(|| {
            let draft = Mutex::<Draft>::default();
            self.files.scan(&|path, reading| self.add_to(&draft, path, reading));
            let Draft { index, kept } = draft.into_inner().unwrap_or_else(PoisonError::into_inner);
            let WordIndex { files, table, owners, unreadable } = index;
            let table = Arc::new(table);
            for (code, first_page) in kept {
                code.adopt_filter(Filter::InTable { table: table.clone(), first_page });
            }
            WordIndex { files, table, owners, unreadable }
        })
    }

    fn add_to(&self, draft: &Mutex<Draft>, path: &Path, reading: Result<Reading, Unreadable>) {
        let file = self.file(path);
        file.is_searched.store(true, Ordering::Relaxed);
        let filter = reading.as_ref().ok().map(|reading| WordFilter::of(&reading.code));
        let kept = match reading {
            Ok(reading) => self.keep(file, reading),
            Err(unreadable) => {
                _ = file.content.set(Err(unreadable));
                None
            }
        };
        let Draft { index, kept: all_kept } =
            &mut *draft.lock().unwrap_or_else(PoisonError::into_inner);
        index.files.push(file.id);
        let Some(filter) = filter else { return index.unreadable.push(file.id) };
        all_kept.extend(kept.map(|code| (code, index.table.page_count())));
        index.table.push(&filter);
        index.owners.resize(index.table.page_count(), file.id);
    }

    /// The code that the store has for a file, if that is the text of `reading`.
    fn keep(&self, file: &ProjectFile, reading: Reading) -> Option<Arc<Code>> {
        // Code that is kept holds on to this index's table, even in a later snapshot.
        if !reading.is_worth_keeping {
            return None;
        }
        if let Some(content) = file.content.get() {
            let code = &content.as_ref().ok()?.code;
            return (code.text() == reading.code).then(|| code.clone());
        }
        let content = self.content_from(file, reading);
        let code = content.code.clone();
        file.content.set(Ok(content)).ok().map(|()| code)
    }
}

#[cfg(test)]
mod tests {
    use super::super::InMemory;
    use super::*;

    #[test]
    fn a_file_that_a_filter_names_in_error_is_not_kept() {
        let texts = [("a.py", "connection_a_id = 1\n"), ("b.py", "connection_b_id = 2\n")];
        let files = InMemory(texts.map(|(path, text)| (path.into(), text.to_owned())).into());
        let store = FileStore::new(Box::new(files), Parsing::OnDemand);
        // The filters cannot tell the two words apart.
        assert_eq!(store.words().table.pages_with("connection_a_id").len(), 2);

        let found = Vec::from_iter(store.files_with("connection_a_id").iter().map(|it| &it.path));
        assert_eq!(found, [Path::new("a.py")]);
        assert!(store.locate(Path::new("b.py")).content.get().is_none());
    }
}
