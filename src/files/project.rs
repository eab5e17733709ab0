//! The project around a file, and the search of it for callers.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::listing::files_under;
use super::{has_python_extension, is_notebook, read};
use crate::engine::Document;
use crate::semantic::{CallerSearch, NameUse};
use crate::syntax::Parsing;

/// The repository, or else the outermost folder with project files. Without either, the widest of
/// the file's package, the working directory and the `named` folders that hold it.
pub fn project_root(file: &Path, cwd: &Path, named: &[PathBuf]) -> PathBuf {
    let folders = || file.ancestors().skip(1);
    let has = |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    let home = std::env::home_dir();
    let is_too_wide = |folder: &Path| folder.parent().is_none() || Some(folder) == home.as_deref();
    let repository = folders().find(|folder| has(folder, &[".git", ".hg"]));
    let marked = || {
        folders()
            .filter(|folder| {
                !is_too_wide(folder)
                    && has(folder, &["pyproject.toml", "pathfix.toml", "setup.py", "setup.cfg"])
            })
            .last()
    };
    let widest = || {
        let above_package = folders().find(|folder| !has(folder, &["__init__.py"]));
        folders()
            .filter(|&folder| {
                Some(folder) == above_package
                    || (folder == cwd && !is_too_wide(folder))
                    || named.iter().any(|named| named == folder)
            })
            .last()
    };
    repository.or_else(marked).or_else(widest).unwrap_or(cwd).to_owned()
}

/// The wanted uses that occur under `root`. Excluded files are callers too.
pub fn search_project(root: &Path, search: &CallerSearch, threads: usize) -> FxHashSet<NameUse> {
    let uses_in = |path: &Path, size| {
        let bytes = read(path, size).ok()?;
        let uses = match str::from_utf8(&bytes) {
            Ok(text) if !is_notebook(path) => search.uses_in(text.trim_start_matches('\u{feff}')),
            _ => match Document::open(&bytes, is_notebook(path), Parsing::OnDemand) {
                Ok(document) => search.uses_in(document.source.text()),
                Err(_) => search.uses_in(&String::from_utf8_lossy(&bytes)),
            },
        };
        Some(uses).filter(|uses| !uses.is_empty())
    };
    files_under(root, threads, has_python_extension, uses_in).into_iter().flatten().collect()
}
