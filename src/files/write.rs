//! Replaces a file's content so that, whatever happens, it is wholly old or wholly new.

use std::fs::{File, Metadata, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::system::{self, interrupt};

/// Another run of pathfix holds a lock for far less than this.
const SILENT_WAIT: Duration = Duration::from_millis(500);
const LOCK_POLL: Duration = Duration::from_millis(5);
/// An attempt only fails if another process has succeeded, so this many runs can share a file.
const MOST_ATTEMPTS: usize = 1000;
/// The kind of error for a file that someone else has changed or created meanwhile.
const OVERTAKEN: io::ErrorKind = io::ErrorKind::AlreadyExists;

/// Replaces `old` by `new`, unless the file no longer holds `old`.
/// `on_wait` is called if another process keeps it locked.
pub fn replace(path: &Path, old: &[u8], new: &[u8], on_wait: &dyn Fn()) -> io::Result<()> {
    let path = system::real(path);
    let file = open_to_replace(&path)?;
    lock(&file, on_wait)?;
    let _writing = interrupt::hold_off();
    let metadata = file.metadata()?;
    let staged = match stage_beside(&path, new, Some((&file, &metadata))) {
        Ok(staged) => Some(staged),
        // A rename would split hard links or lose the owner, or the folder is closed to us.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => None,
        Err(error) => return Err(error),
    };
    if !system::is_same_file(&metadata, &path.metadata()?) || !holds(&file, old)? {
        return Err(io::Error::new(OVERTAKEN, "the file changed after it was read; run again"));
    }
    match staged {
        Some(staged) => {
            let _lock = system::release_before_rename(file);
            staged.persist(&path).map(drop).map_err(|failure| failure.error)
        }
        None => system::overwrite(&file, new).inspect_err(|_| _ = system::overwrite(&file, old)),
    }
}

fn open_to_replace(path: &Path) -> io::Result<File> {
    // Root may write anything, so ask the mode rather than the system.
    if path.metadata()?.permissions().readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    OpenOptions::new().read(true).write(true).open(path)
}

fn holds(file: &File, content: &[u8]) -> io::Result<bool> {
    let mut found = Vec::with_capacity(content.len() + 1);
    file.take(content.len() as u64 + 1).read_to_end(&mut found)?;
    Ok(found == content)
}

/// Keeps out another run of pathfix.
fn lock(file: &File, on_wait: &dyn Fn()) -> io::Result<()> {
    let started = Instant::now();
    let mut has_spoken = false;
    // Some file systems have no locks; the comparison of contents still guards.
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if started.elapsed() > SILENT_WAIT {
            if interrupt::was_interrupted() {
                return Err(io::Error::other("another process has locked the file"));
            }
            if !has_spoken {
                on_wait();
                has_spoken = true;
            }
        }
        std::thread::sleep(LOCK_POLL);
    }
    Ok(())
}

/// Creates or changes a file of our own. `revise` gets its content, which is empty if there is none,
/// and is called again if another process writes first.
pub fn update(
    path: &Path,
    on_wait: &dyn Fn(),
    mut revise: impl FnMut(&[u8]) -> io::Result<Vec<u8>>,
) -> io::Result<()> {
    let mut attempt = || match read_own(path)? {
        Some(old) => {
            let new = revise(&old)?;
            if new == old { Ok(()) } else { replace(path, &old, &new, on_wait) }
        }
        None => create_new(path, &revise(&[])?),
    };
    for _ in 1..MOST_ATTEMPTS {
        match attempt() {
            Err(error) if error.kind() == OVERTAKEN => {}
            result => return result,
        }
    }
    attempt()
}

/// Fails as [`update`] would, and changes nothing.
pub fn check_can_update(path: &Path) -> io::Result<()> {
    let Some(old) = read_own(path)? else {
        return stage_beside(path, b"\n", None).map(drop);
    };
    let path = system::real(path);
    open_to_replace(&path)?;
    match stage_beside(&path, &old, None) {
        // It is then written in place.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        staged => staged.map(drop),
    }
}

/// The content of a file that we may be about to replace; `None` if there is no such file.
pub(super) fn read_own(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => std::fs::read(path).map(Some),
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(_) if path.is_symlink() => Err(io::Error::other("it is a link that leads nowhere")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn create_new(path: &Path, content: &[u8]) -> io::Result<()> {
    let _writing = interrupt::hold_off();
    let staged = stage_beside(path, content, None)?;
    staged.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}

/// A temporary file in the same folder that can take the place of `original`.
fn stage_beside(
    path: &Path,
    content: &[u8],
    original: Option<(&File, &Metadata)>,
) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".pathfix-").suffix(".tmp");
    if original.is_none() {
        system::give_usual_permissions(&mut builder);
    }
    let mut staged = builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    staged.as_file_mut().write_all(content)?;
    if let Some((file, metadata)) = original {
        system::copy_identity(file, metadata, staged.as_file())?;
        staged.as_file().set_permissions(metadata.permissions())?;
    }
    Ok(staged)
}
