//! Finding, reading and writing files.

mod baseline;
mod contents;
mod disk;
mod forced;
mod ignore_rules;
mod interrupt;
mod listing;
mod project;
mod salvage;
mod snapshot;
mod walk;
mod write;

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

pub use baseline::{Baseline, Entry};
pub use contents::Contents;
pub use interrupt::{exit_on_interrupt, on_interrupt, was_interrupted};
pub use project::project_root;
pub use snapshot::DiskSnapshot;
pub use walk::{Discovery, Target, discover, is_force_excluded};
pub use write::{replace, update};

use crate::syntax::limits::FILE_BYTES;

/// Reads all of a stream, up to the size limit. On a failure `bytes` keeps what was read.
pub fn read_into(reader: impl Read, bytes: &mut Vec<u8>) -> io::Result<()> {
    reader.take(FILE_BYTES as u64 + 1).read_to_end(bytes)?;
    check_size(bytes.len())
}

fn check_size(size: usize) -> io::Result<()> {
    if size > FILE_BYTES {
        let limit = FILE_BYTES >> 20;
        return Err(io::Error::other(format!("the file is larger than the limit of {limit} MB")));
    }
    Ok(())
}

/// An absolute path with no `.` or `..` parts. Symlinks are resolved only where a `..` depends on it.
pub fn absolute(cwd: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in cwd.join(path).components() {
        if part == Component::ParentDir {
            result = result.canonicalize().ok().filter(|_| result.is_symlink()).unwrap_or(result);
            result.pop();
        } else {
            result.push(part);
        }
    }
    result
}

/// An I/O error in plain words, without its number.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    let words = text.split(" (os error").next().unwrap_or(&text);
    words.chars().take(1).flat_map(char::to_lowercase).chain(words.chars().skip(1)).collect()
}

pub fn is_notebook(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
}

fn has_python_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["py", "pyi", "pyw", "ipynb"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// A path as text with forward slashes, and `\xNN` for bytes that are not UTF-8.
pub fn path_text(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    let text: String = chunks
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect();
    if cfg!(windows) { text.replace('\\', "/") } else { text }
}
