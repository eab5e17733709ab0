//! File patterns in our own settings.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder};

use super::glob_list::GlobList;
use crate::system::{absolute, path_text};

/// Each pattern matches a file or folder name, or a path from `base`.
pub struct Globs {
    /// As written, with any leading `!`.
    pub patterns: Vec<String>,
    base: PathBuf,
    list: GlobList,
    /// For each glob of the list, the index of its pattern.
    owners: Vec<usize>,
}

impl Globs {
    pub fn new(patterns: Vec<String>, base: &Path) -> Result<Self, String> {
        let (mut globs, mut owners) = (Vec::new(), Vec::new());
        for (index, pattern) in patterns.iter().enumerate() {
            globs.extend(parse(pattern, base)?);
            owners.resize(globs.len(), index);
        }
        Ok(Self { patterns, base: base.to_owned(), list: GlobList::new(globs), owners })
    }

    /// The indices of the patterns that match `path`, which is absolute. A leading `!` is disregarded.
    fn matches(&self, path: &Path) -> Vec<usize> {
        if self.patterns.is_empty() {
            return Vec::new();
        }
        let relative = path.strip_prefix(&self.base).unwrap_or(path);
        let name = Path::new(path.file_name().unwrap_or_default());
        let spellings = [name, relative, &Path::new(".").join(relative)];
        let globs = spellings.iter().flat_map(|spelling| self.list.matches(spelling));
        globs.map(|glob| self.owners[glob]).collect()
    }

    /// As in .gitignore, a pattern with `!` takes back an earlier match.
    pub fn excludes(&self, path: &Path) -> bool {
        self.matches(path)
            .into_iter()
            .max()
            .is_some_and(|last| !self.patterns[last].starts_with('!'))
    }

    /// Whether `path` is excluded, or a folder between it and the base.
    pub fn excludes_within(&self, path: &Path) -> bool {
        self.steps_to(path).any(|step| self.excludes(step))
    }

    /// For the keys of `per-file-ignores`, the indices of those that select `file`. A folder selects
    /// its files, and `!` selects all others.
    pub fn selecting(&self, file: &Path) -> Vec<usize> {
        selecting(&self.patterns, self.steps_to(file).flat_map(|step| self.matches(step)))
    }

    fn steps_to<'p>(&self, path: &'p Path) -> impl Iterator<Item = &'p Path> {
        path.ancestors().take_while(|step| !self.base.starts_with(step))
    }
}

/// The indices of the `keys` of a per-file table that select a file, given those that match it.
pub(super) fn selecting(keys: &[String], matching: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let matching: Vec<_> = matching.into_iter().collect();
    let selects = |&index: &usize| matching.contains(&index) != keys[index].starts_with('!');
    (0..keys.len()).filter(selects).collect()
}

/// A backslash is an escape in `\[id\].py` and a separator in `src\gen`, and `src\*` may be either.
/// So a pattern that has one gives a glob for each reading, on every system.
pub(super) fn parse(pattern: &str, base: &Path) -> Result<Vec<Glob>, String> {
    let pattern = pattern.strip_prefix('!').unwrap_or(pattern);
    let mut readings = vec![pattern.to_owned(), pattern.replace('\\', "/")];
    readings.dedup();
    let (mut globs, mut failure) = (Vec::new(), None);
    for reading in readings {
        let text = from_base(reading, base);
        match GlobBuilder::new(text.trim_end_matches('/')).backslash_escape(true).build() {
            Ok(glob) => globs.push(glob),
            Err(error) => failure = Some(error),
        }
    }
    match failure {
        Some(error) if globs.is_empty() => {
            Err(format!("invalid pattern `{pattern}`: {}", error.kind()))
        }
        _ => Ok(globs),
    }
}

/// An absolute pattern is spelt as the paths that it will meet are.
fn from_base(pattern: String, base: &Path) -> String {
    if !Path::new(&pattern).is_absolute() {
        return pattern;
    }
    let path = absolute(base, Path::new(&pattern));
    path_text(path.strip_prefix(base).unwrap_or(&path))
}
