//! One spelling for each path.

use std::path::{Component, Path, PathBuf};

/// An absolute path with no `.` or `..` parts. Symlinks are resolved only where a `..` depends on it.
pub fn absolute(cwd: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in cwd.join(path).components() {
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
