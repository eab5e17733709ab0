//! One project as a run sees it. A file is read when it is first asked for, and stays as it was read.

#[cfg(any(test, feature = "fuzzing"))]
mod in_memory;
mod index;
mod modules;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use elsa::sync::FrozenMap;

pub(super) use index::Listed;
pub(super) use modules::Found;
pub use modules::Whereabouts;

use super::formats::{OddTypes, Sighted};
use super::memo::SharedMemo;
use super::references::SharedFacts;
use super::resolver::Exports;
use crate::syntax::{Code, Parsing, Source};
use index::Index;
use modules::{Folder, short_name_of};

/// A file whose content we do not know.
#[derive(Clone, Debug)]
pub struct Unreadable {
    /// `None` if there is no such file, as for the `__init__.py` of a namespace package.
    pub cause: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    File,
    Folder,
}

/// The Python code in a file.
pub struct Reading<'t> {
    pub code: Cow<'t, str>,
    /// The code is the file's bytes, as that of a notebook or a Latin-1 file is not.
    pub is_verbatim: bool,
    /// The run will examine this file, so it is better kept than read again.
    pub is_worth_keeping: bool,
}

/// Takes a file's path and what was read from it.
pub type Visit<'v> = dyn Fn(&Path, Result<Reading, Unreadable>) + Sync + 'v;

/// The file system, as far as the analysis needs it.
pub trait Files: Send + Sync {
    fn read(&self, path: &Path) -> Result<Reading<'_>, Unreadable>;

    fn list(&self, folder: &Path) -> Vec<(OsString, Entry)>;

    /// The top of the repository, or the like, that holds a file. A run may span several.
    fn root_of(&self, file: &Path) -> &Path;

    /// Shows `visit` the code of every Python file once, in any order and from any thread.
    fn scan(&self, visit: &Visit);
}

/// The files as one run sees them.
pub trait Snapshot: Sync {
    /// The project, and the path by which it knows a file.
    fn locate(&self, file: &Path) -> (&Project, PathBuf);
}

pub struct ProjectFile {
    pub path: PathBuf,
    short_name: String,
    is_package: bool,
    folder: OnceLock<Option<Arc<Folder>>>,
    /// The folders in which its absolute imports may be found.
    import_roots: OnceLock<Vec<Arc<Folder>>>,
    content: OnceLock<Result<Content, Unreadable>>,
    source: OnceLock<Result<Source, Unreadable>>,
}

struct Content {
    code: Arc<Code>,
    is_verbatim: bool,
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
    fn unread(path: &Path) -> Self {
        let (short_name, is_package) = short_name_of(path);
        Self {
            path: path.to_owned(),
            short_name,
            is_package,
            folder: OnceLock::new(),
            import_roots: OnceLock::new(),
            content: OnceLock::new(),
            source: OnceLock::new(),
        }
    }

    pub(super) fn id(&self) -> FileId {
        FileId(std::ptr::from_ref(self).addr())
    }
}

/// A `FrozenMap` lends only what its values point to, and it is the `Arc` that we borrow and clone.
type Lendable<T> = Box<Arc<T>>;

pub struct Project {
    files: Box<dyn Files>,
    opened: FrozenMap<OsString, Lendable<ProjectFile>>,
    folders: FrozenMap<OsString, Lendable<Folder>>,
    snippets: FrozenMap<String, Box<Source>>,
    index: OnceLock<Index>,
    /// The files that a question needed and could not read, each with the cause.
    missed: Mutex<BTreeMap<PathBuf, String>>,
    pub(super) references: SharedFacts,
    pub(super) writes_own_globals: SharedMemo<FileId, bool>,
    pub(super) exports: SharedMemo<FileId, Arc<Exports>>,
    pub(super) odd_types: SharedMemo<Sighted, OddTypes>,
}

impl Project {
    pub fn new(files: Box<dyn Files>) -> Self {
        Self {
            files,
            opened: FrozenMap::new(),
            folders: FrozenMap::new(),
            snippets: FrozenMap::new(),
            index: OnceLock::new(),
            missed: Mutex::default(),
            references: SharedFacts::default(),
            writes_own_globals: SharedMemo::default(),
            exports: SharedMemo::default(),
            odd_types: SharedMemo::default(),
        }
    }

    pub(super) fn file(&self, path: &Path) -> &ProjectFile {
        self.shared_file(path)
    }

    fn shared_file(&self, path: &Path) -> &Arc<ProjectFile> {
        let add = || self.opened.insert(path.into(), Box::new(Arc::new(ProjectFile::unread(path))));
        self.opened.get(path.as_os_str()).unwrap_or_else(add)
    }

    fn code<'p>(&self, file: &'p ProjectFile) -> Result<&'p Arc<Code>, &'p Unreadable> {
        let read = || {
            let Reading { code, is_verbatim, .. } = self.files.read(&file.path)?;
            Ok(Content { code: Arc::new(Code::new(code.into_owned())), is_verbatim })
        };
        file.content.get_or_init(read).as_ref().map(|content| &content.code)
    }

    /// Fails if the file cannot be read or its outline is broken.
    fn outlined<'p>(&self, file: &'p ProjectFile) -> Result<&'p Source, &'p Unreadable> {
        let outline = || {
            let code = self.code(file).map_err(Unreadable::clone)?;
            let source = Source::of_code(code.clone(), Parsing::OnDemand);
            match source.error() {
                Some(error) => Err(Unreadable { cause: Some(error.message.clone()) }),
                None => Ok(source),
            }
        };
        file.source.get_or_init(outline).as_ref()
    }

    /// `None` if the file cannot be read or its outline is broken.
    pub(super) fn source<'p>(&self, file: &'p ProjectFile) -> Option<&'p Source> {
        self.outlined(file).ok()
    }

    /// Records that an answer is unknown for want of this file, so that the user can be told.
    pub(super) fn miss(&self, file: &ProjectFile) {
        if let Err(Unreadable { cause: Some(cause) }) = self.outlined(file) {
            let mut missed = self.missed.lock().unwrap_or_else(PoisonError::into_inner);
            missed.entry(file.path.clone()).or_insert_with(|| cause.clone());
        }
    }

    /// In path order.
    pub fn missed_files(&self) -> Vec<(PathBuf, String)> {
        self.missed.lock().unwrap_or_else(PoisonError::into_inner).clone().into_iter().collect()
    }

    /// The source of a file that has been read already, if its text is the file's bytes.
    pub fn source_at_hand(&self, path: &Path) -> Option<&Source> {
        let file = self.opened.get(path.as_os_str())?;
        let content = file.content.get()?.as_ref().ok()?;
        if content.is_verbatim { self.source(file) } else { None }
    }

    /// Code that stands in a string, such as a quoted annotation.
    pub(super) fn snippet(&self, code: &str) -> &Source {
        if let Some(source) = self.snippets.get(code) {
            return source;
        }
        let source = Source::new(code.to_owned(), Parsing::OnDemand);
        self.snippets.insert(code.to_owned(), Box::new(source))
    }
}
