//! Files on Linux and macOS.

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use xattr::FileExt as _;

pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

/// The lock must outlast the rename, so the file stays open until the caller's block ends.
pub fn release_before_rename(file: File) -> File {
    file
}

pub fn copy_identity(original: &File, metadata: &Metadata, staged: &File) -> io::Result<()> {
    if metadata.nlink() > 1 {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let own = staged.metadata()?;
    if (own.uid(), own.gid()) != (metadata.uid(), metadata.gid()) {
        fchown(staged, Some(metadata.uid()), Some(metadata.gid()))
            .map_err(|_| io::ErrorKind::PermissionDenied)?;
    }
    // Access control lists are extended attributes too.
    for name in original.list_xattr().into_iter().flatten() {
        if let Ok(Some(value)) = original.get_xattr(&name) {
            _ = staged.set_xattr(&name, &value);
        }
    }
    Ok(())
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

/// What all the names of one file have in common.
pub fn inode(_: &Path, metadata: &Metadata) -> Option<(u64, u64)> {
    Some((metadata.dev(), metadata.ino()))
}

/// For a file that replaces none. A temporary file would otherwise be private.
pub fn give_usual_permissions(builder: &mut tempfile::Builder) {
    builder.permissions(Permissions::from_mode(0o666));
}

pub fn let_anyone_write(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(0o622))
}
