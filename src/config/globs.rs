use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};

/// Patterns as ruff reads them: each matches a file or folder name, or a path from `base`.
pub struct Globs {
    pub patterns: Vec<String>,
    base: PathBuf,
    set: GlobSet,
    /// A lone pattern that starts with `!` matches all that the rest of it does not.
    is_negated: bool,
}

impl Globs {
    pub fn new(patterns: Vec<String>, base: &Path) -> Result<Self, String> {
        let is_negated = matches!(&patterns[..], [only] if only.starts_with('!'));
        let glob = |pattern: &String| {
            let pattern = &pattern[usize::from(is_negated)..];
            let relative = Path::new(pattern)
                .strip_prefix(base)
                .ok()
                .and_then(Path::to_str)
                .unwrap_or(pattern);
            Glob::new(relative.trim_end_matches('/'))
                .map_err(|error| format!("invalid pattern `{pattern}`: {}", error.kind()))
        };
        let set = GlobSet::new(patterns.iter().map(glob).collect::<Result<Vec<_>, _>>()?)
            .map_err(|error| error.to_string())?;
        Ok(Self { patterns, base: base.to_owned(), set, is_negated })
    }

    /// `path` is absolute.
    pub fn matches(&self, path: &Path) -> bool {
        let relative = path.strip_prefix(&self.base).unwrap_or(path);
        path.file_name().is_some_and(|name| self.set.is_match(name))
            || self.set.is_match(relative)
            || self.set.is_match(Path::new(".").join(relative))
    }

    /// Whether `path` or a folder between it and the base matches.
    pub fn matches_within(&self, path: &Path) -> bool {
        path.ancestors()
            .take_while(|folder| !self.base.starts_with(folder))
            .any(|folder| self.matches(folder))
            != self.is_negated
    }
}
