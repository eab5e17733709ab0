//! The names of files on Linux and macOS.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

pub fn os_string(bytes: &[u8]) -> OsString {
    OsString::from_vec(bytes.to_vec())
}

/// An absolute path without its `.` and `..` parts. A `..` climbs from where a symlink leads.
#[expect(clippy::disallowed_methods, reason = "this is a step of `Locator::absolute`")]
pub fn full_path(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            if result.is_symlink() {
                result = result.canonicalize().unwrap_or(result);
            }
            result.pop();
        } else {
            result.push(part);
        }
    }
    result
}

/// The path of a `file:` URI, from its parts. `None` if it is on another machine.
pub fn path_of_uri(host: &str, path: &[u8]) -> Option<PathBuf> {
    matches!(host, "" | "localhost").then(|| os_string(path).into())
}

/// The shell has done that.
pub fn expand_wildcards(argument: PathBuf) -> Vec<PathBuf> {
    vec![argument]
}
