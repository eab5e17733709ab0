//! Turns the paths on the command line into the list of files to process.

use std::fs::Metadata;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::forced::ForcedExclusions;
use super::ignore_rules::Purpose;
use super::listing::{Listing, walk};
use super::{describe, has_python_extension};
use crate::config::{self, Resolver, Settings};
use crate::system::{self, Inode, Locator, path_text};

/// Python by other names, which pre-commit passes to a hook. A walk does not look for these.
const RARE_EXTENSIONS: [&str; 5] = ["wsgi", "tac", "pyt", "gyp", "gypi"];

#[derive(Clone)]
pub struct Target {
    /// Absolute.
    pub path: PathBuf,
    pub settings: Arc<Settings>,
    pub size: u64,
    inode: Option<Inode>,
}

impl Target {
    /// For a text that is not read from `path`.
    pub fn of_text(path: PathBuf, settings: Arc<Settings>) -> Self {
        Self { path, settings, size: 0, inode: None }
    }

    fn new(path: PathBuf, metadata: &Metadata, settings: Arc<Settings>) -> Self {
        let inode = system::inode(&path, metadata);
        Self { path, settings, size: metadata.len(), inode }
    }
}

#[derive(Default)]
pub struct Discovery {
    /// Sorted by path, each file once.
    pub targets: Vec<Target>,
    pub folders: Vec<PathBuf>,
    /// The files that named symlinks lead to. They may lie in another project.
    pub link_targets: Vec<PathBuf>,
    /// The files of the project that have a text, and are not on disk.
    pub unsaved: Vec<PathBuf>,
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
    let mut forced = ForcedExclusions::new(cwd, resolver);
    let locator = Locator::default();
    for path in named.iter().map(|path| locator.absolute(cwd, path)) {
        match path.metadata() {
            Ok(metadata) if forced.excludes(&path, metadata.is_dir()) => {}
            Ok(metadata) => discovery.add_named(path, &metadata, resolver)?,
            Err(error) => {
                let mut cause = describe(&error);
                if path == cwd.join("check") {
                    cause += " (pathfix has no subcommands; did you mean --check?)";
                } else if path_text(&path).contains(['*', '?']) {
                    cause = "no file matches".to_owned();
                }
                discovery.problems.push((path, cause));
            }
        }
    }
    let all_found = walk(
        &discovery.folders,
        Purpose::Check,
        threads,
        has_python_extension,
        |folder, listing| visit(folder, listing, resolver),
    );
    let mut errors = Vec::new();
    for found in all_found {
        match found {
            Found::File(target) => discovery.targets.push(target),
            Found::Problem(path, cause) => discovery.problems.push((path, cause)),
            Found::BadSettings(error) => errors.push(error),
        }
    }
    if let Some(error) = errors.into_iter().min() {
        return Err(error);
    }
    discovery.sort_and_deduplicate();
    Ok(discovery)
}

impl Discovery {
    /// For texts that stand in for the files at these paths, as standard input or a buffer does.
    pub fn of_texts(targets: Vec<Target>) -> Self {
        let paths = || targets.iter().map(|target| &target.path);
        let unsaved = paths().filter(|path| !path.is_file()).cloned().collect();
        let links = paths().filter(|path| path.is_file() && path.is_symlink());
        let link_targets = links.map(|path| system::real(path)).collect();
        Self { targets, link_targets, unsaved, ..Self::default() }
    }

    fn add_named(
        &mut self,
        path: PathBuf,
        metadata: &Metadata,
        resolver: &Resolver,
    ) -> Result<(), config::Error> {
        let folder = if metadata.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        let settings = resolver.settings_in(folder)?;
        if metadata.is_dir() {
            self.folders.push(path);
        } else if !metadata.is_file() {
            self.problems.push((path, "not a regular file".to_owned()));
        } else if is_python_if_named(&path) {
            self.link_targets.extend(path.is_symlink().then(|| system::real(&path)));
            self.targets.push(Target::new(path, metadata, settings));
        } else {
            self.passed_over.push(path);
        }
        Ok(())
    }

    fn sort_and_deduplicate(&mut self) {
        self.problems.sort();
        self.problems.dedup();
        self.targets.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        self.targets.dedup_by(|a, b| a.path == b.path);
        let mut seen = FxHashSet::default();
        self.targets.retain(|target| target.inode.is_none_or(|inode| seen.insert(inode)));
    }
}

/// Whether `--force-exclude` leaves out a path, which need not exist.
pub fn is_force_excluded(path: &Path, cwd: &Path, resolver: &Resolver) -> bool {
    ForcedExclusions::new(cwd, resolver).excludes(path, path.is_dir())
}

/// Takes the files of one folder, and drops the excluded folders from its listing.
fn visit(folder: &Path, listing: io::Result<&mut Listing>, resolver: &Resolver) -> Vec<Found> {
    let listing = match listing {
        Ok(listing) => listing,
        Err(error) => return vec![Found::Problem(folder.to_owned(), describe(&error))],
    };
    if listing.files.is_empty() && listing.folders.is_empty() {
        return Vec::new();
    }
    let settings = match resolver.settings_in_listed(folder, listing.settings_files) {
        Ok(settings) => settings,
        Err(error) => {
            listing.folders.clear();
            return vec![Found::BadSettings(error)];
        }
    };
    listing.folders.retain(|inner| !settings.excludes(&inner.path));
    let files = listing.files.drain(..).filter(|(path, _)| !settings.excludes(path));
    let found = files.map(|(path, entry)| match entry.metadata() {
        Ok(metadata) => Found::File(Target::new(path, &metadata, settings.clone())),
        Err(error) => Found::Problem(path, describe(&error)),
    });
    found.collect()
}

/// Whether a file that the user has named counts as Python.
pub fn is_python_if_named(path: &Path) -> bool {
    has_python_extension(path) || has_rare_extension(path) || is_script(path)
}

fn has_rare_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| RARE_EXTENSIONS.iter().any(|rare| extension == *rare))
}

/// A named file counts as Python if its `#!` line says so, or it has neither that nor an extension.
fn is_script(path: &Path) -> bool {
    runs_python(path).unwrap_or(path.extension().is_none())
}

/// Whether a file's `#!` line runs Python, or `None` if it has no such line.
pub(super) fn runs_python(path: &Path) -> Option<bool> {
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(200).read_to_end(&mut start));
    let text = String::from_utf8_lossy(&start);
    let command = text.lines().next()?.strip_prefix("#!")?;
    Some(["python", "pypy", "uv ", "pipx "].iter().any(|runner| command.contains(runner)))
}
