//! What is particular to Windows.

mod call;
mod files;
mod names;
mod processes;

pub use files::*;
pub use names::*;
pub use processes::*;
