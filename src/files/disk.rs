//! The files of one project, as the analysis reads them.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::listing::walk;
use super::project::is_too_wide;
use super::walk::runs_python;
use super::{check_size, has_python_extension, is_notebook};
use crate::engine::Document;
use crate::semantic::{Entry, Files, Reading, Unreadable, Visit};

/// Past this much text, a search lets go of the files that it reads, and they are read again.
const MOST_BYTES_KEPT: usize = 512 << 20;
/// What a buffer holds beyond the size that its file reports.
const SPARE_BYTES: usize = 32 << 10;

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
            let outcome = scan_file(path, |reading| {
                let is_worth_keeping = is_named && self.allowance.take(reading.code.len());
                visit(path, Ok(Reading { is_worth_keeping, ..reading }));
            });
            if outcome.is_err_and(|error| error.kind() != ErrorKind::NotFound) {
                visit(path, Err(Unreadable));
            }
        }
    }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> Result<Reading<'_>, Unreadable> {
        let size = path.metadata().map_err(|_| Unreadable)?.len();
        let bytes = super::read(path, size).map_err(|_| Unreadable)?;
        let reading = reading_of(path, &bytes);
        if !reading.is_verbatim {
            return Ok(Reading { code: reading.code.into_owned().into(), ..reading });
        }
        let code = String::from_utf8(bytes).map_err(|_| Unreadable)?.into();
        Ok(Reading { code, is_verbatim: true, is_worth_keeping: false })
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

/// Fresh memory costs more than reading into it does, so each thread has one buffer for all files.
fn scan_file(path: &Path, visit: impl FnOnce(Reading)) -> io::Result<()> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    BUFFER.with_borrow_mut(|buffer| {
        visit(reading_of(path, fill(buffer, File::open(path)?)?));
        Ok(())
    })
}

fn reading_of<'b>(path: &Path, bytes: &'b [u8]) -> Reading<'b> {
    // A file that cannot be decoded still shows which words it holds.
    let code = Document::code_in(bytes, is_notebook(path))
        .unwrap_or_else(|_| String::from_utf8_lossy(bytes));
    let is_verbatim = matches!(code, Cow::Borrowed(text) if text.len() == bytes.len());
    Reading { code, is_verbatim, is_worth_keeping: false }
}

/// Reads all of `file` into the start of `buffer`, which only ever grows.
fn fill(buffer: &mut Vec<u8>, mut file: File) -> io::Result<&[u8]> {
    let mut length = 0;
    loop {
        if length == buffer.len() {
            let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX).max(length);
            check_size(size)?;
            buffer.reserve_exact(size + SPARE_BYTES - length);
            buffer.resize(size + SPARE_BYTES, 0);
        }
        match file.read(&mut buffer[length..]) {
            Ok(0) => return check_size(length).map(|()| &buffer[..length]),
            Ok(count) => length += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
