//! How far the project of a run reaches: it holds the files that the run checks, and all that is
//! under the root of each.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use elsa::sync::FrozenMap;

use super::git::Repository;
use super::walk::Discovery;
use crate::system::{Locator, real};

const REPOSITORY_FOLDERS: [&str; 2] = [".git", ".hg"];
const PROJECT_FILES: [&str; 4] = ["pyproject.toml", "pathfix.toml", "setup.py", "setup.cfg"];

/// The folder that stored paths and patches start from. That is the repository even if it is one of
/// dotfiles, since the evidence files that people have name their files from there.
pub fn project_root(file: &Path, cwd: &Path, named: &[PathBuf]) -> PathBuf {
    let finder = RootFinder::default();
    match file.ancestors().skip(1).find(|folder| finder.is_repository(folder)) {
        Some(repository) => repository.to_owned(),
        None => finder.root_of(file.parent().unwrap_or(file), cwd, named),
    }
}

/// The top of the project that the analysis sees when it checks just this file.
pub fn search_root(file: &Path, cwd: &Path) -> PathBuf {
    let extent = Extent::new(cwd, &Discovery::default());
    extent.root_of(&extent.identity(file)).to_owned()
}

/// All its answers are real paths.
pub(super) struct Extent {
    cwd: PathBuf,
    pub named_folders: Vec<PathBuf>,
    checked_files: Vec<PathBuf>,
    /// The files that have a text, and are not on disk.
    pub unsaved: BTreeSet<PathBuf>,
    finder: RootFinder,
    locator: Locator,
    roots: FrozenMap<OsString, Box<PathBuf>>,
}

impl Extent {
    pub fn new(cwd: &Path, discovery: &Discovery) -> Self {
        let targets = discovery.targets.iter().map(|target| &target.path);
        let locator = Locator::default();
        Self {
            cwd: cwd.to_owned(),
            named_folders: discovery.folders.iter().map(|folder| real(folder)).collect(),
            checked_files: targets.chain(&discovery.link_targets).cloned().collect(),
            unsaved: discovery.unsaved.iter().map(|file| locator.identity(file)).collect(),
            finder: RootFinder::default(),
            locator,
            roots: FrozenMap::new(),
        }
    }

    pub fn identity(&self, file: &Path) -> PathBuf {
        self.locator.identity(file)
    }

    /// `file` is a real path.
    pub fn root_of(&self, file: &Path) -> &Path {
        let folder = file.parent().unwrap_or(file);
        self.roots.get(folder.as_os_str()).unwrap_or_else(|| {
            let root = self.finder.root_of(folder, &self.cwd, &self.named_folders);
            self.roots.insert(folder.into(), Box::new(root))
        })
    }

    pub fn checked_files(&self) -> Vec<PathBuf> {
        self.checked_files.iter().map(|file| self.identity(file)).collect()
    }

    /// The folders to search for the sake of `files`, each once and the outer ones first.
    pub fn roots_of(&self, files: &[PathBuf]) -> BTreeSet<PathBuf> {
        let mut roots = BTreeSet::new();
        for in_folder in files.chunk_by(|a, b| a.parent() == b.parent()) {
            let (file, root) = (&in_folder[0], self.root_of(&in_folder[0]));
            roots.insert(root.to_owned());
            // A repository of dotfiles adds to what the project would be without it.
            if is_too_wide(root) {
                let folder = file.parent().unwrap_or(file);
                roots.insert(self.finder.root_without_repository(
                    folder,
                    &self.cwd,
                    &self.named_folders,
                ));
            }
        }
        // A symlink may lead out of the project whose code imports through it.
        let here = self.finder.root_of(&self.cwd, &self.cwd, &self.named_folders);
        let leads_out =
            |file: &PathBuf| file.starts_with(&here) && !self.identity(file).starts_with(&here);
        if self.checked_files.iter().any(leads_out) {
            roots.insert(here);
        }
        roots
    }
}

/// Remembers what it has seen, since the files of a run have most of their folders in common.
#[derive(Default)]
struct RootFinder {
    marks: FrozenMap<OsString, Box<Marks>>,
}

/// What one folder holds, as far as that has been asked.
#[derive(Default)]
struct Marks {
    repository: OnceLock<bool>,
    project_files: OnceLock<bool>,
    package: OnceLock<bool>,
}

impl RootFinder {
    /// For the files in the folder `start`.
    fn root_of(&self, start: &Path, cwd: &Path, named: &[PathBuf]) -> PathBuf {
        let is_own_repository =
            |folder: &&Path| self.is_repository(folder) && !is_left_out_of_dotfiles(start, folder);
        match start.ancestors().find(is_own_repository) {
            Some(repository) => repository.to_owned(),
            None => self.root_without_repository(start, cwd, named),
        }
    }

    /// The outermost folder with project files, or else the widest of the package, the working
    /// directory and the `named` folders that hold `start`.
    fn root_without_repository(&self, start: &Path, cwd: &Path, named: &[PathBuf]) -> PathBuf {
        let folders = || start.ancestors();
        if let Some(outermost) = folders().filter(|folder| self.has_project_files(folder)).last() {
            return outermost.to_owned();
        }
        let above_package = folders().find(|folder| !self.is_package(folder));
        let is_a_choice = |&folder: &&Path| {
            Some(folder) == above_package
                || (folder == cwd && !is_too_wide(folder))
                || named.iter().any(|named| named == folder)
        };
        folders().filter(is_a_choice).last().unwrap_or(cwd).to_owned()
    }

    fn is_repository(&self, folder: &Path) -> bool {
        *self.marks_of(folder).repository.get_or_init(|| holds_any(folder, &REPOSITORY_FOLDERS))
    }

    fn has_project_files(&self, folder: &Path) -> bool {
        let look = || !is_too_wide(folder) && holds_any(folder, &PROJECT_FILES);
        *self.marks_of(folder).project_files.get_or_init(look)
    }

    fn is_package(&self, folder: &Path) -> bool {
        *self.marks_of(folder).package.get_or_init(|| holds_any(folder, &["__init__.py"]))
    }

    fn marks_of(&self, folder: &Path) -> &Marks {
        let add = || self.marks.insert(folder.into(), Box::default());
        self.marks.get(folder.as_os_str()).unwrap_or_else(add)
    }
}

fn holds_any(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).exists())
}

/// The root of the file system, or the user's home.
pub(super) fn is_too_wide(folder: &Path) -> bool {
    static HOME: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        std::env::home_dir().into_iter().flat_map(|home| [real(&home), home]).collect()
    });
    folder.parent().is_none() || HOME.iter().any(|home| home == folder)
}

/// Whether `outer` is a repository that is too wide to be one project, and tracks nothing in `folder`.
pub(super) fn is_left_out_of_dotfiles(folder: &Path, outer: &Path) -> bool {
    is_too_wide(outer)
        && holds_any(outer, &REPOSITORY_FOLDERS)
        && Repository::at(outer).tracks(folder) == Some(false)
}
