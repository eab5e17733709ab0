//! One project as a run sees it. A file is read when it is first asked for, and stays as it was read.

#[cfg(any(test, feature = "fuzzing"))]
mod in_memory;
mod index;
mod modules;

use std::borrow::Cow;
use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;

pub(super) use index::{Lead, Listed};
pub(super) use modules::Found;

use super::formats::{OddTypes, Sighted};
use super::memo::SharedMemo;
use super::references::SharedFacts;
use super::resolver::Exports;
use crate::syntax::{Code, Parsing, Source};
use index::Index;
use modules::{Folder, short_name_of};

/// A file that is there, and whose content we do not know.
#[derive(Clone, Copy, Debug)]
pub struct Unreadable;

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
    short_name: String,
    is_package: bool,
    folder: OnceLock<Option<Arc<Folder>>>,
    /// The folders in which its absolute imports may be found.
    import_roots: OnceLock<Vec<Arc<Folder>>>,
    content: OnceLock<Option<Content>>,
    source: OnceLock<Option<Source>>,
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
    root: PathBuf,
    files: Box<dyn Files>,
    opened: FrozenMap<OsString, Lendable<ProjectFile>>,
    folders: FrozenMap<OsString, Lendable<Folder>>,
    snippets: FrozenMap<String, Box<Source>>,
    index: OnceLock<Index>,
    pub(super) references: SharedFacts,
    pub(super) writes_own_globals: SharedMemo<FileId, bool>,
    pub(super) exports: SharedMemo<FileId, Arc<Exports>>,
    pub(super) odd_types: SharedMemo<Sighted, OddTypes>,
}

impl Project {
    pub fn new(root: PathBuf, files: Box<dyn Files>) -> Self {
        Self {
            root,
            files,
            opened: FrozenMap::new(),
            folders: FrozenMap::new(),
            snippets: FrozenMap::new(),
            index: OnceLock::new(),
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

    /// `None` if the file cannot be read.
    fn code<'p>(&self, file: &'p ProjectFile) -> Option<&'p Arc<Code>> {
        let read = || {
            let Reading { code, is_verbatim, .. } = self.files.read(&file.path).ok()?;
            Some(Content { code: Arc::new(Code::new(code.into_owned())), is_verbatim })
        };
        file.content.get_or_init(read).as_ref().map(|content| &content.code)
    }

    /// `None` if the file cannot be read or its outline is broken.
    pub(super) fn source<'p>(&self, file: &'p ProjectFile) -> Option<&'p Source> {
        let outline = || {
            let source = Source::of_code(self.code(file)?.clone(), Parsing::OnDemand);
            source.error().is_none().then_some(source)
        };
        file.source.get_or_init(outline).as_ref()
    }

    /// The source of a file that has been read already, if its text is the file's bytes.
    pub fn source_at_hand(&self, path: &Path) -> Option<&Source> {
        let file = self.opened.get(path.as_os_str())?;
        let content = file.content.get()?.as_ref()?;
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
