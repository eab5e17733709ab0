//! The names of files on Linux and macOS.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

pub fn os_string(bytes: &[u8]) -> OsString {
    OsString::from_vec(bytes.to_vec())
}
