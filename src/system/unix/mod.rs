//! What is particular to Linux and macOS.

mod files;
#[cfg(target_os = "macos")]
mod macos;
mod names;
mod processes;

pub use files::*;
pub use names::*;
pub use processes::*;
