//! Files on Windows.

use std::ffi::CStr;
use std::fs::{File, Metadata};
use std::hash::BuildHasher;
use std::io::{self, Seek, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};

use rustc_hash::FxBuildHasher;
use winapi_util::file::{Information, information};
use windows_sys::Win32::Foundation::{ERROR_SHARING_VIOLATION, WAIT_TIMEOUT};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GROUP_SECURITY_INFORMATION, GetKernelObjectSecurity,
    OWNER_SECURITY_INFORMATION,
};
use windows_sys::Win32::System::Threading::{CreateMutexW, ReleaseMutex, WaitForSingleObject};

use super::call::{check, own};
use crate::system::Inode;

/// The right to write a file. It is a mutex that is named after the path, because a lock on the
/// file itself would fail every reader, and would have to end before the file could be replaced.
pub struct Lock {
    mutex: OwnedHandle,
}

impl Lock {
    /// `None` if another process has it. `path` is a real path.
    pub fn try_new(path: &Path) -> io::Result<Option<Self>> {
        let hash = FxBuildHasher.hash_one(path.to_string_lossy().to_lowercase());
        let name = format!("pathfix-{hash:x}\0");
        let name: Vec<_> = name.encode_utf16().collect();
        // SAFETY: the name ends in a zero.
        let mutex = match unsafe { own(CreateMutexW(null(), false.into(), name.as_ptr())) } {
            // A run with other rights has made it, and is still writing.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(None),
            mutex => mutex?,
        };
        // SAFETY: the handle is open. The mutex of a process that has died becomes ours.
        if unsafe { WaitForSingleObject(mutex.as_raw_handle(), 0) } == WAIT_TIMEOUT {
            return Ok(None);
        }
        Ok(Some(Self { mutex }))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { ReleaseMutex(self.mutex.as_raw_handle()) };
    }
}

/// Whether another process has the file open, and does not share it.
pub fn is_in_use(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_SHARING_VIOLATION.cast_signed())
}

/// A rename over an open file is merely "denied", and so is opening one that is being replaced.
pub fn may_be_in_use(error: &io::Error) -> bool {
    is_in_use(error) || error.kind() == io::ErrorKind::PermissionDenied
}

/// Gives `staged` all that `original` has besides its content. Returns whether that could be done.
pub fn make_alike(original: &File, staged: &File) -> io::Result<bool> {
    let old = information(original)?;
    if old.number_of_links() > 1 || access_rights(original).ok() != access_rights(staged).ok() {
        return Ok(false);
    }
    // This sets attributes such as "hidden", but neither "compressed" nor "encrypted".
    _ = staged.set_permissions(original.metadata()?.permissions());
    Ok(information(staged)?.file_attributes() == old.file_attributes())
}

/// The owner, the group and the access control list, as the bytes of a security descriptor.
fn access_rights(file: &File) -> io::Result<Vec<u8>> {
    let parts = OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
    let (handle, mut size) = (file.as_raw_handle(), 0);
    // SAFETY: with no buffer, the call only gives the size that it needs.
    unsafe { GetKernelObjectSecurity(handle, parts, null_mut(), 0, &raw mut size) };
    let mut descriptor = vec![0_u8; size as usize];
    let buffer = descriptor.as_mut_ptr().cast();
    // SAFETY: the buffer has the size that is stated.
    check(unsafe { GetKernelObjectSecurity(handle, parts, buffer, size, &raw mut size) })?;
    Ok(descriptor)
}

/// Writes in place. Windows has no `fork`, so a kill between these two steps can damage the file.
pub fn overwrite(mut file: &File, content: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)
}

pub fn inode(path: &Path, _: &Metadata) -> Option<Inode> {
    let file = File::options().access_mode(0).open(path).ok()?;
    inode_in(&information(&file).ok()?)
}

/// `None` unless the file has several hard links.
pub fn shared_inode(file: &File, _: &Metadata) -> Option<Inode> {
    let details = information(file).ok()?;
    if details.number_of_links() > 1 { inode_in(&details) } else { None }
}

fn inode_in(details: &Information) -> Option<Inode> {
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

/// Whether a Python process with probes has the file mapped. Its `mmap` keeps the file open.
pub fn is_mapped(path: &Path) -> bool {
    File::options().read(true).share_mode(0).open(path).is_err_and(|error| is_in_use(&error))
}

/// For Python's `errno`, which is the C library's number and not the system's.
pub fn error_from_errno(number: i32) -> io::Error {
    // SAFETY: for any number the result is a string, which lasts until this thread's next call.
    let text = unsafe { CStr::from_ptr(libc::strerror(number)) };
    io::Error::other(text.to_string_lossy())
}
