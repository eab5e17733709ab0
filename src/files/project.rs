//! Where the project around a file begins.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use elsa::sync::FrozenMap;

const REPOSITORY_FOLDERS: [&str; 2] = [".git", ".hg"];
const PROJECT_FILES: [&str; 4] = ["pyproject.toml", "pathfix.toml", "setup.py", "setup.cfg"];

/// For a single file. See [`RootFinder::root_of`].
pub fn project_root(file: &Path, cwd: &Path, named: &[PathBuf]) -> PathBuf {
    RootFinder::default().root_of(file, cwd, named)
}

/// Remembers what it has seen, since the files of a run have most of their folders in common.
#[derive(Default)]
pub(super) struct RootFinder {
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
    /// The repository, or else the outermost folder with project files. Without either, the widest of
    /// the file's package, the working directory and the `named` folders that hold it.
    pub fn root_of(&self, file: &Path, cwd: &Path, named: &[PathBuf]) -> PathBuf {
        let folders = || file.ancestors().skip(1);
        if let Some(repository) = folders().find(|folder| self.is_repository(folder)) {
            return repository.to_owned();
        }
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
    folder.parent().is_none() || std::env::home_dir().is_some_and(|home| home == folder)
}
