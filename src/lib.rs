//! pathfix is a command. This library lets the binary and the fuzz targets share its code, and
//! promises nothing but [`run`]. docs/architecture.md describes the layers.

mod check;
mod cli;
mod config;
mod engine;
mod evidence;
mod files;
mod fix;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod observe;
mod report;
mod rules;
mod semantic;
mod server;
mod syntax;
mod system;
mod text;

pub use cli::run;
