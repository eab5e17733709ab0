//! What differs between operating systems. `unix` and `windows` offer the same names, and no code
//! outside this folder asks which system it runs on.

mod identity;
pub mod interrupt;
mod path_text;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use identity::absolute;
pub use path_text::{path_bytes, path_text};
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
