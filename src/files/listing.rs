//! Lists a tree of folders in parallel. Ignored files, symlinks and foreign folders are left out.

use std::ffi::OsStr;
use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::has_python_extension;
use super::ignore_rules::{IgnoreRules, MARKERS, Purpose};
use crate::config::Presence;

/// Folders that hold other people's code, or none.
#[rustfmt::skip]
const FOREIGN_NAMES: [&str; 18] = [
    ".git", ".hg", ".svn", ".jj", ".venv", ".tox", ".nox", ".eggs", ".direnv", ".ipynb_checkpoints",
    "node_modules", "site-packages", "__pycache__", "__pypackages__", ".mypy_cache", ".pytype",
    ".pyenv", "buck-out",
];
/// These are foreign too, unless they are packages. A search still reads what git tracks there.
const OUTPUT_NAMES: [&str; 3] = ["venv", "dist", "_build"];
/// A folder that holds one of these is a virtual environment, whatever its name.
const ENVIRONMENT_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// More threads than this only wait for the file system.
const MOST_THREADS: usize = 12;

/// What one folder holds.
#[derive(Default)]
pub struct Listing {
    pub settings_files: Presence,
    pub files: Vec<(PathBuf, DirEntry)>,
    /// Those that an import could name.
    pub symlinks: Vec<PathBuf>,
    /// Those that the visitor leaves here are entered next.
    pub folders: Vec<Pending>,
}

/// A folder that is yet to be listed.
pub struct Pending {
    pub path: PathBuf,
    rules: IgnoreRules,
    is_root: bool,
}

/// Calls `visit` for each folder, and gathers what it returns, in no particular order.
pub fn walk<T: Send>(
    roots: &[PathBuf],
    purpose: Purpose,
    threads: usize,
    is_wanted: impl Fn(&Path) -> bool + Sync,
    visit: impl Fn(&Path, io::Result<&mut Listing>) -> Vec<T> + Sync,
) -> Vec<T> {
    let results = Mutex::new(Vec::new());
    let keep = |found| results.lock().unwrap_or_else(PoisonError::into_inner).extend(found);
    let step = |folder: Pending| {
        let mut listing = match list(&folder, purpose, &is_wanted) {
            Ok(Some(listing)) => listing,
            Ok(None) => return Vec::new(),
            Err(error) => {
                keep(visit(&folder.path, Err(error)));
                return Vec::new();
            }
        };
        keep(visit(&folder.path, Ok(&mut listing)));
        listing.folders
    };
    let start = |root: &PathBuf| Pending {
        path: root.clone(),
        rules: IgnoreRules::above(root, purpose),
        is_root: true,
    };
    run_all(roots.iter().map(start).collect(), threads.min(MOST_THREADS), &step);
    results.into_inner().unwrap_or_else(PoisonError::into_inner)
}

type Step<'a> = dyn Fn(Pending) -> Vec<Pending> + Sync + 'a;

/// Runs `step` on each folder, and on each that it returns.
fn run_all(mut pending: Vec<Pending>, threads: usize, step: &Step) {
    fn spawn_all<'a>(scope: &rayon::Scope<'a>, pending: Vec<Pending>, step: &'a Step) {
        for folder in pending {
            scope.spawn(move |scope| spawn_all(scope, step(folder), step));
        }
    }
    // Start no thread until there is work to share, and do without if none can be started.
    let mut may_share = threads > 1;
    loop {
        if may_share && pending.len() > 1 {
            match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
                Ok(pool) => return pool.scope(|scope| spawn_all(scope, pending, step)),
                Err(_) => may_share = false,
            }
        }
        let Some(folder) = pending.pop() else { return };
        pending.extend(step(folder));
    }
}

/// `None` for a virtual environment.
fn list(
    folder: &Pending,
    purpose: Purpose,
    is_wanted: impl Fn(&Path) -> bool,
) -> io::Result<Option<Listing>> {
    let (mut listing, mut markers, mut subfolders) = (Listing::default(), Vec::new(), Vec::new());
    for entry in folder.path.read_dir()? {
        let entry = entry?;
        let path = entry.path();
        let name = path.file_name().unwrap_or_default();
        if !folder.is_root && is_among(name, &ENVIRONMENT_MARKERS) {
            return Ok(None);
        }
        markers.extend(MARKERS.into_iter().find(|marker| name == *marker));
        listing.settings_files.note(name);
        // What a symlink points to is either walked anyway, or not ours to edit.
        match entry.file_type() {
            Ok(kind) if kind.is_dir() && !is_among(name, &FOREIGN_NAMES) => subfolders.push(path),
            Ok(kind) if kind.is_file() && is_wanted(&path) => listing.files.push((path, entry)),
            Ok(kind) if kind.is_symlink() && may_be_module(&path) => listing.symlinks.push(path),
            _ => {}
        }
    }
    let rules = folder.rules.clone().enter(&folder.path, |name| markers.contains(&name));
    listing.files.retain(|(path, _)| rules.admits_file(path));
    for path in subfolders {
        let rules = match purpose {
            _ if !is_output(&path) => rules.for_subfolder(&path),
            Purpose::Search => rules.for_tracked_files_in(&path),
            Purpose::Check => None,
        };
        listing.folders.extend(rules.map(|rules| Pending { path, rules, is_root: false }));
    }
    Ok(Some(listing))
}

/// Whether a check would refuse to enter a folder that has not been listed.
pub fn is_foreign(folder: &Path) -> bool {
    is_among(folder.file_name().unwrap_or_default(), &FOREIGN_NAMES)
        || is_output(folder)
        || ENVIRONMENT_MARKERS.iter().any(|name| folder.join(name).exists())
}

fn may_be_module(path: &Path) -> bool {
    path.extension().is_none() || has_python_extension(path)
}

fn is_output(folder: &Path) -> bool {
    is_among(folder.file_name().unwrap_or_default(), &OUTPUT_NAMES)
        && !folder.join("__init__.py").exists()
}

fn is_among(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|other| name == *other)
}
