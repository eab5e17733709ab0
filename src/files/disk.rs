//! The files of one project, as the analysis reads them.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::listing::walk;
use super::project::is_too_wide;
use super::walk::runs_python;
use super::{Contents, has_python_extension, is_notebook};
use crate::engine::Document;
use crate::semantic::{Entry, Files, Reading, Unreadable, Visit};

/// Past this much text, a search lets go of the files that it reads, and they are read again.
const MOST_BYTES_KEPT: usize = 512 << 20;

/// How many bytes the searches of one run have asked to keep.
#[derive(Default)]
pub(super) struct Allowance(AtomicUsize);

impl Allowance {
    fn take(&self, bytes: usize) -> bool {
        self.0.fetch_add(bytes, Ordering::Relaxed) < MOST_BYTES_KEPT
    }
}

pub(super) struct Disk {
    threads: usize,
    /// The run examines the files in these.
    named_folders: Vec<PathBuf>,
    allowance: Arc<Allowance>,
}

impl Disk {
    pub fn new(threads: usize, named_folders: &[PathBuf], allowance: Arc<Allowance>) -> Self {
        Self { threads, named_folders: named_folders.to_vec(), allowance }
    }

    fn scan_folder<'p>(&self, folder: &Path, files: impl Iterator<Item = &'p Path>, visit: &Visit) {
        let is_named = self.named_folders.iter().any(|named| folder.starts_with(named));
        for path in files {
            match Contents::of(path) {
                Ok(bytes) => {
                    let reading = reading_of(path, &bytes);
                    let is_worth_keeping = is_named && self.allowance.take(reading.code.len());
                    visit(path, Ok(Reading { is_worth_keeping, ..reading }));
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(_) => visit(path, Err(Unreadable)),
            }
        }
    }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> Result<Reading<'_>, Unreadable> {
        let bytes = Contents::of(path).map_err(|_| Unreadable)?;
        let reading = reading_of(path, &bytes);
        Ok(Reading { code: reading.code.into_owned().into(), ..reading })
    }

    fn list(&self, folder: &Path) -> Vec<(OsString, Entry)> {
        let describe = |entry: std::fs::DirEntry| {
            let kind = entry.file_type().ok()?;
            let is_folder = kind.is_dir() || (kind.is_symlink() && entry.path().is_dir());
            Some((entry.file_name(), if is_folder { Entry::Folder } else { Entry::File }))
        };
        folder.read_dir().into_iter().flatten().flatten().filter_map(describe).collect()
    }

    /// Excluded files can call and patch too, so the settings play no part here.
    fn scan(&self, root: &Path, visit: &Visit) {
        // A lone script in the home folder does not make all that is below it a project.
        if is_too_wide(root) && !root.join(".git").exists() {
            let files = self.list(root).into_iter().filter(|(_, entry)| *entry == Entry::File);
            let mut paths: Vec<_> = files.map(|(name, _)| root.join(name)).collect();
            paths.retain(|path| path.is_file() && is_python(path));
            return self.scan_folder(root, paths.iter().map(PathBuf::as_path), visit);
        }
        let search = || {
            walk(&[root.to_owned()], self.threads, is_python, |folder, listing| {
                match listing {
                    Ok(listing) => {
                        let files = listing.files.iter().map(|(path, _)| path.as_path());
                        self.scan_folder(folder, files, visit);
                    }
                    Err(_) => visit(folder, Err(Unreadable)),
                }
                Vec::<()>::new()
            });
        };
        // A worker that waits for another pool takes on more files meanwhile, and they would wait
        // for this very search. A plain thread just waits.
        std::thread::scope(|scope| {
            if std::thread::Builder::new().spawn_scoped(scope, search).is_err() {
                visit(root, Err(Unreadable));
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
