//! File patterns in ruff's settings. Each matches a name anywhere, or a path from its file's folder.

use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use globset::Glob;

use crate::config::glob_list::GlobList;
use crate::config::globs::selecting;
use crate::system::path_text;

pub struct Patterns {
    /// In a per-file table, one may start with `!`.
    texts: Vec<String>,
    pub base: PathBuf,
    is_table: bool,
    /// For names and for whole paths. Most runs never need them, so they are parsed on first use.
    parsed: OnceLock<Option<(GlobList, GlobList)>>,
}

impl Patterns {
    pub fn new(texts: Vec<&str>, base: &Path) -> Self {
        let texts = texts.into_iter().map(str::to_owned).collect();
        Self { texts, base: base.to_owned(), is_table: false, parsed: OnceLock::new() }
    }

    /// The keys of a per-file table, where a leading `!` selects all other files.
    pub fn of_table(keys: Vec<&str>, base: &Path) -> Self {
        Self { is_table: true, ..Self::new(keys, base) }
    }

    /// The indices of the patterns that match `path` itself, which is absolute.
    fn matches(&self, path: &Path) -> Vec<usize> {
        let Some((names, paths)) = self.parsed.get_or_init(|| self.parse()) else {
            return Vec::new();
        };
        let name = Path::new(path.file_name().unwrap_or_default());
        [names.matches(name), paths.matches(path)].concat()
    }

    /// The first pattern that matches `path` itself.
    pub fn matching(&self, path: &Path) -> Option<&str> {
        Some(&self.texts[self.matches(path).into_iter().min()?])
    }

    /// The pattern that matches `file`, or one of its folders below `root`.
    pub fn matching_within(&self, file: &Path, root: &Path) -> Option<&str> {
        let mut steps = file.ancestors().take_while(|step| !root.starts_with(step));
        steps.find_map(|step| self.matching(step))
    }

    /// The indices of the keys that select `file`.
    pub fn selecting(&self, file: &Path) -> Vec<usize> {
        selecting(&self.texts, self.matches(file))
    }

    /// `None` if a pattern is invalid, which is ruff's to report.
    fn parse(&self) -> Option<(GlobList, GlobList)> {
        let base = PathBuf::from(globset::escape(&path_text(&self.base)));
        let (mut names, mut paths) = (Vec::new(), Vec::new());
        for text in &self.texts {
            let text = if self.is_table { text.strip_prefix('!').unwrap_or(text) } else { text };
            names.push(Glob::new(text).ok()?);
            paths.push(Glob::new(&path_text(&without_dots(&base.join(text)))).ok()?);
        }
        Some((GlobList::new(names), GlobList::new(paths)))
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
