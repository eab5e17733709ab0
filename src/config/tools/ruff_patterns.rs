//! File patterns in ruff's settings. Each matches a name anywhere, or a path from its file's folder.

use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use globset::{Glob, GlobSet};

pub struct Patterns {
    texts: Vec<String>,
    pub base: PathBuf,
    /// For names and for whole paths. Most runs never need them, so they are compiled on first use.
    compiled: OnceLock<Option<(GlobSet, GlobSet)>>,
}

impl Patterns {
    pub fn new(texts: Vec<&str>, base: &Path) -> Self {
        let texts = texts.into_iter().map(str::to_owned).collect();
        Self { texts, base: base.to_owned(), compiled: OnceLock::new() }
    }

    /// The pattern that matches `path` itself, which is absolute.
    pub fn matching(&self, path: &Path) -> Option<&str> {
        let (names, paths) = self.compiled.get_or_init(|| self.compile()).as_ref()?;
        let by_name = names.matches(path.file_name()?);
        let index = by_name.into_iter().chain(paths.matches(path)).next()?;
        Some(&self.texts[index])
    }

    /// The pattern that matches `file`, or one of its folders below `root`.
    pub fn matching_within(&self, file: &Path, root: &Path) -> Option<&str> {
        let mut steps = file.ancestors().take_while(|step| !root.starts_with(step));
        steps.find_map(|step| self.matching(step))
    }

    /// `None` if a pattern is invalid, which is ruff's to report.
    fn compile(&self) -> Option<(GlobSet, GlobSet)> {
        let base = PathBuf::from(globset::escape(&super::slashed(&self.base)));
        let (mut names, mut paths) = (Vec::new(), Vec::new());
        for text in &self.texts {
            names.push(Glob::new(text).ok()?);
            paths.push(Glob::new(&super::slashed(&without_dots(&base.join(text)))).ok()?);
        }
        Some((GlobSet::new(names).ok()?, GlobSet::new(paths).ok()?))
    }
}

/// The key of a per-file table, where a leading `!` selects all other files.
pub struct FileSelector {
    pattern: Patterns,
    is_negated: bool,
}

impl FileSelector {
    pub fn new(key: &str, base: &Path) -> Self {
        let pattern = Patterns::new(vec![key.strip_prefix('!').unwrap_or(key)], base);
        Self { pattern, is_negated: key.starts_with('!') }
    }

    pub fn selects(&self, file: &Path) -> bool {
        self.pattern.matching(file).is_some() != self.is_negated
    }
}

/// Turns `sub/../base.toml` into `base.toml`. Like ruff, this does not look for symlinks.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
