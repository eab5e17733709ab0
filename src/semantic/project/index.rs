//! Finds a word in all the files of a project. The first search reads them all.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Content, Project, ProjectFile, Reading, Unreadable};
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

/// The name of `my-script.py` is two words.
fn parts_of(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c| !is_word_char(c)).filter(|part| !part.is_empty())
}

impl Index {
    fn leads(&self, word: &str) -> Vec<Lead> {
        let Some(pages) = Word::new(word).pages_in(&self.table) else {
            let mut leads = (0..self.files.len()).map(Listed).map(Lead::anywhere_in).collect();
            self.keep_those_with(word, &mut leads);
            return leads;
        };
        let runs = pages.chunk_by(|&one, &other| self.owners[one] == self.owners[other]);
        let readable =
            runs.map(|run| Lead { file: self.owners[run[0]], pages: Some(run.to_vec()) });
        readable.chain(self.unreadable.iter().copied().map(Lead::anywhere_in)).collect()
    }

    fn keep_those_with(&self, word: &str, leads: &mut Vec<Lead>) {
        if leads.is_empty() {
            return;
        }
        let Some(pages) = Word::new(word).pages_in(&self.table) else {
            return parts_of(word).for_each(|part| self.keep_those_with(part, leads));
        };
        let mut has_it = vec![false; self.files.len()];
        for file in
            pages.iter().map(|&page| self.owners[page]).chain(self.unreadable.iter().copied())
        {
            has_it[file.0] = true;
        }
        leads.retain(|lead| has_it[lead.file.0]);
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
    /// The files that may hold `word`, and the word `also` if there is one, in path order.
    pub(in crate::semantic) fn leads(&self, word: &str, also: Option<&str>) -> Vec<Lead> {
        let mut leads = self.index().leads(word);
        if let Some(also) = also {
            self.index().keep_those_with(also, &mut leads);
        }
        leads.sort_unstable_by_key(|lead| lead.file);
        leads
    }

    /// The text of a lead's file, and where `word` stands in it.
    pub(in crate::semantic) fn follow(
        &self,
        lead: &Lead,
        word: &Word,
    ) -> Result<(&str, Vec<usize>), Unreadable> {
        let indexed = &self.index().files[lead.file.0];
        let code = self.code(&indexed.file).ok_or(Unreadable)?;
        let offsets = match (&lead.pages, indexed.pages) {
            (Some(wanted), Some(own)) if own.text_length == code.text().len() => wanted
                .iter()
                .flat_map(|page| code.offsets_in_page(word, page - own.first))
                .collect(),
            _ => code.offsets_of(word),
        };
        Ok((code.text(), offsets))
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
