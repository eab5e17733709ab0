//! The baseline file: the findings that a project has chosen to live with for now.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::salvage::salvage;
use super::write::read_own;
use super::{StoredNames, describe, read_named};
use crate::system::real;
use crate::text::without_bom;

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
    /// Nothing but `version`, in a file that we wrote.
    #[serde(flatten)]
    other_keys: BTreeMap<String, IgnoredAny>,
}

pub struct Baseline {
    pub path: PathBuf,
    names: StoredNames,
    by_file: BTreeMap<String, Vec<Entry>>,
    /// It was damaged, and not all its entries could be recovered.
    pub has_losses: bool,
}

enum Unreadable {
    Newer(u64),
    Damaged(String),
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Newer(version) => write!(
                out,
                "the baseline has format version {version}, newer than this pathfix reads \
                 ({FORMAT_VERSION}); upgrade pathfix"
            ),
            Self::Damaged(cause) => {
                write!(
                    out,
                    "the baseline is damaged ({cause}); restore it, or run --write-baseline"
                )
            }
        }
    }
}

fn parse(bytes: &[u8]) -> Result<Content, Unreadable> {
    let damaged = |error: serde_json::Error| Unreadable::Damaged(error.to_string());
    match serde_json::from_slice::<Header>(bytes).map_err(damaged)?.version {
        FORMAT_VERSION => serde_json::from_slice(bytes).map_err(damaged),
        0 => Err(Unreadable::Damaged("there is no format version 0".to_owned())),
        newer => Err(Unreadable::Newer(newer)),
    }
}

impl Baseline {
    /// `path` is absolute.
    fn new(path: &Path, entries: impl IntoIterator<Item = Entry>) -> Self {
        let names = StoredNames::new(path.parent().unwrap_or(path));
        let mut by_stored_name = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            by_stored_name.entry(entry.path.clone()).or_default().push(entry);
        }
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for (stored, entries) in by_stored_name {
            let key = names.current(&stored);
            let renamed = entries.into_iter().map(|entry| Entry { path: key.clone(), ..entry });
            by_file.entry(key.clone()).or_default().extend(renamed);
        }
        Self { path: path.to_owned(), names, by_file, has_losses: false }
    }

    pub fn load(path: &Path) -> Result<Self, String> {
        let bytes = read_named(path).map_err(|error| {
            format!("cannot read the baseline: {}; --write-baseline creates one", describe(&error))
        })?;
        let content = parse(without_bom(&bytes)).map_err(|problem| problem.to_string())?;
        Ok(Self::new(path, content.findings.into_iter().flatten()))
    }

    /// What there is to keep of the file that `--write-baseline` names.
    pub fn load_to_overwrite(path: &Path) -> Result<Self, String> {
        let bytes =
            read_own(path).map_err(|error| format!("not overwritten: {}", describe(&error)))?;
        Self::recover(path, &bytes.unwrap_or_default())
    }

    /// Fails unless `bytes` are blank or a baseline of ours, damaged or not.
    pub fn recover(path: &Path, bytes: &[u8]) -> Result<Self, String> {
        let not_ours = || "this file is not a baseline, so it was not overwritten".to_owned();
        let bytes = without_bom(bytes);
        if super::has_python_extension(path) {
            return Err(not_ours());
        }
        if bytes.trim_ascii().is_empty() {
            return Ok(Self::new(path, []));
        }
        let is_json = || serde_json::from_slice::<IgnoredAny>(bytes).is_ok();
        match parse(bytes) {
            Ok(content) if content.other_keys.len() == 1 => {
                Ok(Self::new(path, content.findings.into_iter().flatten()))
            }
            Ok(_) => Err(not_ours()),
            Err(newer @ Unreadable::Newer(_)) => Err(newer.to_string()),
            Err(Unreadable::Damaged(_)) => {
                let found = salvage(&String::from_utf8_lossy(bytes)).ok_or_else(not_ours)?;
                // Sound JSON with none of our entries is another tool's, however it starts.
                if found.entries.is_empty() && is_json() {
                    return Err(not_ours());
                }
                Ok(Self { has_losses: found.has_losses, ..Self::new(path, found.entries) })
            }
        }
    }

    /// How entries name a file, whatever the working directory.
    pub fn key(&self, file: &Path) -> String {
        self.names.name_of(file)
    }

    /// Which of a file's `current` findings are recorded, and the entries that match none.
    /// Each entry hides one finding, so a second copy of a site stays visible.
    pub fn compare<'a>(&'a self, key: &str, current: &'a [Entry]) -> (Vec<bool>, Vec<&'a Entry>) {
        let mut unused = Unused::new();
        for entry in self.by_file.get(key).into_iter().flatten() {
            let by_scope = unused.entry((&entry.rule, &entry.fingerprint)).or_default();
            by_scope.entry(&entry.scope).or_default().push(entry);
        }
        // Sites that have stayed in their scope come first, so that it is the new copy that shows.
        let mut is_recorded: Vec<_> = current
            .iter()
            .map(|finding| use_up(&mut unused, finding, Some(&finding.scope)))
            .collect();
        for (finding, is_recorded) in current.iter().zip(&mut is_recorded) {
            *is_recorded = *is_recorded || use_up(&mut unused, finding, None);
        }
        let unmatched = unused.into_values().flat_map(BTreeMap::into_values).flatten();
        (is_recorded, unmatched.collect())
    }

    /// A name with bytes that are not UTF-8 cannot be looked up, so it counts as present.
    fn is_gone(&self, key: &str) -> bool {
        !key.contains("\\x") && matches!(self.names.base.join(key).try_exists(), Ok(false))
    }

    /// How many entries are about files that no longer exist.
    pub fn orphans(&self) -> usize {
        self.by_file
            .iter()
            .filter(|(key, _)| self.is_gone(key))
            .map(|(_, entries)| entries.len())
            .sum()
    }

    /// Whether the baseline lies in one of `folders`, so that a run over them covers its project.
    pub fn is_within(&self, folders: &[PathBuf]) -> bool {
        folders.iter().any(|folder| self.names.base.starts_with(real(folder)))
    }

    /// Replaces one file's entries, apart from those of rules that did not run on it.
    pub fn record(&mut self, key: String, found: &[Entry], has_run: impl Fn(&str) -> bool) {
        let entries = self.by_file.entry(key).or_default();
        entries.retain(|entry| !has_run(&entry.rule));
        entries.extend_from_slice(found);
    }

    /// Sorted, and without those for files that no longer exist.
    pub fn entries(&self) -> Vec<&Entry> {
        let present = self.by_file.iter().filter(|(key, _)| !self.is_gone(key));
        let mut entries: Vec<_> = present.flat_map(|(_, entries)| entries).collect();
        entries.sort();
        entries
    }

    /// The file that holds `entries`. Each has a line of its own, so that changes merge.
    pub fn text_of(entries: &[&Entry]) -> serde_json::Result<String> {
        let mut text = format!("{{\n  \"version\": {FORMAT_VERSION},\n  \"findings\": [\n");
        for entry in entries {
            text += &format!("    {},\n", serde_json::to_string(entry)?);
        }
        Ok(text + "    null\n  ]\n}\n")
    }
}

/// Entries that hide nothing yet, by rule and fingerprint, and then by scope.
type Unused<'a> = BTreeMap<(&'a str, &'a str), BTreeMap<&'a str, Vec<&'a Entry>>>;

/// Takes out an entry for `finding`, from `scope` or else from any. Returns whether there was one.
fn use_up<'a>(unused: &mut Unused<'a>, finding: &'a Entry, scope: Option<&'a str>) -> bool {
    let Some(by_scope) = unused.get_mut(&(finding.rule.as_str(), finding.fingerprint.as_str()))
    else {
        return false;
    };
    let Some(scope) = scope.or(by_scope.keys().next().copied()) else {
        return false;
    };
    let Some(entries) = by_scope.get_mut(scope) else {
        return false;
    };
    entries.pop();
    if entries.is_empty() {
        by_scope.remove(scope);
    }
    true
}
