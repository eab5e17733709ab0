//! A project that is given as texts, for tests and fuzzing.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Entry, Files, Reading, Unreadable, Visit};

/// Texts by their relative paths.
pub struct InMemory(pub Vec<(PathBuf, String)>);

impl Files for InMemory {
    fn read(&self, path: &Path) -> Result<Reading<'_>, Unreadable> {
        let found = self.0.iter().find(|(other, _)| other == path);
        found.map(|(_, text)| reading(text)).ok_or(Unreadable { cause: None })
    }

    fn list(&self, folder: &Path) -> Vec<(OsString, Entry)> {
        self.0.iter().filter_map(|(path, _)| Entry::towards(path, folder)).collect()
    }

    fn identity(&self, file: &Path) -> PathBuf {
        file.to_owned()
    }

    fn other_names(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn root_of(&self, _: &Path) -> &Path {
        Path::new("")
    }

    fn scan(&self, visit: &Visit) {
        for (path, text) in &self.0 {
            visit(path, Ok(reading(text)));
        }
    }
}

fn reading(code: &str) -> Reading<'_> {
    Reading { code: code.into(), is_verbatim: true, is_worth_keeping: false }
}
