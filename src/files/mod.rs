//! Finding, reading and writing files.

mod baseline;
mod disk;
mod forced;
mod git;
mod ignore_rules;
mod links;
mod listing;
mod project;
mod salvage;
mod snapshot;
mod stored_names;
mod walk;
mod write;

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

pub use baseline::{Baseline, Entry};
pub use git::forget_repositories;
pub use project::{project_root, search_root};
pub use snapshot::DiskSnapshot;
pub use stored_names::StoredNames;
pub use walk::{Discovery, Target, discover, is_force_excluded, is_python_if_named};
pub use write::{check_can_update, replace, update};

use crate::syntax::limits::FILE_BYTES;

/// Reads all of a stream, up to the size limit. On a failure `bytes` keeps what was read.
pub fn read_into(reader: impl Read, bytes: &mut Vec<u8>) -> io::Result<()> {
    reader.take(FILE_BYTES as u64 + 1).read_to_end(bytes)?;
    check_size(bytes.len())
}

/// Reads a source file, up to the size limit.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_opened(&file, &file.metadata()?)
}

fn read_opened(file: &File, metadata: &Metadata) -> io::Result<Vec<u8>> {
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    check_size(size)?;
    let mut bytes = Vec::with_capacity(size);
    read_into(file, &mut bytes)?;
    Ok(bytes)
}

/// Reads a file that a flag names. It may be a pipe, as the shell's `<(...)` is.
pub fn read_named(path: &Path) -> io::Result<Vec<u8>> {
    const WAIT_FOR_WRITER: Duration = Duration::from_secs(2);
    if path.metadata()?.is_file() {
        return std::fs::read(path);
    }
    // Opening a FIFO waits until something opens its other end, which may be never.
    let (sender, opened) = mpsc::channel();
    let path = path.to_owned();
    std::thread::Builder::new().spawn(move || sender.send(File::open(path)))?;
    let file = opened.recv_timeout(WAIT_FOR_WRITER);
    let file = file.map_err(|_| io::Error::other("it is a FIFO, and nothing writes to it"))??;
    let mut bytes = Vec::new();
    read_into(file, &mut bytes)?;
    Ok(bytes)
}

/// For a path that no listing has vouched for. Opening a FIFO would wait for ever.
fn require_regular_file(path: &Path) -> io::Result<()> {
    if path.metadata()?.is_file() {
        Ok(())
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

fn check_size(size: usize) -> io::Result<()> {
    if size > FILE_BYTES {
        let limit = FILE_BYTES >> 20;
        return Err(io::Error::other(format!("the file is larger than the limit of {limit} MB")));
    }
    Ok(())
}

/// An I/O error in plain words, without its number.
pub fn describe(error: &io::Error) -> String {
    if error.raw_os_error().is_some() && error.kind() == io::ErrorKind::NotFound {
        // Windows has one sentence for a file and another for its folder.
        return "no such file or directory".to_owned();
    }
    let text = error.to_string();
    let words = text.split(" (os error").next().unwrap_or(&text).trim_end_matches('.');
    words.chars().take(1).flat_map(char::to_lowercase).chain(words.chars().skip(1)).collect()
}

pub fn is_notebook(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
}

pub fn has_python_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["py", "pyi", "pyw", "ipynb"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    })
}
