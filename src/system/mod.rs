//! What differs between operating systems. `unix` and `windows` offer the same names, and no code
//! outside this folder asks which system it runs on.

mod identity;
pub mod interrupt;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
mod path_text;

pub use identity::{Locator, absolute, ignores_case, real, working_directory};
pub use os::*;
pub use path_text::{path_bytes, path_text, relative};

/// The numbers of a disk and of a file on it, which all the names of that file have in common.
pub type Inode = (u64, u64);

/// Whether one watch covers all below a folder. Elsewhere each folder costs a watch of its own.
pub const WATCHES_WHOLE_TREES: bool = cfg!(any(windows, target_os = "macos"));

/// The name that a CPython has on the path.
#[cfg(test)]
pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
