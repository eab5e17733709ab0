//! What a run of the program saw in one text, and how that follows the text through our own fixes.
//!
//! Nothing here does I/O: `observe/` runs the program and keeps the evidence file.

mod carry;
mod probe;
mod seen;
mod words;

pub use probe::Probe;
pub use seen::{Answer, Observation, Seen, Watch};
pub use words::{Place, Words};
