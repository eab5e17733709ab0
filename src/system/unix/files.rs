//! Files on Linux and macOS.

use std::fs::{File, Metadata, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use xattr::FileExt as _;

use crate::system::Inode;

/// The right to write a file. It is `flock`'s, so other programs can take it too.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// `None` if another process has it.
    pub fn try_new(path: &Path) -> io::Result<Option<Self>> {
        let file = File::options().read(true).write(true).open(path)?;
        // Some file systems have no locks; the comparison of contents still guards.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Ok(None);
        }
        let is_replaced = inode(path, &file.metadata()?) != inode(path, &path.metadata()?);
        Ok((!is_replaced).then_some(Self { _file: file }))
    }
}

/// A file that another process has open can still be opened and replaced.
pub fn is_in_use(_: &io::Error) -> bool {
    false
}

pub fn may_be_in_use(_: &io::Error) -> bool {
    false
}

/// Gives `staged` all that `original` has besides its content. Returns whether that could be done.
pub fn make_alike(original: &File, staged: &File) -> io::Result<bool> {
    let (old, new) = (original.metadata()?, staged.metadata()?);
    if old.nlink() > 1 {
        return Ok(false);
    }
    #[cfg(target_os = "macos")]
    if super::macos::has_acl_or_flags(original)? || super::macos::has_acl_or_flags(staged)? {
        return Ok(false);
    }
    let has_other_owner = (new.uid(), new.gid()) != (old.uid(), old.gid());
    if has_other_owner && fchown(staged, Some(old.uid()), Some(old.gid())).is_err() {
        return Ok(false);
    }
    // On Linux, access control lists are extended attributes too.
    for name in original.list_xattr().into_iter().flatten() {
        if let Ok(Some(value)) = original.get_xattr(&name) {
            _ = staged.set_xattr(&name, &value);
        }
    }
    Ok(staged.set_permissions(old.permissions()).is_ok())
}

/// Writes in place, from a child in its own session: killing us cannot stop it half way.
pub fn overwrite(file: &File, content: &[u8]) -> io::Result<()> {
    // SAFETY: the child makes only async-signal-safe system calls, and never returns.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::setsid();
            let written =
                file.write_all_at(content, 0).and_then(|()| file.set_len(content.len() as u64));
            libc::_exit(
                written.map_or_else(|error| error.raw_os_error().unwrap_or(libc::EIO), |()| 0),
            );
        }
        let mut status = 0;
        while child < 0 || libc::waitpid(child, &raw mut status, 0) < 0 {
            let error = io::Error::last_os_error();
            if child < 0 || error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
        match libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status)) {
            Some(0) => Ok(()),
            code => Err(io::Error::from_raw_os_error(code.unwrap_or(libc::EINTR))),
        }
    }
}

pub fn inode(_: &Path, metadata: &Metadata) -> Option<Inode> {
    Some((metadata.dev(), metadata.ino()))
}

/// `None` unless the file has several hard links.
pub fn shared_inode(_: &File, metadata: &Metadata) -> Option<Inode> {
    (metadata.nlink() > 1).then(|| (metadata.dev(), metadata.ino()))
}

/// For a file that replaces none. A temporary file would otherwise be private.
pub fn give_usual_permissions(builder: &mut tempfile::Builder) {
    builder.permissions(Permissions::from_mode(0o666));
}

pub fn let_anyone_write(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(0o622))
}

/// Whether a Python process with probes has the file mapped. Each holds a shared lock on it.
pub fn is_mapped(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}

/// For Python's `errno`.
pub fn error_from_errno(number: i32) -> io::Error {
    io::Error::from_raw_os_error(number)
}
