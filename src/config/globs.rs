//! File patterns in our own settings.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};

/// Each pattern matches a file or folder name, or a path from `base`.
pub struct Globs {
    /// As written, with any leading `!`.
    pub patterns: Vec<String>,
    base: PathBuf,
    set: GlobSet,
}

impl Globs {
    pub fn new(patterns: Vec<String>, base: &Path) -> Result<Self, String> {
        let globs: Result<Vec<_>, _> = patterns.iter().map(|text| compile(text, base)).collect();
        let set = GlobSet::new(globs?).map_err(|error| error.to_string())?;
        Ok(Self { patterns, base: base.to_owned(), set })
    }

    /// The last pattern that matches `path`, which is absolute. A leading `!` is disregarded.
    fn last_match(&self, path: &Path) -> Option<&str> {
        if self.patterns.is_empty() {
            return None;
        }
        let relative = path.strip_prefix(&self.base).unwrap_or(path);
        let name = Path::new(path.file_name().unwrap_or_default());
        let spellings = [name, relative, &Path::new(".").join(relative)];
        let index = spellings.iter().flat_map(|spelling| self.set.matches(spelling)).max()?;
        Some(&self.patterns[index])
    }

    /// As in .gitignore, a pattern with `!` takes back an earlier match.
    pub fn excludes(&self, path: &Path) -> bool {
        self.last_match(path).is_some_and(|pattern| !pattern.starts_with('!'))
    }

    /// Whether `path` is excluded, or a folder between it and the base.
    pub fn excludes_within(&self, path: &Path) -> bool {
        self.steps_to(path).any(|step| self.excludes(step))
    }

    /// For a key of `per-file-ignores`. A folder selects its files, and `!` selects all others.
    pub fn selects_within(&self, file: &Path) -> bool {
        self.steps_to(file).any(|step| self.last_match(step).is_some()) != self.is_negated()
    }

    fn is_negated(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern.starts_with('!'))
    }

    fn steps_to<'p>(&self, path: &'p Path) -> impl Iterator<Item = &'p Path> {
        path.ancestors().take_while(|step| !self.base.starts_with(step))
    }
}

fn compile(pattern: &str, base: &Path) -> Result<Glob, String> {
    let pattern = pattern.strip_prefix('!').unwrap_or(pattern);
    let inside_base = Path::new(pattern).strip_prefix(base).ok().and_then(Path::to_str);
    Glob::new(inside_base.unwrap_or(pattern).trim_end_matches('/'))
        .map_err(|error| format!("invalid pattern `{pattern}`: {}", error.kind()))
}
