//! What a file has on macOS that is no extended attribute.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::macos::fs::MetadataExt;

// The libc crate lacks these.
unsafe extern "C" {
    fn acl_get_fd(descriptor: c_int) -> *mut c_void;
    fn acl_free(acl: *mut c_void) -> c_int;
}

/// The flags are those of `chflags`, such as `hidden`.
pub fn has_acl_or_flags(file: &File) -> io::Result<bool> {
    // SAFETY: the descriptor is open. The result is null if the file has no access control list.
    let acl = unsafe { acl_get_fd(file.as_raw_fd()) };
    if acl.is_null() {
        return Ok(file.metadata()?.st_flags() != 0);
    }
    // SAFETY: the list is ours, and is not used again.
    unsafe { acl_free(acl) };
    Ok(true)
}
