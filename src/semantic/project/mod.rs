//! One project as a run sees it. A file is read when it is first asked for, and stays as it was read.

#[cfg(any(test, feature = "fuzzing"))]
mod in_memory;
mod modules;

use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use elsa::sync::FrozenMap;
use rustc_hash::FxHashMap;

pub(super) use modules::Found;

use super::formats::{OddTypes, Sighted};
use super::memo::SharedMemo;
use super::references::SharedFacts;
use crate::syntax::{Code, Parsing, Source, Word, WordFilter};

/// A file that is there, and whose content we do not know.
#[derive(Clone, Copy, Debug)]
pub struct Unreadable;

#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    File,
    Folder,
}

/// Takes a file's path and its code.
pub type Visit<'v> = dyn Fn(&Path, Result<&str, Unreadable>) + Sync + 'v;

/// The file system, as far as the analysis needs it.
pub trait Files: Send + Sync {
    /// The Python code in a file.
    fn text(&self, path: &Path) -> Result<String, Unreadable>;

    fn list(&self, folder: &Path) -> Vec<(OsString, Entry)>;

    /// Shows `visit` the code of every Python file under `root`, in any order and from any thread.
    fn scan(&self, root: &Path, visit: &Visit);
}

/// All the projects of one run.
pub trait Snapshot: Sync {
    /// The project around a file, and the path by which the project knows that file.
    fn locate(&self, file: &Path) -> (&Project, PathBuf);
}

pub struct ProjectFile {
    pub path: PathBuf,
    text: OnceLock<Option<Arc<Code>>>,
    source: OnceLock<Option<Source>>,
}

impl PartialEq for ProjectFile {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for ProjectFile {}

impl Hash for ProjectFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// Names a [`ProjectFile`] in tables that all threads share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FileId(usize);

impl ProjectFile {
    pub(super) fn id(&self) -> FileId {
        FileId(std::ptr::from_ref(self).addr())
    }
}

/// A file of the search, and the words that it may hold. An unreadable file may hold any.
struct Indexed {
    path: PathBuf,
    words: Option<WordFilter>,
}

pub struct Project {
    root: PathBuf,
    files: Box<dyn Files>,
    opened: FrozenMap<OsString, Box<ProjectFile>>,
    listings: FrozenMap<OsString, Box<FxHashMap<OsString, Entry>>>,
    snippets: FrozenMap<String, Box<Source>>,
    index: OnceLock<Vec<Indexed>>,
    pub(super) references: SharedFacts,
    pub(super) odd_types: SharedMemo<Sighted, OddTypes>,
}

impl Project {
    pub fn new(root: PathBuf, files: Box<dyn Files>) -> Self {
        Self {
            root,
            files,
            opened: FrozenMap::new(),
            listings: FrozenMap::new(),
            snippets: FrozenMap::new(),
            index: OnceLock::new(),
            references: SharedFacts::default(),
            odd_types: SharedMemo::default(),
        }
    }

    pub(super) fn file(&self, path: &Path) -> &ProjectFile {
        if let Some(file) = self.opened.get(path.as_os_str()) {
            return file;
        }
        let file =
            ProjectFile { path: path.to_owned(), text: OnceLock::new(), source: OnceLock::new() };
        self.opened.insert(path.into(), Box::new(file))
    }

    pub(super) fn shared_text<'p>(&self, file: &'p ProjectFile) -> Option<&'p Arc<Code>> {
        file.text
            .get_or_init(|| self.files.text(&file.path).ok().map(Code::new).map(Arc::new))
            .as_ref()
    }

    /// `None` if the file cannot be read.
    pub(super) fn text<'p>(&self, file: &'p ProjectFile) -> Option<&'p str> {
        self.shared_text(file).map(|text| text.text())
    }

    /// `None` if the file cannot be read or its outline is broken.
    pub(super) fn source<'p>(&self, file: &'p ProjectFile) -> Option<&'p Source> {
        let outline = || {
            let source = Source::of_code(self.shared_text(file)?.clone(), Parsing::OnDemand);
            source.error().is_none().then_some(source)
        };
        file.source.get_or_init(outline).as_ref()
    }

    /// Code that stands in a string, such as a quoted annotation.
    pub(super) fn snippet(&self, code: &str) -> &Source {
        if let Some(source) = self.snippets.get(code) {
            return source;
        }
        let source = Source::new(code.to_owned(), Parsing::OnDemand);
        self.snippets.insert(code.to_owned(), Box::new(source))
    }

    /// The files that may hold all of `words`, in path order. The first call reads the whole project.
    pub(super) fn files_with(&self, words: &[&str]) -> Vec<&ProjectFile> {
        let words: Vec<_> = words.iter().map(|word| Word::new(word)).collect();
        let may_hold_all = |filter: &WordFilter| words.iter().all(|word| word.may_be_in(filter));
        let index = self.index.get_or_init(|| self.build_index());
        let nominated = index.iter().filter(|file| file.words.as_ref().is_none_or(may_hold_all));
        nominated.map(|indexed| self.file(&indexed.path)).collect()
    }

    fn build_index(&self) -> Vec<Indexed> {
        let index = Mutex::new(Vec::new());
        self.files.scan(&self.root, &|path, text| {
            let indexed = Indexed { path: path.to_owned(), words: text.ok().map(WordFilter::of) };
            index.lock().unwrap_or_else(PoisonError::into_inner).push(indexed);
        });
        let mut index = index.into_inner().unwrap_or_else(PoisonError::into_inner);
        index.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        index
    }
}
