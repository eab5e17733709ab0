//! Finds a word in all the files of a project. The first search reads them all.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Content, Project, ProjectFile, Reading, Unreadable};
use crate::semantic::memo::SharedMemo;
use crate::syntax::{Code, FilterTable, Word, WordFilter, is_word_char};

#[derive(Default)]
pub(super) struct Index {
    /// In path order.
    files: Vec<Indexed>,
    table: FilterTable,
    /// The file behind each page of the table.
    owners: Vec<Listed>,
    /// These may hold any word.
    unreadable: Vec<Listed>,
    holders: SharedMemo<String, Arc<Holders>>,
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

    fn finish(mut self) -> Self {
        self.files.sort_unstable_by(|a, b| a.file.path.as_os_str().cmp(b.file.path.as_os_str()));
        self.owners = vec![Listed::default(); self.table.page_count()];
        for (position, indexed) in self.files.iter().enumerate() {
            let Some(Pages { first, text_length }) = indexed.pages else {
                self.unreadable.push(Listed(position));
                continue;
            };
            self.owners[first..][..WordFilter::page_count(text_length)].fill(Listed(position));
        }
        self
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

    /// The text of a lead's file, and where `word` stands in it.
    pub(in crate::semantic) fn follow(
        &self,
        lead: &Lead,
        word: &Word,
    ) -> Result<(&str, Vec<usize>), Unreadable> {
        let indexed = &self.index().files[lead.file.0];
        let code = self.code(&indexed.file).ok_or(Unreadable)?;
        if let (Some(wanted), Some(own)) = (&lead.pages, indexed.pages)
            && own.text_length == code.text().len()
        {
            let in_page = |page: &usize| code.offsets_in_page(word, page - own.first);
            return Ok((code.text(), wanted.iter().flat_map(in_page).collect()));
        }
        Ok((code.text(), code.offsets_of(word)))
    }

    pub(in crate::semantic) fn listed(&self, file: Listed) -> &ProjectFile {
        &self.index().files[file.0].file
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let index = Mutex::default();
            self.files.scan(&self.root, &|path, reading| self.add_to(&index, path, reading));
            index.into_inner().unwrap_or_else(PoisonError::into_inner).finish()
        })
    }

    fn add_to(&self, index: &Mutex<Index>, path: &Path, reading: Result<Reading, Unreadable>) {
        let file = self.shared_file(path).clone();
        let lock = || index.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(reading) = reading else {
            return lock().files.push(Indexed { file, pages: None });
        };
        let filter = WordFilter::of(&reading.code);
        let pages = Pages { first: lock().table.push(&filter), text_length: reading.code.len() };
        if reading.is_worth_keeping {
            let code = || Arc::new(Code::with_filter(reading.code.into_owned(), filter));
            file.content
                .get_or_init(|| Some(Content { code: code(), is_verbatim: reading.is_verbatim }));
        }
        lock().files.push(Indexed { file, pages: Some(pages) });
    }
}
