//! Turns the paths on the command line into the list of files to process.

use std::fs::Metadata;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::FxHashSet;

use super::{absolute, describe, has_python_extension};
use crate::config::{self, Resolver, Settings};

/// Folders that hold other people's code, or none.
#[rustfmt::skip]
const FOREIGN_FOLDERS: [&str; 18] = [
    ".git", ".hg", ".svn", ".jj", ".venv", ".tox", ".nox", ".eggs", ".direnv", ".ipynb_checkpoints",
    "node_modules", "site-packages", "__pycache__", "__pypackages__", ".mypy_cache", ".pytype",
    ".pyenv", "buck-out",
];

pub struct Target {
    /// Absolute.
    pub path: PathBuf,
    pub settings: Arc<Settings>,
    pub size: u64,
    /// The device and the inode, where there are such things.
    identity: Option<(u64, u64)>,
}

impl Target {
    /// A text that is not read from `path`.
    pub fn virtual_file(path: PathBuf, settings: Arc<Settings>) -> Self {
        Self { path, settings, size: 0, identity: None }
    }

    fn new(path: PathBuf, metadata: &Metadata, settings: Arc<Settings>) -> Self {
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            Some((metadata.dev(), metadata.ino()))
        };
        #[cfg(not(unix))]
        let identity = None;
        Self { path, settings, size: metadata.len(), identity }
    }
}

#[derive(Default)]
pub struct Discovery {
    /// Sorted by path, each file once.
    pub targets: Vec<Target>,
    pub folders: Vec<PathBuf>,
    /// Paths that could not be used, with the cause.
    pub problems: Vec<(PathBuf, String)>,
    /// Named files that are plainly not Python.
    pub passed_over: Vec<PathBuf>,
}

enum Found {
    File(Target),
    Problem(PathBuf, String),
    BadSettings(config::Error),
}

pub fn discover(
    cwd: &Path,
    named: &[PathBuf],
    resolver: &Resolver,
    threads: usize,
) -> Result<Discovery, config::Error> {
    let mut discovery = Discovery::default();
    for path in named.iter().map(|path| absolute(cwd, path)) {
        let metadata = match path.metadata() {
            Ok(metadata) => metadata,
            Err(error) => {
                let hint = if path == cwd.join("check") {
                    " (pathfix has no subcommands; did you mean --check?)"
                } else {
                    ""
                };
                discovery.problems.push((path, describe(&error) + hint));
                continue;
            }
        };
        let settings = resolver.settings_in(if metadata.is_dir() {
            &path
        } else {
            path.parent().unwrap_or(&path)
        })?;
        if is_force_excluded(&path, cwd, &settings) {
            continue;
        } else if metadata.is_dir() {
            discovery.folders.push(path);
        } else if !metadata.is_file() {
            discovery.problems.push((path, "not a regular file".to_owned()));
        } else if has_python_extension(&path) || is_script(&path) {
            discovery.targets.push(Target::new(path, &metadata, settings));
        } else {
            discovery.passed_over.push(path);
        }
    }
    let mut errors = Vec::new();
    for found in walk(&discovery.folders, threads, |entry| visit(entry, resolver)) {
        match found {
            Found::File(target) => discovery.targets.push(target),
            Found::Problem(path, cause) => discovery.problems.push((path, cause)),
            Found::BadSettings(error) => errors.push(error),
        }
    }
    discovery.problems.sort();
    discovery.problems.dedup();
    discovery.targets.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    discovery.targets.dedup_by(|a, b| a.path == b.path);
    let mut seen = FxHashSet::default();
    discovery.targets.retain(|target| target.identity.is_none_or(|identity| seen.insert(identity)));
    errors.into_iter().min().map_or(Ok(discovery), Err)
}

/// Whether `--force-exclude` leaves out a named path.
pub fn is_force_excluded(path: &Path, cwd: &Path, settings: &Settings) -> bool {
    let in_foreign_folder =
        || path.ancestors().take_while(|folder| !cwd.starts_with(folder)).any(is_foreign);
    settings.is_on(|layer| layer.force_exclude)
        && (settings.excludes_within(path) || in_foreign_folder())
}

/// What to record for an entry, and whether to leave it unentered.
fn visit(entry: Result<DirEntry, ignore::Error>, resolver: &Resolver) -> (Option<Found>, bool) {
    let entry = match entry {
        Ok(entry) => entry,
        Err(error) => return (problem(&error), false),
    };
    let is_file = is_python_file(&entry);
    let Some(folder) =
        entry.path().parent().filter(|_| entry.depth() > 0 && (is_file || is_folder(&entry)))
    else {
        return (None, false);
    };
    match resolver.settings_in(folder) {
        Err(error) => (Some(Found::BadSettings(error)), true),
        Ok(settings) if settings.excludes(entry.path()) => (None, true),
        Ok(settings) if is_file => match entry.metadata() {
            Ok(metadata) => {
                (Some(Found::File(Target::new(entry.into_path(), &metadata, settings))), false)
            }
            Err(error) => (problem(&error), false),
        },
        Ok(_) => (None, false),
    }
}

/// A bad pattern in a .gitignore is git's to complain about; an unreadable folder is ours.
fn problem(error: &ignore::Error) -> Option<Found> {
    match error {
        ignore::Error::WithDepth { err, .. } => problem(err),
        ignore::Error::WithPath { path, err } => {
            Some(Found::Problem(path.clone(), describe(err.io_error()?)))
        }
        _ => None,
    }
}

/// Symlinks are not followed: what they point to is either walked anyway or not ours to edit.
pub(super) fn is_python_file(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file()) && has_python_extension(entry.path())
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_foreign(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    FOREIGN_FOLDERS.iter().any(|foreign| name == *foreign)
        || (["venv", "dist", "_build"].iter().any(|output| name == *output)
            && !folder.join("__init__.py").exists())
        || ["pyvenv.cfg", "conda-meta"].iter().any(|marker| folder.join(marker).exists())
}

/// Walks in parallel, honouring .gitignore. `visit` gives a result, and whether to skip a folder.
pub(super) fn walk<T: Send>(
    folders: &[PathBuf],
    threads: usize,
    visit: impl Fn(Result<DirEntry, ignore::Error>) -> (Option<T>, bool) + Sync,
) -> Vec<T> {
    let (sender, receiver) = mpsc::channel();
    // In a repository, a .gitignore above its root does not count. Outside one, every .gitignore does.
    for in_repository in [true, false] {
        let mut group = folders.iter().filter(|folder| {
            folder.ancestors().any(|outer| outer.join(".git").exists()) == in_repository
        });
        let Some(mut builder) = group.next().map(WalkBuilder::new) else { continue };
        group.for_each(|folder| _ = builder.add(folder));
        builder.hidden(false).require_git(in_repository).threads(threads);
        builder.filter_entry(|entry| !(is_folder(entry) && is_foreign(entry.path())));
        builder.build_parallel().run(|| {
            Box::new(|entry| {
                let (found, is_skipped) = visit(entry);
                _ = found.map(|found| sender.send(found));
                if is_skipped { WalkState::Skip } else { WalkState::Continue }
            })
        });
    }
    drop(sender);
    receiver.into_iter().collect()
}

/// A named file counts as Python if its `#!` line says so, or it has neither that nor an extension.
fn is_script(path: &Path) -> bool {
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(200).read_to_end(&mut start));
    match String::from_utf8_lossy(&start).lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(command) => {
            ["python", "pypy", "uv ", "pipx "].iter().any(|runner| command.contains(runner))
        }
        None => path.extension().is_none(),
    }
}
