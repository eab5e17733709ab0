//! Paths as we print and store them, alike on all systems.

use std::path::{MAIN_SEPARATOR, Path};

/// `path` from `folder`, if it lies inside.
pub fn relative<'p>(path: &'p Path, folder: &Path) -> &'p Path {
    match path.strip_prefix(folder) {
        Ok(inside) if !inside.as_os_str().is_empty() => inside,
        _ => path,
    }
}

/// A path with forward slashes.
pub fn path_bytes(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|&byte| if char::from(byte) == MAIN_SEPARATOR { b'/' } else { byte }).collect()
}

/// A path as text with forward slashes, and `\xNN` for bytes that are not UTF-8.
pub fn path_text(path: &Path) -> String {
    let bytes = path_bytes(path);
    let chunks = bytes.utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
