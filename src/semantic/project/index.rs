//! Finds a word in all the files of a project. The first search reads them all.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Content, Project, ProjectFile, Reading, Unreadable};
use crate::semantic::memo::SharedMemo;
use crate::syntax::{Code, Filter, FilterTable, Word, WordFilter, is_word_char};

/// An index while the files are being read.
#[derive(Default)]
struct Draft {
    files: Vec<Indexed>,
    table: FilterTable,
}

pub(super) struct Index {
    /// In path order.
    files: Vec<Indexed>,
    table: Arc<FilterTable>,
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
    /// The very text that was filtered, if it was worth keeping.
    kept: Option<Arc<Code>>,
}

/// Where a file stands in the table.
#[derive(Clone, Copy)]
struct Pages {
    first: usize,
    /// A file that is read again may have been edited meanwhile, and then its pages say nothing.
    text_length: usize,
}

/// Names a file of the search in tables that all threads share.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::semantic) struct Listed(usize);

/// A file that may hold a word.
pub(in crate::semantic) struct Lead {
    pub file: Listed,
    /// The pages of the table that are worth reading, or `None` for all of the file.
    pages: Option<Vec<usize>>,
}

impl Lead {
    fn anywhere_in(file: Listed) -> Self {
        Self { file, pages: None }
    }
}

/// The files that may hold a word, in order.
pub(in crate::semantic) struct Holders(Vec<Listed>);

impl Holders {
    pub fn contains(&self, file: Listed) -> bool {
        self.0.binary_search(&file).is_ok()
    }
}

impl Index {
    fn leads(&self, word: &str) -> Vec<Lead> {
        let Some(pages) = Word::new(word).pages_in(&self.table) else {
            return self.holders_of(word).0.into_iter().map(Lead::anywhere_in).collect();
        };
        let runs = pages.chunk_by(|&one, &other| self.owners[one] == self.owners[other]);
        let readable =
            runs.map(|run| Lead { file: self.owners[run[0]], pages: Some(run.to_vec()) });
        readable.chain(self.unreadable.iter().copied().map(Lead::anywhere_in)).collect()
    }

    /// A `name` may be several words, as that of `my-script.py` is.
    fn holders_of(&self, name: &str) -> Holders {
        let holders_of_word = |word: &str| {
            let pages = Word::new(word).pages_in(&self.table)?;
            let mut files: Vec<_> = pages.iter().map(|&page| self.owners[page]).collect();
            files.dedup();
            files.extend(&self.unreadable);
            files.sort_unstable();
            Some(Holders(files))
        };
        let both = |mut one: Holders, other: Holders| {
            one.0.retain(|&file| other.contains(file));
            one
        };
        let all_files = || Holders((0..self.files.len()).map(Listed).collect());
        let words = name.split(|c| !is_word_char(c));
        words.filter_map(holders_of_word).reduce(both).unwrap_or_else(all_files)
    }
}

impl Draft {
    fn finish(self) -> Index {
        let (mut files, table) = (self.files, Arc::new(self.table));
        files.sort_unstable_by(|a, b| a.file.path.as_os_str().cmp(b.file.path.as_os_str()));
        let mut owners = vec![Listed::default(); table.page_count()];
        let mut unreadable = Vec::new();
        for (position, indexed) in files.iter_mut().enumerate() {
            let Some(Pages { first, text_length }) = indexed.pages else {
                unreadable.push(Listed(position));
                continue;
            };
            owners[first..][..WordFilter::page_count(text_length)].fill(Listed(position));
            if let Some(code) = indexed.kept.take() {
                code.adopt_filter(Filter::InTable { table: table.clone(), first_page: first });
            }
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
    /// The files that may hold `word`, in path order.
    pub(in crate::semantic) fn leads(&self, word: &str) -> Vec<Lead> {
        let mut leads = self.index().leads(word);
        leads.sort_unstable_by_key(|lead| lead.file);
        leads
    }

    pub(in crate::semantic) fn holders_of(&self, word: &str) -> Arc<Holders> {
        self.index().holders.get(word.to_owned(), || Arc::new(self.index().holders_of(word)))
    }

    /// The text of a lead's file, and where `word` stands in it. `None` if it cannot be read.
    pub(in crate::semantic) fn follow(
        &self,
        lead: &Lead,
        word: &Word,
    ) -> Option<(&str, Vec<usize>)> {
        let indexed = &self.index().files[lead.file.0];
        let code = self.code(&indexed.file).ok()?;
        if let (Some(wanted), Some(own)) = (&lead.pages, indexed.pages)
            && own.text_length == code.text().len()
        {
            let in_page = |page: &usize| code.offsets_in_page(word, page - own.first);
            return Some((code.text(), wanted.iter().flat_map(in_page).collect()));
        }
        Some((code.text(), code.offsets_of(word)))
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
                return lock().files.push(Indexed { file, pages: None, kept: None });
            }
        };
        let (filter, text_length) = (WordFilter::of(&code), code.len());
        let mut kept = None;
        if is_worth_keeping {
            file.content.get_or_init(|| {
                let code = Arc::new(Code::new(code.into_owned()));
                kept = Some(code.clone());
                Ok(Content { code, is_verbatim })
            });
        }
        let mut draft = lock();
        let first = draft.table.push(&filter);
        draft.files.push(Indexed { file, pages: Some(Pages { first, text_length }), kept });
    }
}
