//! The files of the project, by id. A file is read when it is first asked for, and stays as it was
//! read until its text is replaced.

mod earlier;
#[cfg(any(test, feature = "fuzzing"))]
mod in_memory;
mod modules;
mod words;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use elsa::sync::{FrozenMap, FrozenVec};
use rustc_hash::FxHashMap;

#[cfg(any(test, feature = "fuzzing"))]
pub(super) use in_memory::InMemory;
pub(super) use modules::Found;
pub use modules::Whereabouts;

use super::memo::SharedMemo;
use crate::syntax::{Code, Parsing, Source};
use earlier::EarlierSources;
use modules::{Folder, short_name_of};
use words::WordIndex;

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

impl Entry {
    /// The entry of `folder` that is `file`, or that holds it.
    pub fn towards(file: &Path, folder: &Path) -> Option<(OsString, Self)> {
        let mut parts = file.strip_prefix(folder).ok()?.iter();
        let name = parts.next()?.to_owned();
        Some((name, if parts.next().is_some() { Self::Folder } else { Self::File }))
    }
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

    /// The path by which the store knows a file, however a user has spelt it.
    fn identity(&self, file: &Path) -> PathBuf;

    /// The other paths that lead to a file, by the links that the scan has come upon.
    fn other_names(&self, file: &Path) -> Vec<PathBuf>;

    /// The top of the repository, or the like, that holds a file. A run may span several.
    fn root_of(&self, file: &Path) -> &Path;

    /// Shows `visit` the code of every Python file once, in any order and from any thread.
    fn scan(&self, visit: &Visit);
}

/// The order of ids is that in which threads came upon the files, so no result may depend on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(usize);

pub struct ProjectFile {
    pub id: FileId,
    pub path: PathBuf,
    short_name: String,
    is_package: bool,
    /// The scan has come upon it. An ignored file is only ever reached by an import.
    is_searched: AtomicBool,
    folder: OnceLock<Option<Arc<Folder>>>,
    /// The folders in which its absolute imports may be found.
    import_roots: OnceLock<Vec<Arc<Folder>>>,
    /// The same file, under the names of its links.
    twins: OnceLock<Vec<FileId>>,
    content: OnceLock<Result<Content, Unreadable>>,
    source: OnceLock<Result<Source, Unreadable>>,
}

struct Content {
    code: Arc<Code>,
    is_verbatim: bool,
    is_half_typed: bool,
}

/// The text of an editor's buffer, or the like.
#[derive(Clone, Copy, PartialEq)]
pub struct Replacement<'t> {
    pub code: &'t str,
    /// The file then counts as unreadable. Otherwise a statement that does not parse is passed over.
    pub is_half_typed: bool,
}

impl PartialEq for ProjectFile {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for ProjectFile {}

impl Hash for ProjectFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

pub struct FileStore {
    files: Box<dyn Files>,
    parsing: Parsing,
    ids: Mutex<FxHashMap<OsString, FileId>>,
    by_id: FrozenVec<Box<ProjectFile>>,
    /// A `FrozenMap` lends only what its values point to, and it is the `Arc` that we clone.
    #[allow(clippy::redundant_allocation)]
    folders: FrozenMap<OsString, Box<Arc<Folder>>>,
    snippets: FrozenMap<String, Box<Source>>,
    words: OnceLock<WordIndex>,
    earlier: EarlierSources,
    /// Whether some file or folder is called so.
    module_names: SharedMemo<String, bool>,
    /// The files whose text is not the one on disk.
    replaced: Vec<FileId>,
    /// The files that a question needed and could not read, each with the cause.
    missed: Mutex<BTreeMap<PathBuf, String>>,
}

impl std::ops::Index<FileId> for FileStore {
    type Output = ProjectFile;

    fn index(&self, id: FileId) -> &ProjectFile {
        self.by_id.get(id.0).expect("an id comes from this store")
    }
}

impl FileStore {
    pub(super) fn new(files: Box<dyn Files>, parsing: Parsing) -> Self {
        Self {
            files,
            parsing,
            ids: Mutex::default(),
            by_id: FrozenVec::new(),
            folders: FrozenMap::new(),
            snippets: FrozenMap::new(),
            words: OnceLock::new(),
            earlier: EarlierSources::default(),
            module_names: SharedMemo::default(),
            replaced: Vec::new(),
            missed: Mutex::default(),
        }
    }

    /// The file at a path as a user spelt it.
    pub(super) fn locate(&self, path: &Path) -> &ProjectFile {
        self.file(&self.files.identity(path))
    }

    fn file(&self, path: &Path) -> &ProjectFile {
        let mut ids = self.ids.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&id) = ids.get(path.as_os_str()) {
            return &self[id];
        }
        let id = FileId(ids.len());
        ids.insert(path.into(), id);
        let (short_name, is_package) = short_name_of(path);
        self.by_id.push_get(Box::new(ProjectFile {
            id,
            path: path.to_owned(),
            short_name,
            is_package,
            is_searched: AtomicBool::new(false),
            folder: OnceLock::new(),
            import_roots: OnceLock::new(),
            twins: OnceLock::new(),
            content: OnceLock::new(),
            source: OnceLock::new(),
        }))
    }

    /// Gives a file other code than the disk has. Returns whether that has changed anything.
    pub(super) fn replace(&mut self, id: FileId, new: Replacement) -> bool {
        let Replacement { code, is_half_typed } = new;
        if !self.replaced.contains(&id) {
            self.replaced.push(id);
        } else if let Ok(old) = self.content(&self[id])
            && (old.code.text(), old.is_half_typed) == (code, is_half_typed)
        {
            return false;
        }
        let code = Arc::new(Code::new(code.to_owned()));
        let content = Content { code, is_verbatim: false, is_half_typed };
        let file = &mut self.by_id.as_mut()[id.0];
        file.content = Ok(content).into();
        file.source = OnceLock::new();
        // These stem from questions about the old text, and would pile up in an editor.
        self.snippets = FrozenMap::new();
        self.module_names = SharedMemo::default();
        self.missed = Mutex::default();
        true
    }

    fn content<'s>(&self, file: &'s ProjectFile) -> Result<&'s Content, &'s Unreadable> {
        let read = || Ok(self.content_from(file, self.files.read(&file.path)?));
        file.content.get_or_init(read).as_ref()
    }

    fn content_from(&self, file: &ProjectFile, reading: Reading) -> Content {
        let code = match self.earlier.with_text(file, &reading.code) {
            Some(source) => source.code().clone(),
            None => Arc::new(Code::new(reading.code.into())),
        };
        Content { code, is_verbatim: reading.is_verbatim, is_half_typed: false }
    }

    pub(super) fn code<'s>(&self, file: &'s ProjectFile) -> Result<&'s Arc<Code>, &'s Unreadable> {
        self.content(file).map(|content| &content.code)
    }

    /// Whether we do not know what the file will hold when it is run.
    pub(super) fn is_unknown(&self, file: &ProjectFile) -> bool {
        self.content(file).map_or(true, |content| content.is_half_typed)
    }

    /// Fails if the file cannot be read or its outline is broken.
    fn outlined<'s>(&self, file: &'s ProjectFile) -> Result<&'s Source, &'s Unreadable> {
        let outline = || {
            let content = self.content(file).map_err(Unreadable::clone)?;
            if content.is_half_typed {
                return Err(Unreadable { cause: Some("a statement is half typed".to_owned()) });
            }
            if let Some(source) = self.earlier.with_text(file, content.code.text()) {
                return Ok(source.twin(self.parsing));
            }
            let source = Source::of_code(content.code.clone(), Parsing::OnDemand);
            match source.error() {
                Some(error) => Err(Unreadable { cause: Some(error.message.clone()) }),
                None => Ok(source.twin(self.parsing)),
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
        let id = *self.ids.lock().unwrap_or_else(PoisonError::into_inner).get(path.as_os_str())?;
        let file = &self[id];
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
