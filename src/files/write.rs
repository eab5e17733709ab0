//! Replaces a file's content so that, whatever happens, it is wholly old or wholly new.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use tempfile::NamedTempFile;

/// Held for reading during each write, and for writing by the interrupt handler.
static WRITING: RwLock<()> = RwLock::new(());

/// Makes Ctrl-C run `action` once no write is under way, so that it leaves no temporary file.
pub fn on_interrupt(action: impl Fn() + Send + 'static) {
    _ = ctrlc::set_handler(move || {
        let _no_writes = WRITING.write();
        action();
    });
    // Past a file size limit, fail the write instead of dying in the middle of it.
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Replaces `old` by `new`, unless the file no longer holds `old`.
pub fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let path = path.canonicalize()?;
    // Root may write anything, so ask the mode rather than the system.
    if path.metadata()?.permissions().readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    let file = OpenOptions::new().read(true).write(true).open(&path)?;
    // Keeps out another run of pathfix. Some file systems have no locks; the comparison still guards.
    _ = file.lock();
    let _writing = WRITING.read().unwrap_or_else(PoisonError::into_inner);
    let metadata = file.metadata()?;
    let staged = match stage_beside(&path, new, Some((&file, &metadata))) {
        Ok(staged) => Some(staged),
        // A rename would split hard links or lose the owner, or the folder is closed to us.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => None,
        Err(error) => return Err(error),
    };
    if !platform::is_same_file(&metadata, &path.metadata()?)
        || super::read_all(&file, metadata.len())? != old
    {
        return Err(io::Error::other("the file changed after it was read; run again"));
    }
    match staged {
        Some(staged) => {
            let _lock = platform::release_before_rename(file);
            staged.persist(&path).map(drop).map_err(|failure| failure.error)
        }
        None => {
            platform::overwrite(&file, new).inspect_err(|_| _ = platform::overwrite(&file, old))
        }
    }
}

/// Creates or replaces a file of our own.
pub fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    match std::fs::read(path) {
        Ok(old) if old == content => Ok(()),
        Ok(old) => replace(path, &old, content),
        Err(_) => {
            let _writing = WRITING.read().unwrap_or_else(PoisonError::into_inner);
            stage_beside(path, content, None)?
                .persist(path)
                .map(drop)
                .map_err(|failure| failure.error)
        }
    }
}

/// A temporary file in the same folder that can take the place of `original`.
fn stage_beside(
    path: &Path,
    content: &[u8],
    original: Option<(&File, &Metadata)>,
) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".pathfix-").suffix(".tmp");
    #[cfg(unix)]
    if original.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut staged = builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    staged.as_file_mut().write_all(content)?;
    if let Some((file, metadata)) = original {
        platform::copy_identity(file, metadata, staged.as_file())?;
        staged.as_file().set_permissions(metadata.permissions())?;
    }
    Ok(staged)
}

#[cfg(unix)]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::unix::fs::{FileExt, MetadataExt, fchown};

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
}

#[cfg(not(unix))]
mod platform {
    use std::fs::{File, Metadata};
    use std::io::{self, Seek, Write};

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
}
