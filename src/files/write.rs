//! Replaces a file's content so that, whatever happens, it is wholly old or wholly new.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::system::{self, Locator, Lock, interrupt, is_in_use, may_be_in_use};

/// Another run of pathfix holds a lock for far less than this.
const SILENT_WAIT: Duration = Duration::from_millis(500);
/// A virus scanner, or another run that reads the file, keeps it open for less than this.
const WAIT_WHILE_IN_USE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(5);
/// An attempt only fails if another process has succeeded, so this many runs can share a file.
const MOST_ATTEMPTS: usize = 1000;
/// The kind of error for a file that someone else has changed or created meanwhile.
const OVERTAKEN: io::ErrorKind = io::ErrorKind::AlreadyExists;

/// Replaces `old` by `new`, unless the file no longer holds `old`.
/// `on_wait` is called if another process keeps it locked.
pub fn replace(path: &Path, old: &[u8], new: &[u8], on_wait: &dyn Fn()) -> io::Result<()> {
    let path = behind_links(path);
    refuse_read_only(&path)?;
    let _lock = lock(&path, on_wait)?;
    let _writing = interrupt::hold_off();
    if let Some(staged) = stage_replacement(&path, new)? {
        let mut staged = staged.into_temp_path();
        let rename = || {
            check_unchanged(&open(&path)?, old)?;
            std::fs::rename(&staged, &path)
        };
        match patiently(may_be_in_use, rename) {
            Ok(()) => {
                staged.disable_cleanup(true);
                return Ok(());
            }
            // Windows may not replace a file that is open, and yet let us write to it.
            Err(error) if may_be_in_use(&error) => {}
            Err(error) => return Err(error),
        }
    }
    let file = open(&path)?;
    check_unchanged(&file, old)?;
    system::overwrite(&file, new).inspect_err(|_| _ = system::overwrite(&file, old))
}

/// The file itself is not opened for this: Windows renames one that another run replaces meanwhile.
fn behind_links(path: &Path) -> PathBuf {
    if path.is_symlink() { system::real(path) } else { Locator::default().identity(path) }
}

/// Root may write anything, so ask the mode rather than the system.
fn refuse_read_only(path: &Path) -> io::Result<()> {
    if patiently(may_be_in_use, || path.metadata())?.permissions().readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    Ok(())
}

fn open(path: &Path) -> io::Result<File> {
    patiently(is_in_use, || File::options().read(true).write(true).open(path))
}

fn check_unchanged(file: &File, old: &[u8]) -> io::Result<()> {
    let mut found = Vec::with_capacity(old.len() + 1);
    file.take(old.len() as u64 + 1).read_to_end(&mut found)?;
    if found != old {
        return Err(io::Error::new(OVERTAKEN, "the file changed after it was read; run again"));
    }
    Ok(())
}

/// Tries again for a while, as long as a failure is of a kind that may pass.
fn patiently<T>(
    may_pass: fn(&io::Error) -> bool,
    mut attempt: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    let deadline = Instant::now() + WAIT_WHILE_IN_USE;
    loop {
        match attempt() {
            Err(error) if may_pass(&error) && Instant::now() < deadline => {}
            result => return result,
        }
        std::thread::sleep(POLL);
    }
}

/// Keeps out another run of pathfix.
fn lock(path: &Path, on_wait: &dyn Fn()) -> io::Result<Lock> {
    let started = Instant::now();
    let mut has_spoken = false;
    loop {
        if let Some(lock) = Lock::try_new(path)? {
            return Ok(lock);
        }
        if started.elapsed() > SILENT_WAIT {
            if interrupt::was_interrupted() {
                return Err(io::Error::other("another process has locked the file"));
            }
            if !has_spoken {
                on_wait();
                has_spoken = true;
            }
        }
        std::thread::sleep(POLL);
    }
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
        return stage_new(path, b"\n").map(drop);
    };
    let path = behind_links(path);
    refuse_read_only(&path)?;
    stage_replacement(&path, &old).map(drop)
}

/// The content of a file that we may be about to replace; `None` if there is no such file.
pub(super) fn read_own(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match patiently(may_be_in_use, || path.metadata()) {
        Ok(metadata) if metadata.is_file() => {
            patiently(may_be_in_use, || std::fs::read(path)).map(Some)
        }
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(_) if path.is_symlink() => Err(io::Error::other("it is a link that leads nowhere")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn create_new(path: &Path, content: &[u8]) -> io::Result<()> {
    let _writing = interrupt::hold_off();
    match stage_new(path, content)?.persist_noclobber(path) {
        Ok(_) => Ok(()),
        Err(_) if path.exists() => Err(OVERTAKEN.into()),
        // A disk such as exFAT has only the rename that would replace a file.
        Err(failure) => failure.file.persist(path).map(drop).map_err(|failure| failure.error),
    }
}

fn stage_new(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    system::give_usual_permissions(&mut builder);
    stage_beside(path, content, builder)
}

/// A file that differs from the one at `path` only in its content. If there can be none, as for a
/// hard link or in a folder that is closed to us, the file must be written in place.
fn stage_replacement(path: &Path, content: &[u8]) -> io::Result<Option<NamedTempFile>> {
    let original = open(path)?;
    let staged = match stage_beside(path, content, tempfile::Builder::new()) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(None),
        staged => staged?,
    };
    Ok(system::make_alike(&original, staged.as_file())?.then_some(staged))
}

/// A temporary file in the same folder.
fn stage_beside(
    path: &Path,
    content: &[u8],
    mut builder: tempfile::Builder,
) -> io::Result<NamedTempFile> {
    builder.prefix(".pathfix-").suffix(".tmp");
    let mut staged = builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    staged.as_file_mut().write_all(content)?;
    Ok(staged)
}
