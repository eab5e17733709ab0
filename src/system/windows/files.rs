//! Files on Windows.

use std::fs::{File, Metadata};
use std::io::{self, Seek, Write};
use std::path::Path;

pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    a.modified().ok() == b.modified().ok()
}

/// Windows cannot replace a file that is open.
pub fn release_before_rename(_: File) {}

pub fn copy_identity(_: &File, _: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}

pub fn overwrite(mut file: &File, content: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)
}

pub fn inode(_: &Path, _: &Metadata) -> Option<(u64, u64)> {
    None
}

/// A new file inherits its permissions from its folder.
pub fn give_usual_permissions(_: &mut tempfile::Builder) {}

/// Whoever may enter the folder has inherited that right.
pub fn let_anyone_write(_: &Path) -> io::Result<()> {
    Ok(())
}
