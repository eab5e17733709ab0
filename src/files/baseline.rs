//! The baseline file: the findings that a project has chosen to live with for now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{describe, path_text};

const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// From the baseline's folder.
    pub path: String,
    pub rule: String,
    pub fingerprint: String,
    /// The enclosing definitions. It only decides which of several copies is the new one.
    pub scope: String,
}

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Deserialize)]
struct Content {
    /// Ends with `null`, so that every entry has a comma and no change touches a neighbour.
    findings: Vec<Option<Entry>>,
}

pub struct Baseline {
    pub path: PathBuf,
    folder: PathBuf,
    by_file: BTreeMap<String, Vec<Entry>>,
}

pub enum Unreadable {
    Newer(String),
    Other(String),
}

impl Baseline {
    /// `path` is absolute.
    pub fn empty(path: &Path) -> Self {
        let folder = path.parent().unwrap_or(path);
        Self {
            path: path.to_owned(),
            folder: folder.canonicalize().unwrap_or_else(|_| folder.to_owned()),
            by_file: BTreeMap::new(),
        }
    }

    pub fn load(path: &Path) -> Result<Self, Unreadable> {
        let bytes = std::fs::read(path).map_err(|error| {
            Unreadable::Other(format!(
                "cannot read the baseline: {}; --write-baseline creates one",
                describe(&error)
            ))
        })?;
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
        let damaged = |cause: &dyn std::fmt::Display| {
            Unreadable::Other(format!(
                "the baseline is damaged ({cause}); restore it, or run --write-baseline"
            ))
        };
        match serde_json::from_slice::<Header>(bytes).map_err(|error| damaged(&error))?.version {
            FORMAT_VERSION => {}
            0 => return Err(damaged(&"there is no format version 0")),
            newer => {
                return Err(Unreadable::Newer(format!(
                    "the baseline has format version {newer}, newer than this pathfix reads ({FORMAT_VERSION}); upgrade pathfix"
                )));
            }
        }
        let mut baseline = Self::empty(path);
        for entry in serde_json::from_slice::<Content>(bytes)
            .map_err(|error| damaged(&error))?
            .findings
            .into_iter()
            .flatten()
        {
            baseline.by_file.entry(entry.path.clone()).or_default().push(entry);
        }
        Ok(baseline)
    }

    /// How entries name a file, whatever the working directory.
    pub fn key(&self, file: &Path) -> String {
        let folder = file.parent().and_then(|folder| folder.canonicalize().ok());
        let file = folder
            .zip(file.file_name())
            .map_or_else(|| file.to_owned(), |(folder, name)| folder.join(name));
        let mut climbs = self.folder.ancestors().enumerate();
        let relative = climbs.find_map(|(levels, folder)| {
            Some(format!("{}{}", "../".repeat(levels), path_text(file.strip_prefix(folder).ok()?)))
        });
        relative.unwrap_or_else(|| path_text(&file))
    }

    /// Which of a file's `current` findings are recorded, and the entries that match none.
    /// Each entry hides one finding, so a second copy of a site stays visible.
    pub fn compare(&self, key: &str, current: &[Entry]) -> (Vec<bool>, Vec<&Entry>) {
        let mut unused = BTreeMap::<_, BTreeMap<&str, Vec<&Entry>>>::new();
        for entry in self.by_file.get(key).into_iter().flatten() {
            unused
                .entry((&entry.rule, &entry.fingerprint))
                .or_default()
                .entry(&entry.scope)
                .or_default()
                .push(entry);
        }
        let mut is_recorded = vec![false; current.len()];
        for needs_same_scope in [true, false] {
            for (finding, is_recorded) in
                current.iter().zip(&mut is_recorded).filter(|(_, is_recorded)| !**is_recorded)
            {
                let Some(by_scope) = unused.get_mut(&(&finding.rule, &finding.fingerprint)) else {
                    continue;
                };
                let scope = if needs_same_scope {
                    Some(finding.scope.as_str())
                } else {
                    by_scope.keys().next().copied()
                };
                *is_recorded = scope.and_then(|scope| by_scope.get_mut(scope)?.pop()).is_some();
                if let Some(scope) =
                    scope.filter(|scope| by_scope.get(scope).is_some_and(Vec::is_empty))
                {
                    by_scope.remove(scope);
                }
            }
        }
        (is_recorded, unused.into_values().flat_map(BTreeMap::into_values).flatten().collect())
    }

    /// A name with bytes that are not UTF-8 cannot be looked up, so it counts as present.
    fn is_gone(&self, key: &str) -> bool {
        !key.contains("\\x") && !self.folder.join(key).exists()
    }

    /// How many entries are about files that no longer exist.
    pub fn orphans(&self) -> usize {
        self.by_file
            .iter()
            .filter(|(key, _)| self.is_gone(key))
            .map(|(_, entries)| entries.len())
            .sum()
    }

    /// Drops the entries for files under `folders` that are not `present`, being excluded or gone.
    pub fn forget_others(&mut self, folders: &[PathBuf], present: &BTreeSet<String>) {
        let folders: Vec<_> =
            folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        let is_under = |key: &str| {
            folders
                .iter()
                .any(|folder| super::absolute(&self.folder, Path::new(key)).starts_with(folder))
        };
        self.by_file.retain(|key, _| present.contains(key) || !is_under(key));
    }

    /// Whether `path` is absent, empty or a damaged baseline, and not some other file named by mistake.
    pub fn may_overwrite(path: &Path) -> bool {
        let content = std::fs::read(path).unwrap_or_default();
        let is_named_so =
            path.file_name().is_some_and(|name| name.to_string_lossy().contains("baseline"));
        !super::has_python_extension(path)
            && (is_named_so
                || content.trim_ascii().is_empty()
                || String::from_utf8_lossy(&content).contains("\"findings\""))
    }

    /// Replaces what is recorded for one file.
    pub fn record(&mut self, key: String, entries: Vec<Entry>) {
        self.by_file.insert(key, entries);
    }

    /// Sorted, with one finding on each line, so that changes merge. Returns how many were written.
    pub fn save(&self) -> std::io::Result<usize> {
        let mut entries: Vec<_> = self
            .by_file
            .iter()
            .filter(|(key, _)| !self.is_gone(key))
            .flat_map(|(_, entries)| entries)
            .collect();
        entries.sort();
        let lines = entries
            .iter()
            .map(|entry| Ok(format!("    {},\n", serde_json::to_string(entry)?)))
            .collect::<std::io::Result<Vec<_>>>()?;
        let text = format!(
            "{{\n  \"version\": {FORMAT_VERSION},\n  \"findings\": [\n{}    null\n  ]\n}}\n",
            lines.concat()
        );
        super::create(&self.path, text.as_bytes()).map(|()| entries.len())
    }
}
