//! What is particular to Linux and macOS.

mod files;
mod names;
mod processes;

pub use files::*;
pub use names::*;
pub use processes::*;
