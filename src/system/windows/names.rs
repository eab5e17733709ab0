//! The names of files on Windows.

use std::ffi::OsString;

pub fn os_string(bytes: &[u8]) -> OsString {
    String::from_utf8_lossy(bytes).into_owned().into()
}
