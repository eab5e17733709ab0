//! Files on Windows.

use std::fs::{File, Metadata};
use std::io::{self, Seek, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

use winapi_util::file::information;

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

/// What all the names of one file have in common.
pub fn inode(path: &Path, _: &Metadata) -> Option<(u64, u64)> {
    let file = File::options().access_mode(0).open(path).ok()?;
    let details = information(&file).ok()?;
    // A disk that has no such numbers gives one of these for every file.
    let is_known = !matches!(details.file_index(), 0 | u64::MAX);
    is_known.then(|| (details.volume_serial_number(), details.file_index()))
}

/// A new file inherits its permissions from its folder.
pub fn give_usual_permissions(_: &mut tempfile::Builder) {}

/// Whoever may enter the folder has inherited that right.
pub fn let_anyone_write(_: &Path) -> io::Result<()> {
    Ok(())
}
