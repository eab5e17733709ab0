//! Finds a word in all the files of a project. The first search reads them all.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Content, Project, ProjectFile, Reading, Unreadable};
use crate::semantic::memo::SharedMemo;
use crate::syntax::{Code, FilterTable, WordFilter, is_word_char};

/// An index while the files are being read.
#[derive(Default)]
struct Draft {
    files: Vec<Indexed>,
    table: FilterTable,
}

pub(super) struct Index {
    /// In path order.
    files: Vec<Indexed>,
    table: FilterTable,
    /// The file behind each page of the table.
    owners: Vec<Listed>,
    /// These may hold any word.
    unreadable: Vec<Listed>,
    holders: SharedMemo<String, Arc<Holders>>,
    module_names: SharedMemo<String, bool>,
}

struct Indexed {
    file: Arc<ProjectFile>,
    /// `None` if the file could not be read.
    pages: Option<Pages>,
}

/// Where a file stands in the table.
#[derive(Clone, Copy)]
struct Pages {
    first: usize,
    text_length: usize,
}

/// Names a file of the search in tables that all threads share.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::semantic) struct Listed(usize);

/// The files that may hold a word, in order.
pub(in crate::semantic) struct Holders(pub Vec<Listed>);

impl Holders {
    pub fn contains(&self, file: Listed) -> bool {
        self.0.binary_search(&file).is_ok()
    }
}

impl Index {
    /// A `name` may be several words, as that of `my-script.py` is.
    fn holders_of(&self, name: &str) -> Holders {
        let holders_of_word = |word: &str| {
            let pages = self.table.pages_with(word);
            let mut files: Vec<_> = pages.iter().map(|&page| self.owners[page]).collect();
            files.dedup();
            files.extend(&self.unreadable);
            files.sort_unstable();
            Holders(files)
        };
        let both = |mut one: Holders, other: Holders| {
            one.0.retain(|&file| other.contains(file));
            one
        };
        let all_files = || Holders((0..self.files.len()).map(Listed).collect());
        let words = name.split(|c| !is_word_char(c));
        words
            .filter(|word| !word.is_empty())
            .map(holders_of_word)
            .reduce(both)
            .unwrap_or_else(all_files)
    }
}

impl Draft {
    fn finish(self) -> Index {
        let (mut files, table) = (self.files, self.table);
        files.sort_unstable_by(|a, b| a.file.path.as_os_str().cmp(b.file.path.as_os_str()));
        let mut owners = vec![Listed::default(); table.page_count()];
        let mut unreadable = Vec::new();
        for (position, indexed) in files.iter().enumerate() {
            let Some(Pages { first, text_length }) = indexed.pages else {
                unreadable.push(Listed(position));
                continue;
            };
            owners[first..][..WordFilter::page_count(text_length)].fill(Listed(position));
        }
        Index {
            files,
            table,
            owners,
            unreadable,
            holders: SharedMemo::default(),
            module_names: SharedMemo::default(),
        }
    }
}

impl Project {
    pub(in crate::semantic) fn holders_of(&self, word: &str) -> Arc<Holders> {
        self.index().holders.get(word.to_owned(), || Arc::new(self.index().holders_of(word)))
    }

    /// `None` if the file cannot be read.
    pub(in crate::semantic) fn code_of(&self, file: Listed) -> Option<&Code> {
        self.code(self.listed(file)).ok().map(|code| &**code)
    }

    pub(in crate::semantic) fn listed(&self, file: Listed) -> &ProjectFile {
        &self.index().files[file.0].file
    }

    /// Whether some `sys.path` would make a file or a folder of the project this top-level module.
    pub(super) fn has_module_called(&self, name: &str) -> bool {
        let may_be_it = |path: &Path| {
            path.file_stem().is_some_and(|stem| stem == name)
                && path.parent().is_some_and(|folder| !self.is_package_folder(folder))
        };
        let is_in_it = |Indexed { file, .. }: &Indexed| {
            let root = self.files.root_of(&file.path);
            file.path.ancestors().take_while(|path| *path != root).any(may_be_it)
        };
        let index = self.index();
        index.module_names.get(name.to_owned(), || index.files.iter().any(is_in_it))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let draft = Mutex::default();
            self.files.scan(&|path, reading| self.add_to(&draft, path, reading));
            draft.into_inner().unwrap_or_else(PoisonError::into_inner).finish()
        })
    }

    fn add_to(&self, draft: &Mutex<Draft>, path: &Path, reading: Result<Reading, Unreadable>) {
        let file = self.shared_file(path).clone();
        let lock = || draft.lock().unwrap_or_else(PoisonError::into_inner);
        let Reading { code, is_verbatim, is_worth_keeping } = match reading {
            Ok(reading) => reading,
            Err(unreadable) => {
                file.content.get_or_init(|| Err(unreadable));
                return lock().files.push(Indexed { file, pages: None });
            }
        };
        let (filter, text_length) = (WordFilter::of(&code), code.len());
        if is_worth_keeping {
            file.content.get_or_init(|| {
                let code = Arc::new(Code::new(code.into_owned()));
                Ok(Content { code, is_verbatim })
            });
        }
        let mut draft = lock();
        let first = draft.table.push(&filter);
        draft.files.push(Indexed { file, pages: Some(Pages { first, text_length }) });
    }
}
