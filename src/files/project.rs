//! Where the project around a file begins.

use std::path::{Path, PathBuf};

const PROJECT_FILES: [&str; 4] = ["pyproject.toml", "pathfix.toml", "setup.py", "setup.cfg"];

/// The repository, or else the outermost folder with project files. Without either, the widest of
/// the file's package, the working directory and the `named` folders that hold it.
pub fn project_root(file: &Path, cwd: &Path, named: &[PathBuf]) -> PathBuf {
    let folders = || file.ancestors().skip(1);
    let has = |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    if let Some(repository) = folders().find(|folder| has(folder, &[".git", ".hg"])) {
        return repository.to_owned();
    }
    let marked = folders().filter(|folder| !is_too_wide(folder) && has(folder, &PROJECT_FILES));
    if let Some(outermost) = marked.last() {
        return outermost.to_owned();
    }
    let above_package = folders().find(|folder| !has(folder, &["__init__.py"]));
    let is_a_choice = |&folder: &&Path| {
        Some(folder) == above_package
            || (folder == cwd && !is_too_wide(folder))
            || named.iter().any(|named| named == folder)
    };
    folders().filter(is_a_choice).last().unwrap_or(cwd).to_owned()
}

/// The root of the file system, or the user's home.
pub(super) fn is_too_wide(folder: &Path) -> bool {
    folder.parent().is_none() || std::env::home_dir().is_some_and(|home| home == folder)
}
