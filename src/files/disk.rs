//! The files of the project, as the analysis reads them.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::git::Repository;
use super::ignore_rules::Purpose;
use super::links::Links;
use super::listing::{Listing, walk};
use super::project::{Extent, is_too_wide};
use super::walk::runs_python;
use super::{describe, has_python_extension, is_notebook, read_opened, require_regular_file};
use crate::engine::Document;
use crate::semantic::{Entry, Files, Reading, Unreadable, Visit};
use crate::system::shared_inode;

/// Past this much text, a search lets go of the files that it reads, and they are read again.
const MOST_BYTES_KEPT: usize = 512 << 20;

pub(super) struct Disk {
    extent: Arc<Extent>,
    threads: usize,
    /// How many bytes the search has asked to keep.
    bytes_kept: AtomicUsize,
    /// Those that the search has come upon.
    links: Mutex<Links>,
    folders_read: Arc<FoldersRead>,
}

/// The folders that were listed or had a file read, for a caller that watches them.
#[derive(Default)]
pub(super) struct FoldersRead(Mutex<Vec<PathBuf>>);

impl FoldersRead {
    fn note(&self, folder: &Path) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(folder.to_owned());
    }

    pub fn take(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The files that a search has shown to its visitor.
type Scanned = FxHashSet<OsString>;

impl Disk {
    pub fn new(extent: Arc<Extent>, threads: usize, folders_read: Arc<FoldersRead>) -> Self {
        let (bytes_kept, links) = Default::default();
        Self { extent, threads, bytes_kept, links, folders_read }
    }

    fn links(&self) -> MutexGuard<'_, Links> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Walks the root of each checked file. That misses those that the command line names in an
    /// ignored folder, so such a folder is walked as well, and such a file is read by itself.
    fn scan_everything(&self, visit: &Visit) {
        let mut unseen = self.extent.checked_files();
        let mut seen = Scanned::default();
        let roots = self.extent.roots_of(&unseen);
        let named = self.extent.named_folders.iter().map(|folder| (folder, true));
        for (folder, is_named) in roots.iter().map(|root| (root, false)).chain(named) {
            if !is_named || unseen.iter().any(|file| file.starts_with(folder)) {
                let found = self.scan_tree(folder, is_named, &seen, visit);
                seen.extend(found.into_iter().map(PathBuf::into_os_string));
                unseen.retain(|file| !seen.contains(file.as_os_str()));
            }
        }
        for file in &self.extent.unsaved {
            // Its text is the store's to replace.
            visit(file, Ok(reading_of(file, b"")));
        }
        for file in unseen.into_iter().filter(|file| !self.extent.unsaved.contains(file)) {
            self.scan_file(&file, false, visit);
            if file.is_symlink() {
                self.links().add_symlink(file);
            }
        }
    }

    /// Returns the files that it has read or failed to read.
    fn scan_tree(
        &self,
        root: &Path,
        is_named: bool,
        seen: &Scanned,
        visit: &Visit,
    ) -> Vec<PathBuf> {
        // A script in the home folder does not make all that is below it a project.
        let dotfiles = (is_too_wide(root) && !is_named).then(|| Repository::at(root));
        let scan_folder = |folder: &Path, listing: io::Result<&mut Listing>| {
            let listing = match listing {
                Ok(listing) => listing,
                Err(_) if seen.contains(folder.as_os_str()) => return Vec::new(),
                Err(error) => {
                    visit(folder, Err(unreadable(&error)));
                    return vec![folder.to_owned()];
                }
            };
            self.folders_read.note(folder);
            if let Some(repository) = &dotfiles {
                listing.folders.retain(|inner| repository.tracks(&inner.path) != Some(false));
            }
            listing.symlinks.drain(..).for_each(|link| self.links().add_symlink(link));
            let is_checked =
                self.extent.named_folders.iter().any(|named| folder.starts_with(named));
            let mut files: Vec<_> = listing.files.drain(..).map(|(path, _)| path).collect();
            files.retain(|path| !seen.contains(path.as_os_str()));
            files.iter().for_each(|path| self.scan_file(path, is_checked, visit));
            files
        };
        walk(&[root.to_owned()], Purpose::Search, self.threads, is_python, scan_folder)
    }

    fn read_noting_links(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if let Some(inode) = shared_inode(&file, &metadata) {
            self.links().add_hard_link(path, inode);
        }
        read_opened(&file, &metadata)
    }

    fn scan_file(&self, path: &Path, is_checked: bool, visit: &Visit) {
        match self.read_noting_links(path) {
            Ok(bytes) => {
                let reading = reading_of(path, &bytes);
                let has_room = || {
                    self.bytes_kept.fetch_add(reading.code.len(), Ordering::Relaxed)
                        < MOST_BYTES_KEPT
                };
                let is_worth_keeping = is_checked && has_room();
                visit(path, Ok(Reading { is_worth_keeping, ..reading }));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => visit(path, Err(unreadable(&error))),
        }
    }
}

fn unreadable(error: &io::Error) -> Unreadable {
    Unreadable { cause: (error.kind() != ErrorKind::NotFound).then(|| describe(error)) }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> Result<Reading<'_>, Unreadable> {
        self.folders_read.note(path.parent().unwrap_or(path));
        let contents = require_regular_file(path).and_then(|()| super::read(path));
        let bytes = contents.map_err(|error| unreadable(&error))?;
        let reading = reading_of(path, &bytes);
        Ok(Reading { code: reading.code.into_owned().into(), ..reading })
    }

    fn identity(&self, file: &Path) -> PathBuf {
        self.extent.identity(file)
    }

    fn other_names(&self, file: &Path) -> Vec<PathBuf> {
        self.links().other_names(file)
    }

    fn root_of(&self, file: &Path) -> &Path {
        self.extent.root_of(file)
    }

    fn list(&self, folder: &Path) -> Vec<(OsString, Entry)> {
        self.folders_read.note(folder);
        let describe = |entry: std::fs::DirEntry| {
            let kind = entry.file_type().ok()?;
            let is_folder = kind.is_dir() || (kind.is_symlink() && entry.path().is_dir());
            Some((entry.file_name(), if is_folder { Entry::Folder } else { Entry::File }))
        };
        let on_disk = folder.read_dir().into_iter().flatten().flatten().filter_map(describe);
        let unsaved = self.extent.unsaved.iter().filter_map(|file| Entry::towards(file, folder));
        on_disk.chain(unsaved).collect()
    }

    /// Excluded files can call and patch too, so the settings play no part here.
    fn scan(&self, visit: &Visit) {
        // A worker that waits for another pool takes on more files meanwhile, and they would wait
        // for this very search. A plain thread just waits.
        std::thread::scope(|scope| {
            let search = || self.scan_everything(visit);
            if let Err(error) = std::thread::Builder::new().spawn_scoped(scope, search) {
                visit(Path::new("."), Err(unreadable(&error)));
            }
        });
    }
}

fn is_python(path: &Path) -> bool {
    has_python_extension(path) || (path.extension().is_none() && runs_python(path) == Some(true))
}

fn reading_of<'b>(path: &Path, bytes: &'b [u8]) -> Reading<'b> {
    // A file that cannot be decoded still shows which words it holds.
    let code = Document::code_in(bytes, is_notebook(path))
        .unwrap_or_else(|_| String::from_utf8_lossy(bytes));
    let is_verbatim = matches!(code, Cow::Borrowed(text) if text.len() == bytes.len());
    Reading { code, is_verbatim, is_worth_keeping: false }
}
