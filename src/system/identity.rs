//! One identity for each file, however its path is spelt.
//!
//! On a disk that ignores case, `Own.py` opens `own.py`. Patterns, baselines and imports all compare
//! names exactly, so each path that comes from outside is first spelt as a listing would give it.
#![expect(clippy::disallowed_methods, reason = "other code asks this module in their place")]

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use elsa::sync::FrozenMap;
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

use super::os;

/// A real path on every system.
pub fn working_directory() -> io::Result<PathBuf> {
    let locator = Locator::default();
    Ok(locator.real(&locator.as_listed(&std::env::current_dir()?)))
}

/// [`Locator::absolute`], for one path.
pub fn absolute(cwd: &Path, path: &Path) -> PathBuf {
    Locator::default().absolute(cwd, path)
}

/// [`Locator::real`], for one path.
pub fn real(path: &Path) -> PathBuf {
    Locator::default().real(path)
}

/// Remembers what it has seen, since the files of a run have most of their folders in common.
#[derive(Default)]
pub struct Locator {
    listed_folders: FrozenMap<OsString, Box<PathBuf>>,
    real_folders: FrozenMap<OsString, Box<PathBuf>>,
    listings: FrozenMap<OsString, Box<FxHashSet<OsString>>>,
}

impl Locator {
    /// The path with no `.` or `..` parts, and with each name as the disk has it. It need not exist.
    /// Its symlinks stay, unless they lead to `cwd`, as `/tmp/work` does to `/private/tmp/work`.
    pub fn absolute(&self, cwd: &Path, path: &Path) -> PathBuf {
        let path = self.as_listed(&os::full_path(&cwd.join(path)));
        if path.starts_with(cwd) {
            return path;
        }
        let link = path.ancestors().find(|folder| self.real_folder(folder) == cwd);
        match link.and_then(|link| path.strip_prefix(link).ok()) {
            Some(inside) => cwd.iter().chain(inside).collect(),
            None => path,
        }
    }

    /// An absolute path with all its symlinks resolved, or the same path if it leads nowhere.
    pub fn real(&self, path: &Path) -> PathBuf {
        match path.canonicalize() {
            // Linux leaves the case of a symlink's target as it was written.
            Ok(real) if real != path => self.as_listed(&os::full_path(&real)),
            _ => path.to_owned(),
        }
    }

    /// The path by which the analysis, baselines and evidence know a file. Only its folder is
    /// resolved, since a symlink to a module is a module with a name of its own.
    pub fn identity(&self, file: &Path) -> PathBuf {
        match (file.parent(), file.file_name()) {
            (Some(folder), Some(name)) => self.real_folder(folder).join(name),
            _ => file.to_owned(),
        }
    }

    fn real_folder(&self, folder: &Path) -> &Path {
        let add = || self.real_folders.insert(folder.into(), Box::new(self.real(folder)));
        self.real_folders.get(folder.as_os_str()).unwrap_or_else(add)
    }

    fn as_listed(&self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.to_owned();
        };
        let add = || self.listed_folders.insert(folder.into(), Box::new(self.as_listed(folder)));
        let folder = self.listed_folders.get(folder.as_os_str()).unwrap_or_else(add);
        match self.other_spelling(folder, name) {
            Some(listed) => folder.join(listed),
            None => folder.join(name),
        }
    }

    /// The name that `folder` has for what `name` opens there, if that is another.
    fn other_spelling(&self, folder: &Path, name: &OsStr) -> Option<OsString> {
        if name.is_ascii() && !ignores_case(folder, name) {
            return None;
        }
        let (listing, path) = (self.listing(folder), folder.join(name));
        if listing.contains(name) || path.symlink_metadata().is_err() {
            return None;
        }
        let wanted = folded(name);
        if let Some(listed) = listing.iter().find(|listed| folded(listed) == wanted) {
            return Some(listed.clone());
        }
        if path.is_symlink() {
            return None;
        }
        // A short name of Windows', such as `PROGRA~1`.
        path.canonicalize().ok()?.file_name().map(OsStr::to_owned)
    }

    fn listing(&self, folder: &Path) -> &FxHashSet<OsString> {
        self.listings.get(folder.as_os_str()).unwrap_or_else(|| {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let names = entries.map(|entry| entry.file_name()).collect();
            self.listings.insert(folder.into(), Box::new(names))
        })
    }
}

/// Whether `name` in another case opens something too. That is a matter of the disk, and not of
/// the system: Linux can mount a disk of Windows', and macOS can format one that minds case.
pub fn ignores_case(folder: &Path, name: &OsStr) -> bool {
    let upper = name.to_ascii_uppercase();
    let other = if upper == name { name.to_ascii_lowercase() } else { upper };
    folder.join(other).symlink_metadata().is_ok()
}

/// macOS also takes an `é` of one character for one of two.
fn folded(name: &OsStr) -> String {
    name.to_string_lossy().nfd().flat_map(char::to_lowercase).collect()
}
